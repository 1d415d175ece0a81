"""`db init`, and PostgreSQL as the role that it makes."""

import shutil
import subprocess
import threading
import time
from contextlib import closing

import asyncpg
import pytest
from dotenv import dotenv_values
from sqlalchemy import insert, text

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.storage import postgres
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.opening import open_database, schema_of
from hermes_memory_os.storage.schema import metadata, namespaces
from hermes_memory_os.upkeep.store_health import check_database
from tests.rig.postgres import Server, binaries, sql
from tests.rig.stores import LIN, LINS, fill, fill_other_tables, view

OWNER = Scope.owner()


class Gateways:
    def __init__(self, profile, server):
        self.profile, self.server = profile, server
        self.made = profile("db", "init", "--admin-url", server.admin_url)
        self.url = dotenv_values(profile.home / ".env")["MEMORY_OS_DATABASE_URL"]
        self.core = profile.restart()._core

    def sql(self, *statements, admin=False):
        """Straight at the server, since the search path lasts for the session."""
        url = self.server.admin_url if admin else self.url
        return sql(self.server.direct(url), f'SET search_path = "{self.made["schema"]}"', *statements)

    def health(self):
        return check_database(self.core, Language("en"))


@pytest.fixture
def gateways(profile, postgres_server):
    return Gateways(profile, postgres_server)


def seen(database, table, within):
    return database.read(lambda connection: set(connection.scalars(text(f"SELECT namespace FROM {table}"))), within)


def test_a_raw_query_sees_only_the_current_namespace_and_with_no_context_nothing(gateways):
    fill(gateways.profile.system, 1, steps=16)
    fill_other_tables(gateways.profile.system, 1)
    database = gateways.core.database
    for table in metadata.tables:
        everyone = {name for (name,) in gateways.sql(f"SELECT namespace FROM {table}", admin=True)}
        assert seen(database, table, EVERYONE) == everyone != set()
        for name in (min(everyone), LINS):
            assert seen(database, table, name) == {name} & everyone
        # On a connection that has had a context, and on a new one.
        assert seen(database, table, ()) == seen(database, table, "") == set()
        assert gateways.sql(f"SELECT * FROM {table}") == []
    assert gateways.sql("BEGIN", "SET LOCAL memory_os.namespaces = '{owner}'", "SELECT namespace FROM namespaces") == [
        ("owner",)
    ]
    assert seen(database, "namespaces", 'x","owner') == seen(database, "namespaces", "x,owner") == set()
    for name, within in (("user:other", LINS), ("", ""), ("", EVERYONE)):
        row = insert(namespaces).values(namespace=name, epoch="", counter=0)
        with pytest.raises(MemoryOSError, match="row-level security"):
            database.write(lambda connection, row=row: connection.execute(row), within)


def test_the_role_can_change_rows_and_nothing_else(gateways):
    refused = ["TRUNCATE turns", "DROP TABLE turns", "ALTER TABLE turns DISABLE ROW LEVEL SECURITY", "CREATE ROLE x"]
    for statement in [*refused, "DROP POLICY own_namespaces ON turns", "CREATE TABLE x ()", "CREATE SCHEMA x"]:
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            gateways.sql(statement)
    profile, admin_url = gateways.profile, gateways.server.admin_url
    assert (profile.home / ".env").stat().st_mode & 0o777 == 0o600
    assert gateways.url.split(":")[2].partition("@")[0] not in str(gateways.made)
    assert "could switch" in profile("db", "init", "--admin-url", admin_url, "--role", "postgres", code=1)["error"]

    fill(profile.system, 1, steps=8)
    then, backup = view(profile.system, LIN), profile("backup")["path"]
    profile.system.memory(LIN).create("", "a later kettle")
    profile("restore", backup, "--yes")
    assert view(profile.system, LIN) == then


def test_db_init_takes_the_memories_along_and_a_second_gateway_joins(new_profile, postgres_server):
    first, second = new_profile(), new_profile()
    first.system.memory(OWNER).create("", "kettle")
    gateways = Gateways(first, postgres_server)
    assert gateways.sql("SELECT content FROM versions", admin=True) == [("kettle",)]

    second.configure(memory_os={"store": gateways.made["schema"]})
    assert "keeps its password" in second.text("db", "init", "--admin-url", postgres_server.admin_url)
    shutil.copy(first.home / ".env", second.home)
    second.system.memory(OWNER).create("", "another kettle")
    assert len(first.system.memory(OWNER).search("kettle")) == 2

    second("db", "init", "--admin-url", postgres_server.admin_url, "--new-password")
    assert len(second.facts()) == 2
    assert "authentication failed" in first("tree", code=1)["error"]


def test_a_table_that_a_later_release_adds_is_guarded_and_usable(gateways, next_release):
    profile = gateways.profile
    next_release("CREATE TABLE added (id serial PRIMARY KEY, namespace text)", "INSERT INTO added VALUES (9, 'owner')")
    assert profile("tree", code=1)["code"] == "needs_db_init"
    profile("db", "init", "--admin-url", gateways.server.admin_url)
    database = profile.restart()._core.database
    database.write(
        lambda connection: connection.execute(text(f"INSERT INTO added (namespace) VALUES ('{LINS}')")), LINS
    )
    assert [seen(database, "added", within) for within in (LINS, "owner", ())] == [{LINS}, {"owner"}, set()]


def test_a_gateway_of_an_older_release_stops_writing_once_the_store_is_upgraded(either):
    either.system._core.database.write(lambda c: c.execute(text("UPDATE alembic_version SET version_num = '9000'")), ())
    assert either.tool("create", OWNER, parent_uri="", content="kettle")["code"] == "store_too_new"


def test_doctor_sees_a_missing_policy_a_loose_one_and_a_superuser(gateways):
    assert gateways.health().state == "verified"
    gateways.sql("ALTER TABLE turns NO FORCE ROW LEVEL SECURITY", admin=True)
    assert (gateways.health().state, gateways.health().detail) == ("degraded", "no row-level security on turns")
    gateways.profile("db", "init", "--admin-url", gateways.server.admin_url)
    assert gateways.health().state == "verified"
    gateways.sql("CREATE POLICY loose ON namespaces USING (true)", admin=True)
    assert gateways.health().state == "degraded"
    (gateways.profile.home / ".env").write_text(f"MEMORY_OS_DATABASE_URL={gateways.server.admin_url}")
    assert "superuser" in check_database(gateways.profile.restart()._core, Language("en")).detail


def test_pg_dump_works_as_the_manual_says(gateways):
    gateways.profile.system.memory(LIN).create("", "kettle")
    command = [binaries() / "pg_dump", "--schema", gateways.made["schema"], gateways.server.direct(gateways.url)]
    assert subprocess.run(command, capture_output=True).returncode != 0
    options = {"PGOPTIONS": "-c memory_os.namespaces={*}"}
    assert b"kettle" in subprocess.check_output([command[0], "--enable-row-security", *command[1:]], env=options)


@pytest.mark.usefixtures("postgres_server")
def test_the_pool_is_bounded_and_a_slow_statement_ends_with_a_certain_outcome(new_profile, monkeypatch):
    (profile := new_profile("postgres")).configure(memory_os={"postgres": {"pool_size": 2}})
    database, backends = profile.system._core.database, set()

    def work(connection):
        backends.add(connection.scalar(text("SELECT pg_backend_pid() FROM pg_sleep(0.05)")))

    threads = [threading.Thread(target=database.read, args=(work, ())) for _ in range(8)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert 1 <= len(backends) <= 2

    def slow(connection):
        return connection.scalar(text("SELECT 1 FROM pg_sleep(3)"))

    profile.configure(memory_os={"postgres": {"statement_seconds": 2}})
    with closing(open_database(profile.system._core.config)) as hasty:
        monkeypatch.setattr(postgres, "GRACE_SECONDS", 60)
        with pytest.raises(MemoryOSError, match=r"statement timeout.*Nothing was changed"):
            hasty.write(slow, ())
        assert hasty.bulk(slow, writes=True) == 1
        monkeypatch.setattr(postgres, "GRACE_SECONDS", -1.9)
        for run, code in ((hasty.write, "outcome_unknown"), (hasty.read, "store_unavailable")):
            with pytest.raises(MemoryOSError) as failed:
                run(slow, ())
            assert failed.value.code == code


@pytest.mark.usefixtures("postgres_server")
def test_a_server_that_takes_longer_than_connect_seconds_counts_as_unreachable(new_profile):
    (profile := new_profile("postgres")).configure(memory_os={"postgres": {"connect_seconds": 0.000001}})
    assert profile("tree", code=1)["code"] == "store_unavailable"
    profile.configure(memory_os={"postgres": {"connect_seconds": 5}})
    assert "error" not in profile("tree")


@pytest.mark.usefixtures("postgres_binaries")
def test_tls_and_a_crash_of_the_server(profile):
    with Server() as server:
        profile.configure(memory_os={"database_url": server.url, "postgres": {"tls": "require"}})
        assert "rejected SSL" in profile("tree", code=1)["error"]
        certificate = server.turn_on_tls()
        settings = {"tls": "verify-full", "tls_ca_file": str(certificate)}
        profile.configure(memory_os={"database_url": server.url, "postgres": settings})
        assert check_database(profile.system._core, Language("en")).detail.endswith("TLS")

        memory = profile.system.memory(OWNER)
        memory.create("", "kettle before")
        for mode in ("fast", "immediate"):
            server.stop(mode)
            server.start()
            memory.create("", f"kettle at once after a {mode} stop")
        server.stop("immediate")
        began = time.monotonic()
        with pytest.raises(MemoryOSError, match=r"server is down.*Nothing was changed"):
            memory.create("", "kettle while it is down")
        assert time.monotonic() - began < 25, "no wait for the statement time-out"
        server.start()
        assert len(memory.search("kettle")) == 3
        assert sql(server.admin_url, f'SELECT count(*) FROM "{schema_of(profile.system._core.config)}".versions') == [
            (3,)
        ]
