"""A wallet's life at the command line: made, checked, rotated, backed up, restored and recovered."""

import re
import sqlite3
from contextlib import closing

import pytest
from cryptography.hazmat.primitives import serialization

from support import Terminal

LOW = ("--kdf-cost", "low")


def modes(folder):
    return {path.stat().st_mode & 0o777 for path in folder.iterdir()}


def ids_by_kind(wallet):
    return {key["kind"]: key["id"] for key in wallet.json("enclave", "list")}


class TestInit:
    def test_it_makes_files_for_their_owner_alone_whatever_the_umask(self, make_wallet):
        user = make_wallet(init=False)
        user.run("init", *LOW, "--recovery-out", user.recovery_file, umask=0)
        user.run("key", "new", "hot", umask=0)
        user.run("backup", "backup.json", umask=0)
        assert user.path.stat().st_mode & 0o777 == 0o700
        assert modes(user.path) == {0o600}
        assert {(user.home / name).stat().st_mode & 0o777 for name in ["recovery.pem", "backup.json"]} == {0o600}

    def test_it_says_what_it_made_and_what_to_do(self, make_wallet):
        user = make_wallet(init=False)
        result = user.run("init", *LOW, "--recovery-out", "recovery.pem")
        assert user.json("status")["walletId"] in result.text
        assert "coffer: warning: --kdf-cost low" in result.stderr
        assert "move recovery.pem offline" in result.stderr

    def test_the_default_cost_draws_no_warning(self, make_wallet):
        result = make_wallet(init=False).run("init", "--recovery-out", "recovery.pem", "--json")
        assert result.json["kdfCost"] == "standard"
        assert "warning" not in result.stderr

    def test_the_recovery_file_is_the_pkcs8_key_that_the_wallet_lists(self, wallet):
        pem = wallet.recovery_file.read_bytes()
        assert pem.startswith(b"-----BEGIN PRIVATE KEY-----")
        public = serialization.load_pem_private_key(pem, None).public_key()
        point = public.public_bytes(serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
        keys = {key["kind"]: key["publicKey"] for key in wallet.json("enclave", "list")}
        assert keys.keys() == {"software", "recovery"}
        assert keys["recovery"] == point.hex()

    @pytest.mark.parametrize(
        "arguments",
        [
            [],
            ["--no-recovery", "--recovery-out", "r.pem"],
            ["--recovery-out", "-"],
            ["--no-recovery", "--enclave", "tmp"],
            ["--no-recovery", "--keychain", "mysql://db"],
            ["--no-recovery", "--kdf-cost", "high"],
        ],
    )
    def test_a_misuse_makes_nothing(self, make_wallet, arguments):
        user = make_wallet(init=False)
        user.fails(2, "init", *arguments)
        assert [path.name for path in user.home.iterdir()] == ["passphrase"]

    def test_it_overwrites_no_wallet_and_no_recovery_file(self, wallet, make_wallet):
        status, pem = wallet.json("status"), wallet.recovery_file.read_bytes()
        wallet.fails(6, "init", *LOW, "--recovery-out", "another.pem")
        make_wallet(init=False).fails(6, "init", *LOW, "--recovery-out", wallet.recovery_file)
        assert (wallet.json("status"), wallet.recovery_file.read_bytes()) == (status, pem)
        assert not (wallet.home / "another.pem").exists()

    def test_without_recovery_it_warns_and_there_is_no_backup(self, make_wallet):
        user = make_wallet(init=False)
        assert "no recovery key" in user.run("init", *LOW, "--no-recovery").stderr
        assert "--recovery-out" in user.fails(4, "backup", "backup.json")


def test_status_counts_the_keys_that_no_backup_holds(wallet):
    def counts():
        status = wallet.json("status")
        assert re.fullmatch("[0-9a-f]{32}", status["walletId"])
        assert (status["enclave"], status["keychain"]) == ("software", "sqlite")
        return status["keys"], status["keysSinceBackup"]

    assert counts() == (0, 0)
    wallet.new_key("deposit", "--count", 3)
    assert counts() == (3, 3)
    wallet.run("backup", "backup.json")
    assert counts() == (3, 0)
    wallet.run("key", "rotate", "deposit-1")
    assert counts() == (3, 1)
    assert "1 key in no backup yet" in wallet.run("status").text


def test_verify_names_each_damaged_key_and_exits_7(wallet):
    wallet.new_key("k", "--count", 3)
    assert wallet.run("verify").text.startswith("The wallet is sound: 3 keys opened")
    with closing(sqlite3.connect(wallet.path / "keychain.sqlite")) as database, database:
        database.execute(
            "UPDATE item SET data = (SELECT data FROM item WHERE account = 'k-3@1') WHERE account GLOB 'k-[12]@1'"
        )
    result = wallet.run("verify", code=7)
    assert [name in result.text for name in ["k-1", "k-2", "k-3"]] == [True, True, False]
    assert "k-1" in result.stderr
    report = wallet.run("verify", "--json", code=7)
    assert (report.json["sound"], len(report.json["problems"]), report.error["code"]) == (False, 2, "damaged")


class TestRotation:
    def test_the_enclave_key_changes_and_no_key_does(self, wallet):
        key, before = wallet.new_key("hot"), ids_by_kind(wallet)
        new = wallet.json("enclave", "rotate")
        assert new["id"] != before["software"]
        assert ids_by_kind(wallet) == before | {"software": new["id"]}
        assert wallet.json("key", "show", "hot") == key
        wallet.run("verify")

    def test_after_a_new_passphrase_only_that_one_opens(self, wallet):
        new = wallet.file("new", "another one\n")
        assert "only the new passphrase" in wallet.run("enclave", "rotate", "--new-passphrase-file", new).stderr
        wallet.fails(5, "verify")
        wallet.run("verify", "--passphrase-file", new)

    def test_a_new_passphrase_can_be_typed(self, wallet):
        wallet.new_key("deposit", "--count", 3)
        arguments = ["enclave", "rotate", "--ask-new-passphrase"]
        with Terminal(wallet, *arguments, env={"COFFER_PASSPHRASE_FILE": None}) as terminal:
            terminal.answer("Passphrase: ", wallet.passphrase + "\n")
            terminal.answer("New passphrase: ", "typed\n")
            terminal.answer("again: ", "typed\n")
            assert terminal.finish() == 0
        wallet.run("verify", "--passphrase-file", wallet.file("new", "typed"))

    def test_after_a_new_recovery_key_only_that_one_opens_new_backups(self, wallet):
        assert "make a new backup" in wallet.run("enclave", "rotate", "--recovery-out", "new.pem").stderr
        wallet.run("backup", "backup.json")
        wallet.run("verify", "--backup", "backup.json", "--recovery-file", "new.pem")
        assert wallet.run("verify", "--backup", "backup.json", "--recovery-file", "recovery.pem", code=None).code != 0

    def test_the_last_usable_key_cannot_be_retired_and_the_recovery_key_can(self, wallet):
        ids = ids_by_kind(wallet)
        wallet.fails(4, "enclave", "retire", ids["software"])
        wallet.fails(6, "enclave", "retire", "0" * 32)
        result = wallet.run("enclave", "retire", ids["recovery"], "--no-recovery")
        assert "warning: the wallet has no recovery key" in result.stderr
        assert ids_by_kind(wallet) == {"software": ids["software"]}


class TestBackup:
    @pytest.fixture
    def backup(self, wallet):
        wallet.new_key("hot")
        wallet.new_key("savings", "--hd")
        assert wallet.json("backup", "backup.json")["keys"] == 2
        return wallet.home / "backup.json"

    def test_it_overwrites_nothing_and_never_goes_to_standard_output(self, wallet, backup):
        content = backup.read_bytes()
        wallet.fails(6, "backup", backup)
        wallet.fails(2, "backup", "-")
        assert backup.read_bytes() == content

    def test_a_rehearsal_needs_no_wallet_and_writes_nothing(self, wallet, backup, make_wallet):
        stranger = make_wallet(init=False)
        stranger.env["COFFER_PASSPHRASE_FILE"] = None
        assert (
            "2 keys opened" in stranger.run("verify", "--backup", backup, "--recovery-file", wallet.recovery_file).text
        )
        assert not stranger.path.exists()
        assert "--recovery-file" in stranger.fails(2, "verify", "--backup", backup)
        assert "--backup" in stranger.fails(2, "verify", "--recovery-file", wallet.recovery_file)

    @pytest.mark.parametrize("is_piped", [False, True])
    def test_a_restore_gives_the_same_wallet_under_a_new_passphrase(self, wallet, backup, make_wallet, is_piped):
        heir = make_wallet(init=False, passphrase="a new one")
        source = [] if is_piped else [backup]
        status = heir.json("restore", *source, "--recovery-file", wallet.recovery_file, *LOW, input=backup.read_bytes())
        assert status["walletId"] == wallet.json("status")["walletId"]
        assert heir.json("key", "list") == wallet.json("key", "list")
        heir.run("verify")

    def test_a_backup_cut_short_restores_nothing(self, wallet, backup, make_wallet):
        heir = make_wallet(init=False)
        heir.fails(7, "restore", "--recovery-file", wallet.recovery_file, *LOW, input=backup.read_bytes()[:-200])
        heir.fails(6, "status")

    def test_a_restore_leaves_a_wallet_that_is_there(self, wallet, backup):
        wallet.fails(6, "restore", backup, "--recovery-file", wallet.recovery_file, *LOW)


def test_recover_sets_the_passphrase_that_it_is_given(wallet, make_wallet):
    key = wallet.new_key("hot")
    wallet.passphrase_file.write_text("the old one is lost")
    assert "coffer recover" in wallet.fails(5, "status")
    assert wallet.run("recover", "--recovery-file", make_wallet().recovery_file, code=None).code != 0
    wallet.run("recover", "--recovery-file", wallet.recovery_file)
    assert wallet.json("key", "list") == [key]
    wallet.run("verify")


def test_join_and_approve_refuse_what_names_nothing(wallet, make_wallet):
    second = make_wallet(init=False)
    assert "--wallet-id" in second.fails(2, "join", "--keychain", "sqlite")
    assert "32 hex digits" in second.fails(3, "join", "--keychain", "sqlite", "--wallet-id", "abc")
    assert "coffer join" in wallet.fails(6, "enclave", "approve", "0" * 32)
