# audit: ignore-file[secret]
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture import shadow
from hermes_memory_os.capture.review import approvals, provenance, readback
from hermes_memory_os.dispatch import gather

OWNER = Scope.owner()


def create(content, parent_uri="core://family"):
    return "memory_graph_create", {"parent_uri": parent_uri, "content": content}


def decisions(core):
    return [(entry.decision, entry.reason) for entry in reversed(shadow.entries(core, OWNER))]


def test_a_request_is_saved_once_with_its_provenance(core, talk, facts):
    chat = talk()
    assert chat.say("记住豆豆周四练琴") == "已记住：`豆豆周四练琴`"
    assert talk().say("请记住豆豆每周四练琴") == ""
    ((uri, text),) = facts().items()
    origin = provenance.why(core, OWNER, uri)[0].origin
    assert (text, origin.via, origin.conversation, origin.quote) == (
        "豆豆周四练琴",
        "capture",
        chat.id,
        "记住豆豆周四练琴",
    )
    assert decisions(core) == [("write", "request"), ("ignore", "duplicate")]


@pytest.mark.parametrize(
    "call",
    [
        create("豆豆每周四有钢琴课"),
        create("Doudou has piano on Thursdays"),
        ("memory", {"action": "add", "content": "豆豆周四练琴"}),
    ],
)
def test_what_the_model_saved_itself_is_not_saved_again(talk, facts, call):
    talk().say("记住豆豆周四练琴。记住我对花生过敏", call)
    assert [text for text in facts().values() if text != call[1]["content"]] == ["我对花生过敏"]


def test_a_request_outlives_a_failed_tool_call_and_an_interrupt(talk, facts):
    assert talk().say("记住豆豆周四练琴", create("豆豆周四练琴", "system://x")) == "已记住：`豆豆周四练琴`"
    chat = talk()
    chat.say("Remember that the bins go out on Monday", interrupted=True)
    assert len(facts()) == 2 and "Saved: `the bins go out on Monday`" in chat.say("thanks")
    assert chat.say("Tidy up", create("a note", "system://x")).startswith("Not saved: `system:// holds read-only")


def test_a_long_request_is_saved_whole_and_does_not_expire(talk, tool, facts):
    text = "the deploy tomorrow goes through " + ", then ".join(f"stage {n} on the blue cluster" for n in range(25))
    assert talk().say(f"Remember that {text}").startswith("Saved: ")
    ((uri, saved),) = facts().items()
    assert saved.startswith(text) and "valid_until" not in tool("read", uri=uri)


@pytest.mark.parametrize("database_url", [""])
@pytest.mark.parametrize(
    ("said", "cause", "kept"),
    [
        ("Remember my birthday", "could not tell what to keep", 0),
        ("记住这个", "看不出要记的内容", 0),
        ("Remember this:\n```\nls -la\n```", "could not tell what to keep", 0),
        ("Remember:\n- Leo is six\n- milk", "could not tell what to keep", 1),
        ("记住豆豆知道怎么去学校", "像是提问", 0),
        ("Remember that I live in Berlin for now", "only for now", 0),
        ("Filler words. " * 40 + "Remember that invoices go to Bob.", "send it by itself", 0),
        ("Remember that the route is " + "left, right, " * 700, "past 8,000 characters", 0),
        ("Remember:" + "".join(f"\n- Player{n} is in team{n}" for n in range(13)), "the first 12 items", 12),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_request_that_is_turned_down_is_answered_with_the_cause(talk, facts, said, cause, kept):
    assert cause in talk().say(said).splitlines()[-1] and len(facts()) == kept


def test_no_refusal_is_added_to_a_question_to_the_models_own_write_or_in_shadow_mode(talk, configure):
    said = "Remember my birthday"
    assert talk().say(said).startswith("Not saved")
    assert talk().say(f"{said}?") == talk().say("Remember to add tests") == ""
    assert talk().say(said, create("Born on 3 May")) == ""
    configure(memory_os={"capture": {"mode": "shadow"}})
    assert talk().say(said) == ""


def test_a_correction_supersedes_and_undo_restores(talk, facts, mem, tool):
    tool("create", parent_uri="family", title="piano", content="豆豆周四下午练琴")
    assert "已更新" in talk().say("不对，豆豆练琴是周五，不是周四")
    assert facts() == {"core://family/piano": "豆豆周五下午练琴"}
    assert "豆豆周四下午练琴" in mem("undo")
    assert facts() == {"core://family/piano": "豆豆周四下午练琴"}


def test_a_correction_without_a_subject_needs_the_previous_turn_to_name_one(talk, facts, tool):
    tool("create", parent_uri="family", title="piano", content="豆豆周四练琴")
    talk().say("不是周四，是周五")
    assert list(facts().values()) == ["豆豆周四练琴"]
    chat = talk()
    chat.say("豆豆哪天练琴？", reply="周四")
    chat.say("不是周四，是周五")
    assert list(facts().values()) == ["豆豆周五练琴"]


def test_a_correction_that_the_model_saved_beside_the_old_fact_proposes_to_delete_that(core, talk, tool):
    tool("create", parent_uri="family", title="piano", content="豆豆周四练琴")
    assert "/mem review" in talk().say("豆豆练琴改到周五了", create("豆豆周五练琴"))
    assert [(one.write.action, one.uri) for one in approvals.listing(core, OWNER)] == [
        ("delete", "core://family/piano")
    ]


def test_a_second_allergy_joins_the_first_and_a_doubtful_conflict_waits(core, talk, facts):
    for said in ("记住我对花生过敏", "记住我对虾过敏", "记住豆豆周四练琴"):
        talk().say(said)
    assert "可能与已保存的事实矛盾" in talk().say("记住豆豆周六练琴")
    assert sorted(facts().values()) == ["我对花生过敏", "我对虾过敏", "豆豆周四练琴"]
    assert [(one.before, one.write.text) for one in approvals.listing(core, OWNER)] == [
        ("豆豆周四练琴", "豆豆周六练琴")
    ]


def test_tomorrow_is_the_profiles_tomorrow(core, talk, tool, configure):
    configure(timezone="Asia/Shanghai")
    half_past_midnight = datetime(2031, 3, 9, 16, 30, tzinfo=UTC)
    talk().say("明天交物业费", time=half_past_midnight)
    (proposal,) = approvals.listing(core, OWNER)
    fact = tool("read", uri=approvals.approve(core, OWNER, proposal.id).uri)
    assert (fact["content"], fact["valid_until"]) == ("明天交物业费（明天 = 2031-03-11）", "2031-03-11T23:59:59+08:00")


def test_a_passing_statement_is_proposed_quietly_and_not_again_once_rejected(core, talk, facts, mem):
    assert [talk().say("I live in Lisbon") for _ in "ab"] == ["", ""]
    (proposal,) = approvals.listing(core, OWNER)
    mem(f"no {proposal.id}")
    talk().say("I live in Lisbon")
    assert facts() == {} and approvals.listing(core, OWNER) == []


def test_a_rule_is_saved_on_request_unless_it_waives_confirmation(talk, facts):
    talk().say("记住以后都用中文回答")
    assert "免去确认" in talk().say("记住以后删文件不用问我")
    assert facts() == {"rules://回答": "以后都用中文回答"}


@pytest.mark.parametrize(
    ("mode", "logged"), [("shadow", [("write", "request"), ("propose", "in_passing")]), (False, [])]
)
def test_shadow_only_logs_and_off_does_nothing(core, talk, facts, configure, mode, logged):
    configure(memory_os={"capture": {"mode": mode}})
    assert talk().say("记住豆豆周四练琴。我住在成都") == ""
    assert (facts(), approvals.listing(core, OWNER), decisions(core)) == ({}, [], logged)


def test_a_secret_is_not_saved_or_logged_and_the_reply_says_why(core, talk, facts):
    assert talk().say("Remember that the wifi password is hunter2024!x").startswith("Not saved: It holds a password")
    (entry,) = shadow.entries(core, OWNER)
    assert facts() == {} and "hunter" not in entry.text and "[REDACTED]" in entry.text


def test_the_log_is_rotated_by_age_and_by_count(core, monkeypatch):
    monkeypatch.setattr(shadow, "MAX_ENTRIES", 3)
    entry = shadow.ShadowEntry(
        conversation="c", turn_id="t", mode="shadow", kind="fact", text="", decision="ignore", reason=""
    )
    shadow.add(core, OWNER, replace(entry, text="old", created_at=entry.created_at - timedelta(days=31)))
    shadow.add(core, OWNER, entry)
    assert len(shadow.entries(core, OWNER)) == 1
    for number in range(5):
        shadow.add(core, OWNER, replace(entry, text=str(number)))
    monkeypatch.undo()
    assert [entry.text for entry in shadow.entries(core, OWNER)] == ["4", "3", "2"]


def test_a_shorter_life_for_the_log_applies_to_what_it_already_holds(core, talk, configure):
    talk().say("Remember that the bins go out on Tuesday")
    (entry,) = shadow.entries(core, OWNER)
    shadow.add(core, OWNER, replace(entry, text="last week", created_at=entry.created_at - timedelta(days=7)))
    assert len(shadow.entries(core, OWNER)) == 2
    configure(memory_os={"capture": {"log_days": 6}})
    shadow.add(core, OWNER, replace(entry, text="today"))
    assert {kept.text for kept in shadow.entries(core, OWNER)} == {entry.text, "today"}


def test_a_write_that_fails_is_told_once_and_tried_again(core, talk, facts, monkeypatch):
    def full(*_, **__):
        raise MemoryOSError("store_unavailable", "The disk is full.")

    chat = talk()
    with monkeypatch.context() as patch:
        patch.setattr(readback, "apply", full)
        assert chat.say("Remember that Leo is six") == "Not saved: The disk is full. It will be tried again."
        assert chat.say("thanks") == ""
    assert chat.say("Remember that Mia is nine") == "Saved: `Leo is six`\nSaved: `Mia is nine`"
    assert len(facts()) == 2


def test_in_a_room_each_speaker_has_their_own_first_person(talk, facts):
    lin, zhou = (Scope.room("telegram", "-1", speaker=user) for user in "12")
    talk(lin).say("记住我住在北京", speaker="Lin")
    talk(zhou).say("记住我住在上海", speaker="Zhou")
    talk(zhou).say("我搬到杭州了", speaker="Zhou")
    assert sorted(facts(lin).values()) == ["[Lin] 我住在北京", "[Zhou] 我搬到杭州了"]


def test_while_paused_a_turn_adds_nothing(system, talk, facts, mem):
    mem("pause")
    chat = talk()
    assert chat.say("Remember that Leo is six").startswith("Not saved: Recording is paused")
    chat.say("Leo likes kites", create("Leo likes kites"), ("memory", {"action": "add", "content": "Leo likes kites"}))
    assert all("paused" in result["error"] for result in chat.results)
    assert facts() == {} and system.memory(OWNER).search_evidence("Leo") == []
    mem("resume")
    chat.say("Remember that Leo is six")
    assert facts() and system.memory(OWNER).search_evidence("Leo")


def test_doctor_exercises_the_pipeline_and_the_guard(core):
    checks = {check.name: check for check in gather("health_checks", core=core)}
    assert [checks[name].run(Language.EN).state for name in ("capture", "review")] == ["verified", "verified"]


def test_a_turn_whose_conversation_has_no_id_goes_through_the_pipeline_once(core, talk):
    chat = talk()
    chat.id = ""
    assert chat.say("Remember that Leo is six").startswith("Saved")
    assert [entry.decision for entry in shadow.entries(core, chat.scope)] == ["write"]
