"""Whose each of the overlay's namespaces, folders and banks is. Where that is not clear, the answer is None."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import room_namespace
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.base.scope import OWNER, SHARED, Scope
from hermes_memory_os.kernel.core import Core

_NAMESPACE = re.compile(
    r"(?:agent:[^:]+:)?(?P<platform>[a-z][a-z0-9_]*):(?:(?P<kind>dm|group|supergroup|channel):)?(?P<id>.+)"
)
_THREAD = re.compile(r":[\d.]+$")
# Discord's ids, which are numbers too, are longer.
_TELEGRAM_ID = re.compile(r"-?\d{1,14}")
_STAND_INS = ("none", "null", "default", "unknown", "global", "cli", "local")


class Owners:
    def __init__(self, core: Core, names: Iterable[str | None], chosen: Mapping[str, str]) -> None:
        """`chosen` holds the owner's own decisions, from a name to a namespace of ours or "" for review."""
        self._roster, self._chosen = roster.refresh(core), chosen
        terminal = str(lookup(core.config.hermes, "memory_graph", "default_terminal_user") or "").strip()
        # The overlay kept what was said at the machine in this account's namespace.
        self.terminal_account = f"telegram:{terminal}" if _TELEGRAM_ID.fullmatch(terminal) else ""
        self._terminal = terminal and f"telegram:{terminal}"
        self.asked: dict[str, str | None] = {}
        self._elsewhere: defaultdict[str, set[str]] = defaultdict(set)
        for name in (*filter(None, names), *self._roster.accounts):
            found = _NAMESPACE.fullmatch(name)
            if found and found["platform"] != "telegram" and (namespace := self._literally(found)):
                self._elsewhere[_id_of(found)].add(namespace)

    def of_namespace(self, name: str | None) -> str | None:
        if name is None:
            return None
        if not name:
            return self._decide(SHARED, SHARED)
        found = _NAMESPACE.fullmatch(name)
        if found and found["platform"] == "telegram" and not found["kind"]:
            # The overlay's write pipeline put "telegram:" before the chat id of every platform.
            return self._decide(name, self._by_id(found["id"]))
        return self._decide(name, found and self._literally(found))

    def of_id(self, name: str, identifier: str, platform: str = "") -> str | None:
        """For a folder or bank called `name`, which holds only an id."""
        if platform:
            found = _NAMESPACE.fullmatch(f"{platform}:dm:{identifier}")
            return self._decide(name, found and self._literally(found))
        return self._decide(name, self._by_id(identifier))

    def known_ids(self) -> list[str]:
        """Those that the overlay or the roster has on platforms other than Telegram."""
        return [identifier for identifier, namespaces in self._elsewhere.items() if namespaces]

    def is_chosen(self, name: str) -> bool:
        return name in self._chosen

    def unused_choices(self) -> list[str]:
        return sorted(self._chosen.keys() - self.asked.keys())

    def _decide(self, name: str, namespace: str | None) -> str | None:
        self.asked[name] = self._chosen.get(name, namespace) or None
        return self.asked[name]

    def _by_id(self, identifier: str) -> str | None:
        if f"telegram:{identifier}" == self._terminal:
            return OWNER
        others = self._elsewhere[identifier]
        if not _TELEGRAM_ID.fullmatch(identifier):
            return next(iter(others)) if len(others) == 1 else None
        if identifier.startswith("-"):
            return room_namespace(f"telegram:{identifier}")
        # A number that is an account on another platform too may be either person's.
        own = self._roster.person(f"telegram:{identifier}")
        return own if others <= {own} else None

    def _literally(self, found: re.Match[str]) -> str | None:
        with suppress(MemoryOSError):
            account = Scope.direct(found["platform"], _id_of(found)).account
            if found["kind"] not in (None, "dm"):
                return room_namespace(account)
            if found["id"].lower() not in _STAND_INS:
                return OWNER if account == self._terminal else self._roster.person(account)
        return None


def _id_of(found: re.Match[str]) -> str:
    """A room's topics share its memory. A Matrix id has a colon of its own, before the server's name."""
    return _THREAD.sub("", found["id"]) if found["kind"] else found["id"]
