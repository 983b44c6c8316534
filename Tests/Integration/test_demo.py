"""`make demo`, and the command as it is installed and packaged."""

import os
import re
import shutil
import subprocess

import pbk
import pytest
from embit.psbt import PSBT

from support import BINARY, REPOSITORY, Coffer, require, vector

SCRIPTS = REPOSITORY / "scripts"


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def assert_signs_on_both_chains(binary, scratch):
    scratch.mkdir()
    lines = output_of(SCRIPTS / "demo", binary, env={"PATH": "/usr/bin:/bin", "TMPDIR": str(scratch)}).splitlines()
    assert list(scratch.iterdir()) == []

    spent = PSBT.from_string(re.search("^psbt=(.*)", (SCRIPTS / "demo").read_text(), re.MULTILINE)[1]).inputs[0].utxo
    signed = lines[lines.index("$ coffer btc sign payment.psbt --key savings --extract") + 1]
    flags = pbk.ScriptVerificationFlags.P2SH | pbk.ScriptVerificationFlags.WITNESS
    script = pbk.ScriptPubkey(spent.script_pubkey.data)
    assert script.verify(spent.value, pbk.Transaction(bytes.fromhex(signed)), None, 0, flags)
    return lines


def test_the_demo_prints_the_eip_155_example_and_a_spend_that_bitcoin_core_accepts(tmp_path):
    assert vector("ethereum/eip155.json")["signed"] in assert_signs_on_both_chains(BINARY, tmp_path / "scratch")


def test_the_demo_fails_when_the_bytes_differ(tmp_path):
    demo = tmp_path / "demo"
    demo.write_text((SCRIPTS / "demo").read_text().replace('"nonce": 9', '"nonce": 10'))
    result = subprocess.run(["bash", demo, BINARY], capture_output=True, text=True)
    assert result.returncode == 1
    assert "differs from the signed transaction of EIP-155" in result.stderr


def test_install_puts_the_command_its_manual_and_its_completions_under_the_prefix(coffer, tmp_path):
    prefix = tmp_path / "a prefix"
    output_of(SCRIPTS / "install", BINARY, prefix, umask=0o077)
    assert {
        str(path.relative_to(prefix)): path.stat().st_mode & 0o777 for path in prefix.rglob("*") if path.is_file()
    } == {
        "bin/coffer": 0o755,
        "share/man/man1/coffer.1": 0o644,
        "share/bash-completion/completions/coffer": 0o644,
        "share/zsh/site-functions/_coffer": 0o644,
        "share/fish/vendor_completions.d/coffer.fish": 0o644,
        "lib/systemd/system/coffer.service": 0o644,
        "share/doc/coffer/alerts.yml": 0o644,
        "share/doc/coffer/copyright": 0o644,
    }
    assert (
        Coffer(tmp_path, prefix / "bin/coffer").run("manual").stdout
        == (prefix / "share/man/man1/coffer.1").read_bytes()
    )


def test_the_command_binds_its_symbols_at_start():
    assert re.search(r"\(FLAGS.*NOW", output_of("readelf", "--dynamic", BINARY))


@pytest.fixture
def packages(tmp_path):
    require(shutil.which("dpkg-shlibdeps"), "dpkg-dev is not installed")
    require("libswiftCore" not in output_of("objdump", "-p", BINARY), "the binary is not that of `make build`")
    return output_of(SCRIPTS / "package", BINARY, tmp_path / "dist").splitlines()


def test_the_tarball_and_the_deb_sign_with_only_the_libraries_that_they_declare(packages, tmp_path):
    tarball, deb = packages
    output_of("tar", "--extract", "--file", tarball, "--directory", tmp_path)
    output_of("dpkg-deb", "--extract", deb, tmp_path / "deb")
    (tree,) = tmp_path.glob("coffer-*")
    depends = output_of("dpkg-deb", "--field", deb, "Depends").strip().split(", ")
    assert (tree / "share/doc/coffer/dependencies").read_text().splitlines() == depends
    assert (tmp_path / "deb/usr/share/man/man1/coffer.1.gz").is_file()

    names = [entry.split()[0] + ":" + output_of("dpkg", "--print-architecture").strip() for entry in depends]
    declared = {os.path.basename(path) for path in output_of("dpkg-query", "--listfiles", *names).splitlines()}
    for number, binary in enumerate([tree / "bin/coffer", tmp_path / "deb/usr/bin/coffer"]):
        needed = set(re.findall(r"NEEDED +(\S+)", output_of("objdump", "-p", binary)))
        assert "libc.so.6" in needed
        assert needed <= declared
        assert_signs_on_both_chains(binary, tmp_path / f"scratch-{number}")
