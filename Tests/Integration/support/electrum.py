"""Debian's Electrum, offline and on regtest."""

import json
import os
import shutil
import subprocess

from support.command import TIMEOUT_SECONDS
from support.inputs import require


class Electrum:
    """The wallet file `path`, with Electrum's own folder beside it."""

    def __init__(self, path):
        require(shutil.which("electrum"), "electrum is not installed")
        self.path = path

    def run(self, command, *arguments, takes_wallet=True):
        """Runs a command, and returns what it prints: a JSON value, or else the text."""
        options = ["--offline", "--regtest", "--dir", self.path.with_suffix(".electrum")]
        options += ["--wallet", self.path] if takes_wallet else []
        done = subprocess.run(
            ["electrum", command, *map(str, arguments), *options],
            env=os.environ | {"HOME": str(self.path.parent)},
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        try:
            return json.loads(done.stdout)
        except ValueError:
            return done.stdout.strip()
