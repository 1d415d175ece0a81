import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.upkeep.store_health import check_database
from tests.rig.limits import bound_by_permissions, read_only

OWNER = Scope.owner()


def test_every_acknowledged_write_outlives_kill_9_and_none_is_half_done(database_url):
    command = [
        sys.executable,
        "-m",
        "benchmarks.crashes",
        "--rounds",
        "6",
        *(["--postgres", database_url] * bool(database_url)),
    ]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    assert "6 rounds, 12 kills" in done.stdout


@contextmanager
def no_file_grows_beyond(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_disk_that_fills_up_loses_nothing_acknowledged_and_memory_resumes(plain_home):
    with MemoryOS.open(plain_home) as system:
        memory = system.memory(OWNER)
        saved = [memory.create("", "kettle").text]
        with no_file_grows_beyond(2**20), pytest.raises(MemoryOSError, match=r"full.*Nothing was changed"):
            for number in range(1000):
                saved.append(memory.create("", f"kettle {number}").text)
        saved.append(memory.create("", "kettle, with room again").text)
    with MemoryOS.open(plain_home) as system:
        assert {fact.text for fact in system.memory(OWNER).search("kettle", 2000)} == set(saved)


def test_sqlites_own_word_for_a_full_disk_is_explained(plain_home):
    def overfill(connection):
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        connection.exec_driver_sql("CREATE TABLE filler AS SELECT zeroblob(1000000)")

    with MemoryOS.open(plain_home) as system, pytest.raises(MemoryOSError, match="The disk is full: free some space"):
        system._core.database.write(overfill, ())


def test_a_store_that_cannot_be_made_leaves_no_file_that_would_count_as_damaged(plain_home):
    with no_file_grows_beyond(10_000), pytest.raises(MemoryOSError, match="full"):
        MemoryOS.open(plain_home)
    assert not list(plain_home.glob("memory-os/memory.db*"))
    MemoryOS.open(plain_home).close()


def test_a_read_only_folder_is_named_as_the_cause(plain_home):
    with MemoryOS.open(plain_home) as system:
        system.memory(OWNER).create("", "kettle")
    with read_only(plain_home / "memory-os"):
        command = [*bound_by_permissions(), sys.executable, "-m", "hermes_memory_os", "add", "core://a", "teapot"]
        done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "is read-only" in done.stderr) == (1, True), done.stderr
    with MemoryOS.open(plain_home) as system:
        assert [fact.text for fact in system.memory(OWNER).search("kettle teapot")] == ["kettle"]


_OUTLASTS_READ_ONLY = """
import sys
from pathlib import Path
from hermes_memory_os import MemoryOS, Scope
from tests.rig.limits import read_only

def write():
    return system.call_tool("memory_graph_create", {"parent_uri": "", "content": "kettle"}, Scope.owner()).get("code")

MemoryOS.open(sys.argv[1]).close()
store = Path(sys.argv[1], "memory-os", "memory.db")
with read_only(store):
    system = MemoryOS.open(sys.argv[1])
    print(write())
for log in store.parent.glob("memory.db-*"):
    log.chmod(0o600)
print(write())
"""


def test_a_process_that_opened_the_file_while_it_was_read_only_writes_once_it_may(plain_home):
    command = [*bound_by_permissions(), sys.executable, "-c", _OUTLASTS_READ_ONLY, plain_home]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    assert printed.split() == ["store_unavailable", "None"]


@pytest.mark.parametrize("mishap", ["deleted", "emptied"])
def test_a_running_process_acknowledges_no_write_to_a_file_that_is_gone(plain_home, tmp_path, mishap):
    with MemoryOS.open(plain_home) as system:
        system.memory(OWNER).create("", "kettle")
    sound = shutil.copy(store := plain_home / "memory-os" / "memory.db", tmp_path / "sound")
    with MemoryOS.open(plain_home) as system:
        store.unlink() if mishap == "deleted" else os.truncate(store, 0)
        with pytest.raises(MemoryOSError, match="Nothing was changed"):
            system.memory(OWNER).create("", "teapot")
        assert not store.exists() or not store.stat().st_size
        Path(sound).replace(store)
        system.memory(OWNER).create("", "teapot")
        assert len(system.memory(OWNER).search("kettle teapot")) == 2


def test_doctor_finds_damage_that_no_query_has_met(plain_home):
    with MemoryOS.open(plain_home) as system:
        assert check_database(system._core, Language.EN).state == "verified"
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'turns_by_time'"
        page = system._core.database.read(lambda connection: connection.exec_driver_sql(query).scalar(), ())
    with (plain_home / "memory-os" / "memory.db").open("r+b") as store:
        store.seek((page - 1) * 4096)
        store.write(b"x" * 4096)
    with MemoryOS.open(plain_home) as system:
        assert system.memory(OWNER).create("", "kettle")
        with pytest.raises(MemoryOSError, match="The file is damaged"):
            check_database(system._core, Language.EN)
