"""`where`, on a call's arguments and on the members of typed data."""

import pytest
from eth_abi import grammar

from support.contracts import ROUTER, STRANGER, TOKEN, calldata, contract_call, typed
from support.ethereum import RECIPIENT, Requests
from support.server import rule


class Calls(Requests):
    def kind(self, depth=0):
        shape = self.randrange(4) if depth < 3 else 0
        if shape == 0:
            return self.atom()
        if shape == 1:
            return f"({','.join(self.several(lambda: self.kind(depth + 1), least=1))})"
        return self.kind(depth + 1) + self.choice(["[]", "[]", "[1]", "[2]"])

    def argument(self, kind, path, leaves):
        """A value for eth-abi. Each single value in it goes into `leaves` by its path, as a policy writes it."""
        if kind.is_array:
            parts = [kind.item_type] * (kind.arrlist[-1] or [self.randint(0, 2)])[0]
        elif isinstance(kind, grammar.TupleType):
            parts = kind.components
        else:
            name = kind.to_type_str()
            leaves[path] = value = self.value(name, {})
            return bytes.fromhex(value[2:]) if name.startswith("bytes") else value
        return [self.argument(part, f"{path}[{index}]", leaves) for index, part in enumerate(parts)]


def test_seeded_values_that_eth_abi_encodes_are_decoded_as_themselves(desk):
    random, rules, calls = Calls(17), [], []
    for number in range(150):
        types, leaves = [*random.several(random.kind), random.atom()], {}
        values = random.argument(grammar.parse(f"({','.join(types)})"), "", leaves)
        where = {path: {"in": [str(value) if type(value) is int else value]} for path, value in leaves.items()}
        rules.append(rule("ethereum.call", name=f"f{number}", functions=[f"f{number}({','.join(types)})"], where=where))
        calls.append(bytes.fromhex(calldata(f"f{number}", types, *values)[2:]))
    desk.set(*rules)
    for data in calls:
        desk.signs(contract_call(ROUTER, "0x" + data.hex()))
        # The rule fixes every value, so any other data has another value, or is not canonical.
        changed = bytearray(data)
        changed[random.randrange(4, len(data))] ^= 1 << random.randrange(8)
        for wrong in changed, data + b"\0", data[:-1]:
            desk.refuses(contract_call(ROUTER, "0x" + wrong.hex()))


def test_bytes_may_follow_the_arguments_only_as_far_as_the_rule_says(desk):
    data = calldata("f", ["int8"], -5)
    desk.set(rule("ethereum.call", functions=["f(int8 n)"], where={"n": {"min": -5, "max": -1}}, trailingBytes=2))
    desk.signs(contract_call(ROUTER, data + "abcd"))
    desk.refuses(contract_call(ROUTER, data + "abcdef"), "3 bytes after")
    for outside in -6, 0:
        desk.refuses(contract_call(ROUTER, calldata("f", ["int8"], outside)), "where")


def test_a_path_that_a_request_lacks_refuses_it(desk):
    functions = ["f(address[] path)", "g(address other)"]
    desk.set(rule("ethereum.call", functions=functions, where={"path[1]": {"notIn": [STRANGER]}}))
    desk.signs(contract_call(ROUTER, calldata("f", ["address[]"], [STRANGER, TOKEN])))
    desk.refuses(contract_call(ROUTER, calldata("f", ["address[]"], [TOKEN, STRANGER])), "notIn")
    desk.refuses(contract_call(ROUTER, calldata("f", ["address[]"], [TOKEN])), "path[1]")
    desk.refuses(contract_call(ROUTER, calldata("g", ["address"], TOKEN)), "path[1]")


def order(recipients, kind="address", **unsigned):
    message = {"fills": [{"to": to} for to in recipients]} | unsigned
    return typed("Order", {"Order": "Fill[] fills", "Fill": f"{kind} to"}, {"chainId": 1}, message)


def test_typed_data_is_judged_whole_and_only_on_what_is_signed(desk):
    desk.set(rule("ethereum.typedData", where={"fills[*].to": {"notIn": [STRANGER]}}))
    desk.signs(order([RECIPIENT] * 3000))
    desk.refuses(order([RECIPIENT] * 3000 + [STRANGER]), STRANGER)
    for kind in "uint160", "bytes20", "string":
        desk.refuses(order([STRANGER], kind), "where")
    desk.set(rule("ethereum.typedData", where={"owner": {"in": [RECIPIENT]}}))
    desk.refuses(order([], owner=RECIPIENT), '"owner"')


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({"recipient": {"in": ["self"]}}, "no listed function"),
        ({"path": {"in": ["self"]}}, "whole address[]"),
        ({"n": {"in": ["self"]}}, "does not fit"),
        ({"path[0]": {"max": 1}}, "does not fit"),
        ({"n": {"min": 2, "max": 1}}, "min"),
        ({"n": {"below": 2}}, "below"),
        ({"n": {"in": []}}, "empty"),
        ({"n[": {"max": 1}}, "not a path"),
        ({}, "empty"),
    ],
)
def test_a_condition_that_could_not_hold_as_meant_rejects_the_policy(coffer, where, cause):
    policy = {"rules": [rule("ethereum.call", functions=["f(uint8 n,address[] path)"], where=where)]}
    assert cause in coffer.fails(3, "policy", "set", input=policy)
