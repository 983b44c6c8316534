"""Runs `coffer serve` on loopback, and talks to it."""

import contextlib
import http.client
import json
import signal
import socket
import sqlite3
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from support.command import TIMEOUT_SECONDS, as_bytes

MUST_HAVE = {
    "ethereum.transfer": ("chainIds", "to", "feeLimit"),
    "ethereum.token": ("chainIds", "to", "feeLimit"),
    "ethereum.call": ("chainIds", "to", "functions", "where", "feeLimit"),
    "ethereum.deploy": ("chainIds", "feeLimit"),
    "ethereum.typedData": ("chainIds", "to", "primaryTypes", "where"),
    "ethereum.authorization": ("chainIds", "to"),
    "bitcoin.spend": ("network", "to", "feeLimit"),
}


def rule(allow, *, name=None, clients=("app",), keys=("hot",), **terms):
    """A rule that leaves open all that `terms` do not restrict, but is for chain 1 if it has a limit.

    A term of None is left out.
    """
    fields = {"name": name or allow, "clients": list(clients), "keys": keys and list(keys), "allow": allow}
    fields |= {field: "none" if field == "feeLimit" else "any" for field in MUST_HAVE.get(allow, ())}
    if "chainIds" in fields and terms.keys() & {"limit", "feeLimit"}:
        fields["chainIds"] = [1]
    return {field: value for field, value in (fields | terms).items() if value is not None}


def grant(wallet, *rules, client="app"):
    """Sets a policy of these rules, adds a client, and returns its token."""
    wallet.run("policy", "set", input={"rules": list(rules)})
    return wallet.run("client", "add", client).text


def call(method, *params, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": list(params)}


def eventually(condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + TIMEOUT_SECONDS / 5
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def journal_held(wallet):
    with contextlib.closing(sqlite3.connect(wallet.path / "journal.sqlite", timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)

    @classmethod
    def read(cls, response):
        return cls(response.status, response.headers, response.read())

    @classmethod
    def next_on(cls, stream):
        """The next answer on a bare socket."""
        response = http.client.HTTPResponse(stream)
        response.begin()
        return cls.read(response)


class Client:
    """One connection, which is kept open. `tls` is an `ssl.SSLContext`."""

    def __init__(self, server, token=None, tls=None):
        place = {"host": "127.0.0.1", "port": server.port, "timeout": TIMEOUT_SECONDS}
        self.connection = (
            http.client.HTTPSConnection(**place, context=tls) if tls else http.client.HTTPConnection(**place)
        )
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, method, path, body=None, headers=None):
        """Sends bytes, text or JSON."""
        body = None if body is None else as_bytes(body)
        self.connection.request(method, path, body, self.headers | (headers or {}))
        return Reply.read(self.connection.getresponse())

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body, **options):
        return self.request("POST", path, body, **options)

    def rpc(self, body, path="/", **options):
        reply = self.post(path, body, **options)
        assert reply.status == 200, reply.text
        return reply.json

    def result(self, method, *params, **options):
        reply = self.rpc(call(method, *params), **options)
        assert "error" not in reply, reply
        return reply["result"]

    def error(self, method, *params, **options):
        reply = self.rpc(call(method, *params), **options)
        assert "result" not in reply, reply
        return reply["error"]


class Server:
    """A process that is ready once this is made. `options` go to `Coffer.start`."""

    def __init__(self, wallet, *arguments, log_path, **options):
        self.log_path = log_path
        self.opened = []
        with log_path.open("wb") as log:
            self.process = wallet.start("serve", "--listen", "127.0.0.1:0", *arguments, **{"stderr": log} | options)
        line = self.process.stdout.readline().decode()
        if not line.startswith("listening on "):
            self.close()
            raise AssertionError(f"coffer serve printed {line!r}:\n{log_path.read_text()}")
        self.url = line.removeprefix("listening on ").strip()
        self.port = urlsplit(self.url).port

    def client(self, token=None, tls=None):
        client = Client(self, token, tls)
        self.opened.append(client.connection)
        return client

    def connect(self, first=b""):
        """A bare socket, on which `first` has been sent."""
        stream = socket.create_connection(("127.0.0.1", self.port), timeout=TIMEOUT_SECONDS / 5)
        self.opened.append(stream)
        stream.sendall(first)
        return stream

    def log(self):
        """The lines so far. All are there once the server has stopped."""
        return [json.loads(line) for line in self.log_path.read_text().split("\n")[:-1]]

    def stop(self):
        """Lets it drain, and returns its log."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(TIMEOUT_SECONDS) == 0
        return self.log()

    def close(self):
        with self.process:
            self.process.kill()
        for each in self.opened:
            each.close()
