"""`key import` finds a key among other text, and never guesses. Expected values are from embit and eth-account."""

import hashlib
import json

import pytest
from embit import bech32, bip32, bip39, ec, script
from embit.descriptor.checksum import add_checksum
from eth_account import Account

from support import residue
from support.electrum import Electrum

HEX, OTHER, HASH = (hashlib.sha256(text).hexdigest() for text in (b"key", b"other", b"hash"))
ADDRESS, STRANGER = (Account.from_key(key).address for key in (HEX, OTHER))
KEY = ec.PrivateKey(bytes.fromhex(HEX))
WORDS = "sausage ritual myself frozen quality solve million glove sense critic gloom choice"
ROOT = bip32.HDKey.from_seed(bip39.mnemonic_to_seed(WORDS))
CHILD = ROOT.derive("m/44h/60h/0h/0/0").key.secret.hex()
CHILD_ADDRESS = Account.from_key(CHILD).address
# Core's legacy wallets take a key for their seed.
CORE_ROOT = bip32.HDKey.from_seed(KEY.secret)


def segwit(key):
    return script.p2wpkh(key.get_public_key()).address()


def dumpwallet(count=3, *loose):
    def line(key, role, path=""):
        return f"{key.wif()} 2021-03-04T05:06:07Z {role} # addr={segwit(key)}{path}\n"

    paths = [f"m/0'/{n % 2}'/{n}'" for n in range(count)]
    return (
        f"# Wallet dump created by Bitcoin v0.21.0\n# * Best block at time of backup was 100 ({HASH}),\n\n"
        f"# extended private masterkey: {CORE_ROOT.to_base58()}\n\n{line(KEY, 'hdseed=1')}"
        + "".join(line(CORE_ROOT.derive(path).key, "reserve=1", f" hdkeypath={path}") for path in paths)
        + "".join(line(key, "label=old") for key in loose)
        + "\n# End of dump\n"
    )


def numbered(words):
    return "\n".join(f"{number}. {word}" for number, word in enumerate(words.split(), 1))


SINGLE = {
    ".env": f'# Deploy\nRPC_URL=http://127.0.0.1:8545/v2/{HASH}\nexport DEPLOYER_PRIVATE_KEY="0x{HEX}" # hot\n'
    f"DEPLOYER_ADDRESS={ADDRESS}\nTOKEN_ADDRESS={STRANGER}\nJWT_SECRET={HASH}\nETHERSCAN_API_KEY={HASH}\n",
    "another's address": f"PRIVATE_KEY_1={HEX}\nRECIPIENT={STRANGER}\n",
    "an old key in a comment": f"CHAIN_ID=1\n# ADDRESS={STRANGER}\n# PRIVATE_KEY={OTHER}\nPRIVATE_KEY={HEX}\n",
    "labels above": f"Address\n-------\n{ADDRESS.lower()}\n\nPrivate key (hex)\n-------\n{HEX.upper()}\n",
    "proven by its address": f"{ADDRESS},0x{HEX}",
    "JSON": json.dumps([{"address": ADDRESS, "privateKey": "0x" + HEX, "txHash": "0x" + HASH}]),
    "YAML": f"network: test\nwallet:\n  private_key: '{HEX}'\n",
    "two forms": f"Bitcoin address: {segwit(KEY)}\nPrivate key (hex): {HEX}\nWIF: {KEY.wif()}\n",
    "a private descriptor": add_checksum(f"wpkh({KEY.wif()})"),
    "colours": f"\x1b[1mAddress:\x1b[0m \x1b[32m{ADDRESS}\x1b[0m\nPrivate key: \x1b[1;31m0x{HEX}\x1b[0m\n",
    "a remark in Chinese": f"NOTE=这是我们公司用来发工资的主要地方不要给别人看\nPRIVATE_KEY={HEX}\n",
    "a secret key beside its bare address": json.dumps({"address": ADDRESS[2:].lower(), "secretKey": HEX}),
    "a secret key alone": f"Secret key: {HEX}\n",
    "prose": f"Never share this key with anyone at all.\n\n{KEY.wif()}\n",
}
ROOTS = {
    ".env": f'MNEMONIC="{WORDS}" # main test key\nNETWORK=test\nINDEX=0\n',
    "JSON": json.dumps({"mnemonic": WORDS.split(), "address": CHILD_ADDRESS}),
    "a generator's listing": f"Successfully generated a new mnemonic.\nPhrase:\n{WORDS}\n\nAccounts:\n- Account 0:\n"
    f"Address:     {CHILD_ADDRESS}\nPrivate key: 0x{CHILD}\n",
    "a card": f"Recovery phrase\n{numbered(WORDS)}\n\nAddress: {segwit(ROOT.derive('m/84h/0h/0h/0/0').key)}\n",
    "with its xprv": f"BIP39 Mnemonic: {WORDS}\nBIP32 Root Key: {ROOT.to_base58()}\n",
    "listdescriptors": json.dumps(
        {"descriptors": [{"desc": add_checksum(f"tr({ROOT.to_base58()}/86h/0h/0h/{n}/*)")} for n in (0, 1)]}, indent=2
    ),
}


@pytest.mark.parametrize(
    ("text", "address"),
    [pytest.param(text, ADDRESS, id=name) for name, text in SINGLE.items()]
    + [pytest.param(text, CHILD_ADDRESS, id=f"root in {name}") for name, text in ROOTS.items()],
)
def test_the_one_key_is_found_however_the_text_was_saved(wallet, text, address):
    assert wallet.import_key("k", text)["ethereumAddress"] == address
    for saved in ("\ufeff" + text.replace("\n", " \r\n\r\n")).encode("utf-16-le"), text.replace("\n", "\r"):
        assert 'as "k"' in wallet.fails(6, "key", "import", "again", input=saved)


def test_a_wallet_dump_gives_its_root_and_says_that_its_paths_are_not_the_standard_ones(wallet):
    result = wallet.run("key", "import", "k", input=dumpwallet(50))
    assert CORE_ROOT.my_fingerprint.hex() in result.text
    assert "read as xprv, from line 4" in result.stderr and "m/0'/0'/0'" in result.stderr


def test_what_is_ambiguous_or_wrong_is_refused_by_its_lines_and_shows_no_secret(wallet):
    other_words = bip39.mnemonic_from_bytes(bytes(range(16)))
    for text, cause in [
        (f"A=1\nPRIVATE_KEY={HEX}\nOLD_PRIVATE_KEY={OTHER}", "more than one key, or what may be one, on lines 2 and 3"),
        (f"PRIVATE_KEYS={HEX},{OTHER}", "more than one key"),
        (f"PRIVATE_KEY={HEX}\nDEPLOYER_KEY={OTHER}", "lines 1 and 2"),
        (f"PRIVATE_KEY={HEX}\nADMIN={OTHER}", "lines 1 and 2"),
        (f"PRIVATE_KEY={HEX}\nSESSION_PRIVATE_KEY={OTHER}", "lines 1 and 2"),
        (f"DEBUG=1\nSECRET_KEY={HASH}", "nothing says"),
        (f"private_key,txid\n,{HASH}", "nothing says"),
        (f"Address: {STRANGER[2:]}\nPrivate key: {HEX}", f"line 1 gives the address {STRANGER}"),
        (f"Address: {ADDRESS}\nPrivate key: {HEX[:32]}\n{HEX[32:]}", "line 2: the text has 32 hex digits"),
        (f"Mnemonic: {WORDS}\nPassword: hunter2", "line 2 gives a passphrase"),
        (f"Mnemonic: {WORDS}\n25th word: hunter2", "line 2 gives a passphrase"),
        (f"MNEMONIC={WORDS}\nPRIVATE_KEY={HEX}", "lines 1 and 2"),
        (f"Old: {WORDS}\nNew: {other_words}", "lines 1 and 2"),
        (f"{KEY.wif()}\n{ec.PrivateKey(KEY.secret, compressed=False).wif()}", "lines 1 and 2"),
        (dumpwallet(3, ec.PrivateKey(bytes.fromhex(OTHER))), "lines 4 and 10"),
        (f"My wallet\n{HEX}", "nothing says that the 64 hex digits on line 2 are a private key"),
        (f"txid: {HEX}\nblock: {HASH}", "on lines 1 and 2"),
        (f"{STRANGER},{HEX}", "nothing says"),
        (f"Address: {STRANGER}\nPrivate key: {HEX}", f"line 1 gives the address {STRANGER}"),
        (f"{HEX} # {STRANGER}", "nothing says"),
        (f"# address: {STRANGER}\n{HEX}", "line 1 gives the address"),
        (f"OWNER_PRIVATE_KEY={HEX}\nOWNER_ADDRESS={STRANGER}", "line 2 gives the address"),
        (f"address,private_key\n{segwit(ROOT.key)},{KEY.wif()}", "line 2 gives the address"),
        (f"Mnemonic: {WORDS}\nAddress: {ADDRESS}", "check the BIP-39 passphrase"),
        (f"MNEMONIC={WORDS}\nMNEMONIC_PASSPHRASE=hunter2", "line 2 gives a passphrase"),
        (f"CHAIN=1\nPRIVATE_KEY={HEX[:-1]}", "line 2: the text has 63 hex digits"),
        (f"CHAIN=1\nPRIVATE_KEY={HEX[:9]}O{HEX[10:]}", "character 22 of line 2"),
        (f"CHAIN=1\nMNEMONIC={WORDS.replace('frozen', 'frozzen')}", "line 2: word 4 is not in"),
        (f"Phrase: {WORDS} xx yy zz qq\nPrivate key: {CHILD}", "words 13, 14, 15 and 16"),
        (f"wpkh([b473a3d0/84h/0h/0h]{ROOT.derive('m/84h/0h/0h').to_base58()}/0/*)", "not a root"),
        (json.dumps({"data": "AAAA", "iv": "AAAA", "salt": "AAAA"}), "MetaMask"),
        (json.dumps({"wallet_type": "standard", "keystore": {"xprv": ROOT.to_base58()}}), "an Electrum wallet"),
        (bech32.bech32_encode(bech32.Encoding.BECH32, "nsec", bech32.convertbits(KEY.secret, 8, 5)), "Nostr"),
        ("ms10" + "x" * 44, "codex32"),
        ("S" + KEY.wif()[:29], "mini private key"),
        (json.dumps(list(KEY.secret * 2)), "a list of bytes"),
        (f"Policy: 1 of 2\nA: {ROOT.to_public()}\nB: {CORE_ROOT.to_public()}", "watch-only wallet or a multisig"),
        (json.dumps({"descriptor": f"wpkh({ROOT.to_public()}/0/*)"}), "watch-only wallet or a multisig"),
        (b"SQLite format 3\0", "listdescriptors true"),
    ]:
        error = wallet.fails(3, "key", "import", "k", input=text)
        assert cause in error, text
        assert not any(secret[8:24] in error for secret in (HEX, OTHER, WORDS, KEY.wif(), ROOT.to_base58()))
    assert wallet.json("key", "list") == []


def test_a_part_of_a_phrase_that_passes_the_checksum_is_never_taken(wallet):
    long = next(
        words
        for number in range(1000)
        for words in [bip39.mnemonic_from_bytes(hashlib.sha256(str(number).encode()).digest()).split()]
        if bip39.mnemonic_is_valid(" ".join(words[:12]))
    )
    mistyped = [*long[:12], "zzzz", *long[13:]]
    for layout in (lambda words: " ".join(words[:12]) + "\n\n" + " ".join(words[12:]), "\n".join):
        assert "word 13" in wallet.fails(3, "key", "import", "k", input=f"NETWORK=main\nWords:\n{layout(mistyped)}")
    expected = bip32.HDKey.from_seed(bip39.mnemonic_to_seed(" ".join(long))).my_fingerprint.hex()
    text = f"NETWORK=main\nWords:\n{' '.join(long[:12])}\n\n{' '.join(long[12:])}"
    assert wallet.import_key("k", text)["fingerprint"] == expected


def test_settings_made_of_listed_words_do_not_become_part_of_a_phrase(wallet):
    name = next(word for word in bip39.WORDLIST if bip39.mnemonic_is_valid(f"{WORDS} network test {word}"))
    assert wallet.import_key("k", f"MNEMONIC={WORDS}\nNETWORK=test\n{name}=1")["ethereumAddress"] == CHILD_ADDRESS


def test_labels_that_complete_a_checksum_give_no_wallet_where_no_phrase_is_found(wallet):
    words = WORDS.split()
    name = next(word for word in bip39.WORDLIST if bip39.mnemonic_is_valid(f"{WORDS} network test {word}"))
    rows = [("one", words[:4]), ("two", words[4:8])]
    start = " ".join(f"{label} {' '.join(row)}" for label, row in rows)
    third = next(word for word in bip39.WORDLIST if bip39.mnemonic_is_valid(f"{start} {word} {' '.join(words[8:])}"))
    labelled = "".join(f"{label}: {' '.join(row)}\n" for label, row in [*rows, (third, words[8:])])
    for text in (labelled, f"MNEMONIC={WORDS}\nNETWORK=test\n{name}=1\0"):
        assert "labels or remarks stand among the words" in wallet.fails(3, "key", "import", "k", input=text)


def test_a_passphrase_is_checked_by_the_address_in_the_text(wallet):
    root = bip32.HDKey.from_seed(bip39.mnemonic_to_seed(WORDS, "extra"))
    text = f"Mnemonic: {WORDS}\nAddress: {segwit(root.derive('m/84h/0h/0h/0/3').key)}"
    wallet.fails(3, "key", "import", "k", "--password-file", wallet.file("wrong", "extro"), input=text)
    key = wallet.import_key("k", text, "--password-file", wallet.file("right", "extra"))
    assert key["fingerprint"] == root.my_fingerprint.hex()


def test_a_phrase_that_electrum_made_is_called_so(wallet):
    phrase = Electrum(wallet.home / "none").run("make_seed", takes_wallet=False)
    # Electrum 4.1 and later make no phrase that passes BIP-39's checksum.
    assert "an Electrum phrase" in wallet.fails(3, "key", "import", "k", input=phrase)
    assert "Electrum" not in wallet.run("key", "import", "k", input=WORDS).stderr


def test_a_table_without_names_is_named_by_its_addresses(wallet):
    both = "puzzle process crunch elbow tooth stereo rain wheel guitar design diamond plunge"
    table = f"Private key\n\nAddress;Private_Key\n{segwit(KEY)};p2wpkh:{KEY.wif()}\n;{OTHER}\n;{both}\n"
    result = wallet.run("key", "import", "--batch", wallet.file("keys.csv", table))
    assert result.text == "Imported 3 keys" and "line 6: these words are also a valid Electrum phrase" in result.stderr
    wallet.run("key", "import", "--batch", wallet.file("one.csv", f"WIF\n{ROOT.key.wif()}\n"), "--prefix", "old")
    names = {key["name"] for key in wallet.json("key", "list")}
    assert {f"key-{segwit(KEY)}", f"key-{STRANGER}", f"old-{Account.from_key(ROOT.key.secret).address}"} < names


@pytest.mark.parametrize(
    "text",
    [SINGLE[".env"], SINGLE["two forms"], ROOTS["a generator's listing"], dumpwallet(), f"{HEX}\n{KEY.wif()}\n{OTHER}"],
    ids=[".env", "two forms", "a listing", "dumpwallet", "refused"],
)
def test_no_search_leaves_a_key_in_the_process(wallet, text):
    child = CORE_ROOT.derive("m/0h/0h/0h").key
    secrets = {"key": KEY.secret, "hex": HEX.encode(), "WIF": KEY.wif().encode(), "words": WORDS.encode()}
    secrets |= {"root": ROOT.key.secret, "child": bytes.fromhex(CHILD), "child in hex": CHILD.encode()}
    secrets |= {"Core's root": CORE_ROOT.key.secret, "Core's child": child.secret, "its WIF": child.wif().encode()}
    with residue.stopped_before_output(wallet, "key", "import", "k", wallet.file("key", text)) as process:
        assert residue.found(process.pid, secrets) == []
