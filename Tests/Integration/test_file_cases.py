"""Every case of Tests/Cases/files.json, through the real command."""

import pytest

from support import cases


@pytest.mark.parametrize("case", cases("files"))
def test_case(wallet, case):
    if "key" in case:
        wallet.import_key("k", case["key"])
    result = wallet.run(*case["args"], input=case["input"], code=case.get("expectExit", 0))
    if "expect" in case:
        assert result.text == case["expect"]
    if "expectContains" in case:
        assert case["expectContains"] in result.text
    if "expectMessage" in case:
        assert case["expectMessage"] in result.stderr
