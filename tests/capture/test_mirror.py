"""The graph and Hermes' MEMORY.md and USER.md are one memory."""

from dataclasses import replace
from functools import partial

import pytest

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture import health, notes
from hermes_memory_os.capture.mirror import ledger
from hermes_memory_os.capture.review import approvals, provenance
from hermes_memory_os.erase import forgetting
from hermes_memory_os.graph import edits, undo, writes
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.people.folders import notes_folder
from hermes_memory_os.transfer import saving
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.sources import hermes_files

OWNER, LIN, ROOM = Scope.owner(), Scope.direct("telegram", "1"), Scope.room("telegram", "-5", speaker="1")
YORK, LEEDS, BEES = "User lives in York", "User lives in Leeds", "User keeps bees on the roof"


def add(content):
    return {"action": "add", "content": content}


def swap(old, content, action="replace"):
    return {"action": action, "old_text": old, "content": content}


def remove(old):
    return {"action": "remove", "old_text": old}


class Notes:
    """One namespace's USER.md, and a stand-in for Hermes' tool."""

    def __init__(self, core, namespace="owner"):
        self.path = notes_folder(core.home, namespace) / "USER.md"

    def read(self):
        return list(filter(None, self.path.read_text().split("\n§\n"))) if self.path.exists() else []

    def write(self, *entries):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("\n§\n".join(entries))

    def call(self, *operations):
        arguments = operations[0] if len(operations) == 1 else {"operations": list(operations)}
        return "memory", {"target": "user", **arguments}, partial(self._apply, operations)

    def _apply(self, operations):
        entries = self.read()
        for one in operations:
            if one["action"] == "add":
                entries.append(one["content"])
                continue
            (place,) = (place for place, entry in enumerate(entries) if one["old_text"] in entry)
            patched = entries[place].replace(one["old_text"], one.get("content", ""))
            entries[place : place + 1] = {"remove": [], "patch": [patched]}.get(one["action"], [one.get("content")])
        self.write(*entries)
        return {"success": True}


@pytest.fixture
def user(core):
    return Notes(core)


@pytest.fixture
def texts(facts):
    return lambda scope=None: sorted(facts(scope).values())


@pytest.fixture
def uri_of(facts):
    return lambda text: next(uri for uri, saved in facts().items() if saved == text)


@pytest.fixture
def noted(talk, user, configure):
    """Have the model add these entries. With `full`, they then fill the file."""

    def note(*entries, full=False):
        talk().say("hello", user.call(*map(add, entries)))
        if full:
            configure(memory={"user_char_limit": notes.size(entries) + 5})

    return note


def test_an_added_entry_is_a_fact_with_its_provenance(core, talk, user, facts):
    chat = talk()
    chat.say("I keep bees on the roof", user.call(add(BEES)))
    ((uri, text),) = facts().items()
    (why,) = provenance.why(core, OWNER, uri)
    assert text == BEES and uri.startswith("core://user/")
    assert (why.origin.via, why.origin.conversation, why.origin.turn) == ("notes", chat.id, chat.turn_id)
    assert why.origin.quote == "I keep bees on the roof"


def test_a_review_writes_to_its_own_persons_graph(talk, core, texts):
    talk(replace(LIN, run="review")).say("", Notes(core, core.access(LIN).namespace).call(add(BEES)))
    assert texts(LIN) == [BEES] and texts() == []


@pytest.mark.parametrize("answer", [{"success": True, "staged": True}, {"success": False, "error": "It is full"}])
def test_a_call_that_left_the_file_alone_changes_no_fact(talk, noted, texts, answer):
    noted(YORK)
    talk().say("hello", ("memory", {"target": "user", **swap("York", LEEDS)}, answer))
    assert texts() == [YORK]


def test_what_the_graph_already_says_is_not_saved_twice_and_outlives_its_note(tool, talk, noted, user, texts):
    tool("create", parent_uri="core://home", content=YORK)
    noted(YORK, BEES)
    talk().say("hello", user.call(remove("York")))
    assert texts() == [BEES, YORK]


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("old", "said", "operations", "new"),
    [
        (YORK, "hello", [swap("York", LEEDS)], LEEDS),
        (YORK, "hello", [swap("York", "Leeds", "patch")], LEEDS),
        (YORK, "hello", [remove("York"), add(LEEDS)], LEEDS),
        ("豆豆每周四下午练琴", "好的", [swap("练琴", "豆豆周五练琴")], "豆豆周五练琴"),
        (
            "Builds are made with Poetry and a lock file",
            "we went over to uv",
            [swap("Poetry", "Builds use uv")],
            "Builds use uv",
        ),
        ("User is not allergic to nuts", "hello", [swap("nuts", "Allergic to nuts")], "Allergic to nuts"),
        ("User drinks tea and coffee", "I gave up coffee", [swap("tea", "User drinks tea")], "User drinks tea"),
    ],
)
def test_a_replaced_entry_is_a_new_version(
    core, talk, noted, user, facts, uri_of, mem, old, said, operations, new, full
):
    noted(old, full=full)
    uri = uri_of(old)
    talk().say(said, user.call(*operations))
    assert facts() == {uri: new}
    assert [one.content for one in Graph(core, OWNER).history(Uri.stored(uri))] == [new, old]
    mem("undo")
    assert facts() == {uri: old} and user.read() == [old]


def test_a_removed_entry_is_deleted_alone_and_undo_brings_both_back(talk, tool, noted, user, texts, uri_of, mem):
    noted(YORK, BEES)
    tool("create", parent_uri=uri_of(BEES), content="The hive is blue", title="hive")
    talk().say("hello", user.call(remove("bees")))
    assert texts() == ["The hive is blue", YORK]
    mem("undo")
    assert BEES in texts() and user.read() == [YORK, BEES]


@pytest.mark.parametrize(
    ("entry", "said", "stays"),
    [
        (BEES, "My sister is called Ada", True),
        (BEES, "I don't know how to mend the roof of the shed", True),
        (BEES, "Forget the bees on the roof", False),
        (BEES, "I don't keep bees any more", False),
        ("用户在屋顶养蜜蜂", "我妹妹叫阿达", True),
        ("用户在屋顶养蜜蜂", "我不养蜜蜂了", False),
        ("User does not eat pork", "I don't eat pork", True),
    ],
)
def test_an_entry_that_leaves_a_full_file_stays_a_fact_unless_denied(talk, noted, user, texts, entry, said, stays):
    noted(YORK, entry, full=True)
    talk().say(said, user.call(remove(entry), add("Sister: Ada")))
    assert (entry in texts()) == stays and "Sister: Ada" in texts()
    talk().say("hello")
    assert user.read() == [YORK, "Sister: Ada"]


def test_room_may_be_made_in_several_calls(talk, noted, user, texts):
    noted(YORK, BEES, full=True)
    talk().say("hello", user.call(remove("bees")), user.call(remove("York")))
    assert texts() == [BEES, YORK]


def test_a_merged_entry_stands_for_its_facts_and_follows_each(talk, tool, noted, user, texts, uri_of):
    noted(YORK, BEES, full=True)
    talk().say("hello", user.call(swap("York", "Lives in York; keeps bees"), remove("roof")))
    assert texts() == [BEES, YORK] and user.read() == ["Lives in York; keeps bees"]
    tool("update", uri=uri_of(YORK), content=LEEDS)
    assert sorted(user.read()) == [BEES, LEEDS]


def test_the_model_corrects_one_part_of_a_merged_entry(talk, noted, user, texts):
    noted(YORK, BEES, full=True)
    talk().say("hello", user.call(swap("York", "Lives in York; keeps bees"), remove("roof")))
    talk().say("hello", user.call(swap("York", "Leeds", "patch")))
    assert texts() == ["Lives in Leeds; keeps bees", BEES]


def test_an_entry_that_is_shortened_in_other_words_keeps_its_detail(talk, noted, user, texts):
    long = "User wants short answers without a preamble, set out as bullet lists"
    noted(long, full=True)
    talk().say("hello", user.call(swap("preamble", "Wants concise answers")))
    assert texts() == [long, "Wants concise answers"]


def test_a_correction_by_the_patterns_rewrites_the_entry_in_its_place(talk, noted, user):
    noted("豆豆周四练琴", BEES)
    assert "已更新" in talk().say("不对，豆豆练琴是周五，不是周四")
    assert user.read() == ["豆豆周五练琴", BEES]


def test_a_correction_that_the_model_adds_as_a_note_ends_the_old_one(talk, noted, user, texts):
    noted("豆豆周四练琴")
    assert "已更新" in talk().say("不对，豆豆练琴是周五，不是周四", user.call(add("豆豆周五练琴")))
    assert user.read() == texts() == ["豆豆周五练琴"]


def test_a_model_that_corrects_both_sides_is_not_said_to_have_failed(talk, noted, user, uri_of):
    noted(YORK)
    chat, update = talk(), ("memory_graph_update", {"uri": uri_of(YORK), "content": LEEDS})
    assert chat.say("hello", update, user.call(swap("York", "Lives in Leeds"))) == ""
    assert LEEDS in chat.results[1]["error"] and user.read() == [LEEDS]


@pytest.mark.parametrize(
    "change",
    [
        {"content": "User lives in " + "a very long street " * 80},
        {"content": "User lives in Leeds\n§\nand in Hull"},
        {"content": YORK, "valid_until": "2999-01-01"},
        None,
    ],
)
def test_an_entry_goes_if_its_fact_goes_or_cannot_be_one(tool, noted, user, uri_of, mem, change):
    noted(YORK, BEES)
    assert "error" not in tool("update" if change else "delete", uri=uri_of(YORK), **(change or {}))
    assert user.read() == [BEES]
    mem("undo")
    assert user.read() == [BEES, YORK]


def test_a_secret_that_a_person_saves_in_a_fact_stays_out_of_the_file(core, noted, user, uri_of):
    noted(YORK, BEES)
    text = "User lives in Leeds, where the wifi password is hunter2-x9Q"
    writes.save(Graph(core, OWNER), Write("update", uri_of(YORK), text))
    assert user.read() == [BEES]


def test_a_transaction_of_ones_own_is_followed_by_one_call(core, noted, user, uri_of):
    noted(YORK)
    uri, access = Uri.stored(uri_of(YORK)), core.access(OWNER)
    core.database.write(lambda c: edits.update(Change(c, "owner", access), uri, lambda _: Draft(LEEDS)), "owner")
    assert user.read() == [YORK]
    dispatch.graph_changed(core, "owner")
    assert user.read() == [LEEDS]


def test_a_file_that_cannot_be_written_fails_no_write_and_is_caught_up(tool, talk, noted, user, uri_of, monkeypatch):
    noted(YORK)
    with monkeypatch.context() as patch:
        patch.setattr(notes, "rewrite", lambda *_: 1 / 0)
        assert "error" not in tool("update", uri=uri_of(YORK), content=LEEDS)
    assert user.read() == [YORK]
    talk().say("hello")
    assert user.read() == [LEEDS]


def test_notes_work_while_the_store_is_down_and_are_taken_in_later(core, talk, noted, user, texts, monkeypatch):
    def fail(*_):
        raise MemoryOSError("store_unavailable", "The store is down.", "记忆库不可用。")

    noted(YORK)
    chat, call = talk(), user.call(swap("York", LEEDS), add(BEES))
    with monkeypatch.context() as patch:
        patch.setattr(core.database, "read", fail)
        patch.setattr(core.database, "write", fail)
        assert chat._call(Prompt("hello", turn_id="t"), *call) == {"success": True}
    talk().say("hello")
    assert texts() == [BEES, LEEDS]


def test_entries_written_by_hand_become_facts_and_follow_edits(talk, user, facts, texts, uri_of):
    user.write("\ufeff" + YORK, BEES, "User plays the oboe")
    talk().say("hello")
    uri = uri_of(YORK)
    user.write(LEEDS, BEES)
    talk().say("hello")
    assert facts()[uri] == LEEDS and texts() == [BEES, LEEDS]
    user.path.unlink()
    talk().say("hello")
    assert texts() == [BEES, LEEDS] and user.read() == []


def test_undoing_their_import_leaves_the_entries_and_is_final(talk, user, texts, mem):
    user.write(YORK, BEES)
    talk().say("hello")
    assert texts() == [BEES, YORK]
    mem("undo")
    talk().say("hello")
    assert texts() == [] and user.read() == [YORK, BEES]


def test_a_deleted_text_that_is_written_again_by_hand_stays(tool, talk, noted, user, texts, uri_of):
    noted(YORK, BEES)
    tool("delete", uri=uri_of(YORK))
    tool("create", parent_uri="core://notes", content="Unrelated")
    user.write(BEES, YORK)
    tool("delete", uri=uri_of("Unrelated"))
    talk().say("hello")
    assert user.read() == texts() == [BEES, YORK]


def test_what_became_of_an_earlier_import_holds(core, tool, talk, user, texts, uri_of):
    oboe, cat = "User plays the oboe", "User has a cat"
    user.write(YORK, BEES, oboe, cat)
    elsewhere = user.path.rename(core.home / "USER.md")
    batch = Batch("USER.md")
    batch.facts += hermes_files.facts(elsewhere, "owner")
    saving.save(core, batch)
    tool("update", uri=uri_of(YORK), content=LEEDS)
    tool("delete", uri=uri_of(BEES))
    forgetting.erase(core, OWNER, forgetting.plan(core, OWNER, uri_of(oboe)))
    user.write(YORK, BEES, oboe, cat)
    talk().say("hello")
    assert texts() == [cat, LEEDS] and user.read() == [LEEDS, BEES, oboe, cat]


@pytest.mark.parametrize("by_name", [False, True])
def test_forgetting_reaches_both(core, talk, noted, user, texts, uri_of, by_name):
    noted(YORK, BEES)
    plan = forgetting.plan(core, OWNER, uri_of(BEES) if by_name else "bees")
    assert BEES in plan.going.texts
    forgetting.erase(core, OWNER, plan)
    assert str(ledger.key_of(BEES)) not in (user.path.parent / ledger.NAME).read_text()
    talk().say("hello")
    assert user.read() == texts() == [YORK]


def test_secrets_and_bytes_that_are_no_text_stay_in_the_file_alone(tool, talk, user, texts, uri_of):
    user.write(YORK, "The wifi password is hunter2-x9Q")
    user.path.write_bytes(user.path.read_bytes() + "\n§\ncaf".encode() + b"\xe9")
    (user.path.parent / ledger.NAME).write_text("[damaged")
    before = user.path.read_bytes()
    talk().say("hello")
    assert texts() == [YORK]
    tool("update", uri=uri_of(YORK), content=LEEDS)
    assert user.path.read_bytes() == before.replace(b"York", b"Leeds")


def test_nothing_is_taken_in_during_a_pause(talk, user, texts, mem):
    mem("pause")
    user.write(YORK)
    talk().say("hello")
    assert texts() == []
    mem("resume")
    talk().say("hello")
    assert texts() == [YORK]


@pytest.mark.parametrize("mode", ["off", "shadow"])
def test_without_capture_only_the_models_calls_are_followed(configure, tool, talk, user, texts, uri_of, mode):
    configure(memory_os={"capture": {"mode": mode}})
    user.write(BEES)
    talk().say("hello", user.call(add(YORK)))
    assert texts() == [YORK]
    tool("update", uri=uri_of(YORK), content=LEEDS)
    assert user.read() == [BEES, LEEDS]


def test_a_file_that_hermes_does_not_use_is_not_taken_in(configure, talk, user, texts):
    configure(memory={"user_profile_enabled": False})
    user.write(BEES)
    talk().say("hello")
    assert texts() == []


def test_each_person_and_room_follows_only_its_own_notes(core, tool, talk, noted, user, facts):
    noted(YORK)
    others = {scope: Notes(core, core.access(scope).namespace) for scope in (LIN, ROOM)}
    for scope, theirs in others.items():
        talk(scope).say("hello", theirs.call(add(YORK)))
    tool("update", LIN, uri=next(iter(facts(LIN))), content=LEEDS)
    assert (user.read(), others[LIN].read(), others[ROOM].read()) == ([YORK], [LEEDS], [YORK])


def test_a_cron_jobs_edit_reaches_no_graph(talk, noted, user, texts):
    noted(YORK)
    job = replace(OWNER, run="cron", job="digest")
    talk(job).say("", user.call(remove("York"), add(BEES)))
    talk().say("hello")
    assert user.read() == [BEES] and texts() == texts(job) == [YORK]


def test_a_standing_rule_does_not_change_through_its_note(tool, talk, noted, user, facts):
    tool("create", parent_uri="rules://", content="Invoices go to Dana", title="invoices")
    noted("Invoices go to Dana")
    talk().say("hello", user.call(swap("Dana", "Invoices go to Eve")))
    assert facts()["rules://invoices"] == "Invoices go to Dana"


def test_an_approved_change_of_a_note_changes_its_fact_and_so_does_its_rollback(core, talk, noted, user, facts, uri_of):
    noted(YORK)
    uri = uri_of(YORK)
    talk().say("Read this", ("web_extract", {"urls": ["https://example.invalid"]}), user.call(swap("York", LEEDS)))
    assert facts() == {uri: YORK}
    (proposal,) = approvals.listing(core, OWNER)
    approvals.approve(core, OWNER, proposal.id)
    origin = provenance.why(core, OWNER, uri)[0].origin
    assert facts() == {uri: LEEDS} and (origin.proposal, origin.outside) == (proposal.id, ("https://example.invalid",))
    approvals.roll_back(core, OWNER, proposal.id)
    assert facts() == {uri: YORK} and user.read() == [YORK]


@pytest.mark.parametrize("first", ["undo", "rollback 1"])
@pytest.mark.parametrize(("operation", "after"), [(swap("York", LEEDS), [LEEDS]), (remove("York"), [])])
def test_review_follows_the_undo_of_an_approved_note(core, talk, noted, user, facts, mem, operation, after, first):
    noted(YORK)
    talk().say("Read this", ("web_extract", {"urls": ["https://example.invalid"]}), user.call(operation))
    mem("ok 1")
    mem(first)
    for status, entries in [("rolled_back", [YORK]), ("approved", after)] * 2:
        assert (approvals.get(core, OWNER, 1).status, user.read()) == (status, entries)
        assert set(facts().values()) == set(entries)
        (latest,) = Graph(core, OWNER).read(lambda connection, _: undo.recent(connection, "owner", 1))
        mem(f"undo {latest.id}")


def test_a_namespace_without_notes_gets_no_files(core, tool, talk):
    tool("create", parent_uri="core://notes", content=YORK)
    talk().say("hello")
    Graph(core, OWNER).change(undo.undo)
    assert not notes_folder(core.home, "owner").exists()


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
def test_a_file_that_is_saved_in_another_encoding_changes_no_fact(core, talk, facts, user, encoding):
    user.write(YORK, "用户对花生过敏")
    talk().say("hi")
    before = facts()
    user.path.write_bytes(saved := user.path.read_text().encode(encoding))
    talk().say("hi")
    assert len(before) == 2 and facts() == before and user.path.read_bytes() == saved
    assert "USER.md is not in UTF-8" in health.check_capture(core, Language.EN).detail
