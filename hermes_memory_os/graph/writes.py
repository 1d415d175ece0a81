"""A change to the graph as a value, so that it can be judged, kept for review, and applied later."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Literal

from hermes_memory_os.graph import edits, undo, upkeep
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.origins import Origin
from hermes_memory_os.graph.versions import Draft, Version
from hermes_memory_os.kernel.core import features
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.uri import Uri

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
    memory_id: int = 0  # the version to purge
    shared: bool = False
    origin: Origin | None = None
    remarks: Result = field(default_factory=dict)  # added to the tool's result

    @property
    def target(self) -> Uri:
        """The fact's URI, or the parent of one that will get a name when it is made."""
        return Uri.stored(self.uri).child(self.title)

    def draft(self, previous: Version | None) -> Draft:
        kept = previous.draft if previous else Draft(self.text)
        if self.valid_until is not None:
            end = datetime.fromisoformat(self.valid_until) if self.valid_until else None
        else:
            # New text under an end date that has passed would never be recalled.
            end = None if previous and previous.expired and previous.content != self.text else kept.valid_until
        return Draft(
            self.text,
            kept.priority if self.priority is None else self.priority,
            kept.disclosure if self.disclosure is None else self.disclosure,
            end,
        )

    def save(self, change: Change, reason: str = "") -> edits.Saved:
        """`apply` for a create or an update."""
        if self.action == "create":
            return edits.create(change, Uri.stored(self.uri), self.title, self.draft(None), reason)
        return edits.update(change, Uri.stored(self.uri), self.draft, reason)

    def apply(self, change: Change, reason: str = "") -> str:
        """Returns the URI that it ended up at."""
        uri = Uri.stored(self.uri)
        match self.action:
            case "create" | "update":
                return self.save(change, reason).version.uri
            case "delete":
                edits.delete(change, uri, reason)
            case "restore":
                undo.undo(change, uri=uri, action="delete")
            case "alias":
                edits.alias(change, uri, Uri.stored(self.text))
            case "keyword":
                edits.add_keyword(change, uri, self.text)
            case "purge":
                upkeep.purge(change, self.memory_id)
        return self.uri


@dataclass(frozen=True)
class Held:
    """The write is not made, and the tool answers with this."""

    result: Result


def submit(graph: Graph, write: Write) -> Write | Held:
    for feature in reversed(features().hook.before_write.get_hookimpls()):
        given = {"core": graph.core, "scope": graph.scope, "write": write}
        ruling = feature.function(*(given[name] for name in feature.argnames))
        if isinstance(ruling, Held):
            return ruling
        write = ruling if isinstance(ruling, Write) else write
    return write


def save(graph: Graph, write: Write) -> edits.Saved:
    if write.action == "create":
        return graph.change(write.save, shared=write.shared, origin=write.origin)
    return graph.change_at(Uri.stored(write.uri), write.save, shared=write.shared, origin=write.origin)
