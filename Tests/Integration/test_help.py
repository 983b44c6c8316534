"""Help, the man page, and completions in the real shells."""

import re
import shlex
import shutil
import subprocess

import pytest

from support import Coffer, Terminal, require


@pytest.fixture
def commands(coffer):
    names = re.findall(r"^  ([a-z][a-z0-9 -]*?)  +[A-Z]", coffer.run("--help").text, re.MULTILINE)
    assert {"init", "key new", "journal verify", "completions"} <= set(names)
    return names


@pytest.fixture
def script(coffer, shell):
    require(shutil.which(shell), f"{shell} is not installed")
    coffer.file("only-file.json", "")
    return coffer.file("completions/_coffer", coffer.run("completions", shell).stdout)


def test_every_command_and_group_has_help_with_an_example_and_needs_no_wallet(coffer, commands):
    for name in {*commands, *(name.split()[0] for name in commands)}:
        text = coffer.run(*name.split(), "--help").text
        assert f"coffer {name}" in text.partition("Example:")[2]
    assert list(coffer.home.iterdir()) == []


def test_the_man_page_renders_without_warnings_and_has_every_command(coffer, commands):
    require(shutil.which("groff"), "groff is not installed")
    groff = ["groff", "-man", "-Tutf8", "-ww", "-P-cbou", "-rLL=200n"]
    page = subprocess.run(groff, input=coffer.run("manual").text, capture_output=True, text=True, check=True)
    assert page.stderr == ""
    for text in [*(f"coffer {name} " for name in commands), "--recovery-out PATH", "COFFER_WALLET", "7 (damaged)"]:
        assert text in page.stdout


def test_the_version_names_the_back_ends(coffer):
    version = coffer.json("--version")
    assert coffer.run("--version").lines[0] == f"coffer {version['version']}"
    assert "software" in version["enclaves"]
    assert "sqlite" in version["keychains"]


COMPLETIONS = {
    "coffer enc": "coffer enclave",
    "coffer --json key dis": "coffer --json key disable",
    "coffer key new hot --exp": "coffer key new hot --exportable",
    "coffer init --kdf-cost l": "coffer init --kdf-cost low",
    "coffer init --kdf-cost=l": "coffer init --kdf-cost=low",
    "coffer completions z": "coffer completions zsh",
    "coffer key import hot only": "coffer key import hot only-file.json",
    "coffer status --passphrase-file only": "coffer status --passphrase-file only-file.json",
    "coffer status only": "coffer status only",
}


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_tab_completes_commands_options_choices_and_files(coffer, shell, script):
    options, set_up = {
        "bash": (["--norc"], f"source {shlex.quote(str(script))}"),
        "zsh": (["-f"], f"fpath+=({shlex.quote(str(script.parent))}); autoload compinit; compinit -u -D"),
    }[shell]
    with Terminal(Coffer(coffer.home, binary=shell), *options, "-i", env={"PS1": "ready> "}) as terminal:
        terminal.answer("ready> ", f'{set_up}; coffer() {{ echo "[coffer $*]"; }}; echo set-$((1 + 1))\n')
        terminal.wait_for("set-2")
        for typed, completed in COMPLETIONS.items():
            terminal.answer("ready> ", typed + "\t\n")
            terminal.wait_for("[coffer ")
            terminal.wait_for("]")
            assert f"[{completed}]" in terminal.screen


@pytest.mark.parametrize("shell", ["fish"])
def test_fish_offers_commands_options_choices_and_files(coffer, shell, script):
    fish = Coffer(coffer.home, binary=shell)
    for typed, completed in COMPLETIONS.items():
        offers = fish.run("--no-config", "-c", "source $argv[1]; complete -C $argv[2]", script, typed).lines
        assert [offer.split("\t")[0] for offer in offers] == ([] if typed == completed else completed.split()[-1:])
