"""`btc register` on the files in which other wallets hand a multisig over. The addresses come from embit."""

import json
import re

import pytest
from embit.descriptor import Descriptor
from embit.descriptor.checksum import add_checksum
from embit.networks import NETWORKS

from support.bitcoin import ALICE, BOB, OURS, VAULT, cosigner_key, cosigners, multisig, payment, plain

REGISTER = ("btc", "register", "vault", "--key", "hot")
ROOTS = (OURS, ALICE, BOB)
PATH = "m/48'/0'/0'/2'"
FIRST = multisig(2, cosigners()).address()


def xpub(root, version="xpub"):
    return root.derive(PATH).to_public().to_base58(NETWORKS["main"][version])


def descriptor(steps, roots=ROOTS):
    return add_checksum(f"wsh(sortedmulti(2,{','.join(cosigner_key(root) + steps for root in roots)}))")


def coldcard(script="Format: P2WSH", version="xpub", roots=ROOTS):
    keys = "".join(f"{root.my_fingerprint.hex().upper()}: {xpub(root, version)}\n" for root in roots)
    return f"# Multisig setup file\n#\nName: Vault (main)\nPolicy: 2 of 3\nDerivation: {PATH}\n{script}\n\n{keys}"


def caravan(script="P2WSH", path=PATH, origin=lambda root: root.my_fingerprint.hex()):
    keys = [{"name": "key", "bip32Path": path, "xpub": xpub(root), "xfp": origin(root)} for root in ROOTS]
    quorum = {"requiredSigners": 2, "totalSigners": 3}
    return json.dumps(
        {"addressType": script, "network": "mainnet", "quorum": quorum, "extendedPublicKeys": keys}, indent=2
    )


def bsms(steps="/**", paths="/0/*,/1/*", address=FIRST):
    return f"BSMS 1.0\n{descriptor(steps)}\n{paths}\n{address}\n"


def specter(steps):
    wallet = {"label": "Vault (main)", "blockheight": 481824, "descriptor": descriptor(steps), "devices": []}
    return json.dumps(wallet).replace("/", "\\/")


RECEIVE, CHANGE = descriptor("/0/*"), descriptor("/1/*")
FILES = {
    "BSMS": bsms(),
    "BSMS with the receive branch": bsms("/0/*"),
    "BSMS with bare xpubs": bsms(""),
    "BSMS with only a star": bsms("/*", "No path restrictions"),
    "BSMS with both branches": bsms("/<0;1>/*", "No path restrictions"),
    "Coldcard": coldcard(),
    "Coldcard with Zpubs": coldcard(version="Zpub"),
    "Coldcard in lower case": coldcard("format: p2wsh").replace("Policy: 2 of 3", "policy: 2/3"),
    "derivations in comments": coldcard().replace("Derivation", "# derivation"),
    "Caravan": caravan(),
    "Caravan with numbers as text": caravan().replace(": 2,", ': "2",'),
    "Caravan without origins": caravan(path="Unknown", origin=lambda root: None),
    "Caravan with made-up origins": caravan(path="m/0/0/0/0", origin=lambda root: "00000000"),
    "Specter": specter(""),
    "Specter with the receive branch": specter("/0/*"),
    "Specter's QR code": f"addwallet Vault&{descriptor('')}",
    "Specter's branches": descriptor("/{0,1}/*"),
    "Sparrow": f"# Receive and change descriptor (BIP389):\n{descriptor('/<0;1>/*')}\n\n# Receive descriptor:\n"
    f"{descriptor('/0/*', ROOTS[::-1])}\n\n# Change descriptor:\n{descriptor('/1/*', (ALICE, OURS, BOB))}\n",
    "branches with their keys in two orders": f"{RECEIVE}\n{descriptor('/1/*', ROOTS[::-1])}",
    "listdescriptors": json.dumps(
        {
            "wallet_name": "vault",
            "descriptors": [
                {"desc": CHANGE, "active": True, "internal": True, "range": [0, 999]},
                {"desc": add_checksum(f"addr({FIRST})"), "active": False},
                {"desc": RECEIVE, "active": True, "internal": False, "range": [0, 999]},
            ],
        },
        indent=2,
    ),
    "labelled lines, change first": f'Our vault (2 of 3)\nChange: {CHANGE}\nReceive = "{RECEIVE}",\n',
    "Zpubs with no origins": f"wsh(sortedmulti(2,{','.join(xpub(root, 'Zpub') + '/**' for root in ROOTS)}))",
    "from a word processor": VAULT.replace("h/", "’/").replace("h]", "’]").replace(",", ",\u00a0"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_file_gives_the_same_wallet_however_it_was_saved(hot, name):
    text = FILES[name]
    assert FIRST in hot.run(*REGISTER, input=text).stderr
    # A label takes only the descriptor that it has.
    hot.run(*REGISTER, input=("\ufeff" + text.replace("\n", " \r\n\r\n")).encode("utf-16-le"))
    if not text.startswith("addwallet"):
        hot.run(*REGISTER, input="Treasury vault\r\r```\r" + text.replace("\n", "\r") + "\r```")
    spend = payment(multisig(2, cosigners(0, 1)), change=multisig(2, cosigners(1, 7)))
    assert "proven change" in hot.run("btc", "inspect", "--key", "hot", input=spend.base64()).text


@pytest.mark.parametrize(
    ("text", "wrapping"),
    [
        (coldcard("Format: P2WSH-P2SH", "Ypub"), "p2sh-p2wsh"),
        (coldcard("Format: P2SH"), "p2sh"),
        (caravan("P2SH-P2WSH"), "p2sh-p2wsh"),
    ],
    ids=["Coldcard nested", "Coldcard legacy", "Caravan nested"],
)
def test_a_file_names_its_script(hot, text, wrapping):
    assert multisig(2, cosigners(), wrapping).address() in hot.run(*REGISTER, input=text).stderr


def test_a_piece_of_a_wrapped_xpub_is_not_taken_for_a_private_key(hot):
    text, key = descriptor("/<0;1>/*"), xpub(ALICE)
    start = text.index(key) + re.search("[5KL9c][a-v]", key[:60]).start()
    for end in start + 51, start + 52:
        assert FIRST in hot.run(*REGISTER, input="\n".join((text[:start], text[start:end], text[end:]))).stderr


def test_an_unsorted_multisig_keeps_its_order(hot):
    expected = Descriptor.from_string(VAULT.replace("sortedmulti", "multi")).derive(0).address()
    assert expected != FIRST
    assert expected in hot.run(*REGISTER, input=coldcard("Format: P2WSH\nSorted: False")).stderr


def test_bare_xpubs_are_one_address_only_if_that_is_said_or_proven(hot):
    single = Descriptor.from_string(descriptor("")).address()
    for text in (descriptor(""), f"wpkh({cosigner_key(OURS)})", json.dumps({"desc": descriptor("")})):
        error = hot.fails(3, *REGISTER, input=text)
        assert "/<0;1>/*" in error and "--single-address" in error
    hot.fails(3, *REGISTER, "--single-address", input=specter(""))
    assert single in hot.run(*REGISTER, "--single-address", input=descriptor("")).stderr
    assert single in hot.run(*REGISTER, input=bsms("", "No path restrictions", single)).stderr


def test_a_file_that_is_wrong_or_of_another_kind_is_called_what_it_is(hot):
    secret = ALICE.to_base58()
    for text, cause in [
        (bsms(address=multisig(2, cosigners(1)).address()), "first address, and its descriptor has another"),
        (bsms(address=""), "its first address"),
        (bsms(paths="/0/*,/1/*,/2/*"), "other paths"),
        (bsms().replace("1.0", "2.0"), "version 1.0"),
        (bsms().replace("multi(2", "multi(1"), "checksum"),
        (f"BSMS 1.0\n00\n{cosigner_key(BOB)}\nBob's key\nH6DXgqk=", "a signer's keys"),
        (json.dumps({"p2wsh_deriv": PATH, "p2wsh": xpub(BOB, "Zpub"), "xfp": "0F056943"}), "a signer's keys"),
        (xpub(BOB), "a signer's keys"),
        ("5e" * 400, "encrypted BSMS"),
        (coldcard(roots=ROOTS[:2]), "should have 3 keys, and has 2"),
        (coldcard(roots=(OURS, BOB, BOB)), "same key twice"),
        (coldcard(""), "no Format line"),
        (coldcard(version="Ypub"), "name another"),
        (coldcard("Format: P2TR"), "is not P2WSH"),
        (coldcard() + "Policy: 1 of 3", "line 11: the policy is given twice"),
        (coldcard().replace(xpub(BOB), xpub(BOB)[:-1]), "line 10: "),
        (coldcard().replace(xpub(ALICE), secret), "private key"),
        (f"Receive: {CHANGE}\nChange: {RECEIVE}", "two branches"),
        (f"Receive: {RECEIVE[:-1]}", "checksum"),
        (f"{RECEIVE.upper()}\n{CHANGE}", "line 1 has keys, but is no whole descriptor"),
        (json.dumps([{"desc": RECEIVE.upper()}, {"desc": CHANGE}]), "no whole descriptor"),
        (f"Change: {CHANGE}", "stands alone"),
        ("wsh(sortedmulti(2,@0/**,@1/**))", "BIP-388"),
        (json.dumps({"name": "Vault", "policyType": "MULTI", "keystores": []}), "Sparrow's own"),
        ("UR:CRYPTO-OUTPUT/TAADMETAADMSOEADAOAOLF", "QR code"),
        (payment(plain()).base64(), "a PSBT"),
        (b"SQLite format 3\0", "listdescriptors"),
        ("", "empty"),
    ]:
        error = hot.fails(3, *REGISTER, input=text)
        assert cause in error and secret[-20:] not in error, text
    hot.fails(6, "btc", "address", "--descriptor", "vault")
