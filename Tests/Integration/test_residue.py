"""After an import or a session, no piece of a key, a nonce or an ECDH secret is left in the process."""

import base64
import hashlib
import json
import re
import resource
import signal
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import rlp
from embit import bip32
from eth_account import Account
from eth_utils import keccak
from mnemonic import Mnemonic
from shamir_mnemonic import Share, cipher

from support import bitcoin, cases, formats, residue, shares
from support.residue import Probe, envelope_secrets, found, split, stopped_before_output
from support.server import call, grant, rule

KEY = hashlib.sha256(b"residue").digest()
WORDS = "sail dream neck seven display trick merit area stick present hedgehog proud"
TRANSACTION = {"chainId": 1, "nonce": 0, "to": "0x" + "35" * 20, "value": 1, "gas": 21000, "gasPrice": 10**9}


def tree_secrets(root, path="m/44h/60h/0h/0/0"):
    """The root and every key below it on a path. The chain codes from the account down are public."""
    steps = bip32.parse_path(path)
    nodes = [root.derive(steps[:depth]) for depth in range(len(steps) + 1)]
    keys = {f"key at depth {depth}": node.secret for depth, node in enumerate(nodes)}
    return keys | {f"chain code at depth {depth}": node.chain_code for depth, node in enumerate(nodes[:3])}


def stored_secrets(wallet):
    """The keys that the wallet holds, got out with the recovery key."""
    secrets = {}
    for content in formats.items(wallet, "key").values():
        key = formats.recover.recover(content, formats.recovery_key(wallet))
        own = (
            tree_secrets(bip32.HDKey.from_base58(key["xprv"]))
            if "xprv" in key
            else {"key": bytes.fromhex(key["privateKey"])}
        )
        secrets |= {f"{key['name']}: {name}": secret for name, secret in own.items()}
    return secrets


@pytest.fixture
def wallet(wallet):
    wallet.import_key("hot", KEY.hex())
    wallet.file("hot.key", KEY.hex())
    return wallet


def test_the_search_finds_a_key_that_is_left_on_purpose(wallet):
    with Probe(wallet) as probe:
        probe.do("leak", "hot")
        assert probe.found({"key": KEY}) == ["key in [heap]"]


def test_the_search_sees_into_secret_memory(wallet):
    scalar = formats.software_enclave_key(wallet).private_numbers().private_value.to_bytes(32, "big")
    with Probe(wallet) as probe:
        probe.do("session", "hot")
        assert probe.found({"the open enclave key": scalar}) == ["the open enclave key in anonymous"]


def test_the_search_fails_when_the_stack_wipe_is_taken_out(wallet):
    with Probe(wallet) as probe:
        probe.take_out("coffer_scrub")
        (report,) = probe.do("bare", "hot", "schnorr")
        assert any(
            "[stack]" in place for place in probe.found({"key": KEY} | residue.schnorr_nonces(KEY, *split(report)))
        )


@pytest.mark.parametrize("is_wiped", [True, False])
def test_a_key_that_was_copied_stays_in_the_registers_unless_they_are_wiped(wallet, is_wiped):
    with Probe(wallet) as probe:
        if not is_wiped:
            probe.take_out("coffer_scrub")
        probe.do("copy", "hot")
        assert any("registers" in place for place in probe.found({"key": KEY})) != is_wiped


@pytest.mark.parametrize("scheme", ["recoverable", "lowR", "schnorr", "tweaked"])
def test_no_signature_scheme_leaves_its_key_or_nonce(wallet, scheme):
    key = KEY
    if scheme == "tweaked":
        sign = 1 if bip32.ec.PrivateKey(KEY).sec()[0] == 2 else -1
        key = residue.number(sign * int.from_bytes(KEY, "big") + int(hashlib.sha256().hexdigest(), 16))
    nonces = residue.schnorr_nonces if scheme in ("schnorr", "tweaked") else residue.ecdsa_nonces
    with Probe(wallet) as probe:
        (report,) = probe.do("bare", "hot", scheme)
        assert (
            probe.found({"key": KEY, "signing key": key} | nonces(key, *split(report)) | envelope_secrets(wallet)) == []
        )


def test_nothing_is_left_after_an_import_a_session_a_throw_or_a_batch(enclave_wallet):
    wallet = enclave_wallet
    wallet.import_key("hot", KEY.hex())
    with Probe(wallet) as probe:
        probe.do("import", "tree", wallet.file("words", WORDS))
        probe.do("new", "fresh")
        secrets = stored_secrets(wallet) | envelope_secrets(wallet)
        assert sum(name.startswith("ephemeral") for name in secrets) == 4
        assert probe.found(secrets) == []
        for name, key in (("hot", KEY), ("tree", secrets["tree: key at depth 5"])):
            for step in ("session", "throwing", "batch"):
                reports = probe.do(step, name)
                # The last of each thread's share is what its stack would still hold.
                last = [residue.ecdsa_nonces(key, *split(report)) for report in reports[63::64] + reports[-1:]]
                nonces = {f"{label} {index}": value for index, each in enumerate(last) for label, value in each.items()}
                assert probe.found(secrets | nonces) == [], f"after {step} with {name}"


def test_nothing_is_left_in_a_running_service(enclave_wallet, serve):
    wallet = enclave_wallet
    senders = {
        wallet.import_key(name, text)["ethereumAddress"]: name for name, text in (("hot", KEY.hex()), ("tree", WORDS))
    }
    everything = {"keys": ["hot", "tree", "made"]}
    token = grant(wallet, rule("ethereum.transfer", maxAmount="1 wei", **everything), rule("keys.create", **everything))
    server = serve(wallet, env=residue.visible(wallet))
    calls = [
        call("eth_signTransaction", TRANSACTION | {"from": sender, "nonce": nonce}, id=nonce)
        for sender in senders
        for nonce in range(20)
    ]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda each: server.client(token).rpc(each), calls))
    assert server.client(token).error("eth_signTransaction", TRANSACTION | {"from": next(iter(senders)), "value": 2})
    assert server.client(token).post("/v1/keys", {"name": "made", "hd": True}).json["kind"] == "hd"

    secrets = stored_secrets(wallet) | envelope_secrets(wallet)
    for index, (each, reply) in enumerate(zip(calls, replies, strict=True)):
        *fields, _, r, s = rlp.decode(bytes.fromhex(reply["result"][2:]))
        key = KEY if senders[each["params"][0]["from"]] == "hot" else secrets["tree: key at depth 5"]
        nonces = residue.ecdsa_nonces(key, keccak(rlp.encode([*fields, 1, 0, 0])), int.from_bytes(r), int.from_bytes(s))
        secrets |= {f"{name} {index}": value for name, value in nonces.items() if "1/" not in name}
    assert found(server.process.pid, secrets) == []


def file_secrets(case):
    """What must not stay of a key file: its text, its password, and for words the entropy and the seed."""
    text, password = case["text"], case.get("password", "")
    secrets = {"password": password.encode()} if len(password) > 10 else {}
    words = re.findall(r"[^\W\d]+", unicodedata.normalize("NFC", text).lower())
    if "words" in case["name"] or "word" in case["name"].split():
        phrase = unicodedata.normalize("NFKD", " ".join(words))
        return secrets | {"words": phrase.encode(), "typed": text.encode(), "seed": Mnemonic.to_seed(phrase, password)}
    if text.startswith("{") or "ENCRYPTED" in text:
        return secrets
    if "BEGIN" in text:
        body = "".join(text.split("PRIVATE KEY-----")[1].split()[:-2]).split("-----")[0]
        der = base64.b64decode(body)
        start = der.index(b"\2\1\1\4\x20") + 5
        return {"scalar": der[start : start + 32], "Base64": body[start * 4 // 3 + 2 :][:32].encode()}
    # The curve's order is a constant of the program's own.
    return {} if "order" in case["name"] else {"text": text.strip().encode()[-48:]}


@pytest.mark.parametrize("case", cases("keys"))
def test_no_import_leaves_anything_whether_it_works_or_fails(make_wallet, case):
    wallet = make_wallet()
    password = ("--password-file", wallet.file("password", case["password"])) if "password" in case else ()
    with stopped_before_output(wallet, "key", "import", "new", wallet.file("key", case["text"]), *password) as process:
        secrets = stored_secrets(wallet)
        assert bool(secrets) == ("expectError" not in case)
        assert found(process.pid, secrets | file_secrets(case) | envelope_secrets(wallet)) == []


@pytest.mark.parametrize(
    "command",
    [
        ("eth", "sign", "transaction.json", "--key", "tree"),
        ("eth", "sign", "transaction.json", "--key", "hot", "--max-fee", "1 wei"),
        ("eth", "sign-message", "transaction.json", "--key", "hot"),
        ("btc", "sign-message", "transaction.json", "--key", "hot", "--type", "p2tr"),
        ("btc", "address", "tree"),
        ("key", "new", "many", "--count", "3", "--hd"),
        ("key", "export", "spare", "--password-file", "passphrase"),
        ("enclave", "rotate"),
        ("recover", "--recovery-file", "recovery.pem"),
        ("verify",),
        ("verify", "--backup", "backup.json", "--recovery-file", "recovery.pem"),
    ],
    ids=" ".join,
)
def test_no_command_leaves_a_key(wallet, command):
    wallet.import_key("tree", WORDS)
    wallet.new_key("spare", "--exportable")
    wallet.file("transaction.json", TRANSACTION)
    wallet.run("backup", "backup.json")
    recovery = formats.recovery_key(wallet).private_numbers().private_value.to_bytes(32, "big")
    root = bip32.HDKey.from_seed(Mnemonic.to_seed(WORDS))
    secrets = envelope_secrets(wallet) | tree_secrets(root, "m/84h/0h/0h/0/0")
    # A recovery holds the recovery key for as long as it has the wallet open.
    secrets |= {} if command[0] == "recover" else {"recovery key": recovery}
    with stopped_before_output(wallet, *command) as process:
        assert found(process.pid, secrets | stored_secrets(wallet)) == []


@pytest.mark.parametrize(
    "command",
    [
        ("eth", "sign", "--batch", "batch.jsonl"),
        ("btc", "sign", "spend.psbt", "--key", "coins"),
        ("key", "import", "--batch", "more.csv"),
        ("enclave", "rotate"),
        ("restore", "backup.json", "--recovery-file", "recovery.pem", "--kdf-cost", "low", "--wallet", "restored"),
    ],
    ids=" ".join,
)
def test_no_thread_of_a_long_job_leaves_a_key(wallet, command):
    keys = [hashlib.sha256(bytes([number])).digest() for number in range(96)]
    for name, numbers in (("keys.csv", range(48)), ("more.csv", range(48, 96))):
        wallet.file(name, "name,key\n" + "".join(f"row-{n},{keys[n].hex()}\n" for n in numbers))
    wallet.run("key", "import", "--batch", "keys.csv")
    wallet.import_key("coins", bitcoin.WORDS)
    wallet.run("backup", "backup.json")
    lines = (json.dumps(TRANSACTION | {"from": Account.from_key(key).address}) for key in keys[:48])
    wallet.file("batch.jsonl", "\n".join(lines))
    wallet.file("spend.psbt", bitcoin.payment(*(bitcoin.plain(index=n) for n in range(128)), fee=20_000).binary())
    # A thread's last keys are those that could stay on its stack, and its share ends at a multiple of eight.
    secrets = {f"key {n}": keys[n] for n in range(7, 96, 8)} | tree_secrets(bitcoin.OURS, "m/84h/0h/0h/0/63")
    secrets["last child"] = bitcoin.OURS.derive("m/84h/0h/0h/0/127").secret
    with stopped_before_output(wallet, *command) as process:
        assert found(process.pid, secrets) == []
        process.send_signal(signal.SIGCONT)
        assert process.communicate()[0]
        assert process.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_private_descriptor_that_is_given_to_register_is_not_left(wallet, encoding):
    xprv = bitcoin.OURS.to_base58()
    wallet.file("private.txt", f"Our wallet, as Bitcoin Core lists it\nwpkh({xprv}/0/*)".encode(encoding))
    with stopped_before_output(wallet, "btc", "register", "vault", "private.txt", "--key", "hot") as process:
        assert found(process.pid, {"xprv": xprv[-40:-8].encode(), "wide": xprv[-40:-24].encode("utf-16-le")}) == []
        process.send_signal(signal.SIGCONT)
        assert b"private key" in process.communicate()[1]


def test_init_leaves_no_recovery_key(make_wallet):
    wallet = make_wallet(init=False)
    with stopped_before_output(wallet, "init", "--kdf-cost", "low", "--recovery-out", wallet.recovery_file) as process:
        scalar = formats.recovery_key(wallet).private_numbers().private_value.to_bytes(32, "big")
        assert found(process.pid, {"recovery key": scalar, "PEM": wallet.recovery_file.read_bytes()[80:128]}) == []


def share_secrets(files):
    """The recovery key, what SLIP-39's cipher makes of it, and each share's value and words."""
    key, first = shares.scalar(shares.combined(files[:2])), Share.from_mnemonic(" ".join(shares.words(files[0])))
    secrets = {"key": key, "encrypted key": cipher.encrypt(key, b"", first.iteration_exponent, first.identifier, True)}
    for path in files:
        secrets[f"value of {path.name}"] = Share.from_mnemonic(" ".join(shares.words(path))).value
        secrets[f"words of {path.name}"] = " ".join(shares.words(path)[6:12]).encode()[:32]
    return secrets


def test_no_share_is_left_by_making_checking_or_combining_them(make_wallet):
    wallet = make_wallet(init=False)
    files = shares.share_files(wallet.home / "shares", 1, 2, 3)
    rehearse = ("verify", "--backup", "backup.json")
    for command in [
        ("init", "--kdf-cost", "low", "--recovery-out", "shares", "--recovery-shares", "2-of-3"),
        ("recovery", "check", files[0]),
        ("recovery", "check", "mistyped.txt"),
        (*rehearse, *shares.as_options(files)),
        (*rehearse, *shares.as_options(files[:1])),
    ]:
        with stopped_before_output(wallet, *command) as process:
            assert found(process.pid, share_secrets(files)) == [], command
        wallet.file("mistyped.txt", files[0].read_text() + " academic")
        wallet.run("backup", "backup.json", code=None)


def test_a_crash_inside_a_session_prints_no_secret_and_leaves_no_core(wallet):
    def allow_cores():
        hard = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (hard, hard))

    before = set(wallet.home.iterdir())
    probe = Probe(
        wallet, is_searched=False, env={"SWIFT_BACKTRACE": "enable=yes,interactive=no"}, preexec_fn=allow_cores
    )
    output, errors = probe.process.communicate(b"crash hot\n")
    assert probe.process.returncode < 0
    assert output == b""
    assert b"Registers" not in errors
    assert not re.search(rb"[0-9a-f]{12}", errors)
    assert set(wallet.home.iterdir()) == before


def test_the_command_forbids_core_dumps(wallet):
    with stopped_before_output(wallet, "status") as process:
        assert resource.prlimit(process.pid, resource.RLIMIT_CORE) == (0, 0)
