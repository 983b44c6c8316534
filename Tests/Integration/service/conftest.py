import pytest

from support.chain import Chain
from support.ethereum import ADDRESS, KEY
from support.node import Node
from support.server import grant, rule

KINDS = ["transfer", "call", "deploy", "message", "typedData", "authorization"]


@pytest.fixture
def token(wallet):
    """The token of the client `app`, who may have the key `hot` sign any Ethereum request that Coffer can read."""
    wallet.import_key("hot", KEY)
    return grant(wallet, *(rule(f"ethereum.{kind}") for kind in KINDS))


@pytest.fixture
def server(serve, wallet, token):
    return serve(wallet, "--chain-id", 1)


@pytest.fixture
def app(server, token):
    return server.client(token)


@pytest.fixture
def chain():
    chain = Chain(ADDRESS)
    yield chain
    chain.close()


@pytest.fixture
def node():
    node = Node()
    node.fund(ADDRESS)
    yield node
    node.close()
