"""Counts what each conversation's agent does, and keeps a goal's totals beside the goal in Hermes' own store."""

from __future__ import annotations

import json
import threading
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.recent import Recent
from hermes_memory_os.host import hermes
from hermes_memory_os.host.turn import turn_in_context

if TYPE_CHECKING:
    from hermes_memory_os.harness.goals import Progress, Work

GOALS = "hermes_cli.goals"
_CHARS_PER_TOKEN = 4
_CONTINUATION = "[Continuing toward your standing goal"


@dataclass
class _Tally:
    tokens: int = 0
    tool_calls: int = 0
    automatic: bool = False


_tallies: Recent[_Tally] = Recent()  # by session; a subagent's session shares its parent's
_lock = threading.Lock()


def begin_turn(session_id: str, message: str) -> None:
    with _lock:
        tally = _tallies.get_or_make(session_id, _Tally)
        tally.automatic = tally.automatic or _CONTINUATION in message


def estimate_tokens(reply_chars: int) -> int:
    """Of one request. Some relays report no usage, and a budget must still run out."""
    chars = reply_chars
    if turn := turn_in_context():
        chars += len(turn.system_prompt) + len(str(getattr(turn.agent, "tools", "")))
        chars += turn.history_chars + turn.result_chars
    return chars // _CHARS_PER_TOKEN


def count(session_id: str, tokens: int, tool_calls: int) -> None:
    with _lock:
        tally = _tallies.get_or_make(session_id, _Tally)
        tally.tokens += tokens
        tally.tool_calls += tool_calls


def link(session_id: str, successor: str) -> None:
    """From now on, count the work of `successor` for this session too."""
    with _lock:
        _tallies.put(successor, _tallies.get_or_make(session_id, _Tally))


def take_work(session_id: str) -> Work:
    """What was counted since the last call."""
    from hermes_memory_os.harness.goals import Work

    with _lock:
        tally = _tallies.get_or_make(session_id, _Tally)
        work = Work(tally.tokens, tally.tool_calls, tally.automatic)
        # In place, because a subagent in the background may still be adding to it.
        tally.tokens, tally.tool_calls, tally.automatic = 0, 0, False
    return work


def load(goal: Any) -> Progress:
    from hermes_memory_os.harness.goals import Progress

    return Progress(**json.loads(sessions().get_meta(_key(goal)) or "{}"))


def save(goal: Any, progress: Progress) -> None:
    sessions().set_meta(_key(goal), json.dumps(asdict(progress)))


def follow_compaction(session_id: str, successor: str) -> None:
    """A compaction may start a new session. Until Hermes 0.16, the goal is not taken along to it."""
    link(session_id, successor)
    load_goal = hermes.resolve(GOALS, "load_goal")
    if (goal := load_goal(session_id)) and goal.status in ("active", "paused") and not load_goal(successor):
        hermes.resolve(GOALS, "save_goal")(successor, goal)
        hermes.resolve(GOALS, "clear_goal")(session_id)


def sessions() -> Any:
    """Hermes' own database."""
    return hermes.resolve(GOALS, "_get_session_db")()


def _key(goal: Any) -> str:
    """By the moment that the goal was set, which stays the same when it moves to another session."""
    return f"memory-os:goal:{goal.created_at!r}"
