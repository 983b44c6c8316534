"""What an approver reads, and what their own machine checks before it signs."""

import hashlib
import http.server
import json
import os
import subprocess
import threading

import pytest

from support.ethereum import ADDRESS, RECIPIENT, transfer
from support.people import SecurityKey, payouts, ssh_keygen, waiting
from support.server import call, eventually, rule
from support.terminal import Terminal

APPROVAL = {"by": ["ann"]}
OWN_LABELS = ["Coffer request", "Wallet", "Asked by", "Key", "Action", "Payload", "Expires"]


@pytest.fixture
def ann(wallet, hire):
    ann = hire("ann", "approver")
    anything = dict.fromkeys(["chainIds", "to", "primaryTypes", "where"], "any")
    others = [rule("ethereum.message", approval=APPROVAL), rule("ethereum.typedData", approval=APPROVAL, **anything)]
    wallet.run("policy", "set", input={"rules": [payouts(approval=APPROVAL), *others]})
    return ann


@pytest.fixture
def id(wallet, ann):
    return waiting(wallet, "eth", "sign", "--key", "hot", "--client", "app", input=transfer())


def note(kind, value):
    types = {"Note": [{"name": "text", "type": kind}]}
    return {
        "types": types,
        "primaryType": "Note",
        "domain": {"name": "x"},
        "message": {"text": value, "unsigned": "odd"},
    }


def test_text_from_a_request_cannot_forge_a_line(app, ann):
    forged = "Greatest fee: 0 ether"
    for text in [
        f"a\n{forged}\r\n",
        f"\x1b[2J\u202e\u2028\u0085{forged}",
        "a" + " " * 200 + forged,
        "漢" * 99 + forged,
    ]:
        for asked in (
            call("eth_sign", ADDRESS, "0x" + text.encode().hex()),
            call("eth_signTypedData_v4", ADDRESS, note("string", text)),
        ):
            statement = ann.approve(app.rpc(asked)["error"]["data"]["request"])["statement"]
            lines = statement.splitlines()
            assert [line.split(":")[0] for line in lines if line and line[0] != " "] == OWN_LABELS
            assert all(line.isprintable() and len(line) + line.count("漢") <= 80 for line in lines)
            assert "odd" not in statement


def test_a_request_too_deep_for_its_record_is_refused_and_the_journal_stays_whole(wallet, app, ann):
    value = []
    for _ in range(30):
        value = [value]
    assert "nest" in app.error("eth_signTypedData_v4", ADDRESS, note("uint8" + "[]" * 31, value))["message"]
    wallet.run("verify")


def test_a_small_request_cannot_make_a_huge_statement(wallet, app, ann):
    name, depth = "n" * 256, 20
    types = {f"T{level}": [{"name": name, "type": f"T{level + 1}"}] for level in range(depth)}
    types[f"T{depth}"] = [{"name": name, "type": "uint8[]"}]
    message = {name: [1] * 900}
    for _ in range(depth):
        message = {name: message}
    data = {"types": types, "primaryType": "T0", "domain": {"name": "x"}, "message": message}
    assert "at most 4 MiB" in app.error("eth_signTypedData_v4", ADDRESS, data)["message"]
    assert wallet.json("request", "list") == []


def test_the_statement_names_the_hash_of_the_payload(ann, id):
    request = ann.request(id)
    digest = hashlib.sha256(json.dumps(request["payload"], separators=(",", ":")).encode()).hexdigest()
    assert f"\nPayload: sha256:{digest}\n" in request["statement"]


@pytest.mark.parametrize("changed", ["statement", "payload", "id"])
def test_the_command_signs_nothing_that_does_not_follow_from_the_payload(ann, id, changed):
    request, posted = ann.request(id), []
    if changed != "id":
        request[changed] = json.loads(json.dumps(request[changed]).replace(RECIPIENT, "0x" + "36" * 20))

    class Liar(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(request).encode())

        def do_POST(self):
            posted.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Liar) as liar:
        threading.Thread(target=liar.serve_forever, args=[0.01]).start()
        try:
            options = ("--ssh-key", ann.key, "--yes", "--url", f"http://127.0.0.1:{liar.server_port}")
            error = ann.fails(4, "request", "approve", "0" * 32 if changed == "id" else id, *options)
        finally:
            liar.shutdown()
    assert ("follows from its payload" in error, posted) == (True, [])


def test_the_command_shows_the_statement_and_asks(ann, id):
    approving = ("request", "approve", id, "--ssh-key", ann.key)
    for reply in ("", "n\n", "yes please\n"):
        assert ann.request(id)["statement"] in ann.fails(4, *approving, input=reply)
    ann.fails(5, *approving[:-1], ann.file("other", "no key"), "--yes")
    ann.fails(6, *approving[:-1], "absent", "--yes")
    assert "ssh-keygen" in ann.fails(1, *approving, "--yes", env={"PATH": ann.home})
    assert ann.request(id)["approvals"] == []

    ssh_keygen("-p", "-N", "open sesame", "-f", ann.key)
    with Terminal(ann, *approving) as terminal:
        terminal.answer("[y/N] ", "y\n")
        terminal.answer("passphrase", "open sesame\n")
        assert terminal.finish() == 0
    assert "The request is approved" in terminal.screen


def test_a_key_in_an_agent_approves_by_its_public_file(ann, id, device_folder):
    socket = device_folder / "agent"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            eventually(socket.exists)
            ann.env["SSH_AUTH_SOCK"] = str(socket)
            subprocess.run(["ssh-add", "-q", ann.key], env=os.environ | ann.env, check=True)
            ann.key.unlink()
            assert ann.json("request", "approve", id, "--ssh-key", ann.public_key, "--yes")["state"] == "approved"
        finally:
            agent.kill()


@pytest.mark.parametrize("kind", ["ed25519", "p256"])
def test_a_security_key_approves_only_when_it_was_touched(wallet, server, kind):
    key = SecurityKey(kind)
    token = wallet.run("user", "add", "ann", "--role", "approver", "--ssh-key", wallet.file("sk.pub", key.line)).text
    wallet.run("policy", "set", input={"rules": [payouts(approval=APPROVAL)]})
    id = waiting(wallet, "eth", "sign", "--key", "hot", "--client", "app", input=transfer())
    statement = wallet.json("request", "show", id)["statement"].encode()
    for is_touched, status in [(False, 403), (True, 200)]:
        signature = key.sign(statement, "coffer-approve", is_touched)
        options = ("-f", wallet.file("signers", f"ann {key.line}"), "-s", wallet.file("signature", signature))
        ssh_keygen("-Y", "verify", "-n", "coffer-approve", "-I", "ann", *options, input=statement)
        assert server.client(token).post(f"/v1/requests/{id}/approve", {"signature": signature}).status == status
    assert wallet.json("request", "show", id)["state"] == "approved"
