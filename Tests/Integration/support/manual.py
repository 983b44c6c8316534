"""Reads the manual's pages, and runs their commands as a reader would type them."""

import re
import subprocess
import sys
from pathlib import Path

from support.command import BINARY, TIMEOUT_SECONDS
from support.inputs import REPOSITORY

MANUAL = sorted(REPOSITORY.glob("docs/**/*.md"))
SEPARATOR = "<<next command>>"
SECRET_FILES = ["*passphrase", "password*", "*.token", "recovery*", "key.txt", "keys.csv", "words.txt", "extra.txt"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def steps(page, language="console"):
    """Each `$ command` of the page's console blocks, with the lines shown after it."""
    found = []
    for block in blocks(page, language):
        lines = iter(block.splitlines())
        for line in lines:
            if not line.startswith("$ "):
                found[-1][1].append(line)
                continue
            command = line[2:]
            while command.endswith("\\"):
                command += "\n" + next(lines)
            if document := re.search(r"<< ?'?(\w+)'?", command):
                while command.splitlines()[-1] != document[1]:
                    command += "\n" + next(lines)
            found.append((command, []))
    return found


def matches(shown, output):
    """`…` stands for anything. A page may leave out a remark, but not an error."""

    def is_remark(line):
        return line.startswith("coffer: ") and not line.startswith("coffer: error")

    pattern = re.escape("\n".join(shown)).replace("\\\n…\\\n", "(\n.*)?\n").replace("…", ".*")
    lines = output.splitlines()
    forms = (lines, [line for line in lines if not is_remark(line)])
    if "coffer: error" in output and "coffer: error" not in "".join(shown):
        return False
    return any(re.fullmatch(pattern, "\n".join(form), re.S) for form in forms)


def run_as_written(coffer, commands):
    """The commands start in the home folder, which stands for a checkout, and `python3` has the tests' packages."""
    (coffer.home / "Examples").symlink_to(REPOSITORY / "Examples")
    script = "".join(f"{command}\necho '{SEPARATOR}'\n" for command, _ in commands)
    path = f"{BINARY.parent}:{Path(sys.executable).parent}:{coffer.env['PATH']}"
    environment = coffer.environment({"PATH": path, "TMPDIR": str(coffer.home)})
    with (coffer.home.parent / f"{coffer.home.name}.log").open("w+") as log:
        command = ["bash", "-c", f"trap 'kill $(jobs -p) 2>/dev/null' EXIT\n{script}"]
        options = {"cwd": coffer.home, "env": environment, "timeout": TIMEOUT_SECONDS, "umask": 0o022}
        subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True, check=False, **options
        )
        log.seek(0)
        outputs = log.read().split(SEPARATOR + "\n")[:-1]
    for (command, shown), output in zip(commands, outputs, strict=True):
        assert matches(shown, output), f"$ {command}\n{output}"
    folders = [coffer.home, *coffer.home.glob("tmp.*")]
    secrets = [path for folder in folders for pattern in SECRET_FILES for path in folder.glob(pattern)]
    assert [path.name for path in secrets if path.stat().st_mode & 0o077] == []
