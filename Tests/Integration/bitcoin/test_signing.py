"""What `btc sign` keeps, repeats and records."""

import base64
import struct

import pytest
from embit import bip32, ec, script
from embit.psbt import PSBT

from support import formats
from support.bitcoin import (
    ALICE,
    BOB,
    FINAL_WITNESS,
    OURS,
    PAYEE,
    PURPOSES,
    REDEEM_SCRIPT,
    SIGHASH,
    VAULT,
    WITNESS_SCRIPT,
    Input,
    Key,
    Lock,
    Output,
    Spend,
    cosigner_key,
    cosigners,
    maps,
    multisig,
    payment,
    plain,
    signatures,
    sized,
    taproot,
)

SIGN = ("btc", "sign", "--key", "hot")


@pytest.mark.parametrize("version", [0, 2])
def test_every_field_is_kept_and_unknown_ones_outlast_finalizing(hot, version):
    spend = payment(plain(), change=plain(branch=1))
    spend.version = version
    unknown = {b"\xfc\x04acme\x01key": b"private", b"\xf0odd": b"", b"\xfd\x00\x01": b"wide type"}
    for each in (spend, *spend.inputs, *spend.outputs):
        each.fields |= unknown
    before, after = maps(spend.base64()), maps(hot.run(*SIGN, input=spend.binary()).text)
    assert all(old.items() <= new.items() for old, new in zip(before, after, strict=True))
    assert sum(map(len, after)) == sum(map(len, before)) + 1
    assert all(
        unknown.items() <= each.items() for each in maps(hot.run(*SIGN, "--finalize", input=spend.binary()).text)
    )


@pytest.mark.parametrize(("sighash", "flags"), [(1, 0), (2, 2), (0x81, 1), (0x83, 5)])
def test_version_2_says_what_may_still_be_added(hot, sighash, flags):
    spend = payment(plain())
    spend.version, spend.fields = 2, {b"\x06": b"\x03"}
    spend.inputs[0].fields[SIGHASH] = struct.pack("<I", sighash)
    signed = hot.run(*SIGN, "--allow-sighash", "NONE,ALL|ANYONECANPAY,SINGLE|ANYONECANPAY", input=spend.binary())
    assert maps(signed.text)[0][b"\x06"] == bytes([flags])


@pytest.mark.parametrize("options", [(), ("--finalize",)])
def test_a_psbt_that_we_have_signed_comes_back_as_it_is(hot, options):
    hot.run("btc", "register", "vault", "--key", "hot", input=VAULT.replace("multi(2", "multi(1"))
    for locks in ([plain(kind, 1, 130) for kind in PURPOSES], [multisig(1, cosigners(1, 5))]):
        spend = payment(*locks, fee=90_000)
        signed = hot.run(*SIGN, *options, input=spend.binary()).text
        again = hot.json(*SIGN, "--max-fee", "1 sat", input=signed)
        assert (again["psbt"], again["signedInputs"]) == (signed, [])
        assert spend.is_accepted(hot.run(*SIGN, "--extract", input=signed).text)


def test_a_strangers_finished_psbt_is_not_called_signed(hot):
    hot.import_key("bob", BOB.to_base58())
    finished = hot.run("btc", "sign", "--key", "bob", "--finalize", input=payment(plain(root=BOB)).binary()).text
    assert "nothing" in hot.fails(3, *SIGN, input=finished)


@pytest.mark.parametrize("form", ["wsh(sortedmulti(1,{0},{1}))", "tr({0},pk({1}))", "tr({1},pk({0}))"])
def test_a_shared_coin_is_called_signed_only_if_we_finished_it(hot, form):
    hot.import_key("alice", ALICE.to_base58())
    descriptor = form.format(*(cosigner_key(root) + "/<0;1>/*" for root in (OURS, ALICE)))
    hot.run("btc", "register", "shared", "--key", "hot", input=descriptor)
    keys = cosigners(roots=(ALICE, OURS) if form.startswith("tr({1}") else (OURS, ALICE))
    spend = payment(multisig(1, keys) if form.startswith("wsh") else taproot(keys[0], (1, keys[1:])))
    ours, theirs = (
        hot.run("btc", "sign", "--key", name, "--finalize", input=spend.binary()).text for name in ("hot", "alice")
    )
    assert "there already" in hot.run(*SIGN, input=ours).stderr
    entries = len(hot.json("journal", "list"))
    assert "no valid signature" in hot.fails(3, *SIGN, input=theirs)
    assert "would not be signed" in hot.run("btc", "inspect", "--key", "hot", input=theirs).stderr
    assert len(hot.json("journal", "list")) == entries


def test_a_final_input_with_an_unusual_script_needs_our_signature_too(wallet):
    key = ec.PrivateKey(b"\x07" * 32)
    wallet.import_key("hot", key.wif())
    code = script.Script(sized(key.sec()) + b"\xad\x51\xb2")
    spend = payment(Lock(script.p2wsh(code).data, {WITNESS_SCRIPT: code.data}))

    def finished(digest):
        spend.inputs[0].fields[FINAL_WITNESS] = (
            b"\x02" + sized(key.sign(digest).serialize() + b"\x01") + code.serialize()
        )
        return spend.binary()

    assert "there already" in wallet.run(*SIGN, input=finished(PSBT.parse(spend.binary()).sighash(0))).stderr
    assert "no valid signature" in wallet.fails(3, *SIGN, input=finished(bytes(32)))


@pytest.mark.parametrize("funds", [0, 1])
def test_a_psbt_that_proves_a_message_is_for_the_operator_alone(hot, funds):
    def burning(amount):
        inputs = [Input(plain(), amount, sequence=0)] + [Input(plain(index=1), 500)] * funds
        return Spend(inputs, [Output(Lock(b"\x6a"), 0)]).binary()

    hot.run("client", "add", "shop")
    rule = {"name": "any", "clients": ["shop"], "keys": ["hot"], "allow": "bitcoin.spend"}
    rule |= {"network": "any", "to": "any", "feeLimit": "none"}
    hot.run("policy", "set", input={"rules": [rule]})
    judge = ("policy", "test", "--client", "shop", "--key", "hot")
    assert hot.run(*judge, input=burning(1)).text == "any"
    assert "proves a message" in hot.fails(4, *judge, input=burning(0))
    for command in ("sign", "inspect"):
        assert "warning" not in hot.run("btc", command, "--key", "hot", input=burning(1)).stderr
        assert "proves a message" in hot.run("btc", command, "--key", "hot", input=burning(0)).stderr


def test_only_an_account_whose_key_has_matched_is_recorded(hot):
    before = len(formats.items(hot, "account"))
    claim = Lock(PAYEE.script, dict.fromkeys(plain(root=BOB).fields, Key(OURS, "m/84h/0h/9h/0/0").origin))
    hot.fails(3, *SIGN, input=payment(claim).binary())
    hot.run("btc", "inspect", "--key", "hot", input=payment(claim).binary())
    assert len(formats.items(hot, "account")) == before
    hot.run(*SIGN, input=payment(claim, plain()).binary())
    assert len(formats.items(hot, "account")) == before + 1


def test_a_stale_signature_is_replaced_but_only_past_the_checks(hot):
    spend = payment(plain())
    stale = signatures(hot.run(*SIGN, input=spend.binary()).text)[0]
    spend.inputs[0].fields |= stale
    spend.outputs[0].amount -= 1
    hot.fails(4, *SIGN, "--max-fee", "1000", input=spend.binary())
    assert spend.is_accepted(hot.run(*SIGN, "--extract", input=spend.binary()).text)


def test_a_missing_redeem_script_of_ours_is_filled_in(hot):
    spend = payment(plain("p2sh-p2wpkh"))
    redeem_script = spend.inputs[0].fields.pop(REDEEM_SCRIPT)
    assert maps(hot.run(*SIGN, input=spend.binary()).text)[1][REDEEM_SCRIPT] == redeem_script


def test_a_bare_name_reaches_every_version_unless_one_is_disabled(hot):
    fingerprint = bytes.fromhex(hot.json("key", "rotate", "hot")["fingerprint"])
    xpub = hot.run("btc", "xpub", "hot", "--path", "m/84h/0h/0h/0/0").text.split("]")[1]
    key = bip32.HDKey.from_string(xpub).key
    (origin,) = plain().fields.values()
    newer = Lock(script.p2wpkh(key).data, {b"\x06" + key.sec(): fingerprint + origin[4:]})
    spend = payment(plain(), newer, plain(index=1))
    assert spend.is_accepted(hot.run(*SIGN, "--extract", input=spend.binary()).text)
    assert hot.json("btc", "sign", "--key", "hot@2", input=spend.binary())["signedInputs"] == [1]
    hot.run("key", "disable", "hot@1")
    assert "hot@1 is disabled" in hot.fails(4, *SIGN, input=spend.binary())
    assert hot.json(*SIGN, input=payment(newer).binary())["signedInputs"] == [0]


def test_the_journal_has_each_signing_and_refusal_with_its_intent(hot):
    spend = payment(plain("p2pkh"), change=plain(branch=1))
    hot.fails(4, *SIGN, "--max-fee", "999", input=spend.binary())
    hot.run(*SIGN, input=spend.binary())
    txid = hot.json(*SIGN, "--extract", input=spend.binary())["txid"]
    refused, signed, _ = hot.json("journal", "list")[-3:]
    assert (refused["outcome"], signed["outcome"], signed["hash"]) == ("refused", "signed", txid)
    assert "over the cap" in refused["reason"]
    for intent in (refused["intent"], signed["intent"]):
        assert (intent["amount"], intent["fee"]) == (60_000, 1_000)
        assert (intent["from"], intent["to"]) == ([plain("p2pkh").address()], [Lock(spend.outputs[0].script).address()])


def test_binary_base64_and_hex_give_the_same_result(hot):
    spend = payment(plain())
    forms = [spend.binary(), base64.encodebytes(spend.binary()), spend.binary().hex(), spend.base64().encode("utf-16")]
    assert len({hot.run(*SIGN, hot.file("spend.psbt", form)).text for form in forms}) == 1
