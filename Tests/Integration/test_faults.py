"""Every operation that changes a wallet, stopped at each of its writes. No key and no released signature is lost.

Each fault is tried at a seeded sample of its points, or at all of them if COFFER_TEST_EVERY_STOP is set.
"""

import base64
import contextlib
import hashlib
import json
import os
import random
import time

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from embit.transaction import Transaction
from eth_account import Account

from support import bitcoin, formats
from support.faults import FAULTS, Stage
from support.server import Server, grant, rule
from support.shim import shim

HOT, NEW = (hashlib.sha256(name).hexdigest() for name in (b"hot", b"new"))
TRANSACTION = {"chainId": 1, "nonce": 0, "to": "0x" + "35" * 20, "value": 1, "gas": 21000, "gasPrice": 10**9}
QUICK = shim()


def run(wallet, *arguments, **options):
    return wallet.run(*arguments, env=QUICK, **options)


def signs(wallet, name, secret, *arguments):
    """Whether the key signs. A signature that is not the right one fails the test."""
    result = run(wallet, "eth", "sign", "transaction.json", "--key", name, *arguments, code=None)
    assert result.code in (0, 4, 5, 6), result.stderr
    assert result.code or result.text == Account.sign_transaction(TRANSACTION, secret).raw_transaction.to_0x_hex()
    return result.code == 0


def sound(wallet, *arguments):
    assert signs(wallet, "hot@1", HOT, *arguments)
    run(wallet, "verify", *arguments)


def journalled(wallet):
    return [entry["hash"] for entry in run(wallet, "--json", "journal", "list").json]


def stored_bytes(wallet):
    return b"".join(path.read_bytes() for path in wallet.path.iterdir())


def admitted(wallet, *tokens):
    """Whether the service lets in each token."""
    with contextlib.closing(Server(wallet, log_path=wallet.home / "serve.log", env=QUICK)) as server:
        return [{200: True, 401: False}[server.client(token).get("/v1/keys").status] for token in tokens]


class Operation:
    """`check` gets a wallet on which `command` was stopped, and what it had printed by then."""

    has_wallet = True

    def prepare(self, wallet):
        pass

    def again(self, wallet):
        run(wallet, *self.command)


class Init(Operation):
    has_wallet = False
    command = ("init", "--kdf-cost", "low", "--recovery-out", "recovery.pem")

    def check(self, wallet, printed):
        if run(wallet, "status", code=None).code:
            assert not printed
            self.again(wallet)
        run(wallet, "key", "import", "hot", input=HOT)
        key = formats.recovery_key(wallet)
        assert formats.recover.recover(formats.items(wallet, "key")["hot@1"], key)["privateKey"] == HOT
        run(wallet, "verify")


class Import(Operation):
    command = ("key", "import", "new", "new.txt")

    def prepare(self, wallet):
        wallet.file("new.txt", NEW)

    def check(self, wallet, printed):
        if not signs(wallet, "new", NEW):
            assert not printed
            self.again(wallet)
            assert signs(wallet, "new", NEW)
        sound(wallet)


class ImportBatch(Operation):
    command = ("key", "import", "--batch", "keys.csv")
    secrets = {f"row-{number}": f"{number:064x}" for number in (1, 2, 3)}

    def prepare(self, wallet):
        wallet.file("keys.csv", "name,key\n" + "".join(f"{name},{key}\n" for name, key in self.secrets.items()))

    def check(self, wallet, printed):
        if not printed:
            self.again(wallet)
        assert all(signs(wallet, name, secret) for name, secret in self.secrets.items())
        sound(wallet)


class NewKey(Operation):
    command = ("key", "new", "new", "--hd")
    key = "new@1"

    def check(self, wallet, printed):
        if run(wallet, "key", "show", self.key, code=None).code:
            assert not printed
            self.again(wallet)
        sender = Account.recover_transaction(run(wallet, "eth", "sign", "transaction.json", "--key", self.key).text)
        assert not printed or sender in printed.decode()
        sound(wallet)


class RotateKey(NewKey):
    command = ("key", "rotate", "hot")
    key = "hot@2"


class Disable(Operation):
    command = ("key", "disable", "hot")

    def check(self, wallet, printed):
        assert not (signs(wallet, "hot", HOT) and printed)
        run(wallet, "key", "enable", "hot")
        sound(wallet)


class Enable(Operation):
    command = ("key", "enable", "hot")

    def prepare(self, wallet):
        wallet.run("key", "disable", "hot")

    def check(self, wallet, printed):
        if not printed:
            self.again(wallet)
        sound(wallet)


class Delete(Operation):
    command = ("key", "delete", "old", "--confirm", "old", "--no-backup")

    def prepare(self, wallet):
        wallet.import_key("old", NEW)
        wallet.run("key", "disable", "old")

    def check(self, wallet, printed):
        assert not signs(wallet, "old", NEW)
        assert run(wallet, *self.command, code=None).code in ((6,) if printed else (0, 6))
        run(wallet, "key", "enable", "old", code=6)
        sound(wallet)


class Sign(Operation):
    command = ("eth", "sign", "transaction.json", "--key", "hot")

    def check(self, wallet, printed):
        assert not printed or Account.sign_transaction(TRANSACTION, HOT).hash.to_0x_hex() in journalled(wallet)
        sound(wallet)


class Address(Operation):
    command = ("eth", "address", "tree", "--index", "7")

    def prepare(self, wallet):
        wallet.new_key("tree", "--hd")

    def check(self, wallet, printed):
        recorded = {account.removeprefix("eth:") for account in formats.items(wallet, "address")}
        address = run(wallet, *self.command).text
        assert not printed or address[2:].lower() in recorded
        run(wallet, "eth", "sign", input=TRANSACTION | {"from": address})
        sound(wallet)


class SignBitcoin(Operation):
    command = ("btc", "sign", "spend.psbt", "--key", "tree", "--extract")

    def prepare(self, wallet):
        wallet.import_key("tree", bitcoin.WORDS)
        self.spend = bitcoin.payment(bitcoin.plain(), change=bitcoin.plain(branch=1))
        wallet.file("spend.psbt", self.spend.binary())

    def check(self, wallet, printed):
        assert not printed or Transaction.from_string(printed.decode().strip()).txid().hex() in journalled(wallet)
        assert self.spend.is_accepted(run(wallet, *self.command).text)
        sound(wallet)


class BitcoinAddress(Operation):
    command = ("btc", "address", "tree", "--next")
    addresses = [bitcoin.plain(index=index).address() for index in (0, 1)]

    def prepare(self, wallet):
        wallet.import_key("tree", bitcoin.WORDS)

    def check(self, wallet, printed):
        assert run(wallet, *self.command).text in self.addresses[bool(printed) :]
        sound(wallet)


class Register(Operation):
    command = ("btc", "register", "vault", "vault.txt", "--key", "tree")
    first = bitcoin.multisig(2, bitcoin.cosigners()).address()

    def prepare(self, wallet):
        wallet.import_key("tree", bitcoin.WORDS)
        wallet.file("vault.txt", bitcoin.VAULT)

    def check(self, wallet, printed):
        if not printed:
            self.again(wallet)
        assert run(wallet, "btc", "address", "--descriptor", "vault", "--index", 0).text == self.first
        sound(wallet)


class AddClient(Operation):
    command = ("client", "add", "app")

    def check(self, wallet, printed):
        if not printed:
            verb = "rotate" if run(wallet, "--json", "client", "list").json else "add"
            printed = run(wallet, "client", verb, "app").stdout
        assert admitted(wallet, printed.decode().strip()) == [True]
        sound(wallet)


class RevokeClient(Operation):
    command = ("client", "revoke", "app")

    def prepare(self, wallet):
        self.token = grant(wallet, rule("ethereum.transfer"))

    def check(self, wallet, printed):
        if not printed:
            assert run(wallet, *self.command, code=None).code in (0, 6)
        assert admitted(wallet, self.token) == [False]
        sound(wallet)


class RotateClient(RevokeClient):
    command = ("client", "rotate", "app")

    def check(self, wallet, printed):
        token = printed or run(wallet, *self.command).stdout
        assert admitted(wallet, self.token, token.decode().strip()) == [False, True]
        sound(wallet)


class SetPolicy(Operation):
    command = ("policy", "set", "policy.json")
    old, new = ({"rules": [rule(kind)]} for kind in ("ethereum.transfer", "ethereum.message"))

    def prepare(self, wallet):
        grant(wallet, *self.old["rules"])
        wallet.file("policy.json", self.new)

    def check(self, wallet, printed):
        policy = run(wallet, "--json", "policy", "show").json
        assert policy == self.new or (policy == self.old and not printed)
        judge = ("policy", "test", "transaction.json", "--client", "app", "--key", "hot")
        run(wallet, *judge, code=4 if policy == self.new else 0)
        sound(wallet)


class NewNamedKey(Operation):
    command = ("p256", "new", "device", "--for", "sign")

    def check(self, wallet, printed):
        pem = printed or run(wallet, "p256", "public", "device", code=None).stdout or run(wallet, *self.command).stdout
        signature = run(wallet, "p256", "sign", "device", input="hello").stdout
        serialization.load_pem_public_key(pem).verify(signature, b"hello", ec.ECDSA(hashes.SHA256()))
        sound(wallet)


class DeleteNamedKey(Operation):
    command = ("p256", "delete", "device", "--confirm", "device")

    def prepare(self, wallet):
        wallet.run(*NewNamedKey.command)

    def check(self, wallet, printed):
        if not printed:
            assert run(wallet, *self.command, code=None).code in (0, 6)
        run(wallet, "p256", "sign", "device", input="hello", code=6)
        sound(wallet)


class Retire(Operation):
    def prepare(self, wallet):
        self.id = formats.recover.enclave_key_id(formats.recovery_key(wallet))
        self.command = ("enclave", "retire", self.id, "--no-recovery")
        (self.envelope,) = (data for id, data in formats.envelopes(wallet) if id == self.id)

    def check(self, wallet, printed):
        sound(wallet)
        if not printed:
            self.again(wallet)
        assert [key["kind"] for key in run(wallet, "--json", "enclave", "list").json] == ["software"]
        assert base64.b64encode(self.envelope) not in stored_bytes(wallet)


class RotateEnclave(Operation):
    command = ("enclave", "rotate", "--new-passphrase-file", "new-passphrase", "--recovery-out", "new.pem")
    new = ("--passphrase-file", "new-passphrase")

    def prepare(self, wallet):
        wallet.file("new-passphrase", "another passphrase")
        self.old_envelopes = [each["ciphertext"] for each in formats.items(wallet, "key")["hot@1"]["envelopes"]]

    def check(self, wallet, printed):
        has_switched = not signs(wallet, "hot", HOT)
        assert has_switched or not printed
        sound(wallet, *(self.new if has_switched else ()))
        if not has_switched or json.loads((wallet.path / "machine.json").read_text()).get("passphraseChanged"):
            self.again(wallet)
            sound(wallet, *self.new)
        assert len(formats.envelopes(wallet)) == 2
        assert not any(envelope.encode() in stored_bytes(wallet) for envelope in self.old_envelopes)
        (wallet.home / "new.pem").replace(wallet.recovery_file)
        key = formats.recovery_key(wallet)
        assert formats.recover.recover(formats.items(wallet, "key")["hot@1"], key)["privateKey"] == HOT


class Recover(Operation):
    command = ("recover", "--recovery-file", "recovery.pem")

    def prepare(self, wallet):
        wallet.file("passphrase", "the old one is lost")

    def check(self, wallet, printed):
        if not signs(wallet, "hot", HOT):
            assert not printed
            self.again(wallet)
        sound(wallet)


class Backup(Operation):
    command = ("backup", "backup.json")

    def check(self, wallet, printed):
        if not (wallet.home / "backup.json").exists():
            assert not printed
            assert run(wallet, "--json", "status").json["keysSinceBackup"] == 1
            self.again(wallet)
        assert (
            run(wallet, "--json", "verify", "--backup", "backup.json", "--recovery-file", "recovery.pem").json["keys"]
            == 1
        )
        sound(wallet)


class Restore(Operation):
    there = ("--wallet", "restored")
    command = ("restore", "backup.json", "--recovery-file", "recovery.pem", "--kdf-cost", "low", *there)

    def prepare(self, wallet):
        wallet.run("backup", "backup.json")

    def check(self, wallet, printed):
        if not signs(wallet, "hot", HOT, *self.there):
            assert not printed
            self.again(wallet)
        sound(wallet, *self.there)


OPERATIONS = [
    *(Init, Import, ImportBatch, NewKey, RotateKey, Disable, Enable, Delete),
    *(Sign, Address, SignBitcoin, BitcoinAddress, Register),
    *(AddClient, RevokeClient, RotateClient, SetPolicy, NewNamedKey, DeleteNamedKey),
    *(Retire, RotateEnclave, Recover, Backup, Restore),
]
SAMPLE = 10


def prepared(make_wallet, operation):
    wallet = make_wallet(init=operation.has_wallet)
    wallet.file("transaction.json", TRANSACTION)
    if operation.has_wallet:
        wallet.import_key("hot", HOT)
    operation.prepare(wallet)
    return wallet


def stop_and_check(wallet, operation, fault, sample=SAMPLE):
    """Returns how many points were tried."""
    stage = Stage(wallet, operation.command)
    points = stage.points(fault)
    if len(points) > sample and not os.environ.get("COFFER_TEST_EVERY_STOP"):
        points = sorted(random.Random(type(operation).__name__ + fault).sample(points[:-1], sample - 1)) + points[-1:]
    unfinished = 0
    for point in points:
        print(fault, point)
        printed = stage.stop(fault, point)
        operation.check(wallet, printed)
        unfinished += not printed
    assert unfinished >= min(2, len(points) // 3)
    return len(points)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", OPERATIONS)
def test_a_stop_at_any_write_loses_nothing(make_wallet, kind, fault, record_property):
    operation = kind()
    record_property("stop points", stop_and_check(prepared(make_wallet, operation), operation, fault))


@pytest.mark.parametrize("kind", [Import, RotateKey, RotateEnclave, Recover, Restore])
def test_a_kill_at_a_random_moment_loses_nothing(make_wallet, kind):
    operation = kind()
    wallet = prepared(make_wallet, operation)
    stage, chance = Stage(wallet, operation.command), random.Random(2)
    stage.reset()
    start = time.monotonic()
    wallet.run(*operation.command)
    duration = time.monotonic() - start
    for _ in range(12):
        stage.reset()
        with wallet.start(*operation.command) as process:
            time.sleep(chance.uniform(0.3, 1) * duration)
            process.kill()
            output, _ = process.communicate()
        operation.check(wallet, output)


def test_a_rotation_that_is_stopped_twice_is_still_finished_by_the_same_command(make_wallet):
    operation, chance = RotateEnclave(), random.Random(3)
    wallet = prepared(make_wallet, operation)
    stage = Stage(wallet, operation.command)
    for _ in range(25):
        stage.reset()
        for lowest in (len(stage.trace) // 2, 1):
            wallet.run(*operation.command, code=None, env=shim(kill_at=chance.randrange(lowest, len(stage.trace))))
        operation.check(wallet, b"")


def naming_of_the_recovery_file(stage):
    return next(n for n, event in enumerate(stage.trace, 1) if event[0] == "link" and event[2].endswith(".pem"))


@pytest.mark.parametrize("kind", [Init, RotateEnclave])
def test_a_recovery_file_that_a_killed_run_left_is_synced_before_it_is_relied_on(make_wallet, kind):
    operation = kind()
    wallet = prepared(make_wallet, operation)
    stage = Stage(wallet, operation.command)
    stage.stop("kill_at", naming_of_the_recovery_file(stage) + 1)
    assert ["sync", str(wallet.home.stat().st_ino), ""] in Stage(wallet, operation.command).trace


def test_an_init_that_fails_leaves_no_recovery_file(make_wallet):
    wallet = prepared(make_wallet, Init())
    stage = Stage(wallet, Init.command)
    for later in range(3):
        assert not stage.stop("fail_at", naming_of_the_recovery_file(stage) + later)
        assert not wallet.recovery_file.exists()


def test_a_rotation_that_fails_after_its_switch_says_what_is_in_force(make_wallet):
    operation = RotateEnclave()
    wallet = prepared(make_wallet, operation)
    stage = Stage(wallet, operation.command)
    said = set()
    for number in range(1, len(stage.trace), 4):
        stage.reset()
        result = wallet.run(*operation.command, code=None, env=shim(full_at=number))
        if result.code:
            said.add(is_new := "passphrase and recovery file are in force" in result.stderr)
            assert signs(wallet, "hot", HOT, *(operation.new if is_new else ()))
    assert said == {False, True}
