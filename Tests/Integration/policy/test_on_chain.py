"""What is signed under a limit is run on py-evm, by Safe 1.4.1 and a token, and moves exactly what was charged."""

import importlib.metadata
import json
from pathlib import Path

import pytest
import vyper
from eth_account.messages import encode_typed_data
from eth_tester import EthereumTester, PyEVMBackend
from eth_tester.exceptions import TransactionFailed
from eth_utils import keccak
from web3 import EthereumTesterProvider, Web3

from support.contracts import (
    ETHER,
    MULTI_SEND,
    STRANGER,
    ZERO,
    contract_call,
    packed,
    safe_batch,
    safe_transaction,
    signed_transfer,
    token_data,
)
from support.ethereum import ADDRESS, RECIPIENT, transfer
from support.server import rule

GAS = {"gas": 8_000_000}


def artifact(name):
    """Safe's own build of a contract, which safe-eth-py ships."""
    path = importlib.metadata.distribution("safe-eth-py").locate_file(f"safe_eth/eth/contracts/abis/{name}_V1_4_1.json")
    return json.loads(path.read_text())


class Chain:
    """Our key has ether and tokens, and is the one owner of a Safe that has both too."""

    def __init__(self):
        batcher = {"balance": 0, "nonce": 1, "storage": {}}
        batcher["code"] = bytes.fromhex(artifact("MultiSendCallOnly")["deployedBytecode"][2:])
        state = PyEVMBackend.generate_genesis_state(num_accounts=2) | {bytes.fromhex(MULTI_SEND[2:]): batcher}
        self.web3 = Web3(EthereumTesterProvider(EthereumTester(PyEVMBackend(genesis_state=state))))
        self.web3.eth.default_account, self.merchant = self.web3.eth.accounts[:2]
        self.id = self.web3.eth.chain_id

        source = Path(__file__).with_name("Dollar.vy").read_text()
        self.token = self.deploy(vyper.compile_code(source, output_formats=["abi", "bytecode"]))
        singleton, factory = self.deploy(artifact("Safe")), self.deploy(artifact("ProxyFactory"))
        setup = singleton.encode_abi("setup", [[ADDRESS], 1, ZERO, b"", ZERO, ZERO, 0, ZERO])
        create = factory.functions.createProxyWithNonce(singleton.address, setup, 0)
        self.safe = self.web3.eth.contract(create.call(), abi=singleton.abi)
        self.run(create)
        for holder in ADDRESS, self.safe.address:
            self.web3.eth.send_transaction({"to": holder, "value": 100 * ETHER})
            self.run(self.token.functions.transfer(holder, 10**6))

    def deploy(self, build):
        digest = self.web3.eth.contract(abi=build["abi"], bytecode=build["bytecode"]).constructor().transact(GAS)
        return self.web3.eth.contract(self.web3.eth.get_transaction_receipt(digest).contractAddress, abi=build["abi"])

    def run(self, function, **options):
        function.call(options)
        assert self.web3.eth.get_transaction_receipt(function.transact(GAS | options)).status == 1

    def execute(self, request, signature):
        self.run(self.safe.functions.execTransaction(*list(request["message"].values())[:-1], signature))

    def redeem(self, request, signature):
        r, s, v = signature[:66], "0x" + signature[66:130], int(signature[130:], 16)
        function = self.token.functions[request["primaryType"][0].lower() + request["primaryType"][1:]]
        self.run(function(*request["message"].values(), v, r, s), **{"from": self.merchant})

    def holdings(self):
        """The tokens and the ether of our key and our Safe together."""
        holders = ADDRESS, self.safe.address
        tokens = sum(self.token.functions.balanceOf(holder).call() for holder in holders)
        return tokens, sum(map(self.web3.eth.get_balance, holders))

    def next_of_safe(self):
        return {"safe": self.safe.address, "chain": self.id, "nonce": self.safe.functions.nonce().call()}


@pytest.fixture(scope="module")
def chain():
    return Chain()


def test_one_limit_counts_exactly_the_tokens_that_move_by_every_way(desk, chain):
    token, ways = chain.token.address, ["transaction", "eip3009", f"safe:{chain.safe.address}"]
    desk.set(rule("ethereum.token", token=token, chainIds=[chain.id], via=ways, limit={"amount": 1000, "per": "1h"}))
    start, nonces = chain.holdings()[0], iter(range(100))

    def by_transaction(amount):
        request = contract_call(token, token_data(amount), chainId=chain.id)
        nonce = chain.web3.eth.get_transaction_count(ADDRESS)
        return request, {"nonce": nonce}, lambda _, signed: chain.web3.eth.send_raw_transaction(signed)

    def by_authorization(amount, kind="Transfer"):
        request = signed_transfer(amount, chain.merchant, nonce=next(nonces), token=token, chain=chain.id, kind=kind)
        return request, {}, chain.redeem

    def by_safe(amount):
        return safe_transaction(token, 0, token_data(amount), **chain.next_of_safe()), {}, chain.execute

    def by_batch(amount):
        calls = packed(token, 0, token_data(amount - 1)), packed(token, 0, token_data(1, STRANGER))
        return safe_batch(*calls, **chain.next_of_safe()), {}, chain.execute

    moves = [by_transaction, by_authorization, lambda amount: by_authorization(amount, "Receive"), by_safe, by_batch]
    moved = 0
    for move, amount in zip(moves, (110, 150, 190, 230, 270), strict=True):
        request, options, carry_out = move(amount)
        carry_out(request, desk.signs(request, **options))
        moved += amount
        assert [start - chain.holdings()[0]] == desk.spent() == [moved]
    for move in moves:
        request, options, _ = move(51)
        assert desk.is_full(request, **options)["remaining"] == "50"


def test_one_limit_counts_exactly_the_ether_that_leaves_a_key_and_its_safe(desk, chain):
    ways, limit = ["transaction", f"safe:{chain.safe.address}"], {"amount": "10 ether", "per": "1h"}
    desk.set(rule("ethereum.transfer", chainIds=[chain.id], via=ways, limit=limit))
    start = chain.holdings()[1]
    # With the tip as high as the cap, the greatest fee is the fee that is paid.
    payment = transfer(chainId=chain.id, value=ETHER, maxPriorityFeePerGas=30 * 10**9)
    chain.web3.eth.send_raw_transaction(desk.signs(payment, nonce=chain.web3.eth.get_transaction_count(ADDRESS)))
    request = safe_transaction(RECIPIENT, 2 * ETHER, **chain.next_of_safe())
    chain.execute(request, desk.signs(request))
    request = safe_batch(packed(RECIPIENT, ETHER), packed(STRANGER, 3 * ETHER), **chain.next_of_safe())
    chain.execute(request, desk.signs(request))
    assert [start - chain.holdings()[1]] == desk.spent() == [7 * ETHER + 21000 * 30 * 10**9]


def test_what_shares_a_contracts_nonce_is_charged_once_and_takes_effect_once(desk, chain):
    token, ways = chain.token.address, ["eip3009", f"safe:{chain.safe.address}"]
    desk.set(rule("ethereum.token", token=token, chainIds=[chain.id], via=ways, limit={"amount": 200, "per": "1h"}))
    start = chain.holdings()[0]
    by_safe = [safe_transaction(token, 0, token_data(amount), **chain.next_of_safe()) for amount in (100, 90)]
    by_token = [signed_transfer(amount, nonce=777, token=token, chain=chain.id) for amount in (100, 90)]
    for (first, second), carry_out in (by_safe, chain.execute), (by_token, chain.redeem):
        signatures = desk.signs(first), desk.signs(second)
        carry_out(first, signatures[0])
        with pytest.raises(TransactionFailed):
            carry_out(second, signatures[1])
    assert [start - chain.holdings()[0]] == desk.spent() == [200]


def test_a_safe_does_obey_a_message_of_32_bytes_which_is_why_a_client_gets_none(desk, chain):
    desk.set(rule("ethereum.message"))
    theft = safe_transaction(STRANGER, 9 * ETHER, **chain.next_of_safe())
    digest = keccak(b"\x19" + b"".join(encode_typed_data(full_message=theft)))
    desk.refuses(digest, "32 bytes")
    signature = bytes.fromhex(desk.wallet.run("eth", "sign-message", "--key", "hot", input=digest).text[2:])
    start = chain.holdings()[1]
    chain.execute(theft, signature[:64] + bytes([signature[64] + 4]))
    assert start - chain.holdings()[1] == 9 * ETHER
