"""Ways in which a client could move funds past rules that see only a request's outside, each with a signed twin."""

import pytest
from eth_account.messages import encode_typed_data
from eth_utils import keccak

from support.contracts import (
    ETHER,
    ROUTER,
    SAFE,
    STRANGER,
    TOKEN,
    calldata,
    contract_call,
    safe_transaction,
    token_data,
    typed,
)
from support.ethereum import ADDRESS, RECIPIENT, transfer
from support.server import rule

UNLIMITED = 2**256 - 1
PERMIT2 = "0x000000000022D473030F116dDEE9F6B43aC78BA3"


def daily(amount, **more):
    return {"amount": amount, "per": "24h"} | more


def free(ether, **changes):
    """A payment with no fee."""
    return transfer(value=int(ether * 10) * ETHER // 10, maxFeePerGas=0, maxPriorityFeePerGas=0, **changes)


def test_the_hash_of_a_safes_transaction_is_not_signed_as_a_message(desk):
    desk.set(rule("ethereum.message"))
    digest = keccak(b"\x19" + b"".join(encode_typed_data(full_message=safe_transaction(STRANGER, 99 * ETHER))))
    for message in digest, b"a hash can read as text as well.":
        desk.refuses(message, "32 bytes")
        desk.signs(message + b"!")
    desk.set(rule("ethereum.message", allowHashes=True))
    desk.signs(digest)


def test_a_message_must_begin_with_a_prefix(desk):
    desk.set(rule("ethereum.message", prefixes=["example.com wants you", "Log in"]))
    desk.signs(b"Log in to the shop")
    for message in b"evil.com wants you", b" Log in", b"":
        desk.refuses(message, "prefixes")


def test_an_approval_is_bounded_in_its_spender_and_amount(desk):
    where = {"spender": {"in": [ROUTER]}, "amount": {"max": "1000"}}
    desk.set(rule("ethereum.call", to=[TOKEN], functions=["approve(address spender,uint256 amount)"], where=where))
    desk.refuses(contract_call(TOKEN, token_data(UNLIMITED, STRANGER, "approve")))
    desk.refuses(contract_call(TOKEN, token_data(1000, STRANGER, "approve")), STRANGER)
    desk.refuses(contract_call(TOKEN, token_data(1001, ROUTER, "approve")), "max")
    desk.signs(contract_call(TOKEN, token_data(1000, ROUTER, "approve")))

    unsaid = rule("ethereum.call", to=[TOKEN], functions=["approve(address,uint256)"], maxAmount="1000", where=None)
    assert '"where"' in desk.wallet.fails(3, "policy", "set", input={"rules": [unsaid]})


def test_a_swap_pays_only_its_signer_in_listed_tokens_within_a_limit(desk):
    def swap(amount=5, to=ADDRESS, path=(TOKEN, RECIPIENT)):
        types = ["uint256", "uint256", "address[]", "address", "uint256"]
        return contract_call(ROUTER, calldata("swapExactTokensForTokens", types, amount, 1, path, to, 2**40))

    signature = "swapExactTokensForTokens(uint256 amountIn,uint256 minOut,address[] path,address to,uint256 deadline)"
    where = {"to": {"in": ["self"]}, "path[*]": {"in": ["list:tokens"]}, "amountIn": {"max": 6, "limit": daily(10)}}
    desk.wallet.run("address-list", "set", "tokens", input=f"{TOKEN}\n{RECIPIENT}\n")
    desk.set(rule("ethereum.call", chainIds=[1], to=[ROUTER], functions=[signature], where=where))
    desk.refuses(swap(to=STRANGER), STRANGER)
    desk.refuses(swap(path=(TOKEN, STRANGER, RECIPIENT)), "path[*]")
    desk.refuses(swap(7), "max")
    desk.signs(swap(6))
    assert desk.is_full(swap(5))["remaining"] == "4"
    desk.signs(swap(4))


def test_permit2_is_bounded_in_its_token_spender_and_amount(desk):
    def permit(amount=1000, spender=ROUTER, token=TOKEN):
        types = {
            "PermitSingle": "PermitDetails details,address spender,uint256 sigDeadline",
            "PermitDetails": "address token,uint160 amount,uint48 expiration,uint48 nonce",
        }
        details = {"token": token, "amount": amount, "expiration": 1, "nonce": 0}
        domain = {"name": "Permit2", "chainId": 1, "verifyingContract": PERMIT2}
        return typed("PermitSingle", types, domain, {"details": details, "spender": spender, "sigDeadline": 1})

    desk.set(rule("ethereum.typedData"))
    desk.refuses(permit(), "permit")
    where = {"spender": {"in": [ROUTER]}, "details.token": {"in": [TOKEN]}, "details.amount": {"max": 1000}}
    desk.set(rule("ethereum.typedData", to=[PERMIT2], primaryTypes=["PermitSingle"], where=where))
    for wrong in permit(2**160 - 1), permit(spender=STRANGER), permit(token=STRANGER):
        desk.refuses(wrong, "where")
    desk.signs(permit())


@pytest.mark.parametrize(
    "permission",
    [
        rule("ethereum.transfer", via=[f"safe:{SAFE}"]),
        rule("ethereum.typedData", to=[SAFE], primaryTypes=["SafeTx"]),
    ],
    ids=["by its calls", "as typed data"],
)
def test_a_safe_makes_no_delegatecall_and_pays_no_refund(desk, permission):
    desk.set(permission)
    desk.refuses(safe_transaction(STRANGER, operation=1), "delegatecall")
    desk.refuses(safe_transaction(STRANGER, gasPrice=1), "refund")
    desk.signs(safe_transaction(STRANGER))


@pytest.mark.parametrize(
    "signature",
    [
        "approveHash(bytes32)",
        "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)",
        "execTransactionFromModule(address,uint256,bytes,uint8)",
        "execTransactionFromModuleReturnData(address,uint256,bytes,uint8)",
        "withdraw(uint256,address,address)",
        "redeem(uint256,address,address)",
        "transfer(address,uint256,uint256)",
        "transferFrom(address,address,uint256,uint256)",
        "approve(address,uint256,uint256)",
        "setOperator(address,bool)",
    ],
)
def test_a_function_that_empties_a_safe_or_a_vault_or_moves_erc6909_must_be_named(desk, signature):
    name, types = signature[:-1].split("(")
    values = {"address": STRANGER, "bytes": b"", "bytes32": bytes(32), "bool": True}
    data = calldata(name, types.split(","), *(values.get(each, 1) for each in types.split(",")))
    ways = ["transaction", f"safe:{SAFE}"]
    requests = contract_call(TOKEN, data), safe_transaction(TOKEN, 0, data)
    anything = rule("ethereum.call", via=ways)
    desk.set(anything)
    for request in requests:
        desk.refuses(request, "moves funds")
    desk.set(anything, rule("ethereum.call", name="named", via=ways, functions=[signature]))
    for request in requests:
        desk.signs(request)


def test_what_a_delegated_account_would_execute_must_be_named(desk):
    execute = calldata("execute", ["address", "uint256", "bytes"], STRANGER, 99 * ETHER, b"")
    domain = {"name": "ERC4337", "chainId": 1, "verifyingContract": ROUTER}
    types = {"PackedUserOperation": "address sender,bytes callData"}
    operation = typed("PackedUserOperation", types, domain, {"sender": ADDRESS, "callData": execute})
    desk.set(rule("ethereum.call"), rule("ethereum.typedData"))
    desk.refuses(contract_call(ADDRESS, execute), "call of itself")
    desk.refuses(operation, "primaryTypes")
    desk.signs(contract_call(ROUTER, execute))
    desk.set(
        rule("ethereum.call", functions=["execute(address,uint256,bytes)"]),
        rule("ethereum.typedData", primaryTypes=["PackedUserOperation"]),
    )
    desk.signs(contract_call(ADDRESS, execute))
    desk.signs(operation)


def test_fees_under_a_token_rule_are_limited_and_shown(desk):
    usdc = rule("ethereum.token", token=TOKEN, maxFee="0.01 ether", limit=daily("25000000000"))
    unsaid = {field: value for field, value in usdc.items() if field != "feeLimit"}
    assert '"feeLimit"' in desk.wallet.fails(3, "policy", "set", input={"rules": [unsaid]})
    desk.set(usdc | {"feeLimit": daily("0.03 ether")})
    burner = contract_call(TOKEN, token_data(0), maxFeePerGas=10**11)
    for _ in range(3):
        desk.signs(burner)
    desk.is_full(burner, cause="feeLimit")
    assert desk.spent() == [0, 3 * ETHER // 100]
    assert "0.03 ether of fees" in desk.wallet.run("policy", "usage").text


def test_a_second_limit_tightens_the_first(desk):
    hourly, per_day = {"amount": "1 ether", "per": "1h"}, daily("10 ether")
    two = [rule("ethereum.transfer", name=limit["per"], limit=limit) for limit in (hourly, per_day)]
    assert "unreachable" in desk.wallet.fails(3, "policy", "set", input={"rules": two})

    desk.set(rule("ethereum.transfer", limit=[per_day, hourly]))
    assert "retryAfter" not in desk.is_full(free(9.9))
    desk.signs(free(0.9))
    refusal = desk.is_full(free(0.2))
    assert (refusal["rule"], refusal["remaining"]) == ("ethereum.transfer", str(ETHER // 10))
    assert 3000 < refusal["retryAfter"] <= 3600


def test_a_full_rule_does_not_fall_through_to_a_later_one(desk):
    desk.set(
        rule("ethereum.transfer", name="friend", to=[RECIPIENT], limit=daily("1 ether")), rule("ethereum.transfer")
    )
    assert desk.is_full(free(2))["rule"] == "friend"
    desk.signs(free(2, to=STRANGER))


def test_a_rule_for_a_test_network_signs_nothing_for_mainnet(desk):
    assert '"chainIds": [1]' in desk.wallet.fails(
        3, "policy", "set", input={"rules": [rule("ethereum.transfer", chainIds=None)]}
    )
    desk.set(rule("ethereum.transfer", chainIds=[11155111]))
    desk.refuses(transfer(), "chainIds")
    desk.signs(transfer(chainId=11155111))


def limited(name, **terms):
    return rule("ethereum.transfer", name=name, limit=daily("10 ether"), **terms)


CHANGES = {
    "split by key": [limited("pay", keys=["warm"]), limited("new", keys=["hot"])],
    "split by client": [limited("pay", clients=["other"]), limited("new")],
    "split by recipient": [limited("new", to=[RECIPIENT]), limited("pay", keys=["hot", "warm"])],
    "split by amount": [limited("pay", maxAmount="1 ether"), limited("new")],
    "renamed": [limited("new")],
    "key moved to a rule that stood": [limited("pay", keys=["warm"]), limited("rest", keys=["cold", "hot"])],
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_change_of_the_rules_gives_a_second_limit(desk, change):
    desk.set(limited("pay", keys=["hot", "warm"]), limited("rest", keys=["cold"]))
    desk.signs(free(7))
    desk.set(*CHANGES[change])
    desk.is_full(free(4))
    desk.signs(free(3))
