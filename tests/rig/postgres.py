"""A throwaway PostgreSQL server on a free loopback port."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import asyncpg


def binaries():
    """The folder that holds initdb, or None."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def sql(url, *statements):
    """Run them on one connection, and return the last one's rows."""

    async def run():
        connection = await asyncpg.connect(url, statement_cache_size=0)
        try:
            return [[tuple(row) for row in await connection.fetch(statement)] for statement in statements][-1]
        finally:
            await connection.close()

    return asyncio.run(run())


class Server:
    def __init__(self, **settings):
        self._settings = {"fsync": "off"} | settings
        self._folder = Path(tempfile.mkdtemp(prefix="memory-os-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # initdb refuses root
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        self.admin_url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        # Not a superuser, whom row-level security would not bind.
        self.url = f"postgresql://hermes@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        rules = self._folder / "data" / "pg_hba.conf"
        # The roles that `db init` makes must know their password.
        rules.write_text("host all postgres,hermes 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n")
        self.start()
        sql(self.admin_url, "CREATE ROLE hermes LOGIN", "GRANT CREATE ON DATABASE postgres TO hermes")
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def direct(self, url):
        """As `Pooler.direct`."""
        return url

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder}"
        options += "".join(f" -c {name}={value}" for name, value in self._settings.items())
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)

    def stop(self, mode="fast"):
        """`immediate` is a crash."""
        if (self._folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def log(self):
        return (self._folder / "log").read_text()

    def turn_on_tls(self):
        """With a self-signed certificate for 127.0.0.1, whose path is returned."""
        key, certificate = (self._folder / "data" / f"server.{suffix}" for suffix in ("key", "crt"))
        command = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-keyout", key, "-out", certificate]
        command += ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)
        self._settings["ssl"] = "on"
        self.stop()
        self.start()
        return certificate

    def _run(self, program, *arguments):
        command = [binaries() / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
