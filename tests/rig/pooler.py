"""A throwaway PgBouncer on a free loopback port, in front of a throwaway server. It reads no file of the system's."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.rig.postgres import free_port
from tests.rig.waiting import eventually

MODES = ("session", "transaction")
# The usual cure when PgBouncer refuses a client's start-up parameters.
IGNORED = "search_path,statement_timeout,lock_timeout,idle_in_transaction_session_timeout"


def binary():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


class Pooler:
    """Stands in for its server. It also offers the database `postgres` under the name `alias`."""

    def __init__(self, server, mode, **settings):
        self.port = free_port()
        self.url, self.admin_url = (
            url.replace(f":{server.port}/", f":{self.port}/") for url in (server.url, server.admin_url)
        )
        self._server_port = server.port
        self._settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": self.port,
            "unix_socket_dir": "",
            "pool_mode": mode,
            "server_round_robin": 1,  # so that a client seldom gets the same connection twice
            "default_pool_size": 40,
            "auth_type": "hba",
            "auth_hba_file": "rules",
            "auth_file": "users",
            "auth_user": "postgres",  # looks up the roles that `db init` makes
            "logfile": "log",
            **settings,
        }

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="memory-os-pgbouncer-"))
        target = f"host=127.0.0.1 port={self._server_port}"
        lines = ["[databases]", f"alias = {target} dbname=postgres", f"* = {target}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in self._settings.items()]
        (self._folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        (self._folder / "users").write_text('"postgres" ""\n"hermes" ""\n')
        rules = "host all postgres,hermes 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (self._folder / "rules").write_text(rules)
        user = "postgres" if os.geteuid() == 0 else None  # it refuses root
        if user:
            shutil.chown(self._folder, user)
        self._process = subprocess.Popen([binary(), "--quiet", "pgbouncer.ini"], cwd=self._folder, user=user)
        eventually(self._listens)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def direct(self, url):
        """The same login, past the pooler."""
        return url.replace(f":{self.port}/", f":{self._server_port}/")

    def _listens(self):
        assert self._process.poll() is None, "PgBouncer did not start"
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False
