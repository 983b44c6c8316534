"""Requests and signatures as other Ethereum libraries write them."""

import json

import pytest
from eth_account import Account
from eth_account.messages import encode_defunct, encode_typed_data

KEY = "46" * 32
ADDRESS = Account.from_key(KEY).address
ORDER = {
    "types": {
        "EIP712Domain": [{"name": "chainId", "type": "uint256"}],
        "Order": [{"name": "items", "type": "Item[]"}],
        "Item": [{"name": "amount", "type": "uint256"}],
    },
    "primaryType": "Order",
    "domain": {"chainId": 1},
    "message": {"items": [{"amount": 5}]},
}


def test_undeclared_members_are_named_once_and_reach_neither_the_inspection_nor_the_journal(wallet):
    wallet.import_key("hot", KEY)
    noisy = ORDER | {
        "domain": {"chainId": 1, "salt": ""},
        "message": {"items": [{"amount": {"type": "BigNumber", "hex": "0x05"}, "memo": "unsigned"}], "dataGas": 7},
    }
    signed = wallet.run("eth", "sign-typed-data", "--key", "hot", input=noisy)
    assert signed.text == Account.sign_message(encode_typed_data(full_message=ORDER), KEY).signature.to_0x_hex()
    inspected = wallet.run("eth", "inspect", input=noisy)
    for result in (signed, inspected):
        assert '"domain.salt", "message.items[0].memo" and "message.dataGas"' in result.stderr
    for text in (inspected.text, json.dumps(wallet.json("journal", "list"))):
        assert not any(word in text for word in ("memo", "unsigned", "dataGas", "salt"))


def test_an_undeclared_domain_member_with_a_value_is_refused(wallet):
    wallet.import_key("hot", KEY)
    data = ORDER | {"domain": {"chainId": 1, "verifyingContract": ADDRESS}}
    assert "domain.verifyingContract" in wallet.fails(3, "eth", "sign-typed-data", "--key", "hot", input=data)


@pytest.mark.parametrize("v", [27, 28])
def test_a_compact_signature_of_either_parity_is_verified(coffer, v):
    signatures = ((text, Account.sign_message(encode_defunct(text=text), KEY)) for text in map(str, range(64)))
    text, signed = next(pair for pair in signatures if pair[1].v == v)
    for parity, code in [(v - 27, 0), (28 - v, 1)]:
        compact = f"0x{signed.r:064x}{parity << 255 | signed.s:064x}"
        coffer.run("eth", "verify-message", "--address", ADDRESS, "--signature", compact, input=text, code=code)
