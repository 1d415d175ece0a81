"""The output budget, compaction and /goal, in one real gateway."""

import json
import re

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.harness.compaction import PREFIX
from hermes_memory_os.harness.settings import OutputSettings
from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig.compaction import chatter, compress, steps_in_order, with_a_full_context
from tests.rig.family import LOCALES
from tests.rig.gateway import LIN, MEI, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call, create, graph, results_in

MARKER = "THE-VERY-END-7391"
REPORTS = f"""
def register(ctx):
    size = {{"type": "object", "properties": {{"size": {{"type": "integer"}}}}}}
    schema = {{"name": "report", "description": "A report on one line.", "parameters": size}}
    ctx.register_tool("report", "reports", schema, lambda given, **_: "row;" * (given["size"] // 4) + "{MARKER}")
"""


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        profile = Hermes(install, tmp_path_factory.mktemp("harness"), model)
        plugin = profile.home / "plugins" / "reports"
        plugin.mkdir(parents=True)
        (plugin / "plugin.yaml").write_text("name: reports\n")
        (plugin / "__init__.py").write_text(REPORTS)
        if install.at_least("0.21.0"):
            profile.environment["HERMES_BUNDLED_LOCALES"] = str(LOCALES)
        profile.configure(plugins={"enabled": ["reports"]}, compression={"protect_last_n": 2})
        profile.configure(memory_os={"people": {"default_role": "member"}})
        configured = Gateway(profile)
        profile.setup()
        with configured as running:
            yield running


def read_last_page(request):
    """Follows the preview's own directions."""
    preview = results_in(request)[-1]
    path, limit, offset = re.search(r"saved to: (.+)\n.*limit=(\d+).*at offset=(\d+)", preview).groups()
    return call("read_file", path=path, offset=int(offset), limit=int(limit))


def test_a_member_reads_to_the_end_of_a_one_line_5_mb_result_and_another_member_cannot(gateway):
    turn = gateway.direct(LIN, "the big report", model_calls=[call("report", size=5_000_000), read_last_page])
    preview, page = turn.tool_results
    assert 2000 < len(preview) < 3000
    assert MARKER not in preview
    assert page["content"].endswith(MARKER)
    path = re.search("saved to: (.+)", preview)[1]
    assert "41001" in path
    (refused,) = gateway.direct(ZHOU, "read hers", model_calls=[call("read_file", path=path)]).tool_results
    assert "private_files" in refused["error"]


def test_the_owner_reads_to_the_end_before_any_terminal_exists_and_after_a_command(gateway):
    command = f"head -c 5000000 /dev/zero | tr '\\0' x; echo ' {MARKER}'; exit 3"
    steps = [call("report", size=5_000_000), read_last_page, call("terminal", command=command), read_last_page]
    preview, page, output, last = gateway.hermes.once("two big results", model_calls=steps).tool_results
    assert "/files/owner/" in preview
    assert page["content"].endswith(MARKER)
    assert "exit_code: 3" in output
    assert MARKER not in output
    assert MARKER in last["content"]


def test_results_are_whole_until_the_turns_budget_is_spent_and_again_in_the_next_turn(gateway):
    steps = [call("report", size=45_000 + place * 4) for place in range(5)]
    turn = gateway.direct(LIN, "five reports", model_calls=steps, new_session=True)
    assert [MARKER in result for result in turn.tool_results] == [True] * 4 + [False]
    assert MARKER in gateway.direct(LIN, "one more", model_calls=steps[:1]).tool_results[0]


@pytest.mark.newest_hermes
def test_a_smaller_turn_budget_and_preview_apply_without_a_restart(gateway):
    gateway.hermes.configure(memory_os={"tool_output": {"turn_chars": 15_000, "preview_chars": 400}})
    steps = [call("report", size=size) for size in (10_000, 10_004)]
    whole, preview = gateway.direct(LIN, "two reports", model_calls=steps, new_session=True).tool_results
    gateway.hermes.configure(memory_os={"tool_output": OutputSettings().model_dump()})
    assert (MARKER in whole, MARKER in preview) == (True, False)
    assert 50 < preview.count("row;") <= 100


RULE = "Quote every price in 人民币, never in dollars."


def said_to(request):
    return "\n".join(request.texts("user", "assistant"))


def test_rules_corrections_and_identity_outlast_compactions_and_a_restart(gateway):
    gateway.hermes.script.on_side_task("summar", "They talked about the weather.")
    zhou = Scope.direct("telegram", str(ZHOU.id))

    def saved(text):
        with gateway.hermes.open() as system:
            found = [system.memory(scope).search(text) for scope in (zhou, Scope.owner())]
        return [len(facts) for facts in found] == [1, 0]

    gateway.direct(ZHOU, "hello", new_session=True)
    gateway.direct(ZHOU, "hello again")
    with gateway.hermes.open() as system:
        system.call_tool("memory_graph_create", {"parent_uri": "rules://", "title": "prices", "content": RULE}, zhou)
        system.memory(zhou).create("core://home", "The boiler service is on Monday", title="boiler")
    assert "on Monday" in gateway.direct(ZHOU, "when is the boiler service?").block
    correction = graph("update", uri="core://home/boiler", content="The boiler service is on Friday")
    gateway.direct(ZHOU, "no, it was moved", model_calls=[correction])
    chatter(gateway, ZHOU, "weather")

    compress(gateway, ZHOU)
    between = gateway.direct(ZHOU, "what next?", model_calls=[create("kettle descaled")])
    first = said_to(between.requests[0])
    assert PREFIX in first
    assert "They talked about the weather." in first
    assert RULE in between.block
    assert "on Friday" in between.block
    assert "on Monday" not in first
    assert saved("kettle")

    chatter(gateway, ZHOU, "sport")
    look = graph("list", uri="core://")
    steps = steps_in_order(look, with_a_full_context(look), create("ladder borrowed"), look)
    within = gateway.direct(ZHOU, "check the boiler service date", model_calls=steps)
    before, after, later = (said_to(within.requests[place]) for place in (1, 2, 3))
    assert "On sport 0" in before
    assert "On sport 0" not in after
    assert after.count(PREFIX) == 1
    assert after.count(RULE) == later.count(RULE) == 1
    assert "on Friday" in after
    assert saved("ladder")
    summarising = [request for request in within.all_requests if not request.tool_names]
    assert any("They talked about the weather." in said_to(request) for request in summarising)

    gateway.stop()
    gateway.start()
    restarted = gateway.direct(ZHOU, "still there?", model_calls=[create("gutter cleared")])
    assert RULE in said_to(restarted.requests[0])
    assert saved("gutter")


class Goal:
    """One goal in Mei's chat. The judge says `done` only when told to."""

    def __init__(self, gateway, steps=(), judge=None):
        self.gateway = gateway
        gateway.command(MEI, "/new")
        self.start = len(gateway.hermes.model.requests)
        gateway.hermes.script.on("the shed", steps, then="Working on it.")
        self.judge(judge or json.dumps({"done": False, "reason": "more to do"}))

    def judge(self, answer):
        self.gateway.hermes.script.on_side_task("judge", answer)

    def send(self, text, until):
        """The chat's message that holds `until`."""
        telegram, calls = self.gateway.telegram, len(self.gateway.telegram.calls)
        self.gateway.command(MEI, text) if text.startswith("/") else self.gateway.post(MEI, MEI, text)
        found = self.gateway.wait_for(lambda: [sent for sent in telegram.texts(MEI, calls) if until in sent], until)
        self.gateway.settle()
        return found[0].replace("\\", "")

    @property
    def prompts(self):
        """The user message of each turn."""
        requests = self.gateway.hermes.model.requests[self.start :]
        return [sent.texts("user")[-1] for sent in requests if sent.tool_names and sent.messages[-1]["role"] == "user"]


def test_a_goal_pauses_after_three_idle_turns_and_can_be_resumed(gateway):
    goal = Goal(gateway)
    notice = goal.send("/goal tidy the shed", until="Goal paused")
    assert "3 automatic turns in a row made no tool call" in notice
    assert "/goal resume" in notice
    assert len(goal.prompts) == 4

    goal.judge(json.dumps({"done": True, "reason": "it is tidy"}))
    gateway.command(MEI, "/goal resume")
    goal.send("go on with the shed", until="Goal achieved")


def costing(tokens):
    def step(request):
        request.body["padding"] = " " * (4 * tokens - len(json.dumps(request.body, ensure_ascii=False)))
        return graph("list", uri="core://")

    return step


@pytest.mark.parametrize("source", ["option", "config"])
def test_a_working_goal_is_asked_to_wrap_up_from_90_percent_and_pauses_when_its_budget_is_spent(gateway, source):
    goal = Goal(gateway, [costing(60_000)])
    goal.judge(json.dumps({"done": True, "reason": "measured"}))
    goal.send("/goal measure the shed", until="Goal achieved")
    turn = sum(
        len(json.dumps(sent.body)) // 4 for sent in gateway.hermes.model.requests[goal.start :] if sent.tool_names
    )

    # Turns with tool calls are not idle, so the goal gets past the fourth.
    turns = 5 if source == "option" else 1
    budget = int(turn * turns / 0.94)
    gateway.hermes.configure(memory_os={"goals": {"token_budget": budget if source == "config" else 1}})
    goal = Goal(gateway, [costing(60_000)])
    option = f"--budget {budget} " if source == "option" else ""
    notice = goal.send(f"/goal {option}paint the shed", until="Goal paused")
    gateway.hermes.configure(memory_os={"goals": {"token_budget": 0}})
    assert "token budget is spent" in notice
    assert f"of {budget:,}" in notice
    assert ["wrap up now" in prompt for prompt in goal.prompts] == [False] * turns + [True]
    assert not any("--budget" in prompt for prompt in goal.prompts)


def test_an_unreachable_judge_pauses_the_goal_and_the_reason_comes_in_chinese(gateway):
    def hang_up(_request):
        raise ConnectionAbortedError

    goal = Goal(gateway, judge=hang_up)
    assert "无法连接评判模型" in goal.send("/goal 整理 the shed", until="目标已暂停")
    assert len(goal.prompts) == 1
    assert re.search(r"(?s)paused.*已用 token：[1-9]", gateway.command(MEI, "/goal status"))
    assert "--budget takes" in gateway.command(MEI, "/goal --budget lots sweep").replace("\\", "")
