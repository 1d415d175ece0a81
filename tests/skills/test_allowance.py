"""A conversation's text on skills stays under that of Hermes' own list."""

import re
from itertools import cycle, islice

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.skills import listing, searching
from hermes_memory_os.skills.library import Library
from hermes_memory_os.skills.shelf import Surroundings
from hermes_memory_os.skills.turn import Agents, Run, SkillTurn
from tests.rig.skills import fill


def hermes_list(skills, guidance=1300):
    lines = "".join(f"    - {skill.name}: {skill.description[:60]}\n" for skill in skills)
    return f"## Skills\n{'x' * guidance}\n<available_skills>\n  general:\n{lines}</available_skills>"


class Conversation:
    def __init__(self, core):
        self.core, self.history = core, []
        self.skills = core.service(Library).skills()
        self.stock = hermes_list(self.skills)
        self.system = listing.shortened(self.stock, self.skills, (), by_name=len(self.skills) > 30, editable=True)

    def say(self, message):
        prompt = Prompt(message, said=message, history=self.history, conversation="c")
        turn = SkillTurn(self.core, Scope.owner(), prompt, Run(Surroundings(), self.system))
        turn.selection.search()
        added = turn.context(self.history)
        self.history = [*self.history, {"role": "user", "content": f"{message}\n\n{added}"}]
        return added

    def go_through(self, count):
        subjects = islice(cycle(skill.name for skill in self.skills), count)
        return [self.say(f"do the {name.replace('-', ' ')}") for name in subjects]

    def size(self):
        sent = "".join(message["content"] for message in self.history)
        return len(self.system) + sum(map(len, re.findall("(?s)\n\n<memory-os-skills>.*?</memory-os-skills>", sent)))


@pytest.mark.parametrize("count", [1, 5, 20, 31, 200])
def test_however_long_it_gets_it_stays_under_hermes_own(core, skill, plain_home, count):
    fill(plain_home, count)
    skill("style", load_policy="always")
    skill("forms", load_policy="mandatory_if_triggered", triggers=["survey"])
    skill("checks", triggers=["the"])
    chat = Conversation(core)
    added = chat.go_through(30 + count)
    assert "checks" in added[0]
    assert "<memory-os-skills>" not in added[-1]
    skill("origami")
    chat.say("anything new?")
    assert chat.size() <= len(chat.stock)


def test_fifty_subjects_each_get_their_skill_for_half_the_text(core, plain_home):
    fill(plain_home, 200)
    chat, sizes, hints = Conversation(core), [], []
    for one in chat.skills[::4]:
        hints.append(chat.say(f"do the {one.name.replace('-', ' ')}"))
        assert one.name in hints[-1]
        sizes.append(chat.size())
    assert (": Prepare" in hints[0], ": Prepare" in hints[-1]) == (True, False)
    assert sum(sizes) <= 0.5 * len(sizes) * len(chat.stock)


def test_triggers_and_news_outlast_other_hints_and_a_compaction_brings_those_back(core, skill, plain_home):
    fill(plain_home, 60)
    skill("expenses", triggers=["报销"])
    skill("forms", body="Sign it.", load_policy="mandatory_if_triggered", triggers=["invoice"])
    chat = Conversation(core)
    chat.go_through(120)
    assert chat.say("do the kiln survey") == ""
    assert "expenses" in chat.say("帮我报销")
    skill("origami")
    assert "origami" in chat.say("good morning")
    assert "Sign it." in chat.say("an invoice")
    chat.history = chat.history[-2:]
    assert "- kiln-survey: Prepare" in chat.say("do the kiln survey")


def test_a_skill_that_is_open_needs_no_hint(core, plain_home):
    fill(plain_home, 40)
    chat = Conversation(core)
    assert "kiln-survey" in chat.say("do the kiln survey")
    chat.history += [
        {"role": "assistant", "content": "", "tool_calls": [{"id": "1", "function": {"name": "skill_view"}}]},
        {"role": "tool", "tool_call_id": "1", "content": '{"success": true, "name": "kiln-survey"}'},
    ]
    assert "kiln-survey" not in chat.say("do the kiln survey")


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("guidance", [0, 200, 400, 1300])
def test_the_list_is_never_longer_than_hermes_own_and_has_every_skill(core, skill, guidance, by_name):
    for name in "abc":
        skill(name, "Do", folder=f"a-long-name-of-a-category-{name}/{name}")
    skills = core.service(Library).skills()
    theirs = hermes_list(skills, guidance)
    ours = listing.shortened(theirs, skills, (), by_name=by_name, editable=False)
    assert len(ours) + (listing.allowance_in(ours) or 0) <= len(theirs)
    assert listing.entries_in(ours) == {"a", "b", "c"}
    assert "skill_manage" not in ours


def test_the_model_can_search_by_words_or_by_a_folder(core, skill, plain_home, monkeypatch):
    class NoAgent:
        def current_run(self):
            return Run(Surroundings(disabled=frozenset({"old-decks"})))

    def found(keywords):
        return [one["name"] for one in searching.search(core, Scope.owner(), keywords)["skills"]]

    monkeypatch.setattr(core, "port", {Agents: NoAgent()}.get)
    skill("decks", "Create slides", folder="office/talks/decks")
    skill("old-decks", "Create slides")
    skill("style", load_policy="always")
    assert found("slides") == found("幻灯片") == found("office/talks") == ["decks"]
    assert found("origami") == []
