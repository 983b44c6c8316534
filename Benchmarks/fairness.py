"""What a client that floods the service costs another client, and the service's memory."""

import functools
import json
import statistics
import subprocess
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from devices import swtpm
from rig import HERE, Wallet, check, in_turns, payment, seconds, show
from serving import FIRST_NONCES, POLICY, RULE, Server, grant, serving
from signing import ACCOUNT


def call(method: str, *params: object) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def ask(server: Server, token: str, body: object, path: str = "") -> bytes:
    """With no body it is a GET."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(server.url + path, data, {"Authorization": f"Bearer {token}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return bytes(reply.read())


def grant_two(wallet: Wallet) -> tuple[str, str]:
    """The tokens of a quiet client and a loud one, under one rule."""
    quiet, loud = (wallet.run("client", "add", name) for name in ("bench", "loud"))
    wallet.run("policy", "set", text=json.dumps(POLICY).replace('["bench"]', '["bench", "loud"]'))
    return quiet, loud


def median(server: Server) -> float:
    """Of one connection that pauses between its requests, all of which must be signed."""
    return server.load(duration=3, clients=1, pause=10)["median"]


def median_beside(server: Server, token: str, connections: int, calls: int) -> float:
    command = ["wrk", "-t1", f"-c{connections}", "-d60s", "--timeout", "60s", "-s", HERE / "sign.lua", server.url]
    command += ["--", token, server.senders, next(FIRST_NONCES), 0, 0, 0, calls]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as flood:
        try:
            time.sleep(1)
            return median(server)
        finally:
            flood.kill()


def compare(name: str, wallet: Wallet, floods: dict[str, tuple[bool, int, int]]) -> None:
    """Each flood is whether its client has a rule, its connections, and the calls in each request."""
    (quiet, loud), stranger = grant_two(wallet), wallet.run("client", "add", "stranger")

    def measure(*flood: int) -> float:
        # A new service each time, since a flood's batches outlast it.
        with serving(wallet, quiet, "--timeout", "5") as server:
            return median_beside(server, loud if flood[0] else stranger, *flood[1:]) if flood else median(server)

    alone, *beside = in_turns(measure, *(functools.partial(measure, *flood) for flood in floods.values()), rounds=3)
    show(f"{name}: a quiet client's median alone", alone, "ms")
    for what, taken in zip(floods, beside, strict=True):
        show(f"  beside {what}", taken / alone, "×", most=10)


def fairness() -> None:
    """A quiet client beside one that floods the service"""
    batches = {"16 connections of 1,000 calls": (True, 16, 1000)}
    others = {
        "256 connections of single calls": (True, 256, 1),
        "16 of 1,000 calls that are refused": (False, 16, 1000),
    }
    compare("software", Wallet().init(), batches | others)
    with swtpm() as socket:
        compare("swtpm", Wallet().init("--enclave", f"tpm:swtpm:path={socket}"), batches)


def listings() -> None:
    """Batches of `eth_accounts` on 100,000 keys"""
    wallet = Wallet().init()
    wallet.measure("key", "new", "key", "--count", 99_999)
    quiet, loud = grant_two(wallet)
    with serving(wallet, quiet) as server, ThreadPoolExecutor() as pool:

        def listing() -> None:
            check(len(json.loads(ask(server, quiet, call("eth_accounts")))["result"]) == 100_000, "all are listed")

        def signing() -> float:
            body = call("eth_signTransaction", payment(next(FIRST_NONCES)) | {"from": ACCOUNT.address})
            return seconds(lambda: check(b'"result"' in ask(server, quiet, body), "the quiet client's call is signed"))

        alone = seconds(listing), statistics.median(signing() for _ in range(100))
        floods = [pool.submit(ask, server, loud, [call("eth_accounts")] * 1000) for _ in range(2)]
        signing_beside = statistics.median(signing() for _ in range(100))
        show("another client's own listing beside two such batches", seconds(listing) / alone[0], "×", most=10)
        show("its median for a signature", signing_beside / alone[1], "×", most=10)
        check(any(b"-32005" in flood.result() for flood in floods if not flood.exception()), "the flood is throttled")
        show("peak memory", server.mebibytes(), "MiB", most=128 + 100)


def health() -> None:
    """`/healthcheck` under 8,000 rules, each with a limit"""

    def milliseconds(count: int) -> float:
        wallet = Wallet().init()
        token = grant(wallet)
        limit = {"amount": "1 ether", "per": "24h"}
        others = [
            RULE | {"name": f"r{n}", "keys": [f"k{n}"], "chainIds": [1], "limit": limit} for n in range(count - 1)
        ]
        wallet.run("policy", "set", text=json.dumps({"rules": POLICY["rules"] + others}))
        with serving(wallet, token) as server:
            before = server.processor_seconds()
            for _ in range(50):
                check(json.loads(ask(server, token, None, "/healthcheck"))["status"] == "UP", "the service is up")
            return (server.processor_seconds() - before) / 50 * 1000

    few, many = milliseconds(1000), milliseconds(8000)
    show("processor time of one check", many, "ms")
    show("over that under 1,000 rules", many / few, "×", most=8)


def passing() -> None:
    """32 answers of 15 MiB at once through `--upstream`"""
    log = json.dumps({"address": "0x" + "35" * 20, "topics": ["0x" + "00" * 32], "logIndex": "0x1", "removed": False})
    logs = f"[{','.join([log] * ((15 << 20) // len(log)))}]".encode()

    class Node(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            wants_logs = b"eth_getLogs" in self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.writelines([b'{"jsonrpc":"2.0","id":1,"result":', logs if wants_logs else b'"0x1"', b"}"])

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Node) as node:
        node.socket.listen(64)
        threading.Thread(target=node.serve_forever, daemon=True).start()
        # The answers wait for memory in turn, which on a busy machine takes longer than the usual timeouts.
        patience = ("--upstream-timeout", "300", "--timeout", "300")
        with serving(Wallet().init(), None, "--upstream", f"http://127.0.0.1:{node.server_port}", *patience) as server:
            before = server.mebibytes()
            with ThreadPoolExecutor(32) as pool:
                whole = pool.map(lambda _: ask(server, server.token, call("eth_getLogs", {}))[33:-1] == logs, range(32))
                check(all(whole), "each answer is the node's")
            show("growth of the peak memory", server.mebibytes() - before, "MiB", most=128)
        node.shutdown()
