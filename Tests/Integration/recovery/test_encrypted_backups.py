"""A backup shows nothing to whoever stores it, and what damage leaves of it still opens."""

import base64
import json
import re
import subprocess
import sys

import pytest

from support import REPOSITORY, formats
from support.sample_wallet import filled
from support.server import grant, rule


def salvaged(backup, recovery_file):
    """The exit code of recover.py, and the keys that it printed."""
    result = subprocess.run([sys.executable, formats.RECOVER, backup, recovery_file], capture_output=True, check=False)
    assert b"Traceback" not in result.stderr
    return result.returncode, [json.loads(line) for line in result.stdout.splitlines()]


def test_only_the_wallets_id_and_the_date_can_be_read(wallet):
    filled(wallet).run("eth", "address", "seed", "--index", 1)
    grant(wallet, rule("ethereum.message", name="greetings"))
    wallet.run("backup", "backup.json")
    backup = json.loads((wallet.home / "backup.json").read_text())
    assert list(backup) == ["format", "type", "walletId", "created", "keys", "items", "spareKeys", "mac"]
    assert (backup["format"], backup["walletId"]) == (2, wallet.json("status")["walletId"])
    opaque = b"".join(base64.b64decode(text, validate=True) for text in backup["keys"] + backup["items"])
    assert not re.search(rb"[ -~]{32}|greetings", opaque)


@pytest.mark.parametrize(
    ("damage", "lost"),
    [
        (lambda lines: [b"\0" * len(lines[0]), *lines[1:]], 0),
        (lambda lines: [lines[0].replace(b'"keys":["B', b'"keys":["A'), *lines[1:]], 0),
        (lambda lines: [lines[0], lines[1][:-40], *lines[2:]], 0),
        (lambda lines: [*lines[:5], lines[5][:99] + b"\xff" + lines[5][100:], *lines[6:]], 1),
        (lambda lines: [*lines[:8], lines[8][:200]], 4),
    ],
    ids=["header zeroed", "wrapped key changed", "manifest cut", "one byte", "cut short"],
)
def test_what_remains_of_a_damaged_backup_still_opens(wallet, damage, lost):
    wallet.new_key("k", "--count", 10)
    wallet.run("backup", "backup.json")
    code, whole = salvaged(wallet.home / "backup.json", wallet.recovery_file)
    assert (code, len(whole)) == (0, 10)
    path = wallet.file("damaged.json", b"\n".join(damage((wallet.home / "backup.json").read_bytes().split(b"\n"))))
    wallet.fails(7, "verify", "--backup", path, "--recovery-file", wallet.recovery_file)
    code, keys = salvaged(path, wallet.recovery_file)
    assert (code, len(keys)) == (1, 10 - lost)
    assert all(key in whole for key in keys)


def test_the_example_still_reads_a_backup_of_format_1(coffer):
    old = REPOSITORY / "Tests" / "Compatibility" / "1"
    text = (old / "backup.json").read_bytes()
    code, keys = salvaged(old / "backup.json", old / "recovery.pem")
    assert (code, len(keys)) == (0, sum(item["kind"] == "key" for item in json.loads(text)["items"]))
    assert salvaged(coffer.file("cut.json", text[:-100]), old / "recovery.pem") == (1, keys)
