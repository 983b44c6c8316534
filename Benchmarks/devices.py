"""Sessions on swtpm and SoftHSM. Both are emulators: the figures show what Coffer adds, not what a device does."""

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from rig import PASSPHRASE, Wallet, compiled, floor, in_turns, output, scratch, show
from signing import session_time

SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"


def compare(name: str, spec: str, count: int, *device: str) -> None:
    wallet, program = Wallet().init("--enclave", spec), compiled("devices", "tss2-esys", "tss2-tctildr", "p11-kit-1")
    ecdh, rest, ours = in_turns(
        lambda: float(output(program, count, *device)), floor, lambda: session_time(wallet, count)
    )
    show(f"{name}: its bare ECDH", ecdh, "µs")
    show(f"{name}: sessions, the journal's commit aside", 1e6 / ours, "a second")
    show(f"{name}: time over that ECDH and the floor", ours / (ecdh + rest), "×", most=1.3)


@contextlib.contextmanager
def swtpm() -> Iterator[Path]:
    """Runs an emulator, and gives its socket."""
    folder = scratch()
    socket = folder / "tpm"
    command = ["swtpm", "socket", "--tpm2", "--flags", "not-need-init,startup-clear", "--tpmstate", f"dir={folder}"]
    command += ["--server", f"type=unixio,path={socket}", "--ctrl", f"type=unixio,path={socket}.ctrl"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while not socket.exists() and process.poll() is None:
                time.sleep(0.05)
            yield socket
        finally:
            process.terminate()


def devices() -> None:
    """Enclaves on emulated devices"""
    with swtpm() as socket:
        compare("swtpm", f"tpm:swtpm:path={socket}", 100, "tpm", f"swtpm:path={socket}")

    folder = scratch()
    (folder / "softhsm.conf").write_text(f"directories.tokendir = {scratch()}\n")
    os.environ["SOFTHSM2_CONF"] = str(folder / "softhsm.conf")
    output("softhsm2-util", "--init-token", "--free", "--label", "bench", "--so-pin", "officer", "--pin", PASSPHRASE)
    compare("SoftHSM", f"pkcs11:token=bench?module-path={SOFTHSM}", 500, "pkcs11", SOFTHSM, PASSPHRASE)
