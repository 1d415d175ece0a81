"""Tells the owner, once, that the first run has set the profile up. `hermes.core` is what starts that."""

from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.host import hermes, identity, notices
from hermes_memory_os.transcripts.messages import text_of


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", _before_turn)


def _before_turn(task_id: str = "", session_id: str = "", user_message: Any = "", **_: Any) -> None:
    scope = identity.scope_of_task(task_id)
    if scope.run == "turn" and scope.audience != "nobody":
        attempt("telling of the first run", lambda: _tell(scope, session_id, text_of(user_message)))


def _tell(scope: Scope, session_id: str, typed: str) -> None:
    core = hermes.core()
    from hermes_memory_os.accounts.access import namespace_of
    from hermes_memory_os.host.install import first_run

    if not first_run.has_news(core.home) or namespace_of(core, scope) != OWNER:
        return
    if news := first_run.take_news(core, hermes.language(typed)):
        notices.tell(session_id, [news])
