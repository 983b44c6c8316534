#!/usr/bin/env python3
"""A payout day: web3.py has each payment signed by `coffer serve`, and sends it to a chain in this process."""

import os
import secrets
import subprocess
import tempfile
from pathlib import Path

from web3 import EthereumTesterProvider, HTTPProvider, Web3
from web3.exceptions import Web3RPCError
from web3.types import TxParams, Wei

PAYOUTS = [("first", 1.5), ("second", 2), ("too large", 3), ("third", 1), ("over the day's limit", 1)]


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


def pay(chain: Web3, signer: Web3) -> None:
    """The payroll service's part: it has a URL and a token, and no key."""
    (hot,) = signer.eth.accounts
    chain.eth.send_transaction({"from": chain.eth.accounts[0], "to": hot, "value": Web3.to_wei(100, "ether")})
    for number, (name, ether) in enumerate(PAYOUTS, start=1):
        payment: TxParams = {
            "from": hot,
            "to": chain.eth.accounts[number],
            "value": Web3.to_wei(ether, "ether"),
            "nonce": chain.eth.get_transaction_count(hot),
            "gas": 21_000,
            "maxFeePerGas": Web3.to_wei(30, "gwei"),
            "maxPriorityFeePerGas": Wei(10**9),
        }
        try:
            digest = chain.eth.send_raw_transaction(signer.eth.sign_transaction(payment)["raw"])
            print(f"{name}: paid {ether} ether in block {chain.eth.get_transaction_receipt(digest)['blockNumber']}")
        except Web3RPCError as error:
            print(f"{name}: refused: {error.message}")


def main() -> None:
    chain = Web3(EthereumTesterProvider())
    with tempfile.TemporaryDirectory() as folder:
        token = set_up(Path(folder))
        command = ["coffer", "serve", "--listen", "127.0.0.1:0", "--chain-id", str(chain.eth.chain_id)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout is not None
                url = server.stdout.readline().split()[-1]
                headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
                pay(chain, Web3(HTTPProvider(f"{url}/geth", request_kwargs={"headers": headers})))
            finally:
                server.terminate()
        print(coffer("policy", "usage"))
        print(coffer("journal", "list", "--client", "payroll"))


if __name__ == "__main__":
    main()
