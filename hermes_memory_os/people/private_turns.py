"""Which of Hermes' conversations hold turns that were taken in private.

`/topic`, `/resume` and `hermes --resume` add turns to a conversation while its own chat still uses it. The marks are
empty files, so that they are made and obeyed while the database is down. They name nobody, and outlast a person.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hermes_memory_os.accounts.access import namespace_of
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core

FOLDER = "private-turns"
_MEMBER = "member"


def mark(core: Core, scope: Scope, session: str) -> None:
    """Call it before each turn. Raises if only this process knows of the mark."""
    if not (own := namespace_of(core, scope)) or own.startswith("room:"):
        return None
    path, spare = _paths(core, session, OWNER if own == OWNER else _MEMBER)
    with suppress(OSError):
        make_data_folder(core.home)
        return _touch(path)
    try:
        _touch(spare)
    except OSError as error:
        core.service(_unsaved).add(path)
        raise MemoryOSError(
            "file_error",
            f"Cannot write to {path.parent} ({error.strerror}), so this turn could not be kept from the chat that the "
            "conversation began in. Correct that, or send /new.",
            f"无法写入 {path.parent}（{error.strerror}），因此无法对这个对话原来的聊天隐藏本轮内容。"
            "请修复，或发送 /new。",
        ) from error


def closed_to(core: Core, scope: Scope, sessions: Iterable[str]) -> set[str]:
    """Those with turns that the caller must not see: for a room anyone's private ones, for a member the owner's."""
    others = (OWNER, _MEMBER) if scope.audience == "room" else (OWNER,)
    marks = ((session, path) for session in sessions for whose in others for path in _paths(core, session, whose))
    marked = {session for session, path in marks if path in core.service(_unsaved) or path.exists()}
    return marked if marked and namespace_of(core, scope) != OWNER else set()


def check(core: Core, scope: Scope, sessions: Iterable[str]) -> None:
    """`sessions` are a conversation and those that it was branched or compacted from, whose turns it has copied."""
    if not closed_to(core, scope, sessions):
        return
    # The owner has chosen to use their memory in front of whoever is in these.
    if f"{scope.platform}:{scope.chat}" not in core.config.section(PeopleSettings).own_rooms:
        raise MemoryOSError(
            "continued_in_private",
            "This conversation was continued elsewhere, in private, so it cannot go on here. Send /new, and then your "
            "message again.",
            "这个对话曾在别处私下继续，因此不能在这里接着进行。请发送 /new，然后重新发送你的消息。",
        )


def _unsaved(_core: Core) -> set[Path]:
    return set()


def _touch(path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch()


def _paths(core: Core, session: str, whose: str) -> tuple[Path, Path]:
    """The second is for when our folder cannot be written. It lies beside the file in which Hermes stores the turn."""
    name = f"{hashlib.sha256(session.encode()).hexdigest()[:32]}.{whose}"
    return data_folder(core.home) / FOLDER / name, core.home / f"memory-os-{FOLDER}" / name
