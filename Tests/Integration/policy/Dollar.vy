# A token of ERC-20 with the transfers of EIP-3009, for tests. It is not fit for real funds.

balanceOf: public(HashMap[address, uint256])
authorizationState: public(HashMap[address, HashMap[bytes32, bool]])

DOMAIN: constant(bytes32) = keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)")
TRANSFER: constant(bytes32) = keccak256(
    "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
)
RECEIVE: constant(bytes32) = keccak256(
    "ReceiveWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
)


@deploy
def __init__():
    self.balanceOf[msg.sender] = 10**30


@external
def transfer(to: address, amount: uint256) -> bool:
    self.move(msg.sender, to, amount)
    return True


@external
def transferWithAuthorization(
    payer: address, to: address, amount: uint256, start: uint256, end: uint256, nonce: bytes32, v: uint8, r: bytes32, s: bytes32
):
    self.redeem(TRANSFER, payer, to, amount, start, end, nonce, v, r, s)


@external
def receiveWithAuthorization(
    payer: address, to: address, amount: uint256, start: uint256, end: uint256, nonce: bytes32, v: uint8, r: bytes32, s: bytes32
):
    assert to == msg.sender
    self.redeem(RECEIVE, payer, to, amount, start, end, nonce, v, r, s)


def redeem(
    kind: bytes32, payer: address, to: address, amount: uint256, start: uint256, end: uint256, nonce: bytes32,
    v: uint8, r: bytes32, s: bytes32
):
    assert start < block.timestamp and block.timestamp < end and not self.authorizationState[payer][nonce]
    domain: bytes32 = keccak256(abi_encode(DOMAIN, keccak256("Dollar"), keccak256("1"), chain.id, self))
    message: bytes32 = keccak256(abi_encode(kind, payer, to, amount, start, end, nonce))
    assert ecrecover(keccak256(concat(b"\x19\x01", domain, message)), v, r, s) == payer
    self.authorizationState[payer][nonce] = True
    self.move(payer, to, amount)


def move(payer: address, to: address, amount: uint256):
    self.balanceOf[payer] -= amount
    self.balanceOf[to] += amount
