"""Each example runs. The Swift ones are built as a stranger's package, which names Coffer by a git URL."""

import json
import os
import shutil
import subprocess
import sys

from eth_account import Account

from support import BINARY, REPOSITORY, Coffer
from support.manual import MANUAL, blocks, run_as_written, steps

EXAMPLES = REPOSITORY / "Examples"
GUIDE = REPOSITORY / "docs" / "guides" / "swift.md"
# What the manual's snippets take as given.
SNIPPET = """
func snippet{number}(
    wallet: Wallet, transaction: EthereumTransaction, base64: String, credentials: Credentials
) async throws {{
    do {{
{code}
    }}
}}
"""


def run(*command, **options):
    environment = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_payout_day_stops_at_the_policys_limits_pays_a_retry_once_and_speeds_up_what_is_stuck():
    lines = run(sys.executable, EXAMPLES / "payout-day" / "run.py").splitlines()
    assert [line.split(": ")[1].split()[0] for line in lines[:5]] == ["paid", "paid", "refused", "paid", "refused"]
    assert lines[5].split()[-1] == lines[0].split()[-1]
    assert "base fee" in lines[6]
    assert lines[8] == "the payee has 4.75 ether"


def test_two_of_three_sign_a_spend_whose_change_is_proven():
    output = run(sys.executable, EXAMPLES / "two-of-three" / "run.py")
    assert "pays 0.0025 btc" in output
    assert "proven change" in output
    assert "ready to broadcast: 02000000" in output


def snippets():
    found = [code for page in [REPOSITORY / "README.md", *MANUAL] if page != GUIDE for code in blocks(page, "swift")]
    # A snippet that awaits nothing is compiled outside any asynchronous function, as its reader would have it.
    functions = [
        SNIPPET.replace(" async", " async" * ("await" in code)).format(
            number=number, code=code.replace("import Coffer\n", "")
        )
        for number, code in enumerate(found)
        if "@Test" not in code and ".package(" not in code
    ]
    assert len(functions) >= 5
    return "import Coffer\nstruct Credentials: Codable {}\n" + "".join(functions)


def test_a_package_that_names_coffer_by_url_signs_on_both_chains_and_runs_the_guide(tmp_path, wallet):
    origin, package = tmp_path / "coffer", tmp_path / "Swift"
    for folder in ("Sources", "Tests", "Benchmarks"):
        if (REPOSITORY / folder).exists():
            shutil.copytree(REPOSITORY / folder, origin / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(REPOSITORY / "Package.swift", origin)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-C", origin)
    for words in (("init",), ("add", "."), ("commit", "-m", "Release"), ("tag", "1.0.0")):
        run(*git, *words)
    shutil.copytree(EXAMPLES / "Swift", package, ignore=shutil.ignore_patterns(".build"))
    shutil.copytree(EXAMPLES / "fixtures", tmp_path / "fixtures")
    manifest = (package / "Package.swift").read_text()
    by_url = manifest.replace('name: "coffer", path: "../.."', f'url: "{origin.as_uri()}", from: "1.0.0"')
    assert by_url != manifest
    # The guide's program joins this package, with the target that the guide gives it, so that Coffer is built once.
    guide_manifest, guide_program = blocks(GUIDE, "swift")
    targets = guide_manifest.partition("targets: ")[2].splitlines()[0]
    (package / "Package.swift").write_text(f"{by_url}package.targets += {targets}\n")
    (package / "Sources" / "Payouts").mkdir()
    (package / "Sources" / "Payouts" / "main.swift").write_text(guide_program)
    (package / "Tests" / "FixtureTests" / "Snippets.swift").write_text(snippets())

    output = run("swift", "test", "-debug-info-format", "none", "--cache-path", tmp_path / "cache", cwd=package)
    assert "with 5 test cases passed" in output
    programs = package / ".build" / "debug"

    ethereum, _, bitcoin = run(programs / "SignOnBothChains").splitlines()
    example = json.loads((EXAMPLES / "fixtures" / "ethereum.json").read_text())[0]
    assert (
        ethereum
        == "Ethereum: " + Account.sign_transaction(example["input"], example["key"]).raw_transaction.to_0x_hex()
    )
    assert bitcoin.removeprefix("Bitcoin: ") in (REPOSITORY / "docs" / "bitcoin.md").read_text().splitlines()
    assert run(programs / "SealAValue", wallet.passphrase_file, tmp_path / "key").endswith("the token of payments\n")
    assert run(programs / "AppleExchange") == "server reads: What is my balance?\ndevice reads: 1.5 ether\n"

    reader = Coffer(tmp_path / "reader")
    (reader.home / ".build").symlink_to(package / ".build")
    run_as_written(reader, steps(GUIDE, "console swift"))
