"""A PostgreSQL cluster of one test's own, which it may crash, follow and roll back."""

import contextlib
import os
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import tempfile
import threading
from pathlib import Path

from support.inputs import REPOSITORY, require
from support.server import eventually

SCRIPT = REPOSITORY / "scripts" / "postgres-cluster"
PASSWORD = "open-sesame"


class Cluster:
    def __init__(self, primary=None):
        require(subprocess.run([SCRIPT, "--installed"], check=False).returncode == 0, "PostgreSQL is not installed")
        self.folder = Path(tempfile.mkdtemp(prefix="coffer-pg-"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.do(*(("follow", self.port, primary.folder) if primary else ("create", self.port)))

    def do(self, *words):
        result = subprocess.run([SCRIPT, self.folder, *map(str, words)], capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def sql(self, *statements):
        return self.do("sql", *statements)

    def set(self, name, value):
        self.sql(f"ALTER SYSTEM SET {name} = '{value}'", "SELECT pg_reload_conf()")

    def close(self):
        self.do("stop")
        shutil.rmtree(self.folder)


class Pooler:
    """pgbouncer before a cluster. It gives each transaction the server connection that has waited longest."""

    def __init__(self, cluster, mode):
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        require(program, "pgbouncer is not installed")
        self.folder, self.mode = Path(tempfile.mkdtemp(prefix="coffer-pooler-")), mode
        self.folder.chmod(0o755)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (self.folder / "users").write_text(f'"coffer" "{PASSWORD}"\n')
        self.configure(cluster)
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen([program, "--quiet", *user, self.folder / "pgbouncer.ini"])
        eventually(lambda: self.psql("SHOW VERSION", "pgbouncer").returncode == 0)

    def configure(self, cluster):
        (self.folder / "pgbouncer.ini").write_text(f"""
[databases]
coffer = host=127.0.0.1 port={cluster.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {self.port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {self.folder}/users
admin_users = coffer
pool_mode = {self.mode}
server_round_robin = 1
""")

    def point_at(self, cluster):
        """Its clients stay connected."""
        self.configure(cluster)
        assert self.psql("RELOAD", "pgbouncer").returncode == 0

    def psql(self, statement, database="coffer"):
        address = f"postgresql://coffer:{PASSWORD}@127.0.0.1:{self.port}/{database}"
        return subprocess.run(["psql", "-XAtc", statement, address], capture_output=True, text=True, check=False)

    def close(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)


class TLSProxy(socketserver.ThreadingTCPServer):
    """Does a cluster's TLS for it, as poolers do, and ends each long answer with the longest record that TLS allows."""

    RECORD = 16384
    READY_FOR_QUERY = b"Z\0\0\0\5"

    def __init__(self, cluster):
        super().__init__(("127.0.0.1", 0), None)
        self.cluster, self.port, self.full_records = cluster, self.server_address[1], 0
        certificate = Path(cluster.do("certify"))
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
        threading.Thread(target=self.serve_forever).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def finish_request(self, request, _):
        request.recv(8, socket.MSG_WAITALL)  # The client asks for TLS.
        request.sendall(b"S")
        with (
            contextlib.suppress(OSError),
            self.tls.wrap_socket(request, server_side=True) as client,
            socket.create_connection(("127.0.0.1", self.cluster.port)) as server,
        ):
            answer = b""
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if source is client:
                    server.sendall(data)
                    continue
                answer += data
                # The steps of a login begin with R, and wait for the client.
                if answer.startswith(b"R") or answer[:-1].endswith(self.READY_FOR_QUERY):
                    client.sendall(answer[: -self.RECORD])
                    client.sendall(answer[-self.RECORD :])
                    self.full_records += len(answer) > self.RECORD
                    answer = b""


def uri(*clusters):
    """It has no password, since the tests give the command PGPASSWORD."""
    return f"postgresql://coffer@{','.join(f'127.0.0.1:{each.port}' for each in clusters)}/coffer"
