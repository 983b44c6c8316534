"""Requests that are too large, malformed or slow, and what is logged and counted."""

import base64
import json
import re
import resource
import select
import struct
import subprocess
from pathlib import Path

from support.ethereum import ADDRESS, signed_by_peer, transfer
from support.server import Reply, call, eventually

SIGN = call("eth_signTransaction", transfer() | {"from": ADDRESS})
MIB = 1 << 20


def head(token, *headers, path="/"):
    lines = [f"POST {path} HTTP/1.1", "Host: x", f"Authorization: Bearer {token}", *headers, "", ""]
    return "\r\n".join(lines).encode()


def chunked(*pieces):
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (*pieces, b""))


def is_closed(stream):
    try:
        return bool(select.select([stream], [], [], 0)[0]) and stream.recv(4096) == b""
    except ConnectionError:
        return True


def test_each_limit_is_inclusive_and_past_it_comes_413(server, app, token):
    def padded(size):
        return json.dumps(call("eth_chainId")).ljust(size)

    def nested(depth):
        return b"[" * depth + b"]" * depth

    def batch(count):
        return [call("eth_chainId")] * count

    for make, most in [(padded, 8 * MIB), (nested, 64), (batch, 1000)]:
        assert app.post("/", make(most)).status == 200
        reply = app.post("/", make(most + 1))
        assert (reply.status, reply.json["error"]["code"]) == (413, "badInput")

    for path, length in [("/", 8 * MIB + 1), ("/v1/bitcoin/sign", 65 * MIB + 1), ("/", 2**63)]:
        assert Reply.next_on(server.connect(head(token, f"Content-Length: {length}", path=path))).status == 413
    endless = server.connect(head(token, "Transfer-Encoding: chunked") + chunked(*[bytes(MIB)] * 9))
    assert Reply.next_on(endless).status == 413

    def spend(psbt):
        return app.post("/v1/bitcoin/sign", {"key": "hot", "psbt": psbt})

    assert "not a PSBT" in spend("A" * (64 * MIB)).json["error"]["message"]
    assert spend("A" * (64 * MIB + 1)).status == 413
    header = b"\x01\x02\x04\x02\0\0\0" + b"\x01\x04\x03\xfd" + struct.pack("<H", 25_001) + b"\x01\x05\x01\x01"
    assert spend(base64.b64encode(b"psbt\xff" + header + b"\x01\xfb\x04\x02\0\0\0\0").decode()).status == 413
    assert "too many values" in spend([0] * 1000).json["error"]["message"]


def upload(server, token, length, sent):
    return server.connect(head(token, f"Content-Length: {length}", path="/v1/bitcoin/sign") + bytes(sent))


def test_large_bodies_share_a_bounded_memory_as_they_arrive_and_leave_room_for_small_ones(server, app, token):
    def status():
        return Reply.next_on(upload(server, token, 60 * MIB, 60 * MIB)).status

    for _ in range(4):
        upload(server, token, 64 * MIB, 1)
    assert status() == 400
    first = upload(server, token, 60 * MIB, 50 * MIB)
    assert status() == 429
    assert "result" in app.rpc(SIGN)
    first.close()
    eventually(lambda: status() == 400)


def has_been_read(connection):
    """Whether the kernel holds no byte for either end of a connection."""
    ends = {f"{port:04X}" for _, port in (connection.getsockname(), connection.getpeername())}
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return [row[4] for row in rows if {row[1][-4:], row[2][-4:]} == ends] == ["00000000:00000000"] * 2


def test_with_no_memory_left_a_batch_is_turned_down_before_it_is_signed_or_not_at_all(server, app, wallet, token):
    # A client may hold two thirds of 128 MiB, and each request 16 KiB besides, so these leave it 2 KiB.
    uploads = [upload(server, token, 65 * MIB, 128 * MIB // 3 + 15 * 1024) for _ in range(2)]
    # A batch that came before their last bytes would take the room for those.
    eventually(lambda: all(map(has_been_read, uploads)))
    eventually(lambda: app.post("/", [call("eth_chainId")] * 40).status == 429)
    assert app.post("/geth", [SIGN] * 40).status == 429
    assert wallet.json("journal", "list", "--client", "app") == []
    reply = app.post("/geth", [SIGN] * 30)
    assert len(reply.body) > 16 * 1024
    assert [each["result"]["raw"] for each in reply.json] == [signed_by_peer(transfer())] * 30


def test_a_body_whose_length_is_in_doubt_is_refused_and_its_connection_closed(server, token):
    body = json.dumps(SIGN).encode()
    length, in_chunks = f"Content-Length: {len(body)}", "Transfer-Encoding: chunked"
    for headers in [
        (length, length),
        ("Content-Length: 0", length),
        (length, in_chunks),
        (in_chunks, length),
        (in_chunks, in_chunks),
        ("Transfer-Encoding: gzip, chunked",),
        ("Content-Length: +5",),
        (length, "Authorization: Bearer other"),
    ]:
        stream = server.connect(head(token, *headers) + body)
        assert Reply.next_on(stream).status == 400, headers
        eventually(lambda stream=stream: is_closed(stream))

    stream = server.connect(head(token, in_chunks) + chunked(body[:9], body[9:]) + head(token, length) + body)
    answers = b""
    while answers.count(signed_by_peer(transfer()).encode()) < 2:
        answers += (more := stream.recv(4096))
        assert more


def test_what_is_not_http_ends_its_connection_and_nothing_else(server, app):
    for junk in [
        bytes(range(256)) + b"\r\n\r\n",
        b"GET /upcheck HTTP/9\r\n\r\n",
        b"GET / HTTP/1.1\r\nA: " + b"a" * 40_000,
    ]:
        stream = server.connect(junk)
        eventually(lambda stream=stream: is_closed(stream))
    assert "result" in app.rpc(SIGN)


def test_a_request_that_trickles_is_cut_off(serve, wallet, token):
    server = serve(wallet, "--timeout", 1)
    starts = [b"", b"POST /", b"POST / HTTP/1.1\r\nA: ", head(token, "Content-Length: 100000")]
    streams = [server.connect(start) for start in starts]

    def all_are_cut():
        still = [stream for stream in streams if not is_closed(stream)]
        for stream in still:
            stream.send(b"a" if stream is not streams[0] else b"")
        return not still

    eventually(all_are_cut)
    assert [line["status"] for line in server.stop() if line["event"] == "request"] == [408, 408]


def test_idle_connections_starve_nobody_even_past_the_limit_on_descriptors(serve, wallet, token):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    roomy = serve(wallet, "--timeout", 3600)
    tight = serve(wallet, "--timeout", 3600, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512)))
    for server in (roomy, tight):
        steady = server.client(token)
        assert "result" in steady.rpc(SIGN)
        for number in range(1000):
            server.connect(b"" if number % 2 else b"POST / HTTP/1.1\r\n")
        assert "result" in server.client(token).rpc(SIGN)
        assert "result" in steady.rpc(SIGN)


def test_each_request_has_one_log_line_that_its_text_cannot_forge(server, app, wallet, token):
    forged = '"}\n{"event":"request","status":200}\x1b[2J\u2028'
    app.post("/", SIGN, headers={"X-Request-Id": "order-17"})
    app.post("/", [call(forged), call("eth_signTransaction", {forged: 1})])
    app.get('/%0a%7b"event":"request"%7d%0d%0aX-Forged:%201')
    app.post("/v1/keys/a%0a%22b/addresses", {"chain": "ethereum"})
    reply = Reply.next_on(server.connect(head(token, 'X-Request-Id: a\x1b"\rX-Forged: 1', "Content-Length: 0")))
    assert "X-Forged" not in reply.headers
    metrics = app.get("/metrics").text

    lines = [line for line in server.stop() if line["event"] == "request"]
    # From 1.0 on, libmicrohttpd itself refuses a bare carriage return.
    assert reply.status in (200, 400)
    assert [line["status"] for line in lines] == [200, 200, 404, 400, reply.status, 200]
    expected = {"requestId": "order-17", "client": "app", "route": "/", "rpc": "eth_signTransaction"}
    assert lines[0].items() >= expected.items()
    assert re.fullmatch(r"[ -~\n]*", server.log_path.read_text())
    assert wallet.json("journal", "list", "--client", "app")[0]["requestId"] == "order-17"

    samples = dict(line.rsplit(" ", 1) for line in metrics.splitlines() if not line.startswith("#"))
    assert all(re.fullmatch(r'coffer_\w+(\{(\w+="[\w/{}.+]+",?)+\})?', name) for name in samples)
    assert samples['coffer_rpc_calls_total{method="eth_signTransaction",outcome="ok"}'] == "1"
    assert samples['coffer_rpc_calls_total{method="unknown",outcome="usage"}'] == "1"
    assert samples['coffer_http_requests_total{route="none",status="404"}'] == "1"
    routed = "3" if reply.status == 200 else "2"
    assert samples['coffer_http_request_duration_seconds_bucket{route="/",le="+Inf"}'] == routed


def test_a_log_that_nobody_reads_stops_no_request(serve, wallet, token):
    server = serve(wallet, stderr=subprocess.PIPE)
    app = server.client(token)
    # Several times what a pipe holds.
    assert {app.get("/upcheck", headers={"X-Request-Id": "x" * 200}).status for _ in range(600)} == {200}
    assert "result" in app.rpc(SIGN)
    server.stop()
