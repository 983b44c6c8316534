"""Archiving frees the store, removes nothing that is still needed, and leaves a journal that works as before."""

import shutil

import pytest

from support.audit import ETHER, FEE, lines, passes_openssl, pay, paying
from support.ethereum import ADDRESS, KEY, RECIPIENT, WORDS, transfer
from support.formats import sql
from support.node import Node
from support.people import approve, person, waiting
from support.postgres import Cluster, uri
from support.server import call, eventually, grant, rule

ALL = ("--until", "2999-01-01")


def archive(wallet, name="old.jsonl", until=ALL[1]):
    return wallet.json("journal", "archive", name, "--until", until)


def count(wallet, table="entry"):
    return sql(wallet, f"SELECT count(*) FROM {table}", database="journal")[0][0]


def spent(wallet):
    return [int(each["spent"]) for each in wallet.json("policy", "usage") if each["spent"]]


def test_the_file_and_the_store_together_hold_every_entry_once(busy):
    busy.file("journal.pem", busy.run("journal", "public-key").stdout)
    before, saved = busy.json("journal", "list"), busy.run("journal", "head").text
    size = sum(path.stat().st_size for path in busy.path.glob("journal.sqlite*"))
    first = archive(busy, "first.jsonl", before[200]["time"])
    heading, *moved = lines(busy, "first.jsonl")
    rest = busy.run("--json", "journal", "list")
    assert "archived" in rest.stderr and 200 < len(moved) == first["entries"] < len(before)
    assert [entry["hash"] for entry in moved + rest.json][: len(before)] == [entry["hash"] for entry in before]
    assert busy.json("journal", "list", "--hash", before[-10]["hash"]) == [before[-10]]
    assert busy.json("journal", "list", "--hash", before[100]["hash"]) == []
    assert busy.json("journal", "verify", "--head", saved)["archived"] == len(moved)

    second = archive(busy, "second.jsonl")
    assert second["after"] == heading["through"] and passes_openssl(busy, "first.jsonl")
    assert count(busy) < 20 and count(busy, "tag") < 30
    assert sum(path.stat().st_size for path in busy.path.glob("journal.sqlite*")) < size / 4
    assert "not compared" in busy.run("journal", "verify", "--head", saved).stderr
    busy.run("journal", "verify", "--head", second["through"].split(":")[0] + ":" + "1" * 64, code=7)
    busy.run("eth", "sign", "--key", "hot", input=transfer())
    busy.run("verify")


def test_what_is_left_is_checked_as_before(busy):
    start = archive(busy, until=busy.json("journal", "list")[200]["time"])["entries"]
    sound = shutil.copytree(busy.path, busy.home / "sound")
    for damage in (
        f"DELETE FROM entry WHERE sequence = {start + 1}",
        f"DELETE FROM entry WHERE sequence > {start + 50}",
        "DELETE FROM tag WHERE tag = x'2a'",
    ):
        sql(busy, damage, database="journal")
        busy.fails(7, "journal", "verify")
        shutil.rmtree(busy.path)
        shutil.copytree(sound, busy.path)
    sql(busy, "DELETE FROM item WHERE account = 'hot@1'")
    assert "hot@1" in busy.run("verify", code=7).text
    busy.fails(7, "key", "new", "hot")


def test_a_damaged_journal_is_not_archived_and_no_file_is_overwritten(busy):
    archive(busy, "none.jsonl", "2001-01-01")
    archive(busy, "first.jsonl", busy.json("journal", "list")[100]["time"])
    busy.run("journal", "export", "export.jsonl")
    for name in ("none", "first", "export"):
        busy.fails(6, "journal", "archive", f"{name}.jsonl", *ALL)
    sql(busy, "DELETE FROM entry WHERE sequence = 300", database="journal")
    rows = count(busy)
    busy.fails(7, "journal", "archive", "second.jsonl", *ALL)
    assert count(busy) == rows and not list(busy.home.glob("second.*"))


def test_a_limit_keeps_its_window_and_counts_the_same_afterwards(wallet, serve, skip_ahead):
    wallet.import_key("hot", KEY)
    token = grant(
        wallet, paying(), paying(name="each", chainIds=[10], limit={"amount": "9 ether", "per": "24h", "by": "to"})
    )

    def spend(*calls):
        server = serve(wallet)
        replies = server.client(token).rpc(list(calls))
        server.stop()
        return ["result" in reply for reply in replies]

    # More entries than lie between two checkpoints.
    assert all(spend(*(pay(nonce) for nonce in range(300)), pay(0, chainId=10, value=5 * ETHER)))
    assert "limit" in wallet.fails(4, "journal", "archive", "old.jsonl", *ALL)
    skip_ahead(20)
    assert all(spend(pay(300, value=6 * ETHER), pay(1, chainId=10, value=3 * ETHER)))
    skip_ahead(10)
    wallet.fails(4, "journal", "archive", "old.jsonl", "--until", "1h")
    assert not list(wallet.home.glob("old.*"))
    assert archive(wallet, until="25h")["entries"] > 300
    assert spent(wallet)[0] == 6 * ETHER + FEE
    assert spend(pay(301, value=4 * ETHER), pay(300, value=7 * ETHER), pay(301, value=2 * ETHER)) == [False, True, True]
    assert spend(pay(2, chainId=10, value=7 * ETHER), pay(2, chainId=10, value=6 * ETHER)) == [False, True]
    wallet.run("verify")

    # A longer window reaches into the archive, and so forgets nothing of it.
    wallet.run("policy", "set", input={"rules": [paying("7d")]})
    assert spent(wallet) == [9 * ETHER + 300 + 302 * FEE]
    assert spend(pay(302, value=ETHER)) == [False]
    wallet.run("verify")
    wallet.run("backup", "backup.json")


@pytest.mark.parametrize("is_shared", [False, True])
def test_no_limit_with_by_is_lengthened_into_an_archive(wallet, serve, skip_ahead, is_shared):
    def policy(per, by="to"):
        limit = {"amount": "9 ether", "per": per, "by": by}
        if is_shared:
            return {"rules": [paying(None)], "limits": [limit | {"name": "each", "rules": ["pay"]}]}
        return {"rules": [paying(None, limit=limit)]}

    wallet.import_key("hot", KEY)
    token = grant(wallet, paying(None))
    wallet.run("policy", "set", input=policy("24h"))
    server = serve(wallet)
    assert "result" in server.client(token).rpc(pay(0, value=5 * ETHER))
    server.stop()
    skip_ahead(30)
    archive(wallet, until="25h")
    refusal = wallet.fails(4, "policy", "set", input=policy("7d"))
    assert "archived" in refusal and "at most 30h" in refusal
    # Neither of these reaches a charge: one is too short, and the other has never counted.
    wallet.run("policy", "set", input=policy("30h"))
    wallet.run("policy", "set", input=policy("7d", by="key"))
    wallet.fails(4, "policy", "set", input=policy("7d"))
    skip_ahead(6 * 24)
    wallet.run("policy", "set", input=policy("7d"))


def test_an_idempotency_key_is_kept_for_its_thirty_days(wallet, serve, skip_ahead):
    wallet.import_key("hot", KEY)
    server = serve(wallet)
    client = server.client(grant(wallet, paying(None)))
    assert "result" in client.rpc(pay(0), headers={"Idempotency-Key": "order-1"})
    server.stop()
    skip_ahead(29 * 24)
    assert "idempotency key" in wallet.fails(4, "journal", "archive", "old.jsonl", *ALL)
    skip_ahead(2 * 24)
    archive(wallet)
    assert wallet.json("request", "list") == []
    wallet.run("verify")


def test_a_send_stays_until_it_is_final_and_its_nonce_is_never_given_again(wallet, serve, request):
    node = Node()
    request.addfinalizer(node.close)
    node.fund(ADDRESS)
    wallet.import_key("hot", KEY)
    token = grant(wallet, paying(None, chainIds=[node.chain_id]))
    app = serve(wallet, "--upstream", node.url, "--poll-interval", 1, "--confirmations", 3).client(token)
    payment = {"from": ADDRESS, "to": RECIPIENT, "value": "0x1"}
    app.result("eth_sendTransaction", payment)
    assert "unfinished" in wallet.fails(4, "journal", "archive", "old.jsonl", *ALL)
    for _ in range(3):
        node.fund(RECIPIENT, 1)
    eventually(lambda: wallet.json("request", "list", "--state", "final"))
    archive(wallet)
    node.overrides["eth_getTransactionCount"] = lambda *_: 0
    assert node.web3.eth.get_transaction(app.result("eth_sendTransaction", payment))["nonce"] == 1


def test_admins_approve_an_archive_and_an_open_request_stays(wallet, serve):
    admins = [person(wallet, name, "admin") for name in ("ann", "bob")]
    wallet.run("quorum", "set", 2)
    command = ("journal", "archive", "old.jsonl", "--until", wallet.json("journal", "list")[-1]["time"])
    server = serve(wallet)
    adding = waiting(wallet, "client", "add", "app")
    assert "unfinished" in wallet.fails(4, "journal", "archive", "old.jsonl", *ALL)
    archiving = waiting(wallet, *command)
    assert "oldest entries into a file" in wallet.json("request", "show", archiving)["statement"]
    assert not list(wallet.home.glob("old.*"))
    approve(archiving, *(admin.use(server) for admin in admins))
    assert wallet.json(*command)["entries"] > 0
    approve(adding, *admins)
    wallet.run("client", "add", "app")
    wallet.run("verify")


def test_a_restored_wallet_still_holds_sends_back_after_an_archive(wallet, make_wallet):
    wallet.run("backup", "backup.json")
    heir = make_wallet(init=False)
    heir.run("restore", wallet.home / "backup.json", "--recovery-file", wallet.recovery_file, "--kdf-cost", "low")
    heir.new_key("later")
    archive(heir)
    heir.run("request", "resume")
    assert heir.json("journal", "list")[-1]["action"] == "request.resume"


def test_policies_addresses_and_changes_outlast_an_archive(wallet, serve):
    wallet.import_key("hot", WORDS)
    wallet.run("policy", "set", input={"rules": []})
    app = serve(wallet).client(grant(wallet, rule("addresses.derive")))

    def next_address():
        reply = app.post("/v1/keys/hot/addresses", {"chain": "ethereum"})
        assert reply.status in (200, 201), reply.text
        return reply.text

    given = [next_address()]
    old_ranges = sql(wallet, "SELECT data, account FROM item WHERE service = 'coffer.range'")
    given.append(next_address())
    history = wallet.json("policy", "history")
    archive(wallet, "first.jsonl")
    archive(wallet, "second.jsonl")
    assert wallet.json("policy", "history") == history and len(history) == 2
    wallet.run("key", "new", "other")
    assert [entry["action"] for entry in wallet.json("journal", "list")] == [
        "journal.export",
        "journal.archive",
        "key.new",
    ]
    wallet.run("verify")

    update = "UPDATE item SET data = ? WHERE service = 'coffer.range' AND account = ?"
    ranges = sql(wallet, "SELECT data, account FROM item WHERE service = 'coffer.range'")
    sql(wallet, update, *old_ranges[0])
    assert "which a client was given" in wallet.run("verify", code=7).text
    sql(wallet, update, *ranges[0])
    assert next_address() not in given


@pytest.fixture
def database():
    cluster = Cluster()
    yield cluster
    cluster.close()


def test_other_machines_go_on_when_all_that_they_had_seen_is_archived(make_wallet, database, serve, sign_many):
    first, second = make_wallet("--keychain", uri(database)), make_wallet(init=False)
    first.import_key("hot", KEY)
    token = grant(first, rule("ethereum.message"))
    joining = (
        "join",
        "--keychain",
        uri(database),
        "--wallet-id",
        first.json("status")["walletId"],
        "--kdf-cost",
        "low",
    )
    first.run("enclave", "approve", second.run(*joining).text)
    app = serve(second).client(token)
    app.result("personal_sign", "0x6869", ADDRESS)
    sign_many(first, "hot", range(300))
    first.run("client", "add", "later")
    archive(first)
    assert int(database.sql("SELECT count(*) FROM coffer_entry")) < 20
    second.run("journal", "verify")
    assert "result" in app.rpc(call("personal_sign", "0x6869", ADDRESS))
    actions = [entry["action"] for entry in second.json("journal", "list")]
    assert actions[:-1] == ["p256.new", "journal.export", "journal.archive"]
    first.run("verify")


def test_a_role_that_may_only_append_is_told_before_anything_is_written(make_wallet, database):
    wallet = make_wallet("--keychain", uri(database))
    database.sql("REVOKE DELETE ON coffer_entry FROM coffer")
    assert "removed" in wallet.run("journal", "archive", "old.jsonl", *ALL, code=None).stderr
    assert not list(wallet.home.glob("old.*")) and len(wallet.json("journal", "list")) == 1
