"""A running service with the key `hot` and the client `app`, whose policy each test sets."""

import itertools

import pytest

from support.ethereum import ADDRESS, KEY
from support.server import call, grant


class Desk:
    def __init__(self, wallet, server, token):
        self.wallet, self.server, self.app = wallet, server, server.client(token)
        self.nonces = itertools.count(1000)

    def set(self, *rules, **top):
        return self.wallet.run("policy", "set", input=top | {"rules": list(rules)})

    def ask(self, request, *, subject=None, sender=ADDRESS, client=None, nonce=None):
        """Asks for the signature of a message, typed data, or a transaction, which gets a nonce of its own."""
        if isinstance(request, bytes):
            body = call("personal_sign", "0x" + request.hex(), sender)
        elif "primaryType" in request:
            body = call("eth_signTypedData_v4", sender, request)
        else:
            nonce = next(self.nonces) if nonce is None else nonce
            body = call("eth_signTransaction", request | {"from": sender, "nonce": nonce})
        return (client or self.app).rpc(body, headers={"Coffer-Subject": subject} if subject else {})

    def signs(self, request, **options):
        reply = self.ask(request, **options)
        assert "result" in reply, reply
        return reply["result"]

    def refuses(self, request, cause="", reason="noRule", **options):
        reply = self.ask(request, **options)
        assert "error" in reply, reply
        error = reply["error"]
        assert (error["code"], error["data"].get("reason")) == (-32003, reason), error
        assert cause in error["message"]
        return error["data"]

    def is_full(self, request, **options):
        return self.refuses(request, reason="limit", **options)

    def spent(self, query=""):
        """What each limit has counted; None for one with many windows, of which `query` picks none."""
        return [usage["spent"] and int(usage["spent"]) for usage in self.app.get(f"/v1/usage?{query}").json]


@pytest.fixture
def desk(wallet, serve):
    wallet.import_key("hot", KEY)
    token = grant(wallet)
    return Desk(wallet, serve(wallet), token)
