"""The commands of the README and the manual give what the pages say, and all that they name exists."""

import re

import pytest

from support import REPOSITORY
from support.manual import MANUAL, run_as_written, steps
from support.postgres import Cluster, uri

PAGES = [*REPOSITORY.glob("*.md"), *MANUAL, *REPOSITORY.glob("Examples/**/README.md")]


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
    assert [name(page) for page in MANUAL if f"({name(page)})" not in readme] == []


@pytest.mark.parametrize("page", ["SECURITY.md", "docs/testing.md"])
def test_every_test_that_a_page_names_exists(page):
    tests = REPOSITORY / "Tests"
    names = re.findall(r"`([\w/]*test_\w+\.py|[A-Z]\w+(?:Tests|Conformance))`", (REPOSITORY / page).read_text())
    assert len(names) > 10
    suites = {path.stem for path in tests.rglob("*.swift")}
    assert [name for name in names if name not in suites and not (tests / "Integration" / name).exists()] == []


def test_the_page_on_testing_lists_every_fuzz_target():
    sources = "".join(path.read_text() for path in (REPOSITORY / "Tests" / "Fuzz" / "Targets").iterdir())
    section = (REPOSITORY / "docs" / "testing.md").read_text().partition("## Fuzzing")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `([\w-]+)` ", section, re.M)) == set(re.findall(r'static let name = "(.+)"', sources))


def test_the_page_on_commands_agrees_with_the_help(coffer):
    text, page = coffer.run("help").text, (REPOSITORY / "docs" / "commands.md").read_text()
    listed = set()
    for cell in re.findall(r"^\| (`.+?`) \|", page.partition("## The commands")[2].partition("\n## ")[0], re.M):
        # A group is named once, as in `key new`, `import`.
        first, *others = re.findall(r"`(.+?)`", cell)
        listed |= {first, *(" ".join([*first.split()[:-1], other]) for other in others)}
    assert listed == set(re.findall(r"^  ([a-z][a-z0-9 -]*?)  +[A-Z]", text, re.M))
    assert set(re.findall(r"^\| `(--[a-z-]+)", page, re.M)) == set(re.findall(r"^  (--[a-z-]+)", text, re.M))
