"""An authenticator in software, after the Web Authentication specification, which can also be told to misbehave."""

import base64
import hashlib
import json
import os
from urllib.parse import urlsplit

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PRESENT, VERIFIED, BACKED_UP, HAS_CREDENTIAL = 0x01, 0x04, 0x10, 0x40
ORIGIN = "https://coffer.example.com"
# What can be wrong with an answer, and the words with which it is refused.
FAULTS = [
    ({"origin": "https://coffer.example.com.evil.example"}, "another origin"),
    ({"origin": "http://coffer.example.com"}, "another origin"),
    ({"origin": "https://coffer.example.com:8443"}, "another origin"),
    ({"crossOrigin": True}, "in a frame"),
    ({"topOrigin": "https://evil.example"}, "in a frame"),
    ({"site": "example.com"}, "another site"),
    ({"type": "payment.get"}, "not of the type"),
    ({"flags": PRESENT}, "did not verify its user"),
    ({"flags": VERIFIED}, "did not verify its user"),
    ({"flags": PRESENT | VERIFIED | BACKED_UP}, "contradict"),
]


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def sha256(data):
    return hashlib.sha256(data).digest()


class Passkey:
    def __init__(self, origin, key=None):
        self.origin, self.id, self.key = origin, os.urandom(16), key or ec.generate_private_key(ec.SECP256R1())

    def data(self, kind, challenge, flags, site=None, counter=0, **client):
        client = {"type": kind, "challenge": challenge, "origin": self.origin, "crossOrigin": False} | client
        site = site or urlsplit(self.origin).hostname
        return json.dumps(client).encode(), sha256(site.encode()) + bytes([flags]) + counter.to_bytes(4, "big")

    def credential(self, **response):
        response = {name: encode(value) for name, value in response.items()}
        return {"id": encode(self.id), "rawId": encode(self.id), "type": "public-key", "response": response}

    def create(self, challenge, flags=PRESENT | VERIFIED, **changes):
        client, data = self.data("webauthn.create", challenge, flags | HAS_CREDENTIAL, **changes)
        public = self.key.public_key()
        x, y = (number.to_bytes(32, "big") for number in (public.public_numbers().x, public.public_numbers().y))
        cose = bytes.fromhex("a5010203262001215820") + x + bytes.fromhex("225820") + y
        data += bytes(16) + len(self.id).to_bytes(2, "big") + self.id + cose
        info = public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        return self.credential(clientDataJSON=client, authenticatorData=data, publicKey=info)

    def get(self, challenge, flags=PRESENT | VERIFIED, **changes):
        client, data = self.data("webauthn.get", challenge, flags, **changes)
        signature = self.key.sign(data + sha256(client), ec.ECDSA(hashes.SHA256()))
        return self.credential(clientDataJSON=client, authenticatorData=data, signature=signature)

    def enrol(self, http, link, **changes):
        invitation = {"invitation": link.rsplit("/", 1)[1]}
        options = http.post("/v1/enrol/options", invitation)
        challenge = options.json["publicKey"]["challenge"] if options.status == 200 else encode(bytes(32))
        return http.post("/v1/enrol", invitation | {"credential": self.create(challenge, **changes)})

    def answer(self, http, **changes):
        """The body that signs in."""
        return {"assertion": self.get(http.post("/v1/sign-in/challenge", b"").json["challenge"], **changes)}

    def sign(self, statement, namespace="coffer-approve", **changes):
        return self.get(encode(sha256(f"{namespace}\n{statement}".encode())), **changes)
