"""SQLite's journal. The list of mounts is imitated, and all else is real."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.erase import forgetting
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage import journal, sqlite
from hermes_memory_os.transfer import exporting, restoring
from hermes_memory_os.upkeep.store_health import check_database

OWNER = Scope.owner()


@pytest.fixture
def mount(monkeypatch):
    """Mounts a kind of file system at a place, over a root of ext4."""
    mounts = []

    def add(place, kind, options="rw"):
        mounts.append(SimpleNamespace(mountpoint=str(place), fstype=kind, opts=options))

    add("/", "ext4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    return add


def store_of(home):
    return home / "memory-os" / "memory.db"


def mode_of(home):
    with closing(sqlite3.connect(store_of(home))) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


def texts(system):
    return sorted(fact.text for fact in system.memory(OWNER).search("kettle"))


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "smbfs", "virtiofs", "9p", "fuse.grpcfuse", "vboxsf", "unheard-of"])
def test_only_a_known_local_disk_counts_as_one(tmp_path, mount, kind):
    mount(tmp_path / "data", "xfs")
    mount(tmp_path / "data", kind)
    mount(tmp_path / "data" / "volume", "btrfs")
    mount(tmp_path / "drive", "NTFS", "rw,remote")
    (tmp_path / "link").symlink_to(tmp_path / "data")
    places = ["data", "data/deep/down", "link", "drive", "data/volume", "database"]
    local = [place for place in places if journal.is_on_local_disk(tmp_path / place / "memory.db")]
    assert local == ["data/volume", "database"]


def test_on_a_share_there_is_no_log_and_erasing_and_backups_work(plain_home, mount):
    mount(plain_home, "virtiofs")
    with MemoryOS.open(plain_home) as system:
        core = system._core
        for text in ("kettle one", "kettle zanzibar"):
            system.memory(OWNER).create("", text)
        assert mode_of(plain_home) == "delete" and check_database(core, Language.EN).state == "verified"
        assert b"zanzibar" in store_of(plain_home).read_bytes()
        outcome = forgetting.erase(core, OWNER, forgetting.plan(core, OWNER, "zanzibar"))
        assert not any("free space" in caveat for caveat in outcome.caveats_in(Language.EN))
        assert [b"zanzibar" in path.read_bytes() for path in plain_home.glob("memory-os/memory.db*")] == [False]

        backup, _ = exporting.back_up(core)
        system.memory(OWNER).create("", "kettle two")
        restoring.restore(core, backup)
        assert texts(system) == ["kettle one"]
        store_of(plain_home).write_bytes(b"x" * 5000)
        restoring.restore(core, backup)
        assert (texts(system), mode_of(plain_home)) == (["kettle one"], "delete")


def test_on_a_share_a_backup_holds_up_no_writer(plain_home, mount):
    def count_around_a_write(connection):
        before = connection.exec_driver_sql("SELECT count(*) FROM versions").scalar()
        with closing(sqlite3.connect(store_of(plain_home), timeout=0)) as writer:
            writer.executescript("UPDATE versions SET content = 'changed'")
        return before, connection.exec_driver_sql("SELECT content FROM versions").scalar()

    mount(plain_home, "nfs")
    with MemoryOS.open(plain_home) as system:
        system.memory(OWNER).create("", "kettle")
        assert system._core.database.bulk(count_around_a_write, writes=False) == (1, "kettle")


def test_a_store_with_a_log_leaves_it_whole_once_nobody_has_it_open_and_for_good(plain_home, tmp_path, mount):
    with MemoryOS.open(plain_home) as earlier:
        earlier.memory(OWNER).create("", "kettle in the log")
        killed = shutil.copytree(plain_home, tmp_path / "killed")
        assert b"kettle" not in store_of(killed).read_bytes()
        mount(tmp_path, "9p")
        with MemoryOS.open(plain_home) as beside:
            assert texts(beside) == ["kettle in the log"]
            assert check_database(beside._core, Language.EN).state == "degraded"
    for home in (plain_home, killed):
        with MemoryOS.open(home) as system:
            assert (texts(system), mode_of(home)) == (["kettle in the log"], "delete")
    mount(tmp_path, "apfs")  # as the host sees a folder that it shares with a container
    MemoryOS.open(plain_home).close()
    assert mode_of(plain_home) == "delete"


def test_the_copy_that_hermes_import_puts_on_a_share_gets_no_log(plain, tmp_path, mount):
    plain.memory(OWNER).create("", "kettle")
    store_of(home := tmp_path / "share").parent.mkdir(parents=True)
    with closing(plain._core.database.connect()) as live, closing(sqlite3.connect(store_of(home))) as copy:
        live.backup(copy)
    mount(home, "cifs")
    with MemoryOS.open(home) as system:
        assert (texts(system), mode_of(home)) == (["kettle"], "delete")


_DIES_WHILE_WRITING = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE versions SET content = 'half done'")
connection.execute("CREATE TABLE filler AS SELECT zeroblob(1000000)")
os._exit(0)
"""


def test_the_journal_of_a_killed_writer_is_played_into_its_own_store_only(plain_home, tmp_path, mount):
    mount(tmp_path, "nfs")
    with MemoryOS.open(plain_home) as system:
        system.memory(OWNER).create("", "kettle one")
        backup, _ = exporting.back_up(system._core)
        system.memory(OWNER).create("", "kettle two")
    subprocess.run([sys.executable, "-c", _DIES_WHILE_WRITING, store_of(plain_home)], check=True)
    damaged = shutil.copytree(plain_home, tmp_path / "damaged")
    with MemoryOS.open(plain_home) as system:
        assert texts(system) == ["kettle one", "kettle two"]
    store_of(damaged).write_bytes(b"")
    with closing(Core(damaged)) as core:
        restoring.restore(core, backup)
    with MemoryOS.open(damaged) as system:
        assert texts(system) == ["kettle one"] and check_database(system._core, Language.EN).state == "verified"


def test_no_write_can_commit_during_a_checkpoint_and_the_log_stays_short(plain, plain_home, monkeypatch):
    locked, configure = [], journal.configure

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(store_of(plain_home), timeout=0)) as other:
                try:
                    other.execute("BEGIN IMMEDIATE")
                    locked.append(False)
                except sqlite3.OperationalError:
                    locked.append(True)

    def watched(connection):
        configure(connection)
        connection.set_trace_callback(try_to_write)

    monkeypatch.setattr(journal, "configure", watched)
    database, log_sizes = plain._core.database, []
    database.write(lambda connection: connection.exec_driver_sql("CREATE TABLE filler (data)"), ())
    for _ in range(20):
        checkpoints, size = len(locked), store_of(plain_home).stat().st_size
        database.write(lambda connection: connection.exec_driver_sql("INSERT INTO filler VALUES (zeroblob(1e6))"), ())
        assert (store_of(plain_home).stat().st_size > size) == (len(locked) > checkpoints), "SQLite makes none itself"
        log_sizes.append((plain_home / "memory-os" / "memory.db-wal").stat().st_size)
    assert len(locked) >= 3 and all(locked)
    assert max(log_sizes) < journal.LOG_BYTES + 2**20


def test_a_commit_asks_the_drive_to_empty_its_cache(plain):
    def settings(connection):
        return [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("fullfsync", "synchronous")]

    assert plain._core.database.write(settings, ()) == [1, 3]


def test_a_sqlite_without_returning_is_refused_on_opening(plain_home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(MemoryOSError, match=r"SQLite 3\.34\.1.*needs 3\.35.*Nothing was changed"):
        MemoryOS.open(plain_home)
    assert not store_of(plain_home).exists()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 35, 0))
    MemoryOS.open(plain_home).close()


def test_a_windows_share_is_named_as_sqlite_takes_it():
    assert sqlite._uri(PureWindowsPath(r"\\nas\homes\memory.db")) == "file:////nas/homes/memory.db"
    assert sqlite._uri(PureWindowsPath(r"C:\homes\memory.db")) == "file:///C:/homes/memory.db"
