"""Nothing goes that the preview did not show, and what is doubtful is named and left."""

import json

import pytest

from hermes_memory_os import MemoryOSError, Scope, dispatch
from hermes_memory_os.capture import notes
from hermes_memory_os.cli.main import main
from hermes_memory_os.erase import forgetting
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.people.folders import make_folder
from hermes_memory_os.preflight import log
from tests.erase.test_forgetting_exactly import record, said

OWNER = Scope.owner()
pytestmark = pytest.mark.parametrize("database_url", [""])


@pytest.mark.parametrize("kind", ["fact", "update", "turn", "note", "rule", "file"])
def test_what_comes_after_the_preview_gets_a_new_preview(core, system, tool, mem, facts, kind):
    tool("create", parent_uri="a", title="ex", content="Andrea is my ex")
    late = "Andrea Bocelli"
    mem("forget Andrea")
    {
        "fact": lambda: tool("create", parent_uri="a", content=f"{late} sings on Friday"),
        "update": lambda: tool("update", uri="a/ex", content=f"{late} sings on Friday"),
        "turn": lambda: record(system, [late]),
        "note": lambda: notes.rewrite(core.home, "owner", "USER.md", lambda _: [late]),
        "rule": lambda: mem(f"never git push because {late}"),
        "file": lambda: (make_folder(core.home, "owner", "results") / f"{late}.txt").write_text("tickets"),
    }[kind]()
    reply = mem("forget yes")
    assert "nothing was erased" in reply and late in reply and "core://a/ex" in facts()
    assert mem("forget yes").startswith("Erased") and facts() == {}


def test_a_uri_whose_fact_was_rewritten_since_is_not_erased(core, tool, facts):
    tool("create", parent_uri="a", title="药", content="每天吃一片")
    plan = forgetting.plan(core, OWNER, "core://a/药")
    tool("update", uri="a/药", content="对青霉素过敏")
    with pytest.raises(MemoryOSError, match="than the preview showed"):
        forgetting.erase(core, OWNER, plan)
    assert list(facts().values()) == ["对青霉素过敏"]


def test_a_long_preview_can_be_read_to_its_end(system, mem):
    visits = [f"Visit {number}: Andrea came" for number in range(25)]
    record(system, visits)
    pages = [mem("forget Andrea"), mem("forget more"), mem("forget 更多")]
    assert [sum(visit in page for page in pages) for visit in visits] == [1] * 25
    assert ["/mem forget more" in page for page in pages] == [True, True, False]
    assert mem("forget yes").startswith("Erased")


@pytest.mark.parametrize(("word", "folder"), [("notes", "core://notes"), ("工作", "core://工作"), ("work", "work://a")])
def test_a_folder_that_has_the_name_is_named_and_keeps_its_facts(tool, mem, facts, word, folder):
    tool("create", parent_uri=folder, title="pay", content="Payday is the 25th")
    tool("create", parent_uri=folder, title="desk", content=f"The {word} key is in the desk")
    going, _, staying = mem(f"forget {word}").partition(folder + "/desk")
    assert "Payday" not in going + staying and folder in staying
    assert folder in mem("forget yes") and list(facts().values()) == ["Payday is the 25th"]


def test_an_untitled_proposal_is_not_taken_for_its_folder(talk, mem):
    saving = ("memory_graph_create", {"parent_uri": "core://notes", "content": "The shop opens at nine"})
    talk().say("Look", ("web_extract", {"urls": ["https://example.invalid/"]}), saving)
    assert "/mem forget yes" not in mem("forget notes") and "The shop opens at nine" in mem("forget shop")


def test_our_own_names_for_files_and_fields_are_not_the_persons_words(core, mem):
    mem("never git push")
    log.record(core, OWNER, ToolCall("terminal", {"command": "git push"}), Verdict("block"), "refused")
    (make_folder(core.home, "owner", "results") / "one.txt").write_text("kept")
    assert not any(forgetting.plan(core, OWNER, word).erases_something for word in ("never", "txt", "time", "log"))


def test_the_preview_has_the_text_of_notes_rules_and_versions_and_a_rule_outlives_its_reason(core, tool, mem, capsys):
    entry = "Name: Sam. " + "Likes long walks. " * 20 + "Allergic to nuts. Ex is Andrea."
    notes.rewrite(core.home, "owner", "USER.md", lambda _: [entry, "Andreas has the keys"])
    rules = ["git push because Andrea said so", "git pull，因为Andrea说的", "~/andrea because it is hers"]
    for rule in rules:
        mem(f"never {rule}")
    tool("create", parent_uri="a", title="doctor", content="My doctor is Andrea Okafor")
    tool("update", uri="a/doctor", content="My doctor is Dr Lim")
    (make_folder(core.home, "owner", "results") / "letter.txt").write_text("Dear Andrea")
    texts = [entry, *rules, "My doctor is Andrea Okafor", "results/letter.txt"]

    main(["forget", "Andrea", "--dry-run", "--json"])
    places = str(json.loads(capsys.readouterr().out)["places"])
    going, _, staying = mem("forget Andrea").partition("\n\n")
    assert all(text in going and text in places for text in texts) and "Andreas has the keys" in staying
    counts = [line for line in going.splitlines() if line.startswith("- ")]
    assert counts == [line for line in mem("forget yes").partition("\n\n")[0].splitlines() if line.startswith("- ")]
    assert mem("never").splitlines()[:-1] == ["- `git push`", "- `git pull`"]
    assert dispatch.check_tool_call(core, ToolCall("terminal", {"command": "git push"}), OWNER).decision == "block"


@pytest.mark.parametrize(
    ("word", "meant", "other"),
    [("李明", "李明是我前男友", "李明华是我老板"), ("Will", "Will is my ex", "Mia will start school")],
)
def test_a_namesake_stays_and_is_named(core, system, mem, word, meant, other):
    record(system, [meant, other])
    going, _, staying = mem(f"forget {word}").partition("\n\n")
    assert meant in going and other in staying and other in mem("forget yes") and said(core) == {other}


@pytest.mark.parametrize(
    ("fact", "mention"),
    [
        ("Salary is 91500", "You earn 91,500."),
        ("User has lupus (diagnosed March)", "Is lupus hereditary?"),
        ("用户患有糖尿病", "你的糖尿病要少吃甜食"),
    ],
)
def test_by_uri_a_mention_in_other_words_is_named(system, tool, mem, fact, mention):
    tool("create", parent_uri="a", title="b", content=fact)
    record(system, [mention, "The user manual is lost", *(f"Day {'x' * day} of March" for day in range(30))])
    preview = mem("forget core://a/b")
    assert mention in preview.partition("\n\n")[2] and "manual" not in preview and "Day" not in preview
