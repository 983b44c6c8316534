"""Devices that stop answering, or are not there when the service starts."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support import residue
from support.ethereum import ADDRESS, signed_by_peer, transfer, with_hex_quantities
from support.sample_wallet import SIGN, assert_signs, filled
from support.server import call, eventually, grant, rule

# Long enough for a healthy call on a busy machine.
IMPATIENT = ("--device-timeout", 2)
SERVE = ("serve", "--listen", "127.0.0.1:0")
REQUEST = with_hex_quantities(transfer()) | {"from": ADDRESS}


def signs(client):
    return client.rpc(call("eth_signTransaction", REQUEST)).get("result") == signed_by_peer(transfer())


@pytest.fixture
def stall(tmp_path):
    """While this file exists, the token stalls in the call that STALL_IN names."""
    return tmp_path / "stall"


@pytest.fixture
def token_wallet(token, make_wallet, stall):
    wallet = make_wallet(init=False)
    return filled(wallet.init("--enclave", token.odd(wallet, stall_while=stall)))


def test_a_silent_tpm_fails_a_command_and_costs_the_next_nothing(tpm, make_wallet):
    wallet = filled(make_wallet("--enclave", tpm.spec))
    with tpm.frozen():
        error = wallet.fails(5, *SIGN, "--device-timeout", 1, input=transfer())
        assert "did not answer within 1 second" in error
        assert "--device-timeout" in error
        assert "did not answer" in wallet.run("doctor", "--device-timeout", 1, code=1).text
        wallet.fails(1, *SERVE, "--device-timeout", 1)
    assert_signs(wallet)
    assert tpm.handles() == []


def test_a_service_outlives_a_silent_tpm_and_ends_on_sigterm_beside_one(tpm, make_wallet, serve):
    wallet = filled(make_wallet("--enclave", tpm.spec))
    bearer = grant(wallet, rule("ethereum.transfer"))
    server = serve(wallet, *IMPATIENT)
    client = server.client(bearer)
    with tpm.frozen(), ThreadPoolExecutor(8) as threads:
        errors = threads.map(lambda _: server.client(bearer).error("eth_signTransaction", REQUEST), range(8))
        assert all("the TPM at" in error["message"] and "answer" in error["message"] for error in errors)
    eventually(lambda: signs(client))
    with tpm.frozen():
        assert server.stop()[-1]["event"] == "stopped"
    assert_signs(wallet)
    assert tpm.handles() == []


@pytest.mark.parametrize("function", ["GetFunctionList", "Initialize", "Login", "GetAttributeValue"])
def test_a_command_ends_though_its_token_is_stuck_and_holds_its_own_lock(token_wallet, stall, function):
    stall.touch()
    assert "answer" in token_wallet.fails(5, *SIGN, "--device-timeout", 1, input=transfer(), env={"STALL_IN": function})


def test_a_token_that_sticks_at_exit_changes_neither_result_nor_exit_code(token_wallet, stall):
    stall.touch()
    result = token_wallet.run(*SIGN, *IMPATIENT, input=transfer(), env={"STALL_IN": "Finalize"})
    assert result.text == signed_by_peer(transfer())


def test_a_secret_that_comes_late_is_wiped_and_the_service_signs_again(token_wallet, stall, serve):
    wallet, log = token_wallet, token_wallet.file("secrets", b"")
    bearer = grant(wallet, rule("ethereum.transfer"))
    habits = {"STALL_IN": "GetAttributeValue", "SECRETS": log}
    server = serve(wallet, *IMPATIENT, env=residue.visible(wallet) | habits)
    client = server.client(bearer)
    stall.touch()
    assert "answer" in client.error("eth_signTransaction", REQUEST)["message"]
    assert "still not answered" in client.error("eth_signTransaction", REQUEST)["message"]
    log.write_bytes(b"")
    stall.unlink()
    late = eventually(log.read_bytes)[:32]
    eventually(lambda: residue.found(server.process.pid, {"the late secret": late}) == [])
    eventually(lambda: signs(client))
    server.stop()


@pytest.mark.parametrize("seconds", ["0", "-1", "1.5", "3601", "soon"])
def test_a_timeout_that_makes_no_sense_is_refused(coffer, seconds):
    assert "--device-timeout" in coffer.fails(2, "doctor", f"--device-timeout={seconds}")


def test_serve_exits_1_while_its_device_is_away_and_5_when_a_person_is_needed(device, make_wallet, serve):
    wallet = make_wallet("--enclave", device.spec)
    device.stop()
    wallet.fails(1, *SERVE)
    device.start()
    serve(wallet).stop()
    assert "passphrase is wrong" in wallet.fails(5, *SERVE, "--passphrase-file", wallet.file("wrong", "wrong"))
    device.wipe()
    wallet.fails(5, *SERVE)


def test_serve_exits_1_while_its_keyring_is_locked_or_away(keyring, make_wallet, serve):
    wallet = make_wallet("--keychain", keyring.spec)
    keyring.lock()
    assert "the keyring is locked" in wallet.fails(1, *SERVE)
    keyring.stop()
    wallet.fails(1, *SERVE)
    keyring.start()
    serve(wallet).stop()


def test_serve_is_not_restarted_after_a_login_that_may_have_counted_as_a_wrong_pin(token_wallet):
    assert "cannot log in" in token_wallet.fails(5, *SERVE, env={"TOKEN_LIKE": "vague"})
