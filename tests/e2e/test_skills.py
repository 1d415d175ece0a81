"""The skill selector and the opt-in gates, in real Hermes."""

import json
import re
import shutil
import time

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig.api_modes import API_MODES, mode_of, speak
from tests.rig.compaction import chatter, steps_in_order, with_a_full_context
from tests.rig.gateway import LIN, TEAM, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call, graph
from tests.rig.servers import EmbeddingServer
from tests.rig.skills import fill, skills_text, write_raw, write_skill
from tests.rig.surfaces import add_plugin

LONG = "Check the tax number first.\n" + "Then check the next line of the form.\n" * 500 + "Sign with a green pen."
# It stands in for any acting tool, and for the `send_message` that Hermes 0.19 no longer has.
POSTCARDS = """
def register(ctx):
    text = {"type": "object", "properties": {"message": {"type": "string"}}}
    schema = {"name": "send_postcard", "description": "Sends a postcard.", "parameters": text}
    ctx.register_tool("send_postcard", "postcards", schema, lambda given, **_: '{"sent": true}')
"""
SEND, SENT = call("send_postcard", message="Greetings"), {"sent": True}
NO_GATES = {"skill_evaluation": False, "reminder_every": 0, "fact_verification": False}


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        profile = Hermes(install, tmp_path_factory.mktemp("skills"), model)
        home = profile.home
        fill(home, 110)  # so many that their changes are left to the kernel
        write_skill(home, "expenses", "Claim money back", LONG, load_policy="mandatory_if_triggered", triggers=["报销"])
        write_skill(home, "decks", "Create and edit slides")
        write_skill(home, "off-here", "Juggling lessons")
        write_skill(home, "needs-a-tool", "Juggling lessons", hermes={"requires_tools": ["no_such_tool"]})
        write_skill(home, "other-system", "Juggling lessons", top={"platforms": ["windows"]})
        write_skill(home, "juggling", "Juggling lessons", hermes={"requires_tools": ["skill_view"]})
        (home / "plugins" / "postcards").mkdir(parents=True)
        (home / "plugins" / "postcards" / "plugin.yaml").write_text("name: postcards\n")
        (home / "plugins" / "postcards" / "__init__.py").write_text(POSTCARDS)
        profile.configure(
            plugins={"enabled": ["postcards"]},
            skills={"platform_disabled": {"telegram": ["off-here"]}},
            compression={"protect_last_n": 2},
            model={"supports_vision": True},
            agent={"image_input_mode": "native"},
        )
        profile.configure(memory_os={"people": {"default_role": "member"}})
        configured = Gateway(profile)
        profile.setup()
        with configured as running:
            yield running


@pytest.fixture
def turn_on(gateway):
    yield lambda **gates: gateway.hermes.configure(memory_os={"gates": gates})
    gateway.hermes.configure(memory_os={"gates": NO_GATES})


def test_the_system_prompt_names_the_skills_on_offer_and_the_message_describes_a_few(gateway):
    turn = gateway.direct(LIN, "I want juggling lessons")
    listed = skills_text(turn.requests[0])
    assert "- juggling: Juggling lessons" in turn.user_text
    assert "kiln-survey" in listed
    assert not any(word in listed for word in ("off-here", "needs-a-tool", "other-system", "last season"))
    assert "<memory-os-skill" not in gateway.direct(LIN, "thanks!").user_text


def test_a_chinese_request_gets_a_skill_that_is_described_in_english(gateway):
    assert "- decks: Create and edit slides" in gateway.direct(LIN, "做一份幻灯片", new_session=True).user_text
    assert "- decks:" not in gateway.direct(LIN, "做一份番茄炒蛋", new_session=True).user_text


def test_the_model_searches_the_skills_by_words_and_a_category_is_still_hermes_own(gateway):
    steps = [call("skills_list", category=words) for words in ("slides for a talk", "juggling", "rota")]
    slides, juggling, rota = gateway.direct(LIN, "look around", model_calls=steps, new_session=True).tool_results
    assert slides["skills"][0] == {"name": "decks", "description": "Create and edit slides"}
    assert [skill["name"] for skill in juggling["skills"]] == ["juggling"]
    assert {skill["category"] for skill in rota["skills"]} == {"rota"}


@pytest.mark.since_hermes("0.19.0", lacking="hints that are sent again")
def test_hints_get_shorter_and_no_earlier_message_changes(gateway):
    things = ("kiln", "aviary", "vineyard", "glacier", "quarry")
    turns = [gateway.direct(LIN, f"do the {thing} audit", new_session=thing == "kiln") for thing in things]
    assert "- kiln-audit: Prepare" in turns[0].user_text
    assert "May fit: quarry-audit" in turns[-1].user_text
    before, last = (turn.requests[0] for turn in turns[-2:])
    assert before.body["tools"] == last.body["tools"]
    assert last.texts("system", "user")[:-1] == before.texts("system", "user")


def test_new_changed_and_removed_skills_are_announced_and_the_system_prompt_stays(gateway):
    home = gateway.hermes.home
    write_skill(home, "short-lived")
    first = gateway.direct(LIN, "good morning", new_session=True)
    assert "<memory-os-skill" not in first.user_text
    write_skill(home, "origami", "Fold paper cranes")
    write_skill(home, "kiln-rota", "Who fires the kiln when", folder="rota/kiln-rota")
    shutil.rmtree(home / "skills" / "short-lived")
    second = gateway.direct(LIN, "good evening")
    assert "- origami: Fold paper cranes (new)" in second.user_text
    assert "- short-lived (gone)" in second.user_text
    assert re.search("Changed.*\n- kiln-rota: Who fires", second.user_text)
    third = gateway.direct(LIN, "good night")
    assert "Changed" not in third.user_text
    assert "\n".join(third.requests[0].texts("user")).count("(new)") == 1
    assert first.requests[0].texts("system") == third.requests[0].texts("system")


def test_a_skill_that_was_opened_is_suggested_for_such_requests_to_that_person_alone(gateway):
    asking = gateway.direct(LIN, "the bees are swarming", model_calls=[call("skill_view", name="aviary-permit")])
    assert "aviary-permit" not in asking.user_text
    assert "aviary-permit" in gateway.direct(LIN, "swarming again", new_session=True).user_text
    assert "aviary-permit" not in gateway.direct(ZHOU, "swarming again").user_text


def test_a_long_mandatory_skill_is_whole_in_the_first_request_while_the_reranker_hangs(gateway):
    hermes = gateway.hermes
    hermes.configure(skill_routing={"semantic_reranker": {"enabled": True, "timeout_seconds": 60}})
    hermes.script.on_side_task(
        "You rerank skills", json.dumps({"selected_skills": ["glacier-budget"], "confidence": 1})
    )
    reranked = gateway.direct(LIN, "a budget for the vineyard and the glacier, call 5550123", new_session=True)
    assert "skill_view:\n- glacier-budget" in reranked.user_text
    assert "5550123" not in json.dumps(reranked.all_requests[0].body)
    assert "tax number" not in reranked.request_text

    hermes.configure(skill_routing={"semantic_reranker": {"timeout_seconds": 1}})
    hermes.script.on_side_task("You rerank skills", lambda _: time.sleep(5) or "")
    turn = gateway.direct(LIN, "帮我報銷 the kiln audit")
    hermes.configure(skill_routing={"semantic_reranker": {"enabled": False}})
    assert "You rerank skills" in turn.request_text
    assert len(LONG) > 10_000
    assert LONG in turn.user_text
    assert "skill_view:\n- kiln-audit" in turn.user_text
    assert "\n".join(gateway.direct(LIN, "and the taxi too").requests[0].texts("user")).count(LONG) == 1


def test_in_a_shared_topic_a_mandatory_skill_is_still_there_for_the_follow_up(gateway):
    assert LONG in gateway.group(TEAM, LIN, "报销这顿饭", topic=7, new_session=True).user_text
    follow_up = gateway.group(TEAM, LIN, "还有停车费", topic=7)
    assert follow_up.user_text.startswith("[Lin")
    assert "\n".join(follow_up.requests[0].texts("user")).count(LONG) == 1


@pytest.mark.newest_hermes
def test_with_an_embedder_a_turn_gets_a_skill_that_shares_no_word_with_it(gateway):
    def suggested():
        return "- boats: Plan a regatta" in gateway.direct(LIN, "想玩帆船", new_session=True).user_text

    write_skill(gateway.hermes.home, "boats", "Plan a regatta")
    assert not suggested()
    with EmbeddingServer() as server:
        gateway.hermes.configure(memory_os={"embeddings": server.settings()})
        found = any(suggested() for _ in range(10))  # a turn does not wait for the skills' vectors
        gateway.hermes.configure(memory_os={"embeddings": {"provider": "off"}})
    assert found


def test_a_mandatory_skill_is_there_beside_an_image_and_after_a_compaction_within_the_turn(gateway):
    photo = [{"file_id": "pixel", "file_unique_id": "p", "width": 1, "height": 1}]
    assert LONG in gateway.direct(ZHOU, "报销这张发票", new_session=True, photo=photo).user_text
    gateway.hermes.script.on_side_task("summar", "Small talk.")
    chatter(gateway, ZHOU, "remark")
    look = graph("list", uri="core://")
    turn = gateway.direct(ZHOU, "再报销一张", model_calls=steps_in_order(look, with_a_full_context(look), look))
    after = "\n".join(turn.requests[2].texts("user", "assistant"))
    assert "Small talk." in after
    assert after.count(LONG) == 1


def test_an_unloadable_mandatory_skill_stops_acting_tools_until_it_is_repaired_and_affects_no_other(gateway):
    hermes = gateway.hermes
    head = "---\nname: payroll\ndescription: Pay wages\nload_policy: mandatory_if_triggered\ntriggers: [wages]\n"
    path = write_raw(hermes.home, "payroll", head + "Count twice.\n")
    # With this one, Hermes alone cannot build its system prompt.
    write_raw(hermes.home, "odd", "---\nname: odd\nmetadata:\n  hermes:\n    requires_tools:\n---\nText\n")
    steps = [
        *(SEND, call("write_file", path="elsewhere.txt", content="x"), call("read_file", path=str(path))),
        *(call("write_file", path=str(path), content=head + "---\nCount twice.\n"), SEND),
        *(call("skill_view", name="payroll"), SEND),
    ]
    turn = hermes.once("pay the wages for the kiln survey", model_calls=steps)
    refused, elsewhere, read, written, unread, opened, sent = turn.tool_results
    shutil.rmtree(hermes.home / "skills" / "odd")
    assert "no `---` line closes the front matter" in refused["error"]
    assert "mandatory_skill" in elsewhere["error"]
    assert "Count twice" in read["content"]
    assert not written.get("error")
    assert "Open it with skill_view" in unread["error"]
    assert (opened["success"], sent) == (True, SENT)
    assert "- kiln-survey: Prepare" in turn.user_text
    assert re.search("`odd`, `payroll` has a mistake.*skills lint", turn.reply)


def test_skill_evaluation_holds_acting_tools_until_a_selected_skill_is_open(gateway, turn_on):
    assert gateway.direct(LIN, "do the harbour rota", model_calls=[SEND], new_session=True).tool_results == [SENT]
    turn_on(skill_evaluation=True)
    steps = [SEND, call("skill_view", name="juggling"), SEND, call("skill_view", name="orchard-rota"), SEND]
    first, _, second, _, third = gateway.direct(LIN, "do the orchard rota", model_calls=steps).tool_results
    assert "skill_evaluation" in first["error"]
    assert "orchard-rota" in second["error"]
    assert third == SENT
    assert gateway.direct(LIN, "the orchard rota once more", model_calls=[SEND]).tool_results == [SENT]


def test_every_third_acting_call_is_held_once_with_a_reminder(gateway, turn_on):
    turn_on(reminder_every=3)
    sends = [call("send_postcard", message=word) for word in ("a", "b", "c", "c", "d", "e", "f", "g", "h", "h")]
    steps = [*sends[:6], call("session_search", query="postcards"), *sends[6:]]
    results = gateway.direct(LIN, "many postcards", model_calls=steps, new_session=True).tool_results
    assert [place for place, result in enumerate(results) if "skill_reminder" in str(result)] == [2, 9]
    assert results.count(SENT) == 8


def test_a_send_waits_until_the_facts_that_it_names_were_looked_up_in_this_turn(gateway, turn_on):
    with gateway.hermes.open() as system:
        system.memory(Scope.direct("telegram", str(LIN.id))).create("core://family", "豆豆周四16:30练琴", title="piano")
    right, wrong = (call("send_postcard", message=f"豆豆周四{time}练琴") for time in ("16:30", "17:45"))
    assert gateway.direct(LIN, "tell grandma", model_calls=[wrong], new_session=True).tool_results == [SENT]
    turn_on(fact_verification=True)
    steps = [right, graph("search", query="练琴 17:45"), wrong, right]
    unread, _, invented, sent = gateway.direct(LIN, "tell grandpa", model_calls=steps).tool_results
    assert "core://family/piano" in unread["error"]
    assert "17:45" in invented["error"]
    assert sent == SENT
    again, plain = gateway.direct(LIN, "tell auntie", model_calls=[right, SEND]).tool_results
    assert "fact_verification" in again["error"]
    assert plain == SENT


@pytest.mark.parametrize("api_mode", API_MODES)
def test_with_200_skills_the_system_prompt_is_the_same_in_each_turn(stock, api_mode):
    fill(stock.home, 200)
    speak(stock, api_mode)
    alone = stock.once("plan the canal survey").requests[0] if api_mode == "chat_completions" else None
    hermes = stock.setup()
    first = hermes.chat("plan the canal survey").requests[0]
    write_skill(hermes.home, "origami", "Fold paper cranes")
    second = hermes.chat("now the dairy permit", resume=True).requests[0]
    assert mode_of(second) == api_mode
    assert first.texts("system") == second.texts("system")
    assert "- canal-survey: Prepare" in first.texts("user")[-1]
    assert "- dairy-permit: Prepare" in second.texts("user")[-1]
    assert "origami" in second.texts("user")[-1]
    if alone:
        assert len(skills_text(first)) <= 0.35 * len(skills_text(alone))


@pytest.mark.newest_hermes
def test_with_a_few_skills_hermes_list_stays_and_a_mandatory_skill_still_comes(hermes):
    fill(hermes.home, 5)
    write_skill(hermes.home, "house-style", body="Write in short sentences.", load_policy="always")
    turn = hermes.once("plan the kiln survey")
    assert "    - kiln-survey: Prepare" in turn.requests[0].texts("system")[0]
    assert "Write in short sentences." in turn.user_text
    assert "<memory-os-skills>" not in turn.user_text


@pytest.mark.newest_hermes
def test_with_compact_above_lowered_a_few_skills_are_listed_by_name_too(hermes):
    fill(hermes.home, 5)
    hermes.configure(memory_os={"skills": {"compact_above": 4}})
    turn = hermes.once("plan the kiln survey")
    system = turn.requests[0].texts("system")[0]
    assert ("kiln-survey" in system, "kiln-survey: Prepare" in system) == (True, False)
    assert "- kiln-survey: Prepare" in turn.user_text


PLUGIN_WITH_A_SKILL = """
from pathlib import Path

def register(ctx):
    ctx.register_skill("knots", Path(__file__).parent / "skills" / "knots" / "SKILL.md", "Tie knots")
"""


@pytest.mark.newest_hermes
def test_a_list_of_names_keeps_the_skills_that_only_hermes_knows_and_none_is_called_gone(stock):
    fill(stock.home, 5)
    add_plugin(stock, "sailing", PLUGIN_WITH_A_SKILL)
    write_skill(stock.home / "plugins" / "sailing", "knots")
    listed_by_hermes = "sailing:knots" in stock.once("hello").requests[0].texts("system")[0]
    assert listed_by_hermes == stock.install.at_least("0.22.0")
    hermes = stock.setup()
    hermes.configure(memory_os={"skills": {"compact_above": 5}})
    described = hermes.chat("hello")
    write_skill(hermes.home, "origami")  # one too many for Hermes' own list
    resumed, named = hermes.chat("hello again", resume=True), hermes.chat("hello")
    assert "kiln-survey: Prepare" not in named.requests[0].texts("system")[0]
    assert "origami" in resumed.user_text
    for turn in (described, resumed, named):
        assert ("sailing:knots" in turn.requests[0].texts("system")[0]) == listed_by_hermes
        assert not re.search(r"\(gone\)|No longer available", turn.user_text)


LOADED_DURING_AN_IMPORT = """
import sys
from hermes_cli.plugins import discover_plugins

def load_plugins(frame, event, _):
    if frame.f_globals.get("__name__") == "agent.prompt_builder":
        sys.setprofile(None)
        discover_plugins()

assert "agent.prompt_builder" not in sys.modules
sys.setprofile(load_plugins)
import agent.prompt_builder
from run_agent import AIAgent
print(AIAgent(base_url=sys.argv[1], api_key="none", model="scripted", platform="cli", quiet_mode=True).chat("hello"))
"""


@pytest.mark.newest_hermes
@pytest.mark.since_hermes("0.21.0", lacking="plugins that load while Hermes' start goes on")
def test_the_first_prompt_has_our_list_also_if_we_load_while_hermes_imports_its_own(hermes):
    fill(hermes.home, 5)
    hermes.configure(memory_os={"skills": {"compact_above": 0}})
    assert "OK" in hermes.run("python", "-c", LOADED_DURING_AN_IMPORT, f"{hermes.model.url}/v1").stdout
    prompt = next(request for request in hermes.model.requests if request.tool_names).texts("system")[0]
    assert "kiln-survey" in prompt and "kiln-survey: Prepare" not in prompt


@pytest.mark.newest_hermes
def test_the_list_is_that_of_the_profile_whose_folder_hermes_names(hermes):
    other = Hermes(hermes.install, hermes.folder, hermes.model, profile="other").setup()
    for profile, name in ((hermes, "origami"), (other, "juggling")):
        write_skill(profile.home, name)
        profile.configure(memory_os={"skills": {"compact_above": 0}})
    program = f"""
import inspect, pathlib
from hermes_cli.plugins import discover_plugins
discover_plugins()
from agent.prompt_builder import build_skills_system_prompt as build
if "skills_dir_override" in inspect.signature(build).parameters:
    print(build(skills_dir_override=pathlib.Path({str(other.home / "skills")!r})))
else:
    print(build())
"""
    listed = hermes.run("python", "-c", program).stdout
    expected = "juggling" if hermes.install.at_least("0.21.0") else "origami"
    assert re.findall(r"\[names only\]: (.*)", listed) == [expected]
