"""What only takes away works on a disk that has no free block."""

import functools
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.disk import SmallDisk
from support.ethereum import ADDRESS, KEY, transfer
from support.people import payouts, person
from support.server import call, eventually, grant


def payment(nonce=0):
    return call("eth_signTransaction", transfer(nonce=nonce, value=1) | {"from": ADDRESS})


@pytest.fixture
def disk(tmp_path):
    disk = SmallDisk(tmp_path / "disk", mebibytes=6)
    yield disk
    disk.close()


@pytest.fixture
def wallet(make_wallet, disk, tmp_path):
    wallet = make_wallet(init=False)
    wallet.env["COFFER_WALLET"] = str(tmp_path / "disk" / "wallet")
    wallet.start = functools.partial(wallet.start, **disk.options)
    return wallet.init()


@pytest.fixture
def token(wallet):
    wallet.import_key("hot", KEY)
    return grant(wallet, payouts(clients=["app", "other"]))


def actions(wallet):
    return [entry["action"] for entry in wallet.json("journal", "list") if entry["outcome"] == "done"]


def test_the_commands_revoke_disable_and_freeze_and_are_journalled_each_time_the_disk_is_filled(wallet, token, disk):
    for command in [("client", "list"), ("client", "revoke", "app"), ("key", "disable", "hot"), ("freeze",)]:
        disk.fill()
        wallet.run(*command)
    disk.fill()
    assert actions(wallet)[-3:] == ["client.revoke", "key.disable", "wallet.freeze"]
    assert wallet.json("client", "list") == []
    assert [key["state"] for key in wallet.json("key", "list")] == ["disabled"]
    disk.clear()
    assert wallet.json("status")["frozen"]
    wallet.run("verify")


def test_an_admin_does_so_through_a_service_whose_disk_is_full_and_it_recovers_by_itself(wallet, token, disk, serve):
    other, admin = wallet.run("client", "add", "other").text, person(wallet, "ada", "admin")
    server = serve(wallet)
    admin.use(server)
    assert "result" in server.client(token).rpc(payment())
    disk.fill()
    assert "disk is full" in server.client(token).rpc(payment(1))["error"]["message"]
    assert server.client().get("/healthcheck").status == 503
    for command in [("client", "revoke", "app"), ("key", "disable", "hot"), ("freeze",)]:
        disk.fill()
        admin.run(*command)
    assert server.client(token).post("/", payment(2)).status == 401
    assert actions(wallet)[-3:] == ["client.revoke", "key.disable", "wallet.freeze"]
    disk.clear()
    assert server.client().get("/healthcheck").status == 200
    assert server.client(other).rpc(payment(3))["error"]["data"]["reason"] == "frozen"
    assert (disk.view / "wallet" / "reserve").stat().st_size >= 1 << 20


def test_a_client_that_signs_without_end_stops_short_of_a_full_disk_and_is_revoked_as_it_goes_on(wallet, token, serve):
    server, nonces, errors, received = serve(wallet), itertools.count(), [], []

    def flood():
        client = server.client(token)
        while (reply := client.post("/", [payment(next(nonces)) for _ in range(20)])).status == 200:
            errors.extend(each["error"]["message"] for each in reply.json if "error" in each)
            received.extend(each for each in reply.json if "result" in each)
        return reply.status

    with ThreadPoolExecutor() as pool:
        flooding = pool.submit(flood)
        try:
            eventually(lambda: errors)
        finally:
            wallet.run("client", "revoke", "app")
        assert flooding.result() == 401
    assert "the wallet's disk is full" in errors[0]
    assert len(wallet.json("journal", "list", "--outcome", "signed")) == len(received) > 0
    assert actions(wallet)[-1] == "client.revoke"
