"""A journal with a few hundred entries of several keys, clients and outcomes."""

import json
import os

import pytest

from support.ethereum import KEY, transfer
from support.shim import shim


@pytest.fixture
def sign_many():
    def sign(wallet, key, nonces):
        batch = "\n".join(json.dumps(transfer() | {"nonce": nonce}) for nonce in nonces)
        wallet.run("eth", "sign", "--key", key, "--batch", input=batch)

    return sign


@pytest.fixture
def busy(wallet, sign_many):
    wallet.import_key("hot", KEY)
    wallet.new_key("rare")
    for start in (0, 150):
        sign_many(wallet, "hot", range(start, start + 150))
        sign_many(wallet, "rare", [start])
        wallet.run("key", "rotate", "rare")
    sign_many(wallet, "hot", range(300, 400))
    return wallet


@pytest.fixture
def skip_ahead(wallet):
    """Lets hours pass for the wallet, as if its machine had been off. No service may be running."""
    clock = wallet.file("clock", "")
    os.utime(clock, (0, 0))
    wallet.env |= shim(clock=clock)

    def skip(hours):
        os.utime(clock, (0, clock.stat().st_mtime + hours * 3600))
        (wallet.path / "journal.pin").unlink()

    return skip
