"""`--upstream`: filling in, nonces, passing on, and a node that misbehaves."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from web3 import Web3

from support.ethereum import ADDRESS, RECIPIENT, signed_by_peer, transfer
from support.node import Node, Refusal, Status, hash_of, nonce_of
from support.server import call, eventually, rule

PAYEE = Web3.to_checksum_address(RECIPIENT)
GWEI = 10**9


def payment(value=1, **more):
    return {"from": ADDRESS, "to": PAYEE, "value": value} | more


def sent(node):
    return [each["params"][0] for each in node.calls if each["method"] == "eth_sendRawTransaction"]


def refusing(*arguments, **more):
    def refuse(*_):
        raise Refusal(*arguments, **more)

    return refuse


@pytest.fixture
def start(serve, wallet, token, node):
    return lambda *arguments, **options: serve(
        wallet, "--upstream", node.url, "--poll-interval", 600, *arguments, **options
    )


def test_what_is_missing_comes_from_the_node_and_what_is_given_stays(start, token, node):
    node.overrides |= {
        "eth_getBlockByNumber": lambda *_: {"baseFeePerGas": 7 * GWEI},
        "eth_maxPriorityFeePerGas": lambda: 2 * GWEI,
        "eth_gasPrice": lambda: 10 * GWEI,
        "eth_estimateGas": lambda _: 30_000,
    }
    app = start().client(token)

    def check(given, **filled):
        digest = app.result("eth_sendTransaction", payment(**given))
        whole = {"chainId": node.chain_id, "nonce": len(sent(node)) - 1, "to": PAYEE, "value": 1, "gas": 30_000}
        assert sent(node)[-1] == signed_by_peer(whole | given | filled)
        assert digest == hash_of(sent(node)[-1])

    check({}, maxFeePerGas=16 * GWEI, maxPriorityFeePerGas=2 * GWEI)
    check({"maxPriorityFeePerGas": 1, "gas": 21_000, "nonce": 1}, maxFeePerGas=14 * GWEI + 1)
    check({"maxFeePerGas": GWEI}, maxPriorityFeePerGas=GWEI)
    check({"type": 1, "accessList": []}, gasPrice=10 * GWEI)
    node.overrides["eth_maxPriorityFeePerGas"] = refusing("no such method", -32601)
    check({}, maxFeePerGas=17 * GWEI, maxPriorityFeePerGas=3 * GWEI)
    node.overrides["eth_getBlockByNumber"] = lambda *_: {}
    check({}, gasPrice=10 * GWEI)


def test_the_policy_judges_the_filled_transaction(start, wallet, token, node):
    wallet.run("policy", "set", input={"rules": [rule("ethereum.transfer", maxFee="0.001 ether")]})
    app = start().client(token)
    node.overrides["eth_maxPriorityFeePerGas"] = lambda: 1000 * GWEI
    assert app.error("eth_sendTransaction", payment())["code"] == -32003
    assert sent(node) == []

    node.calls.clear()
    hidden = wallet.new_key("cold")["ethereumAddress"]
    for wrong, code in [({"from": hidden}, -32003), ({"colour": 1}, -32602), ({"chainId": 5}, -32003)]:
        assert app.error("eth_sendTransaction", payment() | wrong)["code"] == code
    assert node.calls == []


def test_the_sends_of_a_batch_get_nonces_in_its_order(start, token, node):
    replies = start().client(token).rpc([call("eth_sendTransaction", payment(n), id=n) for n in range(4)])
    mined = [node.web3.eth.get_transaction(reply["result"]) for reply in replies]
    assert [(each["nonce"], each["value"]) for each in mined] == [(n, n) for n in range(4)]


def test_a_nonce_that_a_client_chose_is_not_given_out_though_the_node_lags(start, token, node):
    node.overrides |= {"eth_getTransactionCount": lambda *_: 0, "eth_getTransactionByHash": lambda _: {}}
    app = start().client(token)
    node.overrides["eth_sendRawTransaction"] = hash_of
    for given in ({}, {"nonce": 1}, {"nonce": 2}, {"nonce": 5}, {}, {}, {}):
        app.result("eth_sendTransaction", payment(gas=21000, gasPrice=GWEI, **given))
    assert [*map(nonce_of, sent(node))] == [0, 1, 2, 5, 3, 4, 6]


def test_py_evms_verdict_is_an_error_and_frees_the_nonce(start, token, node):
    app = start().client(token)
    assert app.error("eth_sendTransaction", payment(10**30, gas=21000))["code"] == -32000
    assert node.web3.eth.get_transaction(app.result("eth_sendTransaction", payment()))["nonce"] == 0


def test_a_nodes_error_reaches_the_client_as_it_is(start, token, node):
    app = start().client(token)
    node.overrides["eth_estimateGas"] = refusing("execution reverted", 3, data="0x08c379a0")
    assert app.error("eth_sendTransaction", payment()) == {
        "code": 3,
        "message": "execution reverted",
        "data": "0x08c379a0",
    }


def test_a_send_that_reached_the_node_twice_is_not_reported_as_refused(start, token, node):
    app = start().client(token)
    for send in (lambda raw: [node.send(raw), node.send(raw)], refusing("already known")):
        node.overrides["eth_sendRawTransaction"] = send
        assert app.result("eth_sendTransaction", payment()) == hash_of(sent(node)[-1])


def test_no_signing_or_account_method_is_passed_on_in_any_spelling(start, token, node):
    app = start().client(token)
    node.calls.clear()
    words = """eth_SIGN ETH_sign eth_Sign eth_signTypedData_v3 eth_signTypedData_v1 eth_signtransaction eth_Accounts
        eth_SendTransaction eth_sendTransactionSync eth_sendUnsignedTransaction eth_resend eth_requestAccounts
        eth_coinbase eth_decrypt eth_getEncryptionPublicKey eth_getAccounts eth_getSignature eth.sign eth__sign
        eth_ſign eth_get_sign web3_sign net_unlockAccount personal_sendTransaction personal_unlockAccount account_new
        wallet_sendCalls admin_peers debug_traceCall miner_start"""
    methods = [*words.split(), "eth_sign ", " eth_sign", "eth_sign\0", "eth_getBalance\0eth_sign", ""]
    assert {reply["error"]["code"] for reply in app.rpc([call(method) for method in methods])} == {-32601}
    assert node.calls == []

    # Go's decoder takes "METHOD" for "method".
    calls = [call("eth_blockNumber", id="a") | {"METHOD": "eth_sign"}, call("eth_chainId", id="a")]
    replies = app.rpc([*calls, call("web3_sha3", "0x", id=None), call("net_version", id=7)])
    assert [reply["id"] for reply in replies] == ["a", "a", None, 7]
    assert [reply["result"] for reply in replies[:3]] == ["0x1", hex(node.chain_id), hash_of("0x")]
    assert node.methods() == ["eth_blockNumber", "web3_sha3", "net_version"]
    assert not any(token in request or "METHOD" in request or "Authorization" in request for request in node.requests)


def test_the_url_goes_to_its_own_host_alone_and_its_credentials_are_never_shown(serve, wallet, token, node):
    def redirect():
        raise Status(307, Location=other.url)

    other = Node()
    url = node.url.replace("://", "://user:hunter2@") + "/v3/hunter3?key=hunter4"
    proxies = dict.fromkeys(["http_proxy", "ALL_PROXY"], other.url) | {"no_proxy": None, "NO_PROXY": None}
    server = serve(wallet, "--upstream-file", wallet.file("url", f"\ufeff{url}\r\n"), env=proxies)
    app = server.client(token)
    assert "POST /v3/hunter3?key=hunter4 " in node.requests[0]
    assert "Authorization: Basic dXNlcjpodW50ZXIy" in node.requests[0]

    node.overrides["eth_blockNumber"] = redirect
    errors = [app.error("eth_blockNumber")]
    other.close()
    assert other.requests == []
    assert "hunter" not in wallet.fails(1, "serve", "--listen", "127.0.0.1:0", "--upstream", url, "--chain-id", 5)
    node.close()
    errors.append(app.error("eth_sendTransaction", payment()))
    assert "status 307" in errors[0]["message"]
    assert f"the node at {node.url.removeprefix('http://')} cannot be reached" in errors[1]["message"]
    assert "hunter" not in str(errors + server.stop())
    assert "cannot be reached" in wallet.fails(1, "serve", "--listen", "127.0.0.1:0", "--upstream", url)


def test_a_node_on_another_chain_stops_the_start(wallet, node):
    error = wallet.fails(1, "serve", "--listen", "127.0.0.1:0", "--upstream", node.url, "--chain-id", 5)
    assert f"the node is on chain {node.chain_id}, not on chain 5" in error


def test_a_node_that_stalls_holds_up_no_other_signing(start, token, node):
    release = threading.Event()
    node.overrides["eth_getBlockByNumber"] = lambda *_: release.wait(60) and {}
    server, impatient = start("--upstream-timeout", 60, "--timeout", 60), start("--upstream-timeout", 1)
    fields = transfer(chainId=node.chain_id)
    with ThreadPoolExecutor(48) as pool:
        stalled = [pool.submit(server.client(token).rpc, call("eth_getBlockByNumber")) for _ in range(48)]
        eventually(lambda: node.methods().count("eth_getBlockByNumber") >= 32)
        assert server.client(token).result("eth_signTransaction", fields | {"from": ADDRESS}) == signed_by_peer(fields)
        assert server.client().get("/healthcheck").status == 200
        assert "did not answer in" in impatient.client(token).error("eth_sendTransaction", payment())["message"]
        assert not any(each.done() for each in stalled)
        release.set()
