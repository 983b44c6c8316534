"""An Ethereum node on loopback: py-evm, which mines each transaction at once, behind JSON-RPC over HTTP."""

import json
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from eth_account import Account
from eth_utils import keccak
from rlp import decode
from web3 import EthereumTesterProvider, Web3
from web3.exceptions import TransactionNotFound


class Refusal(Exception):
    """Becomes a JSON-RPC error."""

    def __init__(self, message, code=-32000, **more):
        self.error = {"code": code, "message": message} | more


class Status(Exception):
    """Becomes an HTTP answer with no body."""

    def __init__(self, status, **headers):
        self.status, self.headers = status, headers


class HangUp(Status):
    """Closes the connection with no answer."""

    def __init__(self):
        super().__init__(None)


def on_the_wire(value):
    if isinstance(value, Mapping):
        return {name: on_the_wire(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [on_the_wire(element) for element in value]
    if isinstance(value, bytes):
        return "0x" + bytes(value).hex()
    return hex(value) if type(value) is int else value


def nonce_of(raw):
    raw = bytes.fromhex(raw[2:])
    return int.from_bytes(decode(raw[1:])[1] if raw[0] < 0x80 else decode(raw)[0])


def hash_of(raw):
    return "0x" + keccak(hexstr=raw).hex()


class Endpoint:
    """JSON-RPC over HTTP. `overrides` maps a method to a function of its parameters, in place of `on_chain`."""

    protocol = "HTTP/1.0"

    def __init__(self):
        self.overrides = {}
        self.calls = []
        self.requests = []
        self.lock = threading.RLock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), self.handler(), bind_and_activate=False)
        self.server.request_queue_size = 128
        self.server.handle_error = lambda *_: None  # Coffer hangs up on a node that a test has stalled.
        self.server.server_bind()
        self.server.server_activate()
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def methods(self):
        return [each["method"] for each in self.calls]

    def reply(self, call):
        self.calls.append(call)
        method, params = call["method"], call["params"]
        try:
            result = self.overrides[method](*params) if method in self.overrides else self.on_chain(method, *params)
            outcome = {"result": on_the_wire(result)}
        except Status:
            raise
        except Exception as error:
            outcome = {"error": (error if isinstance(error, Refusal) else Refusal(str(error))).error}
        return {"jsonrpc": "2.0", "id": call["id"]} | outcome

    def handler(self):
        node = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = node.protocol
            disable_nagle_algorithm = True

            def do_POST(self):
                text = self.rfile.read(int(self.headers["Content-Length"])).decode()
                node.requests.append(f"{self.requestline}\n{self.headers}{text}")
                calls, status, headers = json.loads(text), 200, {}
                try:
                    # JSON-RPC lets a batch's replies come in any order.
                    replies = [*map(node.reply, calls)][::-1] if isinstance(calls, list) else node.reply(calls)
                    body = json.dumps(replies).encode()
                except HangUp:
                    self.close_connection = True
                    return
                except Status as answer:
                    status, headers, body = answer.status, answer.headers, b""
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler


class Node(Endpoint):
    """py-evm, which mines each transaction at once."""

    def __init__(self):
        self.web3 = Web3(EthereumTesterProvider())
        self.chain_id = self.web3.eth.chain_id
        self.queued = {}
        super().__init__()

    def fund(self, address, wei=10**21):
        self.web3.eth.send_transaction({"from": self.web3.eth.accounts[0], "to": address, "value": wei})

    def send(self, raw):
        """As a real node does, it keeps a transaction whose nonce is ahead until those before it have come."""
        with self.lock:
            sender, nonce = Account.recover_transaction(raw), nonce_of(raw)
            if nonce > self.web3.eth.get_transaction_count(sender):
                self.queued[sender, nonce] = raw
                return hash_of(raw)
            digest = self.web3.eth.send_raw_transaction(raw)
            if (sender, nonce + 1) in self.queued:
                self.send(self.queued.pop((sender, nonce + 1)))
            return digest

    def on_chain(self, method, *params):
        if method == "eth_sendRawTransaction":
            return self.send(*params)
        if method == "eth_blobBaseFee":
            return 1
        if method == "eth_getTransactionCount":
            params = (params[0], "latest")
        with self.lock:
            try:
                return self.web3.manager.request_blocking(method, list(params))
            except TransactionNotFound:
                return None
