"""`coffer fixtures`, as a team would use it on a folder of their own."""

import json
import signal
import time
from xml.etree import ElementTree

import pytest
from eth_account import Account

from support import REPOSITORY
from support.terminal import Terminal

CASES = [REPOSITORY / "Tests" / "Cases" / f"{chain}.json" for chain in ("ethereum", "bitcoin")]
ALL = [case for path in CASES for case in json.loads(path.read_text())]
KEY = "0x" + "46" * 32
TRANSACTION = {"chainId": 1, "nonce": 7, "to": "0x" + "35" * 20, "value": 1, "gas": 21000, "gasPrice": 10**9}
SIGNED = Account.sign_transaction(TRANSACTION, KEY).raw_transaction.to_0x_hex()
NEW = {"name": "pay", "key": KEY, "command": "eth sign", "input": TRANSACTION}
GOOD = NEW | {"expect": SIGNED}


@pytest.fixture
def coffer(coffer):
    """With a folder for temporary files that can be seen to be empty afterwards."""
    (coffer.home / "tmp").mkdir()
    coffer.env["TMPDIR"] = str(coffer.home / "tmp")
    yield coffer
    assert list((coffer.home / "tmp").iterdir()) == []


def test_the_cases_pass_with_no_wallet_or_passphrase(coffer):
    assert coffer.run("fixtures", "run", *CASES).lines == [f"{len(ALL)} passed, 0 failed"]
    assert not (coffer.home / ".local").exists()


def test_the_cases_pass_on_a_device_and_leave_nothing_in_it(device, make_wallet):
    user, before = make_wallet(init=False), device.keys()
    assert user.run("fixtures", "run", *CASES, "--enclave", device.spec).lines == [f"{len(ALL)} passed, 0 failed"]
    assert device.keys() == before
    assert not user.path.exists()


def test_ctrl_c_leaves_nothing_in_a_token_and_no_earlier_report(token, make_wallet):
    user, before = make_wallet(init=False), token.keys()
    objects = token.objects()
    user.file("many.json", [GOOD] * 20_000)
    report = user.file("report.xml", "an earlier report")
    with user.start("fixtures", "run", "many.json", "--enclave", token.spec, "--junit", report) as process:
        # SoftHSM fails a program that reads a token while another writes to it, so only its files are watched.
        while len(token.objects()) < len(objects) + 2:
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert b"interrupted" in process.communicate()[1]
    assert report.read_text() == ""
    assert token.keys() == before


def test_the_example_folder_passes(coffer):
    assert coffer.run("fixtures", "run", REPOSITORY / "Examples" / "fixtures").lines[-1].endswith(" passed, 0 failed")


def test_the_users_wallet_is_not_touched(wallet):
    before = {path: path.read_bytes() for path in wallet.path.iterdir()}
    wallet.run("fixtures", "run", wallet.file("a.json", [GOOD]), "--wallet", wallet.path)
    assert {path: path.read_bytes() for path in wallet.path.iterdir()} == before


def test_a_changed_digit_names_its_field(coffer):
    spend = next(case for case in ALL if case["name"] == "grinds for a low R")
    changed = [
        GOOD | {"expect": SIGNED.replace("07843b9aca", "08843b9aca")},
        spend | {"expect": spend["expect"][:-8] + "01000000"},
    ]
    lines = coffer.run("fixtures", "run", coffer.file("a.json", changed), code=1).lines
    assert lines[1] == "  nonce: expected 8, got 7"
    assert lines[4].startswith("  lockTime: expected 1, got ")
    assert lines[-1] == "0 passed, 2 failed"


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"chainId": 5}, "chainId: expected 5, got 1"),
        ({"chainId": None}, "chainId: expected none, got 1"),
        ({"nonce": 8}, "nonce: expected 8, got 7"),
    ],
)
def test_a_signature_that_follows_from_another_field_is_not_shown(coffer, change, difference):
    other = Account.sign_transaction(TRANSACTION | change, KEY).raw_transaction.to_0x_hex()
    lines = coffer.run("fixtures", "run", coffer.file("a.json", [NEW | {"expect": other}]), code=1).lines
    assert lines[1] == f"  {difference}"


def test_no_fixture_at_all_exits_1(coffer):
    (coffer.home / "empty").mkdir()
    assert coffer.run("fixtures", "run", "empty", code=1).lines == ["0 passed, 0 failed"]
    coffer.run("fixtures", "run", coffer.file("a.json", [GOOD]), "--name", "other", code=1)
    coffer.run("fixtures", "record", "a.json", "--name", "other", code=1)
    coffer.run("fixtures", "record", "a.json", "--name", "pay")
    coffer.run("fixtures", "run", "a.json", "missing.json", code=1)


def test_fixtures_are_picked_by_name(coffer):
    coffer.file("deep/er/a.json", [GOOD, GOOD | {"name": "refund", "expect": "0x"}])
    for pattern in ("pa", "p?y"):
        assert [each["name"] for each in coffer.json("fixtures", "run", "deep", "--name", pattern)["fixtures"]] == [
            "pay"
        ]


@pytest.mark.parametrize(
    "bad",
    [
        '{"name": "pay", "key": ',
        json.dumps(NEW),
        json.dumps(GOOD | {"expectError": "refused"}),
        json.dumps(NEW | {"expectError": "nope"}),
        json.dumps(NEW | {"expectError": "refused"}),
        json.dumps(GOOD | {"command": "key delete"}),
        json.dumps(GOOD | {"expects": 1}),
        json.dumps({name: value for name, value in GOOD.items() if name != "input"}),
        json.dumps(NEW | {"key": "0x46", "expectError": "badInput"}),
        json.dumps(NEW | {"options": ["--nope"], "expectError": "usage"}),
        "7",
    ],
)
def test_a_malformed_or_unmet_fixture_fails_by_file_and_line(coffer, bad):
    coffer.file("a.jsonl", f"{json.dumps(GOOD)}\n\n{bad}\n{json.dumps(GOOD)}\n")
    lines = coffer.run("fixtures", "run", "a.jsonl", code=1).lines
    assert (lines[0].split(" ")[0], lines[-1]) == ("a.jsonl:3:", "2 passed, 1 failed")


@pytest.mark.parametrize("text", ["[{GOOD},]", "[{GOOD}", "[{GOOD}] 1", "[{GOOD} {GOOD}]", "[{GOOD}}}", ""])
def test_a_malformed_array_fails(coffer, text):
    coffer.run("fixtures", "run", coffer.file("a.json", text.format(GOOD=json.dumps(GOOD))), code=1)


@pytest.mark.parametrize(
    "options", [["pay.txt"], ["--help"], ["-h"], ["--version"], ["--wallet", "w"], ["--passphrase-file=p"]], ids=str
)
def test_options_that_would_test_something_else_are_malformed(coffer, options):
    coffer.file("pay.txt", json.dumps(TRANSACTION))
    coffer.file("a.json", [GOOD | {"options": options}, NEW | {"options": options}])
    for verb in ("run", "record"):
        assert coffer.run("fixtures", verb, "a.json", code=1).lines[1].startswith("  its options: ")


def test_json_is_an_option_that_a_fixture_may_have(coffer):
    path = coffer.file("a.json", [NEW | {"options": ["--json"]}])
    coffer.run("fixtures", "record", path)
    assert SIGNED in json.loads(path.read_text())[0]["expect"].values()


@pytest.mark.parametrize(
    ("text", "place", "blames_comments_or_commas"),
    [
        ("// payouts\n[\n{GOOD},\n{GOOD}\n]", "line 1, column 1", True),
        ("```json\n[\n{GOOD},\n{GOOD}\n]\n```", "line 1, column 1", False),
        ("[\n{GOOD},\n]", "line 3, column 1", True),
        ("[\n{GOOD},\n,{GOOD}]", "line 3, column 1", False),
        ('{{"name": "pay",\n}}', "line 2, column 1", True),
        ('{{"name"\n"pay"}}', "line 2, column 1", False),
    ],
)
def test_a_fault_in_a_document_is_one_failure_with_a_hint_that_fits(coffer, text, place, blames_comments_or_commas):
    path = coffer.file("a.json", text.format(GOOD=json.dumps(GOOD)))
    _, message, hint, counts = coffer.run("fixtures", "run", path, code=1).lines
    assert message.endswith(place)
    assert ("no comments and no trailing commas" in hint) == blames_comments_or_commas
    assert counts == "0 passed, 1 failed"


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_json_lines_may_have_any_line_ends(coffer, end):
    path = coffer.file("a.jsonl", end.join([json.dumps(GOOD), "", json.dumps(GOOD)]).encode())
    assert [each["line"] for each in coffer.json("fixtures", "run", path)["fixtures"]] == [1, 3]


@pytest.mark.parametrize("target", ["two.jsonl", "TWO.JSON", "link.xml", "one.txt"])
def test_the_junit_report_never_replaces_fixtures(coffer, target):
    paths = [coffer.file(name, json.dumps(GOOD)) for name in ("one.txt", "two.jsonl", "TWO.JSON")]
    (coffer.home / "link.xml").symlink_to("two.jsonl")
    coffer.run("fixtures", "run", "--junit", target, "./one.txt", code=2)
    assert [json.loads(path.read_text()) for path in paths] == [GOOD] * 3


def test_a_bad_report_path_is_found_before_the_run(coffer):
    coffer.file("a.json", [GOOD])
    with Terminal(coffer, "fixtures", "run", "a.json", "a.json", "--junit", "missing/report.xml") as terminal:
        assert terminal.finish() == 6
    assert "Running" not in terminal.screen


def test_recording_counts_the_fixtures_of_one_file(coffer):
    with Terminal(coffer, "fixtures", "record", coffer.file("a.json", [NEW, GOOD, NEW, NEW])) as terminal:
        terminal.wait_for("Recording [")
        terminal.wait_for("/3")
        assert terminal.finish() == 0


def test_verifying_the_journal_shows_its_progress(wallet):
    wallet.run("key", "new", "counted")
    with Terminal(wallet, "journal", "verify") as terminal:
        terminal.wait_for(f"] 1/{len(wallet.json('journal', 'list'))}")
        assert terminal.finish() == 0


def test_the_junit_report_keeps_users_text_as_text(coffer):
    name = '</testcase><x a="&"> \x1b[2J \uffff é'
    coffer.file("a&b.json", [GOOD, GOOD | {"name": name, "expect": "]]><"}])
    result = coffer.run("fixtures", "run", "a&b.json", "--junit", "report.xml", code=1)
    (suite,) = ElementTree.parse(coffer.home / "report.xml").getroot()
    assert (suite.get("name"), suite.get("tests"), suite.get("failures")) == ("a&b.json", "2", "1")
    assert [len(case) for case in suite] == [0, 1]
    assert suite[1].get("name") == '</testcase><x a="&"> \\u{1b}[2J \ufffd é'
    assert b"\x1b" not in result.stdout


@pytest.mark.parametrize(
    "spell",
    [
        lambda cases: json.dumps(cases, indent=4).encode(),
        lambda cases: json.dumps(cases, separators=(",", ":")).encode(),
        lambda cases: "".join(json.dumps(case) + "\r\n" for case in cases).encode("utf-8-sig"),
        lambda cases: json.dumps(cases, indent="\t", ensure_ascii=False).encode("utf-16"),
    ],
    ids=["indented", "compact", "JSON Lines from Windows", "UTF-16"],
)
def test_record_fills_in_what_is_missing_and_changes_nothing_else(coffer, spell):
    kept = [GOOD | {"name": "wrong, but thére", "expect": "0x00"}, NEW | {"expectError": "refused"}]
    path = coffer.file("a.json", spell([NEW, *kept, {"expect": None} | NEW]))
    path.chmod(0o664)
    (coffer.home / "link.json").symlink_to("a.json")
    assert coffer.run("fixtures", "record", "link.json").lines == ["2 recorded, 0 failed"]
    assert path.read_bytes() == spell([GOOD, *kept, {"expect": SIGNED} | NEW])
    assert path.stat().st_mode & 0o777 == 0o664
    assert coffer.run("fixtures", "record", "a.json").lines == ["0 recorded, 0 failed"]


def test_record_gives_what_the_cases_expect_and_leaves_an_error_to_a_person(coffer):
    bare = [{name: value for name, value in case.items() if not name.startswith("expect")} for case in ALL]
    path = coffer.file("a.json", bare)
    assert 'add "expectError": "refused"' in coffer.run("fixtures", "record", path, code=1).text
    assert [case.get("expect") for case in json.loads(path.read_text())] == [case.get("expect") for case in ALL]
