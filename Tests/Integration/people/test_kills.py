"""The command that uses an approval up, stopped at its writes and then run again."""

import random

import pytest

from support.ethereum import signed_by_peer, transfer
from support.faults import Stage
from support.people import payouts, person, waiting


def approved(wallet, approvers, *command):
    id = waiting(wallet, *command)
    for each in approvers:
        wallet.run("request", "approve", id, "--ssh-key", each.key, "--yes")


def stops(wallet, command, fault):
    """Stops the command at a seeded sample of its points, and gives what it had printed each time."""
    stage = Stage(wallet, command)
    *points, last = stage.points(fault)
    for point in [*random.Random(1).sample(points, min(len(points), 5)), last]:
        yield stage.stop(fault, point)


@pytest.mark.parametrize("fault", ["kill_at", "power_torn"])
def test_a_payment_that_is_stopped_uses_its_approval_once_and_only_with_its_signature(wallet, token, fault):
    ann = person(wallet, "ann", "approver")
    wallet.run("policy", "set", input={"rules": [payouts(approval={"by": ["ann"]})]})
    signing = ("eth", "sign", "--key", "hot", "--client", "app")
    first = (*signing, wallet.file("first.json", transfer()))
    approved(wallet, [ann], *first)
    outcomes = set()
    for printed in stops(wallet, first, fault):
        again = wallet.run(*signing, input=transfer(nonce=1), code=None)
        assert (again.code, again.text) in [(4, ""), (0, signed_by_peer(transfer(nonce=1)))]
        assert not (printed and again.text)
        assert len(wallet.json("journal", "list", "--outcome", "signed")) == 1
        outcomes.add(again.code)
    assert outcomes == {0, 4}


def test_a_change_that_is_killed_is_made_at_most_once(wallet, token):
    admins = [person(wallet, name, "admin") for name in ("alice", "bob")]
    wallet.run("quorum", "set", 2)
    adding = ("client", "add", "desk")
    approved(wallet, admins, *adding)
    for _ in stops(wallet, adding, "kill_at"):
        was_made = wallet.run("client", "revoke", "desk", code=None).code == 0
        assert wallet.run(*adding, code=None).code in ((4,) if was_made else (0, 4))
    assert was_made
