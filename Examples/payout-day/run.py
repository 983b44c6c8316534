#!/usr/bin/env python3
"""A payout day: web3.py pays through `coffer serve`, retries under a key, and has a stuck payment sped up."""

import os
import secrets
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import node
import requests
from web3 import HTTPProvider, Web3
from web3.exceptions import Web3RPCError
from web3.types import TxParams, Wei

PAYOUTS = [("first", 1.5), ("second", 2), ("too large", 3), ("third", 1), ("over the day's limit", 1)]
PAYEE = Web3.to_checksum_address("0x" + "35" * 20)


def coffer(*arguments: str) -> str:
    return subprocess.run(["coffer", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def set_up(folder: Path) -> str:
    """The operator's part. Returns the payroll service's token."""
    (folder / "passphrase").touch(mode=0o600)
    (folder / "passphrase").write_text(secrets.token_hex())
    os.environ.update(COFFER_WALLET=str(folder / "wallet"), COFFER_PASSPHRASE_FILE=str(folder / "passphrase"))
    coffer("init", "--recovery-out", str(folder / "recovery.pem"), "--kdf-cost", "low")
    coffer("key", "new", "hot")
    token = coffer("client", "add", "payroll")
    coffer("policy", "set", str(Path(__file__).with_name("policy.json")))
    return token


class Payroll:
    """The payroll service's part: it has a URL and a token, and no key."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.headers = url, {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.web3 = Web3(HTTPProvider(url, request_kwargs={"headers": self.headers}))

    def send(self, order: str, ether: float, fees: TxParams | None = None) -> str:
        """However often this is called for an order, it is paid once."""
        web3 = Web3(HTTPProvider(self.url, request_kwargs={"headers": self.headers | {"Idempotency-Key": order}}))
        payment: TxParams = {
            "from": web3.eth.accounts[0],
            "to": PAYEE,
            "value": Web3.to_wei(ether, "ether"),
            "gas": 21_000,
        }
        return web3.eth.send_transaction(payment | (fees or {})).to_0x_hex()

    def block_of(self, digest: Any) -> int:
        return self.web3.eth.wait_for_transaction_receipt(digest)["blockNumber"]

    def request(self, order: str) -> Any:
        page = requests.get(f"{self.url}/v1/requests", {"idempotencyKey": order}, headers=self.headers, timeout=60)
        return page.json()["requests"][0]

    def speed_up(self, order: str) -> Any:
        url = f"{self.url}/v1/requests/{self.request(order)['id']}/speed-up"
        return requests.post(url, headers=self.headers, timeout=60).json()["hash"]


def pay(payroll: Payroll) -> None:
    for order, ether in PAYOUTS:
        try:
            print(f"{order}: paid {ether} ether in block {payroll.block_of(payroll.send(order, ether))}")
        except Web3RPCError as error:
            print(f"{order}: refused: {error.message}")

    print(f"first, retried: still the payment in block {payroll.block_of(payroll.send(*PAYOUTS[0]))}")

    payroll.send("stingy", 0.25, {"maxFeePerGas": Wei(1), "maxPriorityFeePerGas": Wei(1)})
    while not (reason := payroll.request("stingy")["stuck"]):
        time.sleep(0.1)
    print(f"stingy: stuck, since {reason}")
    print(f"stingy, sped up: paid 0.25 ether in block {payroll.block_of(payroll.speed_up('stingy'))}")
    print(f"the payee has {Web3.from_wei(payroll.web3.eth.get_balance(PAYEE), 'ether')} ether")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        token = set_up(Path(folder))
        upstream = node.start(funding=coffer("eth", "address", "hot"))
        command = ["coffer", "serve", "--listen", "127.0.0.1:0", "--upstream", upstream, "--poll-interval", "0.2"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout is not None
                pay(Payroll(server.stdout.readline().split()[-1], token))
            finally:
                server.terminate()
        print(coffer("policy", "usage"))
        print(coffer("request", "list"))


if __name__ == "__main__":
    main()
