"""Puts a question to the person through Hermes' own approval prompt.

Hermes' ``approve`` directive is not used: 0.16 ignores it, and later versions grant it unasked under ``--yolo`` and
``-z``. Either way the call would run with nobody asked.
"""

from typing import Literal

from hermes_memory_os.host.hermes import resolve
from hermes_memory_os.scope import Scope

Answer = Literal["once", "conversation", "no", "nobody"]

_APPROVAL = "tools.approval"
# "Always" is not kept past the conversation: the place for that is the policy file.
_ANSWERS: dict[object, Answer] = {"once": "once", "session": "conversation", "always": "conversation"}


def ask(scope: Scope, what: str, why: str) -> Answer:
    """Waits for as long as Hermes' own approvals do. Silence is a no."""
    if scope.job or scope.run in ("cron", "review", "kanban"):
        return "nobody"
    # Not `get_current_session_key`, which falls back to the environment, where another chat's key may be.
    chat = resolve(_APPROVAL, "_approval_session_key").get()
    if notify := resolve(_APPROVAL, "_gateway_notify_cbs").get(chat):
        request = {"command": what, "description": why, "pattern_key": "memory-os", "allow_permanent": False}
        return _ANSWERS.get(resolve(_APPROVAL, "_await_gateway_decision")(chat, notify, request).get("choice"), "no")
    prompt = resolve("tools.terminal_tool", "_get_approval_callback")()
    # A subagent's prompt answers by itself.
    if prompt is None or scope.run != "turn":
        return "nobody"
    return _ANSWERS.get(prompt(what, why, allow_permanent=False), "no")
