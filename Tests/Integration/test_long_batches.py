"""`eth sign --batch` with more lines than it holds in memory at once."""

import json
import subprocess

import pytest

from support.ethereum import ADDRESS, KEY, json_lines, signed_by_peer, transfer
from support.people import payouts
from support.server import grant

# A part ends after 4 MiB of text, which lines with this much padding reach soon.
PADDING = " " * (1 << 16)
LINES_IN_PART = 64


def padded(lines):
    return "".join(json.dumps(line) + PADDING + "\n" for line in lines)


def payments(count):
    return [transfer(nonce=nonce, value=1) | {"from": ADDRESS} for nonce in range(count)]


def signed_count(wallet):
    return len(wallet.json("journal", "list", "--outcome", "signed"))


@pytest.fixture
def hot(wallet):
    wallet.import_key("hot", KEY)
    return wallet


def test_the_results_and_warnings_of_all_parts_are_those_of_one_batch(hot, tmp_path):
    lines = payments(3 * LINES_IN_PART + 1)
    lines[70] = lines[1]
    lines[140] = lines[2] | {"maxFeePerGas": 40 * 10**9}
    lines[-1] = lines[2] | {"to": ADDRESS, "value": 0}
    expected = [signed_by_peer(line) for line in lines]
    (spool := tmp_path / "spool").mkdir()
    result = hot.run("eth", "sign", "--batch", input="\n" + padded(lines), env={"TMPDIR": spool})
    assert result.lines == expected
    assert result.stderr == (
        "coffer: warning: line 142: line 4 has the same chain, sender and nonce, so only one can be mined"
        " (and 1 more line like it)\n"
    )
    assert list(spool.iterdir()) == []
    assert [each["raw"] for each in hot.json("eth", "sign", "--batch", input=padded(lines))] == expected
    assert signed_count(hot) == 2 * len(lines)


@pytest.mark.parametrize("place", [LINES_IN_PART + 5, 3 * LINES_IN_PART - 1])
@pytest.mark.parametrize(
    ("code", "change"),
    [(3, {"nonce": None}), (3, {"nonce": 0, "value": 2}), (4, {"gas": 10**9}), (6, {"from": "0x" + "35" * 20})],
)
def test_a_bad_line_in_a_later_part_is_named_and_nothing_is_signed(hot, place, code, change):
    lines = payments(3 * LINES_IN_PART)
    lines[place] |= change
    assert f"line {place + 1}: " in hot.fails(code, "eth", "sign", "--batch", input=padded(lines))
    assert signed_count(hot) == 0


def test_a_clients_long_batch_is_charged_whole_or_not_at_all(hot):
    grant(hot, payouts(limit=[{"amount": "100 ether", "per": "24h"}, {"count": 150, "per": "24h"}]))
    hot.fails(4, "eth", "sign", "--batch", "--client", "app", input=padded(payments(151)))
    assert signed_count(hot) == 0
    assert len(hot.run("eth", "sign", "--batch", "--client", "app", input=padded(payments(150))).lines) == 150
    error = hot.fails(3, "eth", "sign", "--batch", "--client", "app", input=json_lines(payments(1)) * 100_001)
    assert "at most 100000 lines" in error


def test_memory_does_not_follow_the_length_of_the_batch(hot):
    def peak_mebibytes(count):
        line = json.dumps(transfer(gas=10**6, data="0x" + "01" * 16_000) | {"from": ADDRESS}) + "\n"
        command = ["time", "-f", "%M", hot.binary, "eth", "sign", "--batch", hot.file("batch", line * count)]
        run = subprocess.run(
            command, env=hot.environment(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
        )
        return int(run.stderr.split()[-1]) / 1024

    # The longer one has 60 MB more in its transactions alone.
    assert peak_mebibytes(4400) - peak_mebibytes(600) < 25
