"""Coffer against eth-account, byte for byte, and against py-evm, which mines what it signs."""

from hashlib import sha256

import pytest
import rlp
from eth_account import Account
from eth_account.messages import encode_defunct, encode_typed_data
from eth_tester import EthereumTester, PyEVMBackend

from support import cases
from support.ethereum import (
    ADDRESS,
    KEY,
    RECIPIENT,
    WORDS,
    Requests,
    hd_account,
    json_lines,
    signed_by_peer,
    transfer,
    with_hex_quantities,
)

NO_GUARDS = ("--max-fee", "none", "--allow-unprotected", "--allow-burn")


@pytest.fixture
def hot(wallet):
    wallet.import_key("hot", KEY)
    return wallet


@pytest.mark.parametrize("case", cases("ethereum"))
def test_case(wallet, case):
    wallet.import_key("key", case["key"])
    command = [*case["command"].split(), "--key", "key", *case.get("options", [])]
    if "expectError" in case:
        result = wallet.run("--json", *command, input=case["input"], code=None)
        assert (result.error["code"], result.stdout) == (case["expectError"], b"")
        assert result.code == {"badInput": 3, "refused": 4}[case["expectError"]]
    else:
        result = wallet.run(*command, input=case["input"])
        assert (result.text if isinstance(case["expect"], str) else result.json) == case["expect"]


@pytest.mark.parametrize("kind", range(5))
def test_random_transactions_equal_eth_accounts(hot, kind):
    requests = Requests(kind)
    drawn = [requests.transaction(kind) for _ in range(150)]
    # A batch takes only one payment for each chain and nonce.
    transactions = list({(each.get("chainId"), each["nonce"]): each for each in drawn}.values())
    expected = [signed_by_peer(transaction) for transaction in transactions]
    for spelling in (transactions, with_hex_quantities(transactions)):
        assert (
            hot.run("eth", "sign", "--key", "hot", "--batch", *NO_GUARDS, input=json_lines(spelling)).lines == expected
        )


def test_random_messages_equal_eth_accounts(hot):
    requests = Requests(5)
    for length in (0, 1, 9, 10, 32, 107, 108, 109, 1000, 100_000):
        message = requests.randbytes(length)
        expected = Account.sign_message(encode_defunct(message), KEY).signature.to_0x_hex()
        assert hot.run("eth", "sign-message", "--key", "hot", input=message).text == expected
        assert hot.run("eth", "sign-message", "--key", "hot", "--hex", input=f"0x{message.hex()}\n").text == expected
        hot.run("eth", "verify-message", "--address", ADDRESS, "--signature", expected, input=message)


def test_random_typed_data_equals_eth_accounts(hot):
    requests = Requests(6)
    for _ in range(40):
        data = requests.typed_data()
        expected = Account.sign_message(encode_typed_data(full_message=data), KEY).signature.to_0x_hex()
        for spelling in (data, with_hex_quantities(data)):
            assert hot.run("eth", "sign-typed-data", "--key", "hot", input=spelling).text == expected


def test_random_authorizations_equal_eth_accounts(hot):
    requests = Requests(7)
    for _ in range(15):
        authorization = requests.authorization()
        peer = Account.sign_authorization(dict(authorization), KEY)
        signed = hot.run("eth", "sign-authorization", "--key", "hot", "--allow-unprotected", input=authorization).json
        assert signed == with_hex_quantities(authorization | {"yParity": peer.y_parity, "r": peer.r, "s": peer.s})


@pytest.mark.parametrize("passphrase", ["", "Grüße TREZOR"])
def test_random_hd_paths_equal_eth_accounts(wallet, passphrase):
    requests = Requests(8)
    wallet.import_key("seed", WORDS, *(["--password-file", wallet.file("extra", passphrase)] if passphrase else []))
    for _ in range(8):
        steps = [f"{requests.quantity(31)}{requests.choice(['', chr(39)])}" for _ in range(requests.randint(1, 7))]
        path = "/".join(["m", *steps])
        account = hd_account(path, passphrase)
        expected = signed_by_peer(transfer(), account.key)
        assert wallet.run("eth", "sign", "--key", "seed", "--path", path, input=transfer()).text == expected
        assert wallet.run("eth", "address", "seed", "--path", path).text == account.address
        assert wallet.run("eth", "sign", input=transfer(**{"from": account.address})).text == expected


@pytest.mark.parametrize(("version", "proof_count"), [([], 1), ([1], 128)], ids=["EIP-4844", "EIP-7594"])
def test_a_blob_transaction_with_its_sidecar_comes_in_its_network_form(hot, version, proof_count):
    random = Requests(9).randbytes
    sidecar = {"blobs": [random(2**17)], "commitments": [random(48)], "proofs": [random(48)] * proof_count}
    request = transfer(maxFeePerBlobGas=7)
    request["blobVersionedHashes"] = ["0x01" + sha256(sidecar["commitments"][0]).hexdigest()[2:]]
    bare = Account.sign_transaction(request, KEY)
    wrapped = rlp.encode([rlp.decode(bare.raw_transaction[1:]), *version, *sidecar.values()])

    request |= {name: ["0x" + part.hex() for part in parts] for name, parts in sidecar.items()}
    signed = hot.json("eth", "sign", "--key", "hot", input=request)
    assert signed == {"raw": "0x03" + wrapped.hex(), "hash": bare.hash.to_0x_hex(), "from": ADDRESS}


def test_py_evm_mines_a_transaction_of_each_type(hot):
    chain = EthereumTester(PyEVMBackend())
    chain_id = chain.backend.chain.chain_id
    chain.send_transaction({"from": chain.get_accounts()[0], "to": ADDRESS, "value": 10**18, "gas": 21000})

    def mine(**fields):
        request = transfer(chainId=chain_id, nonce=chain.get_nonce(ADDRESS), gas=200_000) | fields
        signed = hot.json("eth", "sign", "--key", "hot", input=request)
        assert chain.send_raw_transaction(signed["raw"]) == signed["hash"]
        receipt = chain.get_transaction_receipt(signed["hash"])
        assert (receipt["status"], receipt["from"]) == (1, ADDRESS)
        return receipt

    legacy = {"gasPrice": 30 * 10**9, "maxFeePerGas": None, "maxPriorityFeePerGas": None}
    types = [
        mine(**legacy)["type"],
        mine(**legacy, accessList=[{"address": RECIPIENT, "storageKeys": ["0x" + "00" * 32]}])["type"],
        mine()["type"],
        mine(maxFeePerBlobGas=10**9, blobVersionedHashes=["0x01" + "ab" * 31])["type"],
    ]
    # This code deploys a contract whose whole code is the byte 0x00.
    contract = mine(to=None, value=0, data="0x60016000f3")["contract_address"]
    authorization = {"chainId": chain_id, "address": contract, "nonce": chain.get_nonce(ADDRESS) + 1}
    signed = hot.run("eth", "sign-authorization", "--key", "hot", input=authorization).json
    types.append(mine(authorizationList=[signed])["type"])

    assert [int(str(kind), 0) for kind in types] == [0, 1, 2, 3, 4]
    assert chain.get_balance(RECIPIENT) == 5
    assert chain.get_code(ADDRESS) == "0xef0100" + contract[2:].lower()
