"""A TPM, a token and a keyring that belong to one test, which may lock them, wipe them or take them away.

Each has a `spec` for the command line, and an `env` that the command needs to find it.
"""

import contextlib
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from support.inputs import REPOSITORY, require
from support.server import eventually
from support.shim import library

PIN = "correct horse battery staple"
SOFTHSM = os.environ.get("COFFER_TEST_PKCS11_MODULE", "/usr/lib/softhsm/libsofthsm2.so")


def require_programs(*programs):
    for program in programs:
        require(shutil.which(program), f"{program} is not installed")


def output_of(*command, env=None):
    result = subprocess.run([*map(str, command)], env=os.environ | (env or {}), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def end(process):
    process.terminate()
    process.wait()


class TPM:
    """swtpm, on sockets in `folder`, whose path must be short."""

    def __init__(self, folder):
        require_programs("swtpm", "tpm2_getcap")
        self.state = folder / "state"
        self.state.mkdir(parents=True)
        self.socket = folder / "socket"
        self.tcti = f"swtpm:path={self.socket}"
        self.spec = f"tpm:{self.tcti}"
        self.env = {}
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            ["swtpm", "socket", "--tpm2", "--flags", "not-need-init,startup-clear", "--tpmstate", f"dir={self.state}"]
            + ["--server", f"type=unixio,path={self.socket}", "--ctrl", f"type=unixio,path={self.socket}.ctrl"],
            stderr=subprocess.DEVNULL,
        )
        probe = ["tpm2_getrandom", "--tcti", self.tcti, "1"]
        eventually(lambda: subprocess.run(probe, capture_output=True).returncode == 0)

    def stop(self):
        end(self.process)

    @contextlib.contextmanager
    def frozen(self):
        """It takes commands meanwhile, and answers them only afterwards."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def wipe(self):
        self.tool("clear")

    def replace(self):
        """Puts another TPM at the same address, as on another machine."""
        self.stop()
        self.state = Path(tempfile.mkdtemp(dir=self.state.parent))
        self.start()

    def tool(self, name, *arguments):
        return output_of(f"tpm2_{name}", "--tcti", self.tcti, *arguments)

    def handles(self, kinds=("transient", "loaded-session", "saved-session", "persistent")):
        return [handle for kind in kinds for handle in re.findall("0x.+", self.tool("getcap", f"handles-{kind}"))]

    def keys(self):
        return self.handles(["nv-index"])


class Token:
    """A SoftHSM token, alone in its own configuration. Its PIN is the tests' usual passphrase."""

    def __init__(self, folder):
        require_programs("softhsm2-util", "pkcs11-tool")
        self.tokens, self.away = folder / "tokens", folder / "away"
        self.away.mkdir(parents=True)
        self.tokens.mkdir()
        (folder / "conf").write_text(f"directories.tokendir = {self.tokens}\n")
        self.spec = f"pkcs11:token=coffer?module-path={SOFTHSM}"
        self.env = {"SOFTHSM2_CONF": str(folder / "conf")}
        self.initialize("--free")

    def initialize(self, *slot):
        self.pin = PIN
        arguments = ["--init-token", *slot, "--label", "coffer", "--so-pin", "officer", "--pin", PIN]
        output_of("softhsm2-util", *arguments, env=self.env)

    def start(self):
        for token in self.away.iterdir():
            token.rename(self.tokens / token.name)

    def stop(self):
        for token in self.tokens.iterdir():
            token.rename(self.away / token.name)

    def wipe(self):
        self.initialize("--token", "coffer")

    def replace(self):
        """Puts another token with the same label and PIN in its place."""
        self.stop()
        self.initialize("--free")

    def odd(self, wallet, **habits):
        """Returns the spec of this token behind odd_token.c, and gives the wallet's commands those habits."""
        wallet.env |= {"REAL_MODULE": SOFTHSM} | {name.upper(): str(value) for name, value in habits.items()}
        return f"pkcs11:token=coffer?module-path={library('odd_token')}"

    def change_pin(self, pin):
        self.tool("--change-pin", "--new-pin", pin)
        self.pin = pin

    def tool(self, *arguments):
        return output_of("pkcs11-tool", "--module", SOFTHSM, "--login", "--pin", self.pin, *arguments, env=self.env)

    def objects(self):
        return list(self.tokens.glob("*/*.object"))

    def keys(self):
        """The labels of Coffer's objects. The halves of a key pair share one."""
        return sorted(set(re.findall(r"label: +(coffer-\w+)", self.tool("--list-objects"))))


class Keyring:
    """gnome-keyring, unlocked, on a session bus of its own."""

    spec = "secret-service"

    def __init__(self, folder):
        require_programs("dbus-daemon", "gnome-keyring-daemon", "gdbus", "secret-tool")
        folder.mkdir(mode=0o700)
        address = f"unix:path={folder}/bus"
        self.env = {"DBUS_SESSION_BUS_ADDRESS": address}
        self.daemon_env = self.env | dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"], str(folder))
        configuration = REPOSITORY / "scripts" / "services" / "session-bus.conf"
        self.bus = subprocess.Popen(
            ["dbus-daemon", "--config-file", configuration, "--address", address, "--nofork"], stderr=subprocess.DEVNULL
        )
        eventually((folder / "bus").exists)
        self.start()

    def start(self):
        self.daemon = subprocess.Popen(
            [shutil.which("gnome-keyring-daemon"), "--foreground", "--unlock", "--components=secrets"],
            env=self.daemon_env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        with self.daemon.stdin as password:
            password.write(b"open-sesame")
        eventually(self.has_daemon)

    def stop(self):
        end(self.daemon)
        eventually(lambda: not self.has_daemon())

    def close(self):
        end(self.daemon)
        end(self.bus)

    def lock(self):
        self.call("secrets", "Secret.Service.Lock", "[objectpath '/org/freedesktop/secrets/collection/login']")

    def has_daemon(self):
        return "true" in self.call("DBus", "DBus.NameHasOwner", "org.freedesktop.secrets")

    def call(self, name, method, argument):
        target = ["--dest", f"org.freedesktop.{name}", "--object-path", f"/org/freedesktop/{name}"]
        return output_of(
            "gdbus", "call", "--session", *target, "--method", f"org.freedesktop.{method}", argument, env=self.env
        )


@dataclass
class Exchange:
    """One command to a TPM, and its response."""

    command: bytes
    response: bytes

    @property
    def code(self):
        return int.from_bytes(self.command[6:10], "big")

    @property
    def succeeded(self):
        return self.response[6:10] == bytes(4)


class Relay:
    """Stands on the bus of a test's own TPM, and records it.

    `rewrite` gives the command that the TPM gets. `intercept` is called once the TPM has answered. If it returns true,
    the answer is not passed on.
    """

    def __init__(self, tpm):
        self.target = str(tpm.socket)
        self.path = f"{tpm.socket}-relay"
        self.spec = f"tpm:swtpm:path={self.path}"
        self.exchanges = []
        self.rewrite = lambda command: command
        self.intercept = lambda exchange: False
        os.symlink(f"{self.target}.ctrl", f"{self.path}.ctrl")
        self.listener = socket.create_server(self.path, family=socket.AF_UNIX)
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()

    def serve(self):
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            with client, socket.socket(socket.AF_UNIX) as tpm:
                try:
                    self.pass_on(client, tpm)
                except (OSError, struct.error):
                    continue  # One side has gone, and the other learns it as this closes.

    def pass_on(self, client, tpm):
        command = self.rewrite(self.message(client))
        tpm.connect(self.target)
        tpm.sendall(command)
        exchange = Exchange(command, self.message(tpm))
        self.exchanges.append(exchange)
        if not self.intercept(exchange):
            client.sendall(exchange.response)

    @staticmethod
    def message(connection):
        header = connection.recv(6, socket.MSG_WAITALL)
        _, size = struct.unpack(">HI", header)
        return header + connection.recv(size - 6, socket.MSG_WAITALL)
