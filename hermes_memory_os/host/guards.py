"""The wraps that keep people apart. What one of them cannot guard is withheld."""

import json
from collections.abc import Callable
from typing import Any, NoReturn

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import DOCTOR, MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.base.tool_names import canonical
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.host.wrapping.wrap import Call, Guard, Wrap
from hermes_memory_os.transcripts import forgotten_messages

_NOTES = Words("MEMORY.md and USER.md", " MEMORY.md 和 USER.md")
_GUARD_OF_TOOL = {
    "memory": ("memory_files", _NOTES),
    "session_search": ("session_search", Words("past conversations", "历史对话")),
    "cronjob": ("cron_jobs", Words("cron jobs", "定时任务")),
}


def _raise(reason: MemoryOSError) -> NoReturn:
    raise reason


def as_tool_result(reason: MemoryOSError) -> str:
    return json.dumps({"success": False, **reason.as_result()})


def has_owners_files(scope: Scope) -> bool:
    """False if that cannot be told."""
    if scope.audience == "owner":
        return True
    from hermes_memory_os.accounts import access

    return attempt("identity", lambda: access.has_owners_files(hermes.core(), scope)) is True


def has_whole_store(scope: Scope) -> bool:
    """Whether Hermes' conversations and jobs are all this caller's. Raises if that cannot be told."""
    core = hermes.core()
    from hermes_memory_os.accounts import access

    return access.is_as_stock(core, scope)


def is_sole_user(scope: Scope) -> bool:
    """`has_whole_store`, but False if that cannot be told."""
    return attempt("identity", lambda: has_whole_store(scope)) is True


def may_search_everything(scope: Scope) -> bool:
    """Whether ``session_search`` has nothing to leave out: no other person's words, and none that were forgotten."""
    return is_sole_user(scope) and not forgotten_messages.any_profile_has_marks(hermes.home())


def guard(
    open_to: Callable[[Scope], bool] = has_owners_files,
    *,
    whose: Callable[[Call], Scope] = lambda _: identity.current(),
    withhold: Callable[[MemoryOSError], Any] = _raise,
) -> Guard:
    """For a wrap that withholds each call in which it fails. `withhold` says no in the target's own way."""

    def lets_through(call: Call) -> bool:
        scope = attempt("identity", lambda: whose(call))
        return open_to(identity.current() if isinstance(scope, MemoryOSError) else scope)

    return Guard(lets_through, withhold)


def is_up(name: str) -> bool:
    """A wrap that is turned off counts as broken: no setting opens one person's data to another."""
    return all(_holds(wrap) for wrap in installer.table() if wrap.name == name)


def _holds(wrap: Wrap) -> bool:
    status = installer.status(wrap)
    if status.stand_in and status.stand_in.failures and wrap.guard and wrap.guard.stays_down:
        return False
    return status.state in ("active", "not needed")


def refusal_of_tool(name: str, scope: Scope) -> str:
    """For one of Hermes' tools whose wrap is not working for this caller; otherwise ""."""
    if (tool := canonical(name)) not in _GUARD_OF_TOOL:
        return ""
    return str(attempt("checking a tool call", lambda: _check_tool(tool, scope)) or "")


def _check_tool(tool: str, scope: Scope) -> None:
    wrap, what = _GUARD_OF_TOOL[tool]
    if tool == "memory":
        is_open_to, refusal = has_owners_files, withheld
    elif tool == "session_search" and is_sole_user(scope):
        is_open_to, refusal = may_search_everything, withheld_as_forgotten
    else:  # it holds everyone's words
        is_open_to, refusal = is_sole_user, withheld_from_all
    if is_open_to(scope):
        return
    if not is_up(wrap):
        raise refusal(what, wrap)
    # The wraps go by the context. Since Hermes 0.20, hooks get a copy of it, so only the wrap `agents` can set it.
    if identity.current() != scope and not is_sole_user(scope):
        raise refusal(what, "agents")


def withheld_notes() -> dict[str, MemoryOSError]:
    """Why anyone but the owner goes without notes, for each wrap that is at fault."""
    return {wrap: withheld(_NOTES, wrap) for wrap in ("memory_files", "memory_provider") if not is_up(wrap)}


def withheld(what: Words, wrap: str) -> MemoryOSError:
    return _withheld(Words("Only the owner can", "只有所有者可以"), what, Words("keeps it private", "保护其隐私"), wrap)


def withheld_from_all(what: Words, wrap: str) -> MemoryOSError:
    """For what holds everyone's words, which the owner may not read either."""
    return _withheld(Words("Nobody can", "任何人都无法"), what, Words("keeps people apart there", "隔离各人内容"), wrap)


def withheld_as_forgotten(what: Words, wrap: str) -> MemoryOSError:
    return _withheld(Words("You cannot", "无法"), what, Words("leaves out what was forgotten", "排除已忘记内容"), wrap)


def _withheld(who: Words, what: Words, job: Words, wrap: str) -> MemoryOSError:
    return MemoryOSError(
        "withheld",
        f"{who.en} use {what.en} for now, because the part that {job.en} (wrap `{wrap}`) is not working. "
        f"Nothing was read or changed. The owner can run `{DOCTOR}`.",
        f"目前{who.zh}使用{what.zh}，因为{job.zh}的部分（`{wrap}`）没有生效。"
        f"未读取或更改任何内容。所有者可以运行 `{DOCTOR}`。",
    )
