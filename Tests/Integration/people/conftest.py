import pytest

from support.ethereum import KEY
from support.people import payouts, person
from support.server import grant


@pytest.fixture
def token(wallet):
    """The token of the client `app`, who may pay ether from the key `hot`."""
    wallet.import_key("hot", KEY)
    return grant(wallet, payouts())


@pytest.fixture
def server(serve, wallet, token):
    return serve(wallet, "--chain-id", 1)


@pytest.fixture
def app(server, token):
    return server.client(token)


@pytest.fixture
def hire(wallet, server):
    """Adds a user whose commands go to the service."""
    return lambda *arguments: person(wallet, *arguments).use(server)
