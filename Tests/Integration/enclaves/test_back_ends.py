"""The command's main flows on every back end, and what happens when a device is lost."""

import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.devices import output_of
from support.ethereum import KEY, transfer
from support.sample_wallet import SIGN, assert_signs, assert_whole, filled


@pytest.fixture(params=["software", "tpm", "token", "keyring"])
def back_end(request):
    """The options of `init` and `restore` that choose it."""
    if request.param == "software":
        return ["--enclave", "software"]
    return ["--keychain" if request.param == "keyring" else "--enclave", request.getfixturevalue(request.param).spec]


def test_a_wallet_lives_its_whole_life_on_every_back_end(back_end, make_wallet):
    wallet = filled(make_wallet(*back_end))
    assert wallet.json("status")[back_end[0].removeprefix("--")] == back_end[1]
    wallet.new_key("fresh", "--hd")
    keys, address = wallet.json("key", "list"), wallet.run("btc", "address", "fresh", "--index", 0).text
    sealed = wallet.run("seal", input=b"a note").stdout
    wallet.run("p256", "new", "notary", "--for", "sign")
    public_key = wallet.file("notary.pem", wallet.run("p256", "public", "notary").stdout)
    assert_whole(wallet, keys)

    before = wallet.json("enclave", "list")
    wallet.run("enclave", "rotate")
    assert [key["kind"] for key in wallet.json("enclave", "list") if key in before] == ["recovery"]
    assert_whole(wallet, keys)
    signature = wallet.file("signature", wallet.run("p256", "sign", "notary", input=b"a deed").stdout)
    wallet.run("p256", "verify", "--public-key", public_key, "--signature", signature, input=b"a deed")
    proof = wallet.run("btc", "sign-message", "--key", "fresh", input=b"mine").text
    wallet.run("btc", "verify-message", "--address", address, "--signature", proof, input=b"mine")

    wallet.run("backup", wallet.home / "backup.json")
    # A Secret Service holds a wallet once, so that one is restored to the default keychain.
    options = back_end if back_end[0] == "--enclave" else ["--keychain", "sqlite"]
    twin = make_wallet(init=False)
    twin.run(
        "restore", wallet.home / "backup.json", "--recovery-file", wallet.recovery_file, "--kdf-cost=low", *options
    )
    assert_whole(twin, keys)
    assert twin.run("unseal", input=sealed).stdout == b"a note"


def test_a_wrong_passphrase_exits_5_with_no_word_from_the_libraries(device, make_wallet):
    wallet = filled(make_wallet("--enclave", device.spec))
    env = {"COFFER_PASSPHRASE_FILE": wallet.file("wrong", "wrong"), "TSS2_LOG": "all+trace"}
    lines = wallet.fails(5, *SIGN, input=transfer(), env=env).splitlines()
    assert len(lines) == 2
    assert "the passphrase is wrong" in lines[0]
    assert wallet.run(*SIGN, input=transfer(), env={"TSS2_LOG": "all+trace"}).stderr == ""


def test_a_pin_in_a_uri_is_refused_and_not_echoed(token, make_wallet):
    wallet = make_wallet(init=False)
    error = wallet.fails(2, "init", "--no-recovery", "--enclave", token.spec + "&pin-value=hunter2")
    assert "--passphrase-file" in error
    assert "hunter2" not in error
    assert token.keys() == []


def test_copied_files_sign_nothing_beside_another_device_until_they_are_recovered(device, make_wallet):
    original = filled(make_wallet("--enclave", device.spec))
    original.run("key", "new", "deposit", "--count", 5)
    keys, copy = original.json("key", "list"), make_wallet(init=False)
    shutil.copytree(original.path, copy.path)
    device.replace()
    assert "coffer recover" in copy.fails(5, *SIGN, input=transfer())
    copy.run("recover", "--recovery-file", original.recovery_file)
    assert_whole(copy, keys)
    assert len(device.keys()) == 1


def test_a_wiped_device_never_leads_to_a_new_key(device, make_wallet):
    wallet = filled(make_wallet("--enclave", device.spec))
    keys, machine = wallet.json("key", "list"), (wallet.path / "machine.json").read_bytes()
    device.wipe()
    for command in (SIGN, ["key", "new", "cold"], ["enclave", "rotate"], ["seal"], ["p256", "new", "a", "--for=sign"]):
        assert "coffer recover" in wallet.fails(5, *command, input=transfer())
    wallet.fails(6, "init", "--no-recovery", "--enclave", device.spec)
    assert device.keys() == []
    assert (wallet.path / "machine.json").read_bytes() == machine
    wallet.run("recover", "--recovery-file", wallet.recovery_file)
    assert_whole(wallet, keys)


def test_a_copy_from_before_a_rotation_signs_nothing_even_with_its_passphrase(device, make_wallet):
    wallet, copy = filled(make_wallet("--enclave", device.spec)), make_wallet(init=False)
    shutil.copytree(wallet.path, copy.path)
    assert_signs(copy)
    wallet.run("enclave", "rotate")
    copy.fails(5, *SIGN, input=transfer())


def test_a_device_that_is_away_exits_5_and_works_once_it_is_back(device, make_wallet):
    wallet = filled(make_wallet("--enclave", device.spec))
    device.stop()
    assert len(wallet.fails(5, *SIGN, input=transfer()).splitlines()) == 2
    newcomer = make_wallet(init=False)
    newcomer.fails(5, "init", "--recovery-out", newcomer.recovery_file, "--enclave", device.spec)
    assert not newcomer.recovery_file.exists()
    device.start()
    assert_signs(wallet)


def test_commands_share_a_device_while_its_key_is_rotated(device, make_wallet):
    wallet = filled(make_wallet("--enclave", device.spec))
    wallet.run("key", "new", "deposit", "--count", 40)
    keys = wallet.json("key", "list")
    commands = [["verify"], ["enclave", "rotate"], ["verify"], ["verify"], ["p256", "new", "a", "--for=sign"]]
    for process in [wallet.start(*command) for command in commands]:
        _, errors = process.communicate()
        assert process.returncode == 0, errors
    assert_whole(wallet, keys)
    assert len(device.keys()) == 2


# What the machine's file shows at each stage of a rotation.
STAGES = {
    "making the key": lambda machine: "pending" in machine,
    "rewrapping": lambda machine: machine.get("pending", {}).get("publicKey"),
    "retiring": lambda machine: "previous" in machine,
}


def kill_at(stage, wallet, *arguments):
    """Kills the command as soon as it has reached the stage. Returns false if it ended first."""
    path = wallet.path / "machine.json"
    leftovers = {place: slot for place, slot in json.loads(path.read_bytes()).items() if isinstance(slot, dict)}
    with wallet.start(*arguments) as process:
        while process.poll() is None:
            if stage(
                {place: slot for place, slot in json.loads(path.read_bytes()).items() if slot != leftovers.get(place)}
            ):
                process.kill()
            time.sleep(0.0005)
        assert process.returncode in (0, -9), process.stderr.read()
    return process.returncode == -9


@pytest.mark.parametrize("stages", [[], list(STAGES)], ids=["in one go", "killed at every stage"])
def test_a_wallet_moves_through_every_enclave_with_its_addresses(stages, tpm, token, make_wallet):
    wallet = filled(make_wallet())
    wallet.run("key", "new", "deposit", "--count", 30)
    keys, kills = wallet.json("key", "list"), 0
    for spec in (tpm.spec, token.spec, "software"):
        for stage in stages:
            kills += kill_at(STAGES[stage], wallet, "enclave", "rotate", "--to", spec)
            assert_signs(wallet)
        assert "may still be" not in wallet.run("enclave", "rotate", "--to", spec).stderr
        assert_whole(wallet, keys)
        assert sorted(key["kind"] for key in wallet.json("enclave", "list")) == sorted(["recovery", spec.split(":")[0]])
        assert (len(tpm.keys()), len(token.keys())) == (spec == tpm.spec, spec == token.spec)
        assert tpm.handles() == []
    assert kills >= len(stages)


def test_a_recovery_off_a_tpm_destroys_the_old_key(tpm, make_wallet):
    wallet = make_wallet("--enclave", tpm.spec)
    remarks = wallet.run("recover", "--recovery-file", wallet.recovery_file, "--to", "software").stderr
    assert "may still be" not in remarks
    assert tpm.keys() == []


def test_a_key_whose_tpm_was_away_is_named_by_its_index_and_destroyed_by_the_next_rotation(tpm, make_wallet):
    wallet = make_wallet("--enclave", tpm.spec)
    tpm.stop()
    remarks = wallet.run("recover", "--recovery-file", wallet.recovery_file, "--to", "software").stderr
    tpm.start()
    ending = re.search(r"policy ending in (\w{32})", remarks)[1]
    assert re.search(rf"policy: \w{{32}}{ending}\n", tpm.tool("nvreadpublic"))
    assert ending in wallet.run("doctor").text
    assert "warning" not in wallet.run("enclave", "rotate").stderr
    assert tpm.keys() == []
    assert ending not in wallet.run("doctor").text


def test_a_key_on_a_token_with_no_pin_is_named_twice_and_then_left(token, make_wallet):
    wallet = make_wallet("--enclave", token.spec)
    (label,) = token.keys()
    assert label in wallet.run("recover", "--recovery-file", wallet.recovery_file, "--to", "software").stderr
    assert re.search(f"will not try again.*{label}", wallet.run("enclave", "rotate").stderr)
    assert "warning" not in wallet.run("enclave", "rotate").stderr


def test_a_move_to_software_warns_if_the_pin_becomes_the_passphrase(device, make_wallet):
    wallet, warning = make_wallet("--enclave", device.spec), "offline guessing"
    assert warning in wallet.run("enclave", "rotate", "--to", "software").stderr
    assert warning not in wallet.run("enclave", "rotate").stderr
    assert warning not in wallet.run("enclave", "rotate", "--to", device.spec).stderr
    assert warning in wallet.run("recover", "--recovery-file", wallet.recovery_file, "--to", "software").stderr
    wallet.run("enclave", "rotate", "--to", device.spec)
    new = ("--new-passphrase-file", wallet.file("new", "another one"))
    assert warning not in wallet.run("enclave", "rotate", "--to", "software", *new).stderr


def test_a_wallet_in_a_keyring_comes_back_without_its_folder(keyring, make_wallet):
    wallet = filled(make_wallet("--keychain", keyring.spec))
    keys, wallet_id = wallet.json("key", "list"), wallet.json("status")["walletId"]
    shutil.rmtree(wallet.path)
    joined = wallet.run("join", "--keychain", keyring.spec, "--wallet-id", wallet_id, "--kdf-cost", "low")
    assert "coffer recover" in joined.stderr
    assert "limits forget" in wallet.run("recover", "--recovery-file", wallet.recovery_file).stderr
    assert_whole(wallet, keys)
    assert sorted(key["kind"] for key in wallet.json("enclave", "list")) == ["recovery", "software"]


@pytest.mark.parametrize("loss", ["emptied", "deleted"])
def test_only_a_recovery_begins_a_new_journal_and_it_says_so(wallet, loss):
    keys, recover = filled(wallet).json("key", "list"), ("recover", "--recovery-file", wallet.recovery_file)
    assert "limits forget" not in wallet.run(*recover).stderr
    if loss == "emptied":
        output_of("sqlite3", wallet.path / "journal.sqlite", "DELETE FROM entry")
        assert "could not record" in wallet.run("backup", "backup.json").stderr
        wallet.run("verify", "--backup", "backup.json", "--recovery-file", wallet.recovery_file)
        wallet.fails(7, "enclave", "rotate")
    else:
        for path in wallet.path.glob("journal.sqlite*"):
            path.unlink()
    wallet.fails(7, *SIGN, input=transfer())
    assert "limits forget" in wallet.run(*recover).stderr
    assert [entry["action"] for entry in wallet.json("journal", "list")] == ["journal.restart", "wallet.recover"]
    assert_whole(wallet, keys)


def test_a_locked_keyring_is_locked_and_never_an_empty_wallet(keyring, make_wallet):
    wallet = filled(make_wallet("--keychain", keyring.spec))
    keys = wallet.json("key", "list")
    items = output_of("secret-tool", "search", "--all", "service", "coffer.key")
    assert items.count("secret = ") == 2
    assert KEY[2:] not in items
    keyring.lock()
    for command in (SIGN, ["key", "list"], ["key", "show", "absent"], ["key", "new", "hot"]):
        assert wallet.run("--json", *command, input=transfer(), code=5).error["code"] == "locked"
    keyring.stop()
    keyring.start()
    assert_whole(wallet, keys)


def test_commands_that_start_together_all_find_the_token(token, make_wallet):
    wallet = make_wallet("--enclave", token.spec)
    with ThreadPoolExecutor(6) as pool:
        assert {result.code for result in pool.map(lambda _: wallet.run("status", code=None), range(90))} == {0}
