"""What the service tells the console about a request and a limit, and what it takes as a passkey's decision."""

import base64
import os
from datetime import datetime

import pytest
from cryptography.hazmat.primitives.asymmetric.ec import ECDSA
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from support.ethereum import ADDRESS, KEY, RECIPIENT, transfer
from support.passkeys import FAULTS, ORIGIN, Passkey, sha256
from support.people import payouts
from support.server import call, grant
from support.shim import shim

ETHER = 10**18
TOKEN = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"
APPROVAL = {"above": "1 ether", "by": ["*"]}


@pytest.fixture
def clock(wallet):
    path = wallet.file("clock", "")
    os.utime(path, (0, 0))
    return path


@pytest.fixture
def server(serve, wallet, clock):
    wallet.import_key("hot", KEY)
    return serve(wallet, "--public-url", ORIGIN, env=shim(clock=clock, elapsed=1))


def enrolled(wallet, server, name):
    """A new approver's passkey, and a connection with their token."""
    token, passkey = wallet.run("user", "add", name, "--role", "approver").text, Passkey(ORIGIN)
    assert passkey.enrol(server.client(), wallet.run("user", "invite", name).text).status == 200
    return passkey, server.client(token)


def pay(app, **terms):
    return app.result("eth_signTransaction", transfer(**terms) | {"from": ADDRESS})


def ask(app, **terms):
    return app.error("eth_signTransaction", transfer(**terms) | {"from": ADDRESS})["data"]["request"]


def test_only_a_sound_assertion_over_this_statement_by_the_users_own_passkey_decides(wallet, server):
    (passkey, alice), (bobs, _) = (enrolled(wallet, server, name) for name in ("alice", "bob"))
    app = server.client(grant(wallet, payouts(approval=APPROVAL)))
    id, other = ask(app, value=2 * ETHER), ask(app, value=3 * ETHER)
    statement, other_statement = (alice.get(f"/v1/requests/{each}").json["statement"] for each in (id, other))

    def decide(signature, id=id, decision="approve"):
        return alice.post(f"/v1/requests/{id}/{decision}", {"signature": signature})

    wrong = [(passkey.sign(statement, **changes), cause) for changes, cause in FAULTS] + [
        (passkey.sign(other_statement), "another challenge"),
        (passkey.sign(statement, "coffer-reject"), "another challenge"),
        (passkey.answer(server.client())["assertion"], "another challenge"),
        (bobs.sign(statement), "no key of"),
    ]
    for signature, cause in wrong:
        reply = decide(signature)
        assert reply.status == 403 and cause in reply.text, reply.text
    assert len(wallet.json("journal", "list", "--action", "request.approve", "--outcome", "refused")) == len(wrong)
    assert ask(app, value=2 * ETHER) == id

    signature = passkey.sign(statement, counter=5)
    assert decide(signature).json["state"] == "approved"
    (entry,) = wallet.json("journal", "list", "--action", "request.approve", "--outcome", "done")
    kept = {name: base64.urlsafe_b64decode(text + "==") for name, text in entry["signature"]["response"].items()}
    signed = kept["authenticatorData"] + sha256(kept["clientDataJSON"])
    load_pem_public_key(entry["userKey"]["publicKey"].encode()).verify(kept["signature"], signed, ECDSA(SHA256()))
    assert server.client().post("/v1/sign-in", {"assertion": signature}).status == 403
    assert "counter" in decide(passkey.sign(other_statement, counter=5), other).text
    assert (
        decide(passkey.sign(other_statement, "coffer-reject", counter=6), other, "reject").json["state"] == "rejected"
    )

    # The approval pays once. The same payment then has another statement, for which the old signature is of no use.
    pay(app, value=2 * ETHER)
    assert decide(signature).status == 409
    assert decide(signature, ask(app, nonce=1, value=2 * ETHER)).status == 403


def test_a_review_names_lists_and_real_earlier_payments_to_users_alone(wallet, server):
    _, alice = enrolled(wallet, server, "alice")
    wallet.run("address-list", "set", "customers", input=RECIPIENT)
    wallet.run("address-list", "set", "tokens", input=TOKEN)
    app = server.client(grant(wallet, payouts(approval=APPROVAL, chainIds=[137])))
    path = f"/v1/requests/{ask(app, chainId=137, value=2 * ETHER)}?review=true"
    assert app.get(path).status == 403
    request = alice.get(path).json
    assert (request["intent"]["coin"], request["review"]["chain"]) == ("POL", "Polygon (137)")
    assert [(each["amount"], each["recipient"]) for each in request["review"]["movements"]] == [("2 POL", RECIPIENT)]

    # Neither the refusal nor a transfer of nothing has paid the address.
    pay(app, chainId=137, nonce=1, value=0)
    assert alice.get(path).json["review"]["recipients"] == [
        {"address": RECIPIENT, "lists": ["customers"], "paid": None}
    ]
    for nonce in (2, 3, 4):
        pay(app, chainId=137, nonce=nonce, value=1)
    first, _, last = (entry["time"] for entry in wallet.json("journal", "list", "--paid", RECIPIENT))
    assert alice.get(path).json["review"]["recipients"][0]["paid"] == {"first": first, "last": last}


def test_a_call_is_never_shown_as_a_plain_payment(wallet, server):
    _, alice = enrolled(wallet, server, "alice")
    rule = {"allow": "ethereum.call", "to": [TOKEN], "functions": ["approve(address spender,uint256 amount)"]}
    app = server.client(grant(wallet, payouts(**rule, where="any", approval={"by": ["*"]})))
    id = ask(app, to=TOKEN, value=0, gas=60_000, data=f"0x095ea7b3{RECIPIENT[2:]:0>64}{7:064x}")
    review = alice.get(f"/v1/requests/{id}?review=true").json["review"]
    assert ["amount" in each for each in review["movements"]] == [False]
    assert f"approve.spender: {RECIPIENT}" in review["details"]


def test_room_returns_when_the_oldest_payment_leaves_the_window_and_all_of_it_with_the_newest(wallet, server, clock):
    token = grant(wallet, payouts(limit={"amount": "10 ether", "per": "1h"}))
    assert "roomReturns" not in server.client(token).get("/v1/usage?forecast=true").json[0]
    for nonce, minutes in enumerate((0, 20, 45, 70)):
        os.utime(clock, (0, 60 * minutes))
        pay(server.client(token), nonce=nonce, value=ETHER)
    paid = [datetime.fromisoformat(entry["time"]) for entry in wallet.json("journal", "list", "--outcome", "signed")]
    forecast = server.client(token).get("/v1/usage?forecast=true").json[0]["roomReturns"]
    for moment, payment in (("next", paid[1]), ("all", paid[3])):
        assert (datetime.fromisoformat(forecast[moment]) - payment).total_seconds() == pytest.approx(3600, abs=2)


def test_the_chart_counts_refusals_past_the_rate_too_and_forgets_what_is_a_day_old(wallet, serve, server, clock):
    token = grant(wallet, payouts())
    viewer = wallet.run("user", "add", "vera", "--role", "viewer").text
    pay(server.client(token))
    for _ in range(2):
        server.client(token).rpc([call("personal_sign", "0x00", ADDRESS)] * 700)
    server.stop()
    assert wallet.json("journal", "list", "--action", "refusal.count")

    server = serve(wallet, env=shim(clock=clock, elapsed=1))
    for hours, counts in [(0, [1, 1400]), (22, [1, 1400]), (25, [0, 0])]:
        os.utime(clock, (0, 3600 * hours))
        activity = server.client(viewer).get("/v1/status?activity=true").json["activity"]
        assert [sum(hour[outcome] for hour in activity) for outcome in ("signed", "refused")] == counts
