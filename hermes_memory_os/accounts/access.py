"""From a scope to its namespace and rights. Nothing here needs the database."""

from dataclasses import replace
from typing import Literal

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.roster import Profile
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import OWNER, Access, Scope, client_author, job_namespace


def access_of(profile: Profile, scope: Scope) -> Access:
    """Raises ``no_identity`` for a caller that has no memory."""
    if not (namespace := namespace_of(profile, scope)):
        raise MemoryOSError(
            "no_identity",
            "Memory is not available here, because this run belongs to no known person or room. Nothing was read or "
            "changed. Go on without it.",
            "这次运行不属于任何已知的人或群，因此无法使用记忆。未读取或更改任何内容。",
        )
    in_room = namespace.startswith("room:")
    access = Access(
        namespace=namespace,
        author=OWNER if scope.audience == "owner" or scope.by_owner else scope.account,
        reads_shared=not in_room or namespace in roster.current(profile.home).trusted,
        writes_shared=namespace == OWNER,
    )
    if scope.client:
        return replace(access, author=client_author(scope.client))
    if scope.job:
        return replace(access, namespace=job_namespace(scope.job, namespace), job=scope.job, writes_shared=False)
    return access


def namespace_of(profile: Profile, scope: Scope) -> str:
    """The person's or room's namespace that the run works for; "" if there is none."""
    if scope.audience != "room":
        return person_of(profile, scope)
    room = f"{scope.platform}:{scope.chat}"
    # Anyone else who turns up in one of the owner's rooms finds an ordinary room.
    person = person_of(profile, scope)
    is_owner = person == OWNER if person else is_solo(profile)
    return OWNER if is_owner and room in profile.config.section(PeopleSettings).own_rooms else room_namespace(room)


def room_namespace(room: str) -> str:
    return f"room:{room}"


def person_of(profile: Profile, scope: Scope) -> str:
    """The namespace of the person who speaks, also in a room; "" if nobody is known."""
    if scope.audience == "owner" or scope.by_owner:
        return OWNER
    return roster.current(profile.home).person(scope.account) if scope.account else ""


def is_solo(profile: Profile) -> bool:
    """A profile is solo until its config, or a message from someone else, says otherwise."""
    known = roster.current(profile.home)
    if known.damaged or profile.config.section(PeopleSettings).mode == "team":
        return False
    return all(known.person(account) == OWNER for account in {*known.accounts, *profile.heard})


def is_owners_turn(profile: Profile, scope: Scope) -> bool:
    """Whether the owner reads this run's reply, and so can be told what needs repair."""
    return scope.run == "turn" and scope.audience != "nobody" and namespace_of(profile, scope) == OWNER


def is_as_stock(profile: Profile, scope: Scope) -> bool:
    """Whether the run sees all of Hermes' own data, as it would without this plugin: for a sole user, outside rooms.

    That includes webhooks and the like, which have a platform but no person. A run of unknown origin has neither.
    """
    attended = bool(scope.platform) if scope.audience == "nobody" else namespace_of(profile, scope) == OWNER
    return attended and is_solo(profile)


def has_owners_files(profile: Profile, scope: Scope) -> bool:
    """Whether the run gets the existing ``MEMORY.md``, and may open any file."""
    return namespace_of(profile, scope) == OWNER or is_as_stock(profile, scope)


def stand_in(profile: Profile, surface: Literal["api_server", "kanban"]) -> Scope:
    """Who a surface that names no user acts as."""
    mapped: str = OWNER if is_solo(profile) else getattr(profile.config.section(PeopleSettings), surface)
    if mapped == OWNER:
        return Scope.owner()
    return scope_of_account(mapped) if mapped else Scope(audience="nobody", platform=surface)


def scope_of_account(account: str) -> Scope:
    """Raises ``bad_account`` unless the text is ``<platform>:<id>``."""
    platform, _, identifier = account.strip().partition(":")
    try:
        return Scope.direct(platform, identifier)
    except MemoryOSError:
        raise MemoryOSError(
            "bad_account",
            f"{account!r} is not of the form <platform>:<id>, such as telegram:41001. Nothing was changed. "
            "/mem whoami shows the id of an account or a room.",
            f"{account!r} 不是 <平台>:<ID> 的形式（如 telegram:41001）。未做任何更改。"
            "/mem whoami 可显示账号或群的 ID。",
        ) from None
