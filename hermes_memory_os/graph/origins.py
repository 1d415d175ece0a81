"""Provenance: where a version came from, beside the author and time that the version itself holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from hermes_memory_os.base.scope import Scope
    from hermes_memory_os.kernel.turns import Prompt

# The turn whose model is calling a tool. None when a person's command or a program calls it.
calling_turn: ContextVar[Prompt | None] = ContextVar("memory_os_calling_turn", default=None)

# direct: a person's command, the console or a program. tool: the model, in a turn.
# capture: taken from the person's words by pattern. extraction: the same, by a model.
Via = Literal["direct", "tool", "capture", "extraction", "import"]


@dataclass(frozen=True, kw_only=True)
class Origin:
    via: Via = "direct"
    platform: str = ""  # empty at the machine
    room: str = ""
    run: str = "turn"
    job: str = ""
    conversation: str = ""
    turn: str = ""
    quote: str = ""  # the person's words that bear it out, with secrets masked
    outside: tuple[str, ...] = ()  # what the conversation had read by then
    proposal: int = 0
    approver: str = ""
    secrets_kept: bool = False  # its secrets are a person's choice, though no command of theirs wrote this version

    @property
    def allows_secrets(self) -> bool:
        return self.via == "direct" or self.secrets_kept

    @classmethod
    def of(cls, scope: Scope, **known: Any) -> Origin:
        room = scope.chat if scope.audience == "room" else ""
        return cls(platform=scope.platform, room=room, run=scope.run, job=scope.job, **known)

    @classmethod
    def load(cls, stored: Mapping[str, Any] | None) -> Origin:
        known = {field.name: stored[field.name] for field in fields(cls) if stored and field.name in stored}
        known["outside"] = tuple(known.get("outside", ()))
        return cls(**known)

    def stored(self) -> dict[str, Any]:
        """Without the defaults, since every version holds one."""
        defaults = asdict(Origin())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}


def of_versions(connection: Connection, ids: Sequence[int]) -> dict[int, Origin]:
    """Pass only the ids of versions that the caller may read."""
    # Imported here, because `calling_turn` is needed before the store is.
    from sqlalchemy import select

    from hermes_memory_os.graph.tables import versions
    from hermes_memory_os.storage.schema import batches

    query = select(versions.c.id, versions.c.origin)
    rows = (row for some in batches(ids) for row in connection.execute(query.where(versions.c.id.in_(some))))
    return {row.id: Origin.load(row.origin) for row in rows}
