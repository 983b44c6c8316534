"""A journal with a few hundred entries of several keys, clients and outcomes."""

import json

import pytest

from support.ethereum import KEY, transfer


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
