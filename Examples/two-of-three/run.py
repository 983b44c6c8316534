#!/usr/bin/env python3
"""Three wallets share a 2-of-3 on regtest. BDK, which holds no key, builds a spend, and two of them sign it."""

import secrets
import struct
import subprocess
import tempfile
from pathlib import Path

import bdkpython as bdk  # type: ignore[import-untyped]

NETWORK = ("--network", "regtest")


class Cosigner:
    """One wallet, which in real life is on a machine of its own."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "passphrase").touch(mode=0o600)
        (folder / "passphrase").write_text(secrets.token_hex())
        self.options = ["--wallet", str(folder / "wallet"), "--passphrase-file", str(folder / "passphrase")]
        self.run("init", "--recovery-out", str(folder / "recovery.pem"), "--kdf-cost", "low")
        self.run("key", "new", "vault", "--hd")

    def run(self, *arguments: str, text: str = "") -> str:
        command = ["coffer", *self.options, *arguments]
        return subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def btc(self, *arguments: str, text: str = "") -> str:
        return self.run("btc", *arguments, *NETWORK, text=text)


def pretend_deposit(address: bdk.Address, satoshis: int) -> bdk.UnconfirmedTx:
    """A transaction from nowhere, in place of one that a node would report."""
    script = address.script_pubkey().to_bytes()
    spend = b"\1" + secrets.token_bytes(32) + struct.pack("<IBI", 0, 0, 0xFFFFFFFF)
    payment = b"\1" + struct.pack("<QB", satoshis, len(script)) + script
    return bdk.UnconfirmedTx(tx=bdk.Transaction(struct.pack("<I", 2) + spend + payment + bytes(4)), last_seen=1)


def main(folder: Path) -> None:
    cosigners = [Cosigner(folder / name) for name in ("first", "second", "third")]
    keys = [each.btc("xpub", "vault", "--path", "m/48h/1h/0h/2h") for each in cosigners]

    def descriptor(branch: str) -> str:
        return f"wsh(sortedmulti(2,{','.join(f'{key}/{branch}/*' for key in keys)}))"

    # Registering is what lets each wallet prove that change comes back to the same three keys.
    for each in cosigners:
        each.btc("register", "shared", "--key", "vault", text=descriptor("<0;1>"))

    receive, change = (bdk.Descriptor(descriptor(branch), bdk.NetworkKind.TEST) for branch in "01")
    watcher = bdk.Wallet(receive, change, bdk.Network.REGTEST, bdk.Persister.new_in_memory())
    address = watcher.reveal_next_address(bdk.KeychainKind.EXTERNAL).address
    assert {each.btc("address", "--descriptor", "shared") for each in cosigners} == {str(address)}
    watcher.apply_unconfirmed_txs([pretend_deposit(address, 1_000_000)])

    payee = bdk.Address(cosigners[1].btc("address", "vault"), bdk.Network.REGTEST)
    builder = bdk.TxBuilder().add_recipient(payee.script_pubkey(), bdk.Amount.from_sat(250_000))
    psbt = builder.fee_rate(bdk.FeeRate.from_sat_per_vb(5)).finish(watcher).serialize()

    print(cosigners[0].btc("inspect", "--key", "vault", text=psbt))
    psbt = cosigners[0].btc("sign", "--key", "vault", text=psbt)
    psbt = cosigners[2].btc("sign", "--key", "vault", text=psbt)
    signed = bdk.Psbt(psbt)
    assert watcher.finalize_psbt(signed)
    print("ready to broadcast:", signed.extract_tx().serialize().hex())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
