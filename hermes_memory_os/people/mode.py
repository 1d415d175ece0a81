"""Notes who has written, which may end solo mode."""

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import news
from hermes_memory_os.text.quoting import clip, one_line


def hear(core: Core, scope: Scope) -> None:
    """An authorised person has written. Needs no database, so that solo mode always ends before their turn."""
    if not scope.account:
        return
    was_solo = is_solo(core)
    core.heard.add(scope.account)
    if was_solo and not is_solo(core):
        news.note_newcomer(core, scope.account)


def register(core: Core, scope: Scope, name: str) -> None:
    """Keep what is known of the speaker, and bring the roster's copy up to date."""
    known = roster.refresh(core).accounts.get(scope.account)
    name = clip(one_line(name.encode(errors="replace").decode()), 80)
    chat = scope.chat if scope.audience == "direct" and not scope.in_workspace else ""
    is_up_to_date = known and name in ("", known.name) and chat in ("", known.chat)
    if scope.account and not is_up_to_date:
        roster.change(core, lambda connection: roster.enrol(connection, scope.account, name=name, chat=chat))
