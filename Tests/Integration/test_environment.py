"""A machine that is short of memory or descriptors, read-only, busy, or wrong about the time; and a crash on it."""

import contextlib
import hashlib
import itertools
import os
import re
import resource
import shutil
import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import bitcoin
from support.ethereum import ADDRESS, hd_account, signed_by_peer, transfer
from support.node import hash_of
from support.resources import confined
from support.sample_wallet import SIGN, assert_signs, filled
from support.server import call, eventually, grant, rule
from support.shim import shim

HOUR = 3600
FEE = 21000 * 30 * 10**9
NO_MEMFD_SECRET = shim(visible=1)
RESTORED = ("--wallet", "restored", "--kdf-cost", "low")
COMMANDS = [
    (*SIGN, "transaction.json"),
    ("btc", "sign", "spend.psbt", "--key", "coins"),
    ("eth", "address", "seed", "--index", "3"),
    ("key", "list"),
    ("key", "import", "new", "new.txt"),
    ("key", "import", "--batch", "keys.csv"),
    ("key", "new", "many", "--count", "100"),
    ("key", "delete", "old", "--confirm", "old"),
    ("enclave", "rotate"),
    ("recover", "--recovery-file", "recovery.pem"),
    ("backup", "new-backup.json"),
    ("verify",),
    ("restore", "backup.json", "--recovery-file", "recovery.pem", *RESTORED),
    ("init", "--recovery-out", "new.pem", *RESTORED),
]


@pytest.fixture
def wallet(wallet):
    return filled(wallet)


@pytest.fixture
def stocked(wallet):
    """A wallet with all that COMMANDS need."""
    wallet.import_key("coins", bitcoin.WORDS)
    wallet.new_key("old")
    wallet.run("key", "disable", "old")
    wallet.run("backup", "backup.json")
    wallet.file("transaction.json", transfer())
    wallet.file("spend.psbt", bitcoin.payment(bitcoin.plain()).binary())
    wallet.file("new.txt", f"{1:064x}")
    wallet.file("keys.csv", "name,key\n" + "".join(f"row-{n},{n:064x}\n" for n in range(1, 101)))
    return wallet


def payment(nonce):
    return call("eth_signTransaction", transfer(nonce=nonce) | {"from": ADDRESS})


def test_a_long_job_is_done_on_one_thread_when_no_other_can_start(stocked):
    # A new thread's stack would not fit in the address space.
    options = confined(**{"stack": 2 << 30, "as": 3 << 29})
    assert len(stocked.json("key", "new", "many", "--count", "100", **options)) == 100


def fails_until_it_works(wallet, command, limits, hint, **options):
    """Runs under each limit in turn, each time from the same start. Returns how many runs failed."""
    saved = shutil.copytree(wallet.home, wallet.home.with_name("saved"))
    for failures, limit in enumerate(limits):
        result = wallet.run(*command, code=None, **confined(**limit), **options)
        assert wallet.json("verify", env=shim())["keys"] >= 3
        if result.code == 0:
            return failures
        assert (result.code, result.stdout) == (1, b""), (limit, result.stderr)
        assert re.search(f"hint: .*{hint}", result.stderr), (limit, result.stderr)
        shutil.rmtree(wallet.home)
        shutil.copytree(saved, wallet.home)
    raise AssertionError(f"it never worked: {result.stderr}")


@pytest.mark.parametrize("env", [shim(), NO_MEMFD_SECRET], ids=["memfd_secret", "mlock"])
@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_too_little_locked_memory_is_named_and_nothing_is_lost(stocked, command, env):
    limits = [{"memlock": kibibytes << 10} for kibibytes in (0, 4, *range(16, 513, 16))]
    assert fails_until_it_works(stocked, command, limits, "ulimit -l", env=env) >= 2


def test_a_service_out_of_locked_memory_signs_rightly_or_not_at_all(wallet, serve):
    token = grant(wallet, rule("ethereum.transfer"), rule("keys.create", keys=["made-*"]))
    server = serve(wallet, **confined(memlock=16 << 10))

    def ask(nonce):
        app = server.client(token)
        assert app.post("/v1/keys", {"name": f"made-{nonce}", "hd": True}).status in (200, 201, 503)
        reply = app.rpc(payment(nonce))
        assert reply.get("result") == signed_by_peer(transfer(nonce=nonce)) or "lock" in reply["error"]["message"]

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(ask, range(48)))
    assert server.client(token).rpc(payment(0))["result"] == signed_by_peer(transfer())
    wallet.run("verify")


def test_without_memfd_secret_the_pages_are_locked_and_kept_out_of_dumps_and_children(wallet, serve):
    token = grant(wallet, rule("ethereum.transfer"))
    server = serve(wallet, env=NO_MEMFD_SECRET, **confined())
    assert server.client(token).rpc(payment(0))["result"] == signed_by_peer(transfer())
    mappings = Path(f"/proc/{server.process.pid}/smaps").read_text()
    assert "secretmem" not in mappings
    locked = [set(line.split()) for line in re.findall("VmFlags:.* lo .*", mappings)]
    assert locked and all({"dd", "dc"} <= flags for flags in locked)


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_too_few_descriptors_are_named_and_nothing_is_lost(stocked, command):
    # With no descriptor beside the three streams, the system cannot load the program.
    limits = [{"nofile": count} for count in range(4, 64)]
    assert fails_until_it_works(stocked, command, limits, "open files", env=shim()) >= 2


def test_a_tpm_is_used_with_as_few_descriptors_as_it_takes(make_wallet, tpm):
    wallet = filled(make_wallet("--enclave", tpm.spec))
    for count in range(4, 64):
        result = wallet.run(*SIGN, input=transfer(), code=None, **confined(nofile=count))
        if result.code == 0:
            break
        assert result.code in (1, 5) and "coffer: hint: " in result.stderr, (count, result.stderr)
    assert result.text == signed_by_peer(transfer())


def test_a_service_starts_only_with_enough_descriptors_to_serve(wallet, serve):
    token = grant(wallet, rule("ethereum.transfer"))
    for count in (*range(4, 24), 255):
        with pytest.raises(AssertionError, match="hint: .*open files"):
            serve(wallet, **confined(nofile=count))
    server = serve(wallet, **confined(nofile=256))
    with ThreadPoolExecutor(64) as pool:
        replies = list(pool.map(lambda nonce: server.client(token).rpc(payment(nonce)), range(100)))
    assert all("result" in reply for reply in replies)


def test_a_service_that_runs_out_of_descriptors_goes_on_once_it_has_them_again(wallet, serve):
    token = grant(wallet, rule("ethereum.transfer"))
    server = serve(wallet)
    app, pid = server.client(token), server.process.pid
    assert app.get("/upcheck").status == 200
    most = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (8, most[1]))
    waiting = server.client(token)
    waiting.connection.connect()
    assert "open files" in str(app.rpc(payment(0))["error"])

    resource.prlimit(pid, resource.RLIMIT_NOFILE, most)
    for nonce, client in enumerate([app, waiting, server.client(token)]):
        assert client.rpc(payment(nonce))["result"] == signed_by_peer(transfer(nonce=nonce))
    assert len([entry for entry in wallet.json("journal", "list") if entry["outcome"] == "signed"]) == 3


@pytest.mark.parametrize("read_only", ["the folder", "its files", "both"])
def test_a_read_only_wallet_signs_nothing_and_is_neither_changed_nor_called_damaged(stocked, read_only):
    def contents():
        return [path.read_bytes() for path in sorted(stocked.path.glob("*.sqlite"))]

    before = contents()
    for path in stocked.path.iterdir() if read_only != "the folder" else ():
        path.chmod(0o400)
    stocked.path.chmod(0o700 if read_only == "its files" else 0o500)
    for command in COMMANDS[:-2]:
        result = stocked.run(*command, code=None, **confined())
        if result.code or command not in [("key", "list"), ("verify",)]:
            assert (result.code, result.stdout) == (1, b""), (command, result.stderr)
            assert re.search("hint: .*(can write|mode)", result.stderr), (command, result.stderr)
    assert contents() == before

    stocked.path.chmod(0o700)
    for path in stocked.path.iterdir():
        path.chmod(0o600)
    assert stocked.run(*COMMANDS[0], **confined()).text == signed_by_peer(transfer())
    stocked.run("verify")


class Clock:
    """The wall clock of the processes that are given `env`."""

    def __init__(self, wallet):
        self.path = wallet.file("clock", "")
        self.env = shim(clock=self.path)
        self.set(0)

    def set(self, hours_off):
        os.utime(self.path, (0, hours_off * HOUR))


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
@pytest.mark.parametrize("hours_off", [-24 * 365 * 70, -48, 25, 24 * 365])
def test_a_wrong_clock_reopens_no_limit_and_hides_no_entry(wallet, serve, hours_off, restarts):
    """The limit has room for two payments a day."""
    token = grant(wallet, rule("ethereum.transfer", limit={"amount": 2 * (FEE + 1), "per": "24h"}))
    wallet.run("client", "rotate", "app", "--grace", "1h")
    clock, nonces = Clock(wallet), itertools.count()
    server = serve(wallet, env=clock.env)
    for hours, payments in [(0, 1), (hours_off, 1), (hours_off, 0), (0, 0)]:
        clock.set(hours)
        wallet.run("eth", "sign", "--key", "hot", input=transfer(), env=clock.env)
        if restarts:
            server.close()
            server = serve(wallet, env=clock.env)
        reply = server.client(token).rpc(payment(next(nonces)))
        assert "result" in reply if payments else reply["error"]["code"] == -32003, hours
    assert wallet.json("policy", "usage")[0]["remaining"] == "0"
    assert sum(entry["outcome"] == "signed" for entry in wallet.json("journal", "list", "--since", "1h")) == 6
    wallet.run("journal", "verify")


def after_a_restart_of_the_machine(wallet):
    """What the machine knows of its uptime is then of no use, so only the wall clock tells the time that has passed."""
    (wallet.path / "journal.pin").unlink()


def test_doctor_shows_a_clock_that_ran_ahead_and_repin_sets_it_right(wallet, serve):
    token = grant(wallet, rule("ethereum.transfer", limit={"amount": FEE + 1, "per": "24h"}))

    def finding():
        return next(each for each in wallet.json("doctor")["findings"] if each["topic"] == "clock")

    assert finding()["level"] == "fine"
    clock = Clock(wallet)
    clock.set(24 * 365)
    after_a_restart_of_the_machine(wallet)
    assert "result" in serve(wallet, env=clock.env).client(token).rpc(payment(0))
    assert finding()["level"] == "warning" and "has run ahead" in finding()["message"]
    wallet.run("repin", "--clock")
    assert finding()["level"] == "fine"
    entry = wallet.json("journal", "list")[-1]
    assert entry["action"] == "journal.clock" and abs(entry["aheadSeconds"] - 24 * 365 * HOUR) < 60
    assert wallet.json("policy", "usage")[0]["remaining"] == "0"


def test_a_token_whose_grace_has_ended_does_not_come_back_with_the_clock(wallet, serve):
    old, clock = grant(wallet, rule("ethereum.transfer")), Clock(wallet)
    new = wallet.run("client", "rotate", "app", "--grace", "1h").text
    clock.set(2)
    after_a_restart_of_the_machine(wallet)
    server = serve(wallet, env=clock.env)
    assert "result" in server.client(new).rpc(payment(1))
    clock.set(-2)
    for each in (server, serve(wallet, env=clock.env)):
        assert each.client(old).post("/", payment(2)).status == 401


def test_a_journal_that_was_cut_short_between_runs_stops_signing_until_it_is_repinned(wallet):
    sign = ("eth", "sign", "--key", "hot")
    wallet.run(*sign, input=transfer())
    with contextlib.closing(sqlite3.connect(wallet.path / "journal.sqlite")) as journal, journal:
        journal.execute("DELETE FROM entry WHERE sequence = (SELECT max(sequence) FROM entry)")
    assert "coffer repin" in wallet.fails(7, *sign, input=transfer())
    for verify in (["verify"], ["journal", "verify"]):
        assert wallet.run(*verify, code=None).code == 7
    wallet.run("repin", "--journal")
    wallet.run(*sign, input=transfer())
    assert [entry["action"] for entry in wallet.json("journal", "list")[-2:]] == ["journal.repin", "eth.sign"]
    wallet.run("verify")


def test_many_commands_beside_a_busy_service_all_work(wallet, serve):
    token = grant(wallet, rule("ethereum.transfer"))
    server, nonces, is_over, received = serve(wallet), itertools.count(1), threading.Event(), []

    def pay():
        app = server.client(token)
        while not is_over.wait(0.01):
            received.append(hash_of(app.result("eth_signTransaction", *payment(next(nonces))["params"])))

    def chores(number):
        name, secret = f"key-{number}", f"{number:064x}"
        wallet.import_key(name, secret)
        assert wallet.run("eth", "sign", "--key", name, input=transfer()).text == signed_by_peer(transfer(), secret)
        assert wallet.run("eth", "address", "seed", "--index", number).text == hd_account(number).address
        wallet.run("client", "add", name)
        wallet.run("key", "rotate", name)
        wallet.run("key", "disable", f"{name}@1")
        wallet.run("key", "delete", f"{name}@1", "--confirm", f"{name}@1", "--no-backup")
        wallet.run("backup", f"{name}.json")
        wallet.run("verify", "--backup", f"{name}.json", "--recovery-file", wallet.recovery_file)
        wallet.run("verify")
        return wallet.run("btc", "address", "seed", "--next").text

    def rotations():
        for _ in range(5):
            wallet.run("enclave", "rotate")

    with ThreadPoolExecutor(21) as pool:
        others = [pool.submit(job) for job in [pay] * 4 + [rotations]]
        try:
            eventually(lambda: received)
            assert len(set(pool.map(chores, range(1, 17)))) == 16
        finally:
            is_over.set()
        for job in others:
            job.result()
    assert wallet.json("verify")["keys"] == 2 + 16
    assert len(wallet.json("client", "list")) == 1 + 16
    assert sorted(entry["hash"] for entry in wallet.json("journal", "list", "--client", "app")) == sorted(received)
    assert_signs(wallet)


class TestACrashInsideASession:
    SECRET = hashlib.sha256(b"crash").digest()
    # The first bytes of the key, as a register shows them.
    PIECE = SECRET[7::-1].hex().encode()

    @pytest.fixture
    def crash(self, wallet, serve):
        """Crashes the command or the service. Returns all that it printed, and whether the kernel dumped its core."""
        request = transfer() | {"from": wallet.import_key("secret", self.SECRET.hex())["ethereumAddress"]}
        token = grant(wallet, rule("ethereum.transfer", keys=["secret"]))
        tracer = Path(shutil.which("swift")).resolve().parents[1] / "libexec/swift/linux/swift-backtrace"
        backtrace = {"SWIFT_BACKTRACE": f"enable=yes,interactive=no,symbolicate=off,swift-backtrace={tracer}"}
        cores = confined(core=resource.getrlimit(resource.RLIMIT_CORE)[1])

        def crash(kind, is_service=False, **settings):
            options = {"env": shim(crash=int(kind), **settings) | backtrace, **cores}
            if is_service:
                server = serve(wallet, **options)
                with pytest.raises(ConnectionError):
                    server.client(token).rpc(call("eth_signTransaction", request))
                process, logged = server.process, server.log_path
            else:
                logged = wallet.file("errors", "")
                with logged.open("wb") as log:
                    process = wallet.start("eth", "sign", wallet.file("request", request), stderr=log, **options)
            end = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            assert end.si_status == kind
            return process.communicate()[0] + logged.read_bytes(), end.si_code == os.CLD_DUMPED

        return crash

    @pytest.mark.parametrize("is_service", [False, True], ids=["command", "service"])
    @pytest.mark.parametrize("kind", [signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGBUS, signal.SIGQUIT])
    def test_prints_no_secret_and_leaves_no_core(self, wallet, crash, kind, is_service):
        printed, has_dumped = crash(kind, is_service)
        assert not re.search(rb"[0-9a-f]{12}", printed)
        assert not has_dumped and not list(wallet.home.glob("core*"))
        assert_signs(wallet)

    def test_would_print_the_key_and_dump_without_the_hardening(self, crash):
        printed, has_dumped = crash(signal.SIGSEGV, unhardened=1)
        assert self.PIECE in printed
        dumps_here = Path("/proc/sys/kernel/core_pattern").read_text().startswith("core")
        assert has_dumped or not (dumps_here and resource.getrlimit(resource.RLIMIT_CORE)[1])
