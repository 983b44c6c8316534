"""Seeded histories of payments through a node that misbehaves, with kills. COFFER_HISTORY_SENDS lengthens them."""

import collections
import http.client
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.chain import DIALECTS, NO_VERDICTS, Chain, Transaction
from support.ethereum import ADDRESS, KEY, RECIPIENT
from support.node import HangUp, Refusal, Status
from support.postgres import Cluster, uri
from support.server import Client, call, eventually, grant, rule

SENDS = int(os.environ.get("COFFER_HISTORY_SENDS", 150))
SEED = int(os.environ.get("COFFER_HISTORY_SEED", 1))
SENDS_BETWEEN_KILLS = max(50, SENDS // 40)
DEEPEST_REORGANIZATION = 2
RICH = 10**20


class UnrulyChain(Chain):
    """One call in five goes wrong, and between blocks the pool is evicted or the chain reorganized."""

    def __init__(self):
        self.random, self.is_unruly, self.faults = random.Random(SEED), False, collections.Counter()
        self.offers = collections.Counter()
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
            return "0x" + "00" * 32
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
                event = self.random.choices(["evicts", "reorganizes", "mines"], [1, 1, 8 if self.is_unruly else 1e9])[0]
                self.faults[event] += 1
                if event == "evicts":
                    self.pool = {nonce: each for nonce, each in self.pool.items() if self.random.random() < 0.5}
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

    def pay(number):
        """The payment's value, which no other has, and its hash, "error", or None if no answer came."""
        choices = random.Random(SEED * 10**9 + number)
        if number % SENDS_BETWEEN_KILLS == 0:
            with restarting:
                index = choices.randrange(len(servers))
                servers[index].close()
                servers[index] = serve(machines[index], *options)
        value = number + (RICH if choices.random() < 0.1 else 0)
        headers = {"Idempotency-Key": f"order-{number}"} if choices.random() < 0.7 else {}
        body = call("eth_sendTransaction", {"from": ADDRESS, "to": RECIPIENT, "value": value})

        def ask():
            client = Client(choices.choice(servers), token)
            try:
                reply = client.post("/", body, headers=headers)
                return reply.json.get("result", "error") if reply.status == 200 else None
            except (OSError, http.client.HTTPException):
                with restarting:
                    return None
            finally:
                client.connection.close()

        answer = eventually(ask) if headers else ask()
        if headers and answer != "error" and choices.random() < 0.2:
            assert eventually(ask) == answer
        return value, answer

    chain.is_unruly = True
    with ThreadPoolExecutor(13) as pool:
        miner = pool.submit(chain.run, stopping)
        try:
            answers = dict(pool.map(pay, range(1, SENDS + 1)))
            chain.is_unruly = False
            app = servers[0].client(token)
            eventually(
                lambda: not any(app.get(f"/v1/requests?state={s}&limit=1").json["requests"] for s in ("sent", "mined"))
            )
        finally:
            stopping.set()
        miner.result()
    chain.close()

    paid = [each for each in chain.mined if each.to == RECIPIENT]
    hashes = {value: answer for value, answer in answers.items() if answer not in (None, "error")}
    by_value = {each.value: each.hash for each in paid}
    print(f"{len(hashes)} hashes of {SENDS} sends, {len(chain.mined) - len(paid)} empty; {dict(chain.faults)}")
    assert len(by_value) == len(paid)
    assert {value: by_value.get(value) for value in hashes} == hashes
    assert [value for value in by_value if answers[value] == "error"] == []
    assert chain.pool == {}
    assert len(hashes) > SENDS / 2
    requests = machines[-1].json("request", "list")
    assert {each["state"] for each in requests} == {"final", "failed"}
    assert sorted(each["nonce"] for each in requests if each["state"] == "final") == list(range(len(chain.mined)))
    machines[0].run("verify")
