# audit: ignore-file[secret]
"""mem0, the MCP memory server, lists of memories, and the records of JSON Lines."""

import json

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.transfer import saving
from hermes_memory_os.transfer.batch import NOTES, Batch, SourceFact
from tests.rig.exports import zipped

NUTS = {
    "id": "7f3c2a10-5b1e-4c7d-9a55-0d6f8e2b4c11",
    "memory": "Is allergic to nuts",
    "user_id": "lin",
    "role": "user",
    "session_id": "s1",
    "metadata": None,
    "created_at": "2026-03-02T00:00:00.123456-08:00",
}


def texts(profile):
    return sorted(profile.facts().values())


def test_mem0s_results_are_facts_which_follow_a_newer_export(profile, saved, tmp_path):
    gone = {"id": "2", "memory": "Lives in Oslo", "event": "DELETE"}
    page = {"count": 300, "next": "https://example.org/?page=2", "results": [NUTS, gone]}
    assert "all pages" in profile.text("import", saved(page, "mem0.json"))
    assert texts(profile) == ["Is allergic to nuts"]
    newer = zipped(tmp_path / "mem0.zip", {"all.json": [NUTS | {"memory": "Is allergic to nuts and kiwis"}]})
    assert profile("import", newer)["counts"]["facts"] == {"updated": 1}
    assert (texts(profile), profile.said()) == (["Is allergic to nuts and kiwis"], [])
    several = saved({"results": [NUTS, NUTS | {"user_id": "mei"}]})
    assert "several people" in profile("import", several, code=1)["error"]


def test_a_models_messages_are_turns_whatever_their_content(profile, saved):
    parts = [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": "x"}}]
    messages = [
        {"role": "developer", "content": "Be brief"},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "A page"},
        {"role": "assistant", "content": "A fern."},
    ]
    profile("import", saved(messages, "bare.json"), saved({"model": "m", "messages": messages}, "request.json"))
    assert (profile.said(), profile.facts()) == (["What is this?", "A fern."] * 2, {})


def test_a_job_is_no_role_in_a_chat_and_a_number_stays_as_written(profile, saved):
    lines = '{"text": "Ana leads billing", "role": "manager"}\n{"text": "Bo is on call", "role": "developer"}\n'
    profile("import", saved(lines + '{"text": 1.10, "priority": 2.0, "time": 1772438400.5}', "facts.jsonl"))
    assert (texts(profile), profile.said()) == (["1.10", "Ana leads billing", "Bo is on call"], [])


def test_each_observation_and_relation_of_the_mcp_server_is_a_fact(profile, saved):
    entities = [
        {"type": "entity", "name": "default_user", "entityType": "person", "observations": ["Rows on Sundays", " "]},
        {"type": "entity", "name": "a/../NAS", "entityType": "device", "observations": ["password is marigold7"]},
        {"type": "entity", "name": "Norvik", "entityType": "company", "observations": []},
    ]
    relation = {"type": "relation", "from": "default_user", "to": "Norvik", "relationType": "works_at"}
    profile("import", saved("\n".join(map(json.dumps, [*entities, relation])), "memory.json"))
    assert texts(profile) == [
        "Norvik (company)",
        "User (person): Rows on Sundays",
        "User works at Norvik",
        "a/../NAS (device): password is [REDACTED]",
    ]
    graph = saved({"entities": entities, "relations": [relation]}, "graph.json")
    assert profile("import", graph)["counts"]["facts"] == {"new": 0, "known": 4}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Rows on Sundays.\r\n\r\n对花生过敏\r\n"),
        ("a.txt", "Saved memories\n• Rows on Sundays.\n• 对花生过敏"),
        ("a.md", "# Model Set Context\n\n1. [2026-03-02]. Rows on Sundays.\n2. [2026-03-02]. 对花生过敏"),
        ("memories.md", "```\n[2026-03-02] - Rows on Sundays.\n[2026-03-02] - 对花生过敏\n```"),
        ("ChatGPT_memories (1).md", "- Rows on Sundays.\n- 对花生过敏"),
        ("我保存的记忆.md", "[unknown] - Rows on Sundays.\n[unknown] - 对花生过敏"),
        ("a.json", '["Rows on Sundays.", "对花生过敏"]'),
        ("a.json", '{"memories": [{"content": "Rows on Sundays."}, {"content": "对花生过敏"}]}'),
    ],
)
def test_each_line_of_a_list_of_memories_is_a_fact(profile, saved, name, content):
    profile("import", saved(content, name))
    assert texts(profile) == ["Rows on Sundays.", "对花生过敏"]
    uri, *_ = profile.facts()
    assert ("error" not in profile.tool("read", Scope.owner(), uri=uri, as_of="2026-03-03")) is ("2026" in content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Allergies:\n- nuts\n- kiwis"),
        ("a.txt", "We went to the coast on Saturday, where it rained so hard that we\nhad to stay in the car."),
        ("recipe.md", "1. Boil the water\n2. Add the rice"),
        ("memory-leak.md", "# Memory leak in the worker\n\n1. Restart it\n2. Take a heap dump"),
        ("童年记忆.md", "那年夏天去了外婆家。\n\n汤圆很好吃。"),
        ("2026-03-02.txt", "Went to the dentist.\nThe tooth has to come out."),
        ("a.txt", "Dear Ana,\n\nThe flat is free from May.\n\nLin"),
        ("a.txt", "Pancakes\n\n2 eggs\n200 g flour"),
        ("a.txt", "Ana called.\nShe is moving to Oslo."),
        ("a.txt", "周一例会\n时间：下午三点\n地点：302"),
        ("chat.txt", "12/03/24, 18:05 - Ana: I live in Porto.\n12/03/24, 18:06 - Lin: I live in Leeds."),
    ],
)
def test_lines_that_need_each_other_stay_together(profile, saved, name, content):
    profile("import", saved(content, name))
    assert texts(profile) == [content]


@pytest.mark.parametrize(
    "content", ["Passwords\ngmail: sunshine\nbank: moonlight", "site,password\ngmail,sunshine\nbank,moonlight"]
)
def test_a_list_of_passwords_is_not_cut_off_from_its_heading(profile, saved, content):
    profile("import", saved(content, "a.txt"))
    assert "[REDACTED]" in str(texts(profile)) and "sunshine" not in str(texts(profile))


def test_a_note_by_itself_keeps_its_name_and_follows_edits(profile, saved):
    profile("import", saved("Birthday in June", "Ana.md"), saved("gooseberry", "nas-password.md"))
    profile("import", saved("Birthday in June", "Bo.md"))
    assert profile("import", saved("Birthday in July", "Ana.md"))["counts"]["facts"] == {"updated": 1}
    assert profile.facts() == {
        "core://notes/Ana": "Birthday in July",
        "core://notes/Bo": "Birthday in June",
        "core://notes/nas-password": "[REDACTED]",
    }


def test_a_note_that_release_0_1_0_named_is_not_doubled(profile, saved):
    saving.save(profile.system._core, Batch("Ana.md", [SourceFact("owner", NOTES, Draft("Likes tea"), unnamed=True)]))
    assert profile("import", saved("Likes tea", "Ana.md"))["counts"]["facts"] == {"new": 0, "known": 1}


@pytest.mark.parametrize(("name", "content"), [("a.rtf", "{\\rtf1\\ansi\nHello\n}"), ("a.pdf", "%PDF-1.4\n1 0 obj")])
def test_a_document_is_no_list(profile, saved, name, content):
    assert profile("import", saved(content, name), code=1)["code"] == "unknown_format"
