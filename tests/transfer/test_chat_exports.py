# audit: ignore-file[secret]
"""The exports of ChatGPT, Claude and Telegram Desktop."""

import json
import re
from datetime import UTC, datetime

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.host.adapters.models import HermesModels
from hermes_memory_os.search import feed
from tests.learning.conftest import Learner
from tests.rig.exports import chatgpt, claude, gpt, telegram, zipped
from tests.rig.learning import add

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "41001")
WHEN = datetime(2026, 3, 2, 8, tzinfo=UTC)
FLAT = gpt("user", "our flat in Lisbon is cold"), gpt("assistant", "Try a heater.")
PIANO = gpt("user", "豆豆周四练琴"), gpt("assistant", "好的。")
BOTH = ["our flat in Lisbon is cold", "Try a heater.", "豆豆周四练琴", "好的。"]


def test_of_chatgpt_only_what_was_typed_and_shown_on_the_current_branch_is_kept(profile, saved):
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://1"}
    spoken = {"content_type": "audio_transcription", "text": "I row on Sundays"}
    conversation = chatgpt(
        gpt("system", "You are helpful"),
        gpt("user", "My custom instructions", metadata={"is_visually_hidden_from_conversation": True}),
        gpt("user", "A stranger's question", metadata={"shared_conversation_id": "s"}),
        gpt("user", picture, None, "> a quoted line\nWhat is this \ud83d?", content_type="multimodal_text"),
        gpt("assistant", "thinking", content_type="thoughts"),
        gpt("assistant", "search(fern)", recipient="web"),
        gpt("tool", "A page about ferns", name="web"),
        gpt("assistant", 'A \ue200entity\ue202["plant","fern",0]\ue201.\ue200cite\ue202turn0\ue201'),
        gpt("user", spoken, content_type="multimodal_text", create_time=None),
        gpt("tool", "Model set context updated.", name="bio"),
        gpt("assistant", content=None),
        gpt("assistant", "Noted."),
        gpt("user", picture, content_type="multimodal_text"),
        gpt("assistant", "A cat."),
        abandoned=[gpt("user", "Before the edit")],
    )
    private = chatgpt(*PIANO, name="c2", is_do_not_remember=True)
    report = profile("import", source := saved([conversation, private]))
    assert [(turn.role, turn.text, turn.outside) for turn in profile.turns()] == [
        ("person", "What is this ??", False),
        ("assistant", "A fern.", True),
        ("person", "I row on Sundays", False),
        ("assistant", "Noted.", False),
    ]
    assert {turn.said_at.replace(microsecond=0) for turn in profile.turns()} == {WHEN}
    assert report["left_out"]["messages that were edited or regenerated since"] == 1
    assert profile("import", source, "--also-forgotten")["counts"]["turns"] == {"new": 2, "known": 4}


@pytest.mark.parametrize("form", ["zip", "split zip", "folder", "folder in a folder", "sorted keys", "lines", "utf-16"])
def test_an_export_is_the_same_however_it_is_packed(profile, saved, tmp_path, form):
    first, second = chatgpt(*FLAT), chatgpt(*PIANO, name="c2")
    split = {"conversations-000.json": [first], "conversations-001.json": [second], "user.json": {"id": "u"}}
    if form == "zip":
        source = zipped(tmp_path / "a.zip", {"conversations.json": [first, second], "manifest.json": {}})
    elif form == "split zip":
        others = {"__MACOSX/x/conversations-000.json": "junk", "x/uploads/result.json": "junk"}
        source = zipped(tmp_path / "a.zip", {f"x/{name}": content for name, content in split.items()} | others)
    elif form.startswith("folder"):
        for name, content in (split | {"uploaded.md": "Somebody's paper"}).items():
            saved(content, f"outer/inner/{name}")
        source = tmp_path / ("outer/inner" if form == "folder" else "outer")
    elif form == "utf-16":
        (source := saved("")).write_text(json.dumps([first, second], ensure_ascii=False), encoding="utf-16")
    else:
        lines = f"{json.dumps(first)}\r\n{json.dumps(second)}"
        source = saved(lines if form == "lines" else "\ufeff" + json.dumps([first, second], sort_keys=True), "export")
    profile("import", source)
    assert (profile.said(), profile.facts()) == (BOTH, {})


def test_a_tree_with_no_current_node_or_with_a_loop_is_still_read(profile, saved):
    looped = chatgpt(*PIANO, name="c2")
    looped["mapping"]["root"]["parent"] = "m1"
    profile("import", saved([chatgpt(*FLAT, current_node=None), looped, {"mapping": None}]))
    assert profile.said() == BOTH


def test_a_newer_export_adds_only_what_is_new_and_not_what_was_forgotten(either, saved):
    either("import", saved([chatgpt(*FLAT), chatgpt(*PIANO, name="c2")]))
    either("forget", "flat in Lisbon", "--yes")
    newer = saved([chatgpt(*PIANO, gpt("user", "改到周五了"), name="c2", title="Renamed"), chatgpt(*FLAT)])
    for options in (["--dry-run"], []):
        assert either("import", newer, newer, *options)["counts"]["turns"]["new"] == 1
    assert "改到周五了" in either.said() and "Lisbon" not in str(either.said())
    assert either("import", newer)["counts"]["turns"]["new"] == 0


def test_many_turns_are_saved_in_order_with_their_terms_and_later_ones_follow(either, saved, monkeypatch):
    monkeypatch.setattr("hermes_memory_os.transfer.spool._CHUNK_ITEMS", 7)
    monkeypatch.setattr("hermes_memory_os.transfer.sources.json_stream._READ_CHARS", 5)
    texts = [f"note {number} about the 皮划艇 kayak{number}" for number in range(30)]
    either("import", saved([chatgpt(*(gpt("user", text) for text in texts))]))
    with monkeypatch.context() as patch:
        patch.setattr(feed.Document, "encode", None)
        assert either.system.memory(OWNER).search_evidence("kayak17")[0].text == texts[17]
    either("import", saved([chatgpt(*PIANO, name="c2")]))
    assert either.said() == [*texts, *BOTH[2:]]


def test_a_secret_is_masked_also_where_it_is_only_repeated_or_answers_a_question(profile, saved):
    said = ["my wifi password is marigold7", "Is marigold7 new? And what is the router's password?", "tulip4tea"]
    profile("import", saved([chatgpt(*map(gpt, ("user", "assistant", "user"), said))]))
    assert [text.count("[REDACTED]") for text in profile.said()] == [1, 1, 1]


def test_it_ends_by_offering_learn_which_draws_facts_from_the_persons_own_words(profile, saved, monkeypatch):
    learner = Learner()
    learner.answer = [add("our flat in Lisbon", "User's flat is in Lisbon.", name="flat")]
    monkeypatch.setattr(HermesModels, "complete", lambda _self, request: learner.complete(request))
    source = saved([chatgpt(*FLAT, gpt("user", "Translate this into French: I am a pilot and I live in Oslo."))])
    assert "learn" not in profile.text("import", source, "--dry-run")
    offer = profile.text("import", source, "--person", LIN.account).splitlines()[-1]
    profile(*re.search(r"`.* (learn .*)`", offer)[1].split(), "--yes")
    assert [[fact.text for fact in profile.system.memory(who).search("flat")] for who in (LIN, OWNER)] == [
        ["User's flat is in Lisbon."],
        [],
    ]
    assert {turn.author for turn in profile.turns()} == {LIN.account}
    assert "Oslo" not in learner.requests[0].text


def test_of_claude_the_newest_branch_is_kept_without_reasoning_and_attachments(profile, saved):
    root, pasted = "00000000-0000-4000-8000-000000000000", [{"file_name": "", "extracted_content": "I am a pilot"}]
    branched = [
        claude("a", "human", "Before the edit", parent_message_uuid=root),
        claude("b", "assistant", "An old reply", parent_message_uuid="a"),
        claude("c", "human", "Sum this up", minute=5, parent_message_uuid=root, attachments=pasted),
        claude(
            "d", "assistant", {"type": "thinking", "thinking": "hmm"}, "They fly.", minute=6, parent_message_uuid="c"
        ),
    ]
    older = [
        None,
        {"uuid": "e", "sender": "human", "text": "豆豆周四练琴"},
        {"uuid": "f", "sender": "assistant", "text": "<antThinking>hmm</antThinking>好的。", "content": []},
    ]
    conversations = [{"uuid": "0", "chat_messages": []}, {"uuid": "1", "chat_messages": branched}]
    profile("import", saved([*conversations, {"chat_messages": older, "uuid": "2", "created_at": WHEN.isoformat()}]))
    assert [(turn.text, turn.outside, turn.said_at.minute) for turn in profile.turns()] == [
        ("Sum this up", False, 5),
        ("They fly.", True, 5),
        ("豆豆周四练琴", False, 0),
        ("好的。", False, 0),
    ]


QUOTING = [{"type": "blockquote", "text": "I am a pilot"}, "I moved to ", {"type": "bold", "text": "Porto"}]
GROUP = {
    "name": "Family",
    "type": "private_group",
    "id": 7,
    "messages": [
        {"id": 1, "type": "service", "date": "2026-03-02T16:00:00", "actor": "Lin", "text": ""},
        telegram(2, "Mei", 2, "I am allergic to nuts. What is the wifi password?"),
        telegram(3, "Lin", 1, "tulip4tea"),
        telegram(4, "Lin", 1, QUOTING),
        telegram(5, "Lin", 1, "I won the lottery", forwarded_from=None),
        telegram(6, "Lin", 1, "I am a search result", via_bot="@wiki"),
        telegram(7, "Lin", 1, [{"type": "bot_command", "text": "/mem"}, " forget my diagnosis"]),
        telegram(8, "Lin", 1, "", photo="photos/1.jpg"),
        telegram(9, None, 3, "I deleted my account"),
    ],
}


@pytest.mark.parametrize("speaker", ["Lin", " lin", "user1", "1", "telegram:1"])
def test_of_telegram_only_the_persons_own_words_are_kept(profile, saved, speaker):
    report = profile("import", saved(GROUP, "result.json"), "--speaker", speaker)
    assert [(turn.text, turn.speaker, turn.said_at) for turn in profile.turns()] == [
        ("[REDACTED]", "Lin", WHEN),
        ("I moved to Porto", "Lin", WHEN),
    ]
    assert sum(report["left_out"].values()) == 7


def test_a_whole_telegram_account_knows_a_chat_that_was_imported_alone(profile, saved):
    profile("import", saved(GROUP, "result.json"), "--speaker", "Lin")
    notes = {"messages": [telegram(4, "Lin", 1, "Buy rosin")], "type": "saved_messages", "id": 1}
    account = {"about": "", "personal_information": {"user_id": 1}, "chats": {"about": "", "list": [notes]}}
    source = saved(account | {"left_chats": {"list": [GROUP]}}, "account/result.json").parent
    assert profile("import", source, "--speaker", "Lin")["counts"]["turns"] == {"new": 1, "known": 2}


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "who you are"), (["--speaker", "Li"], "Nobody"), (["--speaker", "Lin"], "Several accounts")],
)
def test_who_the_person_is_in_telegram_is_never_guessed(profile, saved, options, cause):
    source = saved(GROUP | {"messages": [*GROUP["messages"], telegram(10, "Lin", 9, "I am another Lin")]})
    error = profile("import", source, *options, code=1)["error"]
    assert cause in error and "Lin (user1)" in error and "Lin (user9)" in error
    assert profile.said() == []


def test_what_is_wrong_with_an_export_is_named_and_nothing_is_imported(profile, saved, tmp_path):
    whole = json.dumps([chatgpt(*FLAT), chatgpt(*PIANO, name="c2")], indent=1)
    damaged = zipped(tmp_path / "damaged.zip", {"conversations.json": whole})
    damaged.write_bytes(damaged.read_bytes()[:100] + b"\0" * 20 + damaged.read_bytes()[120:])
    for source, cause in {
        saved(whole[:-200], "cut.json"): "cut short",
        saved(whole[:-1], "nearly.json"): "cut short",
        saved([chatgpt(*FLAT), chatgpt({"author": "me"})], "odd.json"): "`message.author`",
        saved("<html>", "html/messages.html").parent: "not HTML",
        saved(GROUP["messages"][1:], "bare.json"): "is none of",
        saved({"messages": [{"author": "Mei", "content": "I am Mei"}]}, "other.json"): "is none of",
        zipped(tmp_path / "photos.zip", {"a.jpg": ""}): "ChatGPT, Claude or Telegram",
        zipped(tmp_path / "outer.zip", {"part1.zip": ""}): "other zips",
        damaged: "damaged",
        zipped(tmp_path / "cut.zip", {"conversations.json": whole[:20], "upload.txt": "a"}): "cut short",
    }.items():
        assert cause in profile("import", source, code=1)["error"]
    assert "--speaker" in profile("import", saved(whole), "--speaker", "Lin", code=1)["error"]
    assert (profile.said(), profile.facts()) == ([], {})


def test_a_folder_of_notes_may_hold_some_other_result_json(profile, saved):
    saved({"score": 1}, "vault/result.json")
    profile("import", saved("Piano is on Thursday", "vault/piano.md").parent)
    assert list(profile.facts().values()) == ["Piano is on Thursday"]


@pytest.mark.parametrize("is_vault", [False, True])
def test_of_notes_and_an_export_in_one_folder_the_report_names_the_unread(profile, saved, is_vault):
    saved([chatgpt(gpt("user", "Hello"))], "notes/conversations.json")
    saved({"score": 1}, "notes/result.json")
    saved("<p>", "notes/messages.html")
    if is_vault:
        saved({}, "notes/.obsidian/app.json")
    report = profile.text("import", saved("Piano is on Thursday", "notes/piano.md").parent)
    assert (len(profile.facts()), profile.said()) == ((1, []) if is_vault else (0, ["Hello"]))
    assert ("conversations.json, result.json were not read" if is_vault else "text files were not read") in report


@pytest.mark.parametrize(
    "beside",
    [
        {},
        {"V/.obsidian/plugins/x/manifest.json": {"id": "x"}},
        {"V/data/quiz.json": [{"text": "A question"}]},
        {"V/result.json": {"score": 1}},
        {"V/.obsidian/app.json": {}, "V/chats/conversations.json": [chatgpt(gpt("user", "Hello"))]},
        {"V/old.zip": ""},
    ],
)
def test_a_zipped_vault_is_to_be_unpacked_whatever_else_it_holds(profile, tmp_path, beside):
    source = zipped(tmp_path / "vault.zip", {"V/piano.md": "Piano is on Thursday"} | beside)
    assert "unpack it, and import the folder" in profile("import", source, code=1)["error"]


def test_an_upload_does_not_make_a_chat_export_one_of_ours(profile, tmp_path):
    files = {"导出\\conversations.json": [chatgpt(gpt("user", "Hello"))], "导出/files/tables/a.jsonl": "{}"}
    assert "only conversations.json was read" in profile.text("import", zipped(tmp_path / "a.zip", files))
    assert profile.said() == ["Hello"]
