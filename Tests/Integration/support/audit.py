"""The journal's files as an auditor meets them, and a rule to spend under."""

import json
import subprocess

from support.ethereum import ADDRESS, transfer, with_hex_quantities
from support.server import call, rule

ETHER = 10**18
FEE = 21000 * transfer()["maxFeePerGas"]


def passes_openssl(wallet, name):
    command = ["openssl", "dgst", "-sha256", "-verify", "journal.pem", "-signature", f"{name}.sig", name]
    return subprocess.run(command, cwd=wallet.home, capture_output=True, check=False).returncode == 0


def lines(wallet, name):
    return [json.loads(line) for line in (wallet.home / name).read_text().splitlines()]


def paying(per="24h", **terms):
    limit = {"limit": {"amount": "10 ether", "per": per}} if per else {}
    return rule("ethereum.transfer", name="pay", chainIds=[1], to="any", **limit) | terms


def pay(nonce, **changes):
    return call("eth_signTransaction", with_hex_quantities(transfer(nonce=nonce, **changes)) | {"from": ADDRESS})
