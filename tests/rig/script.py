"""What the scripted model does, and what it was sent during one turn."""

import json
import re
import threading
from dataclasses import dataclass, replace

from hermes_memory_os.host.live.model import Reply

# Tests call a tool by its first name. Hermes 0.21 and later know these by the second.
RENAMED = {"cronjob": "cronjob_manage", "todo": "todo_list", "process": "process_manage"}


def offered(request):
    """The tools that the model can reach: those it is shown, and those that Hermes lists behind `tool_call`.
    A renamed tool is there under both names."""
    names = {*request.tool_names, *_deferred(request)}
    return names | {old for old, new in RENAMED.items() if new in names}


def _deferred(request):
    tools = [tool.get("function", tool) for tool in request.body.get("tools") or ()]
    catalog = "".join(tool["description"] for tool in tools if tool.get("name", "").endswith("tool_search"))
    return re.findall(r"^- ([\w.-]+)(?::|$)", catalog, re.MULTILINE)


def _as_offered(request, tool, arguments):
    """The call that a model which has read this request would make."""
    deferred = _deferred(request)
    if RENAMED.get(tool) in (*request.tool_names, *deferred):
        tool = RENAMED[tool]
    if tool in deferred:
        return "tool_call", {"calls": [{"name": tool, "arguments": arguments}]}
    return tool, arguments


def call(tool, **arguments):
    """A step in which the model calls one tool."""
    return Reply(calls=[(tool, arguments)])


def graph(tool, **arguments):
    return call(f"memory_graph_{tool}", **arguments)


def create(content, parent_uri="core://notes", **arguments):
    return graph("create", parent_uri=parent_uri, content=content, **arguments)


def hand_in_hand():
    """The last steps of a subagent and of its parent. From 0.18 a subagent may run in the background, and the process
    must not end before it has."""
    finished = threading.Event()
    return lambda _: finished.set() or Reply("done"), lambda _: finished.wait(120) and Reply("OK")


class Script:
    """Answers by the latest user message, so that turns can overlap and subagents can have steps of their own."""

    def __init__(self):
        self._cues = []
        self._side_tasks = []
        self.answers = []  # each text with which an agent's turn was ended
        self.failures = []  # of steps that are functions; a wait for the reply would be in vain

    def on(self, cue, steps=(), then="OK"):
        """When the user message holds `cue`, take one step per request, then answer. A step may be a function of the
        request. The cue that was given last wins."""
        self._cues.append((cue, [*steps, Reply(then)]))

    def on_side_task(self, cue, answer):
        """Answer a request without tools (a title, a summary, a judge) that holds `cue` in any message. The answer is
        a text, or a function from the request to one."""
        self._side_tasks.append((cue, answer))

    def __call__(self, request):
        if not request.tool_names:
            asked = "\n".join(request.texts("system", "user"))
            answer = next((answer for cue, answer in reversed(self._side_tasks) if cue in asked), "Untitled")
            return Reply(answer(request) if callable(answer) else answer)
        roles = [message["role"] for message in request.messages]
        taken = roles[::-1][: roles[::-1].index("user")].count("assistant")
        typed = without_block(request.texts("user")[-1])
        steps = next((steps for cue, steps in reversed(self._cues) if cue in typed), [Reply("OK")])
        step = steps[min(taken, len(steps) - 1)]
        try:
            reply = step(request) if callable(step) else step
        except Exception as error:
            self.failures.append(error)
            raise
        if not reply.calls:
            self.answers.append(reply.text)
        return replace(reply, calls=[_as_offered(request, *asked) for asked in reply.calls])


_BLOCK = re.compile(r"<memory-os>.*?</memory-os>", re.DOTALL)


def without_block(text):
    return _BLOCK.sub("", text)


@dataclass
class Exchange:
    """One message to Hermes, and all that followed."""

    all_requests: list  # side tasks included
    reply: str

    @property
    def requests(self):
        """Those of agents' loops."""
        return [request for request in self.all_requests if request.tool_names]

    @property
    def request_text(self):
        """Every byte of every request, for tests of absence."""
        return "\n".join(json.dumps(request.body, ensure_ascii=False) for request in self.all_requests)

    @property
    def user_text(self):
        """This turn's user message, as sent."""
        return self.requests[0].texts("user")[-1]

    @property
    def block(self):
        """What we added to it."""
        return "\n".join(_BLOCK.findall(self.user_text))

    @property
    def tool_results(self):
        """Of this turn, parsed where they are JSON."""
        return results_in(self.requests[-1])


def results_in(request):
    roles = [message["role"] for message in request.messages]
    count = roles[::-1][: roles[::-1].index("user")].count("tool")
    return [_parsed(text) for text in request.texts("tool")[-count:]] if count else []


def _parsed(text):
    try:
        return json.JSONDecoder().raw_decode(text)[0]
    except ValueError:
        return text
