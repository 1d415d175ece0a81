"""No hook can change the history that a request holds, or what a compaction gives its model to summarise."""

from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.turn import turn_in_context
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, wrap_on_each_request
from hermes_memory_os.host.wraps.compaction import compacting
from hermes_memory_os.transcripts import forgotten_lines


def _leave_out_of_request(call: Call) -> Any:
    turn = turn_in_context()
    if turn is None or not (marks := forgotten_lines.marks_for(hermes.home(), turn.agent.session_id)):
        return call.proceed()
    return call.proceed(messages=forgotten_lines.without_forgotten(call["messages"], marks, turn.message))


def _leave_out_of_summary(call: Call) -> Any:
    compressor, turn = call.receiver, turn_in_context()
    conversation = compacting.get() or getattr(compressor, "_session_id", "")  # which it has since Hermes 0.18
    if not (marks := forgotten_lines.marks_for(hermes.home(), conversation)):
        return call.proceed()
    if getattr(compressor, "_previous_summary", None):
        compressor._previous_summary = forgotten_lines.without_lines(compressor._previous_summary, marks)
    shown = forgotten_lines.without_forgotten(call["messages"], marks, turn.message if turn else "")
    compacted = call.proceed(messages=shown)
    return call["messages"] if compacted == shown else compacted  # by which Hermes knows that nothing was done


WRAPS = (
    wrap_on_each_request(
        name="forgotten",
        purpose="Leaves what was forgotten out of the requests of a conversation that is open or resumed.",
        around=_leave_out_of_request,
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
