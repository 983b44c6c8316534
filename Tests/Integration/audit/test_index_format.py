"""The journal's index holds the tags that docs/format.md gives, and a request scatters few of them."""

import hashlib
import time
import uuid

import pytest

from support.formats import sql
from support.server import call, grant, rule


def fnv(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value.to_bytes(8, "big")


def term(name, value, sequence):
    stem, whole = (fnv((name + text).encode()) for text in (value[:10], value))
    return b"\x28" + stem[-3:] + whole[-5:] + (sequence // 64).to_bytes(5, "big")


def hashed(*words):
    return hashlib.sha256("\0".join(words).encode()).digest()[:16]


def tags(wallet):
    return dict(sql(wallet, "SELECT tag, sequence FROM tag ORDER BY tag", database="journal"))


@pytest.fixture
def sign(wallet, serve):
    address = wallet.new_key("hot")["ethereumAddress"]
    client = serve(wallet).client(grant(wallet, rule("ethereum.message")))

    def sign(key):
        message = call("personal_sign", "0x" + key.encode().hex(), address)
        reply = client.post("/", message, headers={"Idempotency-Key": key})
        assert "result" in reply.json
        return reply.headers["Coffer-Request"]

    return sign


def test_a_request_has_the_tags_of_the_manual(wallet, sign):
    before = time.time()
    id = sign("order-7")
    assert before - 0.001 <= int(id[:12], 16) / 1000 <= time.time()
    (entry,) = wallet.json("journal", "list", "--request-id", id)
    sequence, digest = entry["sequence"], entry["hash"]
    first, of_key = sequence.to_bytes(8, "big"), b"\x16" + hashed("order-7")[:4]
    expected = [
        b"\x14" + bytes.fromhex(id),
        b"\x15" + hashed("hash", digest) + first,
        of_key + hashed("use", "app", "0", "order-7"),
        term("hash", digest[2:], sequence),
        term("requestId", id, sequence),
        term("requestId", entry["requestId"], sequence),
    ]
    for client in ("", "app"):
        expected += [
            b"\x15" + hashed("all", client) + first,
            b"\x15" + hashed("state", client, "signed") + first,
            of_key + hashed("list", client, "order-7") + first,
        ]
    stored = tags(wallet)
    assert [stored.get(tag) for tag in expected] == [sequence] * len(expected)


def test_a_request_writes_to_three_scattered_places_of_the_index(wallet, sign):
    """One is for its idempotency key, and two are for its hash. All its other tags lie beside those of recent ones."""
    for _ in range(600):
        sign(str(uuid.uuid4()))
    last, count = wallet.json("journal", "head")["entries"], 30
    for _ in range(count):
        sign(str(uuid.uuid4()))
    is_new = [sequence > last for sequence in tags(wallet).values()]
    places = sum(new and not previous for previous, new in zip([False, *is_new], is_new, strict=False))
    assert 2 * count < places < 5 * count
