"""No hook can change the history that a request holds, or what a compaction gives its model to summarise."""

from contextvars import ContextVar
from typing import Any

from hermes_memory_os.host import agent_loop, forgotten_lines, hermes
from hermes_memory_os.host.identity import holding
from hermes_memory_os.host.wrap import Call, Wrap

_compacting: ContextVar[str] = ContextVar("memory_os_conversation_to_summarise", default="")


def _leave_out_of_request(call: Call) -> Any:
    if (turn := agent_loop.current.get()) is None:
        return call.proceed()
    if not (marks := forgotten_lines.marks_for(hermes.home(), turn.agent.session_id)):
        return call.proceed()
    return call.proceed(messages=forgotten_lines.without_forgotten(call["messages"], marks, turn.prompt))


def _note_conversation(call: Call) -> Any:
    with holding(_compacting, call["agent"].session_id):
        return call.proceed()


def _leave_out_of_summary(call: Call) -> Any:
    if not (marks := forgotten_lines.marks_for(hermes.home(), _compacting.get())):
        return call.proceed()
    compressor, turn = call.receiver, agent_loop.current.get()
    if compressor._previous_summary:
        compressor._previous_summary = forgotten_lines.without_lines(compressor._previous_summary, marks)
    shown = forgotten_lines.without_forgotten(call["messages"], marks, turn.prompt if turn else "")
    compacted = call.proceed(messages=shown)
    return call["messages"] if compacted == shown else compacted  # by which Hermes knows that nothing was done


WRAPS = (
    Wrap(
        name="forgotten",
        purpose="Leaves what was forgotten out of the requests of a conversation that is open or resumed.",
        module="agent.agent_runtime_helpers",
        attribute="sanitize_api_messages",
        parameters=("messages",),
        around=_leave_out_of_request,
    ),
    Wrap(
        name="forgotten",
        purpose="Notes which conversation is being compacted.",
        module="agent.conversation_compression",
        attribute="compress_context",
        parameters=("agent",),
        around=_note_conversation,
    ),
    Wrap(
        name="forgotten",
        purpose="Leaves it out of what a compaction summarises and carries on.",
        module="agent.context_compressor",
        attribute="ContextCompressor.compress",
        parameters=("messages",),
        around=_leave_out_of_summary,
    ),
)
