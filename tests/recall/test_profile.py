import pytest

from hermes_memory_os import Scope, Turn
from hermes_memory_os.cli.main import main
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.recall.block import PROFILE
from hermes_memory_os.recall.context import context_for

ALLERGY, HOME, TASTE = "I am allergic to penicillin", "I live in Leeds", "I prefer short answers"


def profile(memory):
    return memory.context_for("hello", first_turn=True)


def test_constraints_come_first_then_who_the_person_is_then_preferences(memory):
    for text in (TASTE, "The bins go out early", HOME, ALLERGY):
        memory.create("", text)
    context = profile(memory)
    assert context.index(ALLERGY) < context.index(HOME) < context.index(TASTE)
    assert "bins" not in context and "Saved paths" not in context
    assert memory.context_for("hello") == ""


def test_the_list_of_paths_stays_where_that_is_all_there_is(memory):
    memory.create("house", "The bins go out early")
    assert "core://house" in profile(memory) and PROFILE not in profile(memory)


def test_a_fact_without_a_kind_counts_by_its_priority_or_folder(memory):
    memory.create("", "The stairs have no rail", priority=2)
    memory.create("family", "Ines plays the oboe")
    assert "no rail" in profile(memory) and "oboe" in profile(memory)


def test_constraints_that_do_not_fit_are_counted(memory):
    for number in range(60):
        memory.create("", f"I am allergic to the substance with the catalogue number {number}")
    memory.create("", TASTE)
    context = profile(memory)
    assert f"({60 - context.count('allergic to')} more constraints" in context and len(context) < 2400


def test_what_came_from_a_file_stays_out_but_a_constraint_is_not_passed_over_in_silence(
    plain_home, memory, tmp_path, monkeypatch
):
    monkeypatch.setenv("HERMES_HOME", str(plain_home))
    (note := tmp_path / "health.md").write_text("I am allergic to latex")
    assert main(["import", str(note)]) == 0
    assert "latex" not in profile(memory) and "(1 more constraints" in profile(memory)


def test_it_holds_only_current_facts_of_ones_own(system, memory, tool):
    memory.create("", HOME, title="home")
    system.memory(Scope.direct("telegram", "7")).create("", ALLERGY)
    assert HOME in profile(memory) and ALLERGY not in profile(memory)
    tool("delete", uri="home")
    assert HOME not in profile(memory)


@pytest.mark.parametrize("is_compacted", [False, True])
def test_it_is_sent_again_only_once_the_conversation_has_lost_it(system, memory, is_compacted):
    memory.create("", ALLERGY)
    history = [{"role": "user", "content": "[summary]" if is_compacted else f"hello\n\n{profile(memory)}"}]
    assert (ALLERGY in context_for(system._core, Scope.owner(), Prompt("go on", history=history))) is is_compacted


def test_what_the_system_prompt_holds_is_not_sent_again(system, memory):
    for text in (ALLERGY, HOME):
        memory.create("", text)
    context = context_for(system._core, Scope.owner(), Prompt("hello", first_turn=True, system=f"USER\n{HOME}\n"))
    assert ALLERGY in context and HOME not in context


def test_what_another_member_says_of_themselves_is_not_ones_own_profile(system):
    lin, mei = (system.memory(Scope.room("telegram", "-100", account)) for account in "12")
    for member, name in ((lin, "lin"), (mei, "mei")):
        member.record([Turn(name, name, name, "hello")])
    lin.create("", ALLERGY)
    lin.create("", "Grandpa is allergic to bees")
    mei.record([Turn("later", "mei", "mei", "see you")])
    direct = system.memory(Scope.direct("telegram", "2"))
    assert "bees" in profile(direct) and ALLERGY not in profile(direct)
    assert f"{ALLERGY} (another member" in direct.context_for("penicillin?")
