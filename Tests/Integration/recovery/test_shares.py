"""The recovery key as SLIP-39 shares, against the reference implementation and as people type them."""

import itertools
import json
import subprocess
import sys

import pytest
from shamir_mnemonic import Share, generate_mnemonics
from shamir_mnemonic.wordlist import WORDLIST

from support import REPOSITORY, formats
from support.people import person
from support.sample_wallet import assert_whole, filled
from support.shares import as_options, combined, scalar, share_files, words

LOW = ("--kdf-cost", "low")


def split(wallet, scheme="3-of-5"):
    wallet.run("init", *LOW, "--recovery-out", "shares", "--recovery-shares", scheme)
    wallet.shares = wallet.home / "shares"
    return wallet


@pytest.fixture
def shared(make_wallet):
    return split(make_wallet(init=False))


def recovery_id(wallet):
    (id,) = (key["id"] for key in wallet.json("enclave", "list") if key["kind"] == "recovery")
    return id


def test_a_stopped_rotation_is_not_finished_with_shares_of_another_threshold(shared):
    # As a rotation leaves it that stops once its recovery key is in force.
    machine = json.loads((shared.path / "machine.json").read_text())
    shared.file("wallet/machine.json", machine | {"pendingRecoveryId": (before := recovery_id(shared))})
    rotate = ("enclave", "rotate", "--recovery-out", "shares", "--recovery-shares")
    shared.fails(6, *rotate, "2-of-5")
    shared.run(*rotate, "3-of-5")
    assert recovery_id(shared) == before


def test_the_word_list_is_that_of_the_generator():
    written = subprocess.check_output([sys.executable, REPOSITORY / "scripts" / "generate-share-words"])
    assert written == (REPOSITORY / "Sources/CofferKeyFiles/SLIP39/ShareWords.swift").read_bytes()


@pytest.mark.parametrize(("threshold", "count"), [(2, 2), (3, 5), (15, 16)])
def test_the_reference_combines_any_choice_of_enough_shares_and_no_file_holds_the_key(make_wallet, threshold, count):
    wallet = split(make_wallet(init=False), f"{threshold}-of-{count}")
    files, id = share_files(wallet.shares, *range(1, count + 1)), recovery_id(wallet)
    assert set(wallet.shares.iterdir()) == set(files)
    for choice in itertools.combinations(files, threshold):
        assert formats.recover.enclave_key_id(key := combined(choice)) == id
    assert all(Share.from_mnemonic(" ".join(words(path))).extendable for path in files)
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    stored = b"".join(path.read_bytes() for path in wallet.home.rglob("*") if path.is_file())
    assert not any(form in stored for form in (scalar(key), scalar(key).hex().encode(), b"PRIVATE KEY"))


@pytest.mark.parametrize(
    ("groups", "needed", "extendable"), [([(2, 3)], 1, True), ([(2, 3)], 1, False), ([(1, 1), (2, 3), (2, 2)], 2, True)]
)
def test_coffer_combines_the_shares_of_the_reference(wallet, groups, needed, extendable):
    wallet.run("backup", "backup.json")
    made = generate_mnemonics(needed, groups, scalar(formats.recovery_key(wallet)), extendable=extendable)
    texts = [text for group in made[:needed] for text in group]
    files = [wallet.file(f"{number}.txt", text) for number, text in enumerate(texts)]
    wallet.run("verify", "--backup", "backup.json", *as_options(files))


def test_a_page_says_what_it_is_and_check_needs_no_wallet(shared, coffer):
    (path,), wallet_id = share_files(shared.shares, 2), shared.json("status")["walletId"]
    notes = "\n".join(line for line in path.read_text().splitlines() if line.startswith("#"))
    assert all(text in notes for text in ("SHARE 2 OF 5", "Any 3 of the 5", "NOT a seed phrase", wallet_id))
    assert max(map(len, path.read_text().splitlines())) <= 80
    assert coffer.json("recovery", "check", path) == {
        "kind": "share",
        "share": 2,
        "threshold": 3,
        "set": Share.from_mnemonic(" ".join(words(path))).identifier,
        "walletId": wallet_id,
        "recoveryKey": recovery_id(shared),
    }


def test_a_share_is_read_as_people_type_it(shared):
    shared.run("backup", "backup.json")
    first, *others = share_files(shared.shares, 1, 4, 5)
    typed = words(first)
    numbered = [f"{number}. {word}" for number, word in enumerate(typed, 1)]
    for text in [
        " ".join(typed).upper(),
        ", ".join(word[:4] for word in typed),
        "\r\n".join(numbered),
        "\n".join("\t".join(numbered[row::11]) for row in range(11)),
        "\u00a0".join(typed) + "\u200b",
        first.read_text().upper(),
        "Share 1 of 5\n\n" + " ".join(typed),
        "Coffer recovery share\r\nKept by: Alice, 2026\r\n" + "\r\n".join(numbered),
        "Share 1: " + " ".join(typed),
        "My copy\n" + first.read_text(),
        "\ufeff" + first.read_text(),
        first.read_text().replace("\n", "\r\n").encode("utf-16"),
    ]:
        shared.run("verify", "--backup", "backup.json", *as_options([*others, shared.file("typed.txt", text)]))


def test_a_mistyped_share_is_named_with_the_place_of_the_word_and_no_word_is_shown(shared):
    typed = words(shared.shares / "share-1.txt")

    def replaced(place, word):
        return [*typed[: place - 1], word, *typed[place:]]

    def other(place):
        return WORDLIST[WORDLIST.index(typed[place - 1]) ^ 16]

    for text, cause in [
        (replaced(9, "zzzz"), "mistyped: word 9 is not"),
        *((replaced(place, other(place)), f"word {place} is most likely wrong") for place in (1, 2, 20, 33)),
        (["Share 1 of 5\n", *replaced(9, "zzzz")], "mistyped: word 9 is not"),
        ([typed[0], "\n", *typed], "34 words"),
        (typed[::-1], "mistyped"),
        (typed[:-1], "32 words"),
        (typed + typed, "more than one share"),
        ([], "0 words"),
    ]:
        error = shared.fails(3, "recovery", "check", shared.file("typed.txt", " ".join(text)))
        assert cause in error and "typed.txt" in error
        assert not any(f"{one} {next}" in error for one, next in itertools.pairwise(typed))


def test_too_few_and_mixed_shares_are_named_as_such(shared, make_wallet, wallet):
    stranger = split(make_wallet(init=False))
    ours, theirs = share_files(shared.shares, 1, 2, 3), share_files(stranger.shares, 1, 2, 3)
    for files, code, cause in [
        (ours[:2], 3, "too few shares: 3 are needed, and only shares 1 and 2"),
        (ours[:2] + ours[:1], 3, "twice"),
        (ours[:2] + theirs[2:], 3, "mixed"),
        ([*ours, theirs[0]], 3, "mixed"),
        ([*ours, wallet.recovery_file], 3, "mixed"),
        ([shared.shares], 3, "each share"),
        (theirs, 5, "is not this wallet's"),
    ]:
        assert cause in shared.fails(code, "recover", *as_options(files))


@pytest.mark.parametrize("scheme", ["1-of-3", "1-of-1", "4-of-3", "2-of-17", "0-of-0", "3", "3-of-5-of-7"])
def test_a_scheme_that_protects_nothing_or_cannot_be_made_writes_nothing(make_wallet, scheme):
    user = make_wallet(init=False)
    user.fails(2, "init", *LOW, "--recovery-out", "shares", "--recovery-shares", scheme)
    assert [path.name for path in user.home.iterdir()] == ["passphrase"]


def test_shares_are_never_overwritten_and_never_lie_in_the_wallets_folder(shared):
    pages = {path: path.read_bytes() for path in shared.shares.iterdir()}
    shared.fails(6, "enclave", "rotate", "--recovery-out", "shares", "--recovery-shares", "2-of-3")
    shared.fails(4, "enclave", "rotate", "--recovery-out", shared.path / "shares", "--recovery-shares", "2-of-3")
    shared.fails(2, "enclave", "rotate", "--recovery-shares", "2-of-3")
    assert {path: path.read_bytes() for path in shared.shares.iterdir()} == pages
    shared.file("wallet/notes.txt", pages[shared.shares / "share-1.txt"])
    assert "notes.txt" in shared.fails(4, "enclave", "rotate")


def test_enough_shares_end_a_lock_out_and_a_restore_names_the_quorum(shared, make_wallet):
    admins = [person(shared, name, "admin") for name in ("ann", "bob")]
    shared.run("quorum", "set", 2)
    shared.run("backup", "backup.json")
    files = share_files(shared.shares, 1, 2, 5)
    said = make_wallet(init=False).run("restore", shared.home / "backup.json", *as_options(files), *LOW).stderr
    assert "quorum set 2" in said and all(admin.public_key.read_text().split()[1] in said for admin in admins)
    shared.fails(4, "enclave", "rotate", "--recovery-out", "new", "--recovery-shares", "2-of-2")
    shared.fails(3, "quorum", "set", 0, *as_options(files[:2]))
    shared.run("quorum", "set", 0, *as_options(files))
    assert shared.run("quorum", "show").text == "0"


def test_a_wallet_moves_to_shares_by_a_rotation_and_comes_back_from_them(wallet, make_wallet):
    keys = filled(wallet).json("key", "list")
    wallet.run("enclave", "rotate", "--recovery-out", "shares", "--recovery-shares", "2-of-3")
    wallet.run("backup", "backup.json")
    files = share_files(wallet.home / "shares", 3, 1)
    wallet.fails(5, "verify", "--backup", "backup.json", "--recovery-file", wallet.recovery_file)

    heir = make_wallet(init=False)
    heir.run("restore", wallet.home / "backup.json", *as_options(files), *LOW)
    assert_whole(heir, keys)
    wallet.passphrase_file.write_text("the old one is lost")
    wallet.run("recover", *as_options(files))
    assert_whole(wallet, keys)
    example = [sys.executable, formats.RECOVER, wallet.home / "backup.json", *files, wallet.home / "shares/share-2.txt"]
    assert len(subprocess.check_output(example).splitlines()) == 2
