"""A model of a chain and its pool, for one sending account. A test decides when it mines, forgets and reorganizes."""

import itertools
from dataclasses import dataclass

from rlp import decode

from support.node import Endpoint, Refusal, hash_of

GWEI = 10**9
# What each client says of a duplicate, a nonce that is mined, a lack of funds, and a replacement that is too cheap.
DIALECTS = {
    "geth": (
        "already known",
        "nonce too low: next nonce 7, tx nonce 6",
        "insufficient funds for gas * price + value: balance 5, tx cost 9, overshot 4",
        "replacement transaction underpriced",
    ),
    "erigon": (
        "ALREADY_EXISTS: already known",
        "INTERNAL_ERROR: nonce too low",
        "INTERNAL_ERROR: insufficient funds",
        "INTERNAL_ERROR: could not replace existing tx",
    ),
    "nethermind": ("AlreadyKnown", "OldNonce", "InsufficientFunds, Account balance: 5", "ReplacementNotAllowed"),
    "besu": (
        "Known transaction",
        "Nonce too low",
        "Upfront cost exceeds account balance",
        "Replacement transaction underpriced",
    ),
    "hardhat": (
        "Known transaction: 0x35",
        "Nonce too low. Expected nonce to be 7 but got 6.",
        "Sender doesn't have enough funds to send tx. The max upfront cost is: 9 and the sender's balance is: 5.",
        "Replacement transaction underpriced. A gasPrice/maxFeePerGas of at least 9 is necessary",
    ),
    "anvil": (
        "transaction already imported",
        "nonce too low",
        "Insufficient funds for gas * price + value",
        "replacement transaction underpriced",
    ),
}
NO_VERDICTS = [
    "failed to publish transaction to any of the forwarding targets",
    "524 : error code: 524",
    "context deadline exceeded",
    "transaction indexing is in progress",
    "txpool is full",
    "transaction underpriced",
]


@dataclass(frozen=True)
class Transaction:
    hash: str
    nonce: int
    tip: int
    cap: int
    to: str
    value: int

    @classmethod
    def read(cls, raw):
        data = bytes.fromhex(raw[2:])
        if data[0] == 2:
            _, nonce, tip, cap, _, to, value, *_ = decode(data[1:])
        else:
            nonce, cap, _, to, value, *_ = decode(data)
            tip = cap
        return cls(hash_of(raw), *map(int.from_bytes, (nonce, tip, cap)), "0x" + to.hex(), int.from_bytes(value))


class Chain(Endpoint):
    protocol = "HTTP/1.1"
    chain_id = 1

    def __init__(self, account):
        self.account, self.base_fee, self.balance, self.dialect = account, GWEI, 10**20, "geth"
        self.serials = itertools.count()
        self.blocks, self.mined, self.places, self.pool = [], [], {}, {}
        super().__init__()
        self.mine()

    def sent(self):
        return [Transaction.read(c["params"][0]) for c in self.calls if c["method"] == "eth_sendRawTransaction"]

    def mine(self, count=1, empty=False):
        with self.lock:
            for _ in range(count):
                taken = []
                while not empty and (next_one := self.pool.get(len(self.mined))) and next_one.cap >= self.base_fee:
                    taken.append(self.pool.pop(next_one.nonce))
                    self.mined.append(next_one)
                    self.places[next_one.hash] = len(self.blocks)
                self.blocks.append((f"0x{next(self.serials):064x}", taken, len(self.mined)))

    def reorganize(self, depth):
        """Puts empty blocks in place of the last ones, and forgets what those held."""
        with self.lock:
            for _ in range(depth):
                for each in self.blocks.pop()[1]:
                    self.mined.pop()
                    del self.places[each.hash]
            self.mine(depth, empty=True)

    def take(self, raw):
        new = Transaction.read(raw)
        with self.lock:
            known, too_low, poor, cheap = DIALECTS[self.dialect]
            old = self.pool.get(new.nonce)
            if old == new:
                raise Refusal(known)
            if new.nonce < len(self.mined):
                raise Refusal(too_low)
            if new.value > self.balance:
                raise Refusal(poor)
            if old and (new.tip * 10 < old.tip * 11 or new.cap * 10 < old.cap * 11):
                raise Refusal(cheap)
            self.pool[new.nonce] = new
            return new.hash

    def on_chain(self, method, *params, lag=0):
        """With `lag`, it answers as a replica that is so many blocks behind, and has no pool."""
        if method == "eth_sendRawTransaction":
            return self.take(*params)
        with self.lock:
            head, pool = max(0, len(self.blocks) - 1 - lag), {} if lag else self.pool
            match method, params:
                case "eth_getTransactionCount", (_, tag):
                    number = int(tag, 16) if tag.startswith("0x") else head
                    if number > head:
                        raise Refusal("header not found")
                    count = self.blocks[number][2]
                    while tag == "pending" and count in pool:
                        count += 1
                    return count
                case "eth_getBlockByNumber", (tag, is_full):
                    number = head if tag == "latest" else int(tag, 16)
                    return self.block(number, is_full) if number <= head else None
                case "eth_getTransactionReceipt", (digest,):
                    number = self.places.get(digest, head + 1)
                    if number > head:
                        return None
                    return {"blockNumber": number, "blockHash": self.blocks[number][0], "status": 1}
                case "eth_getTransactionByHash", (digest,):
                    is_known = self.places.get(digest, head + 1) <= head or any(t.hash == digest for t in pool.values())
                    return {"hash": digest} if is_known else None
            return {"eth_chainId": 1, "eth_maxPriorityFeePerGas": GWEI, "eth_estimateGas": 21000}[method]

    def block(self, number, is_full):
        digest, taken, _ = self.blocks[number]
        listed = [{"hash": t.hash, "from": self.account, "nonce": t.nonce} if is_full else t.hash for t in taken]
        return {"number": number, "hash": digest, "baseFeePerGas": self.base_fee, "transactions": listed}
