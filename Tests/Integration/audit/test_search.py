"""`journal list` finds through its index exactly what reading every entry would."""

import csv
import io

import pytest

from support.formats import sql
from support.server import call, grant, rule

SEARCH_TAGS = "substr(tag, 1, 1) = x'28'"


def test_each_filter_gives_what_a_scan_of_every_entry_gives(busy):
    everything = busy.json("journal", "list")
    wanted, middle = everything[200]["hash"], everything[200]["time"]
    for flags, keeps in [
        (["--hash", wanted], lambda e: e["hash"] == wanted),
        (["--hash", wanted[2:].upper()], lambda e: e["hash"] == wanted),
        (["--key", "rare"], lambda e: e["key"] == "rare"),
        (["--key", "rare@2"], lambda e: e["key"] == "rare" and e["keyVersion"] == 2),
        (["--key", "rare", "--outcome", "signed"], lambda e: e["key"] == "rare" and e["outcome"] == "signed"),
        (["--action", "key.rotate"], lambda e: e["action"] == "key.rotate"),
        (["--since", middle, "--key", "hot"], lambda e: e["time"] >= middle and e["key"] == "hot"),
        (["--until", middle], lambda e: e["time"] <= middle),
    ]:
        expected = [entry for entry in everything if keeps(entry)]
        assert 0 < len(expected) < len(everything)
        assert busy.json("journal", "list", *flags) == expected
        assert busy.json("journal", "list", *flags, "--newest-first", "--limit", 70) == expected[::-1][:70]
    assert busy.json("journal", "list", "--key", "hot", "--action", "key.rotate") == []


def test_a_search_reads_only_the_blocks_that_can_match(busy):
    wanted = busy.json("journal", "list")[300]
    sql(busy, "UPDATE entry SET data = x'00' WHERE sequence BETWEEN 70 AND 180", database="journal")
    assert busy.json("journal", "list", "--hash", wanted["hash"]) == [wanted]
    busy.run("journal", "list", code=7)


def test_verify_finds_an_entry_that_the_index_hides_and_reindex_mends_it(busy):
    wanted = busy.json("journal", "list")[200]
    sql(busy, f"DELETE FROM tag WHERE {SEARCH_TAGS} AND sequence = ?", wanted["sequence"], database="journal")
    assert busy.json("journal", "list", "--hash", wanted["hash"]) == []
    assert f"would not find entry {wanted['sequence']}" in busy.fails(7, "journal", "verify")
    assert busy.json("journal", "reindex") == {"added": 1}
    assert busy.json("journal", "list", "--hash", wanted["hash"]) == [wanted]
    busy.run("journal", "verify")


def test_a_request_id_is_found_and_stays_text_in_csv(wallet, serve):
    address = wallet.new_key("hot")["ethereumAddress"]
    client = serve(wallet).client(grant(wallet, rule("ethereum.message")))
    shown = {"=1+1": "'=1+1", "@a,b": "'@a,b", '-"x"': '\'-"x"', "a; +cmd": "a; '+cmd", "plain": "plain"}
    for name in shown:
        client.rpc(call("personal_sign", "0x6869", address), headers={"X-Request-Id": name})
    for name, cell in shown.items():
        table = wallet.run("journal", "list", "--request-id", name, "--client", "app", "--csv").stdout.decode()
        (row,) = csv.DictReader(io.StringIO(table, newline=""))
        assert (row["requestId"], row["outcome"], row["from"]) == (cell, "signed", address)


@pytest.mark.parametrize(
    "flags", [["--hash", "0x12"], ["--outcome", "lost"], ["--csv", "--json"], ["--since", "1h", "--until", "2h"]]
)
def test_a_filter_that_cannot_match_is_a_usage_error(coffer, flags):
    assert flags[0] in coffer.run("journal", "list", *flags, code=2).stderr
