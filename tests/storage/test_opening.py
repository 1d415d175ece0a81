import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.opening import default_schema
from hermes_memory_os.storage.schema import metadata
from tests.rig.postgres import free_port


def refusal(home):
    with pytest.raises(MemoryOSError) as refused:
        MemoryOS.open(home)
    return refused.value


def test_the_migrations_build_exactly_the_declared_tables(system):
    system.call_tool("memory_graph_list", {}, Scope.owner())  # loads every feature's tables
    assert (
        system._core.database.read(lambda c: compare_metadata(MigrationContext.configure(c), metadata), EVERYONE) == []
    )


def test_the_folder_is_private_and_sqlite_is_in_wal_mode(plain_home):
    MemoryOS.open(plain_home).close()
    assert (plain_home / "memory-os").stat().st_mode & 0o777 == 0o700
    with closing(sqlite3.connect(plain_home / "memory-os" / "memory.db")) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_store_from_a_newer_release_is_refused_and_left_untouched(system, home):
    system.memory(Scope.owner()).create("", "kept")
    database = system._core.database
    database.write(
        lambda connection: connection.execute(text("UPDATE alembic_version SET version_num = '9000'")), EVERYONE
    )

    def snapshot(connection):
        return {
            name: connection.execute(text(f"SELECT * FROM {name}")).all()
            for name in inspect(connection).get_table_names()
        }

    before = database.read(snapshot, EVERYONE)
    assert refusal(home).code == "store_too_new"
    assert database.read(snapshot, EVERYONE) == before


def test_an_older_store_is_upgraded_with_its_facts(system, home, next_release):
    system.memory(Scope.owner()).create("", "kept")
    next_release("CREATE TABLE added (id INTEGER)")
    with MemoryOS.open(home) as upgraded:
        assert upgraded._core.database.read(lambda connection: inspect(connection).has_table("added"), EVERYONE)
        assert len(upgraded.memory(Scope.owner()).search("kept")) == 1


def test_a_migration_that_fails_leaves_nothing_half_done(system, home, next_release):
    next_release("CREATE TABLE added (id INTEGER)", "not a statement")
    assert refusal(home).code == "store_unavailable"
    assert not system._core.database.read(lambda connection: inspect(connection).has_table("added"), EVERYONE)


def test_a_corrupt_file_is_reported_and_never_replaced(plain_home):
    (plain_home / "memory-os").mkdir()
    (store := plain_home / "memory-os" / "memory.db").write_bytes(b"x" * 5000)
    assert "not a database" in str(refusal(plain_home))
    assert store.read_bytes() == b"x" * 5000


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("postgresql+asyncpg://me:hunter2@127.0.0.1:{port}/db", "store_unavailable"),
        ("mysql://me:hunter2@127.0.0.1:{port}/db", "bad_config"),
        ("postgresql://me:hunter2/x@127.0.0.1:{port}/db", "bad_config"),
    ],
)
def test_a_url_that_does_not_work_is_reported_without_its_password(plain_home, monkeypatch, url, code):
    monkeypatch.setenv("MEMORY_OS_DATABASE_URL", url.format(port=free_port()))
    error = refusal(plain_home)
    assert error.code == code
    assert "hunter2" not in str(error)
    assert not (plain_home / "memory-os" / "memory.db").exists(), "no silent fallback to SQLite"


def test_two_homes_share_a_postgres_store_only_by_naming_it(tmp_path, postgres_server):
    def opened(name, store=""):
        (home := tmp_path / name / ".hermes").mkdir(parents=True)
        (home / ".env").write_text(f"DATABASE={postgres_server.url}\n")
        (home / "config.yaml").write_text(f"memory_os:\n  database_url: ${{DATABASE}}\n  store: {store}\n")
        return MemoryOS.open(home)

    with opened("a", "family") as first, opened("b", "family") as second, opened("c") as third, opened("d") as fourth:
        for system in (first, third):
            system.memory(Scope.owner()).create("", "kettle")
        assert [len(system.memory(Scope.owner()).search("kettle")) for system in (second, fourth)] == [1, 0]


def test_the_default_schema_is_named_after_the_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert default_schema(tmp_path / ".hermes") == "hermes_default"
    assert default_schema(tmp_path / ".hermes" / "profiles" / "my-work") == "hermes_my-work"
    long = [default_schema(tmp_path / "profiles" / ("x" * 60 + end)) for end in "ab"]
    assert long[0] != long[1]
    assert len(long[0]) <= 63
