"""What real devices ask and emulators do not, and the trial by which a user learns whether a device works."""

import hashlib
import json

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from support.sample_wallet import assert_signs, filled


def findings(wallet, topic, *arguments, **options):
    report = wallet.json("doctor", *arguments, **options)
    return [(each["level"], each["message"]) for each in report["findings"] if each["topic"] == topic]


def levels(*arguments, **options):
    return [level for level, _ in findings(*arguments, **options)]


def test_a_tpm_key_is_in_the_owners_range_and_one_from_an_earlier_release_is_still_found(tpm, make_wallet):
    wallet = filled(make_wallet("--enclave", tpm.spec))
    (index,) = tpm.keys()
    assert 0x01800000 <= int(index, 16) <= 0x01BFFFFF

    # Moves the index to where earlier releases put it.
    label = hashlib.sha256(
        json.loads((wallet.path / "machine.json").read_bytes())["current"]["label"].encode()
    ).digest()
    password = (
        "hex:" + HKDF(hashes.SHA256(), 32, label, b"coffer tpm passphrase").derive(wallet.passphrase.encode()).hex()
    )
    policy = wallet.file("policy", hashlib.sha256(b"coffer tpm 1").digest()[:16] + label[:16])
    old, secret = hex(0x01000000 | int.from_bytes(label[16:20]) & 0x3FFFFF), wallet.home / "secret"
    tpm.tool("nvread", index, "-P", password, "-s", 32, "-o", secret)
    tpm.tool("nvundefine", index)
    tpm.tool("nvdefine", old, "-s", 32, "-a", "authread|authwrite|writeall", "-p", password, "-L", policy)
    tpm.tool("nvwrite", old, "-P", password, "-i", secret)
    tpm.tool("flushcontext", "--loaded-session")

    assert_signs(wallet)
    wallet.run("enclave", "rotate")
    (index,) = tpm.keys()
    assert int(index, 16) >= 0x01800000


@pytest.mark.parametrize("maker", ["cloudhsm", "yubihsm"])
def test_a_wallet_lives_on_a_token_with_a_makers_rules(token, make_wallet, maker):
    wallet = make_wallet(init=False)
    filled(wallet.init("--enclave", token.odd(wallet, token_like=maker)))
    wallet.run("enclave", "rotate")
    assert_signs(wallet)
    assert len(token.keys()) == 1
    wallet.run("p256", "new", "notary", "--for", "sign")
    wallet.run("p256", "sign", "notary", input=b"a deed")


def test_a_token_that_hides_its_keys_is_no_problem_until_a_trial_finds_the_key_gone(token, make_wallet):
    wallet = make_wallet(init=False)
    wallet.init("--enclave", token.odd(wallet, token_like="yubihsm"))
    assert levels(wallet, "enclave") == ["fine", "warning"]
    assert levels(wallet, "enclave", "--trial") == ["fine"]
    assert levels(wallet, "trial", "--trial") == ["fine"] * 3
    token.wipe()
    assert levels(wallet, "trial", "--trial", code=1) == ["fine", "fine", "problem"]


def test_a_trial_needs_no_wallet_and_leaves_nothing(device, make_wallet):
    wallet = make_wallet(init=False)
    assert findings(wallet, "trial", "--enclave", device.spec, "--trial") == [
        ("fine", f"a throwaway key for {use} was made, used and destroyed") for use in ("ECDH", "ECDSA")
    ]
    assert device.keys() == []
    assert not wallet.path.exists()
    device.stop()
    assert levels(wallet, "trial", "--enclave", device.spec, "--trial", code=1) == ["problem"]


def test_a_trial_of_a_tpm_asks_for_no_passphrase_and_spares_the_wallets_key(tpm, make_wallet):
    wallet = filled(make_wallet("--enclave", tpm.spec))
    before = tpm.keys()
    assert levels(wallet, "trial", "--trial", env={"COFFER_PASSPHRASE_FILE": None}) == ["fine"] * 2
    assert tpm.keys() == before
    assert_signs(wallet)


@pytest.mark.parametrize(
    ("habit", "cause"), [("miser", "cannot agree on a secret"), ("liar", "not that of plain ECDH")]
)
def test_a_trial_names_the_step_that_fails_and_still_destroys_its_key(token, make_wallet, habit, cause):
    wallet = make_wallet(init=False)
    spec = token.odd(wallet, token_like=habit)
    (level, message), signing = findings(wallet, "trial", "--enclave", spec, "--trial", code=1)
    assert (level, signing[0]) == ("problem", "fine")
    assert message.startswith("using a throwaway key for ECDH")
    assert cause in message
    assert token.keys() == []


def test_a_trial_with_a_wrong_pin_exits_5_and_one_with_no_enclave_exits_2(token, make_wallet):
    wallet = make_wallet(init=False, passphrase="wrong")
    wallet.fails(5, "doctor", "--enclave", token.spec, "--trial")
    wallet.fails(2, "doctor", "--trial")
