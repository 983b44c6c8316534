"""`journal report` totals what was signed, as the limits count it."""

import csv
import io

from support import bitcoin
from support.audit import ETHER, FEE, pay, paying
from support.ethereum import ADDRESS, KEY, RECIPIENT, transfer
from support.server import call, grant, rule

TOKEN = "0x" + "77" * 20


def token_transfer(amount):
    return {"to": TOKEN, "value": 0, "data": f"0xa9059cbb{RECIPIENT[2:]:0>64}{amount:064x}"}


def totals(wallet, *span):
    names = ("rule", "key", "asset", "chain")
    return {
        tuple(line[name] for name in names): (line["requests"], int(line["amount"]), int(line["fee"]))
        for line in wallet.json("journal", "report", *span)
    }


def test_a_rules_totals_are_those_of_its_limit(wallet, serve):
    wallet.import_key("hot", KEY)
    tokens = paying(
        name="tokens", allow="ethereum.token", token=TOKEN, feeLimit="none", limit={"amount": 900, "per": "1h"}
    )
    app = serve(wallet).client(grant(wallet, paying(), tokens, rule("ethereum.message", name="notes")))
    replies = app.rpc([pay(0, value=ETHER), pay(1, value=ETHER), pay(2, **token_transfer(500))])
    cut = wallet.json("journal", "list")[-1]["time"]
    replies += app.rpc([pay(1, value=3 * ETHER), pay(1, value=2 * ETHER), call("personal_sign", "0x6869", ADDRESS)])
    assert all("result" in reply for reply in replies) and "error" in app.rpc(pay(3, value=9 * ETHER))

    assert totals(wallet) == {
        ("notes", "hot", None, None): (1, 0, 0),
        ("pay", "hot", "ether", None): (2, 4 * ETHER + 2 * FEE, 2 * FEE),
        ("tokens", "hot", TOKEN, None): (1, 500, FEE),
    }
    assert [int(usage["spent"]) for usage in wallet.json("policy", "usage")] == [4 * ETHER + 2 * FEE, 500]
    assert totals(wallet, "--until", cut)["pay", "hot", "ether", None] == (2, 2 * ETHER + 2 * FEE, 2 * FEE)
    assert totals(wallet, "--until", "2001-01-01") == {}
    assert "4.00126 ether" in wallet.run("journal", "report").text
    table = list(csv.DictReader(io.StringIO(wallet.run("journal", "report", "--csv").stdout.decode(), newline="")))
    assert [(row["rule"], row["amount"]) for row in table] == [
        ("notes", "0"),
        ("pay", str(4 * ETHER + 2 * FEE)),
        ("tokens", "500"),
    ]


def test_the_operators_replacements_count_once_too(wallet):
    wallet.import_key("hot", KEY)
    wallet.import_key("tree", bitcoin.WORDS)
    batch = [transfer(value=5), transfer(value=7), transfer(value=6), transfer(nonce=1), transfer(chainId=137)]
    for transaction in [*batch, transfer(nonce=2, **token_transfer(9))]:
        wallet.run("eth", "sign", "--key", "hot", input=transaction)
    first, second = (bitcoin.Input(bitcoin.plain(index=index)) for index in (0, 1))
    # The second replaces the first. The third can be mined beside the second, so it is a payment of its own.
    for coins in ([first, second], [first], [second]):
        spend = bitcoin.Spend(coins, [bitcoin.Output(bitcoin.PAYEE, 100_000 * len(coins) - 1000)])
        wallet.run("btc", "sign", "--key", "tree", input=spend.base64())
    assert totals(wallet) == {
        (None, "hot", "ether", "1"): (2, 8 + 2 * FEE, 2 * FEE),
        (None, "hot", "POL", "137"): (1, 1 + FEE, FEE),
        (None, "hot", TOKEN, "1"): (1, 9, FEE),
        (None, "tree", "bitcoin", "mainnet"): (2, 300_000, 2000),
    }
