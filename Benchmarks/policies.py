"""What a large policy costs: a list of a million addresses, and 100,000 subjects in their windows."""

import json

from rig import Wallet, check, in_turns, seconds, show
from serving import RULE, Server, serving

PAYEES, SUBJECTS = 1_000_000, 100_000
LIMITS = [{"amount": "1000000000 ether", "per": "24h"}, {"amount": "1000 ether", "per": "24h", "by": "subject"}]


def payee(number: int) -> str:
    """As sign.lua makes it."""
    return f"0x{number * 40_503 % 2**32:08x}" + "35" * 16


def microseconds(server: Server, payees: int = 0, subjects: int = 0, duration: int = 4) -> float:
    """The service's processor time for one signature."""
    before = server.processor_seconds()
    count = server.load(duration, payees=payees, subjects=subjects)["count"]
    return (server.processor_seconds() - before) / count * 1e6


def policy() -> None:
    """A signature to one of a million listed addresses, for one of 100,000 subjects, beside one under a small policy"""
    wallet = Wallet().init()
    file = wallet.home / "addresses"
    file.write_text("\n".join(map(payee, range(PAYEES))))
    made = wallet.measure("address-list", "set", "payees", file)
    show("setting the list", made.processor_seconds, "s")
    show("  its peak memory", made.mebibytes, "MiB")
    with serving(Wallet().init()) as small, serving(Wallet().init()) as other, serving(wallet) as large:
        rule = RULE | {"chainIds": [1], "to": ["list:payees"], "limit": LIMITS}
        wallet.run("policy", "set", text=json.dumps({"rules": [rule]}))
        while large.signed < SUBJECTS:
            large.load(payees=PAYEES, subjects=SUBJECTS)
        while other.signed < SUBJECTS:
            other.load(payees=PAYEES, subjects=SUBJECTS)
        usage = json.loads(wallet.run("policy", "usage", "--subject", f"customer-{SUBJECTS - 1}", "--json"))
        check(usage[1]["spent"] != "0", "every subject has spent")
        # The journal indexes each payee under any policy, so the policy's own cost shows only with the same requests.
        one_payee, plain, listed = in_turns(
            lambda: microseconds(small),
            lambda: microseconds(other, PAYEES, SUBJECTS),
            lambda: microseconds(large, PAYEES, SUBJECTS),
        )
        show("processor time for the same requests under the small policy", plain, "µs")
        show("processor time under the large one, over that", listed / plain, "×", most=1.3)
        show("  over the small policy's with one payee and no subject", listed / one_payee, "×")
        show("peak memory", large.mebibytes(), "MiB", most=150)
        file.write_text("\n".join(payee(PAYEES + 10_007 * number) for number in range(100)))
        show("adding 100 addresses", seconds(lambda: wallet.run("address-list", "add", "payees", file)), "s", most=1)
        check(json.loads(wallet.run("address-list", "show", "--json"))[0]["count"] == PAYEES + 100, "all were added")
