"""Tokens, certificates, and changes that must reach a running service."""

import base64
import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from support.ethereum import ADDRESS, signed_by_peer, transfer
from support.server import Reply, call, rule

SIGN = call("eth_signTransaction", transfer() | {"from": ADDRESS})


def basic(text):
    return "Basic " + base64.b64encode(text.encode()).decode()


def test_only_a_clients_own_token_opens_the_routes_that_need_one(server, token):
    stranger = server.client()
    for header in (f"Bearer {token}", f"bearer  {token}", basic(f"anyone:{token}"), basic(f":{token}")):
        assert stranger.post("/", SIGN, headers={"Authorization": header}).json["result"] == signed_by_peer(transfer())
    wrong = [
        "",
        "Bearer",
        f"Bearer {token[:-1]}",
        f"Bearer {token} x",
        token,
        basic(token),
        basic(f"{token}:"),
        "Basic !",
    ]
    for header in wrong:
        assert stranger.post("/", SIGN, headers={"Authorization": header}).status == 401, header

    paths = stranger.get("/openapi.json").json["paths"]
    statuses = {
        (path, method): stranger.request(method.upper(), path.replace("{", "").replace("}", "")).status
        for path, methods in paths.items()
        for method in methods
    }
    assert {path for (path, _), status in statuses.items() if status != 401} == {
        "/upcheck",
        "/healthcheck",
        "/openapi.json",
        "/console",
        "/v1/sign-in/challenge",
        "/v1/sign-in",
        "/v1/enrol/options",
        "/v1/enrol",
    }
    assert stranger.get("/metrics").headers["WWW-Authenticate"].startswith("Bearer")
    assert token not in str(server.stop())


def test_a_stranger_is_answered_before_its_body_is_read(server):
    head = b"POST / HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer wrong\r\nContent-Length: 1000000\r\n\r\n"
    assert Reply.next_on(server.connect(head)).status == 401
    assert server.client("wrong").post("/", bytes(4 << 20)).status == 401


def test_a_web_page_cannot_use_credentials_that_the_browser_adds(server, token):
    page = {"Origin": "https://example.org"}
    assert server.client().post("/", SIGN, headers=page | {"Authorization": basic(f":{token}")}).status == 403
    assert server.client(token).post("/", SIGN, headers=page).status == 200


def test_a_client_cannot_tell_a_key_outside_its_rules_from_none(app, wallet):
    hidden = wallet.new_key("cold", "--hd")["ethereumAddress"]
    assert app.result("eth_accounts") == [ADDRESS]
    assert [key["name"] for key in app.get("/v1/keys").json] == ["hot"]
    assert len(app.get("/api/v1/eth1/publicKeys").json) == 1

    def answers():
        asked = [{"chain": "ethereum", "index": 0}, {"chain": "ethereum"}, {"chain": "bitcoin"}]
        return [app.error("eth_sign", hidden, "0x")] + [
            app.post("/v1/keys/cold/addresses", each).json for each in asked
        ]

    before = answers()
    wallet.run("key", "disable", "cold")
    wallet.run("key", "delete", "cold", "--confirm", "cold", "--no-backup")
    assert answers() == before


def test_each_change_takes_effect_by_the_next_request(server, app, wallet):
    def outcome(client=app):
        reply = client.post("/", SIGN)
        return reply.status if reply.status != 200 else reply.json.get("error", {}).get("code", "signed")

    assert outcome() == "signed"
    wallet.run("key", "disable", "hot")
    assert outcome() == -32003
    wallet.run("key", "enable", "hot")
    wallet.run("policy", "set", input={"rules": [rule("ethereum.message")]})
    assert outcome() == -32003
    wallet.run("policy", "set", input={"rules": [rule("ethereum.transfer", clients=["app", "late"])]})
    late = server.client(wallet.run("client", "add", "late").text)
    assert outcome(late) == "signed"

    wallet.run("enclave", "rotate", "--new-passphrase-file", wallet.file("next", "another passphrase"))
    assert (outcome(), server.client().get("/healthcheck").status) == (-32603, 503)
    wallet.passphrase_file.write_text("another passphrase")
    assert (outcome(), server.client().get("/healthcheck").status) == ("signed", 200)

    renewed = server.client(wallet.run("client", "rotate", "late", "--grace", "1h").text)
    assert (outcome(late), outcome(renewed)) == ("signed", "signed")
    wallet.run("client", "revoke", "late")
    assert (outcome(late), outcome(renewed), outcome()) == (401, 401, "signed")
    wallet.run("client", "rotate", "app")
    assert outcome() == 401


class Identity:
    """A key and its certificate, in files. With no issuer it is an authority."""

    def __init__(self, wallet, name, issuer=None, usage=ExtendedKeyUsageOID.CLIENT_AUTH, days=1):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
        now, signer = datetime.datetime.now(datetime.UTC), issuer or self
        span = (now - datetime.timedelta(days=7), now + datetime.timedelta(days=days))
        builder = x509.CertificateBuilder(
            signer.name, self.name, self.key.public_key(), x509.random_serial_number(), *span
        )
        builder = builder.add_extension(x509.BasicConstraints(issuer is None, None), critical=True)
        if issuer:
            names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
            builder = builder.add_extension(names, critical=False)
            builder = builder.add_extension(x509.ExtendedKeyUsage([usage]), critical=False)
        pem, serial = serialization.Encoding.PEM, x509.random_serial_number()
        self.certificate = wallet.file(f"{serial}.pem", builder.sign(signer.key, hashes.SHA256()).public_bytes(pem))
        plain = (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        self.key_file = wallet.file(f"{serial}.key", self.key.private_bytes(pem, *plain))

    def context(self, identity=None):
        """What a client needs who trusts this authority."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.certificate)
        if identity:
            context.load_cert_chain(identity.certificate, identity.key_file)
        return context


@pytest.fixture
def authority(wallet):
    return Identity(wallet, "authority")


@pytest.fixture
def tls(wallet, authority):
    own = Identity(wallet, "signer", authority, ExtendedKeyUsageOID.SERVER_AUTH)
    return ("--tls-cert", own.certificate, "--tls-key", own.key_file)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_tls_is_of_version_1_2_or_later_with_authenticated_ciphers(serve, wallet, token, authority, tls):
    server = serve(wallet, *tls)
    assert server.url.startswith("https://")

    def attempt(version, ciphers="ALL"):
        context = authority.context()
        context.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        context.minimum_version = context.maximum_version = version
        return server.client(token, context).post("/", {**SIGN, "padding": "x" * 100_000}).json["result"]

    assert attempt(ssl.TLSVersion.TLSv1_3) == attempt(ssl.TLSVersion.TLSv1_2) == signed_by_peer(transfer())
    for weak in [(ssl.TLSVersion.TLSv1_1,), (ssl.TLSVersion.TLSv1_2, "ECDHE-ECDSA-AES128-SHA")]:
        with pytest.raises(OSError):
            attempt(*weak)
    assert server.client(tls=authority.context()).post("/", SIGN).status == 401


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=lambda each: each.name)
def test_a_wrong_certificate_gets_401_or_no_connection(serve, wallet, token, authority, tls, version):
    identities = {
        "good": Identity(wallet, "good", authority),
        "foreign": Identity(wallet, "good", Identity(wallet, "authority")),
        "expired": Identity(wallet, "good", authority, days=-1),
        "servers": Identity(wallet, "good", authority, ExtendedKeyUsageOID.SERVER_AUTH),
    }
    for name, identity in identities.items():
        wallet.run("client", "add", name, "--certificate", identity.certificate)
    wallet.run("policy", "set", input={"rules": [rule("ethereum.transfer", clients=["app", *identities])]})
    server = serve(wallet, *tls, "--client-ca", authority.certificate)

    def client(identity, token=None):
        context = authority.context(identity)
        context.maximum_version = version
        return server.client(token, context)

    good = client(identities.pop("good"))
    assert good.post("/", SIGN).json["result"] == signed_by_peer(transfer())
    for identity in [*identities.values(), None]:
        with pytest.raises(OSError):
            client(identity, token).post("/", SIGN)
    namesake = Identity(wallet, "good", authority)
    assert client(namesake).post("/", SIGN).status == 401
    assert client(namesake, token).post("/", SIGN).status == 200
    assert [each["client"] for each in wallet.json("journal", "list") if each["outcome"] == "signed"] == ["good", "app"]
    wallet.run("client", "revoke", "good")
    assert good.post("/", SIGN).status == 401


def test_options_that_cannot_work_are_named_before_a_passphrase_is_needed(server, wallet, authority, tls):
    local = ("--listen", "127.0.0.1:0")
    for code, words, *arguments in [
        (4, "--allow-plain-http", "--listen", "0.0.0.0:0"),
        (2, "host and a port", "--listen", "8545"),
        (2, "host and a port", "--listen", "127.0.0.1:65536"),
        (1, "in use", "--listen", f"127.0.0.1:{server.port}"),
        (2, "--chain-id", *local, "--chain-id", "0"),
        (2, "--tls-key", *local, *tls[:2]),
        (2, "--tls-cert", *local, "--client-ca", authority.certificate),
        (3, "do not match", *local, *tls[:2], "--tls-key", authority.key_file),
        (3, "no certificate", *local, *tls, "--client-ca", authority.key_file),
        (3, "http or https", *local, "--upstream", "ws://127.0.0.1:1"),
        (5, "passphrase", *local),
    ]:
        assert words in wallet.fails(code, "serve", *arguments, env={"COFFER_PASSPHRASE_FILE": None})
