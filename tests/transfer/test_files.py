import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS
from hermes_memory_os.transfer import saving

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "41001")

LINES = """\
{"uri": "core://family/piano", "text": "豆豆周四练琴", "priority": 2, "time": "2026-03-01", "keywords": ["Dou"]}
{"text": "Deploys go out on Fridays."}
{"session": "s1", "speaker": "林", "text": "我们周六去宁波", "time": "2026-03-02T08:00:00Z"}
"""
NOTE = """\
---
uri: core://family/piano
priority: 2
date: 2026-03-01
keywords: [Dou]
---
豆豆周四练琴
"""
FACTS = {"core://family/piano": "豆豆周四练琴", "core://notes/deploys": "Deploys go out on Fridays."}


def in_capitals(text):
    for key in ("uri", "text", "priority", "time", "date", "tags", "keywords", "session", "speaker"):
        text = text.replace(f'"{key}"', f'"{key.upper()}"').replace(f"\n{key}:", f"\n{key.title()}:")
    return text.encode()


SAVED_AS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gbk": lambda text: text.encode("gbk"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "capitals": in_capitals,
    "named months": lambda text: text.replace("2026-03-01", "1 Mar 2026").encode(),
    "slashed dates": lambda text: text.replace("2026-03-01", "2026/3/1").encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_files_as_people_save_them_give_the_same_memories(new_profile, tmp_path, saved_as):
    (tmp_path / "notes").mkdir()
    suffix = str.upper if saved_as == "capitals" else str
    files = {"facts.jsonl": LINES, "notes/piano.md": NOTE, "notes/memory.md": "Deploys go out on Fridays.\n"}
    for name, text in files.items():
        (tmp_path / name).with_name(suffix(name.rpartition("/")[2])).write_bytes(SAVED_AS[saved_as](text))
    for source in ("notes", suffix("facts.jsonl")):
        (profile := new_profile())("import", tmp_path / source)
        assert profile.facts() == FACTS
        piano = profile.tool("read", OWNER, uri="family/piano", as_of="2026-03-01")
        assert (piano["priority"], profile.tool("glossary_scan", OWNER, content="dou")["count"]) == (2, 1)
    assert [turn.speaker for turn in profile.system.memory(OWNER).search_evidence("宁波")] == ["林"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut short', "not valid JSON"),
        ("text,priority", "not valid JSON"),
        ("7", "must be an object"),
        ('{"note": "x"}', "`text` is missing"),
        ('{"text": "a", "Text": "b"}', "given twice"),
        ('{"text": "a", "text": "b"}', "given twice"),
        ('{"text": ["a"]}', "must be text"),
        ('{"text": "a\\u0000"}', "NUL"),
        ('{"text": "a", "time": "01/02/2024"}', "must be a date"),
        ('{"text": "a", "time": "2024-02-30"}', "must be a date"),
        ('{"text": "a", "priority": 11}', "from 0 to 10"),
        ('{"text": "a", "priority": NaN}', "from 0 to 10"),
        ('{"text": "a", "uri": "core://a//b"}', "not a valid URI"),
        ('{"text": "a", "uri": "system://a"}', "must be a path"),
        ('{"text": "a", "user_id": 1} {"text": "b", "user_id": 2}', "several people"),
        (json.dumps({"text": "x" * (MAX_CONTENT_CHARS + 1)}), "is over"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_reported_by_its_number_and_nothing_is_imported(profile, tmp_path, line, cause):
    (tmp_path / "good.jsonl").write_text('{"text": "from another file"}')
    (tmp_path / "bad.jsonl").write_text(f"{LINES}\n{line}\n{LINES}")
    error = profile("import", tmp_path / "good.jsonl", tmp_path / "bad.jsonl", code=1)["error"]
    assert "bad.jsonl, line 5: " in error
    assert cause in error
    assert (profile.facts(), profile.system.memory(OWNER).search_evidence("宁波")) == ({}, [])


def test_a_failure_in_the_middle_of_saving_leaves_nothing(either, tmp_path, monkeypatch):
    (tmp_path / "facts.jsonl").write_text(LINES)
    monkeypatch.setattr(
        "hermes_memory_os.evidence.store.add_in_bulk", lambda connection, *_: connection.exec_driver_sql("no")
    )
    assert either("import", tmp_path / "facts.jsonl", code=1)["code"] == "store_unavailable"
    assert either.facts() == {}


def test_an_import_for_one_person_is_theirs_and_safe_to_repeat(either, tmp_path):
    array = [json.loads(line) for line in LINES.splitlines()] + [{"text": "x", "role": "user", "mood": "fine"}]
    (tmp_path / "facts.json").write_text(json.dumps(array, indent=2))
    either.system.memory(LIN).create("family", "钢琴在客厅", title="piano")
    first = either("import", tmp_path / "facts.json", "--person", LIN.account)
    assert first["renamed"] == [{"wanted": "core://family/piano", "uri": "core://family/piano-2"}]
    assert "mood" in first["notes"][0]
    again = either("import", tmp_path / "facts.json", "--person", LIN.account)["counts"]
    assert (again["facts"], again["turns"]) == ({"new": 0, "known": 2}, {"new": 0, "known": 2})
    assert [len(either.system.memory(scope).search("豆豆")) for scope in (LIN, OWNER)] == [1, 0]


def test_a_folder_of_notes_keeps_its_shape_and_follows_edits(profile, tmp_path):
    long = "\n\n".join(f"# Part {number}\n" + "word " * 2500 for number in range(3))
    files = {
        "家庭/Piano.md": "---\ntitle: 练琴安排\naliases: [钢琴课]\npriority: high\n---\n周四下午",
        "rule.md": "---\nA line between two rules\n---\nand more",
        "long.md": long,
        "empty.md": "\n",
        "photo.png": "",
        ".obsidian/workspace.md": "the editor's",
    }
    for name, text in files.items():
        (file := tmp_path / "vault" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    assert sorted(profile("import", tmp_path / "vault")["left_out"].values()) == [1, 1]
    facts = profile.facts()
    assert facts.pop("core://notes/家庭/Piano") == "priority: high\n\n练琴安排\n\n周四下午"
    assert facts.pop("core://notes/rule") == files["rule.md"]
    assert " ".join(facts.values()).split() == long.split()
    assert [text[:6] for text in facts.values()] == ["# Part"] * 3
    assert profile.system.memory(OWNER).search("钢琴课")[0].uri == "core://notes/家庭/Piano"

    (tmp_path / "vault" / "rule.md").write_text("edited")
    assert profile("import", tmp_path / "vault")["counts"]["facts"] == {"new": 0, "known": 4, "updated": 1}
    assert len(profile.tool("read", OWNER, uri="notes/rule", history=True)["history"]) == 2


def test_what_is_no_known_source_is_named(profile, tmp_path):
    for name, cause in (("a.csv", "is none of"), ("a.db", "not a database"), ("gone.jsonl", "No such file")):
        if "gone" not in name:
            (tmp_path / name).write_text("text,priority\n" * 20)
        assert cause in profile("import", tmp_path / name, code=1)["error"]
    assert "no Markdown file" in profile("import", profile.home, code=1)["error"]
    assert "memory_store.db" in profile("import", "holographic", code=1)["error"]


def test_a_fact_that_holographic_distrusts_waits_for_review(profile):
    with closing(sqlite3.connect(profile.home / "memory_store.db")) as store:
        store.executescript("""
            CREATE TABLE entities (entity_id, name, aliases);
            CREATE TABLE fact_entities (fact_id, entity_id);
            CREATE TABLE facts (fact_id, content, category, tags, trust_score, retrieval_count, created_at);
            INSERT INTO facts VALUES (1, 'trusted', 'general', '', 0.3, 0, '2026-03-01 08:00:00'),
                                     (2, 'doubted', 'general', '', 0.2, 0, '2026-03-01 08:00:00');
        """)
    for _ in range(2):
        profile("import", "holographic")
    assert list(profile.facts().values()) == ["trusted"]
    assert [each.write.text for each in approvals.listing(profile.system._core, OWNER)] == ["doubted"]


@pytest.mark.parametrize("was_imported_by_0_1_0", [False, True])
@pytest.mark.parametrize("source", ["holographic", "facts.jsonl"])
def test_a_tag_is_searched_and_is_no_trigger(profile, saved, monkeypatch, source, was_imported_by_0_1_0):
    if source == "holographic":
        with closing(sqlite3.connect(profile.home / "memory_store.db")) as store:
            store.executescript("""
                CREATE TABLE entities AS SELECT 1 entity_id, 'Standup' name, '' aliases;
                CREATE TABLE fact_entities AS SELECT 1 fact_id, 1 entity_id;
                CREATE TABLE facts (fact_id, content, category, tags, trust_score, retrieval_count, created_at);
                INSERT INTO facts VALUES (1, 'Long day', 'general', 'Work, 加班', 0.5, 0, '2026-03-01 08:00:00');
            """)
    else:
        source = saved({"text": "Long day", "tags": ["#Work", "加班"], "keywords": "Standup"}, source)

    def with_tags_as_keywords(core, batch, save=saving.save, **options):
        for fact in batch.facts:
            fact.keywords, fact.tags, fact.draft = fact.keywords + fact.tags, [], replace(fact.draft, keywords="")
        return save(core, batch, **options)

    def triggers():
        return [profile.tool("glossary_scan", OWNER, content=word)["count"] for word in ("work", "加班", "standup")]

    if was_imported_by_0_1_0:
        with monkeypatch.context() as patch:
            patch.setattr(saving, "save", with_tags_as_keywords)
            profile("import", source)
        assert triggers() == [1, 1, 1]
    profile("import", source)
    assert triggers() == [0, 0, 1]
    assert [len(profile.system.memory(OWNER).search(tag)) for tag in ("work", "加班")] == [1, 1]


def test_whose_an_import_is_can_be_given_as_reports_name_it_and_is_never_guessed(profile, tmp_path):
    (source := tmp_path / "facts.jsonl").write_text(LINES)
    for option, name in (("--person", "user:telegram:41001"), ("--room", "room:telegram:-100")):
        assert profile("import", source, option, "", code=1)["code"] == "bad_account"
        assert list(profile("import", source, option, name)["namespaces"]) == [name]
    assert profile.facts() == {}
