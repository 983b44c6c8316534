"""Commands whose work grows with the wallet or the input."""

import json
import os

from eth_account import Account
from rig import KEY, Run, Wallet, bare_calls, check, output, payment, scratch, show
from signing import by_eth_account


def rotation() -> None:
    """`enclave rotate`"""
    runs: dict[int, Run] = {}
    for count in (10_000, 100_000):
        wallet = Wallet().init()
        wallet.measure("key", "new", "key", "--count", count - 1)
        runs[count] = wallet.measure("enclave", "rotate")
    parts = bare_calls()
    each, bare = runs[100_000].seconds / 100_000 * 1e6, 2 * parts["unwrap"] + parts["wrap"]
    show("rotating 100,000 keys, for each", each, "µs")
    show("time over the bare unwrap, wrap and unwrap", each / bare, "×", most=1.5)
    show("processor time on all cores over the same", runs[100_000].processor_seconds * 10 / bare, "×")
    show("time for 100,000 keys over that for 10,000", runs[100_000].seconds / runs[10_000].seconds, "×", most=12)
    show("rotation, peak memory", runs[100_000].mebibytes, "MiB", most=200)


def addresses() -> None:
    """A million addresses, derived and recorded"""
    wallet, words = Wallet().init(), "test " * 11 + "junk"
    wallet.run("key", "import", "tree", text=words)
    run = wallet.measure("eth", "address", "tree", "--count", 1_000_000)
    Account.enable_unaudited_hdwallet_features()
    last = Account.from_mnemonic(words, account_path="m/44'/60'/0'/0/999999").address
    signed = wallet.run("eth", "sign", text=json.dumps(payment(0) | {"from": run.output.read_text()[-43:-1]}))
    check(Account.recover_transaction(signed) == last, "the last address is eth-account's, and `from` finds it")
    show("time", run.seconds, "s", most=120)
    show("peak memory", run.mebibytes, "MiB", most=200)


def fixtures() -> None:
    """`fixtures run`"""
    path, user = scratch() / "fixtures.jsonl", Wallet()
    cases = [
        json.dumps(
            {
                "name": str(n),
                "key": KEY,
                "command": "eth sign",
                "input": payment(n),
                "expect": "0x" + by_eth_account(n).hex(),
            }
        )
        for n in range(1000)
    ]
    taken = []
    for copies in (1, 10):
        path.write_text("\n".join(cases * copies))
        run = user.measure("fixtures", "run", path)
        check(run.output.read_text() == f"{copies}000 passed, 0 failed\n", "all pass")
        taken.append(run.seconds)
    show("1,000 fixtures", taken[0], "s", most=5)
    show("time for 10,000 over that for 1,000", taken[1] / taken[0], "×", most=12)


def sealing() -> None:
    """64 MiB, sealed and encrypted"""
    wallet, data = Wallet().init(), os.urandom(64 << 20)
    plain, closed, key = (wallet.home / name for name in ("plain", "closed", "key.pem"))
    plain.write_bytes(data)
    key.write_text(output(*wallet.command, "p256", "new", "inbox", "--for", "decrypt"))
    pairs = [(["seal"], ["unseal"]), (["p256", "encrypt", "--public-key", str(key)], ["p256", "decrypt", "inbox"])]
    for there, back in pairs:
        first = wallet.measure(*there, plain)
        first.output.replace(closed)
        second = wallet.measure(*back, closed)
        check(second.output.read_bytes() == data, "the data comes back")
        show(
            f"`{' '.join(back[:2])}` and its inverse, peak memory over the size",
            max(first.mebibytes, second.mebibytes) / 64,
            "×",
            most=4,
        )
