import ast
import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import get_args

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.chat.answer import answer
from hermes_memory_os.cli.main import main
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.recall import explaining, facts, profile, wording
from hermes_memory_os.recall.candidates import Outcome, Route
from hermes_memory_os.recall.intent import Intent
from hermes_memory_os.search import factors

OWNER = Scope.owner()


@pytest.fixture
def save(system):
    return lambda text, **labels: writes.save(
        Graph(system._core, OWNER), Write("create", "core://a", text, labels=labels)
    )


@pytest.fixture
def verdicts(system):
    def by_text(message, language=Language.EN, **where):
        items = explaining.explain(system._core, OWNER, message, language, **where).items
        assert len({item.text for item in items}) == len(items)
        return {item.text: f"{item.verdict} {item.arithmetic}" for item in items}

    return by_text


def labels_in(source):
    """The keys that it gives to anything that is called `factors` or `parts`."""
    for node in ast.walk(ast.parse(source.read_text())):
        for target in (one for side in getattr(node, "targets", ()) for one in ast.walk(side)):
            if isinstance(target, ast.Subscript) and ast.unparse(target.value).endswith(("factors", ".parts")):
                yield target.slice
            elif ast.unparse(target).endswith("factors"):
                yield from (key for part in ast.walk(node.value) if isinstance(part, ast.Dict) for key in part.keys)


def test_every_outcome_route_and_factor_has_words():
    assert set(explaining._OUTCOMES) == set(get_args(Outcome))
    assert set(explaining._ROUTES) == set(get_args(Route))
    assert set(explaining._INTENTS) == set(get_args(Intent))
    assert tuple(wording.PROFILE_PARTS) == profile._PARTS
    sources = [source for module in (facts, factors) for source in Path(module.__file__).parent.glob("*.py")]
    labels = {key.value for source in sources for key in labels_in(source) if isinstance(key, ast.Constant)}
    assert {"words", "project", "past", "hindsight"} <= labels, "the search of the sources finds each form"
    labels |= {kind for worth in facts._WORTH_OF_KIND.values() for kind in worth}
    labels |= {name for name, _, _ in factors._factors(True, True)}
    assert labels <= set(explaining._IN_CHINESE)


def test_a_first_turn_lists_the_profile_and_the_agenda_and_each_fact_once(save, verdicts):
    tomorrow = datetime.now().astimezone() + timedelta(1)
    save("I am allergic to penicillin")
    save("Dentist", kind="plan", day=f"{tomorrow:%Y-%m-%d}")
    assert verdicts("hello") == {}
    first = verdicts("hello", first_turn=True)
    assert first["I am allergic to penicillin"].startswith("offered; part of the profile (constraints)")
    assert first["Dentist"].startswith(f"offered; on the agenda ({tomorrow:%a %m-%d})")
    assert "属于个人概况 (禁忌与限制)" in str(verdicts("你好", Language.ZH, first_turn=True))
    assert verdicts("Is penicillin safe?", first_turn=True)["I am allergic to penicillin"].startswith("offered")


def test_a_whole_topic_and_a_later_statement_are_listed(system, save, say, verdicts):
    save("The boiler is behind the pantry")
    assert "offered; on the subject that is asked about`" in answer(system._core, OWNER, "explain What do you know?")
    save("I live in Lisbon")
    say("I moved to Porto", days_ago=0)
    assert verdicts("Is Lisbon rainy?")["I moved to Porto"].startswith("offered; said later")


def test_the_command_line_takes_a_first_turn_and_a_project(memory, save, verdicts, capsys):
    save("Deploy with make ship", kind="project", project="shop")
    save("Deploy with rsync", kind="project", project="blog")
    save("I am allergic to penicillin")
    assert main(["explain", "Deploy this", "--first-turn", "--project", "shop", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["context"] == memory.context_for("Deploy this", first_turn=True, project="shop")
    assert {"It is sent in the project shop.", "The profile comes too."} <= set(report["notes"])
    found = verdicts("Deploy this", Language.ZH, project="shop")
    assert "所在项目 1.50" in found["Deploy with make ship"] and "另一个项目" in found["Deploy with rsync"]
