"""What the service does for each view of the console, with a short journal and a long one."""

import functools
import http.client
import itertools
import json
import time
from typing import Any

from rig import Wallet, check, in_turns, output, payment, seconds, show
from serving import POLICY, Server, serving
from signing import ACCOUNT

# The calls that each view makes, in Sources/Console. The frame around them makes two more.
FRAME = ["/v1/status", "/v1/requests?state=waiting&limit=10&brief=true"]
JOURNAL = "/v1/journal?order=newest&limit=25"
VIEWS = {
    "overview": [
        "/v1/usage?forecast=true",
        "/v1/status?activity=true",
        "/v1/requests?state=sent",
        "/v1/requests?state=mined",
        "/healthcheck",
    ],
    "approvals": [f"/v1/requests?state={state}&brief=true" for state in ("waiting", "approved", "rejected")],
    "a waiting request": ["/v1/requests/{id}?review=true"],
    "journal": [JOURNAL],
    "journal, by client and outcome": [JOURNAL + "&client=bench&outcome=refused"],
    "journal, by an old hash": [JOURNAL + "&hash={hash}"],
    "policy": ["/v1/policy"],
}


def filled(count: int) -> tuple[Wallet, str, str]:
    """A wallet with this many payments under a limit, its client's token and a user's."""
    wallet = Wallet().init()
    output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", wallet.home / "id")
    user = wallet.run("user", "add", "alice", "--role", "approver", "--ssh-key", wallet.home / "id.pub")
    client = wallet.run("client", "add", "bench")
    rule = POLICY["rules"][0] | {"approval": {"above": "1 ether", "by": ["alice"]}}
    wallet.run("policy", "set", text=json.dumps({"rules": [rule]}))
    for first in range(0, count, 50_000):
        nonces = range(first, min(count, first + 50_000))
        batch = "\n".join(json.dumps(payment(n) | {"to": f"0x{n % 5000 + 1:040x}"}) for n in nonces)
        wallet.run("eth", "sign", "--batch", "--key", "hot", "--client", "bench", text=batch)
    return wallet, client, user


class Visitor:
    def __init__(self, server: Server, token: str) -> None:
        self.server, self.token, self.nonces = server, token, itertools.count(10**7)
        self.connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
        waiting = self.pay(2 * 10**18)["error"]["data"]["request"]
        self.names = {"id": waiting, "hash": self.call("/v1/journal?outcome=signed&limit=1")["entries"][0]["hash"]}
        check(
            self.call(f"/v1/requests/{waiting}?review=true")["review"]["recipients"][0]["paid"],
            "the recipient was paid before",
        )

    def call(self, path: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Bearer {self.server.token if body else self.token}"}
        self.connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        response = self.connection.getresponse()
        check(response.status == 200, f"{path} is answered")
        return json.load(response)

    def pay(self, wei: int) -> Any:
        transaction = payment(next(self.nonces)) | {"from": ACCOUNT.address, "to": f"0x{1:040x}", "value": wei}
        return self.call("/", {"jsonrpc": "2.0", "id": 1, "method": "eth_signTransaction", "params": [transaction]})

    def load(self, paths: list[str]) -> float:
        """A payment comes first, so that no answer is one that the service had ready."""
        self.pay(1)
        time.sleep(0.05)
        return seconds(lambda: [self.call(path.format(**self.names)) for path in FRAME + paths])


def console() -> None:
    """The console's views, with a million journal entries and with a thousand"""
    (small, *small_tokens), (large, *large_tokens) = filled(1000), filled(1_000_000)
    with serving(small, small_tokens[0]) as one, serving(large, large_tokens[0]) as other:
        visitors = Visitor(one, small_tokens[1]), Visitor(other, large_tokens[1])
        signed = sum(hour["signed"] for hour in visitors[1].call("/v1/status?activity=true")["activity"])
        check(signed == 1_000_001, "the chart counts every signature")
        for name, paths in VIEWS.items():
            short, long = in_turns(*(functools.partial(each.load, paths) for each in visitors), rounds=15)
            show(f"{name}, with a million", long * 1000, "ms")
            show("  time over that with a thousand", long / short, "×", most=2)
