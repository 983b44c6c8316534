"""Shares of a recovery key, as the reference implementation of SLIP-39 sees them."""

from cryptography.hazmat.primitives.asymmetric import ec
from shamir_mnemonic import combine_mnemonics


def share_files(folder, *numbers):
    return [folder / f"share-{number}.txt" for number in numbers]


def as_options(paths):
    return [word for path in paths for word in ("--recovery-file", path)]


def words(path):
    return [word for line in path.read_text().splitlines() if not line.startswith("#") for word in line.split()]


def combined(paths):
    secret = combine_mnemonics([" ".join(words(path)) for path in paths])
    return ec.derive_private_key(int.from_bytes(secret, "big"), ec.SECP256R1())


def scalar(key):
    return key.private_numbers().private_value.to_bytes(32, "big")
