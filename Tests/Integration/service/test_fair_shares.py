"""One client takes all that it can get of each thing in turn, and another client and a user are still served."""

import collections
import itertools
import json
import os
import select
import statistics
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from support.ethereum import ADDRESS, KEY, signed_by_peer, transfer
from support.node import Endpoint
from support.people import payouts, person
from support.resources import confined
from support.server import Reply, call, eventually, grant, journal_held

MIB = 1 << 20
SIGN = call("eth_signTransaction", transfer(value=1) | {"from": ADDRESS})
FORBIDDEN = call("eth_sign", ADDRESS, "0x00")
REFUSED, THROTTLED = -32003, -32005
# How many refusals are recorded before the rate of one a second holds.
BURST = 1000


class Tenants:
    """The clients `loud` and `quiet`, who may both pay from any key, and an admin."""

    def __init__(self, wallet, **terms):
        wallet.import_key("hot", KEY)
        self.loud = grant(wallet, payouts(clients=["loud", "quiet"], keys=["*"], **terms), client="loud")
        self.quiet = wallet.run("client", "add", "quiet").text
        self.admin = person(wallet, "ada", "admin").token

    def assert_others_are_served(self, server):
        assert server.client(self.quiet).rpc(SIGN)["result"] == signed_by_peer(transfer(value=1))
        for path in ("/v1/status", "/v1/usage", "/v1/journal?limit=1", "/v1/requests", "/metrics", "/healthcheck"):
            assert server.client(self.admin).get(path).status == 200


@pytest.fixture
def tenants(wallet):
    return Tenants(wallet)


class BareNode(Endpoint):
    """It has chain 1, and gives any other request the bytes of `answer` once `gate` is open."""

    def __init__(self):
        self.answer, self.gate = b"", threading.Event()
        self.gate.set()
        super().__init__()

    def handler(self):
        node = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = self.rfile.read(int(self.headers["Content-Length"]))
                is_own = b"eth_chainId" in request or b"eth_blockNumber" in request
                if not is_own:
                    node.requests.append(request)
                    node.gate.wait()
                # With no Content-Length, as from a node that streams its answer.
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b'{"jsonrpc":"2.0","id":1,"result":"0x1"}' if is_own else node.answer)

            def log_message(self, *_):
                pass

        return Handler


@pytest.fixture
def bare_node():
    node = BareNode()
    yield node
    node.gate.set()
    node.close()


def post(server, token, body, *headers, length=None):
    """A socket on which a request has been sent. Its answer is left unread."""
    body = json.dumps(body).encode()
    head = ["POST / HTTP/1.1", "Host: x", f"Authorization: Bearer {token}", f"Content-Length: {length or len(body)}"]
    return server.connect("\r\n".join([*head, *headers, "", ""]).encode() + body)


def codes(replies):
    return collections.Counter(reply.get("error", {}).get("code") for reply in replies)


def peak_mebibytes(server):
    return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def until_throttled(ask):
    """The first answer with 429. A second may have passed, and so one more refusal may be recorded."""
    reply = eventually(lambda: (reply := ask()).status == 429 and reply)
    assert int(reply.headers["Retry-After"]) >= 1
    return reply


def test_refusals_past_a_rate_are_counted_into_one_entry_and_get_429(wallet, tenants, serve):
    server = serve(wallet)
    loud = server.client(tenants.loud)
    assert codes(loud.rpc([FORBIDDEN] * BURST)) == {REFUSED: BURST}
    later = codes(loud.rpc([FORBIDDEN] * 1000) + loud.rpc([FORBIDDEN] * 1000))
    assert set(later) <= {REFUSED, THROTTLED}
    assert later[THROTTLED] > 1800

    assert loud.rpc(SIGN)["result"] == signed_by_peer(transfer(value=1))
    assert server.client(tenants.quiet).rpc(FORBIDDEN)["error"]["code"] == REFUSED
    tenants.assert_others_are_served(server)
    server.stop()
    entries = wallet.json("journal", "list", "--client", "loud", "--outcome", "refused")
    counts = [entry for entry in entries if entry["action"] == "refusal.count"]
    assert len(entries) - len(counts) == BURST + later[REFUSED]
    assert sum(entry["count"] for entry in counts) == later[THROTTLED]
    assert all(entry["reasons"] == {"noRule": entry["count"]} for entry in counts)
    assert len(counts) < 20
    wallet.run("journal", "verify")


def test_no_kind_of_refusal_gets_past_the_rate(wallet, serve, node):
    tenants = Tenants(wallet, chainIds=[node.chain_id], limit={"amount": "1.5 ether", "per": "24h"})
    server = serve(wallet, "--upstream", node.url)
    loud, keys = server.client(tenants.loud), iter(range(10**6))
    loud.rpc([FORBIDDEN] * BURST)
    ether = {"from": ADDRESS, "chainId": node.chain_id, "value": 10**18}

    # Signing runs ahead of the journal, so the first of these are refused under its lock.
    spent = codes(loud.rpc([call("eth_signTransaction", transfer(nonce=n) | ether) for n in range(100)]))
    assert spent[None] == 1
    assert spent[THROTTLED] > 50
    error = until_throttled(lambda: loud.post("/", FORBIDDEN)).json["error"]
    assert (error["code"], error["data"]["code"], error["data"]["reason"]) == (THROTTLED, "refused", "noRule")

    send = call("eth_sendTransaction", ether | {"to": ADDRESS})
    for path, body in [("/v1/keys", {"name": "new"}), ("/v1/keys/hot/addresses", {"chain": "ethereum"}), ("/", send)]:
        before = wallet.json("journal", "head")["entries"]
        statuses = [loud.post(path, body, headers={"Idempotency-Key": str(next(keys))}).status for _ in range(60)]
        assert statuses.count(429) > 30
        assert wallet.json("journal", "head")["entries"] - before < 30


def test_requests_for_approval_count_by_their_size_and_one_past_the_rate_names_no_request(wallet, serve):
    person(wallet, "ben", "approver")
    tenants = Tenants(wallet)
    messages = {"name": "notes", "clients": ["loud"], "keys": ["hot"], "allow": "ethereum.message"}
    wallet.run("policy", "set", input={"rules": [messages | {"approval": {"by": ["ben"]}}]})
    server = serve(wallet)
    replies = [
        server.client(tenants.loud).post("/", call("eth_sign", ADDRESS, "0x" + f"{number:02x}" * 100_000))
        for number in range(12)
    ]
    refusals = [reply.json["error"]["data"] for reply in replies]
    assert {each["reason"] for each in refusals} == {"needsApproval"}
    assert ["request" in each for each in refusals] == [reply.status != 429 for reply in replies]
    opened = {each["id"] for each in server.client(tenants.admin).get("/v1/requests").json["requests"]}
    assert opened == {each["request"] for each in refusals if "request" in each}
    # Each holds 200 KB of hex, and a burst is 1,000 KiB.
    assert 0 < len(opened) <= 6


def test_a_client_that_waits_on_the_node_with_all_its_threads_leaves_some(wallet, tenants, serve, bare_node):
    server = serve(wallet, "--upstream", bare_node.url, "--upstream-timeout", 300, "--timeout", 300)
    bare_node.answer = b'{"id": 1, "result": "0x"}'
    bare_node.gate.clear()
    stalled = [post(server, tenants.loud, call("eth_call")) for _ in range(80)]
    metrics = server.client(tenants.admin)
    eventually(lambda: 'coffer_waiting_jobs{lane="node"} 48\n' in metrics.get("/metrics").text)
    assert server.client(tenants.quiet).result("eth_blockNumber") == "0x1"
    tenants.assert_others_are_served(server)
    eventually(lambda: len(bare_node.requests) == 32)
    bare_node.gate.set()
    assert [Reply.next_on(each).json["result"] for each in stalled] == ["0x"] * 80


def test_clients_take_turns_at_a_tpm_however_many_calls_each_has_waiting(tpm, make_wallet, serve):
    wallet = make_wallet("--enclave", tpm.spec)
    tenants = Tenants(wallet)
    server = serve(wallet, "--timeout", 300)
    for number in range(40):
        post(server, tenants.loud, [SIGN] * 200, *([f"Idempotency-Key: {number}"] if number % 5 else []))
    eventually(lambda: len(wallet.json("journal", "list", "--client", "loud")) > 40)
    assert codes(server.client(tenants.quiet).rpc([SIGN] * 20)) == {None: 20}
    tenants.assert_others_are_served(server)
    order = [entry["client"] for entry in wallet.json("journal", "list", "--outcome", "signed")]
    places = [place for place, client in enumerate(order) if client == "quiet"]
    # First come, first served would put a call of each of the loud client's threads, on two cores eight, between two
    # of the quiet one's. A few gaps are longer, where the quiet client had no call at the device.
    assert 2 <= statistics.median(later - earlier for earlier, later in itertools.pairwise(places)) <= 5


def test_on_one_core_repeats_that_wait_for_a_commit_leave_the_signing_lane_free(wallet, tenants, serve):
    core = min(os.sched_getaffinity(0))
    server = serve(wallet, "--timeout", 300, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    first = Reply.next_on(post(server, tenants.loud, SIGN, "Idempotency-Key: a")).json["result"]
    with journal_held(wallet):
        repeats = [post(server, tenants.loud, SIGN, "Idempotency-Key: a") for _ in range(40)]
        metrics = server.client(tenants.quiet)
        eventually(lambda: 'coffer_waiting_jobs{lane="repeats"} 8\n' in metrics.get("/metrics").text)
        assert 'coffer_waiting_jobs{lane="signing"} 0\n' in metrics.get("/metrics").text
    assert {Reply.next_on(each).json["result"] for each in repeats} == {first} == {signed_by_peer(transfer())}


def test_a_client_cannot_take_every_connection(wallet, tenants, serve):
    server = serve(wallet, **confined(nofile=256))
    unfinished = [post(server, tenants.loud, SIGN, length=10_000) for _ in range(256)]
    reply = until_throttled(lambda: server.client(tenants.loud).post("/", SIGN))
    assert "connections" in reply.json["error"]["message"]
    assert 0 < len(select.select(unfinished, [], [], 0)[0]) < 256
    tenants.assert_others_are_served(server)
    for each in unfinished:
        each.close()
    eventually(lambda: server.client(tenants.loud).post("/", SIGN).status == 200)


def test_batches_of_eth_accounts_that_are_never_read_leave_memory_for_others(wallet, tenants, serve):
    wallet.run("key", "new", "deposit", "--count", 2999)
    server = serve(wallet, "--timeout", 300)
    accounts = server.client(tenants.quiet).result("eth_accounts")
    assert len(set(accounts)) == 3000
    before = peak_mebibytes(server)
    # Each of these asks for 129 MiB.
    unread = [post(server, tenants.loud, [call("eth_accounts")] * 1000) for _ in range(2)]
    eventually(lambda: len(select.select(unread, [], [], 1)[0]) == 2)
    assert [each["result"] for each in server.client(tenants.quiet).rpc([call("eth_accounts")] * 20)] == [accounts] * 20
    tenants.assert_others_are_served(server)
    assert peak_mebibytes(server) - before < 32
    replies = [reply for each in map(Reply.next_on, unread) if each.status != 429 for reply in each.json]
    assert set(codes(replies)) == {None, THROTTLED}
    assert all(reply["result"] == accounts for reply in replies if "result" in reply)


def test_long_answers_of_the_node_all_arrive_whole_within_the_memory_budget(wallet, tenants, serve, bare_node):
    log = b'{"address": "0x%s", "topics": [], "removed": false, "data": "0x%s"}' % (b"35" * 20, b"00" * 96)
    logs = b"[%s]" % b",".join([log] * (15 * MIB // len(log)))
    bare_node.answer = b'{"result": %s, "jsonrpc": "2.0", "id": 1}' % logs
    server = serve(wallet, "--upstream", bare_node.url, "--upstream-timeout", 300, "--timeout", 300)
    before = peak_mebibytes(server)

    def is_whole(id):
        body = server.client(tenants.loud).post("/", call("eth_getLogs", {}, id=id)).body
        return body == b'{"jsonrpc":"2.0","id":%d,"result":%s}' % (id, logs)

    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(is_whole, range(16))
        tenants.assert_others_are_served(server)
        assert all(answers)
    assert peak_mebibytes(server) - before < 128


def test_an_answer_that_is_passed_on_unparsed_cannot_break_or_forge_the_replies_around_it(
    wallet, tenants, serve, bare_node
):
    client = serve(wallet, "--upstream", bare_node.url).client(tenants.quiet)

    def outcome(result):
        bare_node.answer = b'{"id": 1, "result": %s}' % result
        passed, signed = client.rpc([call("eth_getLogs", id=7), SIGN])
        assert (passed["id"], signed["result"]) == (7, signed_by_peer(transfer(value=1)))
        return passed["result"] if "result" in passed else passed["error"]["code"]

    for sound in [b"null", b"-1.50e3", b'"]}\\"\\\\"', '{"é\\u00e9": [ {}, [] ,true]}'.encode()]:
        assert outcome(sound) == json.loads(sound)
    forged = b'1}, {"id": 1, "result": "0xbad"'
    for broken in [b"", b"{]", b"[1,]", b"{1: 2}", b'"\xff"', b'"\\x"', b"tru", b'1, "result": 2', b"[" * 99, forged]:
        assert outcome(broken) == -32603


def test_a_sound_journal_is_up_under_thousands_of_rules(wallet, serve):
    grant(wallet, *(payouts(name=f"rule-{number}", keys=[f"key-{number}"]) for number in range(8000)))
    assert serve(wallet).client().get("/healthcheck").json["status"] == "UP"
