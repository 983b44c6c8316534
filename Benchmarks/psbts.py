"""Bitcoin, against libwally and BDK, which check nothing and keep their keys in the clear."""

import base64
import hashlib
import struct
from collections.abc import Callable

import bdkpython as bdk  # type: ignore[import-untyped]
import wallycore as wally  # type: ignore[import-untyped]
from rig import Wallet, check, in_turns, scratch, seconds, show

ROOT = wally.bip32_key_from_seed(bytes(range(32)), wally.BIP32_VER_MAIN_PRIVATE, 0)
XPRV = wally.bip32_key_to_base58(ROOT, wally.BIP32_FLAG_KEY_PRIVATE)
HARDENED = 1 << 31


def count_of(number: int) -> bytes:
    return (
        bytes([number])
        if number < 0xFD
        else b"\xfd" + struct.pack("<H", number)
        if number < 1 << 16
        else b"\xfe" + struct.pack("<I", number)
    )


def sized(data: bytes) -> bytes:
    return count_of(len(data)) + data


def transaction(outpoints: list[bytes], coin: bytes) -> bytes:
    inputs = b"".join(outpoint + b"\0\xfd\xff\xff\xff" for outpoint in outpoints)
    return b"\2\0\0\0" + count_of(len(outpoints)) + inputs + b"\1" + coin + bytes(4)


def sweep(purpose: int, count: int) -> bytes:
    """A PSBT that spends a coin at each of an account's first addresses, each from a parent of its own."""
    path = [purpose | HARDENED, HARDENED, HARDENED, 0]
    branch = wally.bip32_key_from_parent_path(ROOT, path, wally.BIP32_FLAG_KEY_PRIVATE)
    outpoints, maps = [], []
    for index in range(count):
        key = bytes(
            wally.bip32_key_get_pub_key(wally.bip32_key_from_parent(branch, index, wally.BIP32_FLAG_KEY_PRIVATE))
        )
        origin = bytes(wally.bip32_key_get_fingerprint(ROOT)) + struct.pack("<5I", *path, index)
        if purpose == 86:
            script = b"\x51\x20" + bytes(wally.ec_public_key_bip341_tweak(key, None, 0))[1:]
            fields = {b"\x16" + key[1:]: b"\0" + origin, b"\x17": key[1:]}
        else:
            script, fields = b"\0\x14" + bytes(wally.hash160(key)), {b"\x06" + key: origin}
        coin = struct.pack("<q", 100_000) + sized(script)
        parent = transaction([b"\1" * 32 + struct.pack("<I", index)], coin)
        outpoints.append(hashlib.sha256(hashlib.sha256(parent).digest()).digest() + bytes(4))
        maps.append({b"\0": parent, b"\1": coin} | fields)
    unsigned = transaction(outpoints, struct.pack("<q", 99_900 * count) + sized(b"\0\x14" + b"\x35" * 20))
    parts = (
        b"".join(sized(name) + sized(value) for name, value in each.items()) + b"\0"
        for each in [{b"\0": unsigned}, *maps, {}]
    )
    return b"psbt\xff" + b"".join(parts)


def finished(psbt: bytes) -> bytes:
    parsed = wally.psbt_from_bytes(psbt, 0)
    wally.psbt_finalize(parsed, 0)
    return bytes(wally.tx_to_bytes(wally.psbt_extract(parsed, 0), wally.WALLY_TX_FLAG_USE_WITNESS))


def by_libwally(psbt: bytes) -> bytes:
    parsed = wally.psbt_from_bytes(psbt, 0)
    wally.psbt_sign_bip32(parsed, ROOT, wally.EC_FLAG_GRIND_R)
    return bytes(wally.psbt_to_bytes(parsed, 0))


def bdk_signer(purpose: int) -> Callable[[bytes], bytes]:
    kind = "tr" if purpose == 86 else "wpkh"
    receive, change = (bdk.Descriptor(f"{kind}({XPRV}/{purpose}h/0h/0h/{n}/*)", bdk.NetworkKind.MAIN) for n in (0, 1))
    wallet = bdk.Wallet(receive, change, bdk.Network.BITCOIN, bdk.Persister.new_in_memory())
    options = bdk.SignOptions(
        trust_witness_utxo=False,
        assume_height=None,
        allow_all_sighashes=False,
        try_finalize=False,
        sign_with_tap_internal_key=True,
        allow_grinding=True,
    )

    def sign(psbt: bytes) -> bytes:
        parsed = bdk.Psbt(base64.b64encode(psbt).decode())
        wallet.sign(parsed, options)
        return base64.b64decode(parsed.serialize())

    return sign


def compare(name: str, purpose: int) -> None:
    wallet, folder, by_bdk = Wallet().init(), scratch(), bdk_signer(purpose)
    wallet.run("key", "import", "tree", text=XPRV)
    small = sweep(purpose, 1000)
    (folder / "small").write_bytes(small)
    (folder / "large").write_bytes(sweep(purpose, 10_000))
    ours = wallet.library("tree", "psbt", folder / "small")[1]
    check(finished(ours) == finished(by_libwally(small)) == finished(by_bdk(small)), "all three give one transaction")

    libwally, other, coffer, alone, large = in_turns(
        lambda: seconds(lambda: by_libwally(small)) * 1000,
        lambda: seconds(lambda: by_bdk(small)) * 1000,
        lambda: wallet.library("tree", "psbt", folder / "small")[0] / 1000,
        lambda: wallet.library("tree", "psbt", folder / "small", cores=1)[0] / 1000,
        lambda: wallet.library("tree", "psbt", folder / "large")[0] / 1000,
        rounds=3,
    )
    show(f"{name}, 1,000 inputs", coffer, "ms")
    show("rate over libwally's", libwally / coffer, "×", least=1.5)
    show("rate over BDK's", other / coffer, "×", least=4)
    show("time for 10,000 inputs over that for 1,000", large / coffer, "×", most=12)
    show("rate on one core over libwally's", libwally / alone, "×")
    show("rate on one core over BDK's", other / alone, "×")
    run = wallet.measure("btc", "sign", folder / "large", "--key", "tree")
    check(finished(base64.b64decode(run.output.read_text())), "all 10,000 inputs are signed")
    show("10,000 inputs, peak memory", run.mebibytes, "MiB", most=300)


def psbt() -> None:
    """A PSBT: read, checked, signed, verified, journalled and written"""
    compare("P2WPKH", 84)
    compare("Taproot", 86)


def spend() -> None:
    """`btc sign` of 1,000 P2WPKH inputs, less the same command for one input"""
    wallet, folder, unsigned = Wallet().init(), scratch(), sweep(84, 1000)
    wallet.run("key", "import", "tree", text=XPRV)
    (folder / "many").write_bytes(unsigned)
    (folder / "one").write_bytes(sweep(84, 1))

    def ours(name: str) -> float:
        run = wallet.measure("btc", "sign", folder / name, "--key", "tree")
        signed = finished(base64.b64decode(run.output.read_text()))
        check(name == "one" or signed == expected, "the transaction is libwally's")
        return run.seconds * 1000

    expected = finished(by_libwally(unsigned))
    libwally, many, one = in_turns(
        lambda: seconds(lambda: by_libwally(unsigned)) * 1000, lambda: ours("many"), lambda: ours("one"), rounds=11
    )
    show("the whole command", many, "ms")
    show("its start aside", many - one, "ms")
    show("rate over libwally's in a warm process", libwally / (many - one), "×", least=2.5)
