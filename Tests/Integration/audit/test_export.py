"""An export is checked by `openssl` alone, and consecutive ones show that nothing lies between them."""

from support.audit import lines, passes_openssl
from support.formats import sql


def test_openssl_checks_an_export_from_each_enclave(enclave_wallet):
    wallet = enclave_wallet
    wallet.file("journal.pem", wallet.run("journal", "public-key").stdout)
    assert wallet.json("journal", "public-key")["enclave"] == wallet.json("status")["enclave"]
    wallet.run("enclave", "rotate")
    listed = wallet.json("journal", "list")
    wallet.run("journal", "export", "all.jsonl")
    assert passes_openssl(wallet, "all.jsonl")
    heading, *entries = lines(wallet, "all.jsonl")
    assert (heading["walletId"], heading["entries"]) == (wallet.json("status")["walletId"], len(listed))
    assert [{name: entry[name] for name in entry.keys() - {"previous", "mac"}} for entry in entries] == listed
    wallet.file("all.jsonl", (wallet.home / "all.jsonl").read_bytes().replace(b"rotate", b"retire"))
    assert not passes_openssl(wallet, "all.jsonl")


def test_the_exports_of_spans_that_follow_each_other_join_up(busy):
    cut = busy.json("journal", "list")[200]["time"]
    after = next(entry["time"] for entry in busy.json("journal", "list") if entry["time"] > cut)
    busy.run("journal", "export", "first.jsonl", "--until", cut)
    busy.run("journal", "export", "none.jsonl", "--until", "2001-01-01")
    busy.run("journal", "export", "second.jsonl", "--since", after)
    (none,), (first, *early), (second, *late) = (lines(busy, f"{name}.jsonl") for name in ("none", "first", "second"))
    assert none["after"] == none["through"] == first["after"] == "0:" + "0" * 64
    assert first["through"] == second["after"] == f"{len(early)}:{early[-1]['mac']}"
    assert (first["until"], second["since"]) == (cut, after)
    entries = early + late
    assert [entry["sequence"] for entry in entries] == list(range(1, len(entries) + 1))
    assert [entry["previous"] for entry in entries[1:]] == [entry["mac"] for entry in entries[:-1]]
    busy.run("journal", "verify", "--head", second["through"])


def test_a_damaged_or_shortened_journal_is_not_signed(busy):
    busy.run("journal", "public-key")
    sql(busy, "DELETE FROM entry WHERE sequence = 100", database="journal")
    busy.fails(7, "journal", "export", "out.jsonl")
    sql(busy, "DELETE FROM entry WHERE sequence >= 100", database="journal")
    busy.fails(7, "journal", "export", "out.jsonl")
    assert not list(busy.home.glob("out.*"))


def test_no_file_is_overwritten(wallet):
    wallet.run("journal", "export", "done.jsonl")
    wallet.file("other.jsonl", "mine")
    wallet.file("signed.jsonl.sig", "mine")
    wallet.file("forged.jsonl", (wallet.home / "done.jsonl").read_bytes() + b'{"action":"planted"}\n')
    before = {path: path.read_bytes() for path in wallet.home.glob("*.jsonl*")}
    for name in ("done", "other", "signed", "forged"):
        wallet.fails(6, "journal", "export", f"{name}.jsonl")
    assert {path: path.read_bytes() for path in wallet.home.glob("*.jsonl*")} == before


def test_a_missing_folder_is_reported_with_the_path_that_was_given(wallet):
    assert 'create "nowhere/all.jsonl": ' in wallet.fails(6, "journal", "export", "nowhere/all.jsonl")


def test_the_key_of_exports_signs_nothing_else(wallet):
    name = wallet.json("journal", "public-key")["name"]
    wallet.fails(4, "p256", "sign", name, input="a made-up export")
    wallet.fails(4, "p256", "new", "coffer.journal.2", "--for", "sign")
