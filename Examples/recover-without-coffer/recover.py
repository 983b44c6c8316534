#!/usr/bin/env python3
"""Prints every private key in a Coffer backup, from the recovery file and docs/format.md alone."""

import base64
import hashlib
import hmac
import json
import sys
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

Object = dict[str, Any]


def enclave_key_id(key: ec.EllipticCurvePrivateKey) -> str:
    point = key.public_key().public_bytes(serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
    return hashlib.sha256(point).hexdigest()[:32]


def open_envelope(envelope: bytes, key: ec.EllipticCurvePrivateKey) -> bytes:
    ephemeral = envelope[:65]
    secret = key.exchange(ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), ephemeral))
    derived = hashlib.sha256(secret + (1).to_bytes(4, "big") + ephemeral).digest()
    return AESGCM(derived[:16]).decrypt(derived[16:], envelope[65:], None)


def authentication_key(manifest: Object, key: ec.EllipticCurvePrivateKey) -> bytes:
    entries = [entry for entry in manifest["enclaveKeys"] if entry["id"] == enclave_key_id(key)]
    if not entries:
        sys.exit("this is not the backup's recovery key")
    sealed = base64.b64decode(entries[0]["sealedKey"])
    salt, nonce, rest = sealed[:32], sealed[32:44], sealed[44:]
    kdf = HKDF(hashes.SHA256(), 32, salt, b"coffer authentication key")
    return AESGCM(kdf.derive(key.exchange(ec.ECDH(), key.public_key()))).decrypt(nonce, rest, salt)


def compact(value: object) -> bytes:
    """Python writes four control characters with a letter, where the compact form has a number."""
    parts = json.dumps(value, separators=(",", ":")).split("\\\\")
    for letter, number in {"b": "0008", "t": "0009", "f": "000c", "r": "000d"}.items():
        parts = [part.replace("\\" + letter, "\\u" + number) for part in parts]
    return "\\\\".join(parts).replace("\x7f", "\\u007f").encode()


def is_authentic(backup: Object, key: bytes) -> bool:
    def mac(message: bytes) -> str:
        return hmac.digest(key, message, "sha256").hex()

    whole = hashlib.sha256(compact({name: backup[name] for name in ("format", "type", "walletId", "created")}))
    for item in backup["items"]:
        whole.update(compact(item))
        place = f"coffer item\0coffer.{item['kind']}\0{item['account']}\0".encode()
        if mac(place + compact(item["content"])) != item["mac"]:
            return False
    is_this_wallet = mac(b"coffer wallet id")[:32] == backup["walletId"]
    return is_this_wallet and mac(b"coffer backup\0" + whole.digest()) == backup.get("mac")


def base58check(payload: bytes) -> str:
    """For a payload that does not begin with a zero byte."""
    number = int.from_bytes(payload + hashlib.sha256(hashlib.sha256(payload).digest()).digest()[:4], "big")
    text = ""
    while number:
        number, digit = divmod(number, 58)
        text = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"[digit] + text
    return text


def recover(content: Object, key: ec.EllipticCurvePrivateKey) -> Object:
    (envelope,) = (entry for entry in content["envelopes"] if entry["enclaveKey"] == enclave_key_id(key))
    plaintext = open_envelope(base64.b64decode(envelope["ciphertext"]), key)
    name_end = 56 + plaintext[55]
    secret, chain_code = plaintext[name_end : name_end + 32], plaintext[name_end + 32 :]
    found: Object = {"name": plaintext[56:name_end].decode(), "version": int.from_bytes(plaintext[18:22], "big")}
    if plaintext[1] == 1:
        return found | {"xprv": base58check(bytes.fromhex("0488ade4") + bytes(9) + chain_code + b"\0" + secret)}
    wif = base58check(b"\x80" + secret + (b"\x01" if content["compressed"] else b""))
    return found | {"privateKey": secret.hex(), "wif": wif}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: recover.py BACKUP RECOVERY_FILE")
    backup = json.loads(Path(sys.argv[1]).read_bytes())
    key = serialization.load_pem_private_key(Path(sys.argv[2]).read_bytes(), None)
    if backup["format"] not in (1, 2) or not isinstance(key, ec.EllipticCurvePrivateKey):
        sys.exit("this program reads a backup of format 1 or 2 with its P-256 recovery key")
    is_whole = is_authentic(backup, authentication_key(backup["items"][0]["content"], key))
    for item in backup["items"]:
        if item["kind"] == "key":
            try:
                print(json.dumps(recover(item["content"], key)))
            except (InvalidTag, KeyError, ValueError):
                print(f"the key {item['account']!r} does not open", file=sys.stderr)
    if not is_whole:
        sys.exit("the backup was changed: keys may be missing or planted, so check each against an address you know")


if __name__ == "__main__":
    main()
