"""A key in a TPM or token is destroyed only from the folder that made it."""

import json
import shutil

import pytest

from support.sample_wallet import assert_signs, filled

DELETE = ("p256", "delete", "notary", "--confirm", "notary")


@pytest.fixture
def original(device, make_wallet):
    wallet = filled(make_wallet("--enclave", device.spec))
    wallet.run("p256", "new", "notary", "--for", "sign")
    return wallet


@pytest.fixture
def copy(original, make_wallet):
    wallet = make_wallet(init=False)
    shutil.copytree(original.path, wallet.path)
    return wallet


@pytest.mark.parametrize("is_recovery", [False, True])
def test_a_copy_leaves_the_originals_enclave_key_and_destroys_its_own(device, original, copy, is_recovery):
    command = ("recover", "--recovery-file", original.recovery_file) if is_recovery else ("enclave", "rotate")
    warning = copy.run(*command).stderr
    assert "if this folder is a copy" in warning
    assert "tpm2_nvundefine" in warning or "pkcs11-tool" in warning
    assert "if this folder is a copy" in copy.run("doctor", code=None).text
    count = len(device.keys())
    copy.run(*command)
    assert len(device.keys()) == count
    assert_signs(original)
    assert_signs(copy)


def test_a_copy_at_the_originals_path_is_still_a_copy(original, copy):
    aside = original.path.rename(original.home / "aside")
    copy.path.rename(original.path)
    original.run("enclave", "rotate")
    original.env["COFFER_WALLET"] = aside
    assert_signs(original)


def test_a_copy_can_forget_a_named_key_but_not_destroy_it(original, copy):
    assert "--force" in copy.fails(5, *DELETE)
    assert copy.json(*DELETE, "--force")["state"] == "forgotten"
    original.run("p256", "sign", "notary", input=b"a deed")


def test_a_folder_that_was_moved_still_destroys_its_keys(device, original):
    original.env["COFFER_WALLET"] = original.path.rename(original.home / "moved")
    assert "may still be in" not in original.run("enclave", "rotate").stderr
    assert original.json(*DELETE)["state"] == "deleted"
    assert len(device.keys()) == 1


def test_a_key_whose_folder_was_never_recorded_is_left(device, original):
    machine = json.loads((original.path / "machine.json").read_bytes())
    del machine["current"]["folder"]
    original.file("wallet/machine.json", machine)
    before = set(device.keys())
    assert "not known to have made it" in original.run("enclave", "rotate").stderr
    assert before < set(device.keys())
