"""What a signature costs in a wallet that has grown, beside what it costs in a new one."""

import json
from collections.abc import Callable

from policies import microseconds, payee
from rig import Wallet, check, in_turns, show
from serving import POLICY, Server, serving

PAYOUTS = POLICY["rules"][0]


def add_clients(wallet: Wallet) -> None:
    wallet.library("hot", "clients", 4999)
    check(len(json.loads(wallet.run("client", "list", "--json"))) == 5000, "the wallet has the clients")


def add_rules(wallet: Wallet) -> None:
    """All are the client's own and have a limit, and only the last allows its payments."""
    others = [PAYOUTS | {"name": f"rule-{number}", "to": [payee(number)]} for number in range(999)]
    wallet.run("policy", "set", text=json.dumps({"rules": [*others, PAYOUTS]}))


def add_addresses(wallet: Wallet) -> None:
    addresses = [*map(payee, range(99_999)), "0x" + "35" * 20]
    wallet.run("policy", "set", text=json.dumps({"rules": [PAYOUTS | {"to": addresses}]}))


def add_deleted_keys(wallet: Wallet) -> None:
    wallet.library("hot", "deleted", 100_000)


GROWTHS: dict[str, Callable[[Wallet], None]] = {
    "5,000 clients": add_clients,
    "1,000 rules": add_rules,
    "100,000 addresses in a rule": add_addresses,
    "100,000 deleted keys": add_deleted_keys,
}


def beside(small: Server, name: str) -> None:
    with serving(Wallet().init()) as grown:
        GROWTHS[name](grown.wallet)
        grown.sign_one()
        plain, taken = in_turns(
            lambda: microseconds(small, duration=2), lambda: microseconds(grown, duration=2), rounds=3
        )
    show(f"with {name}", taken / plain, "×", most=1.2)


def growth() -> None:
    """The service's processor time for a signature, over that in a new wallet"""
    with serving(Wallet().init()) as small:
        for name in GROWTHS:
            beside(small, name)


def senders() -> None:
    """The service on a wallet of 100,000 keys"""
    wallet = Wallet().init()
    wallet.measure("key", "new", "key", "--count", 99_999)
    every = [key["ethereumAddress"] for key in json.loads(wallet.run("key", "list", "--json"))]
    with serving(wallet) as server:

        def rate(addresses: list[str]) -> float:
            server.send_from(addresses)
            return server.load()["rate"]

        single, spread = in_turns(lambda: rate(every[:1]), lambda: rate(every), rounds=3)
        show("signatures by one key", single, "a second")
        show("rate with a key at random, over that", spread / single, "×", least=0.9)
        show("peak memory", server.mebibytes(), "MiB", most=100)
