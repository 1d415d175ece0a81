"""Hermes has no hook for a compaction, and one within a turn drops what the turn was told."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.host import goal_ledger, hermes
from hermes_memory_os.host.identity import holding
from hermes_memory_os.host.turn import turn_in_context
from hermes_memory_os.host.turn_start import context_again
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, wrap_on_each_request
from hermes_memory_os.host.wraps.dropped_context import with_text
from hermes_memory_os.transcripts.messages import text_of, with_real_tools

compacting: ContextVar[str] = ContextVar("memory_os_compacting_session", default="")


def _wording() -> Any:
    hermes.core()  # which loads the product on one thread
    from hermes_memory_os.harness import compaction

    return compaction


def _as_text(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [
        with_real_tools({**old, "content": text_of(old.get("api_content") or old.get("content"))}) for old in messages
    ]


def _note_compaction(call: Call) -> Any:
    agent, messages = call["agent"], call["messages"]
    session_id = agent.session_id
    with holding(compacting, session_id):
        outcome = call.proceed()
    turn = turn_in_context()
    if turn and turn.turn_id and turn.agent is agent and outcome[0] is not messages:
        turn.compacted, turn.result_chars = True, 0
        turn.context.clear()  # or it would be said twice
    if agent.session_id != session_id:
        goal_ledger.follow_compaction(session_id, agent.session_id)
    return outcome


def _restore_context(call: Call) -> Any:
    messages = call.proceed()
    turn = turn_in_context()
    users = [place for place, message in enumerate(messages) if message.get("role") == "user"]
    if not turn or not users:
        return messages
    if turn.compacted:
        # Worked out from what is really about to be sent, so that what survived is not repeated.
        text = attempt("recall after a compaction", partial(context_again, turn, _as_text(messages)))
        turn.restored = text if isinstance(text, str) else ""
        turn.compacted, turn.restored_at = False, len(users) - 1
    if not turn.restored:
        return messages
    # The same message in each later request, which keeps the cached prefix.
    return with_text(messages, users[min(turn.restored_at, len(users) - 1)], turn.restored)


def _carry_corrections(call: Call) -> Any:
    before, after = call["messages"], call.proceed()
    wording = _wording()
    new = [
        place
        for place, message in enumerate(after)
        if wording.PREFIX in text_of(message.get("content"))
        and all(message["content"] != old.get("content") for old in before)
    ]
    if not new or not (carried := wording.carried_corrections(_as_text(_with_tool_calls(before)))):
        return after

    def amend(text: str) -> str:
        return text.replace(wording.PREFIX, f"{wording.PREFIX}\n{carried}", 1)

    summary = after[new[-1]]
    content = summary["content"]
    if isinstance(content, list):  # merged into a message that has an image
        content = [{**part, "text": amend(part["text"])} if "text" in part else part for part in content]
    else:
        content = amend(content)
    return [*after[: new[-1]], {**summary, "content": content}, *after[new[-1] + 1 :]]


def _with_tool_calls(messages: list[Any]) -> list[Any]:
    """Until Hermes 0.17, a gateway strips them before it compacts, and a correction is a tool call."""
    if not compacting.get() or any(message.get("role") == "tool" for message in messages):
        return messages
    return [*goal_ledger.sessions().get_messages_as_conversation(compacting.get()), *messages]


def _use_our_prefix(call: Call) -> Any:
    return _wording().with_prefix(call.receiver._strip_summary_prefix(call["summary"]))


def _strip_our_prefix(call: Call) -> Any:
    return _wording().body_of(call.proceed())


def _know_the_overlays_prefix(call: Call) -> Any:
    return call.proceed() or text_of(call["content"]).lstrip().startswith(_wording().OVERLAY_TAG)


def _on_compressor(method: str, parameter: str, around: Callable[[Call], Any], purpose: str) -> Wrap:
    return Wrap(
        name="compaction",
        purpose=purpose,
        module="agent.context_compressor",
        attribute=f"ContextCompressor.{method}",
        parameters=(parameter,),
        around=around,
    )


WRAPS = (
    Wrap(
        name="compaction",
        purpose="Notices a compaction within a turn, and takes a goal along to the new session.",
        module="agent.conversation_compression",
        attribute="compress_context",
        parameters=("agent", "messages"),
        around=_note_compaction,
    ),
    wrap_on_each_request(
        name="compaction",
        purpose="Puts rules, facts and mandatory skills back into the requests that follow it.",
        around=_restore_context,
    ),
    _on_compressor("compress", "messages", _carry_corrections, "Lists the corrected facts in the summary."),
    _on_compressor("_with_summary_prefix", "summary", _use_our_prefix, "Starts a summary by saying that rules bind."),
    _on_compressor("_strip_summary_prefix", "summary", _strip_our_prefix, "Keeps that out of the next summary."),
    _on_compressor(
        "_is_context_summary_content", "content", _know_the_overlays_prefix, "Recognises hermes-patches' summaries."
    ),
)
