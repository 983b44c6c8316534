"""Whatever grants waits for the admins, through the service and on the wallet's own machine."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import bitcoin
from support.chain import Chain
from support.ethereum import ADDRESS, RECIPIENT, json_lines, signed_by_peer, transfer
from support.people import approve, payouts, person, waiting
from support.postgres import Cluster, uri
from support.server import call

OTHER = "0x" + "36" * 20


@pytest.fixture
def admins(hire):
    return hire("alice", "admin"), hire("bob", "admin", "ecdsa")


@pytest.fixture
def quorum(wallet, admins):
    wallet.run("quorum", "set", 2)


def carry_out(command, admins, *arguments, **options):
    """Asserts that a command waits until the last of the admins has approved. Returns its request and its result."""
    id = waiting(command, *arguments, **options)
    for admin in admins:
        assert waiting(command, *arguments, **options) == id
        request = approve(id, admin)
    result = command.run(*arguments, **options)
    assert admins[0].request(id)["state"] == "signed"
    return request, result


def test_a_change_of_policy_goes_through_two_admins_who_see_its_difference(wallet, admins, quorum):
    alice, bob = admins
    first = {"rules": [payouts(to=[RECIPIENT, ADDRESS]), payouts(name="old", clients=["old"])]}
    carry_out(wallet, admins, "policy", "set", input=first)
    new = {"name": "hello", "clients": ["app"], "keys": ["hot"], "allow": "ethereum.message"}
    second = {"deny": [ADDRESS], "rules": [payouts(to=[OTHER, RECIPIENT], maxAmount="1 ether"), new]}
    id = waiting(alice, "policy", "set", input=second)
    request = alice.approve(id)
    assert request["difference"] == [
        f'+ deny: "{ADDRESS}"',
        '- rule "old"',
        '-   clients: "old"',
        '-   keys: "hot"',
        '-   allow: "ethereum.transfer"',
        "-   chainIds: 1",
        '-   limit: {"amount":"100 ether","per":"24h"}',
        '  rule "payouts"',
        f'-   to: "{ADDRESS}"',
        f'+   to: "{OTHER}"',
        '+   maxAmount: "1 ether"',
        '+ rule "hello", after "payouts"',
        '+   clients: "app"',
        '+   keys: "hot"',
        '+   allow: "ethereum.message"',
    ]
    assert "".join(f"  {line}\n" for line in request["difference"]) in request["statement"]
    assert (request["state"], request["user"], bob.approve(id)["state"]) == ("waiting", "alice", "approved")
    # The approval is Alice's to use, and for this policy alone.
    assert id not in (waiting(bob, "policy", "set", input=second), waiting(alice, "policy", "set", input={"rules": []}))
    assert wallet.json("policy", "show") == first
    alice.run("policy", "set", input=second)
    assert wallet.json("policy", "show") == second

    reordered = second | {"rules": second["rules"][::-1]}
    order = alice.request(waiting(alice, "policy", "set", input=reordered))["difference"]
    assert order == ['- order of the rules: "payouts", "hello"', '+ order of the rules: "hello", "payouts"']


def test_a_list_too_long_to_show_is_named_by_a_hash_that_each_admin_can_get_again(admins):
    addresses = [f"0x{each:040x}\n" for each in range(1, 10_003)]

    def propose(admin, lines):
        return admin.request(waiting(admin, "address-list", "set", "payees", input="".join(lines)))

    first, same = propose(admins[0], addresses[1:]), propose(admins[1], addresses[1:])
    assert first["payload"] == same["payload"] != propose(admins[1], addresses[:-1])["payload"]
    assert "too many to show" in first["warnings"][0]


def test_an_approved_policy_lapses_when_another_is_set_first(wallet, admins, quorum):
    stale = {"rules": [payouts(maxAmount="9 ether")]}
    id = waiting(wallet, "policy", "set", input=stale)
    approve(id, *admins)
    carry_out(wallet, admins, "policy", "set", input={"rules": []})
    assert waiting(wallet, "policy", "set", input=stale) != id


def test_an_approval_ends_only_the_freeze_that_it_names(wallet, admins):
    alice = admins[0]
    alice.run("freeze", "--reason", "first")
    approve(waiting(alice, "unfreeze"), alice)
    alice.run("freeze", "--reason", "second")
    assert "second" in carry_out(alice, [alice], "unfreeze")[0]["statement"]
    assert wallet.json("status")["frozen"] is None
    carry_out(alice, [alice], "quorum", "set", 2)


def test_of_policies_that_are_set_at_once_only_one_replaces_the_policy_that_was_shown(server, admins):
    alice = admins[0]
    for round in range(1, 4):
        policies = [{"rules": [payouts(maxAmount=f"{round}{each} ether")]} for each in range(4)]
        changes = [{"action": "policy.set", "policy": policy} for policy in policies]
        for change in changes:
            approve(alice.http.post("/v1/changes", change).json["error"]["request"], alice)
        with ThreadPoolExecutor(4) as pool:
            replies = pool.map(lambda change: server.client(alice.token).post("/v1/changes", change), changes)
        done = [policy for policy, reply in zip(policies, replies, strict=True) if reply.status == 200]
        assert done == [alice.json("policy", "show")]


@pytest.mark.parametrize("place", ["machine", "service"])
def test_each_change_that_grants_waits_and_what_takes_away_does_not(wallet, admins, place):
    wallet.new_key("spare")
    # Without a quorum, a proposal through the service still takes one signature.
    command, signers = (wallet, admins) if place == "machine" else (admins[0], admins[:1])
    if place == "machine":
        wallet.run("quorum", "set", 2)
    for arguments in [("freeze",), ("key", "disable", "hot"), ("key", "disable", "spare"), ("client", "revoke", "app")]:
        command.run(*arguments)
    for arguments, fact, result in [
        (("unfreeze",), "End the freeze", "not frozen"),
        (("key", "enable", "hot"), "key: hot@1", "hot@1"),
        (("key", "delete", "spare", "--confirm", "spare", "--no-backup"), "withoutBackup: true", "spare@1"),
        (("client", "add", "desk"), "name: desk", "coffer_"),
        (("client", "rotate", "desk", "--grace", "1h"), "graceSeconds: 3600", "coffer_"),
        (("user", "add", "vera", "--role", "viewer"), "viewer", "coffer_"),
        (("user", "remove", "vera"), "name: vera", "Removed"),
        (("address-list", "set", "payees"), RECIPIENT, "1 added"),
        (("address-list", "remove", "payees"), f"remove: {RECIPIENT}", "1 removed"),
        (("address-list", "add", "payees"), f"add: {RECIPIENT}", "1 added"),
        (("address-list", "delete", "payees"), "list: payees", "Deleted"),
        (("quorum", "set", 0 if place == "machine" else 2), "quorum: ", "quorum"),
    ]:
        request, done = carry_out(command, signers, *arguments, input=RECIPIENT)
        assert (fact in request["statement"], result.encode() in done.stdout) == (True, True), request["statement"]
    assert command.json("quorum", "show") == {"quorum": 0 if place == "machine" else 2}


def test_the_operators_own_signing_waits(wallet, admins):
    wallet.import_key("seed", bitcoin.WORDS)
    wallet.import_key("loose", "0x" + "47" * 32, "--exportable")
    wallet.run("p256", "new", "device", "--for", "sign")
    wallet.run("quorum", "set", 2)
    password = wallet.file("password", "a long enough password")
    batch = [transfer(nonce=0), transfer(nonce=1, to=OTHER)]
    spend = bitcoin.payment(bitcoin.plain(), change=bitcoin.plain(branch=1)).base64()
    for arguments, input, fact, result in [
        (("eth", "sign", "--key", "hot"), transfer(), RECIPIENT, signed_by_peer(transfer())),
        (("eth", "sign", "--key", "hot", "--batch"), json_lines(batch), OTHER, signed_by_peer(batch[1])),
        (("eth", "sign-message", "--key", "hot"), "hello", '"hello"', "0x"),
        (("btc", "sign", "--key", "seed"), spend, "0.0006 btc", "cHNidP8"),
        (("btc", "sign-message", "--key", "seed"), "hello", "text: hello", ""),
        (("btc", "register", "vault", "--key", "seed"), bitcoin.VAULT, "sortedmulti", ""),
        (("p256", "sign", "device"), "hello", "key: device", ""),
        (("p256", "delete", "device", "--confirm", "device"), "", "key: device", "Deleted"),
        (("key", "export", "loose", "--password-file", password), "", "key: loose@1", "ciphertext"),
    ]:
        request, done = carry_out(wallet, admins, *arguments, input=input)
        assert "Asked by: the operator" in request["statement"]
        assert (fact in request["statement"], result.encode() in done.stdout) == (True, True), request["statement"]
        if arguments[1] not in ("register", "delete"):
            assert waiting(wallet, *arguments, input=input) != request["id"]
    # The rules are the admins' word already.
    wallet.run("eth", "sign", "--key", "hot", "--client", "app", input=transfer())


def test_the_operator_cannot_burn_funds_as_the_fee_of_a_replacement(wallet, serve, token, admins, quorum):
    with contextlib.closing(Chain(ADDRESS)) as chain:
        server = serve(wallet, "--upstream", chain.url)
        reply = server.client(token).post("/", call("eth_sendTransaction", {"from": ADDRESS, "to": RECIPIENT}))
        server.stop()
    id = reply.headers["Coffer-Request"]
    # With its client gone, no rule caps the fee. Five rises of an eighth stay below twice the first; a sixth does not.
    wallet.run("client", "revoke", "app")
    for _ in range(5):
        wallet.run("request", "speed-up", id)
    waiting(wallet, "request", "speed-up", id)
    assert id in carry_out(wallet, admins, "request", "cancel", id)[0]["statement"]
    assert len(wallet.json("request", "show", id)["hashes"]) == 7


def test_signatures_that_bind_nothing_are_approved_for_that_very_psbt(wallet, admins):
    wallet.import_key("seed", bitcoin.WORDS)
    wallet.run("quorum", "set", 2)
    honest, loose = bitcoin.payment(bitcoin.plain()), bitcoin.payment(bitcoin.plain())
    loose.inputs[0].fields[b"\x03"] = (2).to_bytes(4, "little")
    signing = ("btc", "sign", "--key", "seed", "--allow-sighash", "none")
    approve(waiting(wallet, *signing, input=honest.base64()), *admins)
    assert "do not bind" in admins[0].request(waiting(wallet, *signing, input=loose.base64()))["warnings"][0]


def test_a_new_recovery_key_or_enclave_waits_and_a_new_passphrase_does_not(wallet, admins, quorum):
    new = wallet.home / "new.pem"
    waiting(wallet, "enclave", "rotate", "--recovery-out", new)
    assert not new.exists()
    carry_out(wallet, admins, "enclave", "rotate", "--recovery-out", new)
    assert len(wallet.json("journal", "list", "--action", "recovery.replace")) == 1
    waiting(wallet, "enclave", "rotate", "--to", "software")
    wallet.run("enclave", "rotate", "--new-passphrase-file", wallet.file("next", "another long passphrase"))


def test_a_machine_is_let_in_only_by_the_admins(make_wallet, serve):
    with contextlib.closing(Cluster()) as database:
        first, second = make_wallet("--keychain", uri(database)), make_wallet(init=False)
        server = serve(first)
        admins = [person(first, name, "admin").use(server) for name in ("alice", "bob")]
        first.run("quorum", "set", 2)
        joining = ("--keychain", uri(database), "--wallet-id", first.json("status")["walletId"], "--kdf-cost", "low")
        enclave_key = second.run("join", *joining).text
        assert enclave_key in carry_out(first, admins, "enclave", "approve", enclave_key)[0]["statement"]
        waiting(second, "client", "add", "mine")


def test_a_key_that_the_rules_would_pay_cannot_be_imported(wallet, admins):
    wallet.run("policy", "set", input={"rules": [payouts(to=["key:cold-*"])]})
    wallet.run("quorum", "set", 2)
    assert "quorum" in wallet.fails(4, "key", "import", "cold-9", input="0x" + "47" * 32)
    wallet.import_key("other", "0x" + "47" * 32)


def test_only_admins_approve_a_change_and_nobody_rejects_their_own_removal(wallet, admins, hire):
    (alice, bob), carol, dan = admins, hire("carol", "admin"), hire("dan", "approver")
    wallet.run("quorum", "set", 2)
    id = waiting(alice, "user", "remove", "carol")
    assert [dan.decide(id).status, dan.decide(id, "reject").status, carol.decide(id, "reject").status] == [403] * 3
    pending = waiting(alice, "client", "add", "mine")
    approve(pending, alice, carol)
    approve(id, alice, bob)
    alice.run("user", "remove", "carol")
    assert waiting(alice, "client", "add", "mine") == pending
    assert bob.decide(pending, "reject").json["state"] == "rejected"


def test_a_quorum_that_cannot_be_met_is_rejected_before_anyone_is_asked(wallet, admins):
    wallet.run("user", "add", "keyless", "--role", "admin")
    wallet.fails(3, "quorum", "set", 1)
    assert "2 admins" in wallet.fails(3, "quorum", "set", 3)
    wallet.run("quorum", "set", 2)
    wallet.fails(3, "quorum", "set", 3)
    wallet.fails(4, "user", "remove", "bob")
    wallet.fails(3, "policy", "set", input={"rules": [payouts(approval={"by": ["nobody"]})]})
    assert wallet.json("request", "list") == []


def test_nobody_is_asked_to_approve_a_change_that_must_fail(wallet, admins):
    wallet.new_key("spare")
    wallet.run("key", "rotate", "spare")
    wallet.run("key", "disable", "spare")
    wallet.run("key", "delete", "spare@2", "--confirm", "spare@2", "--no-backup")
    for code, arguments, cause in [
        (3, ("client", "rotate", "app", "--grace", "400d"), "grace"),
        (6, ("key", "enable", "absent"), "no key"),
        (6, ("key", "enable", "hot@7"), "no key"),
        (4, ("key", "delete", "hot", "--confirm", "hot", "--no-backup"), "still active"),
        (4, ("key", "delete", "spare@1", "--confirm", "spare@1"), "no backup"),
        # The bare name means the deleted version, so it must not ask for, or use up, an approval for the older one.
        (6, ("key", "delete", "spare", "--confirm", "spare", "--no-backup"), "already deleted"),
    ]:
        assert cause in admins[0].fails(code, *arguments)
    for action, name in [("client.add", "desk"), ("client.rotate", "app")]:
        reply = admins[0].http.post("/v1/changes", {"action": action, "name": name, "expires": "0s"})
        assert "out of range" in reply.json["error"]["message"]
    assert wallet.json("request", "list") == []


def test_the_operators_payload_has_a_limit(wallet, admins, quorum):
    signing = ("eth", "sign-message", "--key", "hot")
    assert "at most 1 MiB" in wallet.fails(3, *signing, input="z" * 2**19)
    assert wallet.json("request", "list") == []
    waiting(wallet, *signing, input="z" * (2**19 - 100))


def test_the_statement_of_resuming_says_what_is_at_stake(wallet, make_wallet):
    wallet.run("backup", "backup.json")
    heir = make_wallet(init=False)
    heir.run("restore", wallet.home / "backup.json", "--recovery-file", wallet.recovery_file, "--kdf-cost", "low")
    for name in ("alice", "bob"):
        person(heir, name, "admin")
    heir.run("quorum", "set", 2)
    assert "pay again" in heir.json("request", "show", waiting(heir, "request", "resume"))["summary"]


def test_the_recovery_key_ends_a_lock_out(wallet, make_wallet, admins, quorum):
    wallet.run("quorum", "set", 0, "--recovery-file", make_wallet().recovery_file, code=5)
    admins[0].fails(2, "quorum", "set", 0, "--recovery-file", wallet.recovery_file)
    waiting(wallet, "quorum", "set", 0)
    wallet.run("quorum", "set", 0, "--recovery-file", wallet.recovery_file)
    assert wallet.json("journal", "list", "--action", "quorum.set")[-1]["recoveryKey"]
    assert wallet.run("eth", "sign", "--key", "hot", input=transfer()).text == signed_by_peer(transfer())
