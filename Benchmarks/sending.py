"""Sends through a slow node, and idempotency keys by the million."""

import asyncio
import http.client
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from eth_utils.crypto import keccak
from rig import Wallet, check, in_turns, payment, seconds, show
from rlp import decode  # type: ignore[import-untyped]
from serving import Server, grant, serving
from signing import ACCOUNT

KEYS = int(os.environ.get("COFFER_BENCH_KEYS", 1_000_000))
FEW_KEYS = 16_000
BATCH = 1000


class SlowNode:
    """Takes 50 ms over every request, and mines what it has once a second."""

    def __init__(self) -> None:
        self.hashes: dict[int, str] = {}
        self.blocks: dict[str, int] = {}
        self.start, self.pending, self.head = time.monotonic(), 0, 0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self.talk, "127.0.0.1", 0, backlog=512))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def result(self, method: str, params: list[Any]) -> Any:
        if (second := int(time.monotonic() - self.start)) > self.head:
            self.head = second
            self.blocks |= {self.hashes[nonce]: second for nonce in range(len(self.blocks), self.pending)}
        match method:
            case "eth_sendRawTransaction":
                raw = bytes.fromhex(params[0][2:])
                digest = self.hashes.setdefault(int.from_bytes(decode(raw[1:])[1]), "0x" + keccak(raw).hex())
                while self.pending in self.hashes:
                    self.pending += 1
                return digest
            case "eth_getTransactionCount":
                return hex(self.pending if params[1] == "pending" else len(self.blocks))
            case "eth_getTransactionReceipt":
                block = self.blocks.get(params[0])
                return block and {"blockNumber": hex(block), "blockHash": f"0x{block:064x}", "status": "0x1"}
            case "eth_getBlockByNumber":
                block = self.head if params[0] == "latest" else int(params[0], 16)
                return {"number": hex(block), "hash": f"0x{block:064x}", "baseFeePerGas": "0x7"}
        return "0x5208" if method == "eth_estimateGas" else "0x1"

    def reply(self, call: dict[str, Any]) -> dict[str, Any]:
        return {"jsonrpc": "2.0", "id": call["id"], "result": self.result(call["method"], call["params"])}

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                calls = json.loads(await reader.readexactly(int(head.split(b"Content-Length:")[1].split()[0])))
                await asyncio.sleep(0.05)
                body = json.dumps([*map(self.reply, calls)] if isinstance(calls, list) else self.reply(calls)).encode()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


class Caller:
    def __init__(self, server: Server) -> None:
        self.connection, self.token = http.client.HTTPConnection(server.url.removeprefix("http://")), server.token

    def post(self, body: str, key: str) -> bytes:
        self.connection.request("POST", "/", body, {"Authorization": f"Bearer {self.token}", "Idempotency-Key": key})
        return self.connection.getresponse().read()


def call(method: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": [fields | {"from": ACCOUNT.address}]}


def send() -> None:
    """One account's sends under idempotency keys, from 128 clients, through a node that takes 50 ms to answer"""
    node, clients, each = SlowNode(), 128, 40
    body = json.dumps(call("eth_sendTransaction", {"to": "0x" + "35" * 20, "value": 1}))
    hashes: list[str] = []
    with serving(Wallet().init(), None, "--upstream", node.url, "--confirmations", "3") as server:

        def pay(client: int) -> None:
            caller = Caller(server)
            hashes.extend(json.loads(caller.post(body, f"{client}-{n}"))["result"] for n in range(each))

        with ThreadPoolExecutor(clients) as pool:
            taken = seconds(lambda: list(pool.map(pay, range(clients))))
        check(
            sorted(hashes) == sorted(node.hashes[n] for n in range(clients * each)), "each hash has a nonce, in one run"
        )
        show("sends", len(hashes) / taken, "a second", least=200)
        show("the service's processor time for each", server.processor_seconds() / len(hashes) * 1000, "ms")
        show("peak memory", server.mebibytes(), "MiB", most=100)


def fill(wallet: Wallet, token: str, count: int) -> None:
    batch = json.dumps([call("eth_signTransaction", payment(nonce)) for nonce in range(BATCH)])
    with serving(wallet, token, "--timeout", "600") as server, ThreadPoolExecutor(32) as pool:
        for answer in pool.map(lambda n: Caller(server).post(batch, f"key-{n}"), range(count // BATCH)):
            check(answer.count(b'"result"') == BATCH, "every call is signed")


def compare(large: Server, small: Server, count: int) -> None:
    retry = json.dumps(call("eth_signTransaction", payment(0)))

    def microseconds(server: Server, count: int) -> float:
        caller, start = Caller(server), time.perf_counter()
        for n in range(1000):
            check(b'"result"' in caller.post(retry, f"key-{n % (count // BATCH)}"), "a retry has a result")
        return (time.perf_counter() - start) * 1000

    before = large.wallet.run("journal", "head")
    times = in_turns(lambda: microseconds(large, count), lambda: microseconds(small, FEW_KEYS))
    check(large.wallet.run("journal", "head") == before, "no retry is signed again")
    show(f"a retry among {count:,} keys", times[0], "µs")
    show("its time over the small wallet's", times[0] / times[1], "×", most=1.25)
    show("peak memory", large.mebibytes(), "MiB")
    show("peak memory over the small wallet's", large.mebibytes() / small.mebibytes(), "×", most=1.25)


def keys() -> None:
    """Retries on a wallet that keeps a million idempotency keys, beside one that keeps 16,000"""
    large, small = Wallet().init(), Wallet().init()
    large_token, small_token = grant(large), grant(small)
    fill(large, large_token, KEYS)
    fill(small, small_token, FEW_KEYS)
    # Both start anew, or the memory for the batches that filled them would hide that for the keys.
    with serving(large, large_token) as one, serving(small, small_token) as other:
        compare(one, other, KEYS)
