"""A restore neither weakens a wallet nor gives an address out twice, unless it is told to."""

import itertools

import pytest

from support.bitcoin import VAULT, WORDS, cosigners, multisig, plain
from support.ethereum import transfer
from support.postgres import Cluster, uri
from support.server import grant, rule

NUMBERS = itertools.count()
NEXT = ("btc", "address", "hot", "--next")
NEXT_OF_VAULT = ("btc", "address", "--descriptor", "vault", "--next")


def restoring(wallet):
    """Backs the wallet up, turns to an empty folder, and returns the command that restores it there."""
    name = f"restored-{next(NUMBERS)}"
    wallet.run("backup", f"{name}.json")
    wallet.env["COFFER_WALLET"] = wallet.path = wallet.home / name
    return ("restore", f"{name}.json", "--recovery-file", wallet.recovery_file, "--kdf-cost", "low")


@pytest.fixture
def hot(wallet):
    """A wallet that has given out the addresses 0 to 4 of one branch of `hot`, and none of the descriptor `vault`."""
    wallet.import_key("hot", WORDS)
    wallet.run("btc", "register", "vault", "--key", "hot", input=VAULT)
    wallet.run(*NEXT, "--count", 5)
    return wallet


def test_a_wallet_from_a_device_becomes_a_software_wallet_only_by_name(device, make_wallet):
    wallet = make_wallet("--enclave", device.spec)
    restore = restoring(wallet)
    assert "--enclave" in wallet.fails(2, *restore)
    assert not wallet.path.exists()
    assert wallet.json(*restore, "--enclave", "software")["enclave"] == "software"
    wallet.run(*restoring(wallet))


def test_a_wallet_from_postgresql_becomes_a_sqlite_wallet_only_by_name(make_wallet, request):
    database = Cluster()
    request.addfinalizer(database.close)
    wallet = make_wallet("--keychain", uri(database))
    restore = restoring(wallet)
    assert "--keychain" in wallet.fails(2, *restore)
    assert wallet.json(*restore, "--keychain", "sqlite")["keychain"] == "sqlite"
    wallet.run(*restoring(wallet))


def test_no_branch_from_the_backup_gives_a_next_address(hot):
    hot.run(*restoring(hot))
    for command in (NEXT, (*NEXT, "--change"), (*NEXT, "--account", 9), NEXT_OF_VAULT):
        assert "--skip-addresses" in hot.fails(4, *command)


def test_a_new_key_gives_addresses_but_not_a_descriptor_of_a_key_from_the_backup(wallet):
    wallet.import_key("hot", WORDS)
    wallet.run(*restoring(wallet))
    wallet.new_key("fresh", "--hd")
    assert wallet.json("btc", "address", "fresh", "--next")[0]["index"] == 0
    wallet.run("btc", "register", "vault", "--key", "hot", input=VAULT)
    wallet.fails(4, *NEXT_OF_VAULT)
    wallet.run("btc", "address", "--descriptor", "vault", "--index", 0)
    assert wallet.run(*NEXT_OF_VAULT).text == multisig(2, cosigners(index=1)).address()


@pytest.mark.parametrize("skip", [0, 100])
def test_every_branch_skips_once_whether_or_not_the_backup_knew_it(hot, skip):
    hot.run(*restoring(hot), "--skip-addresses", skip)
    assert [hot.run(*NEXT).text for _ in range(2)] == [plain(index=skip + n).address() for n in (5, 6)]
    assert hot.run(*NEXT, "--change").text == plain(branch=1, index=skip).address()
    assert hot.run(*NEXT_OF_VAULT).text == multisig(2, cosigners(index=skip)).address()


def test_the_skips_of_two_restores_add_up_on_a_branch_that_was_not_used_between_them(hot):
    hot.run(*restoring(hot), "--skip-addresses", 10)
    assert hot.json(*NEXT)[0]["index"] == 15
    hot.run(*restoring(hot), "--skip-addresses", 100)
    assert hot.json(*NEXT)[0]["index"] == 116
    assert hot.json(*NEXT, "--change")[0]["index"] == 110


def test_restoring_again_is_not_advised_where_the_backup_holds_a_restore_that_was_never_settled(hot):
    hot.run(*restoring(hot))
    hot.run(*restoring(hot), "--skip-addresses", 10)
    error = hot.fails(4, *NEXT)
    assert "--index" in error and "restore again" not in error


def test_the_operators_index_opens_its_own_branch_unless_the_backup_knew_a_higher_one(hot):
    hot.run(*restoring(hot))
    hot.run("btc", "address", "hot", "--index", 2)
    hot.fails(4, *NEXT)
    hot.run("btc", "address", "hot", "--index", 20)
    assert hot.run(*NEXT).text == plain(index=21).address()
    hot.run("btc", "address", "hot", "--change")
    hot.fails(4, *NEXT, "--change")


def test_neither_a_clients_index_nor_a_signature_opens_a_branch(hot, serve):
    hot.run(*restoring(hot))
    token = grant(hot, rule("addresses.derive"))
    app, route, body = serve(hot).client(token), "/v1/keys/hot/addresses", {"chain": "ethereum"}
    assert app.post(route, body | {"index": 3}).status == 200
    hot.run("eth", "address", "hot")
    hot.run("eth", "sign", "--key", "hot", "--index", 4, input=transfer())
    assert app.post(route, body).status == 403
    assert hot.json("journal", "list", "--client", "app")[-1]["outcome"] == "refused"
    hot.run("eth", "address", "hot", "--index", 7)
    assert app.post(route, body).json["index"] == 8
    hot.run("verify")


@pytest.mark.parametrize("count", ["-1", "many", "1000001"])
def test_a_skip_that_is_no_sensible_count_restores_nothing(wallet, count):
    wallet.fails(2, *restoring(wallet), f"--skip-addresses={count}")
    assert not wallet.path.exists()
