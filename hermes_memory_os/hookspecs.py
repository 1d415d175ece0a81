"""Every point at which a feature takes part. `dispatch` makes the calls, and holds an extension to these types.

Wherever a hook has `core`, an extension may take `system` in its place: the profile's `MemoryOS`.
"""

from collections.abc import Sequence

import pluggy

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.runner import JobKind
from hermes_memory_os.kernel.tools import ChatCommand, Tool
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt, Quotation, Recording
from hermes_memory_os.kernel.verdicts import Channel, Enforcement, ToolCall, Verdict
from hermes_memory_os.kernel.writes import Held, Write
from hermes_memory_os.search.embedder import Embedder
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace

PROJECT = "hermes_memory_os"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

# mypy: disable-error-code="empty-body"

# A turn, in the order of the calls.


@hookspec
def profile_opened(core: Core) -> None:
    """Hermes has begun to serve this profile, and no caller has been identified yet."""


@hookspec
def turn_started(core: Core, scope: Scope, prompt: Prompt) -> None:
    """A turn has begun. Called once, before any feature is asked for context."""


@hookspec
def turn_context(core: Core, scope: Scope, prompt: Prompt) -> str | None:
    """Text to add to this turn's user message. Asked again, with the new history, after a compaction in the turn."""


@hookspec
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    """Judge any tool call before it runs. The strictest verdict wins, and an exception blocks the call."""


@hookspec(firstresult=True)
def enforce_verdict(core: Core, scope: Scope, call: ToolCall, verdict: Verdict, channel: Channel) -> Enforcement | None:
    """Decide what becomes of a call that was not simply allowed. It may wait for the person's answer."""


@hookspec
def before_write(core: Core, scope: Scope, write: Write, prompt: Prompt | None) -> Write | Held | None:
    """Amend a tool's change to the graph, or hold it back. Each feature sees it as the one before left it.

    `prompt` began the turn whose model is writing. It is None for a person's command or a program.
    """


@hookspec
def subagent_started(core: Core, parent_turn: str, conversation: str) -> None:
    """A turn has started a subagent, whose own turn will have this conversation."""


@hookspec
def after_tool_call(core: Core, scope: Scope, call: ToolCall, result: str, ran: bool) -> None:
    """A tool has run or was refused. `result` is what the model reads."""


@hookspec
def before_reply(core: Core, scope: Scope, turn: FinishedTurn) -> Sequence[str]:
    """Lines to add to the reply. The person is waiting, and `turn` has no messages yet. Skipped after an interrupt."""


@hookspec
def after_turn(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    """The reply is ready. Hermes may exit right after this, so put any work into the job table."""


@hookspec
def limit_recording(core: Core, scope: Scope, turn: FinishedTurn) -> Recording | None:
    """Keep this turn out of the evidence, or mark its reply. The strictest answer wins, and an exception skips it."""


@hookspec
def conversation_ended(core: Core, scope: Scope) -> None:
    """The person has left a conversation for a new one, or Hermes has closed it. Not called when Hermes exits."""


# A change, in a turn or outside one.


@hookspec
def graph_changed(core: Core, namespace: str) -> None:
    """A change to this namespace's facts has been saved. The writer waits for this, and an exception undoes nothing."""


# What a feature offers and stores.


@hookspec
def settings() -> Sequence[type[Section]]:
    """The sections of ``memory_os:`` that this feature reads."""


@hookspec
def tools() -> Sequence[Tool]:
    """Tools for the model."""


@hookspec
def chat_commands() -> Sequence[ChatCommand]:
    """Subcommands of ``/mem``."""


@hookspec
def job_kinds() -> Sequence[JobKind]:
    """The kinds of durable job that this feature can run."""


@hookspec
def search_sources(core: Core, scope: Scope, query: str, limit: int, with_outside: bool) -> Sequence[Quotation]:
    """Evidence for ``memory_graph_search``, best first. One that is `outside` is shown only `with_outside`."""


@hookspec(firstresult=True)
def embedder(core: Core, provider: str) -> Embedder | None:
    """The model for ``memory_os.embeddings.provider``, or None if this feature does not know that provider."""


@hookspec
def health_checks(core: Core) -> Sequence[Check]:
    """What ``doctor`` exercises."""


@hookspec
def claims() -> Sequence[Claim]:
    """The tables and files that this feature stores, and how to erase, export and merge them."""


@hookspec
def forget(core: Core, scope: Scope, erasure: Erasure) -> Sequence[Trace]:
    """Erase a text from what this feature stores, or under `erasure.preview` only count where it is.

    Put what a person would miss in a trace's `texts`, for the preview. The files in a namespace's own folder, and
    waiting jobs, are seen to without this. It is called once more when the facts are gone, so it must be safe to
    repeat.
    """
