"""Users, their keys and roles, the freeze, and commands that call a service."""

import base64
import datetime
import json
import re
import subprocess
import sys

import pytest

from support import REPOSITORY, bitcoin
from support.ethereum import ADDRESS, json_lines, signed_by_peer, transfer
from support.people import make_key, payouts, person, ssh_keygen
from support.server import call, eventually, journal_held, rule

PAYMENT = transfer() | {"from": ADDRESS}
CLIENT, VIEWER, APPROVER, ADMIN = {"client"}, {"viewer", "approver", "admin"}, {"approver", "admin"}, {"admin"}
ANYONE = {"stranger"} | CLIENT | VIEWER

# Who gets past the door of each route. Everyone else gets 403, or 401 if they are a stranger.
ACCESS = {
    "POST /": CLIENT,
    "POST /geth": CLIENT,
    "POST /v1/bitcoin/sign": CLIENT,
    "GET /v1/keys": CLIENT,
    "POST /v1/keys": CLIENT,
    "POST /v1/keys/{name}/addresses": CLIENT,
    "GET /api/v1/eth1/publicKeys": CLIENT,
    "POST /api/v1/eth1/sign/{publicKey}": CLIENT,
    "GET /upcheck": ANYONE,
    "GET /healthcheck": ANYONE,
    "GET /openapi.json": ANYONE,
    "GET /console": ANYONE,
    "POST /v1/sign-in/challenge": ANYONE,
    "POST /v1/sign-in": ANYONE,
    "POST /v1/enrol/options": ANYONE,
    "POST /v1/enrol": ANYONE,
    "GET /metrics": CLIENT | VIEWER,
    "GET /v1/usage": CLIENT | VIEWER,
    "PATCH /v1/lists/{name}": CLIENT,
    "GET /v1/status": VIEWER,
    "GET /v1/me": VIEWER,
    "GET /v1/journal": VIEWER,
    "GET /v1/journal/head": VIEWER,
    "GET /v1/policy": VIEWER,
    "GET /v1/clients": VIEWER,
    "GET /v1/users": VIEWER,
    "GET /v1/key-states": VIEWER,
    "POST /v1/policy/test": VIEWER,
    "GET /v1/policy/history": VIEWER,
    "GET /v1/quorum": VIEWER,
    "GET /v1/address-lists": VIEWER,
    "GET /v1/address-lists/{name}": VIEWER,
    "GET /v1/requests": CLIENT | VIEWER,
    "GET /v1/requests/{id}": CLIENT | VIEWER,
    "POST /v1/requests/{id}/speed-up": CLIENT,
    "POST /v1/requests/{id}/cancel": CLIENT,
    "POST /v1/requests/{id}/approve": APPROVER,
    "POST /v1/requests/{id}/reject": APPROVER,
    "POST /v1/freeze": APPROVER,
    "POST /v1/changes": ADMIN,
}


def test_every_route_lets_in_the_roles_of_this_table_and_no_others(server, token, hire):
    tokens = {"stranger": "coffer_" + "0" * 64, "client": token} | {role: hire(role, role).token for role in VIEWER}
    # A session in the console gets exactly as far as its user's token.
    sessions = [(role, server.client().post("/v1/sign-in", {"token": tokens[role]}).json["token"]) for role in VIEWER]
    paths = server.client().get("/openapi.json").json["paths"]
    assert {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods} == set(ACCESS)
    for route, admitted in ACCESS.items():
        method, path = re.sub(r"\{\w+\}", "x", route).split()
        # No route takes this body, so none is refused for what it asks.
        body = None if method == "GET" else {"unknown": 1}
        for role, each in [*tokens.items(), *sessions]:
            status = server.client(each).request(method, path, body).status
            expected = (200, 400, 404) if role in admitted else (401,) if role == "stranger" else (403,)
            assert status in expected, (route, role)


def test_schemathesis_finds_no_fault_with_an_admins_token(server, wallet, hire):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--max-examples", "10", "--seed", "1", "--phases", "coverage,fuzzing"]
    paths = {route.split()[1] for route, admitted in ACCESS.items() if "admin" in admitted and admitted != ANYONE}
    options += [word for path in sorted(paths) for word in ("--include-path", path)]
    options += ["--header", f"Authorization: Bearer {hire('root', 'admin').token}"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", *options]
    run = subprocess.run(command, cwd=wallet.home, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_user_is_listed_with_the_fingerprint_that_openssh_gives(wallet):
    people = [person(wallet, "alice", "admin"), person(wallet, "bob", "approver", "ecdsa")]
    listed = wallet.json("user", "list")
    assert [(user["name"], user["role"]) for user in listed] == [("alice", "admin"), ("bob", "approver")]
    for user, each in zip(listed, people, strict=True):
        assert user["keys"][0]["fingerprint"] == ssh_keygen("-l", "-f", each.public_key).decode().split()[1]
        assert each.token not in str(listed) + wallet.run("journal", "list", "--json").text
    wallet.fails(6, *people[0].adding)
    wallet.fails(6, "user", "remove", "carol")


def test_one_key_cannot_belong_to_two_users_in_any_of_its_forms(wallet):
    alice = person(wallet, "alice", "approver")
    point = base64.b64decode(alice.public_key.read_text().split()[1])[-32:]
    kind = b"sk-ssh-ed25519@openssh.com"
    blob = b"".join(len(part).to_bytes(4, "big") + part for part in (kind, point, b"ssh:"))
    for key in (alice.public_key, wallet.file("sk.pub", kind + b" " + base64.b64encode(blob))):
        assert "alice" in wallet.fails(6, "user", "add", "twin", "--role", "approver", "--ssh-key", key)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_of_keys_is_read_as_people_save_it(wallet, encoding):
    lines = [make_key(wallet.home / name).read_text().strip() for name in ("daily", "spare")]
    saved = wallet.file("keys", f"# Alice\r\n  {lines[0]}\r\n\r\n{lines[1]} \r\n{lines[0]}".encode(encoding))
    wallet.run("user", "add", "alice", "--role", "admin", "--ssh-key", saved)
    keys = wallet.json("user", "list")[0]["keys"]
    assert [key["publicKey"] for key in keys] == [line.rsplit(" ", 1)[0] for line in lines]


def test_a_file_that_holds_no_usable_key_is_told_apart(wallet):
    public = make_key(wallet.home / "id")
    ssh_keygen("-q", "-t", "ecdsa", "-b", "384", "-N", "", "-f", wallet.home / "p384")
    for path, cause in [
        (wallet.home / "id", "private key"),
        (wallet.home / "p384.pub", "nistp384"),
        (wallet.file("rfc4716", ssh_keygen("-e", "-f", public)), "RFC 4716"),
        (wallet.file("short", public.read_text()[:40]), "cut short"),
        (wallet.file("empty", ""), "no key"),
    ]:
        error = wallet.fails(3, "user", "add", "alice", "--role", "admin", "--ssh-key", path)
        assert cause in error
        assert (wallet.home / "id").read_text().splitlines()[1] not in error


def test_a_removed_users_token_stops_at_once(wallet, hire):
    viewer = hire("vera", "viewer")
    assert viewer.http.get("/v1/me").json["name"] == "vera"
    wallet.run("user", "remove", "vera")
    assert viewer.http.get("/v1/me").status == 401
    viewer.fails(4, "status")


def test_a_backup_brings_back_no_user(wallet, make_wallet):
    person(wallet, "alice", "admin")
    wallet.run("backup", wallet.home / "backup.json")
    restored = make_wallet(init=False)
    options = ("--recovery-file", wallet.recovery_file, "--kdf-cost", "low")
    assert restored.json("restore", wallet.home / "backup.json", *options)["formerUsers"] == wallet.json("user", "list")
    assert restored.json("user", "list") == []


READINGS = [
    ("status",),
    ("policy", "show"),
    ("policy", "test", "payment.json", "--client", "app", "--key", "hot"),
    ("policy", "history"),
    ("quorum", "show"),
    ("client", "list"),
    ("user", "list"),
    ("key", "list"),
]


def test_a_command_prints_the_same_through_the_service(wallet, app, hire):
    viewer = hire("vera", "viewer")
    app.result("eth_signTransaction", PAYMENT)
    eventually(lambda: wallet.json("client", "list")[0]["lastUsed"])
    wallet.run("address-list", "set", "friends", input=ADDRESS)
    for each in (wallet, viewer):
        each.file("payment.json", PAYMENT)
    assert viewer.run("journal", "list", "--csv").stdout == wallet.run("journal", "list", "--csv").stdout
    searches = [
        ("address-list", "show"),
        ("address-list", "show", "friends"),
        ("policy", "usage"),
        ("journal", "head"),
        ("journal", "list"),
        ("journal", "list", "--client", "app", "--since", "1h", "--newest-first"),
    ]
    for command in READINGS + searches:
        for form in ((), ("--json",)):
            here, there = wallet.run(*command, *form), viewer.run(*command, *form)
            assert here.stdout
            assert (there.stdout, there.stderr) == (here.stdout, here.stderr)


def test_a_command_that_no_service_carries_out_leaves_the_default_wallet_alone(hire):
    assert "COFFER_URL" in hire("vera", "viewer").fails(2, "key", "new", "mine")


def test_the_journal_comes_in_pages_that_the_command_joins(wallet, hire):
    viewer = hire("vera", "viewer")
    wallet.run("eth", "sign", "--key", "hot", "--batch", input=json_lines(transfer(nonce=each) for each in range(1100)))
    page = viewer.http.get("/v1/journal?action=eth.sign&limit=1000").json
    rest = viewer.http.get(f"/v1/journal?action=eth.sign&cursor={page['next']}&limit=1000").json
    assert (len(page["entries"]), len(rest["entries"]), rest["next"]) == (1000, 100, None)
    assert viewer.json("journal", "list", "--action", "eth.sign") == page["entries"] + rest["entries"]
    assert viewer.http.get("/v1/journal?actoin=eth.sign").status == 400


def test_an_admins_token_takes_away_at_once_and_grants_nothing(wallet, app, hire):
    admin = hire("alice", "admin")
    assert admin.run("key", "disable", "hot").text == "Disabled hot@1"
    assert admin.run("client", "revoke", "app").text == "Revoked app"
    assert app.get("/v1/keys").status == 401
    admin.run("freeze")
    before = [wallet.json(*command) for command in READINGS if "test" not in command]
    for command in [
        ("key", "enable", "hot"),
        ("key", "delete", "hot", "--confirm", "hot", "--no-backup"),
        ("client", "add", "mine"),
        ("user", "add", "mine", "--role", "admin"),
        ("user", "remove", "alice"),
        ("policy", "set"),
        ("unfreeze",),
    ]:
        admin.fails(4, *command, input={"rules": []})
    assert [wallet.json(*command) for command in READINGS if "test" not in command] == before
    revocation = next(entry for entry in wallet.json("journal", "list") if entry["action"] == "client.revoke")
    assert (revocation["user"], revocation["role"]) == ("alice", "admin")


def test_a_token_goes_only_over_https_or_to_this_machine(wallet, hire):
    viewer = hire("vera", "viewer")
    # This names the test's own server, but not by a loopback address.
    assert "https" in viewer.fails(4, "status", "--url", viewer.env["COFFER_URL"].replace("127.0.0.1", "0.0.0.0"))
    viewer.fails(2, "status", "--url", viewer.env["COFFER_URL"].replace("//", "//me:secret@"))
    viewer.fails(2, "status", "--url", viewer.env["COFFER_URL"], "--wallet", wallet.path)
    viewer.fails(2, "status", env={"COFFER_TOKEN_FILE": None})
    assert viewer.token not in viewer.fails(2, "status", "--token-file", viewer.token)
    viewer.fails(3, "status", "--token-file", viewer.key)
    viewer.run("status", "--token-file", viewer.file("saved", f"{viewer.token}\r\n".encode("utf-16")))


def test_the_command_checks_the_services_certificate(wallet, serve):
    certificate, key = wallet.home / "tls.pem", wallet.home / "tls.key"
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=signer"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(["openssl", *making.split(), *files], check=True, capture_output=True)
    viewer = person(wallet, "vera", "viewer").use(serve(wallet, "--tls-cert", certificate, "--tls-key", key))
    assert "--ca-file" in viewer.fails(1, "status")
    assert viewer.json("status", "--ca-file", certificate) == wallet.json("status")


def test_a_freeze_stops_every_client_in_every_process_until_it_ends(wallet, serve, server, token, hire):
    wallet.import_key("seed", bitcoin.WORDS)
    others = [rule("keys.create", keys=["new-*"]), rule("addresses.derive", keys=["seed"])]
    wallet.run("policy", "set", input={"rules": [payouts(), *others]})
    clients = [server.client(token), serve(wallet).client(token)]

    def reasons(client, name):
        errors = [
            client.rpc(call("eth_signTransaction", PAYMENT)).get("error", {}).get("data", {}),
            client.post("/v1/keys", {"name": name}).json.get("error", {}),
            client.post("/v1/keys/seed/addresses", {"chain": "bitcoin"}).json.get("error", {}),
        ]
        return [error.get("reason") for error in errors]

    hire("bob", "approver").run("freeze", "--reason", "odd payouts\x1b[2J")
    assert [reasons(client, "new-1") for client in clients] == [["frozen"] * 3] * 2
    assert server.client().get("/healthcheck").status == 200
    assert "by bob: odd payouts\\u{1b}[2J" in wallet.run("status").text
    assert wallet.run("eth", "sign", "--key", "hot", input=transfer()).text == signed_by_peer(transfer())
    wallet.run("unfreeze")
    assert [reasons(client, f"new-{index}") for index, client in enumerate(clients)] == [[None] * 3] * 2


def test_a_freeze_stops_a_signature_that_waits_for_the_journal(wallet, server, token):
    waiting = server.client(token)
    with journal_held(wallet):
        waiting.connection.request("POST", "/", json.dumps(call("eth_signTransaction", PAYMENT)), waiting.headers)
        freezing = wallet.start("freeze")
        eventually(lambda: wallet.json("status")["frozen"])
    freezing.communicate()
    assert b'"frozen"' in waiting.connection.getresponse().read()


def test_a_clients_token_expires_and_a_rotation_gives_it_as_long_again(wallet, server):
    def lifetime():
        client = wallet.json("client", "list")[1]
        return datetime.datetime.fromisoformat(client["expires"]) - datetime.datetime.fromisoformat(
            client["tokenIssued"]
        )

    first = server.client(wallet.run("client", "add", "temp", "--expires", "90d").text)
    assert (first.get("/v1/keys").status, lifetime()) == (200, datetime.timedelta(days=90))
    wallet.run("client", "rotate", "temp")
    assert lifetime() == datetime.timedelta(days=90)
    brief = server.client(wallet.run("client", "rotate", "temp", "--expires", "1s").text)
    eventually(lambda: brief.get("/v1/keys").status == 401)
    wallet.run("client", "rotate", "temp", "--grace", "1h", "--expires", "1d")
    assert brief.get("/v1/keys").status == 401
    wallet.fails(3, "client", "add", "never", "--expires", "0s")


def test_the_list_of_clients_shows_when_each_was_last_used(wallet, app):
    wallet.run("client", "add", "idle")
    assert [client["lastUsed"] for client in wallet.json("client", "list")] == [None, None]
    app.result("eth_accounts")
    used = eventually(lambda: wallet.json("client", "list")[0]["lastUsed"])
    assert datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(used) < datetime.timedelta(minutes=5)
    assert wallet.json("client", "list")[1]["lastUsed"] is None
    wallet.run("client", "revoke", "app")
    wallet.run("client", "add", "app")
    assert wallet.json("client", "list")[0]["lastUsed"] is None


def samples(client):
    return dict(line.rsplit(" ", 1) for line in client.get("/metrics").text.splitlines() if not line.startswith("#"))


def test_metrics_and_usage_show_a_client_only_its_own_limits(wallet, app, hire):
    wallet.run("policy", "set", input={"rules": [payouts(), payouts(name="desk", clients=["desk"])]})
    viewer = hire("vera", "viewer").http
    app.result("eth_signTransaction", PAYMENT)
    left = str(100 * 10**18 - 1 - 21000 * 30 * 10**9)
    for client, rules in [(app, {"payouts": left}), (viewer, {"payouts": left, "desk": str(100 * 10**18)})]:
        assert {usage["rule"]: usage["remaining"] for usage in client.get("/v1/usage").json} == rules
        limits = {name: value for name, value in samples(client).items() if name.startswith("coffer_limit_remaining")}
        assert {re.search(r'rule="(\w+)"', name)[1]: value for name, value in limits.items()} == rules


def test_the_alert_rules_watch_figures_that_follow_the_wallet(wallet, app):
    before = samples(app)
    wallet.run("backup", wallet.home / "backup.json")
    wallet.run("freeze")
    after = samples(app)
    assert (before["coffer_frozen"], after["coffer_frozen"]) == ("0", "1")
    assert (before["coffer_keys_without_backup"], after["coffer_keys_without_backup"]) == ("1", "0")
    watched = set(re.findall(r"coffer_\w+", (REPOSITORY / "scripts/prometheus/alerts.yml").read_text()))
    assert watched <= {name.split("{")[0] for name in after}
