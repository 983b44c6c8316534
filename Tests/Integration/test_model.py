"""Random histories of a wallet, crashes included, against a plain model. No key is lost, and none comes back.

COFFER_TEST_SEEDS=N tries that many histories.
"""

import json
import os
import random
from dataclasses import dataclass, replace

import pytest
from embit import bip32
from eth_account import Account
from mnemonic import Mnemonic

from support import formats
from support.ethereum import signed_by_peer, transfer
from support.faults import FAULTS, Stage
from support.shim import shim

STEPS = 60
NAMES = ["a", "b", "c"]
# Few enough that a key is often imported again, while the wallet has it or after it was deleted.
IMPORTS = {f"{number:064x}": ("single", Account.from_key(f"{number:064x}").address) for number in (1, 2, 3)} | {
    words: ("hd", Account.from_mnemonic(words).address)
    for words in (Mnemonic("english").to_mnemonic(bytes([number]) * 16) for number in (1, 2))
}


@dataclass(frozen=True)
class Key:
    kind: str
    address: str
    state: str = "active"


class History:
    """A wallet, and beside it the model: `keys` has every (name, version) that there has been, the deleted too."""

    def __init__(self, wallet, seed):
        self.wallet, self.chance = wallet, random.Random(seed)
        self.keys, self.backups, self.steps = {}, [], 0
        wallet.env |= shim()
        wallet.file("transaction.json", transfer())

    def step(self):
        self.steps += 1
        weights = {self.make: 3, self.bring: 3, self.rotate_key: 2, self.sign: 2, self.disable: 4, self.enable: 1}
        weights |= {self.delete: 4, self.rotate_enclave: 2, self.back_up: 2, self.restore: 1}
        self.chance.choices(list(weights), list(weights.values()))[0]()
        self.check_what_is_stored()

    def run(self, *command, code=0):
        """Runs a command, and stops a third of those that would work. Returns its JSON, or None if none was printed."""
        command = ("--json", *command)
        print(self.steps, *command, "should exit", code)
        if code or self.chance.random() > 1 / 3:
            output = self.wallet.run(*command, code=code).stdout
        else:
            stage, fault = Stage(self.wallet, command), self.chance.choice(["kill_at"] * 3 + FAULTS)
            # The first and last changes only open and close the databases.
            points = stage.points(fault)
            point = points[int(self.chance.triangular(0, len(points)))]
            print("   ", fault, point)
            output = stage.stop(fault, point)
        return json.loads(output) if output else None

    def live(self):
        return {place: key for place, key in self.keys.items() if key.state != "deleted"}

    def newest(self, name, among):
        return max((version for other, version in among if other == name), default=0)

    def shown(self, place):
        result = self.wallet.run("--json", "key", "show", "{}@{}".format(*place), code=None)
        assert result.code in (0, 6), result.stderr
        return None if result.code else Key(*(result.json[name] for name in ("kind", "ethereumAddress", "state")))

    def pick(self, state=None):
        """Most often a version in that state; else any that there has been, or one that never was."""
        wanted = [place for place, key in self.keys.items() if state in (None, key.state)]
        place = self.chance.choice(wanted if wanted and self.chance.random() < 0.8 else [*self.keys, ("a", 99)])
        return place, "{}@{}".format(*place), self.live().get(place)

    def add(self, name, command, code, kind, address=None):
        place, result = (name, self.newest(name, self.keys) + 1), self.run(*command, code=code)
        key = self.shown(place)
        if result:
            assert (result["name"], result["version"]) == place
            assert key == Key(kind, result["ethereumAddress"])
        if key:
            assert not code and key == Key(kind, address or key.address)
            assert address or key.address not in {other.address for other in self.keys.values()}
            self.keys[place] = key

    def make(self):
        name, kind = self.chance.choice([*NAMES, f"k{self.steps}"]), self.chance.choice(["single", "hd"])
        self.add(name, ("key", "new", name, *["--hd"] * (kind == "hd")), 6 * bool(self.newest(name, self.live())), kind)

    def bring(self):
        name, text = self.chance.choice([*NAMES, f"k{self.steps}"]), self.chance.choice(list(IMPORTS))
        kind, address = IMPORTS[text]
        is_taken = any(place[0] == name or key.address == address for place, key in self.live().items())
        self.add(name, ("key", "import", name, self.wallet.file("key.txt", text)), 6 * is_taken, kind, address)

    def rotate_key(self):
        (name, _), _, _ = self.pick()
        old = self.live().get((name, self.newest(name, self.live())))
        self.add(name, ("key", "rotate", name), 0 if old else 6, old and old.kind)

    def change(self, place, state, command, code):
        result, before = self.run(*command, code=code), self.live().get(place)
        after = None if state == "deleted" or not before else replace(before, state=state)
        now = self.shown(place)
        assert now in ([before] if code else [after] if result else [before, after])
        if before:
            self.keys[place] = now or replace(before, state="deleted")

    def disable(self):
        place, reference, key = self.pick("active")
        self.change(place, "disabled", ("key", "disable", reference), 0 if key else 6)

    def enable(self):
        place, reference, key = self.pick(self.chance.choice(["disabled", "deleted"]))
        self.change(place, "active", ("key", "enable", reference), 0 if key else 6)

    def delete(self):
        place, reference, key = self.pick("disabled")
        code = {"disabled": 0, "active": 4, None: 6}[key and key.state]
        self.change(place, "deleted", ("key", "delete", reference, "--confirm", reference, "--no-backup"), code)

    def sign(self):
        _, reference, key = self.pick()
        code = {"active": 0, "disabled": 4, None: 6}[key and key.state]
        if result := self.run("eth", "sign", "transaction.json", "--key", reference, code=code):
            assert Account.recover_transaction(result["raw"]) == key.address
            assert result["hash"] in [entry["hash"] for entry in self.wallet.json("journal", "list")]

    def rotate_enclave(self):
        """A rotation that was stopped is left as it is, for the next steps to meet."""
        if self.chance.random() < 0.5:
            return self.run("enclave", "rotate")
        new = self.wallet.file("new-passphrase", f"passphrase {self.steps}")
        command = ("enclave", "rotate", "--new-passphrase-file", new)
        if json.loads((self.wallet.path / "machine.json").read_text()).get("passphraseChanged"):
            # This looks like the stopped command run again, and only one passphrase is ever tried.
            assert "with that passphrase alone" in self.wallet.fails(5, *command)
            self.wallet.run("enclave", "rotate")
        result = self.run(*command)
        code = self.wallet.run("status", code=None).code
        assert code in ([5] if result else [0, 5])
        if code:
            new.replace(self.wallet.passphrase_file)

    def back_up(self):
        path = self.wallet.home / f"backup-{self.steps}.json"
        assert not self.run("backup", path) or path.exists()
        if path.exists():
            self.backups.append((path, dict(self.keys)))

    def restore(self):
        """The history goes on in the restored wallet, from the keys as they were at the backup."""
        if not self.backups:
            return self.back_up()
        (path, keys), wallet = self.chance.choice(self.backups), self.wallet
        wallet.env["COFFER_WALLET"] = wallet.path = wallet.home / f"wallet-{self.steps}"
        command = ("restore", path, "--recovery-file", wallet.recovery_file, "--kdf-cost", "low")
        if not self.run(*command) and wallet.run("status", code=None).code:
            wallet.run(*command)
        self.keys = dict(keys)

    def secrets(self):
        """Every key that the recovery key gets out of the keychain, with none of Coffer's code."""
        recovery, secrets = formats.recovery_key(self.wallet), {}
        for content in formats.items(self.wallet, "key").values():
            key = formats.recover.recover(content, recovery)
            secret = key.get("privateKey") or bip32.HDKey.from_base58(key["xprv"]).derive("m/44h/60h/0h/0/0").secret
            secrets[key["name"], key["version"]] = secret
        return secrets

    def check_what_is_stored(self):
        live = self.live()
        listed = {(key["name"], key["version"]): key["state"] for key in self.wallet.json("key", "list")}
        assert listed == {place: key.state for place, key in live.items() if place[1] == self.newest(place[0], live)}
        assert formats.items(self.wallet, "key").keys() == {"{}@{}".format(*place) for place in live}

    def check_every_key(self):
        assert self.wallet.json("verify")["keys"] == len(self.live())
        secrets = self.secrets()
        for place, key in self.keys.items():
            code = {"active": 0, "disabled": 4, "deleted": 6}[key.state]
            result = self.wallet.run("eth", "sign", "transaction.json", "--key", "{}@{}".format(*place), code=code)
            assert code == 6 or Account.from_key(secrets[place]).address == key.address
            assert code or result.text == signed_by_peer(transfer(), secrets[place])


@pytest.mark.parametrize("seed", range(int(os.environ.get("COFFER_TEST_SEEDS") or 3)))
def test_the_wallet_holds_the_keys_that_the_model_holds(wallet, seed):
    history = History(wallet, seed)
    for step in range(1, STEPS + 1):
        history.step()
        if step % 20 == 0:
            history.check_every_key()
    assert history.keys
