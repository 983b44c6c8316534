"""Ether, tokens and bitcoin that would be lost for good are signed only on the operator's word."""

import json

import pytest
from eth_account import Account
from eth_account.messages import encode_typed_data

from support import bitcoin
from support.bitcoin import Lock, Output, payment, plain
from support.ethereum import ADDRESS, KEY, RECIPIENT, json_lines, signed_by_peer, transfer
from support.server import grant, rule

ZERO, TOKEN, PERMIT2 = ("0x" + byte * 20 for byte in ("00", "77", "22"))
SIGN = ("eth", "sign", "--key", "hot")


def call(selector, *words, to=TOKEN):
    data = "".join(f"{int(word, 16) if isinstance(word, str) else word:064x}" for word in words)
    return transfer(to=to, value=0, data=selector + data)


def token_transfer(recipient, amount=5):
    return call("0xa9059cbb", recipient, amount)


def erc3009(recipient, value=5):
    members = {"from": "address", "to": "address", "value": "uint256", "validAfter": "uint256"}
    members |= {"validBefore": "uint256", "nonce": "bytes32"}
    message = {"from": ADDRESS, "to": recipient, "value": value, "validAfter": 0, "validBefore": 2**32}
    return {
        "types": {"TransferWithAuthorization": [{"name": name, "type": kind} for name, kind in members.items()]},
        "primaryType": "TransferWithAuthorization",
        "domain": {"name": "Coin", "chainId": 1, "verifyingContract": TOKEN},
        "message": message | {"nonce": "0x" + "01" * 32},
    }


def spend_to(script, amount):
    spend = payment(plain(), fee=1_000 + amount)
    spend.outputs.append(Output(Lock(script), amount))
    return spend


# Each burn stands beside the honest request that is nearest to it.
BURNS = {
    "ether to zero": (transfer(to=ZERO), transfer(to=ZERO, value=0)),
    "ether to zero with data": (transfer(to=ZERO, data="0x01"), transfer(data="0x01")),
    "ether to nobody": (transfer(to=None), transfer(to=None, data="0x60")),
    "tokens to zero": (token_transfer(ZERO), token_transfer(ZERO, 0)),
    "tokens to their contract": (token_transfer(TOKEN), token_transfer(RECIPIENT)),
    "extra bytes": (call("0xa9059cbb", TOKEN, 5, 0), call("0x095ea7b3", TOKEN, 5, 0)),
    "token number 0": (call("0x23b872dd", ADDRESS, ZERO, 0), call("0x23b872dd", ADDRESS, RECIPIENT, 0)),
    "Permit2": tuple(call("0x36c78516", ADDRESS, to, 5, TOKEN, to=PERMIT2) for to in (TOKEN, RECIPIENT)),
}


@pytest.fixture
def keys(wallet):
    wallet.import_key("hot", KEY)
    wallet.import_key("seed", bitcoin.WORDS)
    return wallet


@pytest.mark.parametrize(("burn", "honest"), BURNS.values(), ids=BURNS)
def test_a_transaction_that_burns_needs_allow_burn(keys, burn, honest):
    assert "--allow-burn" in keys.fails(4, *SIGN, input=burn)
    assert "lost" in keys.json("journal", "list")[-1]["reason"]
    assert keys.run(*SIGN, "--allow-burn", input=burn).text == signed_by_peer(burn)
    assert keys.run(*SIGN, input=honest).text == signed_by_peer(honest)


def test_one_burn_stops_a_whole_batch(keys):
    lines = [transfer(), transfer(nonce=1, to=ZERO)]
    assert "line 2" in keys.fails(4, *SIGN, "--batch", input=json_lines(lines))
    assert "signed" not in [entry["outcome"] for entry in keys.json("journal", "list")]
    signed = keys.run(*SIGN, "--batch", "--allow-burn", input=json_lines(lines))
    assert signed.lines == [signed_by_peer(line) for line in lines]


@pytest.mark.parametrize("recipient", [ZERO, TOKEN])
def test_a_transfer_by_signature_that_burns_needs_allow_burn(keys, recipient):
    sign = ("eth", "sign-typed-data", "--key", "hot")
    assert "--allow-burn" in keys.fails(4, *sign, input=erc3009(recipient))
    for data, flags in [(erc3009(recipient), ["--allow-burn"]), (erc3009(recipient, 0), []), (erc3009(RECIPIENT), [])]:
        expected = Account.sign_message(encode_typed_data(full_message=data), KEY).signature.to_0x_hex()
        assert keys.run(*sign, *flags, input=data).text == expected


@pytest.mark.parametrize("script", [b"\x6a", b"\x6a\x02hi", b"", b"\x51" * 10_001], ids=len)
def test_a_psbt_that_burns_needs_allow_burn(keys, script):
    sign, burn = ("btc", "sign", "--key", "seed", "--extract"), spend_to(script, 1)
    assert "output 1 pays" in keys.fails(4, *sign, input=burn.binary())
    assert "would not be signed" in keys.run("btc", "inspect", "--key", "seed", input=burn.binary()).stderr
    for spend, flags in [(burn, ["--allow-burn"]), (spend_to(script, 0), [])]:
        assert spend.is_accepted(keys.run(*sign, *flags, input=spend.binary()).text)


def test_cores_signer_burns_only_if_its_command_says_so(keys):
    def reply(*flags):
        request = "signtx " + spend_to(b"\x6a", 1).base64()
        return keys.run("btc", "signer", "--key", "seed", "--stdin", "--chain", "main", *flags, input=request).json

    assert reply()["code"] == "refused"
    assert "psbt" in reply("--allow-burn")


def test_a_fixture_burns_only_if_its_options_say_so(coffer):
    burn = {"key": KEY, "command": "eth sign", "input": transfer(to=ZERO)}
    fixtures = [
        burn | {"name": "refused", "expectError": "refused"},
        burn | {"name": "meant", "options": ["--allow-burn"], "expect": signed_by_peer(transfer(to=ZERO))},
    ]
    assert "2 passed" in coffer.run("fixtures", "run", coffer.file("burns.json", json.dumps(fixtures))).text


def test_a_client_burns_only_to_an_address_that_its_rule_lists(serve, keys):
    app = serve(keys).client(grant(keys))

    def is_signed(transaction, allow, **terms):
        keys.run("policy", "set", input={"rules": [rule(allow, **terms)]})
        request = {"jsonrpc": "2.0", "id": 1, "method": "eth_signTransaction"}
        reply = app.rpc(request | {"params": [transaction | {"from": ADDRESS}]})
        assert reply.get("result") == signed_by_peer(transaction) or "lost" in reply["error"]["message"]
        return "result" in reply

    assert not is_signed(transfer(to=ZERO), "ethereum.transfer")
    assert is_signed(transfer(to=ZERO), "ethereum.transfer", to=[ZERO])
    assert not is_signed(transfer(to=None), "ethereum.deploy")
    for recipient in (ZERO, TOKEN):
        burn = token_transfer(recipient)
        assert not is_signed(burn, "ethereum.token", token=TOKEN)
        assert is_signed(burn, "ethereum.token", token=TOKEN, to=[recipient])
        # A call rule lists the token in order to call it, and not to pay it.
        assert not is_signed(burn, "ethereum.call", to=[TOKEN], functions=["transfer(address,uint256)"])
    assert is_signed(token_transfer(RECIPIENT), "ethereum.call", to=[TOKEN], functions=["transfer(address,uint256)"])


def test_no_rule_lets_a_client_burn_bitcoin(serve, keys):
    spends = rule("bitcoin.spend", keys=["seed"], network="mainnet", limit={"amount": "1 btc", "per": "1h"})
    app = serve(keys).client(grant(keys, spends))
    burn, note = (app.post("/v1/bitcoin/sign", {"key": "seed", "psbt": spend_to(b"\x6a", n).base64()}) for n in (1, 0))
    assert (burn.status, note.status) == (403, 200)
    assert "lost" in burn.text and "--allow-burn" not in burn.text
