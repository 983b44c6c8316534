"""`Idempotency-Key` on the routes that sign and create, and the records that it leaves."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from eth_account import Account
from eth_keys import keys

from support import bitcoin
from support.ethereum import ADDRESS, KEY, RECIPIENT, WORDS, hd_account, signed_by_peer, transfer
from support.server import call, grant, rule

FROM = {"from": ADDRESS}
COST = 1 + 21000 * 30 * 10**9


def key(text):
    return {"Idempotency-Key": text}


def signing(id=1, **changes):
    return call("eth_signTransaction", transfer(**changes) | FROM, id=id)


def signatures(wallet):
    return [each for each in wallet.json("journal", "list", "--client", "app") if each["outcome"] == "signed"]


def room_for(count, clients=("app",)):
    limit = {"amount": str(count * COST), "per": "24h"}
    return rule("ethereum.transfer", clients=clients, chainIds=[1], to=[RECIPIENT], limit=limit)


@pytest.fixture
def token(wallet):
    wallet.import_key("hot", KEY)
    return grant(wallet, room_for(100, ["app", "other"]))


def test_a_repeat_in_any_spelling_gives_the_first_result_also_after_a_kill(serve, server, app, wallet, token):
    first = app.post("/", signing(), headers=key('order "17"'))
    assert first.json["result"] == signed_by_peer(transfer())
    server.close()

    respelled = signing(
        id="b", value="0x1", type="0x2", chainId=None, input="0x", to=RECIPIENT.upper().replace("X", "x")
    )
    again = serve(wallet, "--chain-id", 1).client(token).post("/geth", respelled, headers=key(r'"order \"17\""'))
    assert (again.json["id"], again.json["result"]["raw"]) == ("b", first.json["result"])
    assert again.headers["Coffer-Request"] == first.headers["Coffer-Request"]
    assert [each["request"] for each in signatures(wallet)] == [first.headers["Coffer-Request"]]


def test_a_key_that_was_used_for_another_request_is_a_conflict_but_only_for_its_own_client(server, app, wallet):
    app.rpc(signing(), headers=key("k"))
    for body in (signing(value=2), signing(nonce=1), signing(gas=21001), call("eth_sign", ADDRESS, "0x00")):
        error = app.rpc(body, headers=key("k"))["error"]
        assert (error["code"], error["data"]["code"]) == (-32602, "conflict")
    for_another = app.rpc(signing(), headers=key("k") | {"Coffer-Subject": "customer-7"})
    assert for_another["error"]["data"]["code"] == "conflict"
    reply = app.post("/v1/keys", {"name": "new"}, headers=key("k"))
    assert (reply.status, reply.json["error"]["code"]) == (422, "conflict")

    other = server.client(wallet.run("client", "add", "other").text)
    assert other.rpc(signing(value=2), headers=key("k"))["result"] == signed_by_peer(transfer(value=2))


def test_a_key_whose_request_was_refused_is_judged_as_new(app):
    assert app.rpc(signing(value=10**30), headers=key("k"))["error"]["code"] == -32003
    assert app.rpc(signing(), headers=key("k"))["result"] == signed_by_peer(transfer())


def test_duplicates_on_two_servers_at_once_all_get_the_one_signature_that_the_limit_has_room_for(serve, wallet, token):
    wallet.run("policy", "set", input={"rules": [room_for(1)]})
    servers = [serve(wallet), serve(wallet)]
    with ThreadPoolExecutor(16) as pool:
        replies = list(
            pool.map(lambda n: servers[n % 2].client(token).post("/", signing(), headers=key("k")), range(16))
        )
    assert {each.json["result"] for each in replies} == {signed_by_peer(transfer())}
    assert len({each.headers["Coffer-Request"] for each in replies}) == len(signatures(wallet)) == 1


def test_in_a_batch_the_key_covers_each_call_by_its_position(app, wallet):
    first = app.post("/", [signing(nonce=0), signing(nonce=1, value=10**30), signing(nonce=2)], headers=key("k"))
    assert "Coffer-Request" not in first.headers
    again = app.rpc([signing(nonce=0), signing(nonce=1), signing(nonce=3)], headers=key("k"))
    assert [each.get("result") for each in again] == [signed_by_peer(transfer(nonce=n)) for n in (0, 1)] + [None]
    assert again[2]["error"]["data"]["code"] == "conflict"
    assert len(signatures(wallet)) == len(app.get("/v1/requests?idempotencyKey=k").json["requests"]) == 3


def test_a_key_must_be_short_printable_ascii(app, wallet):
    for text in ("", '""', "k" * 256, "é", "a\tb"):
        assert app.post("/", signing(), headers=key(text)).status == 400
    assert signatures(wallet) == []
    assert "result" in app.rpc(signing(), headers=key("k" * 255))


def test_a_retry_gives_the_same_key_addresses_psbt_and_digest(serve, wallet):
    wallet.import_key("hot", WORDS)
    wallet.import_key("coins", bitcoin.WORDS)
    wallet.import_key("lone", KEY)
    limit = {"amount": "0.001 btc", "per": "24h"}
    rules = [rule("keys.create", keys=["new-*"]), rule("addresses.derive"), rule("digest", keys=["lone"])]
    token = grant(wallet, *rules, rule("bitcoin.spend", keys=["coins"], network="mainnet", limit=limit))
    servers, asked = [serve(wallet), serve(wallet)], []

    def once(path, body):
        asked.append((path, body))
        with ThreadPoolExecutor(6) as pool:
            headers = key(path + str(len(str(body))))
            replies = list(pool.map(lambda n: servers[n % 2].client(token).post(path, body, headers=headers), range(6)))
        replies.append(servers[0].client(token).post(path, body, headers=headers))
        assert len({(each.status, each.body, each.headers["Coffer-Request"]) for each in replies}) == 1
        assert replies[0].status == 200, replies[0].text
        return replies[0]

    assert once("/v1/keys", {"name": "new-1"}).json == wallet.json("key", "show", "new-1")
    assert servers[0].client(token).post("/v1/keys", {"name": "new-1"}, headers=key("another")).status == 409

    given = once("/v1/keys/hot/addresses", {"chain": "ethereum", "count": 2}).json
    assert given["addresses"] == [hd_account(given["index"] + n).address for n in range(2)]
    given = once("/v1/keys/hot/addresses", {"chain": "bitcoin"}).json
    assert given["addresses"] == wallet.run("btc", "address", "hot", "--index", given["index"]).lines

    spend = bitcoin.payment(bitcoin.plain("p2tr"))
    signed = once("/v1/bitcoin/sign", {"key": "coins", "psbt": spend.base64(), "finalize": True}).json
    assert spend.is_accepted(signed["transaction"])
    assert signed["txid"] == bitcoin.Transaction.parse(bytes.fromhex(signed["transaction"])).txid().hex()

    private = keys.PrivateKey(Account.from_key(KEY).key)
    text = once(f"/api/v1/eth1/sign/{private.public_key}", {"data": "0x01"}).text
    assert text[:130] == str(private.sign_msg(b"\1"))[:130]
    assert len(signatures(wallet)) == 2

    wallet.run("freeze")
    for path, body in asked:
        reply = servers[0].client(token).post(path, body, headers=key(path + str(len(str(body)))))
        assert (reply.status, reply.json["error"]["reason"]) == (403, "frozen")


def test_a_kept_signature_waits_out_a_freeze(app, wallet):
    first = app.rpc(signing(), headers=key("k"))
    wallet.run("freeze")
    assert app.rpc(signing(), headers=key("k"))["error"]["data"]["reason"] == "frozen"
    wallet.run("unfreeze")
    assert app.rpc(signing(), headers=key("k")) == first


def test_requests_are_listed_newest_first_in_pages_and_each_client_sees_only_its_own(server, app, wallet):
    ids = [app.post("/", signing(nonce=n), headers=key(f"k{n}")).headers["Coffer-Request"] for n in range(5)]
    assert "Coffer-Request" not in app.post("/", signing(nonce=5)).headers
    other = server.client(wallet.run("client", "add", "other").text)
    foreign = other.post("/", signing(nonce=0), headers=key("k0")).headers["Coffer-Request"]

    def listed(query):
        page = app.get(f"/v1/requests?{query}").json
        return [each["id"] for each in page["requests"]], page["next"]

    first, cursor = listed("limit=3")
    assert (first, listed(f"limit=2&cursor={cursor}")) == (ids[:1:-1], (ids[1::-1], None))
    shown = app.get(f"/v1/requests/{ids[0]}").json
    digest = Account.sign_transaction(transfer(), KEY).hash.to_0x_hex()
    expected = {
        "state": "signed",
        "client": "app",
        "key": "hot",
        "idempotencyKey": "k0",
        "hashes": [digest],
        "nonce": 0,
    }
    assert shown | expected == shown
    assert listed("idempotencyKey=k0") == listed(f"hash={digest}&state=signed") == ([ids[0]], None)
    assert listed("state=failed") == listed("idempotencyKey=k") == ([], None)
    assert app.get(f"/v1/requests/{foreign}").status == app.get("/v1/requests/none").status == 404
    for query in ("idempotency_key=k0", "state=paid", "cursor=x", "limit=0", "state=sent&state=mined"):
        assert app.get(f"/v1/requests?{query}").status == 400

    assert [each["id"] for each in wallet.json("request", "list", "--state", "signed")] == [foreign, *ids[::-1]]
    assert wallet.json("request", "show", ids[0]) == shown
    assert digest in wallet.run("request", "show", ids[0]).text
    assert "coffer request list" in wallet.fails(6, "request", "show", "0" * 32)
    assert "is signed" in wallet.fails(6, "request", "cancel", ids[0])


def test_the_store_holds_no_kept_signature_in_the_clear_and_verify_finds_a_key_that_it_lost(server, app, wallet):
    app.rpc(signing(), headers=key("k"))
    server.stop()
    r = Account.sign_transaction(transfer(), KEY).r.to_bytes(32)
    with contextlib.closing(sqlite3.connect(wallet.path / "journal.sqlite")) as database:
        stored = b"".join(data for (data,) in database.execute("SELECT data FROM entry"))
        assert b'"result"' in stored
        assert r not in stored
        assert r.hex().encode() not in stored
        wallet.run("verify")
        # The key's longer tags only list its request.
        assert database.execute("DELETE FROM tag WHERE substr(tag, 1, 1) = x'16' AND length(tag) = 21").rowcount == 1
        database.commit()
    result = wallet.run("verify", code=7)
    assert "could be paid again" in result.text + result.stderr
