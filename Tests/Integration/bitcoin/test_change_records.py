"""Signed change is in the journal, and the record of its branch reaches it."""

import pytest

from support.bitcoin import PURPOSES, VAULT, Input, Output, Spend, cosigners, multisig, payment, plain
from support.server import grant, rule

SIGN = ("btc", "sign", "--key", "hot")


def journalled_change(wallet):
    return wallet.json("journal", "list")[-1]["intent"].get("change")


def next_address(wallet, *options):
    return wallet.run("btc", "address", *options, "--next").text


@pytest.fixture
def status_of(serve, hot):
    """Asks for a signature as a client."""
    spends = rule("bitcoin.spend", network="mainnet", limit={"amount": "1 btc", "per": "1h"})
    app = serve(hot).client(grant(hot, spends))
    return lambda spend: app.post("/v1/bitcoin/sign", {"key": "hot", "psbt": spend.base64()}).status


def test_chained_spends_leave_a_record_of_where_their_change_went(hot, status_of):
    places = [(kind, branch) for kind in PURPOSES for branch in (1, 0) if branch or kind == next(iter(PURPOSES))]
    places.sort(key=lambda place: place[1])
    coin = plain()
    for step, (kind, branch) in enumerate(places, 1):
        change = plain(kind, branch, 9_999 * step)
        assert status_of(payment(coin, change=change)) == 200
        path = f"m/{PURPOSES[kind]}'/0'/0'/{branch}/{9_999 * step}"
        assert journalled_change(hot) == [{"output": 1, "amount": 39_000, "path": path, "keyVersion": 1}]
        coin = change
    for step, (kind, branch) in enumerate(places, 1):
        expected = plain(kind, branch, 9_999 * step + 1).address()
        assert next_address(hot, "hot", "--type", kind, *["--change"] * branch) == expected
    hot.run("verify")


def test_every_change_output_is_journalled_and_a_record_never_goes_back(hot):
    indices = range(60, 10, -1)
    hot.run(*SIGN, input=Spend([Input(plain())], [Output(plain(branch=1, index=n), 1_900) for n in indices]).binary())
    assert [each["path"] for each in journalled_change(hot)] == [f"m/84'/0'/0'/1/{n}" for n in indices]
    hot.run(*SIGN, input=payment(plain(), change=plain(branch=1, index=3)).binary())
    assert next_address(hot, "hot", "--change") == plain(branch=1, index=61).address()
    assert next_address(hot, "hot") == plain().address()


@pytest.mark.parametrize("branch", [0, 1])
def test_the_change_of_a_descriptor_is_recorded_under_its_label(hot, branch):
    hot.run("btc", "register", "vault", "--key", "hot", input=VAULT)
    hot.run(*SIGN, input=payment(multisig(2, cosigners()), change=multisig(2, cosigners(branch, 700))).binary())
    path = f"m/48'/0'/0'/2'/{branch}/700"
    assert journalled_change(hot) == [{"output": 1, "amount": 39_000, "path": path, "descriptor": "vault"}]
    expected = multisig(2, cosigners(branch, 701)).address()
    assert next_address(hot, "--descriptor", "vault", *["--change"] * branch) == expected


def test_a_refusal_an_inspection_and_a_payment_move_no_record(hot):
    spend = payment(plain(), change=plain(branch=1, index=500)).binary()
    hot.run("btc", "inspect", "--key", "hot", input=spend)
    hot.fails(4, *SIGN, "--max-fee", "1", input=spend)
    assert journalled_change(hot) is None
    hot.run(*SIGN, input=payment(plain(), change=plain(branch=1, index=10_001)).binary())
    assert journalled_change(hot) == []
    assert next_address(hot, "hot", "--change") == plain(branch=1).address()


def test_a_client_cannot_use_up_a_branch_with_a_made_up_input(hot, status_of):
    def spend_at(index, branch=1):
        return payment(plain(branch=branch, index=index - 1), change=plain(branch=branch, index=index))

    assert status_of(spend_at(2**31 - 1)) == status_of(spend_at(1_000_001)) == status_of(spend_at(10_001, 0)) == 403
    assert status_of(spend_at(1_000_000)) == status_of(spend_at(1_010_000)) == 200
    assert status_of(spend_at(1_000_000, 0)) == 403
    assert next_address(hot, "hot") == plain().address()
    assert status_of(spend_at(10_000, 0)) == 200
    hot.run(*SIGN, input=spend_at(5_000_000, 0).binary())
    assert next_address(hot, "hot") == plain(index=5_000_001).address()
