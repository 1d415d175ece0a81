"""Hermes has no hook for a compaction, and one within a turn drops what the turn was told."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from hermes_memory_os.host import agent_loop, goal_ledger, hermes
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.identity import holding
from hermes_memory_os.host.messages import text_of
from hermes_memory_os.host.wrapping import Wrap
from hermes_memory_os.host.wraps.dropped_context import with_text

_compacting: ContextVar[str] = ContextVar("memory_os_compacting_session", default="")


def _wording() -> Any:
    hermes.core()  # which loads the product on one thread
    from hermes_memory_os.harness import compaction

    return compaction


def _as_text(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{**old, "content": text_of(old.get("api_content") or old.get("content"))} for old in messages]


def _note_compaction(original: Any) -> Any:
    def compress_context(agent: Any, messages: Any, *arguments: Any, **keywords: Any) -> Any:
        session_id = agent.session_id
        with holding(_compacting, session_id):
            outcome = original(agent, messages, *arguments, **keywords)
        if agent.session_id != session_id:
            attempt("moving a goal", lambda: goal_ledger.follow_compaction(session_id, agent.session_id))
        if (turn := agent_loop.current.get()) and turn.task_id and turn.agent is agent and outcome[0] is not messages:
            turn.compacted, turn.result_chars = True, 0
            turn.context.clear()  # or it would be said twice
        return outcome

    return compress_context


def _restore_context(original: Any) -> Any:
    def sanitize(*arguments: Any, **keywords: Any) -> Any:
        messages = original(*arguments, **keywords)
        turn = agent_loop.current.get()
        users = [place for place, message in enumerate(messages) if message.get("role") == "user"]
        if not turn or not users:
            return messages
        if turn.compacted:
            # Worked out from what is really about to be sent, so that what survived is not repeated.
            texts = [attempt("recall after a compaction", partial(tell, _as_text(messages))) for tell in turn.retellers]
            turn.restored = "\n\n".join(text for text in texts if text and isinstance(text, str))
            turn.compacted, turn.restored_at = False, len(users) - 1
        if not turn.restored:
            return messages
        # The same message in each later request, which keeps the cached prefix.
        return with_text(messages, users[min(turn.restored_at, len(users) - 1)], turn.restored)

    return sanitize


def _carry_corrections(original: Any) -> Any:
    def compress(self: Any, messages: Any, *arguments: Any, **keywords: Any) -> Any:
        compacted = original(self, messages, *arguments, **keywords)
        amended = attempt("carrying corrections", lambda: _amend_summary(messages, compacted))
        return amended if isinstance(amended, list) else compacted

    return compress


def _amend_summary(before: list[Any], after: list[Any]) -> list[Any] | None:
    wording = _wording()
    new = [
        place
        for place, message in enumerate(after)
        if wording.PREFIX in text_of(message.get("content"))
        and all(message["content"] != old.get("content") for old in before)
    ]
    if not new or not (carried := wording.carried_corrections(_as_text(_with_tool_calls(before)))):
        return None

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
    """On 0.16 a gateway strips them before it compacts, and a correction is a tool call."""
    if not _compacting.get() or any(message.get("role") == "tool" for message in messages):
        return messages
    return [*goal_ledger.sessions().get_messages_as_conversation(_compacting.get()), *messages]


def _use_our_prefix(original: Any) -> Any:
    def with_summary_prefix(cls: Any, summary: str) -> Any:
        ours = attempt("a summary's prefix", lambda: _wording().with_prefix(cls._strip_summary_prefix(summary)))
        return ours if isinstance(ours, str) else original(cls, summary)

    return with_summary_prefix


def _strip_our_prefix(original: Any) -> Any:
    def strip_summary_prefix(summary: str) -> Any:
        body = attempt("a summary's prefix", lambda: _wording().body_of(original(summary)))
        return body if isinstance(body, str) else original(summary)

    return strip_summary_prefix


def _know_the_overlays_prefix(original: Any) -> Any:
    def is_summary(*arguments: Any, **keywords: Any) -> bool:
        content = keywords["content"] if "content" in keywords else arguments[-1]  # after `cls`, from Hermes 0.20
        ours = attempt("a summary's prefix", lambda: text_of(content).lstrip().startswith(_wording().OVERLAY_TAG))
        return ours is True or bool(original(*arguments, **keywords))

    return is_summary


def _on_compressor(method: str, parameter: str, build: Callable[[Any], Any], purpose: str) -> Wrap:
    return Wrap(
        name="compaction",
        purpose=purpose,
        module="agent.context_compressor",
        attribute=f"ContextCompressor.{method}",
        parameters=(parameter,),
        build=build,
    )


WRAPS = (
    Wrap(
        name="compaction",
        purpose="Notices a compaction within a turn, and takes a goal along to the new session.",
        module="agent.conversation_compression",
        attribute="compress_context",
        parameters=("agent", "messages"),
        build=_note_compaction,
    ),
    Wrap(
        name="compaction",
        purpose="Puts rules, facts and mandatory skills back into the requests that follow it.",
        module="agent.agent_runtime_helpers",
        attribute="sanitize_api_messages",
        parameters=("messages",),
        build=_restore_context,
    ),
    _on_compressor("compress", "messages", _carry_corrections, "Lists the corrected facts in the summary."),
    _on_compressor("_with_summary_prefix", "summary", _use_our_prefix, "Starts a summary by saying that rules bind."),
    _on_compressor("_strip_summary_prefix", "summary", _strip_our_prefix, "Keeps that out of the next summary."),
    _on_compressor(
        "_is_context_summary_content", "content", _know_the_overlays_prefix, "Recognises hermes-patches' summaries."
    ),
)
