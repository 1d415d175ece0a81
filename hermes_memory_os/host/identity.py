"""Builds each run's `Scope` from Hermes' own data. Whatever cannot be identified is `NOBODY`, never the owner."""

import os
from dataclasses import replace
from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.hermes import session_variable
from hermes_memory_os.host.recent import Recent
from hermes_memory_os.scope import NOBODY, Scope

LOCAL_SURFACES = frozenset({"cli", "tui", "desktop", "acp"})
# These can fill in the session variables like a chat, but no person stands behind them.
_UNATTENDED = frozenset({"cron", "curator", "api_server", "webhook", "msgraph_webhook", "homeassistant"})

# Tool handlers get only the task id on 0.16, and the session id can change in the middle of a turn.
_by_task: Recent[Scope] = Recent()
_by_turn: Recent[Scope] = Recent()
_subagents: Recent[Scope] = Recent()


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", _begin_turn)
    ctx.register_hook("subagent_start", _begin_subagent)


def scope_of_task(task_id: str | None) -> Scope:
    """The scope of the turn that is running this task."""
    return _by_task.get(task_id or "") or NOBODY


def scope_of_chat(platform: str, chat_type: str, chat_id: str, user_id: str) -> Scope:
    """Only a ``dm`` is private. Every other chat type, known or not, is a room."""
    if platform in _UNATTENDED:
        return NOBODY
    if chat_type == "dm":
        return Scope.direct(platform, user_id) if user_id else NOBODY
    return Scope.room(platform, chat_id, speaker=user_id) if chat_id else NOBODY


def scope_of_local_surface() -> Scope:
    """The owner, unless a chat started this process: a kanban worker, or `hermes` run from a chat's terminal tool."""
    started_from = session_variable("PLATFORM")
    foreign = os.environ.get("HERMES_KANBAN_TASK") or (started_from and started_from not in LOCAL_SURFACES)
    return NOBODY if foreign else Scope.owner()


def _begin_turn(
    task_id: str = "", turn_id: str = "", session_id: str = "", platform: str = "", sender_id: str = "", **_: Any
) -> None:
    found = attempt("identity", lambda: _identify(task_id, session_id, platform, str(sender_id or "")))
    scope = NOBODY if isinstance(found, MemoryOSError) else found
    _by_task.put(task_id, scope)
    _by_turn.put(turn_id, scope)


def _begin_subagent(
    parent_turn_id: str = "", child_session_id: str = "", child_subagent_id: str = "", **_: Any
) -> None:
    scope = replace(_by_turn.get(parent_turn_id) or NOBODY, run="subagent")
    _subagents.put(child_session_id, scope)
    # This becomes the child's task id, which outlasts a compaction.
    _subagents.put(child_subagent_id, scope)


def _identify(task_id: str, session_id: str, platform: str, sender_id: str) -> Scope:
    if inherited := _subagents.get(task_id) or _subagents.get(session_id):
        return inherited
    if platform in LOCAL_SURFACES:
        return scope_of_local_surface()
    # On 0.16 another chat's key leaks through the environment, so it counts only when its platform is this turn's.
    key = session_variable("KEY").split(":")
    if session_variable("PLATFORM") != platform or len(key) < 4 or key[2] != platform:
        return NOBODY
    # In a shared topic the session's user may be an earlier speaker; only `sender_id` is reliable.
    return scope_of_chat(platform, key[3], session_variable("CHAT_ID"), sender_id)
