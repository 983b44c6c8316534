"""Address lists, and the policy's `deny`."""

import random
import shutil

import pytest
from embit.networks import NETWORKS
from eth_utils import to_checksum_address

from support import bitcoin, formats
from support.contracts import SAFE, STRANGER, TOKEN, contract_call, safe_transaction, signed_transfer, token_data
from support.ethereum import ADDRESS, RECIPIENT, transfer
from support.server import call, rule

PAYEE = bitcoin.PAYEE.address()
MIXED_CASE = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"


def edit(wallet, verb, name, *addresses):
    return wallet.json("address-list", verb, name, input="\n".join(addresses))


def test_a_change_of_a_list_takes_effect_at_once_and_leaves_the_policy_alone(desk):
    assert "list customers" in desk.set(rule("ethereum.transfer", to=["list:customers"])).stderr
    desk.refuses(transfer(), "does not exist")
    assert edit(desk.wallet, "add", "customers", RECIPIENT, PAYEE, RECIPIENT)["count"] == 2
    desk.signs(transfer())
    desk.refuses(transfer(to=STRANGER), STRANGER)
    assert edit(desk.wallet, "remove", "customers", RECIPIENT, STRANGER)["removed"] == 1
    desk.refuses(transfer(), RECIPIENT)
    assert desk.wallet.json("address-list", "show") == [{"name": "customers", "count": 1}]
    assert len(desk.wallet.json("policy", "history")) == 2
    desk.wallet.run("address-list", "delete", "customers")
    desk.wallet.fails(6, "address-list", "show", "customers")


def test_seeded_changes_of_a_list_of_many_pages_agree_with_a_set(desk):
    draw = random.Random(17)
    pool = sorted(f"0x{draw.getrandbits(160):040x}" for _ in range(4000))
    desk.set(rule("ethereum.transfer", to=["list:l"]), rule("lists.edit", keys=None, lists=["l"]))
    model = set()
    for _ in range(12):
        start = draw.randrange(len(pool))
        remove = pool[start : start + draw.choice([3, 600, 2000])]
        add = sorted(set(draw.sample(pool, draw.choice([1, 1500]))) - set(remove))
        model = (model | set(add)) - set(remove)
        assert desk.app.request("PATCH", "/v1/lists/l", {"add": add, "remove": remove}).json["count"] == len(model)
        for address in draw.sample(pool, 8):
            assert ("result" in desk.ask(transfer(to=address))) == (address in model)
    assert desk.wallet.run("address-list", "show", "l").lines == [*map(to_checksum_address, sorted(model))]
    desk.wallet.run("verify")


def test_a_client_edits_only_the_lists_that_its_rule_names(desk):
    edit(desk.wallet, "set", "sanctions", STRANGER)
    desk.set(rule("lists.edit", name="signups", keys=None, lists=["customers"]))
    refusal = desk.app.request("PATCH", "/v1/lists/sanctions", {"remove": [STRANGER]})
    assert (refusal.status, refusal.json["error"]["reason"]) == (403, "noRule")
    for wrong in {"add": ["0x35"]}, {"add": [RECIPIENT], "remove": [RECIPIENT]}, {"set": []}:
        assert desk.app.request("PATCH", "/v1/lists/customers", wrong).status == 400
    assert desk.app.request("PATCH", "/v1/lists/customers", {"add": [RECIPIENT]}).json["added"] == 1
    begun, done = desk.wallet.json("journal", "list")[-2:]
    assert (begun["add"], done["client"], done["rule"]) == ([RECIPIENT], "app", "signups")
    desk.wallet.run("freeze")
    assert desk.app.request("PATCH", "/v1/lists/customers", {"add": [STRANGER]}).json["error"]["reason"] == "frozen"


def test_no_rule_pays_calls_approves_or_delegates_to_what_is_denied(desk):
    ways = {"via": ["transaction", f"safe:{SAFE}"]}
    rules = [rule("ethereum.transfer", **ways), rule("ethereum.token", token=TOKEN, via=["transaction", "eip3009"])]
    rules += [rule("ethereum.call", functions=["approve(address,uint256)"]), rule("ethereum.authorization")]
    desk.set(*rules, deny=["list:sanctions"])
    desk.refuses(transfer(), "does not exist")
    edit(desk.wallet, "set", "sanctions", STRANGER)

    def requests(to):
        tokens = (contract_call(TOKEN, token_data(1, to, function)) for function in ("transfer", "approve"))
        called = contract_call(to, token_data(1, function="approve"))
        return transfer(to=to), *tokens, called, safe_transaction(to, 1), signed_transfer(1, to)

    for allowed, denied in zip(requests(RECIPIENT), requests(STRANGER), strict=True):
        desk.signs(allowed)
        desk.refuses(denied, '"deny"')
    for delegate, outcome in (RECIPIENT, "result"), (STRANGER, "error"):
        authorization = {"chainId": 1, "address": delegate, "nonce": 0}
        assert outcome in desk.app.rpc(call("eth_signAuthorization", ADDRESS, authorization))
    desk.wallet.fails(4, "address-list", "delete", "sanctions")
    desk.wallet.fails(4, "address-list", "set", "sanctions", input="")


def test_bitcoin_addresses_are_listed_for_their_own_network_and_denied_on_any(wallet):
    wallet.import_key("hot", bitcoin.WORDS)
    wallet.run("client", "add", "app")
    on_testnet = bitcoin.PAYEE.address(NETWORKS["test"])

    def exit_code(listed, **top):
        edit(wallet, "set", "l", listed)
        wallet.run("policy", "set", input=top | {"rules": [rule("bitcoin.spend", to="any" if top else ["list:l"])]})
        request = bitcoin.payment(bitcoin.plain()).binary()
        return wallet.run("policy", "test", "--client", "app", "--key", "hot", input=request, code=None).code

    assert [exit_code(PAYEE.upper()), exit_code(on_testnet)] == [0, 4]
    assert [exit_code(listed, deny=["list:l"]) for listed in (PAYEE, on_testnet, RECIPIENT)] == [4, 4, 0]


def test_a_list_is_read_as_people_save_it(wallet):
    files = [
        f"# customers\n\n  {MIXED_CASE.lower()}  \n{PAYEE}",
        f"\ufeff{MIXED_CASE}\r\n{PAYEE}\r\n",
        f"{MIXED_CASE}\r{PAYEE}\r",
        f"name\tAddress\r\nA\t{MIXED_CASE}\r\nB\t{PAYEE}\r\n".encode("utf-16"),
        f'sep=;\n#;Wallet address;note\n1;{MIXED_CASE};"two\nlines; ""quoted"""\n2;"{PAYEE}";\n;;\n',
        f'"name","address"\n"Müller, A",{MIXED_CASE}\nB,{PAYEE}\n'.encode("cp1252"),
        f'order,address\n"#1",{MIXED_CASE}\n# closed, for now\n"#2",{PAYEE}\n',
        f"```csv\nOur customers,\n,\nname,address\nA,{MIXED_CASE}\nB,{PAYEE}\n```\n",
    ]
    for saved in files:
        wallet.run("address-list", "set", "l", input=saved)
        assert wallet.run("address-list", "show", "l").lines == [MIXED_CASE, PAYEE]
    wrong = {
        f"{RECIPIENT}\n{MIXED_CASE.replace('a', 'A', 1)}": "line 2",
        f"{RECIPIENT}\n{PAYEE[:-1]}": "line 2",
        f"name,wallet\nA,{RECIPIENT}": "no column",
        f"from address,to address\n{RECIPIENT},{STRANGER}": "several columns",
        f"{RECIPIENT}\n{STRANGER},{TOKEN}": "line 2",
        f"{RECIPIENT},\n{STRANGER},{TOKEN}": "line 2",
        f'address\n"{RECIPIENT}': "quote",
        f"{STRANGER} hot wallet address\n{RECIPIENT}": "line 1",
        f"alice.eth\n{RECIPIENT}": "line 1",
        f"Owner {STRANGER}\naddress\n{RECIPIENT}": "line 1",
        f"order,address\n1000,{RECIPIENT}\n#1001,{STRANGER}": "like a comment",
    }
    for saved, cause in wrong.items():
        assert cause in wallet.fails(3, "address-list", "set", "l", input=saved)
    assert wallet.run("address-list", "show", "l").lines == [MIXED_CASE, PAYEE]


def test_the_empty_file_of_a_failed_export_can_make_a_list_but_empties_none(wallet):
    assert edit(wallet, "set", "l")["count"] == 0
    edit(wallet, "set", "l", RECIPIENT)
    for saved in "", "name,address\n":
        assert "has 1 address" in wallet.fails(4, "address-list", "set", "l", input=saved)
    assert edit(wallet, "remove", "l", RECIPIENT) == {"name": "l", "count": 0, "added": 0, "removed": 1}


@pytest.mark.parametrize("attack", ["old items", "old data in new items", "removed"])
def test_an_old_or_altered_list_that_is_put_back_is_found(desk, serve, attack):
    wallet, ours = desk.wallet, "service = 'coffer.list'"
    desk.set(rule("ethereum.transfer", to=["list:l"]))
    edit(wallet, "set", "l", RECIPIENT, STRANGER)
    old = formats.sql(wallet, f"SELECT * FROM item WHERE {ours}")
    ((old_page,),) = formats.sql(wallet, f"SELECT data FROM item WHERE {ours} AND instr(data, 'addresses')")
    edit(wallet, "remove", "l", STRANGER)
    if attack == "old data in new items":
        formats.sql(wallet, f"UPDATE item SET data = ? WHERE {ours} AND instr(data, 'addresses')", old_page)
    else:
        formats.sql(wallet, f"DELETE FROM item WHERE {ours}")
    for row in old if attack == "old items" else ():
        formats.sql(wallet, f"INSERT INTO item VALUES ({','.join('?' * len(row))})", *row)

    assert desk.ask(transfer(to=STRANGER))["error"]["data"]["code"] == "damaged"
    wallet.run("verify", code=7)
    wallet.run("backup", "backup.json", code=7)
    edit(wallet, "set", "l", RECIPIENT)
    desk.signs(transfer())
    wallet.run("verify")


def test_a_backup_holds_the_lists(wallet):
    edit(wallet, "set", "l", RECIPIENT, PAYEE)
    wallet.run("backup", "backup.json")
    shutil.rmtree(wallet.path)
    wallet.run("restore", "backup.json", "--recovery-file", wallet.recovery_file, "--kdf-cost", "low")
    assert wallet.run("address-list", "show", "l").lines == [RECIPIENT, PAYEE]
