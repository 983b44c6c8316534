"""Readiness, parts that stall or go away, draining, and systemd."""

import json
import shutil
import signal
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import BINARY, REPOSITORY, require
from support.ethereum import ADDRESS, KEY, signed_by_peer, transfer
from support.server import Reply, call, eventually, grant, journal_held, rule

SIGN = call("eth_signTransaction", transfer() | {"from": ADDRESS})
UNIT = REPOSITORY / "scripts" / "systemd" / "coffer.service"


def parts_down(server):
    reply = server.client().get("/healthcheck")
    down = [check["id"] for check in reply.json["checks"] if check["status"] != "UP"]
    assert (reply.status, reply.json["status"]) == ((503, "DOWN") if down else (200, "UP"))
    return down


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_a_journal_that_stalls_holds_up_only_signatures(server, app, wallet, token):
    assert parts_down(server) == []
    with ThreadPoolExecutor(40) as pool:
        with journal_held(wallet):
            waiting = [pool.submit(server.client(token).rpc, SIGN) for _ in range(40)]
            assert parts_down(server) == ["journal"]
            assert (app.get("/upcheck").text, app.result("eth_accounts")) == ("OK", [ADDRESS])
            assert not any(each.done() for each in waiting)
        assert {each.result()["result"] for each in waiting} == {signed_by_peer(transfer())}
    eventually(lambda: parts_down(server) == [])
    assert [line["event"] for line in server.stop() if line.get("check") == "journal"] == ["down", "up"]


def test_an_enclave_that_stalls_holds_up_only_signatures(serve, make_wallet, tpm):
    wallet = make_wallet("--enclave", tpm.spec)
    wallet.import_key("hot", KEY)
    token = grant(wallet, rule("ethereum.transfer"))
    server = serve(wallet, "--timeout", 120)
    with ThreadPoolExecutor(40) as pool:
        tpm.process.send_signal(signal.SIGSTOP)
        try:
            waiting = [pool.submit(server.client(token).rpc, SIGN) for _ in range(40)]
            assert parts_down(server) == ["enclave"]
            app = server.client(token)
            assert app.result("eth_accounts") == [ADDRESS]
            assert 'coffer_ready{check="enclave"} 0' in app.get("/metrics").text
            assert not any(each.done() for each in waiting)
        finally:
            tpm.process.send_signal(signal.SIGCONT)
        assert {each.result()["result"] for each in waiting} == {signed_by_peer(transfer())}
    eventually(lambda: parts_down(server) == [])


def test_when_time_runs_out_a_batch_still_gets_the_answers_that_were_ready(serve, wallet, token):
    app = serve(wallet, "--chain-id", 1, "--timeout", 2).client(token)
    with journal_held(wallet):
        late, ready = app.rpc([SIGN, call("eth_chainId")])
    assert (late["error"]["code"], ready["result"]) == (-32603, "0x1")
    assert "not finished" in late["error"]["message"]


def test_while_postgresql_is_away_nothing_is_signed_and_readiness_says_so(serve, make_wallet, cluster):
    wallet = make_wallet("--keychain", cluster.url)
    wallet.import_key("hot", KEY)
    token = grant(wallet, rule("ethereum.transfer"))
    server = serve(wallet)
    app = server.client(token)
    assert "result" in app.rpc(SIGN)

    cluster("stop")
    assert app.post("/", SIGN).status == 503
    assert parts_down(server) == ["keychain", "journal"]
    assert app.get("/upcheck").status == 200
    assert 'coffer_ready{check="keychain"} 0' in app.get("/metrics").text
    stranger = server.client("wrong").get("/metrics")
    assert stranger.status == 503
    assert "127.0.0.1" not in stranger.text

    cluster("start")
    eventually(lambda: parts_down(server) == [])
    assert "result" in app.rpc(SIGN)
    assert "open-sesame" not in str(server.stop())


@pytest.fixture
def cluster():
    """A PostgreSQL server of the test's own, which is called with an action of scripts/postgres-cluster."""
    script = REPOSITORY / "scripts" / "postgres-cluster"
    require(subprocess.run([script, "--installed"]).returncode == 0, "PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:

        def act(*arguments):
            subprocess.run([script, folder, *map(str, arguments)], check=True)

        act("create", port := free_port())
        act.url = f"postgresql://coffer@127.0.0.1:{port}/coffer"
        yield act
        act("stop")


def test_on_sigterm_the_requests_that_have_begun_are_answered(server, app, wallet, token):
    body = json.dumps(SIGN).encode()
    head = (
        f"POST / HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {len(body)}\r\n\r\n".encode()
    )
    with journal_held(wallet):
        committing, arriving, idle = server.connect(head + body), server.connect(head + body[:9]), server.connect()
        assert app.get("/upcheck").status == 200
        server.process.send_signal(signal.SIGTERM)
        assert idle.recv(1) == b""
        with pytest.raises(ConnectionRefusedError):
            server.connect()
        arriving.sendall(body[9:])
    for stream in (committing, arriving):
        reply = Reply.next_on(stream)
        assert (reply.json["result"], reply.headers["Connection"]) == (signed_by_peer(transfer()), "close")
    assert server.process.wait() == 0
    assert [line["event"] for line in server.log()][-4:] == ["draining", "request", "request", "stopped"]


def test_systemd_is_told_when_the_service_is_ready_and_when_it_stops(serve, wallet):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")
        manager.settimeout(60)
        server = serve(wallet, env={"NOTIFY_SOCKET": "@" + manager.getsockname()[1:].decode()})
        assert manager.recv(64) == b"READY=1"
        server.stop()
        assert manager.recv(64) == b"STOPPING=1"


def test_the_unit_is_sound_and_does_not_try_a_wrong_passphrase_again(wallet):
    settings = dict(line.split("=", 1) for line in UNIT.read_text().splitlines() if "=" in line and line[0] != "#")
    wrong = {"COFFER_PASSPHRASE_FILE": wallet.file("wrong", "guess")}
    code = wallet.run("serve", "--listen", "127.0.0.1:0", env=wrong, code=5).code
    assert str(code) in settings["RestartPreventExitStatus"].split()

    require(shutil.which("systemd-analyze"), "systemd is not installed")
    unit = wallet.file("coffer.service", UNIT.read_text().replace("ExecStart=coffer", f"ExecStart={BINARY}"))
    unit.chmod(0o644)
    for check in (["verify", "--man=no"], ["security", "--offline=true", "--threshold=20"]):
        run = subprocess.run(["systemd-analyze", *check, unit], capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        assert "coffer.service" not in run.stderr
