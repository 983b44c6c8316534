"""A Safe's calls and the transfers of EIP-3009, judged by the ordinary rules."""

import pytest

from support import vector
from support.contracts import (
    ETHER,
    MULTI_SEND,
    SAFE,
    STRANGER,
    TOKEN,
    ZERO,
    calldata,
    packed,
    safe_batch,
    safe_transaction,
    signed_transfer,
    token_data,
)
from support.ethereum import ADDRESS, RECIPIENT, transfer
from support.server import rule

VIA = [f"safe:{SAFE}"]
ETHER_RULE = rule("ethereum.transfer", to=[RECIPIENT], via=VIA, limit={"amount": 10, "per": "1h"})
TOKEN_RULE = rule("ethereum.token", token=TOKEN, to=[RECIPIENT], via=VIA, limit={"amount": 100, "per": "1h"})


def test_a_rule_allows_only_the_ways_that_it_lists(desk):
    desk.set(rule("ethereum.transfer"), rule("ethereum.token", token=TOKEN), rule("ethereum.typedData"))
    desk.refuses(safe_transaction(value=1), "via")
    desk.refuses(signed_transfer(1), "via")
    desk.set(ETHER_RULE)
    desk.signs(safe_transaction(value=1))
    desk.refuses(transfer(), "via")
    desk.refuses(safe_transaction(value=1, safe=STRANGER), "via")
    desk.refuses(safe_transaction(value=1, chain=5), "chainIds")
    assert "error" in desk.ask(safe_transaction(value=1, chain=None))


def test_the_calls_of_a_batch_are_charged_all_or_none(desk):
    desk.set(ETHER_RULE, TOKEN_RULE)
    ether, tokens = packed(RECIPIENT, 4), packed(TOKEN, 0, token_data(60))
    desk.refuses(safe_batch(ether, packed(TOKEN, 0, token_data(1, STRANGER))), "call 2")
    desk.is_full(safe_batch(ether, tokens, tokens))
    assert desk.spent() == [0, 0]
    desk.signs(safe_batch(ether, tokens, ether))
    assert desk.spent() == [8, 60]

    entry = desk.wallet.json("journal", "list")[-1]
    calls = [(call["kind"], call["from"], call["to"], call["amount"]) for call in entry["intent"]["calls"]]
    payment = ("ethereum.transfer", SAFE, RECIPIENT, "4")
    assert calls == [payment, ("ethereum.token", SAFE, RECIPIENT, "60"), payment]
    assert [charge["amount"] for charge in (entry["charge"], *entry["otherCharges"])] == ["8", "60"]


def test_only_a_canonical_batch_of_plain_calls_by_a_published_contract_is_read(desk):
    desk.set(rule("ethereum.transfer", via=VIA))
    call = packed(RECIPIENT, 1)
    longer, paying = safe_batch(call), safe_batch(call)
    longer["message"]["data"] += "00"
    paying["message"]["value"] = 1
    wrong = [safe_batch(call, by=STRANGER), safe_batch(packed(RECIPIENT, 1, operation=1)), safe_batch(call, b"\0")]
    for request in [*wrong, safe_batch(call[:-1]), safe_batch(), safe_batch(*[call] * 501), longer, paying]:
        desk.refuses(request, "delegatecall")
    desk.signs(safe_batch(*[call] * 500))
    assert len(desk.wallet.json("journal", "list")[-1]["intent"]["calls"]) == 500


def test_a_call_of_the_safe_itself_must_be_named(desk):
    add_owner = calldata("addOwnerWithThreshold", ["address", "uint256"], STRANGER, 1)
    desk.set(rule("ethereum.call", via=VIA))
    desk.refuses(safe_transaction(SAFE, 0, add_owner), "Safe itself")
    # In version 1.5.0 the zero address stands for the Safe.
    desk.refuses(safe_batch(packed(ZERO, 0, add_owner), by="0xA83c336B20401Af773B6219BA5027174338D1836"), "Safe itself")
    desk.signs(safe_transaction(STRANGER, 0, add_owner))
    desk.set(rule("ethereum.call", via=VIA, functions=["addOwnerWithThreshold(address,uint256)"]))
    desk.signs(safe_transaction(SAFE, 0, add_owner))


def test_self_is_the_safe_in_its_calls(desk):
    desk.set(rule("ethereum.call", via=VIA, functions=["claim(address to)"], where={"to": {"in": ["self"]}}))
    desk.signs(safe_transaction(TOKEN, 0, calldata("claim", ["address"], SAFE)))
    desk.refuses(safe_transaction(TOKEN, 0, calldata("claim", ["address"], ADDRESS)), ADDRESS)


def test_a_safes_pending_payment_can_be_rejected_and_nothing_is_given_back(desk):
    desk.set(ETHER_RULE)
    desk.signs(safe_transaction(value=10, nonce=3))
    desk.signs(safe_transaction(SAFE, nonce=3))
    desk.refuses(safe_transaction(SAFE, nonce=4))
    assert desk.spent() == [10]


def test_a_standard_is_known_by_its_whole_type_and_unsigned_members_count_for_nothing(desk):
    desk.set(ETHER_RULE, TOKEN_RULE | {"via": ["eip3009"]})
    for request in safe_transaction(value=1), signed_transfer(1):
        desk.signs(request | {"message": request["message"] | {"dataGas": 5, "spender": STRANGER}})
        request["types"][request["primaryType"]].reverse()
        desk.refuses(request)


def test_an_authorization_is_for_the_signers_own_tokens_and_a_listed_recipient(desk):
    desk.set(TOKEN_RULE | {"via": ["eip3009"]})
    desk.refuses(signed_transfer(1, payer=SAFE), "another account")
    desk.refuses(signed_transfer(1, STRANGER), STRANGER)
    desk.refuses(signed_transfer(1, token=STRANGER), "token")
    desk.signs(signed_transfer(100))
    desk.is_full(signed_transfer(1, nonce=1))


def test_inspect_puts_a_safes_calls_into_words_in_the_chains_own_coin(coffer):
    def inspect(request):
        result = coffer.run("eth", "inspect", input=request)
        return result.text + result.stderr

    words = inspect(safe_batch(packed(RECIPIENT, 3 * ETHER // 2), packed(TOKEN, 0, token_data(7)), chain=137))
    assert f"Have the Safe {SAFE} make 2 calls" in words
    assert "1.5 POL" in words and "7 units" in words and "full control" not in words
    assert f"gives the code at {STRANGER} full control" in inspect(safe_transaction(STRANGER, operation=1))
    assert "1 BNB" in inspect(transfer(chainId=56, value=ETHER))
    assert "ether" not in inspect(transfer(chainId=56, value=ETHER)).replace("ethereum", "")


def test_the_published_batch_is_read_as_its_calls(desk):
    batch = vector("ethereum/safe/multisend.json")
    desk.set(rule("ethereum.call", via=VIA))
    desk.signs(safe_batch(bytes.fromhex(batch["transactions"][2:]), by=MULTI_SEND))
    calls = desk.wallet.json("journal", "list")[-1]["intent"]["calls"]
    assert [(call["to"], call["selector"]) for call in calls] == [(c["to"], c["data"][:10]) for c in batch["calls"]]


@pytest.mark.parametrize("kind", ["ethereum.transfer", "ethereum.call"])
def test_only_a_token_moves_by_eip3009(wallet, kind):
    assert "eip3009" in wallet.fails(3, "policy", "set", input={"rules": [rule(kind, via=["eip3009"])]})
