"""A stand-in for a node: py-evm behind JSON-RPC on loopback. It mines a transaction at once, if its fee is enough.

`python3 node.py ADDRESS` gives that account 100 ether, prints the node's URL, and serves until it is stopped.
"""

import json
import sys
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from eth_account.typed_transactions.typed_transaction import TypedTransaction
from hexbytes import HexBytes
from web3 import EthereumTesterProvider, Web3
from web3.exceptions import TransactionNotFound

CHAIN = Web3(EthereumTesterProvider())


def on_the_wire(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: on_the_wire(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [on_the_wire(element) for element in value]
    return Web3.to_hex(value) if isinstance(value, bytes) or type(value) is int else value


def result(method: Any, params: list[Any]) -> Any:
    if method == "eth_sendRawTransaction":
        raw = HexBytes(params[0])
        if TypedTransaction.from_bytes(raw).as_dict()["maxFeePerGas"] < CHAIN.eth.get_block("latest")["baseFeePerGas"]:
            return Web3.keccak(raw)
    try:
        return CHAIN.manager.request_blocking(method, params)
    except TransactionNotFound:
        return None


def reply(call: dict[str, Any]) -> dict[str, Any]:
    try:
        outcome = {"result": on_the_wire(result(call["method"], call["params"]))}
    except Exception as error:
        outcome = {"error": {"code": -32000, "message": str(error)}}
    return {"jsonrpc": "2.0", "id": call["id"]} | outcome


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        calls = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps([*map(reply, calls)] if isinstance(calls, list) else reply(calls)).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def start(funding: str) -> str:
    """Gives an account 100 ether, and returns the node's URL."""
    CHAIN.eth.send_transaction({"from": CHAIN.eth.accounts[0], "to": funding, "value": Web3.to_wei(100, "ether")})
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


if __name__ == "__main__":
    print(start(funding=sys.argv[1]), flush=True)
    threading.Event().wait()
