"""Payments that wait for people: approve, then repeat, and each way around that."""

import contextlib
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from eth_abi import encode
from eth_account import Account
from eth_account.messages import encode_defunct, encode_typed_data
from eth_utils import function_signature_to_4byte_selector as selector

from support import bitcoin
from support.bitcoin import Input, Output, Spend, plain
from support.chain import Chain
from support.ethereum import ADDRESS, KEY, RECIPIENT, signed_by_peer, transfer
from support.people import approve, payouts, person, ssh_keygen, waiting
from support.postgres import Cluster, uri
from support.server import call, eventually, grant, rule

ETHER, GWEI = 10**18, 10**9
OTHER = "0x" + "36" * 20
TWO = {"by": ["treasury-*"], "quorum": 2}
ONE = {"by": ["treasury-*"]}


def payment(ether=2, **changes):
    return transfer(value=int(ether * ETHER), **changes)


def answer(client, transaction, **options):
    return client.rpc(call("eth_signTransaction", transaction | {"from": ADDRESS}), **options)


def held(client, transaction, **options):
    """The id under which a transaction waits."""
    refusal = answer(client, transaction, **options)["error"]
    assert (refusal["code"], refusal["data"]["reason"]) == (-32003, "needsApproval"), refusal
    return refusal["data"]["request"]


def assert_signed(client, transaction, **options):
    assert answer(client, transaction, **options).get("result") == signed_by_peer(transaction)


def state(client, id):
    return client.get(f"/v1/requests/{id}").json["state"]


@pytest.fixture
def ann(hire):
    return hire("treasury-ann", "approver")


@pytest.fixture
def ben(hire):
    return hire("treasury-ben", "approver", "ecdsa")


@pytest.fixture
def rules(wallet, ann, ben):
    return lambda *rules: wallet.run("policy", "set", input={"rules": list(rules)})


@pytest.fixture
def guarded(rules):
    rules(payouts(approval=TWO | {"above": "1 ether"}))


def test_a_payment_goes_through_two_approvers_and_is_signed_once(wallet, app, ann, ben, guarded):
    assert_signed(app, payment(1))
    reply = app.post("/", call("eth_signTransaction", payment(nonce=1) | {"from": ADDRESS}))
    id = reply.headers["Coffer-Request"]
    assert held(app, payment(nonce=1)) == id
    assert "coffer_waiting_requests 1" in app.get("/metrics").text
    assert [each["id"] for each in ann.json("request", "list", "--state", "waiting")] == [id]

    request = ann.request(id)
    wallet_id = wallet.json("status")["walletId"]
    facts = [wallet_id, id, "the client app", "Key: hot", "Ethereum mainnet", f"Send 2 ether to {RECIPIENT}", ADDRESS]
    # Twice 21,000 gas at 30 gwei.
    for fact in [*facts, "Greatest fee: 0.00126 ether", f"Expires: {request['expires']}"]:
        assert fact in request["statement"]
    assert request["statement"] in ann.run("request", "show", id).text + "\n"

    assert ann.approve(id)["state"] == "waiting"
    assert held(app, payment(nonce=1)) == id
    assert ben.approve(id)["state"] == "approved"
    assert "coffer_waiting_requests 0" in app.get("/metrics").text
    assert_signed(app, payment(nonce=7, maxFeePerGas=60 * GWEI))
    signed = ann.request(id)
    assert (signed["state"], [each["user"] for each in signed["approvals"]]) == ("signed", [ann.name, ben.name])
    entry = wallet.json("journal", "list", "--hash", signed["hash"])[0]
    assert (entry["request"], entry["approvedBy"]) == (id, [ann.name, ben.name])
    assert held(app, payment(nonce=8)) != id
    assert ann.decide(id).status == 409
    wallet.run("verify")


def test_openssh_alone_verifies_what_the_journal_keeps(wallet, app, ann, ben, guarded):
    approve(held(app, payment()), ann, ben)
    for entry, user in zip(wallet.json("journal", "list", "--action", "request.approve"), (ann, ben), strict=True):
        signers = wallet.file("signers", f"{user.name} {user.public_key.read_text()}")
        options = ("-f", signers, "-I", entry["approver"], "-s", wallet.file("signature", entry["signature"]))
        ssh_keygen("-Y", "verify", "-n", "coffer-approve", *options, input=entry["statement"].encode())


def test_only_the_right_signature_of_a_named_user_counts(app, ann, ben, hire, guarded):
    id, other = held(app, payment()), held(app, payment(3))
    statement = ann.request(id)["statement"]
    for signature in [
        ann.sign(ann.request(other)["statement"]),
        ann.sign(statement, "coffer-reject"),
        ann.sign(statement, "file"),
        ann.sign(statement.replace("2 ether", "1 ether")),
        ben.sign(statement),
        "yes",
    ]:
        assert ann.decide(id, signature=signature).status == 403
    assert ann.decide(id, "reject", signature=ann.sign(statement)).status == 403
    assert ann.http.post(f"/v1/requests/{id}/approve", {}).status == 400
    for outsider in (hire("boss", "admin"), hire("treasury-vera", "viewer")):
        assert (outsider.decide(id).status, outsider.decide(id, "reject").status) == (403, 403)
    assert (ann.request(id)["approvals"], ann.request(id)["approvers"]) == ([], [ann.name, ben.name])
    assert held(app, payment()) == id


def test_one_user_counts_once_whichever_of_their_keys_signs(wallet, app, ann, ben, hire, guarded):
    spare = hire("spare", "viewer")
    wallet.run("user", "remove", "spare")
    ssh_keygen("-q", "-t", "ed25519", "-N", "", "-f", wallet.home / "second")
    keys = wallet.file("keys", spare.public_key.read_text() + (wallet.home / "second.pub").read_text())
    wallet.run("user", "add", "treasury-twice", "--role", "approver", "--ssh-key", keys)
    id = held(app, payment())
    for key in (spare.key, spare.key, wallet.home / "second"):
        request = wallet.json("request", "approve", id, "--ssh-key", key, "--yes")
    assert (request["state"], len(request["approvals"]), held(app, payment())) == ("waiting", 1, id)


def test_the_approval_of_a_removed_user_counts_no_more_even_if_they_come_back(wallet, app, ann, ben, hire, guarded):
    cat = hire("treasury-cat", "approver")
    id = held(app, payment())
    approve(id, ann, cat)
    wallet.run("user", "remove", cat.name)
    assert (state(app, id), held(app, payment())) == ("waiting", id)
    cat.join(wallet)
    assert held(app, payment()) == id
    approve(id, ben)
    assert_signed(app, payment())


def test_an_approval_covers_one_payment_of_one_client_within_its_fee(wallet, server, app, ann, ben, rules):
    rules(payouts(clients=["app", "desk"], chainIds=[1], approval=TWO))
    id = held(app, payment())
    approve(id, ann, ben)
    changes = [payment(to=OTHER), payment(3), payment(1), payment(maxFeePerGas=60 * GWEI + 1)]
    others = [held(app, each) for each in changes]
    others.append(held(server.client(wallet.run("client", "add", "desk").text), payment()))
    assert len({id, *others}) == 6
    assert [each["id"] for each in app.get("/v1/requests?state=waiting").json["requests"]] == others[3::-1]
    assert_signed(app, payment())
    # The twin with the higher fee stood for the same payment.
    assert [state(ann.http, each) for each in others] == ["waiting"] * 3 + ["expired", "waiting"]


def test_after_the_signature_only_its_replacements_pass(app, ann, ben, guarded):
    approve(held(app, payment()), ann, ben)
    assert_signed(app, payment(nonce=5))
    second = held(app, payment(nonce=6))
    held(app, payment(nonce=5, to=OTHER))
    approve(second, ann, ben)
    assert_signed(app, payment(nonce=5, maxFeePerGas=60 * GWEI))
    assert_signed(app, payment(0, nonce=5, to=ADDRESS))
    assert state(app, second) == "approved"
    assert_signed(app, payment(nonce=6))
    held(app, payment(nonce=5, maxFeePerGas=60 * GWEI + 1))


def test_the_rules_max_fee_is_the_fee_that_is_approved(app, ann, rules):
    rules(payouts(maxFee="0.01 ether", approval=ONE))
    assert "Greatest fee: 0.01 ether" in approve(held(app, payment()), ann)["statement"]
    assert_signed(app, payment(maxFeePerGas=400 * GWEI))


def test_a_payment_cut_into_pieces_uses_up_the_budget(wallet, app, ann, rules):
    rules(payouts(approval=ONE | {"above": {"amount": "3 ether", "per": "24h"}}))
    approve(held(app, payment(5)), ann)
    assert_signed(app, payment(5, nonce=9))
    for nonce in range(3):
        assert_signed(app, payment(1, nonce=nonce))
    assert_signed(app, payment(1, nonce=2, maxFeePerGas=40 * GWEI))
    held(app, payment(0.001, nonce=3))
    assert [each["remaining"] for each in wallet.json("policy", "usage") if each["measure"] == "unapproved"] == ["0"]


def burn(ether, **changes):
    """A payment of nothing, with a greatest fee of so much."""
    price = int(ether * ETHER) // 25_000
    return payment(0, gas=25_000, maxFeePerGas=price, maxPriorityFeePerGas=price, **changes)


BUDGET = ONE | {"above": {"amount": "1 ether", "per": "24h"}}


@pytest.mark.parametrize("terms", [{}, {"feeLimit": {"amount": "5 ether", "per": "24h", "by": "client"}}])
def test_a_budget_is_also_the_limit_on_fees(app, ann, rules, terms):
    rules(payouts(approval=BUDGET, **terms))
    for nonce in (0, 1):
        assert_signed(app, burn(0.5, nonce=nonce))
    for way in (burn(0.5, nonce=2), burn(0.75, nonce=1), burn(0.75, nonce=1, to=ADDRESS)):
        refusal = answer(app, way)["error"]
        assert refusal["data"]["reason"] == "limit" and '"feeLimit" of 1 ether per' in refusal["message"]


@pytest.mark.parametrize("limit", ["none", {"amount": "2 ether", "per": "24h"}])
def test_a_fee_limit_takes_the_budgets_place(app, ann, rules, limit):
    rules(payouts(approval=BUDGET, feeLimit=limit))
    for nonce in range(4):
        assert_signed(app, burn(0.5, nonce=nonce))


def test_an_approved_payment_can_be_cancelled_when_the_budget_is_used_up(app, ann, rules):
    rules(payouts(approval=BUDGET))
    assert_signed(app, payment(1, nonce=0))
    approve(held(app, payment(2)), ann)
    assert_signed(app, payment(2, nonce=1))
    assert_signed(app, payment(0, nonce=1, to=ADDRESS, maxFeePerGas=40 * GWEI))


def test_requests_at_once_share_one_budget_and_one_approval(server, token, app, ann, rules):
    rules(payouts(approval=ONE | {"above": {"amount": "3 ether", "per": "24h"}}))

    def race(nonces):
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda nonce: answer(server.client(token), payment(1, nonce=nonce)), nonces))
        [id] = {each["error"]["data"]["request"] for each in answers if "error" in each}
        return sum("result" in each for each in answers), id

    signed, id = race(range(16))
    approve(id, ann)
    again, next_id = race(range(16, 32))
    assert (signed, again, next_id != id) == (3, 1, True)


def test_a_request_that_passes_without_its_approval_is_closed(app, ann, rules):
    rules(payouts(approval=ONE | {"above": "1 ether"}))
    id = held(app, payment())
    rules(payouts(approval=ONE | {"above": "5 ether"}))
    assert_signed(app, payment())
    assert (state(app, id), ann.decide(id).status) == ("signed", 409)


def test_an_approved_request_is_judged_again(wallet, app, ann, ben, rules):
    rules(payouts(approval=ONE))
    assert answer(app, payment(101))["error"]["data"]["reason"] == "limit"
    id = held(app, payment())
    approve(id, ann)
    for terms, reason in [
        ({"to": [OTHER]}, "noRule"),
        ({"limit": {"amount": "1 ether", "per": "24h"}}, "limit"),
        ({"approval": TWO}, "needsApproval"),
        ({"approval": {"by": [ben.name]}}, "needsApproval"),
        ({"name": "renamed", "approval": TWO}, "needsApproval"),
    ]:
        rules(payouts(approval=ONE) | terms)
        assert answer(app, payment())["error"]["data"]["reason"] == reason
    approve(id, ben)
    wallet.run("freeze")
    assert answer(app, payment())["error"]["data"]["reason"] == "frozen"
    wallet.run("unfreeze")
    assert_signed(app, payment())


def test_one_rejection_ends_a_request_even_during_its_delay(app, ann, ben, rules):
    rules(payouts(approval=ONE | {"delay": "1h"}))
    id = held(app, payment())
    assert approve(id, ann)["notBefore"]
    refusal = answer(app, payment())["error"]["data"]
    assert (refusal["request"], 3300 < refusal["retryAfter"] <= 3600) == (id, True)
    rejected = ben.json("request", "reject", id, "--ssh-key", ben.key, "--yes")
    assert (rejected["state"], rejected["rejection"]["user"], ann.decide(id).status) == ("rejected", ben.name, 409)
    assert held(app, payment()) != id


def test_a_delay_ends_and_so_does_a_request(app, ann, rules):
    rules(payouts(approval=ONE | {"delay": "1s"}))
    approve(held(app, payment()), ann)
    eventually(lambda: "result" in answer(app, payment()))
    rules(payouts(approval=ONE | {"expires": "2s"}))
    unapproved, id = held(app, payment(4)), held(app, payment(3))
    assert ann.decide(id).status in (200, 409)
    eventually(lambda: state(app, id) == "expired")
    assert [each["id"] for each in app.get("/v1/requests?state=expired").json["requests"]] == [id, unapproved]
    assert (ann.decide(unapproved).status, held(app, payment(3)) != id) == (409, True)


def test_a_client_can_have_only_so_many_requests_waiting(app, ann, guarded):
    ids = [held(app, transfer(value=2 * ETHER + wei)) for wei in range(100)]
    assert answer(app, payment(3))["error"]["data"]["reason"] == "limit"
    assert held(app, payment()) == ids[0]
    assert [each["id"] for each in ann.json("request", "list", "--state", "waiting")] == ids[::-1]
    ann.decide(ids[0], "reject")
    held(app, payment(3))


def test_long_requests_come_in_short_pages_that_hold_them_all(wallet, server, ann, rules):
    # So long a request uses up its client's rate of refusals, so each has a client of its own.
    clients = [server.client(wallet.run("client", "add", f"app-{each}").text) for each in range(8)]
    rules(rule("ethereum.message", clients=["app-*"], approval=ONE))
    ask = call("eth_sign", ADDRESS, "0x" + "ff" * 400_000)
    ids = [client.rpc(ask)["error"]["data"]["request"] for client in clients]
    page = server.client(ann.token).get("/v1/requests?state=waiting").json
    assert (len(page["requests"]) < len(ids), bool(page["next"])) == (True, True)
    for search in ((), ("--state", "waiting")):
        assert [each["id"] for each in ann.json("request", "list", *search)] == ids[::-1]


def test_an_idempotency_key_follows_its_request_through_approval(app, ann, ben, guarded):
    keyed = {"headers": {"Idempotency-Key": "order-1"}}
    id = held(app, payment(), **keyed)
    approve(id, ann, ben)
    for _ in range(2):
        assert_signed(app, payment(), **keyed)
    [request] = app.get("/v1/requests?idempotencyKey=order-1").json["requests"]
    assert (request["id"], request["state"], len(request["approvals"])) == (id, "signed", 2)


def test_a_send_is_approved_and_then_sped_up_within_its_fee(wallet, serve, token, ann, ben, guarded):
    with contextlib.closing(Chain(ADDRESS)) as chain:
        app = serve(wallet, "--upstream", chain.url, "--poll-interval", 0.05, "--confirmations", 1).client(token)
        send = call("eth_sendTransaction", {"from": ADDRESS, "to": RECIPIENT, "value": 2 * ETHER})
        id = app.rpc(send)["error"]["data"]["request"]
        assert not chain.pool
        approve(id, ann, ben)
        assert app.post("/", send).headers["Coffer-Request"] == id
        assert state(app, id) == "sent"
        assert app.rpc(send)["error"]["data"]["request"] != id
        # Five rises of an eighth stay below twice the fee, and a sixth does not.
        assert [app.post(f"/v1/requests/{id}/speed-up", b"").status for _ in range(6)] == [200] * 5 + [403]
        assert app.post(f"/v1/requests/{id}/cancel", b"").status == 200
        chain.mine()
        eventually(lambda: state(app, id) == "cancelled")


# Stores that go back


def test_an_approval_outlives_a_kill_and_no_old_row_brings_it_back(
    wallet, serve, server, token, app, ann, ben, guarded
):
    id = held(app, payment())
    approve(id, ann, ben)
    server.close()
    with contextlib.closing(sqlite3.connect(wallet.path / "journal.sqlite")) as database:
        old = database.execute("SELECT * FROM tag").fetchall()
    server = serve(wallet, "--chain-id", 1)
    assert_signed(server.client(token), payment())
    server.close()
    with contextlib.closing(sqlite3.connect(wallet.path / "journal.sqlite")) as database, database:
        database.execute("DELETE FROM tag")
        database.executemany("INSERT INTO tag VALUES (?, ?)", old)
    app = serve(wallet, "--chain-id", 1).client(token)
    assert state(app, id) != "approved"
    assert held(app, payment(nonce=1)) != id


def test_a_journal_that_is_put_back_brings_back_no_approval(wallet, server, app, ann, ben, guarded):
    id = held(app, payment())
    approve(id, ann, ben)
    server.stop()
    saved = shutil.copytree(wallet.path, wallet.home / "saved")
    signing = ("eth", "sign", "--key", "hot", "--client", "app")
    assert wallet.run(*signing, input=payment()).text == signed_by_peer(payment())
    for path in wallet.path.glob("journal.sqlite*"):
        path.unlink()
    for path in saved.glob("journal.sqlite*"):
        shutil.copy(path, wallet.path)
    wallet.fails(7, *signing, input=payment(nonce=1))
    wallet.run("repin", "--journal")
    assert waiting(wallet, *signing, input=payment(nonce=1)) != id


def test_an_approval_outlives_a_checkpoint(wallet, app, ann, ben, guarded):
    id = held(app, payment())
    approve(id, ann)
    app.rpc([call("eth_signTransaction", transfer(nonce=each) | {"from": ADDRESS}, id=each) for each in range(1, 300)])
    wallet.run("request", "approve", id, "--ssh-key", ben.key, "--yes")
    assert wallet.run("eth", "sign", "--key", "hot", "--client", "app", input=payment()).text == signed_by_peer(
        payment()
    )


def test_two_machines_use_an_approval_once(make_wallet, serve):
    with contextlib.closing(Cluster()) as database:
        first, second = make_wallet("--keychain", uri(database)), make_wallet(init=False)
        first.import_key("hot", KEY)
        joining = ("--keychain", uri(database), "--wallet-id", first.json("status")["walletId"], "--kdf-cost", "low")
        first.run("enclave", "approve", second.run("join", *joining).text)
        ann = person(first, "treasury-ann", "approver")
        token = grant(first, payouts(approval=ONE))
        servers = [serve(each, "--chain-id", 1) for each in (first, second)]
        approve(held(servers[0].client(token), payment()), ann.use(servers[1]))
        with ThreadPoolExecutor(8) as pool:
            answers = pool.map(lambda nonce: answer(servers[nonce % 2].client(token), payment(nonce=nonce)), range(8))
            assert sum("result" in each for each in answers) == 1


# Bitcoin


def test_a_spend_is_approved_whichever_coins_pay_and_all_its_replacements_conflict(wallet, app, ann, ben, rules):
    wallet.import_key("seed", bitcoin.WORDS)
    limit = {"amount": "1 btc", "per": "24h"}
    rules(rule("bitcoin.spend", keys=["seed"], network="mainnet", limit=limit, approval=TWO | {"above": "0.0005 btc"}))
    a, b, c = (Input(plain(index=index)) for index in range(3))

    def spend(*coins, amount=60_000, fee=1_000):
        change = Output(plain(branch=1), 100_000 * len(coins) - amount - fee)
        made = Spend(list(coins), [Output(bitcoin.PAYEE, amount), change])
        reply = app.post("/v1/bitcoin/sign", {"key": "seed", "psbt": made.base64(), "finalize": True})
        if reply.status == 200:
            assert made.is_accepted(reply.json["transaction"])
            return "signed"
        assert (reply.status, reply.json["error"]["reason"]) == (403, "needsApproval")
        return reply.headers["Coffer-Request"]

    id = spend(c)
    for fact in ("Bitcoin mainnet", "0.0006 btc to", bitcoin.PAYEE.address(), "Greatest fee: 0.00002 btc"):
        assert fact in ann.request(id)["statement"]
    ann.approve(id)
    ben.approve(id)
    assert spend(c, amount=60_001) not in (id, "signed")
    assert [spend(a, b), spend(a, fee=2_000)] == ["signed"] * 2
    assert "signed" not in (spend(b), spend(c), spend(a, fee=2_001))


# Every kind of Ethereum request

TOKEN, SAFE = "0x" + "11" * 20, "0x" + "22" * 20
SWAP = "swap(uint256 amountIn,address[] path)"
PRICED = {"chainIds": [1], "feeLimit": "none"}


def typed(name, members, message, /, **domain):
    kinds = {"name": "string", "chainId": "uint256", "verifyingContract": "address"}
    types = {"EIP712Domain": [{"name": each, "type": kinds[each]} for each in domain]}
    types[name] = [dict(zip(("type", "name"), each.split(), strict=True)) for each in members.split(",")]
    return {"types": types, "primaryType": name, "domain": domain, "message": message}


def safe_batch(*ethers, nonce=0):
    packed = b"".join(
        b"\0" + bytes.fromhex(RECIPIENT[2:]) + encode(["uint", "uint"], [each * ETHER, 0]) for each in ethers
    )
    message = {"to": "0x40A2aCCbd92BCA938b02010E17A5b8929b49130D", "value": 0, "operation": 1, "nonce": nonce}
    message["data"] = "0x" + (selector("multiSend(bytes)") + encode(["bytes"], [packed])).hex()
    message |= dict.fromkeys(["safeTxGas", "baseGas", "gasPrice"], 0)
    message |= dict.fromkeys(["gasToken", "refundReceiver"], "0x" + "00" * 20)
    members = "address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,uint256 gasPrice,"
    members += "address gasToken,address refundReceiver,uint256 nonce"
    return typed("SafeTx", members, message, chainId=1, verifyingContract=SAFE)


def calling(signature, types, values):
    return transfer(to=TOKEN, value=0, gas=90_000, data="0x" + (selector(signature) + encode(types, values)).hex())


def test_every_kind_of_request_waits_and_shows_what_it_does(wallet, ann, rules):
    rules(
        rule("ethereum.token", token=TOKEN, to="any", approval=ONE | {"above": "999"}, **PRICED),
        rule("ethereum.call", to="any", functions=[SWAP], where="any", approval=ONE, **PRICED),
        rule("ethereum.deploy", approval=ONE, **PRICED),
        rule("ethereum.message", approval=ONE),
        rule("ethereum.typedData", chainIds=[1], to="any", primaryTypes=["Order"], where="any", approval=ONE),
        rule("ethereum.authorization", chainIds=[1], to=[TOKEN], approval=ONE),
        payouts(name="safe", via=[f"safe:{SAFE}"], approval=ONE | {"above": "2 ether"}),
    )
    order = typed("Order", "uint256 size", {"size": 77}, name="Desk", chainId=1, verifyingContract=TOKEN)
    cases = [
        (
            "sign",
            calling("transfer(address,uint256)", ["address", "uint"], [OTHER, 1000]),
            ["amount: 1000 units", f"recipient: {OTHER}"],
        ),
        ("sign", calling("swap(uint256,address[])", ["uint", "address[]"], [5, [OTHER]]), ["amountIn: 5", OTHER]),
        ("sign", transfer(to=None, gas=90_000, data="0x6080beef"), ["Deploy", "6080beef"]),
        ("sign-message", "I agree", ['"I agree"']),
        ("sign-typed-data", order, ["message.size: 77"]),
        # Each call is within the allowance, and together they are not.
        ("sign-typed-data", safe_batch(2, 1), [SAFE, "call 1: Send 2 ether", "call 2: Send 1 ether"]),
        ("sign-authorization", {"chainId": 1, "address": TOKEN, "nonce": 3}, ["full control", "nonce: 3"]),
    ]
    for command, request, facts in cases:
        signing = ("eth", command, "--key", "hot", "--client", "app")
        id = waiting(wallet, *signing, input=request)
        statement = ann.approve(id)["statement"]
        assert [fact for fact in facts if fact not in statement] == [], statement
        signed = wallet.run(*signing, input=request).text
        assert ann.request(id)["state"] == "signed"
        if command == "sign":
            assert signed == signed_by_peer(request)
        elif command != "sign-authorization":
            message = (
                encode_defunct(text=request) if command == "sign-message" else encode_typed_data(full_message=request)
            )
            assert Account.recover_message(message, signature=signed) == ADDRESS
    wallet.run("eth", "sign-typed-data", "--key", "hot", "--client", "app", input=safe_batch(1, 1, nonce=1))


def test_a_digest_and_a_clients_change_of_a_list_wait_too(wallet, app, ann, rules):
    wallet.run("address-list", "set", "payees", input=RECIPIENT)
    editing = {"name": "edit", "clients": ["app"], "allow": "lists.edit", "lists": ["payees"], "approval": ONE}
    rules(editing, rule("digest", approval=ONE))
    [public_key] = app.get("/api/v1/eth1/publicKeys").json
    for method, path, body, fact in [
        ("PATCH", "/v1/lists/payees", {"add": [OTHER]}, f"add: {OTHER}"),
        ("POST", f"/api/v1/eth1/sign/{public_key}", {"data": "0x01"}, "cannot read"),
    ]:
        id = app.request(method, path, body).json["error"]["request"]
        assert fact in ann.approve(id)["statement"]
        assert [app.request(method, path, body).status for _ in range(2)] == [200, 403]
    assert wallet.run("address-list", "show", "payees").lines == [RECIPIENT, OTHER]


# The policy's own checks


@pytest.mark.parametrize(
    ("approval", "cause"),
    [
        (TWO | {"quorum": 3}, "cannot be met"),
        ({"by": ["nobody"]}, "cannot be met"),
        ({"quorum": 1}, '"rules[0].approval.by"'),
        (ONE | {"quorum": 0}, "zero"),
        (ONE | {"above": None}, "null"),
        (ONE | {"above": "1 btc"}, "above"),
        (ONE | {"expires": "31d"}, "30d"),
        (ONE | {"delay": "24h"}, "expire first"),
        (ONE | {"qourum": 2}, "qourum"),
    ],
)
def test_an_approval_that_is_unclear_or_cannot_be_met_is_rejected(wallet, approval, cause):
    person(wallet, "treasury-ann", "approver")
    person(wallet, "treasury-ben", "admin")
    person(wallet, "treasury-vera", "viewer")
    wallet.run("user", "add", "treasury-keyless", "--role", "approver")
    assert cause in wallet.fails(3, "policy", "set", input={"rules": [payouts(approval=approval)]})


def test_the_last_approver_whom_a_rule_needs_stays(wallet, ann, guarded):
    assert "payouts" in wallet.fails(4, "user", "remove", ann.name)


def test_trying_the_policy_opens_no_request(wallet, guarded):
    error = wallet.run("--json", "policy", "test", "--client", "app", "--key", "hot", input=payment(), code=4).error
    assert (error["reason"], error["rule"], wallet.json("request", "list")) == ("needsApproval", "payouts", [])
