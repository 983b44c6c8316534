"""Real Electrum watches Coffer's keys and builds spends, which Coffer signs and Bitcoin Core's interpreter accepts."""

import pytest
from embit import ec, script
from embit.networks import NETWORKS
from embit.psbt import PSBT
from embit.transaction import Transaction

from support.bitcoin import ALICE, BOB, OURS, PARENT, PAYEE, Input, Key, Lock, Spend, multisig, plain
from support.electrum import Electrum

REGTEST = NETWORKS["regtest"]
ON_REGTEST = ("--network", "regtest")
ACCOUNT = "m/48h/1h/0h/2h"


def exported(wallet, *source):
    return Electrum(wallet.file("watch", wallet.run("btc", "export", *source, "--for", "electrum", *ON_REGTEST).stdout))


def spend_built_by(electrum, lock):
    """Funds the lock, and returns the coin with Electrum's PSBT that pays 60,000 satoshis of it."""
    coin = Input(lock)
    electrum.run("addtransaction", coin.fields[PARENT].hex())
    return coin, electrum.run("payto", PAYEE.address(REGTEST), "0.0006", "--fee", "0.00001", "--unsigned")


def assert_signed_with_proven_change(wallet, key, coin, psbt, change):
    report = wallet.run("btc", "inspect", "--key", key, *ON_REGTEST, input=psbt).text
    assert f"returns 0.00039 btc to {change.address(REGTEST)} (proven change)" in report
    transaction = wallet.run("btc", "sign", "--key", key, "--extract", *ON_REGTEST, input=psbt).text
    assert Spend([coin], []).is_accepted(transaction)
    paid = {(output.script_pubkey.data, output.value) for output in Transaction.from_string(transaction).vout}
    assert paid == {(PAYEE.script, 60_000), (change.script, 39_000)}


def vault(branch, index, wrapping):
    return multisig(2, [Key(root, f"{ACCOUNT}/{branch}/{index}") for root in (OURS, ALICE, BOB)], wrapping)


@pytest.mark.parametrize("kind", ["p2wpkh", "p2sh-p2wpkh", "p2pkh"])
def test_an_exported_account_shows_our_addresses_and_its_spend_is_signed(hot, kind):
    ours = hot.run("btc", "address", "hot", "--type", kind, "--count", 30, *ON_REGTEST).lines
    electrum = exported(hot, "hot", "--type", kind)
    if kind == "p2wpkh":
        # The last of them lies past Electrum's usual gap of 20.
        assert electrum.run("listaddresses", "--receiving")[:30] == ours
    coin, psbt = spend_built_by(electrum, plain(kind, 0, 29, coin=1))
    assert_signed_with_proven_change(hot, "hot", coin, psbt, plain(kind, 1, 0, coin=1))


def test_an_exported_single_key_is_watched_and_its_spend_is_signed(wallet):
    key = ec.PrivateKey(b"\x07" * 32)
    wallet.import_key("one", key.wif())
    lock = Lock(script.p2wpkh(key.get_public_key()).data)
    coin, psbt = spend_built_by(exported(wallet, "one"), lock)
    assert_signed_with_proven_change(wallet, "one", coin, psbt, lock)


def test_a_wallet_made_from_a_bare_vpub_names_the_account_and_its_spend_is_signed(hot):
    vpub = hot.run("btc", "xpub", "hot", "--path", "m/84h/1h/7h", "--format", "slip132", *ON_REGTEST).text
    electrum = Electrum(hot.home / "watch")
    electrum.run("restore", vpub)
    coin, psbt = spend_built_by(electrum, plain(account=7, coin=1))
    (origin,) = PSBT.from_string(psbt).inputs[0].bip32_derivations.values()
    assert (origin.fingerprint, origin.derivation) == (OURS.derive("m/84h/1h/7h").my_fingerprint, [0, 0])
    assert_signed_with_proven_change(hot, "hot", coin, psbt, plain(branch=1, account=7, coin=1))


@pytest.mark.parametrize(
    ("wrapping", "shape"), [("p2wsh", "wsh({})"), ("p2sh-p2wsh", "sh(wsh({}))"), ("p2sh", "sh({})")]
)
def test_an_exported_two_of_three_shows_our_addresses_and_its_spend_is_completed(hot, wrapping, shape):
    # Bob's key has no origin, so Electrum names it by the account's fingerprint.
    keys = [f"[{root.my_fingerprint.hex()}{ACCOUNT[1:]}]{root.derive(ACCOUNT).to_public()}" for root in (OURS, ALICE)]
    keys.append(str(BOB.derive(ACCOUNT).to_public()))
    descriptor = shape.format(f"sortedmulti(2,{','.join(key + '/<0;1>/*' for key in keys)})")
    hot.run("btc", "register", "vault", "--key", "hot", input=descriptor)
    electrum = exported(hot, "--descriptor", "vault")
    if wrapping == "p2wsh":
        ours = hot.run("btc", "address", "--descriptor", "vault", "--count", 20, *ON_REGTEST).lines
        assert electrum.run("listaddresses", "--receiving") == ours
    coin, psbt = spend_built_by(electrum, vault(0, 3, wrapping))
    cosigned = PSBT.from_string(psbt)
    assert cosigned.sign_with(ALICE) == 1
    assert_signed_with_proven_change(hot, "hot", coin, cosigned.to_string(), vault(1, 0, wrapping))


def test_a_bip137_signature_for_a_native_address_is_verified_by_electrum(hot):
    signed = hot.json("btc", "sign-message", "--key", "hot", "--bip137", *ON_REGTEST, input="hello")
    assert signed["address"] == plain(coin=1).address(REGTEST)
    electrum = Electrum(hot.home / "none")
    assert electrum.run("verifymessage", signed["address"], signed["signature"], "hello", takes_wallet=False) is True
