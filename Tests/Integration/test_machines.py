"""Two signers, one on the software enclave and one on a TPM, over one PostgreSQL that is trusted with nothing."""

import http.client
import itertools
import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from eth_account import Account
from eth_account.messages import encode_defunct
from eth_utils import keccak

from support.node import Node
from support.postgres import PASSWORD, Cluster, TLSProxy, uri
from support.server import call, eventually, grant, rule
from support.shim import shim

PAYEE = "0x" + "35" * 20
COST = 1000 + 21000  # What one payment is charged: its amount and its greatest fee, in wei.


def payment(sender, nonce):
    return {"from": sender, "to": PAYEE, "chainId": 1, "nonce": nonce, "value": 1000, "gas": 21000, "gasPrice": 1}


def room_for(count):
    return rule("ethereum.transfer", keys=["hot", "new-*"], limit={"amount": str(count * COST), "per": "24h"})


@pytest.fixture
def make_cluster():
    clusters = []
    yield lambda *arguments: clusters.append(Cluster(*arguments)) or clusters[-1]
    for cluster in clusters:
        cluster.close()


@pytest.fixture
def database(make_cluster):
    return make_cluster()


def joined(make_wallet, first, keychain, *arguments):
    """Another machine that has asked to join, and its enclave key's id."""
    machine = make_wallet(init=False, passphrase="the second machine's own")
    wallet_id = first.json("status")["walletId"]
    return machine, machine.run(
        "join", "--keychain", keychain, "--wallet-id", wallet_id, "--kdf-cost", "low", *arguments
    ).text


@pytest.fixture
def pair(make_wallet, database, tpm):
    first = make_wallet("--keychain", uri(database))
    first.address = first.new_key("hot")["ethereumAddress"]
    second, enclave_key = joined(make_wallet, first, uri(database), "--enclave", tpm.spec)
    first.run("enclave", "approve", enclave_key)
    return first, second


class Load:
    """Clients that pay through whichever server answers, until `stop` or until the limit refuses them."""

    def __init__(self, servers, token, sender):
        self.servers, self.token, self.sender = servers, token, sender
        self.nonces, self.signed, self.stopping = itertools.count(), [], threading.Event()
        self.gate = threading.Semaphore(0)
        self.pool = ThreadPoolExecutor(8)
        self.clients = [self.pool.submit(self.pay, number % len(servers)) for number in range(8)]

    def pay(self, index):
        while self.gate.acquire() and not self.stopping.is_set():
            # A payment whose outcome is unknown is asked for again with its nonce, so it is charged once.
            request = call("eth_signTransaction", payment(self.sender, next(self.nonces)))
            reply = eventually(lambda request=request: self.ask(index, request))
            if "error" in reply:
                return
            self.signed.append(reply["result"])

    def ask(self, index, request):
        client = self.servers[index].client(self.token)
        try:
            reply = client.post("/", request)
        except (OSError, http.client.HTTPException):
            return None
        finally:
            client.connection.close()
        is_answer = reply.status == 200 and ("result" in reply.json or reply.json["error"]["code"] == -32003)
        return reply.json if is_answer else None

    def during(self, event, count=30):
        """Lets `count` payments go, and has the event happen among them."""
        before = len(self.signed)
        self.gate.release(count)
        eventually(lambda: len(self.signed) >= before + 3)
        event()
        eventually(lambda: len(self.signed) == before + count)

    def finish(self):
        self.gate.release(10_000)
        for client in self.clients:
            client.result()
        return self.signed

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.gate.release(8)
        self.pool.shutdown()


def assert_journalled(wallet, signed):
    entries = wallet.json("journal", "list")
    journalled = {entry["hash"] for entry in entries if (entry["action"], entry["outcome"]) == ("eth.sign", "signed")}
    assert {"0x" + keccak(hexstr=raw).hex() for raw in signed} == journalled
    wallet.run("journal", "verify")


def test_a_key_made_on_either_signs_on_both_and_no_address_is_given_twice(pair, serve):
    token = grant(pair[0], room_for(100), rule("keys.create", keys=["new-*"]), rule("addresses.derive", keys=["new-*"]))
    servers = [serve(wallet) for wallet in pair]
    for number, server in enumerate(servers):
        address = server.client(token).post("/v1/keys", {"name": f"new-{number}", "hd": True}).json["ethereumAddress"]
        for signer in servers:
            assert (
                Account.recover_transaction(signer.client(token).result("eth_signTransaction", payment(address, 0)))
                == address
            )

    def next_address(number):
        reply = servers[number % 2].client(token).post("/v1/keys/new-0/addresses", {"chain": "ethereum"}).json
        return reply["index"], reply["addresses"][0]

    with ThreadPoolExecutor(8) as pool:
        given = sorted(pool.map(next_address, range(40)))
    assert given == list(enumerate(pair[1].run("eth", "address", "new-0", "--count", 41).lines))[1:]


def test_windows_by_subject_a_shared_limit_and_a_list_are_the_same_on_both(pair, serve):
    terms = {"to": ["list:payees"], "limit": {"amount": str(7 * COST), "per": "24h", "by": "subject"}}
    shared = {"name": "all", "rules": ["*"], "count": 18, "per": "24h"}
    token = grant(pair[0])
    pair[0].run("address-list", "set", "payees", input=PAYEE)
    pair[1].run("policy", "set", input={"limits": [shared], "rules": [rule("ethereum.transfer", **terms)]})
    servers, nonces = [serve(wallet) for wallet in pair], itertools.count()

    def reason(machine, subject):
        request = call("eth_signTransaction", payment(pair[0].address, next(nonces)))
        reply = servers[machine % 2].client(token).rpc(request, headers={"Coffer-Subject": subject})
        return reply["error"]["data"]["reason"] if "error" in reply else None

    with ThreadPoolExecutor(8) as pool:
        for subject, room in ("alice", 7), ("bob", 7), ("carol", 4):
            reasons = list(pool.map(reason, range(12), [subject] * 12))
            assert (reasons.count(None), reasons.count("limit")) == (room, 12 - room)
    pair[1].run("address-list", "remove", "payees", input=PAYEE)
    assert [reason(machine, "dave") for machine in range(2)] == ["noRule"] * 2
    pair[0].run("verify")


def test_a_limit_holds_exactly_through_a_kill_a_restart_and_a_rotation(pair, database, serve):
    pair[0].new_key("tree", "--hd")
    others = [rule(kind, keys=["tree", "new-*"]) for kind in ("addresses.derive", "keys.create", "ethereum.message")]
    token = grant(pair[0], room_for(150), *others)
    servers = [serve(wallet) for wallet in pair]

    def kill_one():
        servers[0].close()
        servers[0] = serve(pair[0])

    def restart_database():
        database.do("stop")
        for server in servers:
            eventually(lambda server=server: server.client().get("/healthcheck").status == 503)
            assert server.client().get("/upcheck").status == 200
            assert (
                b'"result"'
                not in server.client(token).post("/", call("eth_signTransaction", payment(pair[0].address, 10**6))).body
            )
        database.do("start")
        for server in servers:
            eventually(lambda server=server: server.client().get("/healthcheck").status == 200)

    def use_both():
        for maker, signer in (servers, servers[::-1]):
            given.extend(maker.client(token).post("/v1/keys/tree/addresses", {"chain": "bitcoin"}).json["addresses"])
            address = maker.client(token).post("/v1/keys", {"name": f"new-{len(given)}"}).json["ethereumAddress"]
            signature = signer.client(token).result("eth_sign", address, "0x00")
            assert Account.recover_message(encode_defunct(b"\0"), signature=signature) == address

    given = []
    rotations = [lambda wallet=wallet: wallet.run("enclave", "rotate") for wallet in pair]
    with Load(servers, token, pair[0].address) as load:
        for event in (kill_one, restart_database, *rotations):
            load.during(event)
            use_both()
        signed = load.finish()
    assert len(set(given)) == 8
    assert len(set(signed)) == len(signed) == 150
    assert_journalled(pair[1], signed)
    for wallet in pair:
        wallet.run("verify")


def test_promoting_a_synchronous_standby_loses_nothing(make_wallet, make_cluster, serve):
    primary = make_cluster()
    primary.set("synchronous_standby_names", "*")
    standby = make_cluster(primary)
    eventually(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync")
    wallet = make_wallet("--keychain", uri(primary, standby))
    address, token = wallet.new_key("hot")["ethereumAddress"], grant(wallet, room_for(80))

    def fail_over():
        primary.do("stop")
        standby.do("promote")
        assert "none is connected" in wallet.run("doctor", code=1).text
        standby.set("synchronous_standby_names", "")

    with Load([serve(wallet)], token, address) as load:
        load.during(fail_over, count=60)
        signed = load.finish()
    assert len(signed) == 80
    assert_journalled(wallet, signed)


def test_nonces_for_one_account_are_distinct_across_machines(pair, serve):
    node = Node()
    node.fund(pair[0].address)
    token = grant(pair[0], rule("ethereum.transfer"))
    servers = [serve(wallet, "--upstream", node.url) for wallet in pair]

    def send(number):
        return (
            servers[number % 2]
            .client(token)
            .result("eth_sendTransaction", {"from": pair[0].address, "to": PAYEE, "value": 1})
        )

    with ThreadPoolExecutor(6) as pool:
        hashes = list(pool.map(send, range(12)))
    node.close()
    assert sorted(node.web3.eth.get_transaction(digest).nonce for digest in hashes) == list(range(12))


def test_a_machine_signs_only_between_its_approval_and_its_retirement(make_wallet, database, serve):
    first = make_wallet("--keychain", uri(database))
    address, token = first.new_key("hot")["ethereumAddress"], grant(first, room_for(10))
    second, enclave_key = joined(make_wallet, first, uri(database))
    assert enclave_key in second.fails(5, "eth", "sign", input=payment(address, 0))
    assert enclave_key in first.run("enclave", "approve", enclave_key, "--dry-run").text
    second.fails(5, "eth", "sign", input=payment(address, 0))

    assert "1 key" in first.run("enclave", "approve", enclave_key).stderr
    client = serve(second).client(token)
    client.result("eth_signTransaction", payment(address, 0))
    first.run("enclave", "retire", enclave_key)
    assert b'"result"' not in client.post("/", call("eth_signTransaction", payment(address, 1))).body
    assert "retired" in second.fails(5, "eth", "sign", input=payment(address, 1))
    assert (
        database.sql(
            f"SELECT count(*) FROM coffer_item WHERE service = 'coffer.key' AND position('{enclave_key}' IN data) > 0"
        )
        == "0"
    )


def test_retiring_a_key_that_its_machine_has_rotated_from_fails_and_names_the_present_one(make_wallet, database):
    first = make_wallet("--keychain", uri(database))
    address = first.new_key("hot")["ethereumAddress"]
    second, oldest = joined(make_wallet, first, uri(database))
    first.run("enclave", "approve", oldest)
    _, present = (second.json("enclave", "rotate")["id"] for _ in range(2))
    assert f"coffer enclave retire {present}" in first.fails(4, "enclave", "retire", oldest)
    listed = [(key["id"] == present, key["host"], key["thisMachine"]) for key in second.json("enclave", "list")]
    assert listed == [(False, socket.gethostname(), False), (False, None, False), (True, socket.gethostname(), True)]

    first.run("enclave", "retire", present)
    second.fails(5, "eth", "sign", input=payment(address, 0))
    head = first.run("journal", "head").text
    for each in (oldest, present):
        assert "already retired; nothing changed" in first.run("enclave", "retire", each).text
    assert first.run("journal", "head").text == head


@pytest.mark.parametrize("which", [0, 1], ids=["by its old key", "by its new key"])
def test_a_machine_that_is_retired_while_it_rotates_stops(make_wallet, database, which):
    first = make_wallet("--keychain", uri(database))
    address = first.new_key("hot")["ethereumAddress"]
    second, enclave_key = joined(make_wallet, first, uri(database))
    first.run("enclave", "approve", enclave_key)
    with second.start("enclave", "rotate", env=shim(stop_at_text='"previous"')) as rotation:
        assert os.WIFSTOPPED(os.waitpid(rotation.pid, os.WUNTRACED)[1])
        try:
            both = [key["id"] for key in first.json("enclave", "list")[2:]]
            assert first.json("enclave", "retire", both[which])["retired"] == both
        finally:
            rotation.send_signal(signal.SIGCONT)
        assert b"was retired" in rotation.communicate()[1]
    second.fails(5, "eth", "sign", input=payment(address, 0))


def test_no_machine_is_approved_while_the_journal_cannot_be_written(make_wallet, database):
    first = make_wallet("--keychain", uri(database))
    second, enclave_key = joined(make_wallet, first, uri(database))
    database.sql("REVOKE INSERT ON coffer_entry FROM coffer")
    assert "nothing was changed" in first.fails(1, "enclave", "approve", enclave_key)
    assert len(first.json("enclave", "list")) == 2
    second.fails(5, "status")


def test_a_request_to_join_cannot_be_swapped_for_another_key(make_wallet, database):
    first = make_wallet("--keychain", uri(database))
    (_, honest), (_, other) = (joined(make_wallet, first, uri(database)) for _ in range(2))
    database.sql(
        f"UPDATE coffer_item SET data = (SELECT data FROM coffer_item WHERE account = '{other}') "
        f"WHERE account = '{honest}'"
    )
    first.fails(7, "enclave", "approve", honest)
    assert len(first.json("enclave", "list")) == 2


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE coffer_item SET data = set_byte(data, 200, get_byte(data, 200) # 1) WHERE account = 'hot@1'",
        "UPDATE coffer_item SET data = (SELECT data FROM coffer_item WHERE account = 'cold@1') WHERE account = 'hot@1'",
        "UPDATE coffer_item SET data = (SELECT data FROM coffer_item WHERE account = 'hot@1' AND wallet <> '{id}')",
        "UPDATE coffer_item SET data = set_byte(data, 150, get_byte(data, 150) # 1) WHERE account = 'manifest'",
        "UPDATE coffer_entry SET data = set_byte(data, 150, get_byte(data, 150) # 1)",
    ],
    ids=["changed", "swapped", "planted", "manifest", "journal"],
)
def test_rows_changed_by_sql_are_damage_and_never_a_signature(make_wallet, database, serve, statement):
    wallet = make_wallet("--keychain", uri(database))
    make_wallet("--keychain", uri(database)).new_key("hot")
    wallet.new_key("cold")
    address, token = wallet.new_key("hot")["ethereumAddress"], grant(wallet, room_for(10))
    client = serve(wallet).client(token)
    client.result("eth_signTransaction", payment(address, 0))
    database.sql(statement.format(id=wallet.json("status")["walletId"]))
    body = client.post("/", call("eth_signTransaction", payment(address, 1))).body
    assert b"damaged" in body
    assert b'"result"' not in body
    wallet.fails(7, "eth", "sign", input=payment(address, 1))


def test_a_key_that_is_put_back_by_sql_after_a_rotation_or_its_deletion_is_damage(make_wallet, database):
    wallet = make_wallet("--keychain", uri(database))
    address, _ = (wallet.new_key(name)["ethereumAddress"] for name in ("hot", "gone"))
    database.sql("CREATE TABLE old AS SELECT * FROM coffer_item WHERE service = 'coffer.key'")
    wallet.run("key", "disable", "gone")
    wallet.run("key", "delete", "gone", "--confirm", "gone", "--no-backup")
    wallet.run("enclave", "rotate")
    database.sql("DELETE FROM coffer_item WHERE service = 'coffer.key'", "INSERT INTO coffer_item TABLE old")
    wallet.fails(7, "eth", "sign", input=payment(address, 0))
    wallet.fails(7, "eth", "sign-message", "--key", "gone", input="hello")


def test_an_old_manifest_revives_no_client_even_on_a_machine_that_missed_the_revocation(pair, database, serve):
    token = grant(pair[0], room_for(10), rule("keys.create", keys=["new-*"]), rule("addresses.derive"))
    requests = [
        ("POST", "/", call("eth_signTransaction", payment(pair[0].address, 1))),
        ("POST", "/", call("eth_accounts")),
        ("POST", "/", call("web3_clientVersion")),
        ("GET", "/v1/keys"),
        ("POST", "/v1/keys", {"name": "new-1"}),
        ("POST", "/v1/keys/hot/addresses", {"chain": "ethereum", "index": 0}),
    ]
    # A process remembers what it has found out, so each request goes to one of its own.
    servers = [serve(pair[1]) for _ in range(len(requests) + 1)]
    watched, *clients = (server.client(token) for server in servers)
    manifest = database.sql("SELECT encode(data, 'hex') FROM coffer_item WHERE account = 'manifest'")
    # Held still, the second machine cannot look at the new manifest for its health check.
    for server in servers:
        server.process.send_signal(signal.SIGSTOP)
    pair[0].run("client", "revoke", "app")
    database.sql(f"UPDATE coffer_item SET data = decode('{manifest}', 'hex') WHERE account = 'manifest'")
    for server in servers:
        server.process.send_signal(signal.SIGCONT)
    for client, request in zip(clients, requests, strict=True):
        assert b"damaged" in client.request(*request).body, request
    assert watched.get("/healthcheck").status == 503
    for wallet in pair:
        for command in ("status", "verify", "client add other", "enclave rotate"):
            wallet.fails(7, *command.split())
        wallet.fails(7, "eth", "sign", input=payment(pair[0].address, 1))

    pair[1].run("repin", "--generation", pair[1].fails(7, "status").split("generation ")[1].split(",")[0])
    assert watched.get("/healthcheck").status == 200
    assert [each["name"] for each in pair[0].json("key", "list")] == ["hot"]


def test_a_revocation_reaches_the_other_machine_by_its_next_request(pair, serve):
    client = serve(pair[1]).client(grant(pair[0], room_for(10)))
    client.result("eth_accounts")
    pair[0].run("client", "revoke", "app")
    assert client.post("/", call("eth_accounts")).status == 401


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM coffer_entry",
        "UPDATE coffer_entry SET data = replace(encode(data, 'escape'), '1000', '0001')::bytea",
    ],
)
def test_a_journal_entry_changed_or_taken_from_the_middle_reopens_no_limit(make_wallet, database, serve, statement):
    wallet = make_wallet("--keychain", uri(database))
    address, token = wallet.new_key("hot")["ethereumAddress"], grant(wallet, room_for(3))
    running = serve(wallet)
    for nonce in range(3):
        running.client(token).result("eth_signTransaction", payment(address, nonce))
    database.sql(f"{statement} WHERE sequence = (SELECT max(sequence) - 1 FROM coffer_entry)")
    assert b'"result"' not in running.client(token).post("/", call("eth_signTransaction", payment(address, 3))).body
    assert wallet.run(
        "policy", "test", "--client", "app", "--key", "hot", input=payment(address, 3), code=None
    ).code in (4, 7)
    wallet.fails(7, "journal", "verify")
    fresh = serve(wallet).client(token)
    assert b"damaged" in fresh.post("/", call("eth_signTransaction", payment(address, 3))).body
    assert fresh.get("/healthcheck").status == 503


def test_a_restored_database_is_refused_until_an_operator_accepts_it(pair, database):
    tables = ("coffer_item", "coffer_entry", "coffer_tag")
    pair[1].run("status")
    database.sql(*(f"CREATE TABLE old_{table} AS TABLE {table}" for table in tables))
    pair[0].run("key", "disable", "hot")
    pair[1].fails(4, "eth", "sign", input=payment(pair[0].address, 0))
    database.sql(*(f"TRUNCATE {table}; INSERT INTO {table} TABLE old_{table}" for table in tables))
    generation = pair[1].fails(7, "status").split("generation ")[1].split(",")[0]
    pair[0].fails(4, "repin", "--generation", int(generation) + 1)
    assert "disable keys" in pair[0].run("repin", "--generation", generation).stderr
    pair[1].fails(7, "eth", "sign", input=payment(pair[0].address, 0))
    pair[1].run("repin", "--journal")
    for wallet in pair:
        wallet.run("eth", "sign", input=payment(pair[0].address, 0))
        wallet.run("verify")


def test_a_wallet_moves_from_sqlite_by_backup_and_restore(wallet, database):
    wallet.new_key("tree", "--hd")
    address = wallet.run("eth", "address", "tree", "--index", 5).text
    signed, keys = wallet.run("eth", "sign", input=payment(address, 0)).text, wallet.json("key", "list")
    wallet.run("backup", "backup.json")
    restore = (
        "restore",
        "backup.json",
        "--recovery-file",
        wallet.recovery_file,
        "--keychain",
        uri(database),
        "--kdf-cost",
        "low",
    )
    wallet.env["COFFER_WALLET"] = "moved"
    wallet.run(*restore)
    wallet.fails(6, *restore, "--wallet", "moved-again")
    assert (wallet.run("eth", "sign", input=payment(address, 0)).text, wallet.json("key", "list")) == (signed, keys)
    wallet.run("verify")


def test_unsafe_settings_are_warned_of_and_the_password_is_never_printed(make_wallet, database):
    database.set("fsync", "off")
    wallet = make_wallet(init=False)
    results = [wallet.run("init", "--no-recovery", "--kdf-cost", "low", "--keychain", uri(database))]
    results += [wallet.run("status"), wallet.run("doctor", code=None)]
    assert all("fsync" in result.text + result.stderr for result in results)
    database.do("stop")
    results += [wallet.run("status", code=1), wallet.run("doctor", code=None)]
    assert not any(PASSWORD in result.text + result.stderr for result in results)


def test_an_unfinished_restore_never_erases_a_wallet_that_another_machine_has_taken_up(wallet, make_wallet, database):
    wallet.run("backup", "backup.json")
    wallet_id = wallet.json("status")["walletId"]
    restore = ("restore", "backup.json", "--recovery-file", wallet.recovery_file, "--keychain", uri(database))
    restore += ("--kdf-cost", "low", "--wallet", "stopped")
    for number in itertools.count(1):
        wallet.run(*restore, code=-9, env=shim(kill_at=number))
        if database.sql("SELECT to_regclass('coffer_item')") and database.sql("SELECT 1 FROM coffer_item"):
            break
    other = make_wallet(init=False)
    other.run("join", "--keychain", uri(database), "--wallet-id", wallet_id, "--kdf-cost", "low")
    other.run("recover", "--recovery-file", wallet.recovery_file)
    address = other.new_key("hot")["ethereumAddress"]
    wallet.fails(6, *restore)
    other.run("eth", "sign", input=payment(address, 0))


def test_two_machines_that_replace_the_recovery_key_at_once_leave_one(make_wallet, database):
    first = make_wallet("--keychain", uri(database))
    second, enclave_key = joined(make_wallet, first, uri(database))
    first.run("enclave", "approve", enclave_key)
    # The first machine is held where it would switch, with its recovery key already active.
    with first.start(
        "enclave", "rotate", "--recovery-out", "first.pem", env=shim(stop_at_text='"previous"')
    ) as rotation:
        assert os.WIFSTOPPED(os.waitpid(rotation.pid, os.WUNTRACED)[1])
        second.run("enclave", "rotate", "--recovery-out", "second.pem")
        rotation.send_signal(signal.SIGCONT)
        assert b"opens nothing" in rotation.communicate()[1]
    first.run("recover", "--recovery-file", second.home / "second.pem")


def test_an_answer_that_ends_in_a_full_tls_record_is_read_to_its_end(database, make_wallet):
    with TLSProxy(database) as proxy:
        wallet = make_wallet("--keychain", uri(proxy) + "?sslmode=require")
        wallet.run("key", "new", "deposit", "--count", 40)
        assert len(wallet.json("key", "list")) == 40
        assert proxy.full_records > 0
