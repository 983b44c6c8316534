"""Stores a wallet, its backup and sealed data, which test_compatibility.py has every later Coffer open.

    .build/venv/bin/python Tests/Compatibility/make.py Tests/Compatibility/VERSION

Run it once for each new version of the stored formats, and never again for a version that was released. The keys are
published test keys, and the passphrase and recovery file lie beside them: never send funds there.
"""

import json
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "Integration"))

from support import Wallet, bitcoin, ethereum
from support.server import Server, grant, rule
from support.shim import shim

KEPT = ["passphrase", "recovery.pem", "backup.json", "sealed", "token", "device.pem"]
KEPT += [f"wallet/{name}" for name in ("machine.json", "keychain.sqlite", "journal.sqlite")]


def fill(wallet):
    wallet.import_key("hot", ethereum.KEY, "--exportable")
    wallet.import_key("seed", ethereum.WORDS)
    wallet.import_key("coins", bitcoin.WORDS)
    for number, name in enumerate(["rotated", "disabled", "deleted"], start=1):
        wallet.import_key(name, f"{number:064x}")
    wallet.run("key", "rotate", "rotated")
    wallet.run("key", "disable", "disabled")
    wallet.run("key", "disable", "deleted")
    wallet.run("key", "delete", "deleted", "--confirm", "deleted", "--no-backup")

    wallet.run("eth", "address", "seed", "--index", 3)
    wallet.run("btc", "address", "coins", "--count", 2)
    wallet.run("btc", "register", "vault", "--key", "coins", input=bitcoin.VAULT)
    wallet.run("btc", "address", "--descriptor", "vault")
    wallet.file("device.pem", wallet.run("p256", "new", "device", "--for", "sign").stdout)
    wallet.file("sealed", wallet.run("seal", input="an API token").stdout)
    wallet.run("enclave", "rotate")
    # Searches read the journal's first 64 entries without its index, so the client's must come later.
    batch = "\n".join(json.dumps(ethereum.transfer(nonce=100 + number)) for number in range(64))
    wallet.run("eth", "sign", "--key", "hot", "--batch", input=batch)

    # The window is long enough for the charge to outlast the tests.
    token = grant(wallet, rule("ethereum.transfer", name="payouts", limit={"amount": "3 ether", "per": "36500d"}))
    wallet.file("token", token)
    with closing(Server(wallet, log_path=wallet.home / "log")) as server:
        app, sender = server.client(token), {"from": ethereum.ADDRESS}
        paid = ethereum.transfer(value=10**18) | sender
        app.result("eth_signTransaction", paid, headers={"Idempotency-Key": "order-1"})
        app.error("eth_signTransaction", ethereum.transfer(value=3 * 10**18, nonce=1) | sender)
        server.stop()
    wallet.run("backup", "backup.json")


def main(target):
    (target / "wallet").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home:
        wallet = Wallet(Path(home))
        wallet.env |= shim(user="operator", host="signer") | {"SUDO_USER": None}
        fill(wallet.init())
        assert not any(log.stat().st_size for log in wallet.path.glob("*-wal"))
        for name in KEPT:
            assert home.encode() not in (wallet.home / name).read_bytes()
            shutil.copyfile(wallet.home / name, target / name)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
