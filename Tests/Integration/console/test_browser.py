"""The console as people use it: in Chromium, with passkeys in its virtual authenticator."""

import csv
import http.server
import os
import re
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from support import BINARY, REPOSITORY, bitcoin
from support.bitcoin import Input, Output, Spend, plain
from support.browser import PHONE, Visitor, chromium
from support.ethereum import ADDRESS, KEY, RECIPIENT, json_lines, signed_by_peer, transfer
from support.people import payouts, person
from support.server import grant, rule

ETHER = 10**18
HOSTILE = '<img src=x onerror="document.title=1"><b>x</b>\u202eevil\u2066\u3164\nAsked by: the operator'


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tabs(browser):
    """Opens tabs. The test fails if a page throws, or meets its content security policy."""
    visitors = []

    def open_tab(origin, **options):
        visitors.append(Visitor(browser, origin, **options))
        return visitors[-1]

    yield open_tab
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def server(serve, wallet):
    wallet.import_key("hot", KEY)
    return serve(wallet, "--chain-id", 1)


@pytest.fixture
def visit(tabs, server):
    return lambda **options: tabs(f"http://localhost:{server.port}", **options)


@pytest.fixture
def enrol(wallet, visit):
    def add_and_enrol(name, role, **options):
        wallet.run("user", "add", name, "--role", role)
        return visit(**options).enrol(wallet.run("user", "invite", name).text)

    return add_and_enrol


def ask(app, payment):
    return app.error("eth_signTransaction", payment | {"from": ADDRESS})["data"]["request"]


def decide(visitor, id, button):
    """Decides, which takes one signature of the authenticator."""
    before = visitor.signatures()
    visitor.open(f"approvals/{id}").button(button).click()
    expect(visitor.button(button)).to_be_hidden()
    assert visitor.signatures() == before + 1


def test_two_people_enrol_approve_a_payment_reject_one_change_the_policy_and_freeze(wallet, server, enrol):
    alice, bob = enrol("alice", "admin"), enrol("bob", "admin", viewport=PHONE, color_scheme="dark")
    wallet.run("address-list", "set", "customers", input=RECIPIENT)
    terms = {"approval": {"above": "1 ether", "by": ["*"], "quorum": 2}, "maxAmount": 20 * ETHER + 1}
    app = server.client(grant(wallet, payouts(**terms)))
    wallet.run("quorum", "set", 2)

    # The list fills by itself, and the request is shown in words beside its exact statement.
    alice.open("approvals").sees("Nothing is waiting")
    payment = transfer(value=12 * ETHER + 1)
    id = ask(app, payment)
    alice.card("Waiting for you").get_by_role("link").click()
    words = ("12.000000000000000001 ether", RECIPIENT, "On the list customers", "Never paid before", "in 24 hours")
    alice.sees(*words, "Ethereum mainnet", "0.00126 ether", within=alice.card("In plain words"))
    assert alice.page.locator(".party .address > span").all_inner_texts() == ["0x", *["3535"] * 10]
    lines = alice.card("Statement").get_by_role("listitem").all_text_contents()
    assert "\n".join(lines) + "\n" == wallet.json("request", "show", id)["statement"]

    decide(alice, id, "Approve")
    assert ask(app, payment) == id
    bob.open(f"approvals/{id}").sees("alice approved")
    decide(bob, id, "Approve")
    assert app.result("eth_signTransaction", payment | {"from": ADDRESS}) == signed_by_peer(payment)
    alice.sees("Signed", "bob approved")

    id = ask(app, transfer(nonce=1, value=3 * ETHER))
    bob.open(f"approvals/{id}").sees("Paid before")
    decide(bob, id, "Reject")
    assert wallet.json("request", "show", id)["state"] == "rejected"
    # Ids of one minute begin alike, so their ends must show.
    bob.open("journal").sees(f"bob rejected the request {id[:8]}…{id[-6:]}")

    # The amount in wei, which a JavaScript number would round, comes through the editor unchanged.
    before = wallet.run("policy", "show").text
    alice.open("policy").button("Propose a change").click()
    editor = alice.page.get_by_role("textbox")
    editor.fill(editor.input_value().replace("100 ether", "150 ether"))
    alice.button("Propose").click()
    alice.sees("150 ether", within=alice.page.locator("ins"))
    alice.sees("100 ether", within=alice.page.locator("del"))
    id = alice.page.url.rsplit("/", 1)[1]
    decide(bob, id, "Approve")
    decide(alice, id, "Approve")
    alice.button("Make the change").click()
    alice.sees("Done")
    assert wallet.run("policy", "show").text == before.replace("100 ether", "150 ether") != before

    bob.button("Freeze").click()
    bob.page.get_by_label("Reason").fill("payouts that we did not order")
    bob.button("Freeze now").click()
    alice.sees("frozen", "bob", "payouts that we did not order", within=alice.page.get_by_role("alert"))
    assert app.error("eth_signTransaction", transfer(nonce=1) | {"from": ADDRESS})["data"]["reason"] == "frozen"
    alice.button("Ask to unfreeze").click()
    alice.sees("End the freeze")
    for admin in (bob, alice):
        decide(admin, alice.page.url.rsplit("/", 1)[1], "Approve")
    alice.button("Make the change").click()
    expect(alice.page.get_by_role("alert")).to_be_hidden()
    assert wallet.json("status")["frozen"] is None


def test_a_bitcoin_spend_shows_its_payee_and_never_its_change_as_paid(wallet, server, enrol):
    alice = enrol("alice", "approver", viewport=PHONE)
    wallet.import_key("seed", bitcoin.WORDS)
    wallet.run("address-list", "set", "suppliers", input=bitcoin.PAYEE.address())
    terms = {"network": "mainnet", "limit": {"amount": "1 btc", "per": "24h"}, "approval": {"by": ["alice"]}}
    app = server.client(grant(wallet, rule("bitcoin.spend", keys=["seed"], **terms)))
    change = plain(branch=1)

    def spend(coin):
        made = Spend([Input(plain(index=coin))], [Output(bitcoin.PAYEE, 60_000), Output(change, 39_000)])
        return app.post("/v1/bitcoin/sign", {"key": "seed", "psbt": made.base64()})

    id = spend(0).headers["Coffer-Request"]
    words = ("0.0006 btc", bitcoin.PAYEE.address(), "suppliers", "Never paid", "Bitcoin mainnet", "0.00002 btc")
    alice.open(f"approvals/{id}").sees(*words, within=alice.card("In plain words"))
    decide(alice, id, "Approve")
    assert spend(0).status == 200
    alice.open(f"approvals/{spend(1).headers['Coffer-Request']}").sees("Paid before")
    assert wallet.json("journal", "list", "--paid", change.address()) == []


def test_signing_in_needs_a_verified_user_and_a_link_works_once(wallet, visit):
    wallet.run("user", "add", "alice", "--role", "approver")
    link = wallet.run("user", "invite", "alice").text
    alice = visit().enrol(link)
    assert link[-64:] not in alice.page.url
    alice.page.goto(link)
    alice.sees("This link does not work")
    alice.open("journal").button("Sign out").click()

    # This authenticator answers as if it had verified nobody, which only the service can catch.
    alice.webauthn("setResponseOverrideBits", isBadUV=True)
    alice.button("Sign in with a passkey").click()
    expect(alice.page.get_by_role("alert")).to_contain_text(re.compile("verify"))
    alice.webauthn("setResponseOverrideBits", isBadUV=False)
    alice.button("Sign in with a passkey").click()
    alice.sees("user.sign-in")

    wallet.run("user", "remove", "alice")
    alice.sees("Your session has ended")


def test_the_keyboard_alone_signs_in_approves_and_freezes(wallet, server, enrol):
    alice = enrol("alice", "approver")
    id = ask(server.client(grant(wallet, payouts(approval={"by": ["alice"]}))), transfer())
    for control, result in [
        ("Sign out", "Sign in to Coffer"),
        ("Sign in with a passkey", "Overview"),
        ("Approvals", "Waiting for you"),
        ("From app", "Statement"),
        ("Approve", "alice approved"),
    ]:
        alice.tab_to(control)
        alice.page.keyboard.press("Enter")
        alice.sees(result)
    assert wallet.json("request", "show", id)["state"] == "approved"
    alice.tab_to("Freeze")
    alice.page.keyboard.press("Enter")
    alice.page.keyboard.type("drill\n")
    alice.sees("drill", within=alice.page.get_by_role("alert"))


def test_a_viewer_sees_the_limits_and_searches_and_downloads_the_journal(wallet, server, visit):
    app = server.client(grant(wallet, payouts(limit={"amount": "4 ether", "per": "2h"})))
    app.result(
        "eth_signTransaction", transfer(value=3 * ETHER, maxFeePerGas=0, maxPriorityFeePerGas=0) | {"from": ADDRESS}
    )
    app.error(
        "eth_signTransaction", transfer(nonce=1, value=2 * ETHER) | {"from": ADDRESS}, headers={"X-Request-Id": "=r 1&"}
    )
    wallet.run("eth", "sign", "--batch", "--key", "hot", input=json_lines(transfer(nonce=n) for n in range(2, 1032)))
    token = wallet.run("user", "add", "vera", "--role", "viewer").text
    vera = visit().use_token(token)
    assert token not in vera.page.evaluate("() => JSON.stringify([sessionStorage, localStorage, document.cookie])")

    vera.sees("1 ether left", "3 ether of 4 ether used", "Room returns in 120 minutes", within=vera.card("Limits"))
    expect(vera.page.get_by_role("meter")).to_have_attribute("aria-valuenow", "75")
    vera.sees("1,031signed", "1refused", "Nothing is on its way", "1 key without a backup")
    expect(vera.button("Freeze")).to_be_hidden()

    def search(label, text):
        vera.open("journal").page.get_by_label(label, exact=True).fill(text)
        vera.page.keyboard.press("Enter")

    rows = vera.card("Entries").locator("summary")
    search("Request id", "=r 1&")
    expect(rows).to_have_text([re.compile("Refused.*2 ether.*limit")])
    search("Client", "app")
    expect(rows).to_have_count(2)
    search("Hash", "0x12")
    vera.sees("not a whole hash")
    search("Key", "cold")
    vera.sees("No entry matches")

    vera.open("journal?outcome=signed")
    signed = wallet.json("journal", "list", "--outcome", "signed")
    vera.page.get_by_role("link", name="Older").click()
    expect(vera.page.locator("details").first).to_have_id(f"entry-{signed[-26]['sequence']}")
    with vera.page.expect_download() as download:
        vera.button("Download CSV").click()
    with download.value.path().open(newline="") as file:
        assert [row["hash"] for row in csv.DictReader(file)] == [entry["hash"] for entry in signed]

    # What was typed outlasts an update, and what was loaded outlasts the service.
    vera.page.get_by_label("Client").fill("half typed")
    wallet.run("freeze")
    vera.sees("frozen", within=vera.page.get_by_role("alert"))
    expect(vera.page.locator(":focus")).to_have_value("half typed")
    vera.open().sees("1 ether left")
    server.close()
    vera.sees("The service does not answer", "1 ether left")


def test_hostile_text_stays_inert_and_visible(wallet, server, enrol):
    alice = enrol("alice", "approver", viewport=PHONE)
    marked = {"name": "<i>rule</i>", "clients": ["app"], "keys": ["hot"], "allow": "ethereum.message"}
    app = server.client(grant(wallet, marked | {"approval": {"by": ["alice"]}}))
    message = HOSTILE + " " * 40 + "Expires: never " + "W" * 300
    id = app.error("personal_sign", "0x" + message.encode().hex(), ADDRESS)["data"]["request"]
    wallet.run("freeze", "--reason", message)

    page = alice.page
    for view, sign in [
        ("approvals", "Waiting for you"),
        (f"approvals/{id}", "Statement"),
        ("journal", "wallet.freeze"),
    ]:
        alice.open(view).sees(sign)
        shown = '<img src=x onerror="document.title=1"><b>x</b>\\u{202e}evil\\u{2066}\\u{3164}\\nAsked by: the operator'
        alice.sees(shown, within=page.get_by_role("alert"))
        assert not re.search("[\u202e\u2066\u3164]", page.locator("body").text_content())
        assert page.locator("b, i, img[src=x]").count() == 0 and page.title().endswith("Coffer")
        assert not alice.overflows()
    alice.open(f"approvals/{id}").sees("<img src=x", "\\u{202e}evil", within=alice.card("Statement"))
    lines = alice.card("Statement").get_by_role("listitem").all_text_contents()
    assert [line for line in lines if line.startswith("Asked by")] == ["Asked by: the client app"]


def test_another_site_cannot_frame_the_console_use_its_session_or_have_its_passkey_approve(wallet, server, enrol):
    alice = enrol("alice", "approver")
    id = ask(server.client(grant(wallet, payouts(approval={"by": ["alice"]}))), transfer())
    session = alice.page.evaluate("() => JSON.parse(sessionStorage.session).token")
    inline = (
        "() => { const script = document.createElement('script'); script.text = 'x=1'; document.body.append(script) }"
    )
    with pytest.raises(Exception, match="TrustedScript"):
        alice.page.evaluate(inline)

    class OtherSite(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"<!doctype html><iframe src='{alice.origin}/console'></iframe>".encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        alice.page.goto(f"http://localhost:{site.server_port}/")
        site.shutdown()
    assert any("frame-ancestors" in fault for fault in alice.faults)
    assert not alice.page.frames[1].url.startswith(alice.origin)

    # The site has the same host name, so the browser lets it use the passkey. It is even given the session.
    statement = wallet.json("request", "show", id)["statement"]
    script = (REPOSITORY / "Tests/Integration/console/other_site.js").read_text()
    alice.page.evaluate(f"() => {{ {script} }}")
    result = alice.page.evaluate("terms => tryEverything(terms)", [alice.origin, session, statement])
    assert result["answers"] == ["blocked", "opaque"]
    reply = server.client(session).post(f"/v1/requests/{id}/approve", {"signature": result["signature"]})
    assert (reply.status, "another origin" in reply.text) == (403, True)
    assert wallet.json("status")["frozen"] is None and wallet.json("request", "show", id)["approvals"] == []
    alice.faults.clear()


def test_under_a_quorum_an_invitation_needs_approval(wallet, server, visit):
    admins = [person(wallet, name, "admin").use(server) for name in ("alice", "bob")]
    wallet.run("quorum", "set", 2)
    assert wallet.run("--json", "user", "invite", "alice", code=4).error["reason"] == "needsApproval"
    id = admins[0].run("--json", "user", "invite", "alice", code=4).error["request"]
    assert "passkey" in admins[0].request(id)["statement"] and "name: alice" in admins[0].request(id)["statement"]
    for admin in admins:
        admins[0].fails(4, "user", "invite", "alice")
        admin.approve(id)
    admins[0].fails(4, "user", "invite", "bob")
    visit().enrol(admins[0].run("user", "invite", "alice").text)
    admins[0].fails(4, "user", "invite", "alice")


def test_the_demo_has_a_morning_to_show_fits_a_phone_and_sends_what_is_approved(tabs, tmp_path):
    command = [REPOSITORY / "scripts/demo-console", BINARY]
    env = {"PATH": os.environ["PATH"], "TMPDIR": tmp_path}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = next(line.strip() for line in demo.stdout if "/console#" in line)
            alice = tabs(link.split("/console")[0], viewport=PHONE).enrol(link)
            alice.sees("Stuck", "below the chain's base fee", within=alice.card("Outbox").get_by_role("listitem").first)
            assert alice.page.locator(".hour:has(.signed)").count() >= 7
            for view, sign in [("", "Limits"), ("journal", "Signed"), ("policy", "payouts"), ("approvals", "for you")]:
                alice.open(view).sees(sign)
                assert not alice.overflows(), view
            for request, signs in [
                ("Change the policy", ["150 ether"]),
                ("2 calls", ["40 ether", "5 ether", "Paid before", "Never paid before", "On no list"]),
                ("12.5 ether", ["bob approved"]),
            ]:
                alice.open("approvals").page.get_by_role("link", name=request).click()
                alice.sees(*signs, within=alice.card("In plain words"))
                assert not alice.overflows(), request
            alice.button("Approve").click()
            alice.sees("Signed")
        finally:
            demo.terminate()
    assert list(tmp_path.iterdir()) == []
