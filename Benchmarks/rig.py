"""What every benchmark stands on: throwaway wallets, the floor, taking turns, and printing a figure."""

import functools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
COFFER = Path(os.environ.get("COFFER_BIN") or HERE.parent / ".build" / "release" / "coffer").absolute()
CORES = len(os.sched_getaffinity(0))
KEY = "46" * 32
PASSPHRASE = "only for benchmarks"
SCRATCH = tempfile.TemporaryDirectory(prefix="coffer-bench-")


def scratch() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def output(*command: object, text: str = "") -> str:
    result = subprocess.run([str(word) for word in command], input=text, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(f"{command} exited {result.returncode}: {result.stderr}")
    return result.stdout.strip()


@functools.cache
def compiled(name: str, *libraries: str) -> Path:
    flags = output("pkg-config", "--cflags", "--libs", *libraries).split()
    program = scratch() / name
    output("clang", "-O2", "-Wall", "-o", program, HERE / "floor" / f"{name}.c", *flags)
    return program


def bare_calls() -> dict[str, float]:
    """Microseconds for each of wrap, unwrap, sign and verify."""
    parts: dict[str, float] = json.loads(output(compiled("floor", "libcrypto", "libsecp256k1"), 2000))
    return parts


def floor() -> float:
    parts = bare_calls()
    return parts["unwrap"] + parts["sign"] + parts["verify"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(*measures: Callable[[], float], rounds: int = 5) -> list[float]:
    """The median of each measure. They take turns, so that a busy moment is not one side's alone."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def check(condition: object, claim: str) -> None:
    if not condition:
        raise RuntimeError(f"a result is wrong: {claim}")


def show(what: str, value: float, unit: str, most: float | None = None, least: float | None = None) -> None:
    """Prints a figure, and whether it meets its goal."""
    goal = "" if most is None else f"at most {most:g}: {'met' if value <= most else 'MISSED'}"
    goal += "" if least is None else f"at least {least:g}: {'met' if value >= least else 'MISSED'}"
    digits = 0 if value >= 100 else 1 if value >= 20 else 2
    print(f"  {what:<58}{value:>10,.{digits}f} {unit:<9}{goal}".rstrip(), flush=True)


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    mebibytes: float
    output: Path


class Wallet:
    """A folder with a passphrase file. `init` makes the wallet in it."""

    def __init__(self, binary: Path = COFFER) -> None:
        self.home = scratch()
        self.folder, self.passphrase, self.recovery = (
            self.home / name for name in ("wallet", "passphrase", "recovery")
        )
        self.passphrase.write_text(PASSPHRASE)
        self.passphrase.chmod(0o600)
        self.command = [str(binary), "--wallet", str(self.folder), "--passphrase-file", str(self.passphrase)]

    def init(self, *options: str) -> "Wallet":
        """With EIP-155's example key as `hot`."""
        self.run("init", "--kdf-cost", "low", "--recovery-out", self.recovery, *options)
        self.run("key", "import", "hot", text=KEY)
        return self

    def run(self, *arguments: object, text: str = "") -> str:
        return output(*self.command, *arguments, text=text)

    def measure(self, *arguments: object) -> Run:
        """Times a whole command. GNU time gives its peak memory, where ours would count as the child's."""
        result, usage = self.home / "output", self.home / "usage"
        command = ["time", "-f", "%M %U %S", "-o", str(usage), *self.command, *map(str, arguments)]
        with result.open("wb") as file:
            taken = seconds(lambda: subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, check=True))
        kibibytes, user, system = map(float, usage.read_text().split())
        return Run(taken, user + system, kibibytes / 1024, result)

    def library(self, key: str, *arguments: object, cores: int = CORES) -> tuple[float, bytes]:
        """Runs Benchmarks/Library, and gives its microseconds and its last result."""
        allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        program = ("taskset", "-c", allowed, COFFER.with_name("LibraryBenchmark"))
        result = json.loads(output(*program, self.folder, self.passphrase, key, *arguments))
        return result["microseconds"], bytes.fromhex(result["last"])


def payment(nonce: int) -> dict[str, Any]:
    fees = {"gas": 21_000, "maxFeePerGas": 30 * 10**9, "maxPriorityFeePerGas": 10**9}
    return {"chainId": 1, "nonce": nonce, "to": "0x" + "35" * 20, "value": 1} | fees
