"""A change to the graph as a value, so that it can be judged, kept for review, and applied later."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field, fields
from typing import Any, Literal

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.uri import Uri

# direct: a person's command, the console or a program. tool: the model, in a turn.
# capture: taken from the person's words by pattern. extraction: the same, by a model, and approved as a proposal.
# learned: by the background pass. notes: an entry of MEMORY.md or USER.md. mcp: by another agent.
Via = Literal["direct", "tool", "capture", "extraction", "learned", "notes", "import", "mcp"]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Provenance: where a version came from, beside the author and time that the version itself holds."""

    via: Via = "direct"
    platform: str = ""  # empty at the machine
    room: str = ""
    run: str = "turn"
    job: str = ""
    client: str = ""  # as an MCP client names itself
    conversation: str = ""
    turn: str = ""
    project: str = ""
    quote: str = ""  # the person's words that bear it out, with secrets masked
    outside: tuple[str, ...] = ()  # what the conversation had read by then
    proposal: int = 0
    approver: str = ""
    shared_from: str = ""  # in shared memory: the node of the person's own fact that this is a copy of
    secrets_kept: bool = False  # its secrets are a person's choice, though no command of theirs wrote this version

    @property
    def allows_secrets(self) -> bool:
        return self.via == "direct" or self.secrets_kept

    @classmethod
    def of(cls, scope: Scope, **known: Any) -> Origin:
        room = scope.chat if scope.audience == "room" else ""
        if scope.client:
            known |= {"via": "mcp", "client": scope.client}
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


Action = Literal["create", "update", "delete", "restore", "alias", "keyword", "purge"]


@dataclass(frozen=True)
class Write:
    action: Action
    uri: str  # for `create`, the parent
    text: str = ""  # the content, the alias or the keyword
    _: KW_ONLY
    title: str = ""
    # None keeps what the fact has.
    priority: int | None = None
    disclosure: str | None = None
    valid_until: str | None = None  # ISO 8601 with its offset; "" for no end
    labels: Mapping[str, Any] = field(default_factory=dict)  # those of a `Draft` to set
    memory_id: int = 0  # the version to purge
    keeps_children: bool = False  # a delete that leaves what is filed below the fact
    shared: bool = False
    origin: Origin | None = None
    remarks: Result = field(default_factory=dict)  # added to the tool's result

    @property
    def target(self) -> Uri:
        """The fact's URI, or the parent of one that will get a name when it is made."""
        return Uri.stored(self.uri).child(self.title)


@dataclass(frozen=True)
class Held:
    """The write is not made, and the tool answers with this."""

    result: Result
