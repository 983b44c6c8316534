"""What becomes of a large wallet's records: its backups, and its journal."""

import contextlib
import json
import os
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

from rig import Run, Wallet, check, in_turns, output, payment, show
from signing import by_eth_account


@contextlib.contextmanager
def rotating_every_second(wallet: Wallet) -> Iterator[list[str]]:
    """Gives the addresses of the new versions as they come."""
    stop, addresses = threading.Event(), []

    def rotate() -> None:
        while not stop.wait(1):
            addresses.append(wallet.run("key", "rotate", "busy"))

    thread = threading.Thread(target=rotate)
    thread.start()
    try:
        yield addresses
    finally:
        stop.set()
        thread.join()


def restore(backup: Path, wallet: Wallet) -> tuple[Wallet, Run]:
    restored = Wallet(Path(wallet.command[0]))
    return restored, restored.measure("restore", backup, "--recovery-file", wallet.recovery, "--kdf-cost", "low")


def backup() -> None:
    """`backup` and `restore` of 100,000 keys; COFFER_EARLIER_BIN names a release to compare with"""
    earlier = os.environ.get("COFFER_EARLIER_BIN")
    old = Wallet(Path(earlier)) if earlier else Wallet()
    old.init().run("key", "new", "busy")
    old.measure("key", "new", "key", "--count", 99_998)
    wallet = Wallet()
    shutil.copytree(old.folder, wallet.folder)
    shutil.copy(old.recovery, wallet.recovery)

    with rotating_every_second(wallet) as rotations:
        saving = wallet.measure("backup", wallet.home / "backup.json")
    restored, restoring = restore(wallet.home / "backup.json", wallet)
    signed = restored.run("eth", "sign", "--key", "hot", text=json.dumps(payment(0)))
    check(signed == "0x" + by_eth_account(0).hex(), "the restored key signs")
    check(json.loads(restored.run("status", "--json"))["keys"] == 100_000, "every key is restored")
    check(rotations, "a key was rotated meanwhile")
    for name, run in (("backup", saving), ("restore", restoring)):
        show(f"{name}", run.seconds, "s")
        show(f"{name}, peak memory", run.mebibytes, "MiB", most=200)
    if earlier:
        old_saving = old.measure("backup", old.home / "backup.json")
        pairs = (("backup", saving, old_saving), ("restore", restoring, restore(old.home / "backup.json", old)[1]))
        for name, run, before in pairs:
            show(f"{name}, time over the earlier release's", run.seconds / before.seconds, "×", most=1.5)
            show(f"{name}, processor time over the same", run.processor_seconds / before.processor_seconds, "×")

    small, names = Wallet().init(), iter(range(1000))
    for each in (wallet, small):
        each.run("backup", "--keep-in", each.home / "kept")
    large_cost, small_cost = in_turns(
        lambda: wallet.measure("key", "new", f"kept{next(names)}", "--count", 20).processor_seconds,
        lambda: small.measure("key", "new", f"kept{next(names)}", "--count", 20).processor_seconds,
    )
    show("new keys in a kept backup, processor time over a small wallet's", large_cost / small_cost, "×", most=1.5)


def journal() -> None:
    """Search, `report`, `export` and `archive`, on 100,000 entries and on a million"""
    wallet, runs = Wallet().init(), {}
    (wallet.home / "journal.pem").write_text(wallet.run("journal", "public-key"))
    for tenth in range(1, 11):
        batch = wallet.home / "batch"
        batch.write_text("".join(json.dumps(payment(n)) + "\n" for n in range((tenth - 1) * 100_000, tenth * 100_000)))
        wallet.measure("eth", "sign", batch, "--key", "hot", "--batch")
        if tenth in (1, 10):
            runs[tenth] = audit(wallet, tenth * 100_000)
    for name, run in runs[10].items():
        show(f"{name}, a million entries", run.seconds, "s")
        show(
            f"{name}, processor time over that for 100,000",
            run.processor_seconds / runs[1][name].processor_seconds,
            "×",
        )
        show(f"{name}, peak memory", run.mebibytes, "MiB", most=200)
        show(f"{name}, peak memory over that for 100,000", run.mebibytes / runs[1][name].mebibytes, "×", most=1.5)


def audit(original: Wallet, count: int) -> dict[str, Run]:
    """Works on a copy, which it archives."""
    wallet, runs = Wallet(), {}
    shutil.copytree(original.folder, wallet.folder)
    wanted = output("cat", wallet.measure("journal", "list", "--newest-first", "--limit", 1, "--json").output)
    runs["a hash"] = wallet.measure("journal", "list", "--hash", json.loads(wanted)[0]["hash"], "--json")
    check(runs["a hash"].output.read_text().strip() == wanted, "the entry is found")
    runs["report"] = wallet.measure("journal", "report", "--json")
    check(json.loads(runs["report"].output.read_text())[0]["requests"] == count, "every payment is counted")
    for name in ("export", "archive"):
        path = wallet.home / name
        runs[name] = wallet.measure("journal", name, path, "--until", "2999-01-01")
        output(
            "openssl", "dgst", "-sha256", "-verify", original.home / "journal.pem", "-signature", f"{path}.sig", path
        )
        path.unlink()
    check((wallet.folder / "journal.sqlite").stat().st_size < 1 << 20, "the store is freed")
    wallet.run("verify")
    return runs
