"""Limits and revocations hold on both stores when the journal is busy, down or cut short, or a clock is wrong."""

import contextlib
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.ethereum import ADDRESS, KEY, signed_by_peer, transfer
from support.postgres import Cluster, uri
from support.server import call, eventually, grant, journal_held, rule
from support.shim import shim

COST = 21000 * 30 * 10**9 + 1  # What one payment is charged: its greatest fee and its amount, in wei.
SIGN = ("eth", "sign", "--key", "hot")
REFUSED = -32003


class SQLite:
    keychain, entries = "sqlite", "entry"

    def __init__(self, wallet=None):
        self.wallet = wallet

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.wallet.path / "journal.sqlite")) as journal, journal:
            journal.execute(statement)

    def stop_appends(self):
        self.sql("ALTER TABLE entry RENAME TO away")

    def allow_appends(self):
        self.sql("ALTER TABLE away RENAME TO entry")


class PostgreSQL:
    entries = "coffer_entry"

    def __init__(self, cluster):
        self.keychain, self.sql = uri(cluster), cluster.sql

    def stop_appends(self):
        self.sql("ALTER TABLE coffer_entry ADD CONSTRAINT down CHECK (false) NOT VALID")

    def allow_appends(self):
        self.sql("ALTER TABLE coffer_entry DROP CONSTRAINT down")


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, make_wallet):
    """A store whose `wallet` has the key `hot`."""
    if request.param == "sqlite":
        store = SQLite()
    else:
        cluster = Cluster()
        request.addfinalizer(cluster.close)
        store = PostgreSQL(cluster)
    store.wallet = make_wallet("--keychain", store.keychain)
    store.wallet.import_key("hot", KEY)
    return store


@pytest.fixture
def hot(wallet):
    wallet.import_key("hot", KEY)
    return wallet


def payment(nonce):
    return call("eth_signTransaction", transfer(nonce=nonce) | {"from": ADDRESS}, id=nonce)


def room_for(count):
    return rule("ethereum.transfer", limit={"amount": str(count * COST), "per": "24h"})


def a_day_ahead(wallet, **settings):
    """The environment of a process whose clock is 25 hours ahead."""
    path = wallet.file("clock", "")
    os.utime(path, (0, 25 * 3600))
    return shim(clock=path, **settings)


def cut_last_entry(store):
    store.sql(f"DELETE FROM {store.entries} WHERE sequence = (SELECT max(sequence) FROM {store.entries})")


def test_a_batch_that_waits_for_the_journal_is_refused_once_its_client_is_revoked(hot, serve):
    token = grant(hot, rule("ethereum.transfer", clients=["app", "other"]))
    other = hot.run("client", "add", "other").text
    server = serve(hot, "--timeout", 120)
    app = server.client(token)
    assert "result" in app.rpc(payment(0))
    with ThreadPoolExecutor(2) as pool:
        with journal_held(hot):
            batch = pool.submit(app.rpc, [payment(nonce) for nonce in range(1, 1001)])
            # Readiness fails only once its own commit has waited for a while, and the batch has waited as long.
            eventually(lambda: server.client().get("/healthcheck").status == 503)
            revocation = pool.submit(hot.run, "client", "revoke", "app")
            eventually(lambda: [client["name"] for client in hot.json("client", "list")] == ["other"])
            assert not batch.done()
        revocation.result()
        assert [reply["error"]["code"] for reply in batch.result()] == [REFUSED] * 1000
    assert server.client(other).rpc(payment(1))["result"] == signed_by_peer(transfer(nonce=1))
    assert len(hot.json("journal", "list", "--client", "app", "--outcome", "signed")) == 1
    assert len(hot.json("journal", "list", "--action", "client.revoke")) == 1
    server.stop()


def test_revocations_made_while_the_journal_is_down_hold_and_are_journalled_once(store, serve):
    wallet = store.wallet
    token = grant(wallet, rule("ethereum.transfer"))
    server = serve(wallet)
    store.stop_appends()
    for change in (("client", "revoke", "app"), ("key", "disable", "hot")):
        assert "the change was made" in wallet.fails(7, *change)
    assert server.client(token).post("/", payment(0)).status == 401
    store.allow_appends()
    wallet.run("journal", "verify")
    wallet.run("key", "enable", "hot")
    actions = [entry["action"] for entry in wallet.json("journal", "list") if entry["action"] != "journal.check"]
    assert actions[actions.index("client.add") + 1 :] == [
        "client.revoke",
        "key.disable",
        "key.enable.begin",
        "key.enable",
    ]


def test_a_restored_wallet_counts_what_was_spent_before_its_backup(store, serve):
    wallet = store.wallet
    app = serve(wallet).client(grant(wallet, room_for(3)))
    assert all("result" in app.rpc(payment(nonce)) for nonce in (0, 1))
    wallet.run("backup", "backup.json", env=a_day_ahead(wallet))
    wallet.env["COFFER_WALLET"] = "restored"
    wallet.run(
        "restore", "backup.json", "--recovery-file", wallet.recovery_file, "--keychain", "sqlite", "--kdf-cost", "low"
    )
    app = serve(wallet).client(wallet.run("client", "add", "app").text)
    assert "result" in app.rpc(payment(2))
    assert app.rpc(payment(3))["error"]["code"] == REFUSED


def test_a_journal_that_was_cut_short_stops_a_new_service(store, serve):
    wallet = store.wallet
    token, server = grant(wallet, room_for(1)), serve(wallet)
    assert "result" in server.client(token).rpc(payment(0))
    server.stop()
    cut_last_entry(store)
    assert "cut short" in serve(wallet).client(token).rpc(payment(1))["error"]["message"]
    assert "cut short" in wallet.fails(7, "journal", "verify")


def test_a_machine_remembers_an_entry_that_it_has_only_verified(store):
    wallet = store.wallet
    pin = wallet.path / "journal.pin"
    before = pin.read_bytes()
    wallet.run(*SIGN, input=transfer())
    pin.write_bytes(before)  # As if another machine had signed.
    wallet.run("journal", "verify")
    cut_last_entry(store)
    assert "cut short" in wallet.fails(7, "journal", "verify")


@pytest.mark.parametrize("command", [SIGN, ("repin", "--journal")], ids=" ".join)
def test_a_command_whose_clock_is_ahead_reopens_no_limit(store, serve, command):
    wallet = store.wallet
    app = serve(wallet).client(grant(wallet, room_for(1)))
    assert "result" in app.rpc(payment(0))
    wallet.run(*command, input=transfer(), env=a_day_ahead(wallet))
    assert app.rpc(payment(1))["error"]["code"] == REFUSED


def test_a_service_that_has_been_idle_since_the_boot_holds_the_clock(hot, serve):
    token, boot = grant(hot, room_for(1)), hot.file("boot", "the-next-boot")
    server = serve(hot)
    assert "result" in server.client(token).rpc(payment(0))
    server.stop()
    server = serve(hot, env=shim(boot=boot))
    eventually(lambda: server.client().get("/healthcheck").status == 200)
    hot.run(*SIGN, input=transfer(), env=a_day_ahead(hot, boot=boot))
    assert server.client(token).rpc(payment(1))["error"]["code"] == REFUSED


def test_doctor_survives_an_entry_whose_times_are_out_of_range(hot):
    forged = f"""replace(CAST(data AS TEXT), '"commitEnd":', '"skew":{2**63 - 1},"commitEnd":')"""
    SQLite(hot).sql(f"UPDATE entry SET data = CAST({forged} AS BLOB)")
    (hot.path / "journal.pin").unlink()
    assert hot.run("doctor", code=None).code in (0, 1)
