"""Ethereum, against the floor and eth-account."""

import json
import subprocess
from pathlib import Path

from eth_account import Account
from rig import CORES, KEY, Wallet, bare_calls, check, floor, in_turns, output, payment, scratch, seconds, show

ACCOUNT = Account.from_key(KEY)


def by_eth_account(nonce: int) -> bytes:
    return bytes(ACCOUNT.sign_transaction(payment(nonce)).raw_transaction)


def eth_account_time() -> float:
    return seconds(lambda: [by_eth_account(nonce) for nonce in range(400)]) / 400 * 1e6


def session_time(wallet: Wallet, count: int = 2000, mode: str = "session") -> float:
    taken, last = wallet.library("hot", mode, count)
    check(last == by_eth_account(count - 1), "the transaction is eth-account's")
    return taken


def session() -> None:
    """One Ethereum transaction in its own signing session"""
    wallet = Wallet().init()
    bare, peer, ours, durable = in_turns(
        floor, eth_account_time, lambda: session_time(wallet), lambda: session_time(wallet, 500, "durable"), rounds=21
    )
    show("the floor: unwrap, sign and verify in C", bare, "µs")
    show("eth-account, with its key in the clear", peer, "µs")
    show("Coffer, the journal's commit aside", ours, "µs")
    show("Coffer, with a durable commit of its own", durable, "µs")
    show("time over the floor's", ours / bare, "×", most=1.25)
    show("rate over eth-account's", peer / ours, "×", least=4)


def lines(count: int) -> Path:
    path = scratch() / "batch.jsonl"
    path.write_text("".join(json.dumps(payment(nonce)) + "\n" for nonce in range(count)))
    return path


def batch() -> None:
    """`eth sign --batch`, the whole command with its journal"""
    wallet, small = Wallet().init(), lines(10_000)

    def ours() -> float:
        run = wallet.measure("eth", "sign", small, "--batch", "--key", "hot")
        signed = run.output.read_text().split()
        check(len(signed) == 10_000, "each line is signed")
        check(all(signed[n] == "0x" + by_eth_account(n).hex() for n in range(0, 10_000, 99)), "they are eth-account's")
        return run.seconds / 10_000 * 1e6

    def curve() -> float:
        parts = bare_calls()
        return (parts["sign"] + parts["verify"]) / CORES

    peer, taken, bare = in_turns(eth_account_time, ours, curve)
    show("10,000 lines", 1e6 / taken, "a second")
    show("rate over eth-account's", peer / taken, "×", least=12)
    show("the same for libsecp256k1's bare calls on all cores", peer / bare, "×")


def million() -> None:
    """`eth sign --batch` of a million lines"""
    run = Wallet().init().measure("eth", "sign", lines(1_000_000), "--batch", "--key", "hot")
    signed = run.output.read_text().split()
    check(len(signed) == 1_000_000, "each line is signed")
    check(all(signed[n] == "0x" + by_eth_account(n).hex() for n in range(0, 10**6, 9009)), "they are eth-account's")
    show("the whole command", run.seconds, "s")
    show("peak memory", run.mebibytes, "MiB", most=200)


def start() -> None:
    """A whole signing command, beside an empty Swift program"""
    wallet, folder, one = Wallet().init(), scratch(), lines(1)
    (folder / "empty.swift").touch()
    output("swiftc", "-O", "-static-stdlib", "-o", folder / "empty", folder / "empty.swift")

    def time_of(*command: str) -> float:
        return seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)) * 1000

    sign = [*wallet.command, "eth", "sign", str(one), "--key", "hot"]
    check(output(*sign) == "0x" + by_eth_account(0).hex(), "the transaction is eth-account's")
    empty, ours = in_turns(lambda: time_of(str(folder / "empty")), lambda: time_of(*sign), rounds=41)
    show("`eth sign`", ours, "ms")
    show("more than the empty program", ours - empty, "ms", most=25)
    show("peak memory", wallet.measure("eth", "sign", one, "--key", "hot").mebibytes, "MiB")
