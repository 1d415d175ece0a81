"""Puts a question to the person through Hermes' own approval prompt.

Hermes' ``approve`` directive is not used. It is ignored until Hermes 0.16, and later granted unasked under
``--yolo`` and ``-z``. Either way the call would run with nobody asked.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from hermes_memory_os.base.scope import NOBODY, Scope
from hermes_memory_os.host.hermes import has, resolve

if TYPE_CHECKING:
    from hermes_memory_os.kernel.verdicts import Answer

_SESSION_KEY = "_approval_session_key"
_CHATS = "tools.approval", "_gateway_notify_cbs"
_ASK_IN_CHAT = "tools.approval", "_await_gateway_decision"
_PROMPT = "tools.terminal_tool", "_get_approval_callback"
_ASK_AT_PROMPT = "tools.approval", "prompt_dangerous_approval"
_SINGLE_QUERY = "tools.approval_context", "_is_single_query_approval_context"
# "Always" is not kept past the conversation: the place for that is the policy file.
_ANSWERS: dict[object, Answer] = {"once": "once", "session": "conversation", "always": "conversation"}


def ask(scope: Scope, what: str, why: str) -> Answer:
    """Waits for as long as Hermes' own approvals do. Silence is a no."""
    if _is_unattended(scope):
        return "nobody"
    # Not `get_current_session_key`, which falls back to the environment, where another chat's key may be.
    chat = resolve(*_session_key()).get()
    if notify := resolve(*_CHATS).get(chat):
        request = {"command": what, "description": why, "pattern_key": "memory-os", "allow_permanent": False}
        return _ANSWERS.get(resolve(*_ASK_IN_CHAT)(chat, notify, request).get("choice"), "no")
    prompt = resolve(*_PROMPT)()
    # A subagent's prompt answers by itself, and a run that we could not identify may be a subagent.
    if prompt is None or scope.run != "turn" or scope == NOBODY:
        return "nobody"
    return _ANSWERS.get(resolve(*_ASK_AT_PROMPT)(what, why, allow_permanent=False, approval_callback=prompt), "no")


def missing() -> list[str]:
    """What `ask` uses and this Hermes lacks."""
    used = (_session_key(), _CHATS, _ASK_IN_CHAT, _PROMPT, _ASK_AT_PROMPT)
    return [name for module, name in used if not has(module, name)]


def _is_unattended(scope: Scope) -> bool:
    """Hermes sets up a prompt for a webhook and for ``hermes chat -q`` too, but nobody sees it."""
    if scope.job or scope.run in ("cron", "review", "kanban") or scope.platform.endswith("webhook"):
        return True
    return has(*_SINGLE_QUERY) and bool(resolve(*_SINGLE_QUERY)())


def _session_key() -> tuple[str, str]:
    moved = has("tools.approval_context", _SESSION_KEY)
    return "tools.approval_context" if moved else "tools.approval", _SESSION_KEY
