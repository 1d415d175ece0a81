import pytest

from hermes_memory_os import MemoryOS, Scope

NOTES = "服务器在宁波机房\n§\nDeploys go out on Fridays.\nSee § 4 of the runbook.\n§\n"
ENTRIES = ["服务器在宁波机房", "Deploys go out on Fridays.\nSee § 4 of the runbook."]


@pytest.fixture
def memories(plain_home):
    (plain_home / "memories").mkdir()
    (plain_home / "memories" / "MEMORY.md").write_text(NOTES)
    (plain_home / "memories" / "USER.md").write_text("Prefers short answers")
    return plain_home / "memories"


def stored(cli):
    return sorted(entry["content"] for entry in cli("tree", "--json")["entries"] if entry["content"])


def test_import_goes_to_the_owner_alone_keeps_the_files_and_is_one_change(cli, memories, plain_home):
    assert "MEMORY.md -> core://notes: 2 new" in cli("import", "--dry-run")
    assert stored(cli) == []
    cli("import")
    assert stored(cli) == sorted([*ENTRIES, "Prefers short answers"])
    assert (memories / "MEMORY.md").read_text() == NOTES
    with MemoryOS.open(plain_home) as system:
        assert [len(system.memory(s).search("宁波")) for s in (Scope.owner(), Scope.direct("telegram", "1"))] == [1, 0]
    cli("undo")
    assert stored(cli) == []


def test_a_second_import_adds_only_new_entries_and_respects_corrections(cli, memories, plain_home):
    cli("import")
    with MemoryOS.open(plain_home) as system:
        system.call_tool("memory_graph_update", {"uri": "notes/服务器", "content": "服务器在苏州机房"}, Scope.owner())
    (memories / "MEMORY.md").write_text(NOTES + "A new entry")
    assert [item["new"] for item in cli("import", "--json")["files"]] == [["A new entry"], []]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_as_windows_saves_them_give_the_same_entries(cli, memories, encoding):
    (memories / "MEMORY.md").write_bytes(NOTES.replace("\n§", "\n\n § ").replace("\n", "\r\n").encode(encoding))
    assert cli("import", "--json")["files"][0]["new"] == ENTRIES


@pytest.mark.parametrize(
    ("content", "cause"),
    [("Herr Müller".encode("cp1252"), "save it as UTF-8"), (b"x" * 10_000_001, "limit of 10 MB")],
    ids=["encoding", "length"],
)
def test_one_bad_file_stops_the_whole_import(cli, memories, content, cause):
    (memories / "USER.md").write_bytes(content)
    assert cause in cli("import", code=1)
    assert stored(cli) == []


def test_with_no_files_import_says_where_it_looked(cli):
    assert "no MEMORY.md or USER.md in" in cli("import", code=1)
