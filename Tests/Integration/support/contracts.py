"""Calls and typed data of well-known contracts, encoded by eth-abi."""

import eth_abi
from eth_utils import keccak, to_checksum_address

from support.ethereum import ADDRESS, RECIPIENT, transfer

ETHER = 10**18
ZERO = "0x" + "00" * 20
STRANGER, TOKEN, SAFE, ROUTER = (to_checksum_address(f"0x{byte * 20}") for byte in ("66", "70", "5a", "7a"))
MULTI_SEND = "0x9641d764fc13c8B624c04430C7356C1C7C8102e2"  # MultiSendCallOnly 1.4.1


def calldata(name, types, *values):
    return "0x" + (keccak(text=f"{name}({','.join(types)})")[:4] + eth_abi.encode(types, values)).hex()


def token_data(amount, to=RECIPIENT, function="transfer"):
    return calldata(function, ["address", "uint256"], to, amount)


def contract_call(contract, data, **changes):
    return transfer(**{"to": contract, "data": data, "value": 0, "gas": 100_000} | changes)


def typed(primary, types, domain, message):
    """`types` gives each struct's members as Solidity writes them: `address to,uint256 value`."""
    standard = {"name": "string", "version": "string", "chainId": "uint256", "verifyingContract": "address"}
    types = {"EIP712Domain": ",".join(f"{standard[name]} {name}" for name in domain)} | types
    members = {
        name: [dict(zip(("type", "name"), member.split(), strict=True)) for member in text.split(",")]
        for name, text in types.items()
    }
    return {"types": members, "primaryType": primary, "domain": domain, "message": message}


def safe_transaction(to=RECIPIENT, value=0, data="0x", *, safe=SAFE, chain=1, **changes):
    members = "address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,"
    members += "uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce"
    message = {"to": to, "value": value, "data": data, "operation": 0, "safeTxGas": 0, "baseGas": 0, "gasPrice": 0}
    message |= {"gasToken": ZERO, "refundReceiver": ZERO, "nonce": 0} | changes
    domain = {"chainId": chain, "verifyingContract": safe} if chain else {"verifyingContract": safe}
    return typed("SafeTx", {"SafeTx": members}, domain, message)


def packed(to, value=0, data="0x", operation=0):
    data = bytes.fromhex(data[2:])
    return bytes([operation]) + bytes.fromhex(to[2:]) + eth_abi.encode(["uint256"] * 2, [value, len(data)]) + data


def safe_batch(*calls, by=MULTI_SEND, **changes):
    """Each call is what `packed` gives."""
    return safe_transaction(by, 0, calldata("multiSend", ["bytes"], b"".join(calls)), operation=1, **changes)


def signed_transfer(amount, to=RECIPIENT, *, nonce=0, payer=ADDRESS, token=TOKEN, chain=1, kind="Transfer"):
    """An authorization of EIP-3009."""
    primary = f"{kind}WithAuthorization"
    members = "address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce"
    message = {"from": payer, "to": to, "value": amount, "validAfter": 0, "validBefore": 2**40}
    domain = {"name": "Dollar", "version": "1", "chainId": chain, "verifyingContract": token}
    return typed(primary, {primary: members}, domain, message | {"nonce": f"0x{nonce:064x}"})
