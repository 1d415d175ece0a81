"""Puts a question to the person through Hermes' own approval prompt.

Hermes' ``approve`` directive is not used: 0.16 ignores it, and later versions grant it unasked under ``--yolo`` and
``-z``. Either way the call would run with nobody asked.
"""

from typing import Any, Literal

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import agent_loop
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.hermes import has, resolve
from hermes_memory_os.scope import Scope

Answer = Literal["once", "conversation", "no", "nobody"]

_SESSION = "tools.approval", "_approval_session_key"
_CHATS = "tools.approval", "_gateway_notify_cbs"
_WAIT = "tools.approval", "_await_gateway_decision"
_PROMPT = "tools.terminal_tool", "_get_approval_callback"
# "Always" is not kept past the conversation: the place for that is the policy file.
_ANSWERS: dict[object, Answer] = {"once": "once", "session": "conversation", "always": "conversation"}


def ask(scope: Scope, what: str, why: str) -> Answer:
    """Waits for as long as Hermes' own approvals do. Silence is a no."""
    if scope.job or scope.run in ("cron", "review", "kanban"):
        return "nobody"
    # Not `get_current_session_key`, which falls back to the environment, where another chat's key may be.
    chat = resolve(*_SESSION).get()
    if notify := resolve(*_CHATS).get(chat):
        request = {"command": what, "description": why, "pattern_key": "memory-os", "allow_permanent": False}
        return _ANSWERS.get(resolve(*_WAIT)(chat, notify, request).get("choice"), "no")
    loop = agent_loop.current.get()
    prompt = terminal_prompt() or (loop.terminal_prompt if loop else None)
    # A subagent's prompt answers by itself.
    if prompt is None or scope.run != "turn":
        return "nobody"
    return _ANSWERS.get(prompt(what, why, allow_permanent=False), "no")


def terminal_prompt() -> Any:
    """This thread's, or None."""
    found = attempt("finding the approval prompt", lambda: resolve(*_PROMPT)())
    return None if isinstance(found, MemoryOSError) else found


def missing() -> list[str]:
    """What `ask` uses and this Hermes lacks."""
    return [name for module, name in (_SESSION, _CHATS, _WAIT, _PROMPT) if not has(module, name)]
