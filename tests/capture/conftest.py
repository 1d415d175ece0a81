import json
import uuid

import pytest
import yaml

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.capture import feature
from hermes_memory_os.chat.answer import answer
from hermes_memory_os.dispatch import gather
from hermes_memory_os.graph import browsing
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.kernel.verdicts import ToolCall
from tests.rig.hermes import merged


@pytest.fixture
def core(system):
    return system._core


@pytest.fixture
def facts(core):
    """The current facts that a scope reads, by URI."""

    def read(scope=None):
        found = Graph(core, scope or Scope.owner()).read(lambda c, names: browsing.descendants(c, names, None, 1000))
        return {entry.version.uri: entry.version.content for entry in found if entry.version}

    return read


class Talk:
    """One conversation, driven through our hooks as `host/hooks.py` does it."""

    def __init__(self, core, scope):
        self.core, self.scope, self.id = core, scope, uuid.uuid4().hex
        self.history, self.results = [], []

    def say(self, said, *calls, reply="OK", time=None, speaker="", interrupted=False, project="", route=None):
        """Returns the lines that the reply gets. Each call is a tool's name, its arguments and perhaps its answer."""
        self.turn_id = uuid.uuid4().hex
        known = {"conversation": self.id, "turn_id": self.turn_id, "speaker": speaker, "project": project} | (
            {"time": time} if time else {}
        )
        prompt = Prompt(said, first_turn=not self.history, history=list(self.history), said=said, **known)
        given = {"core": self.core, "scope": self.scope}
        dispatch.ask("turn_started", prompt=prompt, **given)
        self.results = [self._call(prompt, *call) for call in calls]
        turn = FinishedTurn(prompt, reply, route=route)
        lines = [] if interrupted else gather("before_reply", turn=turn, **given)
        dispatch.ask("after_turn", turn=turn, **given)
        self.core.service(Runner).drain(gather("job_kinds"))
        self.history += [{"role": "user", "content": said}, {"role": "assistant", "content": reply}]
        return "\n".join(lines)

    def _call(self, prompt, name, arguments, answer=None):
        call = ToolCall(name, arguments, self.id, prompt.turn_id)
        if verdict := feature.check_tool_call(self.core, self.scope, call):
            result = {"error": verdict.message}
        elif name.startswith("memory_graph_"):
            result = dispatch.call_tool(self.core, name, arguments, self.scope, prompt)
        else:
            result = answer() if callable(answer) else answer or {"success": True}
        feature.after_tool_call(self.core, self.scope, call, json.dumps(result))
        return result


@pytest.fixture
def talk(core, configure):
    """Start a conversation, by default the owner's. The background pass is off until a test turns it on."""
    configure(memory_os={"capture": {"model_extraction": False}})
    return lambda scope=None: Talk(core, scope or Scope.owner())


@pytest.fixture
def mem(core):
    """Type a /mem command."""
    return lambda line, scope=None: answer(core, scope or Scope.owner(), line)


@pytest.fixture
def configure(home):
    def merge(**changes):
        path = home / "config.yaml"
        path.write_text(yaml.safe_dump(merged(yaml.safe_load(path.read_text()), changes)))

    return merge
