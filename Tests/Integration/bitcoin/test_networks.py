"""A signature is good on any network, so the inputs' paths decide which one a spend is on."""

import pytest
from embit import ec, script
from embit.networks import NETWORKS

from support.bitcoin import BOB, PAYEE, Lock, payment, plain
from support.server import grant, rule

SIGN = ("btc", "sign", "--key", "hot")


def last_intent(wallet):
    return wallet.json("journal", "list")[-1]["intent"]


@pytest.mark.parametrize(("network", "coin"), [("mainnet", 0), ("testnet", 1), ("regtest", 1)])
def test_coins_of_another_network_than_the_named_one_are_refused(hot, network, coin):
    named = ("--network", network)
    for other in (1 - coin, 2):
        mixed = payment(plain(coin=coin), plain(coin=other)).binary()
        assert f"the network is {network}, but the path of input 1" in hot.fails(4, *SIGN, *named, input=mixed)
    assert "would not be signed" in hot.run("btc", "inspect", "--key", "hot", *named, input=mixed).stderr
    honest = payment(plain(coin=coin), plain(coin=1 - coin, root=BOB))
    assert "warning" not in hot.run(*SIGN, *named, input=honest.binary()).stderr
    assert last_intent(hot)["network"] == network and "namedNetwork" not in last_intent(hot)


@pytest.mark.parametrize(
    ("coins", "network", "peer"), [([0], "mainnet", "main"), ([1], "testnet", "test"), ([1, 0], "mainnet", "main")]
)
def test_with_no_network_named_the_inputs_tell_it(hot, coins, network, peer):
    spend = payment(*(plain(coin=coin) for coin in coins)).binary()
    assert hot.json("btc", "inspect", "--key", "hot", input=spend)["network"] == network
    hot.run(*SIGN, input=spend)
    assert (last_intent(hot)["network"], last_intent(hot)["to"]) == (network, [PAYEE.address(NETWORKS[peer])])


def test_a_client_cannot_have_a_spend_journalled_as_a_test(serve, hot):
    key = ec.PrivateKey(b"\x07" * 32)
    hot.import_key("single", key.wif())
    spends = rule("bitcoin.spend", keys=["*"], network="mainnet", limit={"amount": "1 btc", "per": "1h"})
    app = serve(hot).client(grant(hot, spends))
    # A single key has no path to contradict the client, and its coins may be real.
    for name, lock, status in [("hot", plain(), 403), ("single", Lock(script.p2wpkh(key.get_public_key()).data), 200)]:
        request = {"key": name, "psbt": payment(lock).base64(), "network": "regtest"}
        assert app.post("/v1/bitcoin/sign", request).status == status
        intent = last_intent(hot)
        assert (intent["network"], intent["namedNetwork"], intent["to"]) == ("mainnet", "regtest", [PAYEE.address()])
