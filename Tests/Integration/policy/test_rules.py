"""What a rule must say, limits with many windows or over several rules, and what the journal keeps of both."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import bitcoin
from support.contracts import ETHER, STRANGER, TOKEN, calldata, contract_call, token_data, typed
from support.ethereum import ADDRESS, KEY, RECIPIENT, signed_by_peer, transfer
from support.server import MUST_HAVE, rule


def pay(wei, **changes):
    return transfer(**{"value": wei, "maxFeePerGas": 0, "maxPriorityFeePerGas": 0} | changes)


def hourly(amount, **more):
    return {"amount": amount, "per": "1h"} | more


@pytest.mark.parametrize("kind", MUST_HAVE)
def test_a_rule_must_say_what_it_leaves_open_and_the_error_shows_the_line(wallet, kind):
    terms = {"name": "mine", "token": TOKEN if kind == "ethereum.token" else None}
    for field in MUST_HAVE[kind]:
        error = wallet.fails(3, "policy", "set", input={"rules": [rule(kind, **terms, **{field: None})]})
        assert '"mine"' in error
        assert re.findall(r'\(or "(\w+)": "(\w+)"\)', error) == [(field, rule(kind)[field])]
    wallet.run("policy", "set", input={"rules": [rule(kind, **terms)]})
    (finding,) = [line for line in wallet.run("doctor", code=None).lines if '"mine"' in line]
    assert all(f'"{field}"' in finding for field in MUST_HAVE[kind])


@pytest.mark.parametrize(
    ("terms", "top", "cause"),
    [
        ({"limit": hourly(1), "to": None, "feeLimit": None}, {}, None),
        ({"limit": hourly(1, by="to"), "feeLimit": None}, {}, '"feeLimit"'),
        ({"limit": {"count": 1, "per": "1h"}, "to": None}, {}, '"to"'),
        ({"chainIds": [1], "feeLimit": None}, {"limits": [hourly(1, name="all", rules=["*"])]}, None),
        ({"limit": hourly(1), "chainIds": [1, 10]}, {}, None),
        ({"limit": hourly(1), "chainIds": [1, 137]}, {}, "coins differ"),
        ({"limit": hourly(1), "chainIds": "any"}, {}, '"any"'),
        ({"limit": {"count": 1, "per": "1h"}, "chainIds": "any"}, {}, None),
        ({"chainIds": [1]}, {"limits": [hourly(1, name="all", rules=["typo"])]}, "names no rule"),
    ],
)
def test_a_limit_is_accepted_only_where_it_means_something(wallet, terms, top, cause):
    policy = top | {"rules": [rule("ethereum.transfer", **terms)]}
    assert (cause or "") in wallet.run("policy", "set", input=policy, code=3 if cause else 0).stderr


def test_trailing_bytes_are_rejected_where_no_data_is_decoded(wallet):
    policy = {"rules": [rule("ethereum.call", trailingBytes=0)]}
    assert "trailingBytes" in wallet.fails(3, "policy", "set", input=policy)


def test_fees_that_are_limited_only_for_each_subject_get_a_warning(wallet):
    def warns(*fees):
        policy = {"rules": [rule("ethereum.token", token=TOKEN, limit=hourly(5), feeLimit=fees)]}
        return "total of fees" in wallet.run("policy", "set", input=policy).stderr

    assert warns(hourly(1, by="subject"))
    assert not warns(hourly(1, by="subject"), hourly(9))


def test_amounts_are_read_and_shown_in_the_chains_own_coin(desk):
    desk.set(rule("ethereum.transfer", chainIds=[137], maxAmount="2 POL", limit=hourly("5 POL")))
    desk.refuses(pay(3 * ETHER, chainId=137), "3 POL")
    desk.signs(pay(2 * ETHER, chainId=137))
    assert desk.wallet.run("policy", "usage").lines[1].split("  ")[-1] == "3 POL"


def test_a_limit_over_several_rules_counts_them_together(desk):
    rules = rule("ethereum.transfer", name="pay", limit=hourly(8)), rule("ethereum.call", name="calls", chainIds=[1])
    desk.set(*rules, limits=[hourly(10, name="all-ether", rules=["pay*", "calls"])])
    desk.signs(pay(6))
    desk.is_full(pay(5, data="0xd0e30db0"), cause="all-ether")
    desk.signs(pay(4, data="0xd0e30db0"))
    desk.is_full(pay(1), cause="all-ether")
    assert desk.spent() == [6, 10]
    mixed = {"rules": [rules[0], rule("ethereum.token", token=TOKEN, chainIds=[1])]}
    mixed["limits"] = [hourly(1, name="all", rules=["*"])]
    assert "share an asset" in desk.wallet.fails(3, "policy", "set", input=mixed)


def test_each_key_client_recipient_and_subject_has_a_window_of_its_own(desk):
    warm = desk.wallet.new_key("warm")["ethereumAddress"]
    other = desk.server.client(desk.wallet.run("client", "add", "other").text)
    apart = {"key": {"sender": warm}, "client": {"client": other}, "subject": {"subject": "bob"}, "to": {}}
    for by, options in apart.items():
        desk.set(rule("ethereum.transfer", clients=["*"], keys=["*"], limit=hourly(10, by=by)))
        desk.signs(pay(7), subject="alice")
        desk.is_full(pay(4), subject="alice", cause=f'by "{by}"')
        desk.signs(pay(10, to=STRANGER if by == "to" else RECIPIENT), **{"subject": "alice"} | options)
        assert desk.spent(f"key=hot&to={RECIPIENT}&subject=alice") == [7]
    assert desk.spent() == [None]
    assert desk.wallet.json("policy", "usage", "--to", STRANGER.lower())[0]["spent"] == "10"


def test_a_limit_by_subject_refuses_a_request_without_one_and_the_journal_names_it(desk):
    desk.set(rule("ethereum.message", limit={"count": 1, "per": "1h", "by": "subject"}))
    assert "Coffer-Subject" in desk.is_full(b"hello", cause="subject")["hint"]
    desk.signs(b"hello", subject="customer 17")
    assert desk.wallet.json("journal", "list")[-1]["subject"] == "customer 17"
    assert desk.is_full(b"again", subject="customer 17")["remaining"] == "0"
    assert desk.app.get("/v1/usage", headers={"Coffer-Subject": "x" * 201}).status == 400


def test_stacked_limits_are_exact_across_threads_processes_and_restarts(desk, serve):
    desk.set(rule("ethereum.transfer", limit=[{"count": 50, "per": "1h"}, hourly(20, by="subject")]))
    token = desk.wallet.run("client", "rotate", "app").text
    servers = [desk.server, serve(desk.wallet)]

    def signed(thread):
        options = {"client": servers[thread % 2].client(token), "subject": "greedy" if thread < 6 else f"s{thread}"}
        return sum("result" in desk.ask(pay(1), **options) for _ in range(8))

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(signed, range(6))) == 20
        servers[1] = serve(desk.wallet)
        assert sum(pool.map(signed, range(4, 10))) == 30
    desk.wallet.run("verify")


def test_a_backup_carries_what_every_kind_of_limit_has_counted(desk):
    wallet, where = desk.wallet, {"n": {"limit": hourly(50)}}
    limits = [hourly(100), {"count": 9, "per": "1h"}, *(hourly(90, by=by) for by in ("key", "client", "to", "subject"))]
    desk.set(
        rule("ethereum.token", token=TOKEN, limit=limits, feeLimit=hourly(ETHER)),
        rule("ethereum.call", chainIds=[1], functions=["f(uint8 n)"], where=where),
        limits=[{"name": "all", "rules": ["*"], "count": 5, "per": "1h", "by": "subject"}],
    )
    desk.signs(contract_call(TOKEN, token_data(7), maxFeePerGas=10**9), subject="alice")
    desk.signs(contract_call(TOKEN, calldata("f", ["uint8"], 3)), subject="alice")
    wallet.run("backup", "backup.json")
    desk.server.stop()
    shutil.rmtree(wallet.path)
    wallet.run("restore", "backup.json", "--recovery-file", wallet.recovery_file, "--kdf-cost", "low")

    def spent(*windows):
        return [int(usage["spent"]) for usage in wallet.json("policy", "usage", "--key", "hot", *windows)]

    assert spent("--client", "app", "--to", RECIPIENT, "--subject", "alice") == [7, 1, 7, 7, 7, 7, 10**14, 3, 2]
    assert spent("--client", "new", "--to", STRANGER, "--subject", "bob") == [7, 1, 7, 0, 0, 0, 10**14, 3, 0]
    wallet.run("verify")


def test_a_transaction_has_a_greatest_size(desk):
    desk.set(rule("ethereum.call"), rule("ethereum.deploy"))
    desk.signs(contract_call(TOKEN, "0x" + "01" * 16_000))
    desk.refuses(contract_call(TOKEN, "0x" + "01" * 16_384), "maxBytes")
    desk.signs(contract_call(None, "0x" + "01" * 100_000))
    desk.set(rule("ethereum.call", maxBytes=20_000))
    desk.signs(contract_call(TOKEN, "0x" + "01" * 16_384))


def test_every_policy_that_was_set_can_be_read_again(wallet):
    policies = [{"rules": [rule("ethereum.transfer", maxAmount=amount)]} for amount in (1, 2)]
    for policy in policies:
        wallet.run("policy", "set", input=policy)
    history = wallet.json("policy", "history")
    assert [entry["policy"] for entry in history] == policies
    first, second = (entry["sequence"] for entry in history)
    shown = [wallet.json("policy", "show", "--at", place) for place in (first, second - 1, second)]
    assert shown == [policies[0], *policies]
    for outside in first - 1, second + 1:
        wallet.fails(6, "policy", "show", "--at", outside)


def test_the_signing_commands_work_under_a_clients_rules(wallet):
    wallet.import_key("hot", KEY)
    wallet.run("client", "add", "app")
    requests = {
        "sign": pay(6),
        "sign-message": "hello",
        "sign-typed-data": typed("A", {"A": "bool b"}, {"chainId": 1}, {"b": True}),
        "sign-authorization": {"chainId": 1, "address": RECIPIENT, "nonce": 0},
    }
    wallet.run("policy", "set", input={"rules": [rule("addresses.derive")]})
    for command, request in requests.items():
        refusal = wallet.run("--json", "eth", command, "--key", "hot", "--client", "app", input=request, code=4)
        assert refusal.error["reason"] == "noRule"
    wallet.fails(4, "btc", "sign-message", "--key", "hot", "--client", "app", input="hello")

    wallet.run("policy", "set", input={"rules": [rule("ethereum.transfer", limit=hourly(10, by="subject"))]})
    sign = ("eth", "sign", "--key", "hot", "--client", "app", "--subject", "alice")
    assert wallet.run(*sign, input=pay(6)).text == signed_by_peer(pay(6))
    refusal = wallet.run("--json", *sign, "--batch", input=pay(6, nonce=1), code=4).error
    assert (refusal["reason"], refusal["rule"], refusal["remaining"]) == ("limit", "ethereum.transfer", "4")
    wallet.fails(4, "policy", "test", *sign[2:], input=pay(6, nonce=1) | {"from": ADDRESS})
    wallet.fails(2, "eth", "sign", "--key", "hot", "--subject", "alice", input=pay(1))


@pytest.fixture
def coins(wallet):
    wallet.import_key("hot", bitcoin.WORDS)
    wallet.run("client", "add", "app")
    return wallet


def spend(*payments, coin=0):
    """Two coins pay these (lock, amount) pairs and a fee of 1,000, and the rest is change."""
    change = bitcoin.plain(branch=1, coin=coin), 199_000 - sum(amount for _, amount in payments)
    inputs = [bitcoin.Input(bitcoin.plain(index=index, coin=coin)) for index in range(2)]
    return bitcoin.Spend(inputs, [bitcoin.Output(*each) for each in (*payments, change)])


def payee(index):
    return bitcoin.Lock(bitcoin.plain(root=bitcoin.BOB, index=index).script)


def test_bitcoin_payments_are_capped_and_limited_one_by_one_and_all_journalled(coins):
    limits = {"limit": hourly("1500 sat", by="to"), "feeLimit": hourly("2000 sat")}
    coins.run("policy", "set", input={"rules": [rule("bitcoin.spend", maxOutput="1000 sat", **limits)]})
    sign = ("btc", "sign", "--key", "hot", "--client", "app")
    assert "maxOutput" in coins.fails(4, *sign, input=spend((payee(0), 1001)).binary())
    assert "limit" in coins.fails(4, *sign, input=spend((payee(0), 800), (payee(0), 800)).binary())
    payments = [(payee(index), 900 + index) for index in range(25)]
    many = spend(*payments)
    coins.run(*sign, input=many.binary())

    intent = coins.json("journal", "list")[-1]["intent"]
    paid = [(output["address"], output["amount"]) for output in intent["outputs"] if not output["change"]]
    assert paid == [(lock.address(), amount) for lock, amount in payments]
    spent = [(f"{each.spend.txid.hex()}:1", 100_000) for each in many.inputs]
    assert [(coin["outpoint"], coin["amount"]) for coin in intent["coins"]] == spent

    assert "limit" in coins.fails(4, *sign, input=spend((payee(24), 600)).binary())
    signer = ("btc", "signer", "--key", "hot", "--client", "app", "signtx")
    assert "error" not in coins.run(*signer, spend((payee(0), 600)).base64()).json
    assert coins.run(*signer, spend((payee(30), 600)).base64()).json["reason"] == "limit"


def test_a_limit_on_fees_by_recipient_counts_spends_that_pay_nobody(coins):
    coins.run("policy", "set", input={"rules": [rule("bitcoin.spend", feeLimit=hourly("1500 sat", by="to"))]})
    sign = ("btc", "sign", "--key", "hot", "--client", "app")
    coins.run(*sign, input=spend().binary())
    assert "feeLimit" in coins.fails(4, *sign, input=spend().binary())
    coins.run(*sign, input=spend((payee(0), 600)).binary())


def test_a_descriptor_admits_no_address_of_a_disabled_key_or_of_another_coin(coins):
    coins.new_key("cold", "--hd")
    locks = {}
    for network in "mainnet", "testnet":
        descriptor = coins.run("btc", "descriptor", "cold", "--network", network).lines[0]
        coins.run("btc", "register", network, "--key", "cold", "--network", network, input=descriptor)
        address = coins.run("btc", "address", "--descriptor", network, "--network", network).text
        locks[network] = bitcoin.Lock(bitcoin.script.address_to_scriptpubkey(address).data)
    coins.run(
        "policy", "set", input={"rules": [rule("bitcoin.spend", to=["descriptor:mainnet", "descriptor:testnet"])]}
    )

    def exit_code(network, coin):
        request = spend((locks[network], 900), coin=coin).binary()
        return coins.run("policy", "test", "--client", "app", "--key", "hot", input=request, code=None).code

    assert [exit_code(network, coin) for network in locks for coin in (0, 1)] == [0, 4, 4, 0]
    coins.run("key", "disable", "cold")
    assert exit_code("mainnet", 0) == 4
