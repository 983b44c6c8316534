"""The stop tests of test_faults.py, for shares, kept backups, the journal's files, and commands with more set-up."""

import base64
import json
import shutil

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from eth_account import Account

from support import formats, shares
from support.faults import FAULTS
from support.postgres import Cluster, uri
from test_faults import HOT, TRANSACTION, Operation, journalled, prepared, run, signs, sound, stop_and_check

LOW = ("--kdf-cost", "low")
# These commands are many and slow, so fewer of their points are tried unless COFFER_TEST_EVERY_STOP is set.
SAMPLE = 4


def opens_hot(wallet, key):
    return formats.recover.recover(formats.items(wallet, "key")["hot@1"], key)["privateKey"] == HOT


def actions(wallet):
    return [entry["action"] for entry in run(wallet, "--json", "journal", "list").json]


def kept_keys(wallet):
    return run(wallet, "--json", "verify", "--backup", "kept", "--recovery-file", "recovery.pem").json["keys"]


class InitShares(Operation):
    has_wallet = False
    command = ("init", *LOW, "--recovery-out", "shares", "--recovery-shares", "2-of-3")

    def check(self, wallet, printed):
        if run(wallet, "status", code=None).code:
            assert not printed
            self.again(wallet)
        run(wallet, "key", "import", "hot", input=HOT)
        files = shares.share_files(wallet.home / "shares", 1, 2, 3)
        assert opens_hot(wallet, shares.combined(files[:2])) and opens_hot(wallet, shares.combined(files[1:]))
        assert all(run(wallet, "--json", "status").json["walletId"] in path.read_text() for path in files)


class RotateToShares(Operation):
    command = ("enclave", "rotate", "--recovery-out", "shares", "--recovery-shares", "2-of-3")

    def check(self, wallet, printed):
        sound(wallet)
        # A run that had finished all but its output has left nothing to take up.
        assert printed or run(wallet, *self.command, code=None).code in (0, 6)
        assert len(formats.envelopes(wallet)) == 2
        assert opens_hot(wallet, shares.combined(shares.share_files(wallet.home / "shares", 1, 3)))


class KeepIn(Operation):
    command = ("backup", "--keep-in", "kept")

    def check(self, wallet, printed):
        if not run(wallet, "--json", "status").json["keptBackup"]:
            assert not printed
            self.again(wallet)
        run(wallet, "key", "new", "new")
        assert kept_keys(wallet) == 2


class KeptKey(Operation):
    command = ("key", "rotate", "hot")

    def prepare(self, wallet):
        wallet.run(*KeepIn.command)

    def check(self, wallet, printed):
        if run(wallet, "key", "show", "hot@2", code=None).code:
            assert not printed
            self.again(wallet)
        run(wallet, "restore", "kept", "--recovery-file", "recovery.pem", *LOW, "--wallet", "restored")
        assert run(wallet, "key", "show", "hot", "--wallet", "restored").text == run(wallet, "key", "show", "hot").text
        sound(wallet)


class KeptNamedKey(KeptKey):
    """Unlike a new key, it reaches the folder after it is stored: at the latest with the next change."""

    command = ("p256", "new", "notary", "--for", "sign")

    def check(self, wallet, printed):
        run(wallet, "key", "new", "new")
        run(wallet, "restore", "kept", "--recovery-file", "recovery.pem", *LOW, "--wallet", "restored")
        assert run(wallet, "p256", "list", "--wallet", "restored").text == run(wallet, "p256", "list").text


class KeptThroughRotation(KeptKey):
    command = ("enclave", "rotate", "--recovery-out", "new.pem")

    def check(self, wallet, printed):
        rehearse = ("verify", "--backup", "kept", "--recovery-file")
        assert 0 in (run(wallet, *rehearse, file, code=None).code for file in ("recovery.pem", "new.pem"))
        assert printed or run(wallet, *self.command, code=None).code in (0, 6)
        run(wallet, "key", "new", "new")
        (wallet.home / "new.pem").replace(wallet.recovery_file)
        assert kept_keys(wallet) == 2


class Export(Operation):
    command = ("journal", "export", "out.jsonl")

    def prepare(self, wallet):
        wallet.run("eth", "sign", "transaction.json", "--key", "hot")
        self.before = wallet.json("journal", "list")

    def exported(self, wallet):
        text, signature = ((wallet.home / name).read_bytes() for name in ("out.jsonl", "out.jsonl.sig"))
        key = serialization.load_pem_public_key(run(wallet, "journal", "public-key").stdout)
        key.verify(signature, text, ec.ECDSA(hashes.SHA256()))
        return [json.loads(line)["hash"] for line in text.splitlines()[1:]]

    def check(self, wallet, printed):
        if not (wallet.home / "out.jsonl.sig").exists():
            assert not printed
            self.again(wallet)
        assert self.exported(wallet)[:3] == [entry["hash"] for entry in self.before]
        sound(wallet)


class Archive(Export):
    command = ("journal", "archive", "out.jsonl", "--until", "2999-01-01")

    def check(self, wallet, printed):
        # Whatever has left the journal is in the file already.
        if "wallet.init" not in actions(wallet):
            assert self.exported(wallet)[:3] == [entry["hash"] for entry in self.before]
        sound(wallet)
        assert printed or run(wallet, *self.command, code=None).code in (0, 6)
        moved = self.exported(wallet)
        assert moved[:3] == [entry["hash"] for entry in self.before]
        assert run(wallet, "--json", "journal", "list").json[0]["sequence"] == len(moved) + 1
        assert not formats.sql(wallet, "SELECT 1 FROM entry WHERE sequence = 1", database="journal")
        sound(wallet)


class Reindex(Operation):
    command = ("journal", "reindex")

    def prepare(self, wallet):
        wallet.run("eth", "sign", "--key", "hot", "--batch", input=(json.dumps(TRANSACTION) + "\n") * 130)
        formats.sql(wallet, "DELETE FROM tag WHERE substr(tag, 1, 1) = x'28'", database="journal")

    def check(self, wallet, printed):
        if not printed:
            self.again(wallet)
        assert run(wallet, "--json", "journal", "verify").json["entries"] == 132


class RolledBack(Operation):
    """The wallet signs once, and then once more after the copy of `files` that is put back."""

    def prepare(self, wallet):
        wallet.run("eth", "sign", "transaction.json", "--key", "hot")
        old = shutil.copytree(wallet.path, wallet.home / "old")
        wallet.run("client", "add", "app")
        for path in wallet.path.glob(self.files):
            path.unlink()
        for path in old.glob(self.files):
            shutil.copy(path, wallet.path)
        shutil.rmtree(old)

    def check(self, wallet, printed):
        assert Account.sign_transaction(TRANSACTION, HOT).hash.to_0x_hex() in journalled(wallet)
        sound(wallet)


class RepinJournal(RolledBack):
    command = ("repin", "--journal")
    files = "journal.sqlite*"

    def check(self, wallet, printed):
        # The pin is never synced, so a power cut can undo a run that has finished, though not its entry.
        assert not printed or "journal.repin" in actions(wallet)
        if run(wallet, "journal", "verify", code=None).code:
            self.again(wallet)
        assert "journal.repin" in actions(wallet)
        super().check(wallet, printed)


class RepinKeychain(RolledBack):
    command = ("repin", "--generation", "1")
    files = "keychain.sqlite*"

    def check(self, wallet, printed):
        if run(wallet, "status", code=None).code:
            assert not printed
            self.again(wallet)
        assert "wallet.repin" in actions(wallet)
        super().check(wallet, printed)


class Approve(Operation):
    """The request comes from the test, so that the keychain can be SQLite's, whose writes the faults reach."""

    def prepare(self, wallet):
        self.key = ec.generate_private_key(ec.SECP256R1())
        point = self.key.public_key().public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )
        self.id = formats.recover.enclave_key_id(self.key)
        request = json.dumps({"format": 2, "kind": "software", "publicKey": point.hex(), "host": "second"}).encode()
        insert = "INSERT INTO item (service, account, label, data) VALUES ('coffer.request', ?, '', ?)"
        formats.sql(wallet, insert, self.id, request)
        self.command = ("enclave", "approve", self.id)

    def entry(self, wallet):
        entries = formats.items(wallet, "manifest")["manifest"]["enclaveKeys"]
        return next((entry for entry in entries if entry["id"] == self.id), None)

    def check(self, wallet, printed):
        sound(wallet)
        assert not self.entry(wallet) or "enclave.approve.begin" in actions(wallet)
        assert printed or run(wallet, *self.command, code=None).code in (0, 6)
        assert opens_hot(wallet, self.key)
        assert len(formats.recover.open_envelope(base64.b64decode(self.entry(wallet)["invitation"]), self.key)) == 32
        assert "enclave.approve" in actions(wallet)


OPERATIONS = [
    *(InitShares, RotateToShares, KeepIn, KeptKey, KeptNamedKey, KeptThroughRotation),
    *(Export, Archive, Reindex, RepinJournal, RepinKeychain, Approve),
]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", OPERATIONS)
def test_a_stop_at_any_write_loses_nothing(make_wallet, kind, fault, record_property):
    operation = kind()
    record_property("stop points", stop_and_check(prepared(make_wallet, operation), operation, fault, SAMPLE))


class Join(Operation):
    def __init__(self, first, keychain):
        self.first = first
        self.command = ("join", "--keychain", keychain, "--wallet-id", first.json("status")["walletId"], *LOW)

    def check(self, wallet, printed):
        enclave_key = run(wallet, *self.command).stdout
        assert printed in (b"", enclave_key)
        # The folder may have been put back to a key that an earlier check has approved already.
        assert run(self.first, "enclave", "approve", enclave_key.decode().strip(), code=None).code in (0, 6)
        assert signs(wallet, "hot", HOT)


def test_a_stop_at_any_write_of_a_joining_machine_loses_nothing(make_wallet, request):
    database = Cluster()
    request.addfinalizer(database.close)
    first = make_wallet("--keychain", uri(database))
    first.import_key("hot", HOT)
    for fault in FAULTS:
        second = make_wallet(init=False)
        second.file("transaction.json", TRANSACTION)
        stop_and_check(second, Join(first, uri(database)), fault, SAMPLE)
    run(first, "verify")


class Attach(Operation):
    def __init__(self, device):
        self.command = ("p256", "attach", "notary", "--enclave", device.spec)

    def check(self, wallet, printed):
        def is_attached():
            return bool(json.loads((wallet.path / "machine.json").read_text()).get("attachedDevices"))

        if not is_attached():
            assert not printed
            self.again(wallet)
        assert is_attached() and "p256.attach" in actions(wallet)
        signature = run(wallet, "p256", "sign", "notary", input="hello").stdout
        key = serialization.load_pem_public_key((wallet.home / "notary.pem").read_bytes())
        key.verify(signature, b"hello", ec.ECDSA(hashes.SHA256()))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_stop_at_any_write_of_attaching_a_device_loses_nothing(make_wallet, tpm, fault):
    wallet = make_wallet("--enclave", tpm.spec)
    wallet.file("notary.pem", wallet.run("p256", "new", "notary", "--for", "sign").stdout)
    wallet.run("enclave", "rotate", "--to", "software")
    machine = json.loads((wallet.path / "machine.json").read_text())
    wallet.file("wallet/machine.json", machine | {"attachedDevices": []})
    stop_and_check(wallet, Attach(tpm), fault, SAMPLE)
