"""Folders of notes as people keep them."""

import os
from datetime import UTC, datetime
from pathlib import Path

import pytest
from sqlalchemy import delete

from hermes_memory_os import Scope
from hermes_memory_os.base.scope import Access
from hermes_memory_os.graph import edits, tables
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS, Draft
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.transfer import saving
from hermes_memory_os.transfer.batch import Batch, SourceFact
from hermes_memory_os.transfer.sources import markdown

OWNER = Scope.owner()
SAVED_AT = datetime(2025, 5, 5, tzinfo=UTC)


@pytest.fixture
def vault(tmp_path):
    def write(files):
        for name, content in files.items():
            (file := tmp_path / "vault" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
            os.utime(file, (SAVED_AT.timestamp(),) * 2)
        return tmp_path / "vault"

    return write


def read(folder):
    markdown.read_folder(batch := Batch(), folder, "owner", UTC)
    return batch


def triggers(profile, text):
    return profile.tool("glossary_scan", OWNER, content=text)["count"]


@pytest.mark.parametrize(
    ("head", "kept"),
    [
        ("birthday: 1949-06-08\nphone: 0574 1234\norg:\ntopics: []", "birthday: 1949-06-08\nphone: 0574 1234"),
        ("生日: 6月8日\ncssclasses: wide\nupdated: 1646152951747", "生日: 6月8日"),
        ('with:\n  - "[[Lin]]"\n  - Mei\nhome: [[Ningbo]]', "with: [[Lin]], Mei\nhome: [[Ningbo]]"),
        ("address:\n  city: Ningbo\n  floor: 3", "address: city: Ningbo; floor: 3"),
        ("created: {{date}}\nmood: fine", "created: {{date}}\nmood: fine"),
        ("time: 10:30\npriority: high\nvalid_until: soon", "time: 10:30\npriority: high\nvalid_until: soon"),
        ("date: 1949-06-08\npriority: 50", "date: 1949-06-08\npriority: 50"),
        ("Dear diary\nmotto: a: b\nmail: @lin", "Dear diary\nmotto: a: b\nmail: @lin"),
        ("mood: fine\nmood: tired\nMood: fine", "mood: fine\nmood: tired\nMood: fine"),
        ("uri: https://example.com/a\nkind: conversations", "uri: https://example.com/a\nkind: conversations"),
        ("title: [a, b]\nlabels: {kind: hobby}", "title: a, b\nlabels: kind: hobby"),
        ("  height: 1.10\n  vegan: No", "height: 1.10\nvegan: No"),
        ('odd: "a\\0b"', "odd: a b"),
    ],
)
def test_a_property_that_means_nothing_here_stays_as_text_and_costs_no_other(vault, head, kept):
    indent = "  " if head.startswith(" ") else ""
    (fact,) = read(vault({"Mum.md": f"---\n{head}\n{indent}aliases: [妈妈]\n---\nShe likes tea"})).facts
    assert (fact.draft.content, fact.keywords) == (f"{kept}\n\nShe likes tea", ["妈妈"])


def test_a_note_with_only_properties_says_whom_they_are_about(vault):
    files = {"Mum.md": "---\nbirthday: 1949-06-08\n---\n", "Wedding.md": "---\ndate: 2027-03-12\n---", "b.md": "-\n"}
    batch = read(vault(files | {"a.md": "---\ntags: [x]\nrating:\n---\n"}))
    assert [fact.draft.content for fact in batch.facts] == ["Mum\nbirthday: 1949-06-08", "Wedding\ndate: 2027-03-12"]
    assert {why.en: number for why, number in batch.skipped.items()} == {"empty notes": 2}


@pytest.mark.parametrize(
    ("name", "head", "day"),
    [
        *((name, "", "2024-01-15") for name in ("2024-01-15", "journals/2024_01_15", "2024年1月15日", "20240115")),
        *((name, "", "2024-01-15") for name in ("2024/01/15", "2024-01/15 Mon", "daily.2024.01.15", "202401151030 a")),
        *((name, "", "2024-01-15") for name in ("January 15th, 2024", "15 Jan 2024", "2024/01/2024-01-15 Monday")),
        *(
            (name, "", "2025-05-05")
            for name in ("01-02-2024", "2024-02-30", "2024-W03", "2024-01-15/plan", "1949-06-08")
        ),
        ("2024-01-15", "created: 2024-06-01", "2024-01-15"),
        ("2024-01-15", "date: 2024-06-01", "2024-06-01"),
        ("2024-01-15", "date: {{date}}\ntime: 10:30", "2024-01-15"),
        ("a", "date: [[2024-01-15]]", "2024-01-15"),
        ("a", "time: 10:30\ndate: 2024-01-15", "2024-01-15"),
    ],
)
def test_a_daily_note_is_dated_by_its_name(vault, name, head, day):
    batch = read(vault({f"{name}.md": f"---\n{head}\n---\nSwam"}))
    assert batch.facts[0].time.date().isoformat() == day
    assert not any("dated by their file" in note.en for note in batch.notes)


def test_odd_notes_are_named_and_stop_none_of_the_rest(profile, vault):
    folder = vault(
        {
            "good.md": "The kettle is blue",
            "template.md": "---\ncreated: {{date}}\n---\nFill this in",
            "binary.md": b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
            "ours.md": "---\nuri: core://a\npriority: 50\n---\ntext",
            "deep.md": f"---\na: {'[' * 5000}\n---\ntext",
            "sketch.excalidraw.md": "---\nexcalidraw-plugin: parsed\n---\nN4KAkARALgngDgUwgLgAQQQDwMYEMA2AlgCYBOuA7h",
            "logseq/bak/pages/good/2024.md": "The kettle is red",
        }
    )
    report = profile("import", folder)
    assert list(profile.facts()) == ["core://notes/good", "core://notes/template"]
    assert report["left_out"] == {"Excalidraw drawings": 1, "notes or folders that could not be read": 3}
    said = "\n".join(report["notes"])
    for cause in ("binary.md. It was left out", "ours.md, line 3: `priority`", "deep.md, line 2: its YAML is nested"):
        assert cause in said
    assert said.count(": 1 (template.md)") == 2
    assert "othing was" not in said


def test_a_tag_finds_its_notes_and_triggers_none(profile, vault):
    profile("import", vault({"a.md": "---\ntags: ['#Work']\nkeywords: [standup]\naliases: [晨会]\n---\nLong day"}))
    assert [triggers(profile, text) for text in ("does it work", "standup", "晨会")] == [0, 1, 1]
    assert [hit.uri for hit in profile.system.memory(OWNER).search("work")] == ["core://notes/a"]


def test_a_secret_in_a_property_is_masked(profile, vault):
    profile("import", vault({"router.md": "---\npassword: hunter2-Xq9\nroom: attic\n---\n"}))
    (text,) = profile.facts().values()
    assert "attic" in text and "hunter2" not in text


def test_properties_that_do_not_fit_in_front_of_a_note_go_below_it(vault):
    body = "x" * MAX_CONTENT_CHARS
    facts = read(vault({"a.md": f"---\nauthor: Lin\n---\n{body}"})).facts
    assert {fact.uri.path: fact.draft.content for fact in facts} == {
        "notes/a": body,
        "notes/a/properties": "author: Lin",
    }


@pytest.mark.parametrize("source", ["", "MEMORY.md"])
@pytest.mark.parametrize("before", ["", "An entry\n§\n"])
def test_a_long_memory_file_is_cut_at_its_headings(profile, vault, source, before):
    sections = [f"## Topic {number}\n" + "word " * 2500 + "end" for number in range(3)]
    path = vault({"MEMORY.md": before + "\n\n".join(sections)}) / source
    profile("import", path)
    assert sorted(profile.facts().values()) == [*sections, *before.splitlines()[:1]]
    assert profile("import", path)["counts"]["facts"]["new"] == 0


@pytest.mark.parametrize(
    ("encoding", "named", "text"),
    [
        ("cp949", "CP949", "우리 딸은 목요일에 피아노를 연습합니다."),
        ("gbk", "GBK", "我们周六去宁波看外婆。"),
        ("utf-16", "UTF-16", "Deploys go out on Fridays."),
    ],
)
@pytest.mark.parametrize("name", ["a.md", "MEMORY.md", "a.jsonl"])
def test_the_report_names_an_encoding_other_than_utf8(profile, vault, name, encoding, named, text):
    content = f'{{"text": "{text}"}}' if name.endswith("jsonl") else text
    source = vault({name: content.encode(encoding)}) / ("" if name == "a.md" else name)
    assert f"Read as {named}" in profile.text("import", source)
    assert list(profile.facts().values()) == [text]
    assert [Path(file).name for file in profile("import", source)["encodings"]] == [name]
    vault({name: content})
    assert "Read as" not in profile.text("import", source)


DIARY = "---\ntags: [work, family]\naliases: [standup]\nmood: tired\n---\nLong day at the {place}"


@pytest.fixture
def imported_earlier(profile, vault):
    """As release 0.1.0 did: without properties, and with tags as keywords."""
    folder = vault({f"{place}.md": DIARY.format(place=place) for place in ("office", "harbour")})
    facts = [
        SourceFact(
            "owner",
            Uri.parse(f"notes/{file.stem}"),
            Draft(f"Long day at the {file.stem}"),
            key=f"markdown owner {file.resolve()}",
            keywords=["work", "family", "standup"],
        )
        for file in folder.iterdir()
    ]
    saving.save(profile.system._core, Batch("vault", facts))
    return folder


@pytest.mark.parametrize("history_is_pruned", [False, True])
def test_importing_again_takes_tags_out_of_the_glossary_and_leaves_ones_own(
    profile, imported_earlier, history_is_pruned
):
    def prune():
        if history_is_pruned:
            profile.system._core.database.write(lambda link: link.execute(delete(tables.changesets)), "owner")

    profile.tool("glossary_add", OWNER, node_uri="notes/office", keyword="overtime")
    prune()
    assert "only searched: 2" in profile.text("import", imported_earlier, "--dry-run")
    assert triggers(profile, "work") > 0
    profile("import", imported_earlier)
    assert [bool(triggers(profile, word)) for word in ("work", "standup", "overtime")] == [False, True, True]
    assert len(profile.system.memory(OWNER).search("family")) == 2
    assert profile.facts()["core://notes/office"] == "mood: tired\n\nLong day at the office"

    profile.tool("glossary_add", OWNER, node_uri="notes/office", keyword="family")
    prune()
    assert profile("import", imported_earlier)["notes"] == []
    assert triggers(profile, "family") == 1


def test_importing_again_keeps_a_pin_and_a_correction(profile, imported_earlier):
    def pin(connection):
        change = Change(connection, "owner", Access(namespace="owner", author="owner"))
        edits.pin(change, change.tree.locate(Uri.parse("notes/harbour"))[1].node_id, "in")

    profile.system._core.database.write(pin, "owner")
    profile.tool("update", OWNER, uri="notes/office", content="Short day at the office")
    assert profile("import", imported_earlier)["counts"]["facts"] == {"new": 0, "known": 1, "updated": 1}
    assert profile.facts()["core://notes/office"] == "Short day at the office"
    assert triggers(profile, "work") == 0
    profile("export", out := imported_earlier.parent / "out", "--markdown")
    assert "pin: in" in next(out.rglob("harbour.md")).read_text()


def test_its_properties_bring_back_no_forgotten_note_even_from_a_folder_that_has_moved(profile, imported_earlier):
    profile("forget", "harbour", "--yes")
    profile("import", imported_earlier.rename(imported_earlier.with_name("moved")))
    assert list(profile.facts()) == ["core://notes/office"]
