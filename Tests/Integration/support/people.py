"""Users with real OpenSSH keys, each at a machine of their own that has no wallet."""

import base64
import hashlib
import subprocess

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.command import Coffer


def ssh_keygen(*arguments, **options):
    return subprocess.run(["ssh-keygen", *map(str, arguments)], capture_output=True, check=True, **options).stdout


def make_key(path, kind="ed25519"):
    ssh_keygen("-q", "-t", kind, "-N", "", "-C", "someone@example.com", "-f", path)
    return path.with_name(path.name + ".pub")


def ssh_strings(*parts):
    return b"".join(len(part).to_bytes(4) + part for part in parts)


class SecurityKey:
    """Signs as OpenSSH's PROTOCOL.u2f says that a FIDO key does, with no device."""

    def __init__(self, kind):
        if kind == "ed25519":
            self.name, self.key = b"sk-ssh-ed25519@openssh.com", ed25519.Ed25519PrivateKey.generate()
            point = [self.key.public_key().public_bytes_raw()]
        else:
            self.name, self.key = b"sk-ecdsa-sha2-nistp256@openssh.com", ec.generate_private_key(ec.SECP256R1())
            point = [b"nistp256", self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)]
        self.blob = ssh_strings(self.name, *point, b"ssh:")
        self.line = f"{self.name.decode()} {base64.b64encode(self.blob).decode()}\n"

    def sign(self, message, namespace, is_touched):
        terms = (namespace.encode(), b"", b"sha512")
        data = b"SSHSIG" + ssh_strings(*terms, hashlib.sha512(message).digest())
        flags_and_counter = bytes([is_touched]) + (7).to_bytes(4)
        signed = hashlib.sha256(b"ssh:").digest() + flags_and_counter + hashlib.sha256(data).digest()
        if isinstance(self.key, ed25519.Ed25519PrivateKey):
            value = self.key.sign(signed)
        else:
            numbers = utils.decode_dss_signature(self.key.sign(signed, ec.ECDSA(hashes.SHA256())))
            value = ssh_strings(*(each.to_bytes(each.bit_length() // 8 + 1) for each in numbers))
        signature = ssh_strings(self.name, value) + flags_and_counter
        text = base64.encodebytes(b"SSHSIG" + (1).to_bytes(4) + ssh_strings(self.blob, *terms, signature)).decode()
        return f"-----BEGIN SSH SIGNATURE-----\n{text}-----END SSH SIGNATURE-----\n"


class Person(Coffer):
    """Their commands go to the service that `use` names."""

    def __init__(self, wallet, name, role, kind="ed25519"):
        super().__init__(wallet.home / "people" / name)
        self.name, self.role, self.key = name, role, self.home / "id"
        self.public_key = make_key(self.key, kind)
        self.adding = ("user", "add", name, "--role", role, "--ssh-key", self.public_key)

    def join(self, wallet):
        self.token = wallet.run(*self.adding).text
        self.env["COFFER_TOKEN_FILE"] = str(self.file("token", self.token + "\n"))
        return self

    def use(self, server):
        self.env["COFFER_URL"] = server.url
        self.http = server.client(self.token)
        return self

    def sign(self, statement, namespace="coffer-approve"):
        return ssh_keygen("-Y", "sign", "-f", self.key, "-n", namespace, input=statement.encode()).decode()

    def request(self, id):
        return self.http.get(f"/v1/requests/{id}").json

    def decide(self, id, decision="approve", signature=None):
        """Signs the statement by hand, as a program of the user's own would, and returns the service's reply."""
        signature = signature or self.sign(self.request(id)["statement"], f"coffer-{decision}")
        return self.http.post(f"/v1/requests/{id}/{decision}", {"signature": signature})

    def approve(self, id):
        """Approves through the command, and returns the request."""
        return self.json("request", "approve", id, "--ssh-key", self.key, "--yes")


def person(wallet, name, role, kind="ed25519"):
    return Person(wallet, name, role, kind).join(wallet)


def payouts(**terms):
    """A rule under which the client `app` pays ether from the key `hot`."""
    rule = {"name": "payouts", "clients": ["app"], "keys": ["hot"], "allow": "ethereum.transfer", "chainIds": [1]}
    return rule | {"limit": {"amount": "100 ether", "per": "24h"}} | terms


def waiting(command, *arguments, **options):
    """Runs a command that must be refused for want of approval, and returns its request's id."""
    result = command.run("--json", *arguments, code=4, **options)
    assert (result.error["reason"], result.stdout) == ("needsApproval", b""), result.error
    return result.error["request"]


def approve(id, *people):
    """Each signs by hand. Returns the request."""
    for each in people:
        reply = each.decide(id)
        assert reply.status == 200, reply.text
    return reply.json
