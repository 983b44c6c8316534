"""With no option given, Coffer takes no short passphrase, and keeps no secret where a copy of its folder has it."""

import json
import shutil

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from eth_account import Account

from support.ethereum import KEY
from support.postgres import PASSWORD, Cluster, uri

LOW = ("--kdf-cost", "low")
SERVE = ("serve", "--listen", "127.0.0.1:0")
SHORT, ENOUGH = "eleven char", "twelve chars"
TOO_SHORT = "fewer than 12 characters"
NO_PASSWORD = {"PGPASSWORD": None}


def machine(wallet):
    return json.loads((wallet.path / "machine.json").read_text())


def edit_machine(wallet, **members):
    (wallet.path / "machine.json").write_text(json.dumps(machine(wallet) | members))


def at_standard_cost(wallet):
    """Spares a test the time of Argon2id: the wallet's key stays cheap to open, and only new ones cost in full."""
    edit_machine(wallet, kdfCost="standard")
    return wallet


def with_passphrase(wallet, passphrase):
    return ("--passphrase-file", wallet.file("other-passphrase", passphrase))


@pytest.fixture(scope="module")
def database():
    cluster = Cluster()
    yield cluster
    cluster.close()


class TestPassphrases:
    @pytest.mark.parametrize("passphrase", ["a", SHORT, "\u00e9" * 11, "e\u0301" * 11, "\ufeff" + SHORT + "\r"])
    def test_init_refuses_a_short_one_and_makes_nothing(self, make_wallet, passphrase):
        user = make_wallet(init=False, passphrase=passphrase)
        assert TOO_SHORT in user.fails(4, "init", "--recovery-out", "recovery.pem")
        assert [path.name for path in user.home.iterdir()] == ["passphrase"]

    def test_init_takes_twelve_characters_or_a_low_cost(self, make_wallet):
        make_wallet(init=False, passphrase=ENOUGH).run("init", "--no-recovery")
        make_wallet(passphrase="a").run("status")

    def test_restore_refuses_a_short_one(self, wallet, make_wallet):
        wallet.run("backup", "backup.json")
        restore = ("restore", wallet.home / "backup.json", "--recovery-file", wallet.recovery_file)
        user = make_wallet(init=False, passphrase=SHORT)
        assert TOO_SHORT in user.fails(4, *restore)
        assert not user.path.exists()
        user.run(*restore, *with_passphrase(user, ENOUGH))

    def test_join_refuses_a_short_one(self, make_wallet, database):
        wallet_id = make_wallet("--keychain", uri(database)).json("status")["walletId"]
        join = ("join", "--keychain", uri(database), "--wallet-id", wallet_id)
        user = make_wallet(init=False, passphrase=SHORT)
        assert TOO_SHORT in user.fails(4, *join)
        user.run(*join, *with_passphrase(user, ENOUGH))

    @pytest.mark.parametrize(
        "command",
        [
            ("enclave", "rotate", "--new-passphrase-file"),
            ("recover", "--recovery-file", "recovery.pem", "--passphrase-file"),
        ],
        ids=["rotate", "recover"],
    )
    def test_a_change_to_a_short_one_is_refused_and_changes_nothing(self, wallet, command):
        before = machine(at_standard_cost(wallet))
        assert TOO_SHORT in wallet.fails(4, *command, wallet.file("new", SHORT))
        assert machine(wallet) == before
        wallet.run(*command, wallet.file("new", ENOUGH))

    def test_a_device_takes_a_short_pin_which_cannot_move_to_software(self, tpm, make_wallet):
        wallet = make_wallet(init=False, passphrase="1234")
        wallet.run("init", "--recovery-out", "recovery.pem", "--enclave", tpm.spec)
        assert TOO_SHORT in wallet.fails(4, "enclave", "rotate", "--to", "software")
        assert TOO_SHORT in wallet.fails(4, "recover", "--recovery-file", "recovery.pem", "--to", "software")
        assert wallet.json("status")["enclave"] == tpm.spec
        wallet.run("enclave", "rotate", "--to", "software", "--new-passphrase-file", wallet.file("new", ENOUGH))

    def test_a_wallet_that_has_a_short_one_opens_and_rotates(self, make_wallet):
        wallet = at_standard_cost(make_wallet(passphrase="a"))
        wallet.fails(4, "enclave", "rotate", "--new-passphrase-file", wallet.file("new", "b"))
        wallet.run("enclave", "rotate")

    def test_an_export_under_a_short_password_is_refused_and_journalled(self, wallet):
        at_standard_cost(wallet).import_key("hot", KEY, "--exportable")
        export = ("key", "export", "hot", "--password-file")
        assert TOO_SHORT in wallet.fails(4, *export, wallet.file("password", SHORT))
        assert TOO_SHORT in wallet.run("--json", "journal", "list").text
        keystore = wallet.run(*export, wallet.file("password", ENOUGH)).json
        assert Account.decrypt(keystore, ENOUGH) == Account.from_key(KEY).key


class TestRecoveryFile:
    @pytest.mark.parametrize("path", ["wallet/r.pem", "./wallet/../wallet/r.pem", "wallet/deep/r.pem", "link/r.pem"])
    def test_init_writes_none_inside_the_folder(self, make_wallet, path):
        user = make_wallet(init=False)
        (user.home / "link").symlink_to("wallet")
        assert "inside the wallet's folder" in user.fails(4, "init", *LOW, "--recovery-out", path)
        assert not list(user.home.rglob("*.pem"))
        user.run("init", *LOW, "--recovery-out", "wallet-recovery.pem")

    def test_a_rotation_writes_none_inside_the_folder(self, wallet):
        before = machine(wallet)
        wallet.fails(4, "enclave", "rotate", "--recovery-out", wallet.path / "new.pem")
        assert machine(wallet) == before
        wallet.run("enclave", "rotate", "--recovery-out", "wallet/../new.pem")

    @pytest.mark.parametrize(("name", "encoding"), [("recovery.pem", "utf-8"), ("old/notes.txt", "utf-16")])
    def test_one_that_lies_in_the_folder_stops_serve_and_rotate_until_it_is_moved(self, wallet, serve, name, encoding):
        copy = wallet.file(f"wallet/{name}", wallet.recovery_file.read_text().encode(encoding))
        assert name in wallet.fails(4, *SERVE)
        assert name in wallet.fails(4, "enclave", "rotate")
        assert name in wallet.run("doctor").text
        wallet.run("recover", "--recovery-file", copy)
        copy.unlink()
        assert serve(wallet).client().get("/healthcheck").status == 200

    def test_a_retired_one_counts_since_it_opens_old_backups(self, wallet):
        wallet.run("enclave", "rotate", "--recovery-out", "new.pem")
        shutil.copy(wallet.recovery_file, wallet.path)
        wallet.fails(4, *SERVE)

    def test_another_key_or_a_link_may_lie_in_the_folder(self, wallet, serve):
        pem = ec.generate_private_key(ec.SECP256R1()).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        wallet.file("wallet/tls-key.pem", pem)
        (wallet.path / "loop").symlink_to(wallet.path)
        wallet.run("enclave", "rotate")
        assert serve(wallet).client().get("/healthcheck").status == 200


class TestFolder:
    @pytest.mark.parametrize(("mode", "files"), [(0o777, []), (0o1777, []), (0o775, ["notes"])])
    def test_init_leaves_alone_one_that_others_can_write_to(self, make_wallet, mode, files):
        user = make_wallet(init=False)
        user.path.mkdir()
        for name in files:
            user.file(f"wallet/{name}", "")
        user.path.chmod(mode)
        assert "other users can write" in user.fails(4, "init", *LOW, "--recovery-out", "recovery.pem")
        assert (user.path.stat().st_mode & 0o7777, [path.name for path in user.path.iterdir()]) == (mode, files)
        user.path.chmod(0o755)
        user.init()

    def test_init_closes_an_empty_one_that_a_umask_left_open_to_the_group(self, make_wallet):
        user = make_wallet(init=False)
        user.path.mkdir()
        user.path.chmod(0o775)
        assert user.init().path.stat().st_mode & 0o777 == 0o700

    @pytest.mark.parametrize(("name", "bit"), [(".", 0o002), (".", 0o020), ("machine.json", 0o002)])
    def test_a_wallet_that_others_can_write_to_does_not_open(self, wallet, name, bit):
        path = wallet.path / name
        mode = path.stat().st_mode
        path.chmod(mode | bit)
        for command in [("status",), ("enclave", "rotate"), SERVE]:
            assert "chmod" in wallet.fails(4, *command)
        assert "other users can write" in wallet.run("doctor", code=1).text
        path.chmod(mode | 0o044)
        wallet.run("status")


class TestPostgreSQL:
    @staticmethod
    def with_password(database):
        return uri(database).replace("coffer@", f"coffer:{PASSWORD}@")

    @staticmethod
    def under_name(host, database):
        """libpq connects to `hostaddr`, on loopback, and only compares `host` with the certificate."""
        return f"postgresql://coffer@{host}:{database.port}/coffer?hostaddr=127.0.0.1"

    def test_a_password_in_a_new_uri_is_refused_and_a_password_file_works(self, wallet, make_wallet, database):
        wallet.run("backup", "backup.json")
        user = make_wallet(init=False)
        for command in [
            ("init", "--no-recovery"),
            ("restore", wallet.home / "backup.json", "--recovery-file", wallet.recovery_file),
            ("join", "--wallet-id", "00" * 16),
        ]:
            error = user.fails(4, *command, *LOW, "--keychain", self.with_password(database))
            assert "passfile" in error
            assert PASSWORD not in error
            assert not user.path.exists()
        passfile = user.file("pgpass", f"*:*:coffer:coffer:{PASSWORD}\n")
        user.run("init", "--no-recovery", *LOW, "--keychain", f"{uri(database)}?passfile={passfile}", env=NO_PASSWORD)
        assert PASSWORD not in str(machine(user))

    def test_a_wallet_that_has_a_password_in_its_uri_opens_and_the_doctor_says_so(self, make_wallet, database):
        wallet = make_wallet("--keychain", uri(database))
        assert "password" not in wallet.run("doctor").text
        edit_machine(wallet, keychain=self.with_password(database))
        wallet.run("enclave", "rotate", env=NO_PASSWORD)
        report = wallet.run("doctor").text
        assert "holds the database's password" in report
        assert PASSWORD not in report

    def test_another_host_must_show_a_certificate_for_its_name(self, make_wallet, database):
        user, init = make_wallet(init=False), ("init", "--no-recovery", *LOW, "--keychain")
        remote = self.under_name("db.test", database)
        assert "sslmode=verify-full" in user.fails(1, *init, remote)

        certificate = database.do("certify", "db.test")
        database.set("ssl", "on")
        database.do("stop")
        database.do("start")
        assert "root certificate" in user.fails(1, *init, remote)
        misnamed = self.under_name("other.test", database)
        assert "does not match" in user.fails(1, *init, f"{misnamed}&sslrootcert={certificate}")
        user.run(*init, f"{remote}&sslrootcert={certificate}")
        assert machine(user)["keychain"].endswith("&sslmode=verify-full")

    def test_a_named_sslmode_stands_and_an_existing_wallet_connects_as_before(self, make_wallet, database):
        remote = self.under_name("db.test", database)
        wallet = make_wallet("--keychain", remote + "&sslmode=disable")
        assert "certificate" not in wallet.run("doctor").text
        edit_machine(wallet, keychain=remote)
        wallet.run("status")
        assert "add sslmode=verify-full" in wallet.run("doctor").text


@pytest.mark.parametrize(("mode", "count"), [(0o644, 1), (0o444, 1), (0o440, 0), (0o600, 0)])
def test_every_command_warns_once_of_a_passphrase_file_that_all_can_read(make_wallet, mode, count):
    wallet = make_wallet(init=False)
    wallet.passphrase_file.chmod(mode)
    for command in [
        ("init", "--recovery-out", wallet.recovery_file, *LOW),
        ("key", "list"),
        ("status", "--passphrase-file", wallet.passphrase_file),
        ("enclave", "rotate"),
        ("recover", "--recovery-file", wallet.recovery_file),
    ]:
        assert wallet.run(*command).stderr.count("warning: other users can read") == count, command
