"""Keys at the command line, and what the journal says of them."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from coincurve import PrivateKey
from embit.hashes import hash160
from eth_account import Account

from support import Terminal

SECRET = bytes.fromhex("4c0883a69102937d6231471b5dbb6204fe5129617082792ae468d01a3f362318")
FIELDS = {"name", "version", "kind", "state", "publicKey", "fingerprint", "ethereumAddress"}


def test_an_imported_key_is_shown_as_other_libraries_compute_it(wallet):
    public = PrivateKey(SECRET).public_key.format()
    expected = {
        "name": "hot",
        "version": 1,
        "kind": "single",
        "state": "active",
        "publicKey": public.hex(),
        "fingerprint": hash160(public)[:4].hex(),
        "ethereumAddress": Account.from_key(SECRET).address,
    }
    key = wallet.json("key", "import", "hot", wallet.file("key.txt", SECRET.hex() + "\n"))
    assert key.items() >= expected.items()
    assert wallet.json("key", "list") == [key] == [wallet.json("key", "show", "hot@1")]
    assert expected["ethereumAddress"] in wallet.run("key", "show", "hot").text


def test_a_key_that_the_wallet_has_is_named_and_not_stored_twice(wallet):
    wallet.import_key("hot", SECRET.hex())
    assert "hot" in wallet.fails(6, "key", "import", "again", "-", input=SECRET.hex())
    assert len(wallet.json("key", "list")) == 1


def test_a_key_pasted_at_the_terminal_is_read_whole_and_never_shown(wallet):
    with Terminal(wallet, "key", "import", "hot") as terminal:
        terminal.answer("Ctrl-D", f"{SECRET.hex()[:32]}\n{SECRET.hex()[32:]}\n\x04")
        assert terminal.finish() == 0
        assert SECRET.hex()[:8] not in terminal.screen
        assert Account.from_key(SECRET).address in terminal.screen


def test_a_key_file_past_the_limit_is_refused(wallet):
    assert "1 MiB" in wallet.fails(3, "key", "import", "hot", wallet.file("large", b" " * (1 << 20) + b"1"))


@pytest.mark.parametrize(("options", "kind"), [([], "single"), (["--hd"], "hd")])
def test_new_keys_differ_and_have_every_field(wallet, options, kind):
    keys = [wallet.new_key("one", *options), *wallet.new_key("many", "--count", 2, *options)]
    assert [key["name"] for key in keys] == ["one", "many-1", "many-2"]
    assert len({key["publicKey"] for key in keys}) == 3
    assert all(key.keys() >= FIELDS and key["kind"] == kind for key in keys)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["a b"], 3), (["a" * 65], 3), (["a@1"], 3), ([""], 3), (["hot"], 6), (["a", "--count", 0], 2)],
)
def test_a_bad_or_taken_name_makes_no_key(wallet, arguments, code):
    key = wallet.new_key("hot")
    wallet.fails(code, "key", "new", *arguments)
    assert wallet.json("key", "list") == [key]


def test_a_name_that_looks_like_an_option_follows_two_dashes(wallet):
    assert wallet.json("key", "new", "--", "--hd")["name"] == "--hd"


def test_the_list_is_an_aligned_table_or_says_that_it_is_empty(wallet):
    empty = wallet.run("key", "list")
    assert empty.stdout == b""
    assert "coffer key new" in empty.stderr
    wallet.new_key("a")
    wallet.new_key("a-much-longer-name", "--hd")
    heading, *rows = wallet.run("key", "list").lines
    assert [row.index("0x") for row in rows] == [heading.index("ETHEREUM")] * 2


def test_long_work_shows_a_bar_on_a_terminal_alone(wallet):
    with (
        open(wallet.home / "out", "w") as out,
        Terminal(wallet, "key", "new", "a", "--count", 4, stdout=out) as terminal,
    ):
        assert terminal.finish() == 0
        assert "Making keys [######                  ] 1/4" in terminal.screen
    assert "\r" not in wallet.run("key", "new", "b", "--count", 4).stderr


def test_a_rotation_adds_a_version_and_says_that_funds_do_not_move(wallet):
    old = wallet.new_key("hot")
    rotation = wallet.run("key", "rotate", "hot", "--json")
    assert "funds do not move by themselves" in rotation.stderr
    assert rotation.json["version"] == 2
    assert rotation.json["ethereumAddress"] != old["ethereumAddress"]
    assert wallet.json("key", "list") == [rotation.json]
    assert wallet.json("key", "show", "hot@1") == old
    assert "still active: hot@1" in wallet.run("key", "disable", "hot@2").stderr


def test_only_a_disabled_key_whose_name_is_confirmed_is_deleted(wallet):
    wallet.new_key("hot")
    assert "coffer key disable hot" in wallet.fails(4, "key", "delete", "hot", "--confirm", "hot")
    assert wallet.json("key", "disable", "hot")["state"] == "disabled"
    assert wallet.json("key", "enable", "hot")["state"] == "active"
    wallet.run("key", "disable", "hot")
    wallet.fails(2, "key", "delete", "hot")
    wallet.fails(4, "key", "delete", "hot", "--confirm", "cold")
    wallet.run("backup", "backup.json")
    assert wallet.json("key", "delete", "hot", "--confirm", "hot") == {"name": "hot", "version": 1, "state": "deleted"}
    for verb in ["show", "rotate", "enable", "disable"]:
        wallet.fails(6, "key", verb, "hot")
    wallet.run("verify")


class TestJournal:
    def test_it_lists_each_change_and_no_secret(self, wallet):
        wallet.import_key("hot", SECRET.hex())
        wallet.run("key", "rotate", "hot")
        wallet.new_key("other")
        entries = wallet.json("journal", "list")
        assert all(entry.keys() >= {"time", "client", "action", "key", "outcome", "hash"} for entry in entries)
        assert [(entry["action"], entry["key"], entry["outcome"]) for entry in entries[1:]] == [
            ("key.import", "hot", "done"),
            ("key.rotate", "hot", "done"),
            ("key.new", "other", "done"),
        ]
        assert SECRET.hex() not in json.dumps(entries)
        assert wallet.json("journal", "list", "--key", "hot") == entries[1:3]
        assert wallet.json("journal", "list", "--key", "hot@2") == entries[2:3]
        assert wallet.json("journal", "list", "--client", "nobody") == []
        assert len(wallet.run("journal", "list").lines) == 1 + len(entries)

    def test_both_ends_of_a_period_are_included(self, wallet):
        wallet.new_key("hot")
        entries = wallet.json("journal", "list")
        first, last = (entry["time"] for entry in entries)
        later = (datetime.fromisoformat(last) + timedelta(milliseconds=1)).isoformat(timespec="milliseconds")
        assert abs(datetime.fromisoformat(last) - datetime.now(UTC)) < timedelta(minutes=30)
        assert wallet.json("journal", "list", "--since", first, "--until", last) == entries
        assert wallet.json("journal", "list", "--since", "1d", "--until", last[:10]) == entries
        assert wallet.json("journal", "list", "--since", later) == []
        assert wallet.json("journal", "list", "--until", "1d") == []
        assert "2026-01-31" in wallet.fails(2, "journal", "list", "--since", "01/02/2026")

    def test_a_saved_head_holds_in_its_own_journal_and_no_other(self, wallet, make_wallet):
        head = wallet.run("journal", "head").text
        wallet.new_key("hot")
        assert wallet.json("journal", "verify", "--head", head) == wallet.json("journal", "head") | {"archived": 0}
        make_wallet().fails(7, "journal", "verify", "--head", head)
        wallet.fails(3, "journal", "verify", "--head", head[:-1])
