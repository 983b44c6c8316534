"""Invitations, enrolment and signing in, with an authenticator in software that can misbehave as no browser would."""

import os
import re

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support import REPOSITORY
from support.passkeys import FAULTS, ORIGIN, Passkey, encode
from support.people import person
from support.shim import shim


@pytest.fixture
def server(serve, wallet):
    return serve(wallet, "--public-url", ORIGIN)


@pytest.fixture
def http(server):
    return server.client()


def invite(wallet, name="alice", role="approver", **options):
    wallet.run("user", "add", name, "--role", role, **options)
    return wallet.run("user", "invite", name, **options).text


@pytest.fixture
def passkey(wallet, http):
    """Alice's, and enrolled."""
    passkey = Passkey(ORIGIN)
    assert passkey.enrol(http, invite(wallet)).status == 200
    return passkey


def refusal(reply, status=403):
    assert reply.status == status, reply.text
    return reply.json["error"]["message"]


def test_a_link_enrols_one_passkey_which_then_signs_in(wallet, server, http):
    link, passkey = invite(wallet), Passkey(ORIGIN)
    assert re.fullmatch(f"{ORIGIN}/console#/enrol/[0-9a-f]{{64}}", link)
    assert passkey.enrol(http, link).json["user"]["name"] == "alice"
    assert "has been used" in refusal(Passkey(ORIGIN).enrol(http, link))

    session = http.post("/v1/sign-in", passkey.answer(http))
    assert session.headers["Cache-Control"] == "no-store"
    (key,) = server.client(session.json["token"]).get("/v1/me").json["keys"]
    assert serialization.load_pem_public_key(key["publicKey"].encode()) == passkey.key.public_key()
    journal = wallet.run("journal", "list", "--json").text
    assert all(f'"{action}"' in journal for action in ("user.invite", "user.enrol", "user.sign-in"))
    kept = journal + str(server.stop()) + str([path.read_bytes() for path in wallet.path.iterdir()])
    assert link[-64:] not in kept and session.json["token"] not in kept


def test_a_link_ends_with_a_newer_one_and_with_its_user(wallet, http):
    first, second = invite(wallet), wallet.run("user", "invite", "alice").text
    refusal(Passkey(ORIGIN).enrol(http, first))
    wallet.run("user", "remove", "alice")
    wallet.run("user", "add", "alice", "--role", "admin")
    refusal(Passkey(ORIGIN).enrol(http, second))
    wallet.fails(6, "user", "invite", "nobody")


def test_a_faulty_registration_is_refused_and_leaves_the_link_good(wallet, http):
    link = invite(wallet)
    for changes, cause in FAULTS:
        assert cause in refusal(Passkey(ORIGIN).enrol(http, link, **changes)), changes
    body = {"invitation": link[-64:], "credential": Passkey(ORIGIN).create(encode(bytes(32)))}
    assert "another challenge" in refusal(http.post("/v1/enrol", body))
    challenge = http.post("/v1/enrol/options", {"invitation": link[-64:]}).json["publicKey"]["challenge"]
    body["credential"], other = (Passkey(ORIGIN).create(challenge) for _ in range(2))
    body["credential"]["response"]["publicKey"] = other["response"]["publicKey"]
    assert "not that of this credential" in refusal(http.post("/v1/enrol", body), 400)
    assert Passkey(ORIGIN).enrol(http, link).status == 200


def test_no_key_or_credential_id_can_belong_to_two_users(wallet, http, passkey):
    bob = person(wallet, "bob", "approver", "ecdsa")
    link, same_id = invite(wallet, "carol"), Passkey(ORIGIN)
    same_id.id = passkey.id
    bobs = serialization.load_ssh_private_key(bob.key.read_bytes(), None)
    for twin, owner in [(Passkey(ORIGIN, passkey.key), "alice"), (same_id, "alice"), (Passkey(ORIGIN, bobs), "bob")]:
        assert owner in refusal(twin.enrol(http, link), 409)


def test_a_faulty_assertion_signs_nobody_in(http, passkey):
    for changes, cause in FAULTS:
        assert cause in refusal(http.post("/v1/sign-in", passkey.answer(http, **changes))), changes
    assert "not this wallet's" in refusal(http.post("/v1/sign-in", {"assertion": passkey.get(encode(bytes(56)))}))
    assert "not enrolled" in refusal(http.post("/v1/sign-in", Passkey(ORIGIN).answer(http)))
    passkey.key = ec.generate_private_key(ec.SECP256R1())
    assert "not this passkey's" in refusal(http.post("/v1/sign-in", passkey.answer(http)))


def test_a_replay_is_refused_by_every_process_and_a_session_is_good_at_all(serve, wallet, http, passkey):
    other, answer = serve(wallet, "--public-url", ORIGIN), passkey.answer(http)
    session = other.client().post("/v1/sign-in", answer).json["token"]
    for each in (http, other.client()):
        assert "answered already" in refusal(each.post("/v1/sign-in", answer))
        assert each.get("/v1/me", headers={"Authorization": f"Bearer {session}"}).status == 200


def test_a_counter_that_does_not_go_up_gives_a_copied_key_away(http, passkey):
    statuses = [http.post("/v1/sign-in", passkey.answer(http, counter=n)).status for n in (0, 0, 7, 7, 3, 0, 8)]
    assert statuses == [200, 200, 200, 403, 403, 403, 200]


def test_a_challenge_a_session_and_a_link_each_expire(serve, wallet):
    clock = wallet.file("clock", "")
    os.utime(clock, (0, 0))
    server = serve(wallet, "--public-url", ORIGIN, env=shim(clock=clock, elapsed=1))
    passkey, link = Passkey(ORIGIN), invite(wallet, "bob")
    session = passkey.enrol(server.client(), invite(wallet)).json["token"]
    answer = passkey.answer(server.client())

    def after(minutes):
        os.utime(clock, (0, 60 * minutes))
        return server.client()

    assert "expired" in refusal(after(6).post("/v1/sign-in", answer))
    bearer = {"Authorization": f"Bearer {session}"}
    assert after(28).get("/v1/me", headers=bearer).status == 200
    ended = after(31).get("/v1/me", headers=bearer)
    assert (ended.status, ended.headers.get_all("WWW-Authenticate")) == (401, ['Bearer realm="coffer"'])
    assert after(58).post("/v1/enrol/options", {"invitation": link[-64:]}).status == 200
    refusal(Passkey(ORIGIN).enrol(after(61), link))


@pytest.mark.parametrize(("role", "status"), [("admin", 403), ("approver", 200)])
def test_removing_an_admin_ends_the_links_that_they_may_hold(wallet, http, role, status):
    wallet.run("user", "add", "leaver", "--role", role)
    link = invite(wallet)
    wallet.run("user", "remove", "leaver")
    assert http.post("/v1/enrol/options", {"invitation": link[-64:]}).status == status


def test_a_session_cannot_be_altered_or_prolonged_and_ends_with_its_user(wallet, server, http, passkey):
    session = http.post("/v1/sign-in", passkey.answer(http)).json["token"]
    refusal(http.post("/v1/sign-in", {"token": session}))
    refusal(http.post("/v1/sign-in", {"token": wallet.run("client", "add", "app").text}))
    for place in (22, 40, len(session) - 1):
        altered = session[:place] + "01"[session[place] == "0"] + session[place + 1 :]
        assert server.client(altered).get("/v1/me").status == 401
    wallet.run("user", "remove", "alice")
    wallet.run("user", "add", "alice", "--role", "admin")
    assert server.client(session).get("/v1/me").status == 401


def test_a_request_from_another_origin_is_refused_whatever_it_carries(wallet, server, http, passkey):
    user = server.client(http.post("/v1/sign-in", passkey.answer(http)).json["token"])
    for origin in ("https://evil.example", "null", ORIGIN + ":8443"):
        headers = {"Origin": origin}
        for reply in (
            user.post("/v1/freeze", {}, headers=headers),
            http.post("/v1/sign-in", passkey.answer(http), headers=headers),
        ):
            assert "another origin" in refusal(reply)
        preflight = http.request("OPTIONS", "/v1/freeze", headers=headers | {"Access-Control-Request-Method": "POST"})
        assert not [name for name in preflight.headers if name.lower().startswith("access-control")]
    assert wallet.json("status")["frozen"] is None
    assert user.post("/v1/freeze", {}, headers={"Origin": ORIGIN}).status == 200


def test_a_malformed_sign_in_or_enrolment_is_bad_input(http):
    credential = {"id": "0", "response": {}}
    for body in ({}, {"token": None}, {"token": 7}, {"assertion": credential}):
        refusal(http.post("/v1/sign-in", body), 400)
    for body in ({}, {"invitation": "a"}):
        refusal(http.post("/v1/enrol", body), 400)


def test_a_stranger_can_send_only_a_short_body(http):
    assert "32 KiB" in refusal(http.post("/v1/sign-in", bytes(40_000)), 413)


def test_the_public_url_is_read_as_a_browser_would_write_it(serve, wallet):
    unserved = wallet.run("user", "add", "alice", "--role", "viewer") and wallet.run("user", "invite", "alice")
    assert unserved.text.startswith("/console#") and "--public-url" in unserved.stderr
    server = serve(wallet)
    assert wallet.run("user", "invite", "alice").text.startswith(f"http://localhost:{server.port}/console#")
    serve(wallet, "--public-url", "HTTPS://Coffer.Example.com:443/")
    assert wallet.run("user", "invite", "alice").text.startswith(f"{ORIGIN}/console#")
    for url, cause in [
        ("coffer.example.com", "https://"),
        ("http://coffer.example.com", "plain HTTP"),
        ("https://127.0.0.1:8545", "IP address"),
        ("https://[::1]", "IP address"),
        ("https://example.com/coffer", "path"),
        ("https://user@example.com", "host name"),
        ("https://example.com:0", "port"),
    ]:
        assert cause in wallet.fails(2, "serve", "--listen", "127.0.0.1:0", "--public-url", url)


def test_every_file_of_the_console_is_served_as_it_is_under_a_strict_policy(http):
    files = [
        path for path in (REPOSITORY / "Sources/Console").iterdir() if path.suffix in (".html", ".css", ".js", ".svg")
    ]
    assert files
    for path in files:
        reply = http.get("/console" if path.name == "index.html" else f"/console/{path.name}")
        assert reply.body == path.read_bytes(), path.name
        policy = dict(each.split(" ", 1) for each in reply.headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
        assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert http.get("/console/").headers["Location"] == "/console"
    assert [http.get(path).status for path in ("/console/none.js", "/console/..%2fopenapi.json")] == [404, 404]
