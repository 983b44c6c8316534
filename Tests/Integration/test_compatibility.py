"""What each version of the formats stored in Tests/Compatibility opens whole. What a newer one stored is refused."""

import base64
import hashlib
import hmac
import json
import shutil

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from eth_account import Account

from support import REPOSITORY, Wallet, bitcoin, formats
from support.ethereum import ADDRESS, KEY, hd_account, signed_by_peer, transfer
from support.formats import recover

VERSIONS = sorted(path for path in (REPOSITORY / "Tests" / "Compatibility").iterdir() if path.name.isdigit())
NEWER = 3
PAID = transfer(value=10**18)
SPENT = 10**18 + 21000 * 30 * 10**9
RESTORE = ("restore", "backup.json", "--recovery-file", "recovery.pem", "--kdf-cost", "low")
RESTORE += ("--keychain", "sqlite", "--skip-addresses", "0")
SIGN = ("eth", "sign", "transaction.json", "--key", "hot")
of_format_1 = pytest.mark.parametrize("wallet", VERSIONS[:1], ids=["1"], indirect=True)


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def wallet(request, tmp_path):
    wallet = Wallet(tmp_path / "copy")
    shutil.copytree(request.param, wallet.home, dirs_exist_ok=True)
    # Git keeps no modes.
    for path in wallet.home.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    wallet.file("transaction.json", transfer())
    return wallet


def assert_whole(wallet):
    """All that a wallet and its backup both hold."""
    assert wallet.json("verify")["keys"] == 6
    listed = [(key["name"], key["version"], key["kind"], key["state"]) for key in wallet.json("key", "list")]
    assert listed == [
        ("coins", 1, "hd", "active"),
        ("disabled", 1, "single", "disabled"),
        ("hot", 1, "single", "active"),
        ("rotated", 2, "single", "active"),
        ("seed", 1, "hd", "active"),
    ]
    wallet.fails(4, "eth", "sign", "--key", "disabled", input=transfer())
    wallet.fails(6, "key", "enable", "deleted")
    wallet.run("key", "enable", "disabled")
    assert wallet.import_key("deleted", f"{3:064x}")["version"] == 2
    assert [key["name"] for key in wallet.json("key", "list") if key["exportable"]] == ["hot"]

    # Each is found by its recorded address.
    made = recover.recover(formats.items(wallet, "key")["rotated@2"], formats.recovery_key(wallet))["privateKey"]
    for secret in (KEY, hd_account(0).key, hd_account(3).key, f"{1:064x}", f"{2:064x}", made):
        signed = wallet.run("eth", "sign", input=transfer() | {"from": Account.from_key(secret).address}).text
        assert signed == signed_by_peer(transfer(), secret)

    spend = bitcoin.payment(bitcoin.plain(), change=bitcoin.plain(branch=1))
    assert spend.is_accepted(wallet.run("btc", "sign", "--key", "coins", "--extract", input=spend.binary()).text)
    assert wallet.run("btc", "address", "coins", "--next").text == bitcoin.plain(index=2).address()
    second = bitcoin.multisig(2, bitcoin.cosigners(index=1)).address()
    assert wallet.run("btc", "address", "--descriptor", "vault", "--next").text == second

    device = serialization.load_pem_public_key((wallet.home / "device.pem").read_bytes())
    device.verify(wallet.run("p256", "sign", "device", input="hello").stdout, b"hello", ec.ECDSA(hashes.SHA256()))
    assert wallet.run("unseal", "sealed").stdout == b"an API token"
    assert wallet.json("policy", "show")["rules"][0]["limit"] == {"amount": "3 ether", "per": "36500d"}


def test_the_wallet_opens_whole(wallet):
    assert_whole(wallet)


@pytest.mark.parametrize("command", [("enclave", "rotate"), ("recover", "--recovery-file", "recovery.pem")])
def test_the_wallet_is_whole_under_a_new_enclave_key(wallet, command):
    wallet.run(*command)
    assert_whole(wallet)


def test_the_backup_restores_whole(wallet):
    shutil.rmtree(wallet.path)
    wallet.run(*RESTORE)
    assert wallet.json("client", "list") == []
    assert_whole(wallet)


@of_format_1
def test_a_backup_that_does_not_name_its_keychain_is_restored_only_to_one_that_is_named(wallet):
    wallet.run(*RESTORE[:6], "--wallet", "new", code=2)


def test_the_client_goes_on_from_its_journal_with_what_is_left_of_its_limit(wallet, serve):
    entries = [(entry["outcome"], entry["hash"]) for entry in wallet.json("journal", "list", "--client", "app")]
    assert entries[0] == ("signed", Account.sign_transaction(PAID, KEY).hash.to_0x_hex())
    assert [outcome for outcome, _ in entries] == ["signed", "refused"]
    assert wallet.json("policy", "usage")[0]["spent"] == str(SPENT)

    app, sender = serve(wallet).client((wallet.home / "token").read_text()), {"from": ADDRESS}
    # The first is the stored transaction again, which costs nothing.
    for payment in (PAID, PAID | {"nonce": 1}):
        assert app.result("eth_signTransaction", payment | sender) == signed_by_peer(payment)
    assert app.error("eth_signTransaction", PAID | {"nonce": 2} | sender)["code"] == -32003
    wallet.run("journal", "verify")


@pytest.mark.parametrize("wallet", VERSIONS[1:], ids=lambda path: path.name, indirect=True)
def test_a_stored_request_is_found_by_its_key_its_hash_and_its_id(wallet, serve):
    app, digest = serve(wallet).client((wallet.home / "token").read_text()), Account.sign_transaction(PAID, KEY).hash
    (request,) = app.get("/v1/requests?idempotencyKey=order-1").json["requests"]
    assert request["hash"] == digest.to_0x_hex()
    assert app.get(f"/v1/requests?hash={request['hash']}").json["requests"] == [request]
    (entry,) = wallet.json("journal", "list", "--request-id", request["id"])
    assert entry["sequence"] >= 64 and entry["hash"] == request["hash"]


@of_format_1
def test_a_stored_rule_says_what_it_left_open_and_its_spending_outlasts_a_split(wallet):
    (stored,) = wallet.json("policy", "show")["rules"]
    assert stored["chainIds"] == "any"
    advice = wallet.run("doctor", code=None).text
    assert 'leaves "chainIds" open' in advice and "could not be set today" in advice
    rules = [stored | {"chainIds": [1], "keys": ["seed"]}, stored | {"chainIds": [1], "name": "split"}]
    wallet.run("policy", "set", input={"rules": rules})
    assert [usage["spent"] for usage in wallet.json("policy", "usage")] == [str(SPENT)] * 2
    sign = ("eth", "sign", "--key", "hot", "--client", "app")
    wallet.fails(4, *sign, input=PAID | {"nonce": 1, "value": 2 * 10**18})
    wallet.run(*sign, input=PAID | {"nonce": 1})


def renewed(wallet, data, context):
    """An item or an entry as a newer Coffer could have written it, under a true MAC."""
    key = recover.authentication_key(formats.items(wallet, "manifest")["manifest"], formats.recovery_key(wallet))
    content = json.loads(data)["content"] | {"format": NEWER}
    mac = hmac.digest(key, context.encode() + recover.compact(content), "sha256").hex()
    return recover.compact({"mac": mac, "content": content})


def items(kind):
    def renew(wallet):
        service = f"coffer.{kind}"
        for account, data in formats.sql(wallet, "SELECT account, data FROM item WHERE service = ?", service):
            data = renewed(wallet, data, f"coffer item\0{service}\0{account}\0")
            formats.sql(wallet, "UPDATE item SET data = ? WHERE service = ? AND account = ?", data, service, account)

    return renew


def last_entry(wallet):
    ((sequence, data),) = formats.sql(wallet, "SELECT max(sequence), data FROM entry", database="journal")
    data = renewed(wallet, data, "coffer journal\0")
    formats.sql(wallet, "UPDATE entry SET data = ? WHERE sequence = ?", data, sequence, database="journal")


def schema(database):
    return lambda wallet: formats.sql(wallet, f"PRAGMA user_version = {NEWER}", database=database)


def document(name):
    return lambda wallet: wallet.file(name, json.loads((wallet.home / name).read_text()) | {"format": NEWER})


def enclave_blob(wallet):
    machine = json.loads((wallet.path / "machine.json").read_text())
    key = machine["current"]
    blob = bytes([NEWER]) + base64.b64decode(key["blob"])[1:]
    checksum = hashlib.sha256(key["label"].encode() + bytes.fromhex(key["publicKey"]) + blob).hexdigest()[:16]
    key |= {"blob": base64.b64encode(blob).decode(), "checksum": checksum}
    wallet.file("wallet/machine.json", machine)


def sealed_data(wallet):
    wallet.file("sealed", b"CFS" + bytes([NEWER]) + (wallet.home / "sealed").read_bytes()[4:])


RECOVER = ("recover", "--recovery-file", "recovery.pem")
CHANGES = [("key", "new", "another"), ("key", "disable", "hot"), ("client", "revoke", "app"), ("enclave", "rotate")]
BACK_UP = ("backup", "another.json")
ALL = [SIGN, *CHANGES, BACK_UP, ("verify",), ("serve", "--listen", "127.0.0.1:0")]
ITEMS = {
    "key": [SIGN, ("key", "list"), ("key", "rotate", "hot"), ("enclave", "rotate")],
    "account": [("btc", "address", "coins")],
    "range": [("btc", "address", "coins")],
    "address": [("eth", "address", "seed", "--index", "3")],
    "descriptor": [("btc", "address", "--descriptor", "vault")],
    "p256": [("p256", "sign", "device")],
}
NEWER_FORMATS = {
    "machine.json": (document("wallet/machine.json"), [*ALL, RECOVER]),
    "enclave blob": (enclave_blob, ALL),
    "keychain schema": (schema("keychain"), [*ALL, RECOVER]),
    "journal schema": (schema("journal"), [*ALL, RECOVER]),
    "journal entry": (last_entry, [*ALL, RECOVER]),
    "manifest": (items("manifest"), [*ALL, RECOVER]),
    **{kind: (items(kind), [*uses, BACK_UP, ("verify",)]) for kind, uses in ITEMS.items()},
    "backup": (document("backup.json"), [(*RESTORE, "--wallet", "new"), ("verify", "--backup", *RESTORE[1:4])]),
    "sealed data": (sealed_data, [("unseal", "sealed")]),
}


@of_format_1
@pytest.mark.parametrize("name", NEWER_FORMATS)
def test_a_newer_format_is_refused_and_left_untouched(wallet, name):
    def stored():
        files = {path: data for path in wallet.home.rglob("*") if path.is_file() and (data := path.read_bytes())}
        # This file only holds room on the disk.
        files.pop(wallet.path / "reserve", None)
        if name not in ITEMS:
            return files
        # A backup or a rotation writes the manifest before it meets any other item, and may pin the journal.
        return files.keys() - {wallet.path / "journal.pin"}, formats.sql(
            wallet, "SELECT * FROM item WHERE account != 'manifest'"
        )

    renew, commands = NEWER_FORMATS[name]
    renew(wallet)
    before = stored()
    for command in commands:
        result = wallet.run(*command, code=7)
        assert "newer Coffer" in result.stderr, command
        assert stored() == before, command
