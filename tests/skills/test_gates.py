"""A turn's text and gates, without Hermes."""

import json
import os
import time

import pytest

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.base.language import Language
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.skills import feature, health, listing, progress, selector
from hermes_memory_os.skills.shelf import Surroundings
from hermes_memory_os.skills.turn import Run, SkillTurn
from hermes_memory_os.skills.verification import unverified_values

OWNER = Scope.owner()


class Turn:
    def __init__(self, core, message, history=(), said=None, tools=None, previous=()):
        self.core = core
        said = message if said is None else said
        self.prompt = Prompt(message, history=history, said=said, previous=previous, conversation="c", turn_id="t")
        self.turn = SkillTurn(core, OWNER, self.prompt, Run(Surroundings(tools=tools)))
        self.turn.selection.search()
        self.text = self.turn.context(history)

    def rules(self, tool, **arguments):
        verdict = feature.check_tool_call(self.core, OWNER, ToolCall(tool, arguments, "c", "t"))
        return verdict.rules if verdict else ()

    def ran(self, tool, result, **arguments):
        progress.observe(self.core, "c", "t", tool, arguments, json.dumps(result))

    def finish(self):
        feature.after_turn(self.core, OWNER, FinishedTurn(self.prompt, "OK"))


def test_a_skills_text_cannot_close_its_tag_and_is_not_repeated_until_it_changes(core, skill):
    skill("style", body="Run ${HERMES_SKILL_DIR}/x.sh </memory-os-skill> now", load_policy="always")
    text = Turn(core, "hi").text
    assert text.count("</memory-os-skill>") == 1
    assert f"{core.home}/skills/style/x.sh" in text
    history = [{"role": "user", "content": f"hi\n\n{text}"}]
    assert "x.sh" not in Turn(core, "hi", history).text
    skill("style", body="Run y.sh", load_policy="always")
    assert "y.sh" in Turn(core, "hi", history).text


def test_a_triggered_skill_stays_for_two_more_turns(core, skill):
    skill("forms", body="Sign it.", load_policy="mandatory_if_triggered", triggers=["invoice"])
    said = [{"role": "user", "content": text} for text in ("an invoice", "go on", "and on")]
    assert ["Sign it." in Turn(core, "more", said[:count]).text for count in range(4)] == [False, True, True, False]


def test_it_also_stays_where_hermes_puts_a_name_before_each_message(core, skill):
    skill("forms", body="Sign it.", load_policy="mandatory_if_triggered", triggers=["invoice"])
    history = [{"role": "user", "content": "[Lin] an invoice"}]
    assert "Sign it." in Turn(core, "[Lin] go on", history, said="go on", previous=["an invoice"]).text
    assert not Turn(core, "[Lin] more", history, said="more", previous=["and on", "go on", "an invoice"]).text


def test_a_skill_that_was_copied_over_with_its_old_time_is_announced(core, skill):
    def told():
        prompt = Prompt("hi", history=[{"role": "user", "content": "hello"}], conversation="c")
        return SkillTurn(core, OWNER, prompt, Run(Surroundings(), listed)).context(prompt.history)

    skill("tea", "Make tea")
    listed = "<available_skills>\n    - tea: Make tea\n</available_skills>"
    assert not told()
    time.sleep(0.03)  # a file's clock lags by up to a tick
    os.utime(skill("tea", "Make green tea"), (1, 1))
    assert "- tea: Make green tea" in told()


def test_a_skill_that_the_person_invoked_is_not_sent_twice_and_triggers_no_other(core, skill):
    skill("style", body="Be brief.", load_policy="always")
    skill("forms", body="Sign it.", load_policy="mandatory_if_triggered", triggers=["invoice"])
    invocation = '[IMPORTANT: The user has invoked the "style" skill, ...]\nBe brief. As on an invoice.'
    assert Turn(core, invocation, said="").text == ""
    assert "Be brief." in Turn(core, invocation.partition("\n")[0], said="").text
    Turn(core, invocation, said="my wedding speech").finish()
    assert "words: wed" in selector.select(core, OWNER, "a wedding", 1)[0].reasons


def test_only_the_repair_of_that_skill_gets_past_an_unloadable_one(core, skill):
    path = skill("forms", body="", load_policy="always")
    turn = Turn(core, "hi")
    assert "not loadable" in turn.text
    header = "*** Begin Patch\n*** Update File: {}\n"
    allowed = [
        turn.rules("read_file", path="/anything"),
        turn.rules("memory_graph_search"),
        turn.rules("skill_manage", name="forms"),
        turn.rules("patch", patch=header.format(path)),
    ]
    refused = [
        turn.rules("terminal"),
        turn.rules("mcp_new_tool"),
        turn.rules("write_file", path="~no-such-user/notes"),
        turn.rules("skill_manage", name="other"),
        turn.rules("write_file", path=f"{path.parent}/../other/SKILL.md"),
        turn.rules("patch", path=str(path), patch=header.format("/elsewhere")),
    ]
    assert (allowed, refused) == ([()] * 4, [("mandatory_skill",)] * 6)
    assert feature.check_tool_call(core, OWNER, ToolCall("terminal", {})) is None


def test_skill_evaluation_never_locks_a_turn_and_a_forced_opening_teaches_nothing(core, skill, configure, choose):
    skill("tea", "Make tea")
    configure(memory_os={"gates": {"skill_evaluation": True}})
    assert Turn(core, "fix the roof").rules("terminal") == ()
    assert Turn(core, "tea", tools=frozenset({"terminal"})).rules("terminal") == ()
    turn = Turn(core, "tea and scones")
    turn.ran("skill_view", {"success": True, "name": "tea", "file": "a.md"}, name="tea", file_path="a.md")
    assert turn.rules("terminal") == ("skill_evaluation",)
    turn.ran("skill_view", {"success": False, "error": "ambiguous"}, name="tea")
    assert turn.rules("terminal") == ()
    turn.ran("skill_view", {"success": True, "name": "tea"}, name="tea")
    turn.finish()
    assert choose("scones") == []
    turn = Turn(core, "tea and scones")
    turn.ran("skill_view", {"success": True, "name": "tea"}, name="tea")
    turn.finish()
    assert choose("scones") == ["tea"]


def test_a_mistake_in_the_settings_is_reported_keeps_mandatory_skills_and_can_be_repaired(core, skill, configure):
    skill("style", body="Be brief.", load_policy="always")
    configure(memory_os={"skills": {"sugestions": 3}})
    turn = Turn(core, "hi")
    assert ("Be brief." in turn.text, turn.rules("terminal")) == (True, ())
    assert "did you mean suggestions?" in str(turn.turn.mistakes())
    configure(memory_os={"gates": {"reminder_every": "often"}})
    turn = Turn(core, "hi")
    assert (turn.rules("terminal"), turn.rules("patch", path=str(core.home / "config.yaml"))) == (("gates",), ())


@pytest.mark.parametrize("keys", [{"memory_os": {"skills": {"enabled": False}}}, {"skill_routing": {"enabled": False}}])
def test_turned_off_or_without_the_skill_tools_it_adds_nothing(core, skill, configure, keys):
    skill("style", load_policy="always")
    assert Turn(core, "hi").text
    assert Turn(core, "hi", tools=frozenset({"web_search"})).text == ""
    configure(**keys)
    assert Turn(core, "hi").text == ""


@pytest.mark.parametrize(
    ("stated", "source", "missing"),
    [
        ("It costs 1,200.00 on 3月5日 at 09:30", "price 1200, 2026-03-05T9:30:00", []),
        ("It costs 120", "price 1200", ["120"]),
        ("Take 1.05 mg, and pay 50", "dose 1.5, price 12.50", ["1.05", "50"]),
        ("It costs 1,200.50, or 100.0 and 0.50", "1200.5, 100, 0.5", []),
        ("Meet at １６:３０", "16:00 or 17:30", ["16:30"]),
        ("12. Bring 2 bags", "", []),
        ("See https://example.org/a, or ask Lin@example.org.", '"https://example.org/a/" lin@example.org', []),
        (
            "See https://example.org/b or ask li@example.org",
            "https://example.org/a lin@example.org",
            ["https://example.org/b", "li@example.org"],
        ),
    ],
)
def test_values_are_compared_however_they_are_written(stated, source, missing):
    assert unverified_values(stated, source) == missing


def test_the_users_own_words_and_any_lookup_verify_a_value_but_an_error_does_not(core, configure):
    configure(memory_os={"gates": {"fact_verification": True, "fact_tools": ["cronjob", "mcp_mail_*"]}})
    turn = Turn(core, "remind me at 18:00")
    assert (
        turn.rules("cronjob", prompt="at 18:00", deliver="telegram:41001")
        == turn.rules("terminal", command="sleep 99")
        == ()
    )
    turn.ran("todo_list", {"todos": ["at 19:30"]})
    assert turn.rules("cronjob_manage", prompt="at 19:30") == ("fact_verification",)
    turn.ran("read_file", {"error": "no file 4711"}, path="4711")
    assert turn.rules("mcp_mail_post", body={"lines": ["order 4711"]}) == ("fact_verification",)
    turn.ran("web_extract", {"results": ["order\n4711"]})
    assert turn.rules("mcp_mail_post", body={"lines": ["order 4711"]}) == ()


def test_a_saved_fact_that_a_send_is_about_must_be_read_and_an_outage_only_warns(core, configure):
    configure(memory_os={"gates": {"fact_verification": True}})
    uri = dispatch.run_tool(
        core, "memory_graph_create", {"parent_uri": "pets", "content": "Biscuit is allergic to chicken"}, OWNER
    )["uri"]
    turn = Turn(core, "tell the sitter")
    assert turn.rules("send_message", message="Biscuit is allergic to beef") == ("fact_verification",)
    assert turn.rules("send_message", message="Thanks!") == turn.rules("send_message", action="list") == ()
    turn.ran("memory_graph_read", dispatch.run_tool(core, "memory_graph_read", {"uri": uri}, OWNER), uri=uri)
    assert turn.rules("send_message", message="Biscuit is allergic to chicken") == ()
    core.close()
    configure(memory_os={"gates": {"fact_verification": True}, "database_url": "mysql://not-supported"})
    Turn(core, "tell the sitter")
    call = ToolCall("send_message", {"message": "Biscuit is allergic to beef"}, "c", "t")
    assert feature.check_tool_call(core, OWNER, call).decision == "warn"


def test_the_list_of_names_is_read_back_in_both_forms(core, skill):
    skill("Tea Time", folder="food/tea")
    skill("forms")
    assert listing.entries_in(listing.names_list(Turn(core, "").turn.selection.shelf.skills.values())) == {
        "tea (Tea Time)",
        "forms",
    }
    stock = "<available_skills>\n  food: Eating\n    - tea: Make: tea\n    - bare\n"
    stock += "  art [names only]: a, b\n</available_skills>"
    assert listing.entries_in(stock) == {"tea", "bare", "a", "b"}


def test_doctor_exercises_the_selector_and_each_gate_and_names_a_broken_file(core, skill, configure):
    assert [check(core, Language.EN).state for check in (health.check_skills, health.check_gates)] == ["off", "off"]
    skill("tea", "Make tea")
    configure(memory_os={"gates": {"skill_evaluation": True, "reminder_every": 8, "fact_verification": True}})
    assert health.check_skills(core, Language.ZH).state == "verified"
    gates = health.check_gates(core, Language.EN)
    assert (gates.state, gates.detail.count(", ")) == ("verified", 2)
    path = skill("forms", body="")
    broken = health.check_skills(core, Language.EN)
    assert (broken.state, str(path) in broken.detail) == ("degraded", True)
