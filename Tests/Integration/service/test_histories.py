"""Seeded histories of payments through a node that misbehaves, with kills. COFFER_HISTORY_SENDS lengthens them."""

import collections
import contextlib
import functools
import http.client
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from support.chain import DIALECTS, NO_VERDICTS, Chain, Transaction
from support.ethereum import ADDRESS, KEY, RECIPIENT
from support.node import HangUp, Refusal, Status, hash_of
from support.postgres import Cluster, uri
from support.server import Client, call, eventually, grant, rule

SENDS = int(os.environ.get("COFFER_HISTORY_SENDS", 150))
SEED = int(os.environ.get("COFFER_HISTORY_SEED", 1))
SENDS_BETWEEN_KILLS = max(50, SENDS // 40)
DEEPEST_REORGANIZATION = 2
RICH = 10**20
# The value of all the orders that are identical. Every other order has a value of its own.
COMMON = 10**18


@dataclass
class Order:
    value: int
    # A hash, "error", or None if no answer came.
    answer: str | None = None
    request: str | None = None
    replacement: str | None = None

    @property
    def has_hash(self):
        return self.answer not in (None, "error")


class UnrulyChain(Chain):
    """One call in five goes wrong. Between blocks it evicts from its pool, takes in what it hid, or reorganizes."""

    def __init__(self):
        self.random, self.is_unruly, self.faults = random.Random(SEED), False, collections.Counter()
        self.offers, self.hidden = collections.Counter(), []
        super().__init__(ADDRESS)
        self.calls, self.requests = collections.deque(maxlen=1), collections.deque(maxlen=1)

    def on_chain(self, method, *params):
        if not self.is_unruly or method == "eth_chainId":
            return super().on_chain(method, *params)
        self.dialect = self.random.choice(list(DIALECTS))
        if self.random.random() >= 0.2:
            return super().on_chain(method, *params)
        is_send = method == "eth_sendRawTransaction"
        fault = self.random.choice(
            ["fails", "answer lost", "repeated", "hidden"] if is_send else ["fails", *["lags"] * 3]
        )
        self.faults[fault] += 1
        if fault == "lags":
            return super().on_chain(method, *params, lag=self.random.randint(1, 3))
        if fault == "hidden":
            self.hidden.append(params[0])
            return hash_of(params[0])
        if fault != "fails":
            super().on_chain(method, *params)
        if fault == "repeated":
            self.mine(self.random.randint(0, 1))
            return super().on_chain(method, *params)
        raise self.random.choice([Status(429), Status(502), HangUp(), *map(Refusal, NO_VERDICTS)])

    def take(self, raw):
        """A payment that the account cannot afford stays so until the node has had to refuse it twice.

        By then Coffer has promised it, and the account is topped up, as its owner would do for a send that is stuck.
        """
        with self.lock:
            new = Transaction.read(raw)
            self.offers[new.hash] += 1
            self.balance = 2 * RICH if self.offers[new.hash] > 2 else RICH
            return super().take(raw)

    def run(self, stopping):
        while not stopping.wait(0.05):
            with self.lock:
                events = {"evicts": 1, "reorganizes": 1, "surfaces": 1, "mines": 8 if self.is_unruly else 1e9}
                (event,) = self.random.choices(list(events), list(events.values()))
                self.faults[event] += 1
                if event == "evicts":
                    self.pool = {nonce: each for nonce, each in self.pool.items() if self.random.random() < 0.5}
                elif event == "surfaces":
                    while self.hidden:
                        with contextlib.suppress(Refusal):
                            self.take(self.hidden.pop())
                elif event == "reorganizes" and len(self.blocks) > DEEPEST_REORGANIZATION:
                    self.reorganize(self.random.randint(1, DEEPEST_REORGANIZATION))
                else:
                    self.mine()


@pytest.fixture(params=["SQLite", "two signers on PostgreSQL"])
def machines(request, make_wallet):
    if request.param == "SQLite":
        yield [make_wallet()]
        return
    database = Cluster()
    first, second = make_wallet("--keychain", uri(database)), make_wallet(init=False)
    place = ("--keychain", uri(database), "--wallet-id", first.json("status")["walletId"])
    first.run("enclave", "approve", second.run("join", *place, "--kdf-cost", "low").text)
    yield [first, second]
    database.close()


def test_each_hash_is_mined_once_no_error_is_paid_and_no_nonce_is_skipped(serve, machines):
    machines[0].import_key("hot", KEY)
    limit = {"amount": "1000000000 ether", "per": "24h"}
    token = grant(machines[0], rule("ethereum.transfer", chainIds=[1], to=[RECIPIENT], limit=limit))
    chain, stopping, restarting = UnrulyChain(), threading.Event(), threading.Lock()
    options = ("--upstream", chain.url, "--poll-interval", 0.05, "--confirmations", DEEPEST_REORGANIZATION + 2)
    servers = [serve(machine, *options) for machine in machines]

    def post(choices, path, body, headers):
        """The answer of one of the servers, or None if it gave none."""
        client = Client(choices.choice(servers), token)
        try:
            reply = client.post(path, body, headers=headers)
            return reply if reply.status == 200 else None
        except (OSError, http.client.HTTPException):
            with restarting:
                return None
        finally:
            client.connection.close()

    def pay(number):
        choices = random.Random(SEED * 10**9 + number)
        if number % SENDS_BETWEEN_KILLS == 0:
            with restarting:
                index = choices.randrange(len(servers))
                servers[index].close()
                servers[index] = serve(machines[index], *options)
        order = Order(*choices.choices([number, RICH + number, COMMON], [8, 1, 1]))
        headers = {"Idempotency-Key": f"order-{number}"} if choices.random() < 0.7 else {}
        body = call("eth_sendTransaction", {"from": ADDRESS, "to": RECIPIENT, "value": order.value})
        ask = functools.partial(post, choices, "/", body, headers)
        if reply := eventually(ask) if headers else ask():
            order.answer, order.request = reply.json.get("result", "error"), reply.headers["Coffer-Request"]
        if order.has_hash:
            (order.replacement,) = choices.choices([None, "speed-up", "cancel"], [18, 1, 1])
            if order.replacement:
                post(choices, f"/v1/requests/{order.request}/{order.replacement}", b"", {})
            if headers and choices.random() < 0.2:
                assert eventually(ask).json["result"] == order.answer
        return order

    chain.is_unruly = True
    with ThreadPoolExecutor(13) as pool:
        miner = pool.submit(chain.run, stopping)
        try:
            orders = list(pool.map(pay, range(1, SENDS + 1)))
            chain.is_unruly = False
            app = servers[0].client(token)
            eventually(
                lambda: not any(app.get(f"/v1/requests?state={s}&limit=1").json["requests"] for s in ("sent", "mined"))
            )
        finally:
            stopping.set()
        miner.result()
    chain.close()

    requests = {each["id"]: each for each in machines[-1].json("request", "list")}
    check_the_promise(orders, requests, chain)
    machines[0].run("verify")


def check_the_promise(orders, requests, chain):
    promised = [order for order in orders if order.has_hash]
    states = collections.Counter(each["state"] for each in requests.values())
    answers = collections.Counter("hash" if order.has_hash else order.answer for order in orders)
    replacements = sum(len(each["hashes"]) > 1 for each in requests.values())
    print(f"answers {dict(answers)}, states {dict(states)}, {replacements} replaced; node {dict(chain.faults)}")
    assert len(promised) > len(orders) / 2
    assert len({order.answer for order in promised}) == len(promised)

    paid = collections.Counter(each.value for each in chain.mined if each.to == RECIPIENT)
    for order in promised:
        request = requests[order.request]
        mined = chain.mined[request["nonce"]]
        assert mined.hash == request["hash"]
        assert mined.hash == order.answer or order.replacement
        if request["state"] == "cancelled":
            assert (order.replacement, mined.to, mined.value) == ("cancel", ADDRESS.lower(), 0)
        else:
            assert (request["state"], mined.to, mined.value) == ("final", RECIPIENT, order.value)
            paid[order.value] -= 1
    # What was paid beyond the hashes must be orders that got no answer, each at most once.
    assert paid - collections.Counter(order.value for order in orders if order.answer is None) == {}

    assert chain.pool == {}
    assert states.keys() <= {"final", "cancelled", "failed"}
    nonces = sorted(each["nonce"] for each in requests.values() if each["state"] != "failed")
    assert nonces == list(range(len(chain.mined)))
