"""Who speaks, who can read the answer, and what kind of run this is."""

import re
from dataclasses import dataclass
from typing import Literal

from hermes_memory_os.errors import MemoryOSError

OWNER = "owner"
SHARED = "shared"

Audience = Literal["owner", "direct", "room", "nobody"]
Run = Literal["turn", "subagent"]

# A platform holds no colon, so "<platform>:<id>" can be read in only one way.
_PLATFORM = re.compile(r"[a-z0-9][a-z0-9_.-]{0,39}")
_MAX_ID_CHARS = 200


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The caller of a store operation. Build one with `owner`, `direct` or `room`."""

    audience: Audience
    platform: str = ""
    speaker: str = ""
    chat: str = ""
    run: Run = "turn"

    @classmethod
    def owner(cls) -> "Scope":
        """The person at the machine."""
        return cls(audience="owner")

    @classmethod
    def direct(cls, platform: str, user_id: str) -> "Scope":
        """One person, in a chat that only they read."""
        return cls(audience="direct", platform=_platform(platform), speaker=_identifier("user id", user_id))

    @classmethod
    def room(cls, platform: str, chat_id: str, speaker: str = "") -> "Scope":
        """A chat that several people read. The speaker is credited, but their own memory stays out of it."""
        return cls(
            audience="room",
            platform=_platform(platform),
            chat=_identifier("chat id", chat_id),
            speaker=_identifier("speaker", speaker) if speaker else "",
        )

    @property
    def account(self) -> str:
        """The speaker as ``<platform>:<user id>``, or "" if no account is known."""
        return f"{self.platform}:{self.speaker}" if self.speaker else ""


NOBODY = Scope(audience="nobody")


@dataclass(frozen=True, kw_only=True)
class Access:
    """What a scope may do in the store."""

    namespace: str
    author: str
    reads_shared: bool = False
    writes_shared: bool = False

    @property
    def readable(self) -> tuple[str, ...]:
        """The caller's own namespace comes first."""
        return (self.namespace, SHARED) if self.reads_shared else (self.namespace,)


def _platform(name: str) -> str:
    platform = str(name).strip().lower()
    if not _PLATFORM.fullmatch(platform):
        raise MemoryOSError("bad_scope", f"{name!r} is not a platform. Use a name such as 'telegram'.")
    return platform


def _identifier(what: str, value: object) -> str:
    text = str(value).strip() if isinstance(value, str | int) else ""
    if not text or len(text) > _MAX_ID_CHARS or not text.isprintable():
        raise MemoryOSError("bad_scope", f"The {what} must be 1 to {_MAX_ID_CHARS} printable characters: {value!r}.")
    return text
