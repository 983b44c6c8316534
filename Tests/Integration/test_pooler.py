"""A wallet in PostgreSQL behind pgbouncer."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.ethereum import ADDRESS, signed_by_peer, transfer, with_hex_quantities
from support.postgres import Cluster, Pooler, uri
from support.sample_wallet import assert_signs, assert_whole, filled
from support.server import call, eventually, grant, rule


@pytest.fixture(scope="module")
def cluster():
    """Its defaults are the opposite of what Coffer needs."""
    with closing(Cluster()) as cluster:
        cluster.sql("ALTER ROLE coffer SET default_transaction_isolation = 'repeatable read'")
        cluster.sql("ALTER ROLE coffer SET synchronous_commit = off")
        yield cluster


@pytest.fixture
def pooler(cluster):
    with closing(Pooler(cluster, "transaction")) as pooler:
        yield pooler


def sign(client, nonce=0):
    request = with_hex_quantities(transfer(nonce=nonce)) | {"from": ADDRESS}
    return client.rpc(call("eth_signTransaction", request))


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_a_wallet_works_behind_a_pooler_and_leaves_nothing_in_its_sessions(cluster, make_wallet, mode):
    with closing(Pooler(cluster, mode)) as pooler:
        wallet = filled(make_wallet("--keychain", uri(pooler)))
        keys = wallet.json("key", "list")
        wallet.run("enclave", "rotate")
        assert_whole(wallet, keys)
        assert wallet.json("doctor")["healthy"]
        leftovers = "SELECT count(*), current_setting('enable_seqscan') FROM pg_prepared_statements"
        assert {pooler.psql(leftovers).stdout for _ in range(4)} == {"0|on\n"}


def test_services_that_share_a_pooler_commit_durably_and_keep_one_journal(cluster, pooler, make_wallet, serve):
    wallet = filled(make_wallet("--keychain", uri(pooler)))
    bearer = grant(wallet, rule("ethereum.transfer"))
    cluster.sql(
        """ALTER TABLE coffer_entry ADD CONSTRAINT settings CHECK (
            current_setting('synchronous_commit') = 'on' AND current_setting('transaction_isolation') = 'read committed'
        ) NOT VALID"""
    )
    servers = [serve(wallet), serve(wallet)]
    with ThreadPoolExecutor(8) as threads:
        replies = threads.map(lambda nonce: sign(servers[nonce % 2].client(bearer), nonce), range(64))
        assert [reply.get("result") for reply in replies] == [signed_by_peer(transfer(nonce=n)) for n in range(64)]
    wallet.run("verify")
    wallet.run("journal", "verify")


def test_a_pooler_that_is_pointed_at_a_standby_is_not_read_from(cluster, pooler, make_wallet, serve):
    wallet = filled(make_wallet("--keychain", uri(pooler)))
    bearer = grant(wallet, rule("ethereum.transfer"))
    client = serve(wallet).client(bearer)
    assert client.result("eth_accounts")
    with closing(Cluster(primary=cluster)) as standby:
        pooler.point_at(standby)
        eventually(lambda: pooler.psql("SELECT pg_is_in_recovery()").stdout == "t\n")
        assert "read-only" in client.post("/", call("eth_accounts")).text
        pooler.point_at(cluster)
        eventually(lambda: "result" in client.post("/", call("eth_accounts")).json)
    assert_signs(wallet)


def test_statement_mode_is_refused_at_init_by_name(cluster, make_wallet):
    with closing(Pooler(cluster, "statement")) as pooler:
        wallet = make_wallet(init=False)
        error = wallet.fails(
            1, "init", "--kdf-cost", "low", "--recovery-out", wallet.recovery_file, "--keychain", uri(pooler)
        )
        assert "statement pooling" in error
        assert "restore" not in error
