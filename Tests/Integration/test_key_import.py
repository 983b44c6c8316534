"""`key import` and `key export`, against files that other tools make and open."""

import json
import shlex
import subprocess
import sys

import pytest
from coincurve import PrivateKey
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from embit import bip32, networks, script
from embit import ec as bitcoin_ec
from eth_account import Account
from mnemonic import Mnemonic

from support import REPOSITORY, Terminal, cases

SECRET = bytes.fromhex("00" + "c7" * 31)
ADDRESS = Account.from_key(SECRET).address
KEY = ec.derive_private_key(int.from_bytes(SECRET), ec.SECP256K1())
WORDS = Mnemonic("english").to_mnemonic(bytes(range(16)))
ROOT = bip32.HDKey.from_seed(Mnemonic.to_seed(WORDS, "extra"))


def pem(key=KEY, layout=serialization.PrivateFormat.PKCS8, password=None):
    encryption = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, layout, encryption)


def openssl(arguments, input=b""):
    return subprocess.run(["openssl", *shlex.split(arguments)], input=input, capture_output=True, check=True).stdout


def password_option(wallet, password):
    return [] if password is None else ["--password-file", wallet.file("password", password + "\n")]


def root_of(words, passphrase=""):
    return bip32.HDKey.from_seed(Mnemonic.to_seed(words, passphrase)).get_public_key().sec().hex()


@pytest.mark.parametrize("case", cases("keys"))
def test_each_case_gives_its_key_or_its_error(wallet, case):
    arguments = ["key", "import", "a", wallet.file("key", case["text"]), *password_option(wallet, case.get("password"))]
    if "expectError" in case:
        result = wallet.run("--json", *arguments, code=3)
        assert result.error["code"] == case["expectError"]
        assert not any(part in result.stderr for part in case["text"].split() if len(part) >= 12)
        assert wallet.json("key", "list") == []
    else:
        key = wallet.json(*arguments)
        assert (key["ethereumAddress"], key["fingerprint"]) == (case["ethereumAddress"], case["fingerprint"])


class TestPEM:
    @pytest.mark.parametrize(
        "arguments",
        [
            "ec -text",
            "ec -no_public",
            "ec -conv_form compressed",
            "ec -param_enc explicit",
            "ec -outform DER",
            *(f"ec -{cipher} -passout pass:sésame" for cipher in ["aes128", "aes192", "aes256", "des3"]),
            "pkcs8 -topk8 -passout pass:sésame -outform DER",
            "pkcs8 -topk8 -passout pass:sésame -scrypt",
            "pkcs8 -topk8 -passout pass:sésame -v2 des3 -v2prf hmacWithSHA1",
            "pkcs8 -topk8 -passout pass:sésame -v2 aes-128-cbc -v2prf hmacWithSHA512",
            "pkcs8 -topk8 -passout pass:sésame -v2 aes-192-cbc -v2prf hmacWithSHA384",
        ],
    )
    def test_what_openssl_writes_is_read(self, wallet, arguments):
        file = openssl(arguments, pem())
        password = "sésame" if "pass:" in arguments else None
        assert "password" in wallet.fails(3, "key", "import", "a", *password_option(wallet, "wrong"), input=file)
        assert wallet.import_key("a", file, *password_option(wallet, password))["ethereumAddress"] == ADDRESS

    @pytest.mark.parametrize("password", [None, "open sesame"])
    @pytest.mark.parametrize("layout", ["PKCS8", "TraditionalOpenSSL"])
    def test_what_cryptography_writes_is_read(self, wallet, layout, password):
        file = pem(layout=getattr(serialization.PrivateFormat, layout), password=password and password.encode())
        assert wallet.import_key("a", file, *password_option(wallet, password))["ethereumAddress"] == ADDRESS

    @pytest.mark.parametrize(
        ("arguments", "name"),
        [
            ("pkey -pubout", "a public key"),
            ("pkey -pubout -outform DER", "a public key"),
            ("req -x509 -subj /CN=a -key /dev/stdin", "a certificate"),
            ("genpkey -algorithm ed25519", "an Ed25519 key"),
            ("genrsa 1024", "an RSA key"),
            ("genrsa -traditional 1024", "an RSA key"),
            ("ecparam -genkey -name secp384r1", "a P-384 key"),
            ("ecparam -genkey -name prime256v1 -param_enc explicit", "a P-256 key"),
            ("ecparam -genkey -name brainpoolP256r1", "a curve that Coffer does not know"),
            ("pkcs8 -topk8 -passout pass:x -v1 PBE-SHA1-3DES", "a scheme that Coffer does not read"),
        ],
    )
    def test_anything_else_is_called_what_it_is(self, wallet, arguments, name):
        assert name in wallet.fails(3, "key", "import", "a", input=openssl(arguments, pem()))

    def test_the_recovery_file_is_no_wallet_key(self, wallet):
        assert "P-256" in wallet.fails(3, "key", "import", "a", wallet.recovery_file)


class TestWords:
    def test_the_lists_are_those_of_the_generator(self):
        written = subprocess.check_output([sys.executable, REPOSITORY / "scripts" / "generate-word-lists"])
        assert written == (REPOSITORY / "Sources/CofferKeyFiles/BIP39/WordLists.swift").read_bytes()

    @pytest.mark.parametrize("languages", [("english", "french"), ("chinese_simplified", "chinese_traditional")])
    def test_words_that_two_lists_share_are_read_by_their_checksum(self, wallet, languages):
        first, second = map(Mnemonic, languages)
        shared = sorted(set(first.wordlist) & set(second.wordlist))
        for number, reader in enumerate([first, second]):
            phrases = (" ".join([*shared[11 * number : 11 * number + 11], last]) for last in shared)
            phrase = next(filter(reader.check, phrases))
            assert wallet.import_key(f"a{number}", phrase)["publicKey"] == root_of(phrase)

    def test_chinese_needs_no_spaces(self, wallet):
        phrase = Mnemonic("chinese_traditional").to_mnemonic(bytes(range(32)))
        assert wallet.import_key("a", phrase.replace(" ", ""))["publicKey"] == root_of(phrase)

    def test_a_passphrase_that_nothing_checks_gets_a_warning(self, wallet):
        result = wallet.run("key", "import", "a", *password_option(wallet, "extra"), input=WORDS)
        assert "BIP-39 words (English)" in result.stderr
        assert "warning: a mistyped passphrase" in result.stderr


def address_at(path):
    key = ROOT.derive(path)
    purpose, coin = (step & 0xFF for step in bip32.parse_path(path)[:2])
    if coin == 60:
        return Account.from_key(key.secret).address
    scripts = {44: script.p2pkh, 49: lambda key: script.p2sh(script.p2wpkh(key)), 84: script.p2wpkh, 86: script.p2tr}
    return scripts[purpose](key.get_public_key()).address(networks.NETWORKS["regtest" if coin else "main"])


class TestExpectedAddress:
    @pytest.mark.parametrize(
        "path",
        [
            *("m/44'/60'/" + rest for rest in ["0'/0/0", "0'/0/99", "7'/0/0", "0'/3"]),
            *["m/44'/0'/0'/0/0", "m/49'/0'/1'/0/5", "m/84'/1'/0'/1/2", "m/86'/0'/4'/1/99"],
        ],
    )
    def test_it_catches_a_wrong_passphrase_before_anything_is_stored(self, wallet, path):
        arguments = ["key", "import", "a", "--expect-address", address_at(path)]
        for wrong in [None, "Extra"]:
            assert "passphrase" in wallet.fails(3, *arguments, *password_option(wallet, wrong), input=WORDS)
        assert wallet.json("key", "list") == []
        assert f"is at {path}\n" in wallet.run(*arguments, *password_option(wallet, "extra"), input=WORDS).stderr

    @pytest.mark.parametrize("compressed", [True, False])
    def test_a_wif_key_has_the_address_of_its_own_form(self, wallet, compressed):
        key, other = (bitcoin_ec.PrivateKey(SECRET, compressed=form) for form in [compressed, not compressed])
        for wrong in [script.p2pkh(other.get_public_key()).address(), address_at("m/44'/60'/0'/0/0")]:
            wallet.fails(3, "key", "import", "a", "--expect-address", wrong, input=key.wif())
        wallet.import_key("a", key.wif(), "--expect-address", script.p2pkh(key.get_public_key()).address())

    def test_one_that_is_no_address_is_refused_and_not_shown(self, wallet):
        for text in [SECRET.hex(), "0x" + SECRET.hex(), ADDRESS.swapcase()]:
            assert "c7c7" not in wallet.fails(3, "key", "import", "a", "--expect-address", text, input=SECRET.hex())


def test_a_keystores_password_is_asked_at_the_terminal_and_never_shown(wallet):
    keystore = wallet.file("keystore.json", Account.encrypt(SECRET, "open sesame", iterations=2))
    with Terminal(wallet, "key", "import", "a", keystore) as terminal:
        terminal.answer("password: ", "open sesame\n")
        assert terminal.finish() == 0
        assert ADDRESS in terminal.screen
        assert "sesame" not in terminal.screen


def test_the_same_key_in_another_format_is_not_stored_twice(wallet):
    wallet.import_key("first", SECRET.hex())
    for file in [pem(), bitcoin_ec.PrivateKey(SECRET).wif()]:
        assert '"first"' in wallet.fails(6, "key", "import", "second", input=file)


class TestExport:
    def exports(self, wallet):
        return [(e["key"], e["outcome"]) for e in wallet.json("journal", "list") if e["action"] == "key.export"]

    def test_eth_account_opens_the_keystore_of_the_version_asked_for(self, wallet):
        wallet.import_key("hot", SECRET.hex(), "--exportable")
        newest = wallet.json("key", "rotate", "hot")
        password = password_option(wallet, "sésame ")
        old, new = (json.loads(wallet.run("key", "export", name, *password).text) for name in ["hot@1", "hot"])
        assert Account.decrypt(old, "sésame ") == SECRET
        assert PrivateKey(bytes(Account.decrypt(new, "sésame "))).public_key.format().hex() == newest["publicKey"]
        assert (old["version"], old["address"], old["crypto"]["kdfparams"]["n"]) == (3, ADDRESS[2:].lower(), 262144)
        assert old["crypto"]["kdfparams"]["salt"] != new["crypto"]["kdfparams"]["salt"]
        assert self.exports(wallet) == [("hot", "done")] * 2

    def test_a_refusal_says_why_and_is_journalled(self, wallet):
        wallet.new_key("kept")
        wallet.new_key("root", "--hd", "--exportable")
        wallet.new_key("off", "--exportable")
        wallet.run("key", "disable", "off")
        causes = {"kept": "not made exportable", "root": "an hd key", "off": "disabled"}
        for name, cause in causes.items():
            assert cause in wallet.fails(4, "key", "export", name, *password_option(wallet, "x"))
        assert self.exports(wallet) == [(name, "refused") for name in causes]

    def test_it_needs_a_password(self, wallet):
        wallet.new_key("hot", "--exportable")
        wallet.fails(2, "key", "export", "hot")
        assert "empty" in wallet.fails(3, "key", "export", "hot", *password_option(wallet, ""))
