from functools import partial

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import forgetting, health, pauses, pipeline, reply_notices, stale_shares, tables
from hermes_memory_os.capture.guard import graph_tools, hermes_tools
from hermes_memory_os.capture.guard.conversations import Conversations
from hermes_memory_os.capture.guard.rate_limit import WriteRate
from hermes_memory_os.capture.mirror import syncing
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.capture.settings import CaptureSettings, LimitSettings
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.known_secrets import KnownSecrets
from hermes_memory_os.kernel.runner import JobKind
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt, Recording
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.kernel.writes import Held, Write
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace


@hookimpl
def settings() -> list[type[Section]]:
    return [CaptureSettings, LimitSettings]


@hookimpl
def turn_started(core: Core, scope: Scope, prompt: Prompt) -> None:
    if scope.audience != "nobody" and prompt.conversation:
        core.service(Conversations).begin(scope, prompt)
        core.service(KnownSecrets).hear(core.access(scope).namespace, prompt)
        syncing.follow_notes(core, scope)


@hookimpl
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    refusal = hermes_tools.refusal_of(core, scope, call)
    return Verdict("block", refusal, ("memory-review",)) if refusal else None


@hookimpl
def before_write(core: Core, scope: Scope, write: Write, prompt: Prompt | None) -> Write | Held:
    ruling = graph_tools.before_write(core, scope, write, prompt)
    if prompt is not None and isinstance(ruling, Write):
        core.service(WriteRate).count(core.access(scope).namespace)
    return ruling


@hookimpl
def subagent_started(core: Core, parent_turn: str, conversation: str) -> None:
    core.service(Conversations).adopt(conversation, parent_turn)


@hookimpl
def after_tool_call(core: Core, scope: Scope, call: ToolCall, result: str) -> None:
    if scope.audience != "nobody":
        conversations = core.service(Conversations)
        conversations.note_result(conversations.get(call.conversation), call.name, result)
        reply_notices.note_attempt(core, scope, call, result)
    if call.name == "memory":
        hermes_tools.follow_call(core, scope, call)


@hookimpl
def graph_changed(core: Core, namespace: str) -> None:
    syncing.follow_graph(core, namespace)


@hookimpl
def before_reply(core: Core, scope: Scope, turn: FinishedTurn) -> list[str]:
    lines = reply_notices.lines_for_reply(core, scope, turn.prompt)
    return lines + stale_shares.hints(core, scope, core.config.language(turn.prompt.said))


@hookimpl
def after_turn(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    conversations = core.service(Conversations)
    conversations.store(scope, conversations.begin(scope, turn.prompt))
    try:
        reply_notices.submit(core, scope, turn.prompt)  # for a turn that was interrupted
    except MemoryOSError as error:
        if error.code != "paused":
            raise


@hookimpl
def limit_recording(core: Core, scope: Scope, turn: FinishedTurn) -> Recording | None:
    conversations = core.service(Conversations)
    conversation = conversations.begin(scope, turn.prompt)
    if pauses.is_paused(core, scope):
        conversation.said.clear()  # or a fact that is saved after the pause could quote it
        return "skip"
    return "outside" if conversations.sources(scope, conversation) else None


@hookimpl
def job_kinds() -> list[JobKind]:
    return [pipeline.CAPTURE]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [Check("capture", partial(health.check_capture, core)), Check("review", partial(health.check_review, core))]


@hookimpl
def claims() -> list[Claim]:
    return [
        Claim(tables=[tables.proposals], before_merge=proposals.follow_merge, before_erase=proposals.drop_shares),
        Claim(tables=[tables.shadow_log, tables.marks, tables.pauses], before_merge=pauses.follow_merge),
    ]


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    return forgetting.forget(core, erasure)
