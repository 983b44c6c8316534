"""What watch-only wallets are given, and the PSBTs that they make from a bare xpub."""

import base64
import json

import pytest
from embit.descriptor import Descriptor
from embit.descriptor.checksum import add_checksum
from embit.networks import NETWORKS

from support import vector
from support.bitcoin import (
    ALICE,
    BOB,
    OURS,
    PAYEE,
    VAULT,
    WITNESS_UTXO,
    Input,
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
)

SIGN = ("btc", "sign", "--key", "hot")


def under_account(lock, account, roots=(OURS,)):
    """The lock as a wallet writes it that knows only the account's xpub: with its fingerprint, and two steps."""
    fields = dict(lock.fields)
    for root in roots:
        for name, value in lock.fields.items():
            if name[0] in (0x06, 0x16) and root.my_fingerprint in value:
                leaves = value[: value.index(root.my_fingerprint)]
                fields[name] = leaves + root.derive(account).my_fingerprint + value[-8:]
    return Lock(lock.script, fields)


@pytest.mark.parametrize(("kind", "account"), [("p2wpkh", "m/84h/0h/0h"), ("p2tr", "m/86h/0h/0h")])
def test_a_spend_under_the_accounts_fingerprint_is_judged_as_under_the_roots(hot, kind, account):
    usual = payment(plain(kind, 0, 2), change=plain(kind, 1, 5))
    spend = payment(under_account(plain(kind, 0, 2), account), change=under_account(plain(kind, 1, 5), account))
    spend.inputs[0].spend, spend.inputs[0].fields[b"\0"] = usual.inputs[0].spend, usual.inputs[0].fields[b"\0"]
    inspect = ("btc", "inspect", "--key", "hot")
    assert hot.json(*inspect, input=spend.base64()) == hot.json(*inspect, input=usual.base64())
    signed = hot.run(*SIGN, input=spend.base64()).text
    assert all(
        before.items() <= after.items() for before, after in zip(maps(spend.base64()), maps(signed), strict=True)
    )
    assert spend.is_accepted(hot.run(*SIGN, "--extract", input=signed).text)
    assert hot.json("btc", "address", "hot", "--type", kind, "--change", "--next")[0]["index"] == 6


def test_every_check_holds_under_the_accounts_fingerprint(hot):
    def ours(branch=0, index=0):
        return under_account(plain(branch=branch, index=index), "m/84h/0h/0h")

    forged = Lock(PAYEE.script, ours(1).fields)
    assert "forged change" in hot.fails(3, *SIGN, input=payment(ours(), change=forged).base64())
    far = hot.run("btc", "inspect", "--key", "hot", input=payment(ours(), change=ours(1, 50_000)).base64())
    assert "proven change" not in far.text
    hot.fails(4, *SIGN, "--network", "testnet", input=payment(ours()).base64())
    stranger = under_account(plain(root=BOB), "m/84h/0h/0h", [BOB])
    assert "nothing of this key's" in hot.fails(3, *SIGN, input=payment(stranger).base64())


def test_an_unusual_account_is_found_once_its_xpub_was_shown(hot):
    spend = payment(under_account(plain(account=77), "m/84h/0h/77h"))
    hot.fails(3, *SIGN, input=spend.base64())
    hot.run("btc", "xpub", "hot", "--path", "m/84h/0h/77h")
    assert spend.is_accepted(hot.run(*SIGN, "--extract", input=spend.base64()).text)


def test_a_disabled_version_does_not_keep_another_from_being_found(hot):
    hot.run("key", "rotate", "hot")
    hot.run("key", "disable", "hot@2")
    spend = payment(under_account(plain(), "m/84h/0h/0h"))
    assert spend.is_accepted(hot.run(*SIGN, "--extract", input=spend.base64()).text)
    hot.run("key", "disable", "hot")
    for account in (0, 1):
        psbt = payment(under_account(plain(account=account), f"m/84h/0h/{account}h")).base64()
        assert "disabled" in hot.fails(4, *SIGN, input=psbt)


def test_a_multisig_under_the_accounts_fingerprints_has_proven_change(hot):
    hot.run("btc", "register", "vault", "--key", "hot", input=VAULT)
    coin, change = (
        under_account(multisig(2, cosigners(branch, 4)), "m/48h/0h/0h/2h", (OURS, ALICE, BOB)) for branch in (0, 1)
    )
    psbt = payment(coin, change=change).base64()
    assert "proven change" in hot.run("btc", "inspect", "--key", "hot", input=psbt).text
    assert list(signatures(hot.run(*SIGN, input=psbt).text)[0]) == [b"\x02" + cosigners(0, 4)[0].public.sec()]


def test_an_anchor_is_finished_with_no_witness_and_no_other_unknown_program_is(hot):
    for program, is_anchor in [("51024e73", True), ("51024e74", False)]:
        spend = Spend([Input(Lock(bytes.fromhex(program)), 240), Input(plain())], [Output(PAYEE, 99_000)])
        assert WITNESS_UTXO in spend.inputs[0].fields
        finalized = hot.json(*SIGN, "--finalize", input=spend.base64())
        assert finalized["complete"] == is_anchor
        if is_anchor:
            assert spend.is_accepted(finalized["transaction"])
            assert hot.run(*SIGN, "--extract", input=finalized["psbt"]).text == finalized["transaction"]


def test_a_psbt_in_the_text_of_a_qr_code_is_called_so(hot):
    for text in ("UR:CRYPTO-PSBT/1-3/LPADAXCFADKPCYHDKBFYAXHDJZ", "B$ZP0100FMUE4KXZZ7EPBK"):
        assert "QR code" in hot.fails(3, *SIGN, input=text)


def test_bip137_marks_a_native_address_in_its_header_and_has_nothing_for_taproot(hot):
    sign = ("btc", "sign-message", "--key", "hot", "--bip137")
    signature = hot.run(*sign, input="hello").text
    assert 39 <= base64.b64decode(signature)[0] <= 42
    hot.run("btc", "verify-message", "--address", plain().address(), "--signature", signature, input="hello")
    assert "Taproot" in hot.fails(3, *sign, "--type", "p2tr", input="hello")


@pytest.mark.parametrize("network", ["main", "test"])
def test_a_slip132_key_has_the_version_of_its_paths_purpose(hot, network):
    command = ("btc", "xpub", "hot", "--format", "slip132", "--network", network + "net", "--path")
    versions = {"m/44h/0h/0h": "xpub", "m/49h/0h/0h": "ypub", "m/84h/0h/0h": "zpub"}
    for path, name in (versions | {"m/48h/0h/0h/1h": "Ypub", "m/48h/0h/0h/2h": "Zpub"}).items():
        assert hot.run(*command, path).text == OURS.derive(path).to_public().to_base58(NETWORKS[network][name])
    for path in ("m/86h/0h/0h", "m/48h/0h/0h", "m/84/0/0", "m"):
        assert "SLIP-132" in hot.fails(3, *command, path)


def test_the_zpub_is_that_of_bip84(hot):
    account = vector("bitcoin/bip49-84-86.json")["bip84"]["account"]
    assert hot.run("btc", "xpub", "hot", "--format", "slip132", "--path", account["path"]).text == account["xpub"]


def test_the_export_for_core_has_both_branches_and_goes_on_after_the_addresses_given_out(hot):
    hot.run("btc", "address", "hot", "--type", "p2tr", "--index", 1500)
    result = hot.run("btc", "export", "hot", "--type", "p2tr", "--for", "core")
    assert "index 1500" in result.stderr
    for branch, (request, start) in enumerate(zip(result.json, (1501, 0), strict=True)):
        descriptor = request.pop("desc")
        assert descriptor == add_checksum(descriptor.split("#")[0])
        assert Descriptor.from_string(descriptor).derive(9).address() == plain("p2tr", branch, 9).address()
        expected = {"timestamp": 0, "active": True, "internal": bool(branch)}
        assert request == expected | {"range": [0, start + 999], "next_index": start}


def test_each_export_of_a_multisig_reads_back_as_the_same_wallet(hot):
    hot.run("btc", "register", "vault", "--key", "hot", input=VAULT)
    files = {
        name: hot.run("btc", "export", "--descriptor", "vault", "--for", name).text
        for name in ("electrum", "sparrow", "core", "bsms")
    }
    first = multisig(2, cosigners()).address()
    assert files["bsms"].splitlines() == ["BSMS 1.0", VAULT.replace("/<0;1>/*", "/**"), "/0/*,/1/*", first]
    assert files["sparrow"] == add_checksum(VAULT)
    for name, text in files.items():
        assert hot.run("btc", "register", name, "--key", "hot", input=text).text == add_checksum(VAULT)


def test_what_a_wallet_would_show_other_addresses_for_is_not_exported(hot):
    assert "Taproot" in hot.fails(3, "btc", "export", "hot", "--type", "p2tr", "--for", "electrum")
    for label, descriptor in {
        "unsorted": VAULT.replace("sortedmulti", "multi"),
        "branches": VAULT.replace("<0;1>", "<2;3>"),
        "tree": f"tr({cosigner_key(OURS)}/<0;1>/*,pk({cosigner_key(BOB)}/<0;1>/*))",
    }.items():
        hot.run("btc", "register", label, "--key", "hot", input=descriptor)
        for wallet in ("electrum", "sparrow"):
            hot.fails(3, "btc", "export", "--descriptor", label, "--for", wallet)
        for wallet in ("core", "bsms"):
            text = json.loads(hot.run("--json", "btc", "export", "--descriptor", label, "--for", wallet).text)["text"]
            assert hot.run("btc", "register", label, "--key", "hot", input=text).text == add_checksum(descriptor)
