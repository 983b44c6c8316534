"""A key that is rotated out or disabled gets no more money, and no key is lost unless the operator says so."""

import pytest

from support.ethereum import transfer
from support.server import grant, rule

DELETE = ("key", "delete", "hot", "--confirm", "hot")


@pytest.fixture
def rotated(wallet):
    """A wallet with two versions of the hd key `hot`."""
    wallet.new_key("hot", "--hd")
    wallet.run("key", "rotate", "hot")
    return wallet


def signing_versions(wallet):
    codes = {n: wallet.run("eth", "sign", "--key", f"hot@{n}", input=transfer(), code=None).code for n in (1, 2)}
    assert set(codes.values()) <= {0, 4}
    return [version for version, code in codes.items() if code == 0]


def test_a_bare_name_disables_every_version_and_enables_only_the_newest(rotated):
    assert rotated.json("key", "disable", "hot")["disabled"] == ["hot@2", "hot@1"]
    assert signing_versions(rotated) == []
    entries = rotated.json("journal", "list", "--key", "hot@1")
    assert "key.disable" in [entry["action"] for entry in entries]
    rotated.run("key", "enable", "hot")
    assert signing_versions(rotated) == [2]


def test_a_version_is_disabled_and_enabled_alone(rotated):
    rotated.run("key", "disable", "hot@1")
    assert signing_versions(rotated) == [2]
    rotated.run("key", "enable", "hot@1")
    assert signing_versions(rotated) == [1, 2]


def test_an_old_version_gives_the_operator_an_address_only_by_index(rotated):
    assert "rotated out" in rotated.fails(4, "btc", "address", "hot@1", "--next")
    rotated.run("btc", "address", "hot@1", "--index", 3)
    rotated.run("btc", "address", "hot@2", "--next")


@pytest.mark.parametrize("chain", ["ethereum", "bitcoin"])
def test_an_old_version_gives_a_client_an_address_only_by_index(rotated, serve, chain):
    token = grant(rotated, rule("addresses.derive"))
    app = serve(rotated).client(token)
    assert app.post("/v1/keys/hot@1/addresses", {"chain": chain}).status == 403
    assert rotated.json("journal", "list", "--client", "app")[-1]["outcome"] == "refused"
    assert app.post("/v1/keys/hot@1/addresses", {"chain": chain, "index": 1}).status == 200
    assert app.post("/v1/keys/hot/addresses", {"chain": chain}).status == 200


def test_a_rule_does_not_pay_a_disabled_version_of_the_key_that_it_names(wallet, serve):
    sender, old = (wallet.new_key(name)["ethereumAddress"] for name in ("hot", "cold"))
    new = wallet.json("key", "rotate", "cold")["ethereumAddress"]
    token = grant(wallet, rule("ethereum.transfer", to=["key:cold"]))
    app = serve(wallet).client(token)
    app.result("eth_signTransaction", transfer(to=old) | {"from": sender})
    wallet.run("key", "disable", "cold@1")
    assert app.error("eth_signTransaction", transfer(to=old) | {"from": sender})["code"] == -32003
    app.result("eth_signTransaction", transfer(to=new) | {"from": sender})


def test_a_key_is_deleted_only_once_a_backup_holds_it(wallet):
    wallet.run("backup", "before.json")
    wallet.new_key("hot")
    wallet.run("key", "disable", "hot")
    assert "--no-backup" in wallet.fails(4, *DELETE)
    wallet.run("key", "show", "hot")
    wallet.run("backup", "after.json")
    assert "still hold it" in wallet.run(*DELETE).stderr


def test_a_backup_under_a_replaced_recovery_key_does_not_count(wallet):
    wallet.new_key("hot")
    wallet.run("key", "disable", "hot")
    wallet.run("backup", "backup.json")
    wallet.run("enclave", "rotate", "--recovery-out", "another.pem")
    wallet.fails(4, *DELETE)
    assert "still hold it" not in wallet.run(*DELETE, "--no-backup").stderr
    wallet.fails(6, "key", "show", "hot")


def test_the_only_recovery_key_is_retired_only_on_purpose(wallet):
    (recovery,) = (key["id"] for key in wallet.json("enclave", "list") if key["kind"] == "recovery")
    assert "--no-recovery" in wallet.fails(4, "enclave", "retire", recovery)
    assert wallet.json("status")["recovery"]
    wallet.run("enclave", "retire", recovery, "--no-recovery")
    assert not wallet.json("status")["recovery"]


def test_a_disabled_key_shows_an_address_only_by_its_index(wallet):
    wallet.new_key("leaked", "--hd")
    shown = [wallet.run(chain, "address", "leaked").text for chain in ("eth", "btc")]
    wallet.run("key", "disable", "leaked")
    for chain, address in zip(("eth", "btc"), shown, strict=True):
        wallet.fails(4, chain, "address", "leaked")
        assert wallet.run(chain, "address", "leaked", "--index", 0).text == address


def test_an_old_version_gives_no_next_address_after_its_successor_is_deleted(wallet):
    wallet.new_key("deposits", "--hd")
    wallet.run("key", "rotate", "deposits")
    wallet.run("key", "disable", "deposits@2")
    wallet.run("key", "delete", "deposits@2", "--confirm", "deposits@2", "--no-backup")
    wallet.fails(4, "btc", "address", "deposits", "--next")
    wallet.run("key", "rotate", "deposits")
    assert wallet.json("btc", "address", "deposits", "--next")[0]["index"] == 0
