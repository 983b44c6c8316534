"""`backup --keep-in`: the folder holds every key whose address was shown, and all else soon after."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import bitcoin, formats
from support.audit import ETHER, FEE, pay, paying
from support.ethereum import KEY
from support.postgres import Cluster, uri
from support.sample_wallet import assert_signs, assert_whole, filled
from support.server import eventually, grant, rule
from support.shim import shim

LOW = ("--kdf-cost", "low")


@pytest.fixture
def kept(wallet):
    filled(wallet).run("backup", "--keep-in", "kept")
    return wallet.home / "kept"


@pytest.fixture
def restore(make_wallet):
    def restore(folder, recovery_file):
        heir = make_wallet(init=False)
        options = ("--keychain", "sqlite", "--skip-addresses", 0, *LOW)
        heir.run("restore", folder, "--recovery-file", recovery_file, *options)
        return heir

    return restore


def held(wallet, folder, **options):
    return wallet.json("verify", "--backup", folder, "--recovery-file", wallet.recovery_file, **options)["keys"]


def test_the_folder_follows_keys_states_ranges_descriptors_and_the_policy(wallet, kept, restore):
    wallet.new_key("many", "--count", 3)
    wallet.import_key("coins", bitcoin.WORDS + "\n", "--password-file", wallet.passphrase_file)
    wallet.run("key", "rotate", "many-1")
    wallet.run("key", "disable", "many-2")
    wallet.run("btc", "register", "own", "--key", "seed", input=wallet.run("btc", "descriptor", "seed").lines[0])
    wallet.run("btc", "address", "seed", "--next")
    for name in ("stays", "goes"):
        wallet.run("p256", "new", name, "--for", "sign")
    wallet.run("p256", "delete", "goes", "--confirm", "goes")
    grant(wallet, rule("ethereum.message"))
    status = wallet.json("status")
    assert (status["keysSinceBackup"], status["keptBackup"]) == (0, {"folder": str(kept), "problem": None})

    heir = restore(kept, wallet.recovery_file)
    for command in [
        ("key", "list"),
        ("policy", "show"),
        ("p256", "list"),
        ("btc", "address", "seed", "--next"),
        ("btc", "address", "--descriptor", "own", "--index", 4),
    ]:
        assert heir.json(*command) == wallet.json(*command)
    assert heir.json("client", "list") == []
    heir.run("verify")
    assert len(subprocess.check_output([sys.executable, formats.RECOVER, kept, wallet.recovery_file]).splitlines()) == 7


def test_a_clients_key_is_there_before_its_address_and_its_ranges_follow(wallet, kept, serve, restore):
    token = grant(wallet, rule("keys.create", keys=["user-*"]), rule("addresses.derive", keys=["seed"]))
    server = serve(wallet)
    client, before = server.client(token), set(kept.iterdir())
    shown = client.post("/v1/keys/seed/addresses", {"chain": "bitcoin", "count": 3})
    assert shown.status == 200, shown.text
    eventually(lambda: set(kept.iterdir()) != before)
    address = client.post("/v1/keys", {"name": "user-1"}).json["ethereumAddress"]
    server.close()
    heir = restore(kept, wallet.recovery_file)
    assert heir.json("key", "show", "user-1")["ethereumAddress"] == address
    assert heir.run("btc", "address", "seed", "--next").text == wallet.run("btc", "address", "seed", "--index", 3).text


def addresses(numbers):
    return [f"0x{number * 0x9E3779B97F4A7C15 << 64:040x}" for number in numbers]


def test_a_changed_list_costs_the_folder_its_changed_pages(wallet, kept, restore):
    wallet.run("address-list", "set", "customers", input="\n".join(addresses(range(1, 20_001))))
    wallet.run("address-list", "set", "gone", input=addresses([1])[0])
    whole, before = max(path.stat().st_size for path in kept.iterdir()), set(kept.iterdir())
    wallet.run("address-list", "add", "customers", input=addresses([30_000])[0])
    wallet.run("address-list", "delete", "gone")
    assert sum(path.stat().st_size for path in set(kept.iterdir()) - before) < whole / 4
    heir = restore(kept, wallet.recovery_file)
    assert heir.run("address-list", "show", "customers").text == wallet.run("address-list", "show", "customers").text
    assert formats.items(heir, "list") == formats.items(wallet, "list")


def test_backups_hold_a_whole_list_however_often_it_changes(wallet, kept, serve, restore):
    wallet.run("address-list", "set", "customers", input="\n".join(addresses(range(1, 20_001))))
    editing = rule("lists.edit", keys=None, lists=["customers"])
    client = serve(wallet).client(grant(wallet, editing))
    with ThreadPoolExecutor(1) as pool:
        saving, count = pool.submit(wallet.run, "backup", "backup.json"), 20_000
        while not saving.done():
            count += 1
            assert client.request("PATCH", "/v1/lists/customers", {"add": addresses([count])}).status == 200
        saving.result()
    for backup in (
        wallet.home / "backup.json",
        shutil.copytree(kept, wallet.home / "copy", ignore=lambda *_: ["head.json"]),
    ):
        listed = restore(backup, wallet.recovery_file).run("address-list", "show", "customers").text.lower().split()
        assert len(listed) >= 20_000 and listed == addresses(range(1, len(listed) + 1))


def test_what_the_service_spends_follows(wallet, serve, restore):
    wallet.import_key("hot", KEY)
    token, kept, clock = grant(wallet, paying()), wallet.home / "kept", wallet.file("clock", "")
    wallet.run("backup", "--keep-in", kept)
    os.utime(clock, (0, 0))
    wallet.env |= shim(clock=clock)
    assert "result" in serve(wallet).client(token).rpc(pay(0, value=ETHER))
    before = set(kept.glob("changes-*.json"))
    os.utime(clock, (0, 61))
    eventually(lambda: set(kept.glob("changes-*.json")) - before)
    assert int(restore(kept, wallet.recovery_file).json("policy", "usage")[0]["spent"]) == ETHER + FEE


def test_a_service_that_stops_leaves_its_last_spending_there(wallet, serve, restore):
    wallet.import_key("hot", KEY)
    token, kept = grant(wallet, paying()), wallet.home / "kept"
    wallet.run("backup", "--keep-in", kept)
    server = serve(wallet)
    assert "result" in server.client(token).rpc(pay(0, value=ETHER))
    server.stop()
    assert int(restore(kept, wallet.recovery_file).json("policy", "usage")[0]["spent"]) == ETHER + FEE


def test_a_new_key_writes_the_same_few_bytes_however_large_the_wallet(wallet, kept):
    def written(name):
        before = {path: path.stat().st_mtime_ns for path in kept.iterdir()}
        wallet.new_key(name)
        return sum(path.stat().st_size for path in kept.iterdir() if before.get(path) != path.stat().st_mtime_ns)

    small = written("aaa")
    wallet.new_key("many", "--count", 300)
    assert written("bbb") <= small + 8


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_while_the_folder_is_away_no_key_is_made_and_signing_goes_on(wallet, kept, restore, leaves_mount_point):
    keys, away = wallet.json("key", "list"), kept.rename(kept.with_name("away"))
    if leaves_mount_point:
        kept.mkdir()
    for command in (("new", "more"), ("rotate", "hot"), ("import", "more", wallet.file("key.txt", "11" * 32))):
        assert "no key was made" in wallet.fails(1, "key", *command)
    assert_whole(wallet, keys)
    assert "kept backup lacks" in wallet.run("btc", "address", "seed", "--next").stderr
    assert "is away" in wallet.json("status")["keptBackup"]["problem"]
    assert not kept.exists() or not any(kept.iterdir())

    away.replace(kept)
    wallet.new_key("more")
    heir = restore(kept, wallet.recovery_file)
    assert heir.json("btc", "address", "seed", "--next") == wallet.json("btc", "address", "seed", "--next")


def test_none_stops_it_and_the_same_folder_can_be_taken_up_again(wallet, kept):
    wallet.run("backup", "--keep-in", "none")
    wallet.new_key("more")
    assert (held(wallet, kept), wallet.json("status")["keysSinceBackup"]) == (2, 1)
    wallet.run("backup", "--keep-in", kept)
    assert held(wallet, kept) == 3


@pytest.mark.parametrize("number", [1, 2])
def test_a_missing_file_is_never_passed_over(wallet, kept, number):
    wallet.new_key("a")
    wallet.new_key("b")
    (kept / f"changes-{number:08}.json").unlink()
    assert f"{number:08}.json" in wallet.fails(7, "verify", "--backup", kept, "--recovery-file", wallet.recovery_file)


def test_a_file_of_changes_is_no_backup_by_itself(wallet, kept):
    wallet.run("key", "disable", "hot")
    changes = kept / "changes-00000001.json"
    assert "name the folder" in wallet.fails(3, "verify", "--backup", changes, "--recovery-file", wallet.recovery_file)


def test_a_new_recovery_key_opens_the_folder_and_the_old_files_go(wallet, kept):
    wallet.new_key("more")
    wallet.run("enclave", "rotate", "--recovery-out", "new.pem")
    assert sorted(path.name for path in kept.iterdir()) == ["full-00000002.json", "head.json"]
    wallet.fails(5, "verify", "--backup", kept, "--recovery-file", wallet.recovery_file)
    (wallet.home / "new.pem").replace(wallet.recovery_file)
    wallet.new_key("later")
    assert held(wallet, kept) == 4


def test_a_deleted_key_stays_in_a_full_backup_that_is_never_removed(wallet, kept, restore):
    key = wallet.new_key("old")
    wallet.run("key", "disable", "old")
    wallet.run("key", "delete", "old", "--confirm", "old")
    assert held(wallet, kept) == 2
    wallet.run("enclave", "rotate", "--recovery-out", "new.pem")
    heir = restore(kept / "full-00000002.json", wallet.recovery_file)
    assert heir.json("key", "show", "old") == key | {"state": "disabled"}


def test_a_folder_that_would_not_keep_it_safe_is_refused(wallet, kept, make_wallet):
    wallet.fails(4, "backup", "--keep-in", wallet.path / "inside")
    make_wallet().fails(6, "backup", "--keep-in", kept)
    wallet.fails(2, "backup", "file.json", "--keep-in", kept)
    wallet.fails(2, "backup")
    wallet.new_key("more")
    assert held(wallet, kept) == 3


def test_no_recovery_file_lies_in_the_folder(wallet, kept):
    for options in ((), ("--recovery-shares", "2-of-3")):
        assert "backup is kept" in wallet.fails(4, "enclave", "rotate", "--recovery-out", kept / "new", *options)
    assert not (kept / "new").exists()
    wallet.run("enclave", "rotate", "--recovery-out", "shares", "--recovery-shares", "2-of-3")
    assert "share-" in wallet.fails(4, "backup", "--keep-in", "shares")
    assert wallet.json("status")["keptBackup"]["folder"] == str(kept)


@pytest.fixture
def database():
    cluster = Cluster()
    yield cluster
    cluster.close()


def test_the_folder_takes_in_what_another_machine_makes(make_wallet, database, serve, restore):
    first, second = filled(make_wallet("--keychain", uri(database))), make_wallet(init=False)
    asked = second.run("join", "--keychain", uri(database), "--wallet-id", first.json("status")["walletId"], *LOW).text
    first.run("enclave", "approve", asked)
    kept = first.home / "kept"
    first.run("backup", "--keep-in", kept)
    second.fails(6, "backup", "--keep-in", kept)

    second.new_key("theirs", "--hd")
    second.run("key", "rotate", "theirs")
    assert first.json("status")["keysSinceBackup"] == 2
    server = serve(first)
    eventually(lambda: first.json("status")["keysSinceBackup"] == 0)
    server.close()
    shutil.rmtree(first.path)
    heir = restore(kept, first.recovery_file)
    assert heir.json("key", "list") == second.json("key", "list")
    assert_signs(heir)
