"""Follows each turn for the output budget and for ``/goal``."""

import time
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.host import agent_loop, goal_ledger, hermes
from hermes_memory_os.host.bridges.context import context_again
from hermes_memory_os.host.time_limit import in_time
from hermes_memory_os.transcripts.messages import text_of

_CHARS_PER_TOKEN = 4


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", in_time(_begin_turn))
    ctx.register_hook("post_api_request", in_time(_count_request))
    ctx.register_hook("subagent_start", _begin_subagent)


def _begin_turn(
    task_id: str = "",
    session_id: str = "",
    user_message: Any = "",
    conversation_history: Sequence[Mapping[str, Any]] = (),
    **_: Any,
) -> None:
    if turn := agent_loop.current.get():
        turn.task_id = task_id
        turn.retellers.append(partial(context_again, task_id))
        turn.history_chars = sum(len(text_of(message.get("content"))) for message in conversation_history)
    goal_ledger.begin_turn(session_id, text_of(user_message))
    attempt("cleaning up saved tool results", lambda: _clean_up(hermes.home(), time.gmtime().tm_yday))


@cache
def _clean_up(home: Path, _day: int) -> None:
    """Once a day, since saving a result is the only other occasion."""
    core = hermes.core()
    from hermes_memory_os.harness import results
    from hermes_memory_os.harness.settings import OutputSettings

    results.clean_up(home, core.config.section(OutputSettings))


def _count_request(
    session_id: str = "",
    usage: Mapping[str, Any] | None = None,
    assistant_content_chars: int = 0,
    assistant_tool_call_count: int = 0,
    **_: Any,
) -> None:
    tokens = (usage or {}).get("total_tokens") or _estimate(assistant_content_chars)
    goal_ledger.count(session_id, int(tokens), assistant_tool_call_count)


def _estimate(reply_chars: int) -> int:
    """Some relays report no usage, and a budget must still run out."""
    if not (turn := agent_loop.current.get()):
        return reply_chars // _CHARS_PER_TOKEN
    fixed = len(turn.system_prompt) + len(str(getattr(turn.agent, "tools", "")))
    return (fixed + turn.history_chars + turn.result_chars + reply_chars) // _CHARS_PER_TOKEN


def _begin_subagent(parent_session_id: str = "", child_session_id: str = "", **_: Any) -> None:
    goal_ledger.link(parent_session_id, child_session_id)
