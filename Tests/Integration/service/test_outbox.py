"""An error means that the payment was not made and will not be; a hash, that it is sent until its nonce is mined."""

import contextlib
import functools
import json
import re
import resource
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import REPOSITORY
from support.chain import DIALECTS, GWEI, NO_VERDICTS, Transaction
from support.ethereum import ADDRESS, KEY, RECIPIENT, signed_by_peer, transfer
from support.node import HangUp, Refusal, Status
from support.people import person
from support.server import call, eventually, grant, journal_held, rule

SEND = "eth_sendRawTransaction"
TOO_MUCH = 10**21


def payouts(**terms):
    limit = {"amount": "1000000 ether", "per": "24h"}
    return rule("ethereum.transfer", clients=["app", "other"], chainIds=[1], to=[RECIPIENT], limit=limit, **terms)


def payment(value=1, **more):
    return call("eth_sendTransaction", {"from": ADDRESS, "to": RECIPIENT, "value": value} | more)


def failing(error, after=lambda *_: None):
    def fail(*params):
        after(*params)
        raise error

    return fail


class Payer:
    def __init__(self, server, token):
        self.server, self.token = server, token

    def post(self, body, key=None, path="/"):
        return self.server.client(self.token).post(path, body, headers={"Idempotency-Key": key} if key else {})

    def pay(self, *arguments, key=None, **more):
        """The request's id, and the hash."""
        reply = self.post(payment(*arguments, **more), key)
        assert "result" in reply.json, reply.text
        return reply.headers["Coffer-Request"], reply.json["result"]

    def get(self, path):
        return self.server.client(self.token).get(path)

    def until(self, id, **wanted):
        client = self.server.client(self.token)
        return eventually(lambda: (shown := client.get(f"/v1/requests/{id}").json) | wanted == shown and shown)

    def stuck(self, id):
        client = self.server.client(self.token)
        return eventually(lambda: client.get(f"/v1/requests/{id}").json["stuck"])

    def metric(self, name):
        return float(re.search(rf"^coffer_outbox_{name} (.*)", self.get("/metrics").text, re.M)[1])

    def begin(self, body):
        """A socket on which the call has been sent."""
        text = json.dumps(body)
        head = f"POST / HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {self.token}\r\nContent-Length: {len(text)}"
        return self.server.connect(f"{head}\r\n\r\n{text}".encode())


@pytest.fixture
def token(wallet):
    wallet.import_key("hot", KEY)
    return grant(wallet, payouts())


@pytest.fixture
def start(serve, wallet, token, chain):
    def start(*arguments, poll=0.05):
        options = ("--upstream", chain.url, "--poll-interval", poll, "--confirmations", 3, *arguments)
        return Payer(serve(wallet, *options), token)

    return start


@pytest.fixture
def payer(start):
    return start()


def rounds(chain, count=3):
    """Returns once the outbox has looked at the chain so many more times."""

    def so_far():
        return sum(each["params"][1:] == ["latest"] for each in chain.calls[:])

    goal = so_far() + count + 1
    eventually(lambda: so_far() >= goal)


def test_a_send_is_followed_through_eviction_and_a_reorganization_until_it_is_final(payer, chain):
    id, digest = payer.pay()
    payer.until(id, state="sent", hash=digest, nonce=0, block=None, succeeded=None)
    eventually(lambda: payer.metric("depth") == 1 and payer.metric("oldest_age_seconds") > 0)
    chain.pool.clear()
    eventually(lambda: chain.pool)
    chain.mine(2)
    payer.until(id, state="mined", block=1, succeeded=True)
    assert [each["id"] for each in payer.get("/v1/requests?state=mined").json["requests"]] == [id]
    chain.reorganize(2)
    payer.until(id, state="sent", block=None)
    eventually(lambda: chain.pool)
    chain.mine(3)
    payer.until(id, state="final", block=3, hashes=[digest])
    eventually(lambda: payer.metric("depth") == payer.metric("oldest_age_seconds") == 0)


def test_a_retry_under_a_key_pays_once_though_the_fees_have_moved(payer, chain):
    first = payer.pay(key="k")
    chain.base_fee *= 2
    assert payer.pay("0x1", key="k") == first
    assert payer.post(payment(2), "k").json["error"]["data"]["code"] == "conflict"
    assert {each.hash for each in chain.sent()} == {first[1]}


def test_duplicates_on_two_servers_wait_for_the_one_that_runs(start, chain):
    payers, release = [start(), start()], threading.Event()
    chain.overrides[SEND] = lambda raw: release.wait(60) and chain.take(raw)
    with ThreadPoolExecutor(8) as pool:
        answers = [pool.submit(payers[n % 2].pay, key="k") for n in range(8)]
        eventually(chain.sent)
        release.set()
    assert len({each.result() for each in answers}) == len({each.hash for each in chain.sent()}) == 1


def held_while_filling(pool, payer, chain, key):
    """Begins a send that has found its key free. Returns a function that lets it go on, and gives its reply."""
    release = threading.Event()
    chain.overrides["eth_estimateGas"] = lambda _: (chain.overrides.clear(), release.wait(60), 21000)[-1]
    reply = pool.submit(payer.post, payment(), key)
    eventually(lambda: not chain.overrides)
    return lambda: (release.set(), reply.result())[-1]


def test_a_try_whose_commit_failed_says_not_paid_for_its_duplicate_on_another_server_too(start, wallet, chain):
    slow, unlucky = start(), start()
    slow.pay(2)
    with ThreadPoolExecutor() as pool, contextlib.closing(sqlite3.connect(wallet.path / "journal.sqlite")) as database:
        finish = held_while_filling(pool, slow, chain, "k")
        # The journal has one entry with signed bytes, and now takes no second one.
        database.execute("""CREATE UNIQUE INDEX stop ON entry (sequence > 0) WHERE instr(data, '"result"')""")
        assert "error" in unlucky.post(payment(), "k").json
        database.execute("DROP INDEX stop")
        assert "error" in finish().json
    assert {each.value for each in chain.sent()} == {2}
    slow.until(slow.pay(key="k")[0], nonce=1)


@pytest.mark.parametrize("options", [(), ("--chain-id", 1)], ids=["for any chain", "for one chain"])
def test_a_signer_with_no_node_gives_a_retry_its_first_result(payer, serve, wallet, token, chain, options):
    bare = Payer(serve(wallet, *options), token)
    first = payer.pay(key="k")
    assert bare.pay(key="k") == bare.pay("0x1", chainId=1, key="k") == first
    assert bare.post(payment(2), "k").json["error"]["data"]["code"] == "conflict"
    replies = bare.post([payment(), payment()], "k").json
    assert (replies[0]["result"], replies[1]["error"]["code"]) == (first[1], -32601)

    with ThreadPoolExecutor() as pool:
        finish = held_while_filling(pool, payer, chain, "new")
        assert bare.post(payment(), "new").json["error"]["code"] == -32601
        assert "error" in finish().json
    assert {each.hash for each in chain.sent()} == {first[1]}
    payer.until(payer.pay(key="new")[0], nonce=1)


def test_a_signer_with_no_node_gives_a_retry_no_answer_if_it_cannot_ask_the_journal(payer, serve, wallet, token):
    bare = Payer(serve(wallet, "--timeout", 1), token)
    payer.pay(key="k")
    with journal_held(wallet):
        assert bare.post(payment(), "k").status == 503


def test_each_clients_verdict_is_an_error_that_frees_the_nonce_and_the_key(payer, chain):
    for nonce, chain.dialect in enumerate(DIALECTS):
        refused = payer.post(payment(TOO_MUCH), chain.dialect)
        assert refused.json["error"]["message"] == DIALECTS[chain.dialect][2]
        assert DIALECTS[chain.dialect][2] in payer.until(refused.headers["Coffer-Request"], state="failed")["reason"]
        payer.until(payer.pay(key=chain.dialect)[0], nonce=nonce)
    assert len(payer.get("/v1/requests?state=failed").json["requests"]) == len(DIALECTS)
    chain.balance = TOO_MUCH
    rounds(chain)
    assert [each.value for each in chain.sent()].count(TOO_MUCH) == len(DIALECTS)


def test_any_other_answer_gives_the_hash_and_the_transaction_is_sent_again(payer, chain):
    words = NO_VERDICTS + [text for dialect in DIALECTS.values() for text in dialect[:2]]
    hashes = []
    for error in [*map(Refusal, words), Status(429), Status(502), HangUp()]:
        chain.overrides[SEND] = failing(error)
        hashes.append(payer.pay()[1])
    chain.overrides.clear()
    eventually(lambda: chain.mine() or len(chain.mined) == len(hashes))
    assert [each.hash for each in chain.mined] == hashes


def test_a_verdict_on_a_gateways_second_copy_is_not_believed(payer, chain):
    poor = Refusal(DIALECTS["besu"][2])
    chain.overrides[SEND] = failing(poor, after=lambda raw: (chain.take(raw), chain.mine()))
    chain.overrides["eth_getTransactionByHash"] = lambda _: None
    assert payer.pay()[1] == chain.mined[0].hash
    chain.overrides[SEND] = failing(poor, after=chain.take)
    chain.overrides["eth_getTransactionByHash"] = failing(Status(429))
    assert payer.pay()[1] == chain.pool[1].hash


def test_a_connection_that_dies_does_not_make_libcurl_send_again(start, chain):
    chain.overrides[SEND] = failing(HangUp())
    start(poll=600).pay()
    assert len(chain.sent()) == 1


def test_a_nonce_is_kept_though_the_node_shows_nothing_of_its_transaction(payer, chain):
    chain.overrides[SEND] = lambda raw: Transaction.read(raw).hash
    payer.pay()
    rounds(chain)
    payer.until(payer.pay(2)[0], nonce=1)


def test_a_gap_before_later_sends_is_filled_at_once_by_an_empty_transaction(start, chain):
    payer, release = start(poll=600), threading.Event()
    chain.overrides[SEND] = lambda raw: (Transaction.read(raw).value < TOO_MUCH or release.wait(60)) and chain.take(raw)
    with ThreadPoolExecutor() as pool:
        refused = pool.submit(payer.post, payment(TOO_MUCH))
        eventually(chain.sent)
        payer.pay(7)
        release.set()
    assert "insufficient funds" in refused.result().json["error"]["message"]
    chain.mine()
    assert [(each.to, each.value) for each in chain.mined] == [(ADDRESS.lower(), 0), (RECIPIENT, 7)]


def test_two_servers_skip_no_nonce_when_the_limit_runs_out_among_their_sends(start, wallet, chain):
    limit = {"amount": str(20 * (1 + 21000 * 3 * GWEI)), "per": "24h"}
    wallet.run("policy", "set", input={"rules": [payouts() | {"limit": limit}]})
    payers = [start(), start()]
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda n: payers[n % 2].post(payment()).json, range(32)))
    chain.mine()
    assert sorted(each["result"] for each in replies if "result" in each) == sorted(each.hash for each in chain.mined)
    assert len(chain.mined) == 20


def test_a_stuck_send_says_why_and_is_sped_up_within_the_policys_cap(payer, wallet, chain):
    chain.base_fee = 10 * GWEI
    id, first = payer.pay(gasPrice=GWEI)
    assert "base fee" in payer.stuck(id)
    wallet.run("policy", "set", input={"rules": [payouts(maxFee="0.0001 ether")]})
    assert payer.post(b"", path=f"/v1/requests/{id}/speed-up").status == 403
    wallet.fails(4, "request", "speed-up", id)

    wallet.run("policy", "set", input={"rules": [payouts()]})
    faster = [payer.post(b"", "once", path=f"/v1/requests/{id}/speed-up").json["hashes"] for _ in range(2)]
    chain.mine(3)
    assert faster == [[first, chain.mined[0].hash]] * 2
    payer.until(id, state="final", hash=chain.mined[0].hash, stuck=None)
    assert payer.post(b"", path=f"/v1/requests/{id}/cancel").status == 409


def test_a_send_that_the_account_cannot_pay_for_is_cancelled_from_the_command(payer, wallet, chain):
    chain.overrides[SEND] = failing(Status(502))
    id, _ = payer.pay(TOO_MUCH)
    chain.overrides.clear()
    assert "insufficient funds" in payer.stuck(id)
    assert "stuck" in wallet.run("request", "list", "--state", "sent").text
    cancel = wallet.json("request", "cancel", id)["hash"]
    eventually(lambda: chain.pool)
    chain.mine()
    payer.until(id, state="mined", succeeded=False)
    chain.mine(2)
    payer.until(id, state="cancelled", hash=cancel, succeeded=False)
    assert (chain.mined[0].to, chain.mined[0].value) == (ADDRESS.lower(), 0)


def test_a_send_that_used_up_its_subjects_limit_can_still_be_sped_up_and_cancelled(payer, wallet, chain):
    rule = payouts()
    rule["limit"] = [rule["limit"], {"count": 1, "per": "1h", "by": "subject"}]
    wallet.run("policy", "set", input={"rules": [rule]})
    app, subject = payer.server.client(payer.token), {"Coffer-Subject": "customer-7"}
    id = app.post("/", payment(), headers=subject).headers["Coffer-Request"]
    assert app.rpc(payment(2), headers=subject)["error"]["data"]["reason"] == "limit"
    assert app.post(f"/v1/requests/{id}/speed-up", b"").status == 200
    assert len(wallet.json("request", "cancel", id)["hashes"]) == 3


def test_a_payment_that_is_mined_in_spite_of_its_cancellation_is_final(payer, chain):
    id, digest = payer.pay()
    chain.overrides[SEND] = failing(Status(502))
    assert payer.post({}, path=f"/v1/requests/{id}/cancel").json["hash"] != digest
    chain.mine(3)
    payer.until(id, state="final", hash=digest)


def test_a_send_that_waits_too_long_is_sped_up_if_that_was_asked_for(start, chain):
    chain.base_fee = 10 * GWEI
    payer = start("--speed-up-after", 0.2)
    id, digest = payer.pay(maxFeePerGas=2 * GWEI)
    eventually(lambda: chain.mine() or chain.mined)
    assert payer.until(id, hash=chain.mined[0].hash)["hashes"][0] == digest
    assert chain.mined[0].value == 1


def test_a_nonce_of_the_outbox_goes_only_to_the_same_payment_or_its_cancellation(payer, wallet, chain):
    id, digest = payer.pay(gasPrice=GWEI)
    other = Payer(payer.server, wallet.run("client", "add", "other").text)
    for who, value in ((payer, 2), (other, 1)):
        assert (
            "belongs to another send" in who.post(payment(value, nonce=0, gasPrice=9 * GWEI)).json["error"]["message"]
        )
    assert other.post(b"", path=f"/v1/requests/{id}/cancel").status == 404
    assert payer.pay(nonce=0, gasPrice=GWEI) == (id, digest)
    faster = payer.pay(nonce=0, gasPrice=2 * GWEI)
    chain.mine(3)
    payer.until(id, state="final")
    assert faster == payer.pay(nonce=0, gasPrice=GWEI) == (id, chain.mined[0].hash)


def test_a_repeat_that_names_its_nonce_gets_the_first_hash_whatever_the_node_says(payer, chain):
    first = payer.pay(nonce=0)
    chain.overrides["eth_maxPriorityFeePerGas"] = lambda: 9 * GWEI
    assert payer.pay(nonce=0) == first
    chain.overrides["eth_estimateGas"] = failing(Status(429))
    assert payer.pay(nonce=0) == first


def test_a_nonce_that_may_still_pay_is_a_conflict_for_another_key_and_while_it_is_cancelled(payer, chain):
    id, _ = payer.pay(nonce=0, key="order-1")
    assert payer.post(payment(nonce=0), "order-2").json["error"]["data"]["code"] == "conflict"
    payer.post({}, path=f"/v1/requests/{id}/cancel")
    assert payer.post(payment(nonce=0)).json["error"]["data"]["code"] == "conflict"
    chain.mine(3)
    payer.until(id, state="cancelled")
    assert payer.post(payment(nonce=0)).json["error"]["data"]["code"] != "conflict"


def test_a_payment_is_not_taken_for_replaced_while_only_some_replicas_have_its_block(payer, chain):
    chain.mine(20)
    for method in ("eth_getBlockByNumber", "eth_getTransactionReceipt"):
        chain.overrides[method] = functools.partial(chain.on_chain, method, lag=20)
    id, digest = payer.pay()
    eventually(lambda: payer.metric("depth") == 1)
    for blocks in (1, 15):
        chain.mine(blocks)
        chain.calls.clear()
        eventually(lambda: chain.methods().count("eth_getTransactionReceipt") > 3 or payer.metric("depth") == 0)
    assert payer.get(f"/v1/requests/{id}").json["state"] == "sent"
    chain.overrides.clear()
    payer.until(id, state="final", hash=digest)


def test_only_a_block_with_anothers_transaction_makes_a_send_replaced(payer, chain):
    chain.overrides["eth_getTransactionReceipt"] = lambda _: None
    (ours, _), (lost, _) = payer.pay(), payer.pay(2)
    chain.take(signed_by_peer(transfer(nonce=1, maxPriorityFeePerGas=9 * GWEI)))
    chain.mine(20)
    payer.until(ours, state="mined", block=1)
    del chain.overrides["eth_getTransactionReceipt"]
    payer.until(ours, state="final", succeeded=True)
    payer.until(lost, state="replaced", block=None)


def test_after_a_kill_the_send_is_taken_up_and_its_hash_goes_to_the_next_identical_one(start, wallet, chain):
    payer, release = start(), threading.Event()
    chain.overrides[SEND] = lambda _: release.wait(60)
    payer.begin(payment())
    (first,) = eventually(chain.sent)
    payer.server.close()
    with contextlib.closing(sqlite3.connect(wallet.path / "journal.sqlite")) as database:
        raw = chain.calls[-1 - chain.methods()[::-1].index(SEND)]["params"][0]
        assert not any(raw[-60:].encode() in data for (data,) in database.execute("SELECT data FROM entry"))
    chain.overrides.clear()
    release.set()

    payer = start()
    eventually(lambda: chain.pool)
    assert payer.pay()[1] == first.hash == chain.pool[0].hash
    assert payer.pay()[1] == chain.pool[1].hash


@pytest.mark.parametrize("has_ended", [False, True], ids=["while it waits for the node", "after it has ended"])
def test_a_hash_that_its_client_hung_up_on_goes_to_the_next_identical_send(payer, chain, has_ended):
    release = threading.Event()
    chain.overrides[SEND] = lambda raw: release.wait(60) and chain.take(raw)
    stream = payer.begin(payment())
    (first,) = eventually(chain.sent)
    stream.close()
    if has_ended:
        release.set()
        eventually(payer.server.log)
    assert payer.pay()[1] == first.hash
    release.set()
    payer.until(payer.pay()[0], nonce=1)


def test_a_hash_that_the_journal_cannot_note_as_given_goes_to_only_one_of_two_identical_sends(payer, chain):
    def limit_files_to(size):
        resource.prlimit(payer.server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    chain.overrides[SEND] = lambda raw: (chain.overrides.clear(), limit_files_to(0), chain.take(raw))[-1]
    with pytest.raises(ConnectionError):
        payer.pay()
    limit_files_to(resource.RLIM_INFINITY)
    assert [payer.pay()[1] for _ in range(2)] == [chain.pool[0].hash, chain.pool[1].hash]


def test_a_send_whose_client_hung_up_before_it_was_signed_is_dropped(payer, chain):
    release = threading.Event()
    chain.overrides["eth_estimateGas"] = lambda _: release.wait(60) and 21000
    stream = payer.begin(payment())
    eventually(lambda: "eth_estimateGas" in chain.methods())
    stream.close()
    release.set()
    eventually(payer.server.log)
    assert payer.get("/v1/requests").json["requests"] == chain.sent() == []


def test_when_time_runs_out_a_signed_send_gives_its_hash_and_an_unsigned_one_never_leaves(start, wallet, chain):
    payer, release = start("--timeout", 1, "--upstream-timeout", 60), threading.Event()
    with journal_held(wallet), ThreadPoolExecutor() as pool:
        keyed = pool.submit(payer.post, payment(6), "k")
        assert "was not sent" in payer.post(payment(5)).json["error"]["message"]
        # An earlier try under the key may have paid, so this one must not be told "not paid".
        assert keyed.result().status == 503
    chain.overrides[SEND] = failing(Refusal("insufficient funds"), after=lambda _: release.wait(60))
    id, digest = payer.pay()
    chain.overrides.clear()
    release.set()
    eventually(lambda: chain.mine() or chain.mined)
    payer.until(id, hash=digest, nonce=0, succeeded=True)
    assert {each.value for each in chain.sent()} == {1}


def test_while_frozen_nothing_is_repeated_but_the_operators_cancellation(payer, wallet, chain):
    first, (second, _) = payer.pay(key="k"), payer.pay(2)
    wallet.run("freeze")
    rounds(chain)
    chain.pool.clear()
    chain.calls.clear()
    # An error would say that nothing was paid, and a hash is no signature.
    assert payer.pay(key="k") == first
    assert payer.post(payment(3), "new").json["error"]["data"]["reason"] == "frozen"
    assert payer.post(b"", path=f"/v1/requests/{second}/speed-up").json["error"]["reason"] == "frozen"
    rounds(chain, 20)
    assert chain.sent() == []

    cancel = wallet.json("request", "cancel", second)["hash"]
    eventually(lambda: chain.pool)
    assert {each.hash for each in chain.sent()} == {cancel}
    wallet.run("unfreeze")
    eventually(lambda: chain.mine() or len(chain.mined) == 2)
    assert [each.hash for each in chain.mined] == [first[1], cancel]


def test_a_gap_stays_open_while_frozen_since_filling_it_would_release_a_payment(payer, wallet, chain):
    release = threading.Event()
    chain.overrides[SEND] = lambda raw: (Transaction.read(raw).value < TOO_MUCH or release.wait(60)) and chain.take(raw)
    with ThreadPoolExecutor() as pool:
        refused = pool.submit(payer.post, payment(TOO_MUCH))
        eventually(chain.sent)
        payer.pay(7)
        wallet.run("freeze")
        release.set()
    assert "error" in refused.result().json
    rounds(chain)
    assert list(chain.pool) == [1]
    wallet.run("unfreeze")
    eventually(lambda: 0 in chain.pool)


def test_over_a_url_users_read_every_request_and_only_its_client_replaces_one(payer, wallet, token):
    id, digest = payer.pay()
    viewer, admin = (person(wallet, role, role).use(payer.server) for role in ("viewer", "admin"))
    assert viewer.json("request", "list", "--state", "sent") == [viewer.json("request", "show", id)]
    assert viewer.run("request", "show", id).text == wallet.run("request", "show", id).text
    viewer.fails(6, "request", "show", "../status")
    for verb in ("speed-up", "cancel"):
        assert "gets no signature" in admin.fails(4, "request", verb, id)
    faster = admin.json("request", "speed-up", id, "--token-file", admin.file("client-token", token))
    assert faster["hashes"] == [digest, faster["hash"]]


@pytest.mark.parametrize("loss", ["restore", "journal put back", "journal lost"])
def test_after_a_loss_of_keys_a_retry_gets_no_answer_until_the_operator_resumes(
    serve, make_wallet, wallet, token, chain, loss
):
    recovery, backup = wallet.recovery_file, wallet.home / "backup.json"
    wallet.run("backup", backup)
    journal = {path: path.read_bytes() for path in wallet.path.glob("journal.sqlite*")}
    payer = Payer(serve(wallet, "--upstream", chain.url), token)
    payer.pay(key="order-1")
    chain.mine()
    payer.server.stop()

    if loss == "restore":
        wallet = make_wallet(init=False)
        told = wallet.run("restore", backup, "--recovery-file", recovery, "--kdf-cost", "low")
        token = wallet.run("client", "add", "app").text
    elif loss == "journal lost":
        assert "resume" not in wallet.run("recover", "--recovery-file", recovery).stderr
        for path in wallet.path.glob("journal*"):
            path.unlink()
        told = wallet.run("recover", "--recovery-file", recovery)
    else:
        for path in wallet.path.glob("journal.sqlite*"):
            path.unlink()
        for path, content in journal.items():
            path.write_bytes(content)
        told = wallet.run("repin", "--journal")
    assert "coffer request resume" in told.stderr
    payer = Payer(serve(wallet, "--upstream", chain.url), token)
    retry = payer.post(payment(), "order-1")
    assert (retry.status, len(chain.sent())) == (503, 1)
    assert "may have paid" in retry.json["error"]["message"]
    assert payer.post(payment(nonce=0), "order-1").status == 503
    assert Payer(serve(wallet), token).post(payment(), "order-1").status == 503
    payer.until(payer.pay(2)[0], nonce=1)

    assert [wallet.json("request", "resume")["wereHeld"] for _ in range(2)] == [True, False]
    payer.until(payer.pay(3, key="order-2")[0], nonce=2)


def test_the_manuals_retry_loops_pay_once_through_failures(start, chain, token, tmp_path):
    payer = start("--timeout", 1)
    blocks = dict(
        re.findall(r"^```(python|js)\n(.*?)^```", (REPOSITORY / "docs/paying-once.md").read_text(), re.S | re.M)
    )
    fields = payment()["params"][0]

    def stall_once():
        release = threading.Event()
        chain.overrides["eth_estimateGas"] = lambda _: (chain.overrides.clear(), release.wait(2.5), 21000)[-1]

    names = {}
    exec(blocks["python"], names)
    stall_once()
    digest = names["pay"](payer.server.url, token, "order-1", fields)
    with pytest.raises(names["NotPaid"], match="insufficient funds"):
        names["pay"](payer.server.url, token, "order-2", fields | {"value": TOO_MUCH})

    calls = [json.dumps([payer.server.url, token, order, fields]) for order in ("order-3", "order-1")]
    (tmp_path / "pay.mjs").write_text(blocks["js"] + "".join(f"console.log(await pay(...{each}));\n" for each in calls))
    stall_once()
    printed = subprocess.run(["node", tmp_path / "pay.mjs"], capture_output=True, text=True, check=True).stdout.split()
    chain.mine()
    assert [each.hash for each in chain.mined] == [digest, printed[0]] == printed[::-1]
    assert [each["status"] for each in payer.server.stop() if "status" in each].count(503) == 2
