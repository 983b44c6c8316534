"""`coffer client` and `coffer policy`. The tests in policy/ cover what the rules and limits decide."""

import hashlib
import json
import re
import subprocess

import pytest

from support import bitcoin, ethereum, server

PAYOUTS = {
    "name": "payouts",
    "clients": ["payments"],
    "keys": ["hot", "deposit-*"],
    "allow": "ethereum.transfer",
    "chainIds": [1],
    "to": [ethereum.RECIPIENT],
    "maxAmount": "1 ether",
    "maxFee": "0.01 ether",
    "limit": {"amount": "10 ether", "per": "24h"},
}
TEST = ("policy", "test", "--client", "payments", "--key")


def rule(allow, **terms):
    return server.rule(allow, **{"clients": ["payments"]} | terms)


@pytest.fixture
def shop(wallet):
    """A wallet with the key `hot`, the client `payments` and the rule `payouts`."""
    wallet.import_key("hot", ethereum.KEY)
    wallet.run("client", "add", "payments")
    wallet.run("policy", "set", input={"rules": [PAYOUTS]})
    return wallet


@pytest.fixture
def certificate(tmp_path):
    """A certificate and its key, as OpenSSL makes them, and its DER."""
    paths = tmp_path / "client.pem", tmp_path / "client.key"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=payments"]
    subprocess.run([*make, "-out", paths[0], "-keyout", paths[1]], check=True, capture_output=True)
    return *paths, subprocess.check_output(["openssl", "x509", "-in", paths[0], "-outform", "der"])


def test_a_token_is_printed_alone_and_once(wallet):
    first = wallet.run("client", "add", "payments").text
    second = wallet.json("client", "rotate", "payments", "--grace", "24h")["token"]
    assert first != second
    assert all(re.fullmatch("coffer_[0-9a-f]{64}", token) for token in (first, second))
    [client] = wallet.json("client", "list")
    assert (client["name"], client["certificate"]) == ("payments", None)
    assert client["oldTokenUntil"] > client["tokenIssued"]
    kept = b"".join(path.read_bytes() for path in wallet.path.iterdir())
    kept += wallet.run("client", "list").stdout + wallet.run("--json", "journal", "list").stdout
    assert not any(token[-32:].encode() in kept for token in (first, second))

    wallet.run("client", "rotate", "payments")
    assert wallet.json("client", "list")[0]["oldTokenUntil"] is None
    wallet.run("client", "revoke", "payments")
    assert wallet.json("client", "list") == []
    changes = [(entry["action"], entry["name"]) for entry in wallet.json("journal", "list")[1:]]
    actions = ("add.begin", "add", "rotate.begin", "rotate", "rotate.begin", "rotate", "revoke")
    assert changes == [(f"client.{action}", "payments") for action in actions]


def test_a_bad_request_about_a_client_has_its_exit_code(shop):
    shop.fails(6, "client", "add", "payments")
    shop.fails(3, "client", "add", "two words")
    shop.fails(6, "client", "revoke", "nobody")
    shop.fails(6, "client", "rotate", "nobody")
    assert "--grace" in shop.fails(3, "client", "rotate", "payments", "--grace", "24")
    shop.fails(3, "client", "rotate", "payments", "--grace", "400d")


def test_a_certificate_is_known_by_its_hash_however_it_is_saved(wallet, certificate):
    pem, key, der = certificate
    wallet.run("client", "add", "payments", "--certificate", pem)
    assert wallet.json("client", "list")[0]["certificate"] == hashlib.sha256(der).hexdigest()
    text = pem.read_text()
    windows = ("\ufeffsubject=CN = payments\n" + text).replace("\n", "\r\n")
    for saved in der, windows, text.encode("utf-16"), text * 2, text.replace("\n", "\r    "):
        assert '"payments"' in wallet.fails(6, "client", "add", "twin", "--certificate", wallet.file("saved", saved))
    for wrong in key.read_text(), text[:200], der[:-1], "":
        wallet.fails(3, "client", "add", "other", "--certificate", wallet.file("wrong", wrong))


def test_a_policy_is_shown_as_it_was_written(shop):
    assert shop.json("policy", "show") == {"rules": [PAYOUTS]}
    shop.run("policy", "set", shop.file("shown.json", shop.run("policy", "show").stdout))
    saved = json.dumps({"rules": [PAYOUTS]}, indent=2).replace("\n", "\r\n")
    shop.run("policy", "set", input=saved.encode("utf-16"))
    assert shop.run("policy", "show").json == {"rules": [PAYOUTS]}
    assert len({entry["sha256"] for entry in shop.json("journal", "list") if entry["action"] == "policy.set"}) == 1


def test_a_new_wallet_allows_nothing(wallet):
    assert wallet.json("policy", "show") == {"rules": []}
    assert wallet.json("policy", "usage") == []


def test_a_rejected_policy_names_the_field_and_leaves_the_old_one(shop):
    error = shop.fails(3, "policy", "set", input={"rules": [PAYOUTS, rule("ethereum.call", maxAmmount="1 ether")]})
    assert "rules[1].maxAmmount" in error
    assert 'did you mean "maxAmount"' in error
    for wrong in "", [PAYOUTS], {"rules": [PAYOUTS, PAYOUTS]}, {"rules": [PAYOUTS], "default": "allow"}:
        shop.fails(3, "policy", "set", input=wrong)
    assert shop.json("policy", "show") == {"rules": [PAYOUTS]}


def test_names_that_do_not_exist_and_a_digest_rule_are_warned_of(shop):
    assert shop.run("policy", "set", input={"rules": [PAYOUTS]}).stderr == ""
    spend = rule("bitcoin.spend", clients=["paymnets"], keys=["hot@2"], to=["key:cold", "descriptor:vault"])
    warnings = shop.run("policy", "set", input={"rules": [spend, rule("digest")]}).stderr
    for subject in "client paymnets", "key hot@2", "key cold", "descriptor vault", "escape every other rule":
        assert subject in warnings


def test_a_limit_on_a_token_is_warned_of_since_it_counts_no_fees(shop):
    usdc = rule("ethereum.token", token=ethereum.RECIPIENT, maxFee="0.01 ether", limit={"amount": "9", "per": "24h"})
    assert "limits tokens and not fees" in shop.run("policy", "set", input={"rules": [usdc]}).stderr


def test_usage_gives_each_limit_in_words_and_in_smallest_units(shop):
    assert shop.run("policy", "usage").lines[1] == "payouts  10 ether  24h  0 ether  10 ether"
    [usage] = shop.json("policy", "usage")
    assert (usage["rule"], usage["spent"], usage["remaining"]) == ("payouts", "0", str(10**19))


def test_a_test_prints_the_rule_or_exits_4_and_leaves_no_entry(shop):
    shop.new_key("cold")
    head = shop.run("journal", "head").text
    assert shop.run(*TEST, "hot", input=ethereum.transfer(value=10**18)).text == "payouts"
    assert shop.json(*TEST, "hot", input=ethereum.transfer() | {"from": ethereum.ADDRESS}) == {"rule": "payouts"}
    assert '"payouts" comes nearest' in shop.fails(4, *TEST, "hot", input=ethereum.transfer(value=10**18 + 1))
    shop.fails(4, *TEST, "cold", input=ethereum.transfer())
    shop.fails(4, "policy", "test", "--client", "nobody", "--key", "hot", input=ethereum.transfer())
    shop.fails(6, *TEST, "nokey", input=ethereum.transfer())
    shop.fails(3, *TEST, "hot", input=ethereum.transfer(nonce=None))
    assert shop.run("journal", "head").text == head


def test_a_test_tells_the_kinds_of_request_apart(shop):
    typed = {"types": {"Order": [{"name": "n", "type": "uint8"}]}, "primaryType": "Order", "message": {"n": 1}}
    requests = {
        "ethereum.message": "Sign in to example.com",
        "ethereum.typedData": typed | {"domain": {"chainId": 1}},
        "ethereum.authorization": {"chainId": 1, "address": ethereum.RECIPIENT, "nonce": 0},
        "ethereum.deploy": ethereum.transfer(to=None, data="0x60"),
    }
    shop.run("policy", "set", input={"rules": [rule(kind) for kind in requests]})
    assert [shop.run(*TEST, "hot", input=request).text for request in requests.values()] == list(requests)


def test_a_test_of_a_psbt_counts_proven_change_alone_as_change(shop):
    shop.import_key("seed", bitcoin.WORDS)
    spends = rule("bitcoin.spend", keys=["seed"], network="mainnet", to=[bitcoin.PAYEE.address()])
    shop.run("policy", "set", input={"rules": [spends]})
    honest = bitcoin.payment(bitcoin.plain(), change=bitcoin.plain(branch=1))
    for saved in honest.binary(), honest.base64() + "\r\n", honest.binary().hex():
        assert shop.run(*TEST, "seed", input=saved).text == "bitcoin.spend"

    far_change = bitcoin.payment(bitcoin.plain(), change=bitcoin.plain(branch=1, index=50_000))
    assert "output 1" in shop.fails(4, *TEST, "seed", input=far_change.binary())
    forged = bitcoin.payment(bitcoin.plain(), change=bitcoin.plain(branch=1))
    forged.outputs[1].script = bitcoin.plain(root=bitcoin.ALICE).script
    shop.fails(3, *TEST, "seed", input=forged.binary())
    assert "network" in shop.fails(4, *TEST, "seed", input=bitcoin.payment(bitcoin.plain(coin=1)).binary())


def test_a_test_admits_the_recorded_addresses_of_a_descriptor(shop):
    shop.import_key("seed", bitcoin.WORDS)
    shop.run("btc", "register", "vault", "--key", "seed", input=bitcoin.VAULT)
    shop.run("policy", "set", input={"rules": [rule("bitcoin.spend", keys=["seed"], to=["descriptor:vault"])]})
    vault = bitcoin.Lock(bitcoin.multisig(2, bitcoin.cosigners()).script)
    sweep = bitcoin.Spend([bitcoin.Input(bitcoin.plain())], [bitcoin.Output(vault, 99_000)]).binary()
    shop.fails(4, *TEST, "seed", input=sweep)
    assert shop.run("btc", "address", "--descriptor", "vault").text == vault.address()
    assert shop.run(*TEST, "seed", input=sweep).text == "bitcoin.spend"
