#!/usr/bin/env python3
"""Prints every private key in a Coffer backup, from the recovery key or its shares and docs/format.md alone."""

import base64
import contextlib
import hashlib
import hmac
import json
import re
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


def recovery_key(paths: list[Path]) -> ec.EllipticCurvePrivateKey:
    """From its one PEM file, or from enough files of SLIP-39 shares."""
    texts = [path.read_text(encoding="utf-8-sig") for path in paths]
    if "-----BEGIN" in texts[0]:
        key = serialization.load_pem_private_key(texts[0].encode(), None)
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            sys.exit("a recovery key is a P-256 key")
        return key
    # Only shares need this package.
    from shamir_mnemonic import MnemonicError, Share, combine_mnemonics  # type: ignore[import-untyped]

    shares = {" ".join(re.findall("[a-z]+", re.sub(r"(?m)^\s*#.*", "", text.lower()))) for text in texts}
    try:
        needed = sorted(shares)[: Share.from_mnemonic(min(shares)).member_threshold]
        return ec.derive_private_key(int.from_bytes(combine_mnemonics(needed), "big"), ec.SECP256R1())
    except MnemonicError as error:
        sys.exit(f"the shares give no key: {error}")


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


def read_items(text: bytes, key: ec.EllipticCurvePrivateKey) -> list[Object]:
    """Every item that is still whole. It does not rely on the JSON around them, which may be damaged."""
    runs = []
    for run in re.findall(rb"[A-Za-z0-9+/]{40,}=*", text.replace(b"\\/", b"/")):
        with contextlib.suppress(ValueError):
            runs.append(base64.b64decode(run))
    items = []
    # In format 2, the file's key is wrapped in 113 bytes, at both ends of the file.
    for wrapped in (run for run in runs if len(run) == 113):
        with contextlib.suppress(InvalidTag, ValueError):
            cipher = AESGCM(open_envelope(wrapped, key))
            for run in runs:
                with contextlib.suppress(InvalidTag):
                    items.append(json.loads(cipher.decrypt(run[:12], run[12:], None)))
            return items
    # In format 1, the items are in the clear.
    clear = text.decode("latin-1")
    for start in re.finditer(r'\{\s*"kind"\s*:\s*"\w+"\s*,\s*"account"', clear):
        with contextlib.suppress(ValueError):
            items.append(json.JSONDecoder().raw_decode(clear, start.start())[0])
    return items


def is_authentic(text: bytes, items: list[Object], key: bytes) -> bool:
    def mac(message: bytes) -> str:
        return hmac.digest(key, message, "sha256").hex()

    backup = json.loads(text)
    if backup["format"] > 2:
        sys.exit("this program reads backups of formats 1 and 2")
    header = dict(list(backup.items())[: list(backup).index("items")])
    whole = hashlib.sha256(compact(header))
    for item in items:
        whole.update(compact(item))
        place = f"coffer item\0coffer.{item['kind']}\0{item['account']}\0".encode()
        if "content" in item and mac(place + compact(item["content"])) != item["mac"]:
            return False
    is_this_wallet = mac(b"coffer wallet id")[:32] == backup["walletId"]
    has_both_keys = backup.get("keys") == backup.get("spareKeys")
    return all((is_this_wallet, has_both_keys, mac(b"coffer backup\0" + whole.digest()) == backup["mac"]))


def files_of(backup: Path) -> tuple[list[Path], bool]:
    """The file, or all those of a kept folder, and whether their numbers have no gap since the newest full backup."""
    if not backup.is_dir():
        return [backup], True
    full, changes = (sorted(backup.glob(f"{kind}-*.json")) for kind in ("full", "changes"))
    part = re.search(rb'"part":\s*(\d+)', full[-1].read_bytes()[:1000]) if full else None
    first = int(part[1]) if part else 0
    later = [number for path in changes if (number := int(path.stem.partition("-")[2])) >= first]
    return full + changes, later == list(range(first, first + len(later)))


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
    if len(sys.argv) < 3:
        sys.exit("usage: recover.py BACKUP RECOVERY_FILE...")
    key = recovery_key([Path(name) for name in sys.argv[2:]])
    paths, is_whole = files_of(Path(sys.argv[1]))
    printed: set[str] = set()
    secret = b""
    for path in paths:
        text = path.read_bytes()
        items = read_items(text, key)
        if not items:
            print(f"nothing in {path} opens: it is not a backup for this recovery key", file=sys.stderr)
        for item in (item for item in items if item["kind"] == "key"):
            try:
                line = json.dumps(recover(item["content"], key))
            except (InvalidTag, KeyError, ValueError):
                print(f"the key {item['account']!r} does not open", file=sys.stderr)
                continue
            if line not in printed:
                printed.add(line)
                print(line)
        try:
            secret = secret or authentication_key(items[0]["content"], key)
            is_whole &= is_authentic(text, items, secret)
        except (InvalidTag, LookupError, TypeError, ValueError):
            is_whole = False
    if not is_whole:
        sys.exit("the backup was changed: keys may be missing or planted, so check each against an address you know")


if __name__ == "__main__":
    main()
