import shutil
import sqlite3
import threading
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.cli import output
from hermes_memory_os.people.folders import notes_folder
from hermes_memory_os.storage import backups, rows
from hermes_memory_os.transfer import loading
from tests.rig.stores import LIN, LINS, SCOPES, fill, members, view

OWNER = Scope.owner()


class Writer:
    """Another process' writes, as far as the store can tell."""

    def __init__(self, home):
        self.acknowledged, self.refusal = [], None
        self._home, self._started, self._stop = home, threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._write)

    def _write(self):
        with MemoryOS.open(self._home) as system:
            for number in count():
                try:
                    self.acknowledged.append(system.memory(OWNER).create("live", f"written meanwhile {number}").text)
                except MemoryOSError as error:
                    self.refusal = error
                self._started.set()
                if self.refusal or self._stop.wait(0.005):
                    return

    def __enter__(self):
        self._thread.start()
        self._started.wait()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()


def test_a_restore_reaches_a_process_that_is_running_and_can_itself_be_taken_back(either):
    fill(either.system, 1, steps=24)
    then = [view(either.system, scope) for scope in SCOPES]
    backup = either("backup")["path"]
    fill(either.system, 2, steps=24)
    now = [view(either.system, scope) for scope in SCOPES]
    assert now != then

    assert either("restore", backup, code=1)["code"] == "not_confirmed"
    assert backup in either("restore")["backups"]
    previous = either("restore", backup, "--yes")["previous"]
    assert [view(either.system, scope) for scope in SCOPES] == then
    assert either.system._core.access(Scope.direct("weixin", "lin2")).namespace == "user:weixin:lin2"
    either("restore", previous, "--yes")
    assert [view(either.system, scope) for scope in SCOPES] == now
    assert either.system.memory(OWNER).create("", "and it still takes writes")


def test_restoring_one_person_leaves_the_others_as_they_are_now(either, tmp_path):
    fill(either.system, 1, steps=24)
    either("export", tmp_path / "lin.zip", "--person", LIN.account)
    then = view(either.system, LIN)
    for scope in (LIN, OWNER):
        either.system.memory(scope).create("", "a later kettle")
    now = view(either.system, OWNER)
    either("restore", tmp_path / "lin.zip", "--yes")
    assert (view(either.system, LIN), view(either.system, OWNER)) == (then, now)


def test_a_backup_made_during_writes_is_one_consistent_moment(either, new_profile):
    with Writer(either.home) as writer:
        at_least = len(writer.acknowledged)
        made = either("backup")
    assert writer.refusal is None
    assert at_least <= made["rows"]["nodes"] == made["rows"]["versions"] == made["rows"]["changesets"]
    (target := new_profile())("restore", made["path"], "--yes")
    assert set(target.facts().values()) == set(writer.acknowledged[: made["rows"]["nodes"]])


@pytest.mark.parametrize("damage", ["header", "middle", "emptied"])
def test_a_damaged_file_is_kept_and_a_backup_takes_its_place(profile, damage):
    with MemoryOS.open(profile.home) as system:
        fill(system, 1, steps=12)
    backup, facts = profile("backup")["path"], profile.facts()
    sound = (store := profile.data / "memory.db").read_bytes()
    broken = {"header": b"x" * 100 + sound[100:], "middle": sound[:20000].ljust(len(sound), b"x"), "emptied": b""}[
        damage
    ]
    store.write_bytes(broken)
    (notes := notes_folder(profile.home, LINS) / "MEMORY.md").write_text("noted since the backup")
    (report := profile.data / "files/owner/research/报告 1.bin").unlink()
    assert "The file is damaged" in profile("tree", code=1)["error"]
    assert "The file is damaged" in profile("backup", code=1)["error"]
    assert store.read_bytes() == broken

    profile("restore", backup, "--yes")
    assert profile.facts() == facts
    assert (notes.read_text(), report.exists()) == ("noted since the backup", True)
    assert [path.read_bytes() for path in profile.data.glob("backups/set-aside-*.db")] == [broken] * bool(broken)


def test_a_damaged_file_that_windows_will_not_replace_says_to_stop_hermes(profile, monkeypatch):
    def replace(path, target, usual=Path.replace):
        if target == store:
            raise PermissionError("[WinError 5] Access is denied")
        return usual(path, target)

    with MemoryOS.open(profile.home) as system:
        system.memory(OWNER).create("", "kettle")
    backup = profile("backup")["path"]
    (store := profile.data / "memory.db").write_bytes(b"x" * 4096)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        assert "stop Hermes and its gateway" in profile("restore", backup, "--yes", code=1)["error"]
    profile("restore", backup, "--yes")
    assert list(profile.facts().values()) == ["kettle"]


def test_the_daily_backup_of_a_lost_store_is_not_replaced_by_one_of_the_empty_store(either):
    with MemoryOS.open(either.home) as system:
        system.memory(OWNER).create("", "kettle")
    either("db", "upkeep")
    (either.data / "memory.db").unlink(missing_ok=True)
    either.configure(memory_os={"store": "made_anew"})
    either("db", "new")
    either("db", "upkeep")
    assert either.facts() == {}
    (kept,) = either.data.glob("backups/set-aside-*.zip")
    either("restore", kept, "--yes")
    assert list(either.facts().values()) == ["kettle"]


def test_a_copy_put_back_as_hermes_import_does_is_not_mixed_with_the_old_log(profile, new_profile, tmp_path):
    profile.system.memory(OWNER).create("", "in the backup")
    with (
        closing(sqlite3.connect(profile.data / "memory.db")) as live,
        closing(sqlite3.connect(tmp_path / "copy")) as copy,
    ):
        live.backup(copy)
    # The target's last process ended without closing its store, as `hermes -z` does.
    (killed := new_profile()).system.memory(OWNER).create("", "only in the old log")
    target = new_profile()
    shutil.copytree(killed.data, target.data)
    (target.data / "memory.db").write_bytes((tmp_path / "copy").read_bytes())

    target.system.memory(OWNER).create("", "written afterwards")
    assert list(target.facts().values()) == ["in the backup", "written afterwards"]
    assert len(list(target.data.glob("backups/set-aside-*.db-wal"))) == 1


def test_an_upgrade_is_preceded_by_a_backup_that_the_new_release_can_restore(either, next_release):
    either.system.memory(LIN).create("", "kettle")
    either.system.memory(OWNER).create("", "kettle")
    # Under forced row-level security, a data migration that named no namespace would change nothing.
    next_release("ALTER TABLE versions ADD COLUMN added TEXT", "UPDATE versions SET content = content || ' (migrated)'")
    assert list(either.facts().values()) == ["kettle (migrated)"]
    (backup,) = backups.listed(either.home)
    assert backup.name.startswith("before-upgrade-")
    assert members(backup)["tables/versions.jsonl"].count(b'"content":"kettle"') == 2

    either.restart().memory(OWNER).create("", "later")
    either("restore", backup, "--yes")
    assert list(either.facts().values()) == ["kettle (migrated)"]
    assert not list(either.data.glob("scratch-*"))


def test_without_room_for_the_backup_there_is_no_upgrade(profile, next_release):
    profile.system.memory(OWNER).create("", "kettle")
    next_release("UPDATE versions SET content = 'migrated'")
    (profile.data / "backups").write_text("a file where the folder should be")
    assert "Nothing was changed" in profile("tree", code=1)["error"]
    assert profile.system.memory(OWNER).search("kettle")[0].text == "kettle"


def test_migrate_goes_there_and_back_and_loses_no_write_of_a_running_process(profile, postgres_server, tmp_path):
    fill(profile.system, 1, steps=24)
    (profile.home / ".env").write_bytes(b"# mine\r\nOTHER=caf\xe9")
    with Writer(profile.home) as writer:
        moved = profile("migrate", "--to", postgres_server.url)
        writer._thread.join()
    assert writer.refusal.code == "store_moved"
    assert moved["target"].startswith("PostgreSQL")
    assert {text for text in profile.facts().values() if "meanwhile" in text} == set(writer.acknowledged)
    assert (profile.data / backups.LATEST).exists()

    on_postgres = profile.restart()
    on_postgres.memory(LIN).create("", "a kettle from PostgreSQL")
    profile("export", tmp_path / "there.zip", "--all")
    profile("migrate", "--to", "sqlite")
    profile("export", tmp_path / "back.zip", "--all")
    assert members(tmp_path / "back.zip") == members(tmp_path / "there.zip")
    assert profile.restart()._core.database.description.startswith("SQLite")
    assert (
        on_postgres.call_tool("memory_graph_create", {"parent_uri": "", "content": "x"}, LIN)["code"] == "store_moved"
    )
    assert (profile.home / ".env").read_bytes() == b"# mine\r\nOTHER=caf\xe9\r\n"


def test_migrate_changes_nothing_if_the_copy_differs_or_the_target_is_in_use(new_profile, postgres_server, monkeypatch):
    source, other = new_profile(), new_profile("postgres")
    for each, text in ((source, "kettle"), (other, "teapot")):
        each.configure(memory_os={"store": "in_use"})
        each.system.memory(OWNER).create("", text)
    assert source("migrate", "--to", postgres_server.url, code=1)["code"] == "store_in_use"
    assert source("migrate", "--to", "sqlite", code=1)["code"] == "same_store"
    assert source("migrate", "--to", "mysql://x", code=1)["code"] == "bad_argument"
    with monkeypatch.context() as patch:
        patch.setattr(loading, "shifter", lambda table, _: lambda row: "content" in row and row.update(content="bent"))
        assert (
            "differs from the store in versions"
            in source("migrate", "--to", postgres_server.url, "--replace", code=1)["error"]
        )
    assert not (source.home / ".env").exists()
    assert source.system.memory(OWNER).create("", "still takes writes")
    assert list(other.facts().values()) == ["teapot"]

    source("migrate", "--to", postgres_server.url, "--replace")
    assert list(other.facts().values()) == ["kettle", "still takes writes"]
    assert b"teapot" in members(next(source.data.glob("backups/before-replace-*")))["tables/versions.jsonl"]


def test_after_the_server_is_lost_the_old_store_comes_back_from_a_backup(profile, postgres_server):
    profile.system.memory(OWNER).create("", "kettle")
    backup = profile("migrate", "--to", postgres_server.url)["backup"]
    (profile.home / ".env").unlink()
    assert profile("tree", code=1)["code"] == "store_moved"
    profile("restore", backup, "--yes")
    assert list(profile.facts().values()) == ["kettle"]


def test_a_long_job_shows_its_progress_and_a_short_one_does_not(profile, monkeypatch, capsys):
    from hermes_memory_os.cli.main import main

    fill(profile.system, 1, steps=4)
    monkeypatch.setenv("HERMES_HOME", str(profile.home))
    monkeypatch.setattr(rows, "BATCH", 2)
    shown = []
    for seconds in (3600, 0):
        monkeypatch.setattr(output, "QUIET_SECONDS", seconds)
        assert main(["backup"]) == 0
        shown.append(capsys.readouterr().err)
    assert shown[0] == ""
    assert ": 2 / " in shown[1]
