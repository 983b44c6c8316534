"""`coffer serve` under wrk on loopback, with a rolling limit in force and a durable journal."""

import contextlib
import itertools
import json
import os
import statistics
import subprocess
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import CORES, HERE, Wallet, check, floor, in_turns, output, payment, seconds, show
from signing import ACCOUNT, by_eth_account, lines

RULE = {"name": "payouts", "clients": ["bench"], "keys": ["hot", "key-*"], "allow": "ethereum.transfer"}
POLICY = {"rules": [RULE | {"chainIds": [1], "limit": {"amount": "1000000000 ether", "per": "24h"}}]}
FIRST_NONCES = itertools.count(10**6, 10**7)


class Server:
    def __init__(self, wallet: Wallet, token: str, process: "subprocess.Popen[str]") -> None:
        assert process.stdout is not None
        self.wallet, self.token, self.url = wallet, token, process.stdout.readline().split()[-1]
        self.proc, self.senders = Path(f"/proc/{process.pid}"), wallet.home / "senders"
        self.signed = 0
        self.send_from([ACCOUNT.address])
        self.sign_one()

    def sign_one(self) -> None:
        call = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "eth_signTransaction",
            "params": [payment(0) | {"from": ACCOUNT.address}],
        }
        request = urllib.request.Request(self.url, json.dumps(call).encode(), {"Authorization": f"Bearer {self.token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            check(json.load(reply)["result"] == "0x" + by_eth_account(0).hex(), "the transaction is eth-account's")

    def send_from(self, addresses: list[str]) -> None:
        self.senders.write_text("\n".join(addresses))

    def load(
        self,
        duration: int = 4,
        clients: int = 64,
        pause: int = 0,
        payees: int = 0,
        subjects: int = 0,
        keyed: bool = False,
    ) -> dict[str, float]:
        options = ("-t1", f"-c{clients}", f"-d{duration}s", "-s", HERE / "sign.lua", self.url)
        # A subject follows from the nonce, so one run goes on with the subjects where the last one stopped.
        first = next(FIRST_NONCES) + self.signed
        report = output("wrk", *options, "--", self.token, self.senders, first, pause, payees, subjects, 1, int(keyed))
        figures: dict[str, float] = json.loads(report.splitlines()[-1])
        check(figures["failed"] == 0, "every request is signed")
        self.signed += int(figures["count"])
        return figures

    def processor_seconds(self) -> float:
        user, system = (self.proc / "stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self, field: str = "VmHWM") -> float:
        return int((self.proc / "status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def grant(wallet: Wallet) -> str:
    token = wallet.run("client", "add", "bench")
    wallet.run("policy", "set", text=json.dumps(POLICY))
    return token


@contextlib.contextmanager
def serving(wallet: Wallet, token: str | None = None, *options: str) -> Iterator[Server]:
    token = token or grant(wallet)
    command = [*wallet.command, "serve", "--listen", "127.0.0.1:0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield Server(wallet, token, process)
        finally:
            process.terminate()


def bare_rate() -> float:
    """What the floor's program makes of all cores at once. Cores that share a processor give less than their sum."""
    with ThreadPoolExecutor(CORES) as pool:
        return sum(pool.map(lambda _: 1e6 / floor(), range(CORES)))


def serve() -> None:
    """The service, with 64 clients on the same cores"""
    with serving(Wallet().init()) as server, serving(Wallet().init()) as other:
        bare, crowded, rate, keyed = in_turns(
            floor, bare_rate, lambda: server.load()["rate"], lambda: other.load(keyed=True)["rate"]
        )
        ceiling = CORES / bare * 1e6
        show("the floor", bare, "µs")
        show("signatures", rate, "a second")
        show("  processor time for each", server.processor_seconds() / server.signed * 1e6, "µs")
        show("  rate over cores ÷ floor", rate / ceiling, "×", least=0.5)
        show("  rate over that of the bare calls on all cores at once", rate / crowded, "×")
        show("with an idempotency key on each", keyed, "a second")
        show("  processor time for each", other.processor_seconds() / other.signed * 1e6, "µs")
        show("  rate over cores ÷ floor", keyed / ceiling, "×", least=0.4)
        calm = [server.load(duration=5, pause=round(64 / (rate / 2) * 1000) - 1) for _ in range(3)]
        show("with no key, at half of the rate", statistics.median(run["rate"] for run in calm), "a second")
        show("  median latency", statistics.median(run["median"] for run in calm), "ms")
        show("  p99 over the median", statistics.median(run["p99"] / run["median"] for run in calm), "×", most=3)
        show("peak memory", server.mebibytes(), "MiB", most=100)


def postgres() -> None:
    """The service on PostgreSQL, which shares the cores too, with 32 clients"""
    keychain = os.environ["COFFER_TEST_POSTGRES"]
    first, second = Wallet().init("--keychain", keychain), Wallet()
    wallet_id = json.loads(first.run("status", "--json"))["walletId"]
    first.run(
        "enclave", "approve", second.run("join", "--keychain", keychain, "--wallet-id", wallet_id, "--kdf-cost", "low")
    )
    token = grant(first)
    with serving(Wallet().init()) as embedded, serving(first, token) as one, serving(second, token) as other:

        def both() -> float:
            with ThreadPoolExecutor() as pool:
                return sum(pool.map(lambda server: server.load(clients=16)["rate"], (one, other)))

        rates = in_turns(
            lambda: embedded.load(clients=32)["rate"], lambda: one.load(clients=32)["rate"], both, rounds=3
        )
    for name, rate in zip(("SQLite", "PostgreSQL, one signer", "PostgreSQL, two signers"), rates, strict=True):
        show(name, rate, "a second")
    show("one signer's rate over SQLite's", rates[1] / rates[0], "×", least=0.5)


def soak() -> None:
    """Ten minutes of load on 100,000 keys, and then that wallet beside a small one"""
    large, small, one = Wallet().init(), Wallet().init(), lines(1)
    large.measure("key", "new", "key", "--count", 99_999)
    with serving(large) as server:
        samples = []
        for _ in range(10):
            server.load(duration=60)
            log = (large.folder / "journal.sqlite-wal").stat().st_size / (1 << 20)
            samples.append((server.mebibytes("VmRSS"), len(list((server.proc / "fd").iterdir())), log))
        entries = json.loads(large.run("journal", "head", "--json"))["entries"] - 100_000
        check(entries >= 1_000_000, "the journal has a million entries within the limit's window")
        show("signatures in ten minutes", entries, "")
        for index, (name, unit) in enumerate((("memory", "MiB"), ("descriptors", ""), ("write-ahead log", "MiB"))):
            show(f"{name} after the first minute", samples[0][index], unit)
            show(f"{name} after the last", samples[-1][index], unit, most=1.2 * samples[0][index] + 4)
        with serving(small) as fresh:
            rates = in_turns(lambda: server.load()["rate"], lambda: fresh.load()["rate"])
            show("rate over the small wallet's", rates[0] / rates[1], "×", least=0.9)
        show("peak memory", server.mebibytes(), "MiB", most=100)
    for command in (("eth", "sign", one, "--key", "hot"), ("policy", "usage"), ("status",)):
        measures = [lambda each=each, words=command: seconds(lambda: each.run(*words)) for each in (large, small)]
        times = in_turns(*measures, rounds=11)
        show(
            f"time of `{' '.join(map(str, command[:2]))}` over the small wallet's", times[0] / times[1], "×", most=1.25
        )
