"""What Coffer asks of a token, seen through a module that stands before the test's own SoftHSM."""

import collections
import json
import re
from pathlib import Path

import pytest

from support import require
from support.devices import SOFTHSM
from support.ethereum import transfer
from support.sample_wallet import SIGN, filled
from support.shim import library

SPY = next(Path("/usr/lib").glob("*/pkcs11-spy.so"), None)


@pytest.fixture
def wallet(token, make_wallet):
    require(SPY, "OpenSC's pkcs11-spy.so is not installed")
    wallet = make_wallet(init=False)
    wallet.env |= {"PKCS11SPY": SOFTHSM, "PKCS11SPY_OUTPUT": "/dev/null"}
    return filled(wallet.init("--enclave", f"pkcs11:token=coffer?module-path={SPY}"))


def calls(wallet, *arguments, **options):
    log = wallet.file("calls", "")
    wallet.run(*arguments, env={"PKCS11SPY_OUTPUT": log}, **options)
    return collections.Counter(re.findall(r"\d+: C_(\w+)", log.read_text(errors="replace")))


def test_a_thousand_keys_sign_on_one_login_and_leave_no_session_or_secret(wallet):
    wallet.run("key", "new", "deposit", "--count", 998)
    batch = "".join(
        json.dumps(transfer() | {"from": key["ethereumAddress"]}) + "\n" for key in wallet.json("key", "list")
    )
    made = calls(wallet, "eth", "sign", "--batch", input=batch)
    assert made["DeriveKey"] == made["DestroyObject"] >= 1000
    assert made["OpenSession"] == made["CloseSession"] <= 16
    assert made["Login"] == made["Initialize"] == made["Finalize"] == 1


def test_a_batch_of_several_parts_unwraps_its_key_once(wallet):
    line = json.dumps(transfer()) + " " * (1 << 16) + "\n"
    once = calls(wallet, *SIGN, input=transfer())["DeriveKey"]
    assert calls(wallet, *SIGN, "--batch", input=line * 200)["DeriveKey"] == once


def test_a_wrong_pin_is_given_once(wallet):
    wrong = wallet.file("wrong", "wrong")
    assert calls(wallet, *SIGN, "--passphrase-file", wrong, input=transfer(), code=5)["Login"] == 1


def test_a_kept_pin_that_has_gone_stale_is_given_once(token, wallet):
    wallet.run("p256", "new", "notary", "--for", "sign")
    wallet.run("enclave", "rotate", "--to", "software")
    token.change_pin("another PIN")
    assert [calls(wallet, "p256", "sign", "notary", code=5)["Login"] for _ in range(3)] == [1, 0, 0]


def test_a_recovery_gives_no_pin_to_the_token_that_it_leaves(wallet):
    wallet.run("p256", "new", "notary", "--for", "sign")
    assert calls(wallet, "recover", "--recovery-file", wallet.recovery_file, "--to", "software")["Login"] == 0


def test_the_doctor_does_not_log_in(wallet):
    made = calls(wallet, "doctor")
    assert made["GetTokenInfo"] > 0
    assert made["Login"] == 0


def test_a_token_that_finds_one_object_at_a_time_loses_both_halves_of_a_retired_key(token, make_wallet):
    wallet = make_wallet(init=False)
    wallet.env["REAL_MODULE"] = SOFTHSM
    wallet.init("--enclave", f"pkcs11:token=coffer?module-path={library('slow_search')}")
    (retired,) = token.keys()
    wallet.run("enclave", "rotate")
    (current,) = token.keys()
    assert current != retired
