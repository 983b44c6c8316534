"""A session is only lent: code that would keep it, or read its key, does not compile."""

import os
import subprocess

import pytest

from support import BINARY, REPOSITORY

# The closure's parameter is annotated, since Swift 6.3.1 crashes on an escaping capture of one whose type is inferred.
PROGRAM = """
import Coffer

final class Box {{
    var session: SigningSession?
    var later: (() -> Void)?
}}

func use(_ wallet: Wallet, _ box: Box, _ transaction: EthereumTransaction) throws {{
    _ = try wallet.withSigningSession(for: "hot") {{ (session: borrowing SigningSession) in
        {body}
    }}
}}
"""


def compile_errors(tmp_path, body):
    source = tmp_path / "user.swift"
    source.write_text(PROGRAM.format(body=body))
    maps = [*REPOSITORY.glob("Sources/C/*/module.modulemap"), *REPOSITORY.glob("Sources/C/*/include/module.modulemap")]
    includes = [f"-I{path.parent}" for path in maps]
    for package in ("glib-2.0", "libpq", "p11-kit-1"):
        flags = subprocess.run(["pkg-config", "--cflags-only-I", package], capture_output=True, text=True, check=False)
        includes += flags.stdout.split()
    command = ["swiftc", "-swift-version", "6", "-emit-sil", "-o", os.devnull, f"-I{BINARY.parent / 'Modules'}"]
    result = subprocess.run([*command, *includes, source], capture_output=True, text=True, check=False)
    errors = [
        line.split("error: ")[1]
        for line in result.stderr.splitlines()
        if line.startswith(str(source)) and "error: " in line
    ]
    assert (result.returncode == 0) == (errors == []), result.stderr
    return errors


def test_using_a_session_compiles(tmp_path):
    assert compile_errors(tmp_path, "try session.sign(transaction)") == []


@pytest.mark.parametrize(
    ("body", "diagnostic"),
    [
        ("return session", "Copyable"),
        ("box.session = session", "consum"),
        ("box.later = { _ = session.key }", "escaping closure"),
        ("_ = Task { _ = session.key }", "closure"),
        ("session.context", "inaccessible"),
    ],
    ids=["returned", "stored", "captured", "sent to a task", "looked into"],
)
def test_a_session_cannot_be_kept(tmp_path, body, diagnostic):
    errors = compile_errors(tmp_path, body)
    assert any(diagnostic in error for error in errors), errors
