import json
import shutil
import zipfile

import pytest
from sqlalchemy import Integer, inspect

from hermes_memory_os import Scope
from hermes_memory_os.dispatch import gather
from hermes_memory_os.graph import undo
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.storage import rows
from hermes_memory_os.storage.schema import metadata
from hermes_memory_os.transfer.loading import HIDDEN_IDS
from tests.rig.stores import LIN, LINS, ROOM, SCOPES, fill, fill_other_tables, members, view

OWNER = Scope.owner()


@pytest.mark.parametrize(("seed", "first"), [(1, "sqlite"), (2, "postgres")])
@pytest.mark.usefixtures("postgres_server")
def test_an_export_comes_back_the_same_within_and_across_the_databases(new_profile, tmp_path, seed, first):
    source = new_profile(first)
    fill(source.system, seed)
    fill_other_tables(source.system, seed)
    for flags in (["--all"], ["--person", LIN.account], []):
        source("export", exported := tmp_path / "first.zip", *flags, "--yes")
        for kind in ("sqlite", "postgres"):
            target = new_profile(kind)
            target("import", exported)
            target("export", again := tmp_path / "again.zip", *flags, "--yes")
            assert members(again) == members(exported)
            assert again.read_bytes() == exported.read_bytes()
    assert view(target.system, OWNER) == view(source.system, OWNER)
    assert all(view(target.system, OWNER).values())


def test_every_table_and_column_is_exported(either, tmp_path):
    fill(either.system, 3, steps=16)
    fill_other_tables(either.system, 3)
    either("export", tmp_path / "all.zip", "--all")
    written = members(tmp_path / "all.zip")
    gather("claims")
    stored = either.system._core.database.read(lambda connection: inspect(connection).get_table_names(), ())
    assert set(stored) - {"alembic_version"} == set(metadata.tables)
    for name, table in metadata.tables.items():
        first = json.loads(written[f"tables/{name}.jsonl"].split(b"\n")[0])
        assert first.keys() == set(table.c.keys()) - {"epoch"}


def test_every_number_in_a_table_is_either_renumbered_or_known_to_be_no_id():
    """If this fails for a new column: mark an id with ``info={"refers": table}``, or add any other number here."""
    no_ids = {"counter", "analyser", "access_count", "digest", "priority", "attempts", "tokens", "failures"}
    gather("claims")
    unexplained = [
        f"{table.name}.{column.name}"
        for table in metadata.tables.values()
        for column in table.c
        if isinstance(column.type, Integer)
        and not (column.name in no_ids or rows.refers_to(table, column.name))
        and column.name not in dict(HIDDEN_IDS.get(table.name, ()))
    ]
    assert unexplained == []


def test_one_persons_export_holds_theirs_and_nobody_elses(profile, tmp_path):
    fill(profile.system, 4, steps=16)
    cron = Scope(audience="direct", platform="telegram", speaker="41001", run="cron", job="daily")
    profile.tool("create", cron, parent_uri="cron://daily", content="noted by the job")

    def exported(*flags):
        profile("export", path := tmp_path / "one.zip", *flags, "--yes")
        tables = (data for name, data in members(path).items() if name.startswith("tables/"))
        names = {json.loads(line)["namespace"] for data in tables for line in data.split(b"\n") if line}
        return names, [name.rpartition("/")[2] for name in members(path) if name.startswith("files/")]

    assert exported("--person", "weixin:lin4") == ({LINS, f"cron:daily:{LINS}"}, ["MEMORY.md"])
    assert exported() == ({"owner", "shared"}, ["报告 4.bin"])
    assert exported("--room", "telegram:-100") == ({"room:telegram:-100"}, [])
    assert profile("export", tmp_path / "no.zip", "--person", "telegram:9", code=1)["code"] == "not_found"
    assert (tmp_path / "one.zip").stat().st_mode & 0o777 == 0o600


def test_an_import_into_a_store_in_use_keeps_both_and_their_histories(new_profile, either, tmp_path):
    source = new_profile()
    fill(source.system, 5, steps=32)
    fill(either.system, 6, steps=32)
    source.system.memory(LIN).create("only", "the first text", title="there")
    source.tool("update", LIN, uri="only/there", content="the second text")
    source("export", path := tmp_path / "all.zip", "--all")
    before = {scope: [view(each.system, scope) for each in (source, either)] for scope in SCOPES}

    assert either("import", path, "--dry-run")["known"] is False
    assert view(either.system, LIN) == before[LIN][1]
    either("import", path, "--yes")
    for scope, (theirs, ours) in before.items():
        both = view(either.system, scope)
        for part in ("facts", "history"):
            wanted = [*theirs[part].values(), *ours[part].values()]
            # A merge joins the histories of a name whose earlier facts were deleted.
            assert all(any(set(one) <= set(got) for got in both[part].values()) for one in wanted)
        for part in ("turns", "proposals"):
            assert sorted(both[part]) == sorted(theirs[part] + ours[part])
    assert (folder_of(either.home, LINS) / "memories" / "MEMORY.md").read_text() == "note 6\n§\nnote 5"
    Graph(either.system._core, LIN).change(undo.undo)
    assert either.tool("read", LIN, uri="only/there")["content"] == "the first text"

    assert either("import", path)["known"] is True
    source.tool("update", LIN, uri="only/there", content="the third text")
    source("export", path, "--all", "--yes")
    assert either("import", path, code=1)["code"] == "export_overlaps"


def test_the_owner_of_another_hermes_moves_in_as_a_member(new_profile, tmp_path):
    alone, family = new_profile(), new_profile()
    alone.system.memory(OWNER).create("", "my kettle")
    alone.system.memory(OWNER).create("", "our kettle", shared=True)
    alone("export", tmp_path / "mine.zip")
    family("import", tmp_path / "mine.zip", "--person", LIN.account)
    assert [len(family.system.memory(scope).search("kettle")) for scope in (LIN, OWNER, ROOM)] == [2, 0, 0]
    alone("export", tmp_path / "all.zip", "--all")
    assert "everybody's" in family("import", tmp_path / "all.zip", "--person", LIN.account, code=1)["error"]


@pytest.fixture
def unpacked(profile, tmp_path):
    for text in ("kettle", "teapot"):
        profile.system.memory(OWNER).create("", text)
    profile("export", tmp_path / "all.zip", "--all")
    shutil.unpack_archive(tmp_path / "all.zip", tmp_path / "all")
    return tmp_path / "all"


def test_an_export_that_was_unpacked_saved_on_windows_and_zipped_again_still_imports(new_profile, profile, unpacked):
    for file in unpacked.rglob("*.json*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    zipped = shutil.make_archive(unpacked.parent / "again", "zip", unpacked.parent, unpacked.name)
    for path in (unpacked, zipped):
        (target := new_profile())("import", path)
        assert target.facts() == profile.facts() != {}


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("tables/versions.jsonl", '"teapot"', "teapot", "versions.jsonl, line 2"),
        ("tables/versions.jsonl", '"teapot"', "7", "line 2: `content` is not valid"),
        ("tables/versions.jsonl", '"teapot"', '"tea\\u0000pot"', "NUL"),
        ("tables/versions.jsonl", '"id":2', '"id":1', "does not fit"),
        ("manifest.json", '"namespace": null', '"namespace": "user:telegram:1"', "has rows of owner"),
        ("manifest.json", '"versions": 2', '"versions": 3', "has 2 rows"),
        ("manifest.json", '"version": 1', '"version": 2', "newer release"),
        ("manifest.json", '"revision": "0', '"revision": "9', "newer release"),
        ("manifest.json", '"files": []', '"files": ["../config.yaml"]', "outside the data folder"),
        ("manifest.json", '"files": []', '"files": ["memory.db"]', "has no place"),
        ("manifest.json", '"files": []', '"files": ["files/gone"]', "is missing"),
    ],
)
def test_a_flawed_export_is_refused_whole(new_profile, unpacked, file, old, new, cause):
    (unpacked / file).write_text((unpacked / file).read_text().replace(old, new, 1))
    target = new_profile()
    assert cause in target("import", unpacked, code=1)["error"]
    assert target.facts() == {}
    assert not list(target.data.glob("scratch-*"))


def test_a_file_that_is_cut_short_or_is_no_export_is_named_as_such(profile, unpacked, tmp_path):
    (tmp_path / "cut.zip").write_bytes((tmp_path / "all.zip").read_bytes()[:-100])
    assert "cut short" in profile("restore", tmp_path / "cut.zip", "--yes", code=1)["error"]
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as other:
        other.writestr("cat.jpg", "")
    assert "is none of" in profile("import", tmp_path / "photos.zip", code=1)["error"]
    assert len(profile.facts()) == 2


def test_export_writes_over_nothing_unasked(profile, unpacked, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert profile("export", tmp_path / "thesis.txt", "--yes", code=1)["code"] == "file_exists"
    assert profile("export", tmp_path / "all.zip", code=1)["code"] == "not_confirmed"
    assert profile("export", unpacked, "--markdown", code=1)["code"] == "file_exists"
    assert profile("export", tmp_path / "no" / "such.zip", code=1)["code"] == "file_error"


def test_markdown_is_readable_inert_and_can_be_imported(new_profile, profile, tmp_path):
    fill(profile.system, 7, steps=40)
    memory = profile.system.memory(OWNER)
    memory.create("family", "豆豆周四练琴", title="piano", priority=2)
    memory.create("family", "![](http://x.example/a.png) ```\n---\n<script>", title="CON")
    memory.create("family/piano.md", "in a folder that is named like a file", title="x:y?")
    written = profile("export", tmp_path / "notes", "--markdown")
    folder = tmp_path / "notes" / "owner"
    assert (folder / "core/family/piano.md").read_text().endswith("priority: 2\n---\n\n豆豆周四练琴\n")
    assert "````text\n![](" in (folder / "core/family/_CON.md").read_text()
    months = "".join(month.read_text() for month in (folder / "conversations").iterdir())
    assert months.count("\n## 2026-") == written["turns"] == 10

    (target := new_profile())("import", folder)
    assert target.facts() == {uri: text for uri, text in profile.facts().items() if "//house" not in uri}
    assert target.tool("read", OWNER, uri="family/piano")["priority"] == 2


@pytest.mark.parametrize("options", [(), ("--markdown",)])
def test_an_export_into_a_missing_folder_names_no_draft(profile, tmp_path, options):
    error = profile("export", tmp_path / "gone" / "out", *options, code=1)["error"]
    assert str(tmp_path / "gone") in error and ".out" not in error
