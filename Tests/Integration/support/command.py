"""Runs the `coffer` binary, cut off from the wallet, home folder and terminal of whoever runs the tests."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.inputs import REPOSITORY

BINARY = Path(os.environ.get("COFFER_BIN") or REPOSITORY / ".build" / "release" / "coffer").absolute()

# Only a guard against a hang: no test is about time.
TIMEOUT_SECONDS = 300


@dataclass
class Result:
    code: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        """Standard output, less its final line end."""
        return self.stdout.decode().removesuffix("\n")

    @property
    def lines(self):
        return self.stdout.decode().splitlines()

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def error(self):
        """The code, message and hint of a command that failed under --json."""
        return json.loads(self.stderr.splitlines()[-1])["error"]


def as_bytes(content):
    """Bytes as they are, text as UTF-8, and anything else as JSON."""
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


class Coffer:
    """The command, with `home` as its home and working folder."""

    def __init__(self, home, binary=BINARY):
        home.mkdir(parents=True, exist_ok=True)
        self.home = home
        self.binary = binary
        personal = (
            "COFFER_WALLET",
            "COFFER_PASSPHRASE_FILE",
            "COFFER_URL",
            "COFFER_TOKEN_FILE",
            "XDG_DATA_HOME",
            "NO_COLOR",
        )
        self.env = {name: value for name, value in os.environ.items() if name not in personal} | {"HOME": str(home)}
        self.env["PGPASSWORD"] = "open-sesame"  # That of every cluster that scripts/postgres-cluster makes.

    def file(self, name, content):
        """Writes a file of bytes, text or JSON in the home folder, and returns its path."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        path.chmod(0o600)
        return path

    def environment(self, changes=None):
        """The command's environment. A change to None unsets the variable."""
        return {name: str(value) for name, value in (self.env | (changes or {})).items() if value is not None}

    def start(self, *arguments, env=None, **options):
        """Starts a command and returns its `Popen`, with all three streams piped unless `options` say otherwise."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [self.binary, *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=self.home, env=self.environment(env), start_new_session=True, **pipes | options
        )

    def run(self, *arguments, input=b"", code=0, env=None, **options):
        """Runs a command on bytes, text or JSON, and asserts its exit code unless `code` is None."""
        with self.start(*arguments, env=env, **options) as process:
            try:
                stdout, stderr = process.communicate(as_bytes(input), timeout=TIMEOUT_SECONDS)
            finally:
                process.kill()
        result = Result(process.returncode, stdout or b"", (stderr or b"").decode(errors="replace"))
        assert code in (None, result.code), f"coffer {arguments} exited {result.code}, not {code}:\n{result.stderr}"
        return result

    def json(self, *arguments, **options):
        """Runs a command with --json, and returns the value that it prints."""
        return self.run("--json", *arguments, **options).json

    def fails(self, code, *arguments, **options):
        """Asserts that a command exits with `code`, prints no result, and gives a hint. Returns standard error."""
        result = self.run(*arguments, code=code, **options)
        assert result.stdout == b""
        assert "coffer: error: " in result.stderr
        assert "coffer: hint: " in result.stderr
        return result.stderr


class Wallet(Coffer):
    """The command with COFFER_WALLET and COFFER_PASSPHRASE_FILE set. The wallet exists once `init` has run."""

    def __init__(self, home, passphrase="correct horse battery staple", binary=BINARY):
        super().__init__(home, binary)
        self.path = home / "wallet"
        self.recovery_file = home / "recovery.pem"
        self.passphrase = passphrase
        self.passphrase_file = self.file("passphrase", passphrase + "\n")
        self.env |= {"COFFER_WALLET": str(self.path), "COFFER_PASSPHRASE_FILE": str(self.passphrase_file)}

    def init(self, *arguments):
        self.run("init", "--kdf-cost", "low", "--recovery-out", self.recovery_file, *arguments)
        return self

    def import_key(self, name, secret, *arguments):
        """Imports any text that `key import` takes, and returns the key as --json shows it."""
        return self.json("key", "import", name, *arguments, input=secret)

    def new_key(self, name, *arguments):
        return self.json("key", "new", name, *arguments)
