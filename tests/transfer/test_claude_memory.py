# audit: ignore-file[secret]
"""What Claude remembers of a person."""

import pytest

from tests.rig.exports import claude, zipped

HISTORY = "**Brief history**\n\n*Recent months*\n\n林搬到了宁波。"
MEMORY = {
    "account_uuid": "a1",
    "conversations_memory": f"**Work context**\n\nLin is a nurse.\n\n{HISTORY}",
    "project_memories": {"p1": "The NAS password is gooseberry", "p2": " "},
    "memory_files": [{"path": "/people/ana.md", "content": "---\nname: Ana\n---\n- Lin's sister"}],
}
FACTS = {
    "core://notes/claude/Work context": "**Work context**\n\nLin is a nurse.",
    "core://notes/claude/Brief history": HISTORY,
    "core://notes/claude/projects/p1/summary": "The NAS password is [REDACTED]",
    "core://notes/claude/files/people/ana": "name: Ana\n\n- Lin's sister",
}


def chat(account):
    return {"uuid": account, "account": {"uuid": account}, "chat_messages": [claude("m1", "human", "Hello")]}


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    "files",
    [
        {"conversations.json": [chat("a1")], "memories.json": [MEMORY], "users.json": [{"uuid": "a1"}]},
        {"memories/a1.json": MEMORY},
    ],
)
def test_an_exports_memories_become_facts(profile, saved, tmp_path, files, is_zipped):
    for name, content in files.items():
        saved(content, f"export/{name}")
    profile("import", zipped(tmp_path / "a.zip", files) if is_zipped else tmp_path / "export")
    assert (profile.facts(), len(profile.said())) == (FACTS, int("conversations.json" in files))


def test_a_section_that_claude_has_rewritten_gets_a_new_version(profile, saved):
    profile("import", saved([MEMORY], "memories.json"))
    newer = MEMORY | {"conversations_memory": MEMORY["conversations_memory"].replace("nurse", "midwife")}
    assert profile("import", saved([newer], "newer.json"))["counts"]["facts"] == {"new": 0, "known": 3, "updated": 1}


def test_memories_in_an_unknown_form_are_named_and_the_chats_come_in(profile, tmp_path):
    source = zipped(tmp_path / "a.zip", {"conversations.json": [chat("a1")], "memories.json": [{"new": 1}]})
    assert "memories.json was not read" in profile.text("import", source)
    assert profile.said() == ["Hello"]


@pytest.mark.parametrize("content", [[chat("a1"), chat("a2")], [MEMORY, MEMORY | {"account_uuid": "a2"}]])
def test_a_teams_export_does_not_become_one_persons(profile, saved, content):
    assert "several people" in profile("import", saved(content), code=1)["error"]
    assert (profile.facts(), profile.said()) == ({}, [])
