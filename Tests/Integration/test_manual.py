"""The commands of the README and the manual give what the pages say, and their links lead somewhere."""

import re
import subprocess

import pytest

from support import BINARY, REPOSITORY
from support.command import TIMEOUT_SECONDS
from support.postgres import Cluster, uri

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("Examples/**/README.md")]
SEPARATOR = "<<next command>>"
SECRET_FILES = ["*passphrase", "password*", "*.token", "recovery*", "key.txt", "keys.csv", "words.txt", "extra.txt"]


def steps(page, language="console"):
    """Each `$ command` of the page's console blocks, with the lines shown after it."""
    found = []
    for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M):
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


def name(page):
    return str(page.relative_to(REPOSITORY))


@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if steps(page)], ids=name)
def test_the_commands_of_a_page_run_as_written(coffer, page):
    run_as_written(coffer, steps(page))


def test_the_runbooks_drill_on_postgresql_runs_as_written(coffer, request):
    database = Cluster()
    request.addfinalizer(database.close)
    coffer.env["DATABASE"] = uri(database)
    drill = steps(REPOSITORY / "docs" / "runbook.md", "console postgres")
    assert len(drill) > 5
    run_as_written(coffer, drill)


def run_as_written(coffer, commands):
    script = "".join(f"{command}\necho '{SEPARATOR}'\n" for command, _ in commands)
    path = f"{BINARY.parent}:{coffer.env['PATH']}"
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
    secrets = [path for pattern in SECRET_FILES for path in coffer.home.glob(pattern)]
    assert [path.name for path in secrets if path.stat().st_mode & 0o077] == []


def anchors(page):
    return {
        re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-")
        for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)
    }


@pytest.mark.parametrize("page", sorted(PAGES), ids=name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert [name(page) for page in REPOSITORY.glob("docs/*.md") if f"({name(page)})" not in readme] == []
