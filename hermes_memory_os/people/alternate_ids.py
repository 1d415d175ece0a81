"""On some platforms one account has several ids, and a message may come under any of them."""

import re
from collections.abc import Collection

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import links, mode


def apart(core: Core, scope: Scope, other_ids: Collection[str]) -> list[str]:
    """The speaker's other ids that are not yet the same person, as accounts. Needs no database."""
    known = roster.current(core.home)
    if scope.platform == "whatsapp":
        # Hermes gives bare numbers, and an id has one of several endings.
        named = {*known.accounts, *core.config.section(PeopleSettings).role_of}
        accounts = {name for name in named if _whatsapp_number(name) in other_ids}
    else:
        accounts = {f"{scope.platform}:{other}" for other in other_ids}
    return sorted(other for other in accounts if known.person(other) != known.person(scope.account))


def join(core: Core, scope: Scope, accounts: Collection[str]) -> None:
    """The memory keeps the name of the id that was known first."""
    mode.hear(core, scope)
    for other in accounts:
        if other in roster.current(core.home).accounts:
            links.link(core, scope.account, other)
        else:
            links.link(core, other, scope.account)


def _whatsapp_number(account: str) -> str:
    """Of ``whatsapp:15551234:7@s.whatsapp.net``, ``whatsapp:9876@lid`` or ``whatsapp:+15551234``; else ""."""
    found = re.match(r"whatsapp:\+?(\d+)", account)
    return found[1] if found else ""
