"""The public interface."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from hermes_memory_os import dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.dispatch import all_tools
from hermes_memory_os.evidence import recording, searching
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tools.writing import Create
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt, Quotation, Turn
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.recall.context import context_for
from hermes_memory_os.recall.reindexing import reindex
from hermes_memory_os.skills import selector


@dataclass(frozen=True)
class Fact:
    """A saved fact. `score` is set only by a search."""

    uri: str
    text: str
    score: float = 0.0


class Memory:
    """One scope's memory. Get it from `MemoryOS.memory`."""

    def __init__(self, core: Core, scope: Scope) -> None:
        self._core = core
        self._scope = scope

    def create(self, parent_uri: str, content: str, title: str = "", **options: Any) -> Fact:
        """Save a fact. `options` are the other arguments of ``memory_graph_create``."""
        given = {"parent_uri": parent_uri, "content": content, "title": title, **options}
        version = cast(Create, all_tools()[Create.name].parse(given)).save(Graph(self._core, self._scope)).version
        return Fact(version.uri, version.content)

    def search(self, query: str, limit: int = 20) -> list[Fact]:
        """Find facts that have not expired, best first."""
        hits = Graph(self._core, self._scope).search(_text(query), _positive(limit))
        return [Fact(hit.version.uri, hit.version.content, hit.score) for hit in hits if not hit.version.expired]

    def record(self, turns: Iterable[Turn]) -> None:
        """Keep what was said, in the order given and with secrets masked. All are saved, or none."""
        recording.record(self._core, self._scope, turns)

    def search_evidence(self, query: str, limit: int = 20) -> list[Quotation]:
        """Find recorded turns, best first."""
        return searching.find(self._core, self._scope, _text(query), _positive(limit))

    def context_for(self, message: str, *, after: str = "", first_turn: bool = False, project: str = "") -> str:
        """The text that a turn with this message would get; "" if nothing is relevant.

        `after` is the message before it, from which a short follow-up borrows. The `first_turn` of a conversation also
        gets the profile and the agenda. `project` is the name of the one that the message is sent in.
        """
        prompt = Prompt(
            _text(message), said=message, previous=[_text(after)], first_turn=first_turn, project=_text(project)
        )
        return context_for(self._core, self._scope, prompt)


class Gate:
    """The check before each tool call. Get it from `MemoryOS.gate`."""

    def __init__(self, core: Core) -> None:
        self._core = core

    def check(self, tool: str, arguments: Mapping[str, Any], scope: Scope) -> Verdict:
        """Judge a call without running it. ``decision`` is allow, warn, ask or block, and ``message`` says why."""
        try:
            return dispatch.check_tool_call(self._core, ToolCall(tool, arguments), scope)
        except MemoryOSError as error:
            if error.code != "bad_extension":
                raise
            return Verdict("block", str(error))


class Skills:
    """The skill selector. Get it from `MemoryOS.skills`."""

    def __init__(self, core: Core) -> None:
        self._core = core

    def select(self, message: str, scope: Scope, limit: int = 5) -> list[selector.Choice]:
        """The skills for a message: mandatory ones first, and then the best matches."""
        return selector.select(self._core, scope, message, _positive(limit))


class MemoryOS:
    """One Hermes profile's memory. Safe to use from any thread. Its attributes are `gate` and `skills`."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.gate = Gate(core)
        self.skills = Skills(core)

    @classmethod
    def open(cls, home: str | os.PathLike[str]) -> Self:
        """Open the store of a Hermes home, and create it if it is missing."""
        core = Core(Path(home).expanduser().absolute())
        _ = core.database
        return cls(core)

    def memory(self, scope: Scope) -> Memory:
        """The memory that this caller may read and write."""
        return Memory(self._core, scope)

    def call_tool(self, name: str, arguments: Mapping[str, Any], scope: Scope) -> dict[str, Any]:
        """Run a tool as the model would. A failure is not raised: it is a result with ``error`` and ``code``."""
        return dispatch.call_tool(self._core, name, arguments, scope)

    def reindex(self) -> None:
        """Embed the records that have no vector yet, and wait until that is done."""
        reindex(self._core)

    def close(self) -> None:
        """Release the store. Leaving a ``with`` block does this too."""
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _text(given: str) -> str:
    if not isinstance(given, str):
        kind = type(given).__name__
        raise MemoryOSError(
            "bad_argument", f"A query or message must be text, not {kind}.", f"查询或消息必须是文本，不能是 {kind}。"
        )
    return given


def _positive(limit: int) -> int:
    if not isinstance(limit, int) or limit < 1:
        raise MemoryOSError(
            "bad_argument",
            f"`limit` must be a whole number from 1, not {limit!r}.",
            f"`limit` 必须是从 1 起的整数，不能是 {limit!r}。",
        )
    return limit
