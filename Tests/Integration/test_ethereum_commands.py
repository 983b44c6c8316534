"""How the `eth` commands choose a key, guard, fail, and explain."""

import json

import pytest
from eth_account import Account
from eth_account.messages import encode_defunct, encode_typed_data
from eth_utils import keccak

from support import Terminal, vector
from support.ethereum import ADDRESS, KEY, RECIPIENT, WORDS, hd_account, json_lines, signed_by_peer, transfer


@pytest.fixture
def keys(wallet):
    wallet.import_key("hot", KEY)
    wallet.import_key("seed", WORDS)
    return wallet


def sent_by(address, **changes):
    return transfer(**changes) | {"from": address}


def signing_entries(wallet):
    return [entry for entry in wallet.json("journal", "list") if entry["action"].startswith("eth.")]


def test_addresses_count_up_from_an_index_or_a_path(keys):
    assert keys.run("eth", "address", "hot").text == ADDRESS
    assert keys.run("eth", "address", "seed").text == hd_account(0).address
    assert keys.run("eth", "address", "seed", "--index", 7, "--count", 3).lines == [
        hd_account(index).address for index in (7, 8, 9)
    ]
    assert keys.json("eth", "address", "seed", "--path", "m/44h/60h/4h", "--count", 2) == [
        {"address": hd_account(path).address, "path": path} for path in ("m/44'/60'/4'", "m/44'/60'/5'")
    ]
    assert keys.run("eth", "address", "seed", "--path", "m").text == hd_account("m").address


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        (6, ["cold"]),
        (3, ["hot", "--index", 1]),
        (3, ["hot", "--count", 2]),
        (3, ["seed", "--path", "m/x"]),
        (3, ["seed", "--index", 2**31 - 1, "--count", 2]),
        (2, ["seed", "--index", 2**31]),
        (2, ["seed", "--count", 0]),
        (2, ["seed", "--index", 1, "--path", "m/1"]),
    ],
)
def test_an_address_that_cannot_be_is_an_error(keys, code, arguments):
    keys.fails(code, "eth", "address", *arguments)


def test_an_address_that_was_printed_before_a_kill_is_on_record(keys):
    with keys.start("eth", "address", "seed", "--count", 10**6) as process:
        process.stdout.readline()
        process.kill()
        last = process.stdout.read().decode().split("\n")[-2]
    assert Account.recover_transaction(keys.run("eth", "sign", input=sent_by(last)).text) == last


def test_from_finds_its_key_once_the_address_was_shown(keys):
    child = hd_account(5)
    assert "coffer eth address" in keys.fails(6, "eth", "sign", input=sent_by(child.address))
    keys.run("eth", "address", "seed", "--count", 6)
    expected = signed_by_peer(transfer(), child.key)
    for arguments in ([], ["--key", "seed"], ["--key", "seed", "--index", 5]):
        assert keys.run("eth", "sign", *arguments, input=sent_by(child.address.lower())).text == expected
    for arguments in (["--key", "hot"], ["--key", "seed", "--index", 4]):
        assert '"from"' in keys.fails(3, "eth", "sign", *arguments, input=sent_by(child.address))


def test_a_request_must_name_its_key(keys):
    assert "--key" in keys.fails(3, "eth", "sign", input=transfer())
    keys.fails(2, "eth", "sign", "--index", 1, input=transfer())
    keys.fails(2, "eth", "sign-message", input="hello")
    keys.fails(6, "eth", "sign", "--key", "cold", input=transfer())


def test_a_signature_is_journalled_with_its_hash_and_intent(keys):
    signed = keys.json("eth", "sign", "--key", "hot", input=transfer(nonce=4, value=10**18))
    raw = signed_by_peer(transfer(nonce=4, value=10**18))
    assert signed == {"raw": raw, "hash": "0x" + keccak(hexstr=raw).hex(), "from": ADDRESS}
    [entry] = signing_entries(keys)
    assert (entry["key"], entry["outcome"], entry["hash"]) == ("hot", "signed", signed["hash"])
    assert entry["intent"] == {
        "kind": "ethereum.transfer",
        "chain": 1,
        "from": ADDRESS,
        "to": RECIPIENT,
        "amount": str(10**18),
        "fee": str(21000 * 30 * 10**9),
        "nonce": 4,
    }


def test_the_fee_cap_is_inclusive_and_a_refusal_is_journalled(keys):
    sign = ("eth", "sign", "--key", "hot", "--max-fee")
    keys.run(*sign, "630000GWEI", input=transfer())
    assert "0.00063 ether" in keys.fails(4, *sign, 630_000 * 10**9 - 1, input=transfer())
    assert "--max-fee" in keys.fails(3, *sign, "1,5 ether", input=transfer())
    assert [entry["outcome"] for entry in signing_entries(keys)] == ["signed", "refused"]


def test_a_chain_id_of_zero_is_as_good_as_none(keys):
    legacy = transfer(gasPrice=1, maxFeePerGas=None, maxPriorityFeePerGas=None, chainId=None)
    for request in (legacy | {"chainId": 0}, transfer(chainId=0), transfer(chainId=None)):
        assert "--allow-unprotected" in keys.fails(4, "eth", "sign", "--key", "hot", input=request)
    signed = keys.run("eth", "sign", "--key", "hot", "--allow-unprotected", input=legacy | {"chainId": 0})
    assert signed.text == signed_by_peer(legacy)


def test_a_batch_signs_each_line_with_its_own_key_in_order(keys):
    accounts = [Account.from_key(KEY), hd_account(0), hd_account(1)]
    keys.run("eth", "address", "seed", "--count", 2)
    lines = json_lines(sent_by(accounts[nonce % 3].address, nonce=nonce) for nonce in range(200))
    expected = [signed_by_peer(transfer(nonce=nonce), accounts[nonce % 3].key) for nonce in range(200)]
    result = keys.run("eth", "sign", "--batch", input=lines)
    assert (result.lines, result.stderr) == (expected, "")
    assert [record["raw"] for record in keys.json("eth", "sign", "--batch", input=lines)] == expected
    saved_on_windows = ("\n" + lines + "\n").replace("\n", "\r\n").encode("utf-16")
    assert keys.run("eth", "sign", "--batch", input=saved_on_windows).lines == expected


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        (3, json.dumps(sent_by(ADDRESS, nonce=None)), '"nonce"'),
        (3, json.dumps(sent_by(ADDRESS))[:-1], "closing brace"),
        (3, json.dumps(transfer()), '"from"'),
        (4, json.dumps(sent_by(ADDRESS, gas=10**9)), "fee"),
        (4, json.dumps(sent_by(hd_account(0).address)), "disabled"),
        (6, json.dumps(sent_by(RECIPIENT)), RECIPIENT),
    ],
    ids=["field", "syntax", "no key", "guard", "disabled key", "unknown key"],
)
def test_one_bad_line_is_named_and_nothing_is_signed(keys, code, line, cause):
    keys.run("key", "disable", "seed")
    good = json_lines([sent_by(ADDRESS)] * 300)
    error = keys.fails(code, "eth", "sign", "--batch", input=f"{good}\n{line}\n{good}")
    assert "line 302: " in error
    assert cause in error
    assert all(entry["outcome"] == "refused" for entry in signing_entries(keys))


def test_a_batch_shows_its_progress_on_a_terminal(keys):
    batch = keys.file("batch.jsonl", json_lines([transfer()] * 200))
    signed = keys.home / "signed.txt"
    with signed.open("w") as out, Terminal(keys, "eth", "sign", batch, "--batch", "--key", "hot", stdout=out) as shown:
        assert shown.finish() == 0
        assert "Signing" in shown.screen
    assert signed.read_text().split() == [signed_by_peer(transfer())] * 200


def test_a_json_array_is_told_from_json_lines(keys):
    for arguments in ([], ["--batch"]):
        assert "array" in keys.fails(3, "eth", "sign", "--key", "hot", *arguments, input=[transfer()] * 2)


def test_many_lines_without_batch_point_to_it(keys):
    assert "--batch" in keys.fails(3, "eth", "sign", "--key", "hot", input=json_lines([transfer()] * 2))


def test_input_past_the_limit_is_refused(keys):
    assert "8 MiB" in keys.fails(3, "eth", "sign", "--key", "hot", input=transfer(data="0x" + "00" * 2**22))


def test_a_message_keeps_its_line_end_and_byte_order_mark(keys):
    message = b"\xef\xbb\xbfhello\r\n"
    peer = Account.sign_message(encode_defunct(message), hd_account(3).key)
    assert keys.json("eth", "sign-message", "--key", "seed", "--index", 3, input=message) == {
        "signature": peer.signature.to_0x_hex(),
        "hash": peer.message_hash.to_0x_hex(),
        "from": hd_account(3).address,
    }
    keys.fails(3, "eth", "sign-message", "--key", "hot", "--hex", input="0xabc")


def test_verify_message_needs_no_wallet_and_tells_a_mismatch_from_bad_input(coffer):
    signature = Account.sign_message(encode_defunct(b"hello"), KEY).signature.to_0x_hex()

    def verify(address=ADDRESS, signature=signature):
        return ("eth", "verify-message", "--address", address, "--signature", signature)

    assert coffer.json(*verify(), input="hello") == {"valid": True, "address": ADDRESS}
    coffer.run(*verify(), "--hex", input=b"hello".hex())
    coffer.fails(1, *verify(), input="Hello")
    coffer.fails(1, *verify(address=RECIPIENT), input="hello")
    coffer.fails(1, *verify(signature="0x" + "00" * 64 + "1b"), input="hello")
    assert "line end" in coffer.fails(1, *verify(), input="hello\n")
    assert "--signature" in coffer.fails(3, *verify(signature=signature[:-4]), input="hello")
    assert "--address" in coffer.fails(3, *verify(address=ADDRESS.swapcase()), input="hello")


def test_inspect_needs_no_wallet_and_recovers_the_sender(coffer):
    words = coffer.run("eth", "inspect", input=signed_by_peer(transfer(value=15 * 10**17))).text
    for fact in ("1.5 ether", RECIPIENT, ADDRESS, "0.00063 ether", "Ethereum mainnet"):
        assert fact in words
    assert "Warning" not in words


def test_inspect_warns_in_text_and_in_json(coffer):
    approval = transfer(value=0, gas=60000, data="0x095ea7b3" + RECIPIENT[2:].zfill(64) + "f" * 64)
    assert "Warning: unlimited approval" in coffer.run("eth", "inspect", input=approval).text
    [warning] = coffer.json("eth", "inspect", input=approval)["warnings"]
    assert "unlimited" in warning


def test_inspect_shows_users_text_without_its_control_characters(coffer):
    mail = vector("ethereum/eip712-mail.json")["typedData"]
    mail["message"]["contents"] = text = "Hi\x1b[2J\r\x07\u202e"
    for arguments, request in (([], mail), ([], text), (["--message"], "{" + text)):
        words = coffer.run("eth", "inspect", *arguments, input=request).text
        assert "Hi" in words
        assert all(line.isprintable() for line in words.split("\n"))


@pytest.mark.parametrize(
    "request_text",
    ["", "{", "0x02c0", "0xzz", '{"nonce": 1}', b"\xff\x00\x01", "```json\n{}\n```", "# payout\n0x" + "ab" * 45],
)
def test_inspect_refuses_what_is_malformed(coffer, request_text):
    coffer.fails(3, "eth", "inspect", input=request_text)


def word(value):
    return f"{int(value, 16) if isinstance(value, str) else value:064x}"


BLANK_DELEGATION = {"chainId": 1, "address": RECIPIENT, "nonce": 0, "yParity": 0, "r": 0, "s": 0}


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"to": None}, "no recipient and no code"),
        ({"to": "0x" + "00" * 20}, "zero address"),
        ({"value": 0, "data": "0xa9059cbb" + word(RECIPIENT) + word(5)}, "most likely lost"),
        ({"authorizationList": [BLANK_DELEGATION]}, "invalid signature"),
    ],
)
def test_a_loss_is_signed_with_the_warning_that_inspect_gives(keys, changes, warning):
    result = keys.run("eth", "sign", "--key", "hot", "--json", "--allow-burn", input=transfer(**changes))
    assert result.json["raw"] == signed_by_peer(transfer(**changes))
    [shown] = keys.json("eth", "inspect", input=result.stdout)["warnings"]
    assert warning in shown
    assert result.stderr == f"coffer: warning: {shown}\n"


def test_a_batch_sums_up_its_losses_and_the_lines_that_exclude_each_other(keys):
    lines = [transfer(), transfer(), transfer(chainId=5, value=2)]
    lines += [transfer(maxFeePerGas=40 * 10**9), transfer(to=ADDRESS, value=0)]
    lines += [transfer(nonce=nonce, to=None) for nonce in (1, 2, 3)]
    lines = [line | {"from": ADDRESS} for line in lines] + [sent_by(hd_account(0).address, value=4)]
    result = keys.run("eth", "sign", "--batch", "--allow-burn", input="\n" + json_lines(lines))
    assert len(result.lines) == 9
    assert result.stderr.replace("coffer: warning: ", "").splitlines() == [
        "line 7: there is no recipient and no code, so the ether sent is lost (and 2 more lines like it)",
        "line 5: line 2 has the same chain, sender and nonce, so only one can be mined (and 1 more line like it)",
    ]


@pytest.mark.parametrize(
    "change", [{"to": hd_account(1).address}, {"value": 2}, {"data": "0x01", "gas": 30000}, {"to": ADDRESS}], ids=str
)
def test_a_batch_with_two_payments_at_one_nonce_is_refused(keys, change):
    cancel = transfer(to=ADDRESS, value=0)
    lines = [cancel, transfer(), transfer(nonce=1), sent_by(ADDRESS, **change)]
    error = keys.fails(3, "eth", "sign", "--batch", "--key", "hot", input=json_lines(lines))
    assert "line 4: line 2 is another payment" in error
    assert signing_entries(keys) == []
    assert keys.run("eth", "sign", input=lines[3]).text == signed_by_peer(transfer(**change))


def test_the_journal_names_the_spender_and_amount_of_an_approval(keys):
    keys.run("eth", "sign", "--key", "hot", input=transfer(value=0, data="0x095ea7b3" + word(ADDRESS) + word(7)))
    recorded = signing_entries(keys)[-1]["intent"]["tokenCall"]
    assert recorded == {"function": "approve(address,uint256)", "spender": ADDRESS, "amount": "7"}


def test_showing_where_to_pay_a_disabled_key_brings_a_warning(keys):
    commands = [(chain, "address", "--index", 0) for chain in ("eth", "btc")]
    commands += [("btc", "descriptor"), ("btc", "xpub", "--path", "m/84h/0h/0h")]
    active = [keys.run(*command, "seed") for command in commands]
    keys.run("key", "disable", "seed")
    for command, before in zip(commands, active, strict=True):
        after = keys.run(*command, "seed")
        assert (before.stderr, before.stdout) == ("", after.stdout)
        assert "warning: the key seed@1 is disabled" in after.stderr


def test_long_arrays_and_unusual_domains_are_hashed_as_the_peer_hashes_them(keys):
    standard = [{"name": "name", "type": "string"}, {"name": "version", "type": "string"}]
    rows = [[number % 256 for number in range(count)] for count in (127, 128, 129, 136, 1000)] + [[]] * 300
    types = {"T": [{"name": "x", "type": "uint8[][]"}]}
    data = {"types": types, "primaryType": "T", "domain": {"name": "A", "version": ""}, "message": {"x": rows}}

    def sign(**declared):
        return keys.run("eth", "sign-typed-data", "--key", "hot", input=data | {"types": types | declared}).text

    expected = Account.sign_message(encode_typed_data(full_message=data), KEY).signature.to_0x_hex()
    assert sign() == sign(EIP712Domain=standard) == expected
    assert sign(EIP712Domain=standard[::-1]) != expected
