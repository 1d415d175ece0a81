"""The tools that change the graph."""

import logging
from functools import partial
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.graph import edits, searching, shared_copies, writes
from hermes_memory_os.graph.dates import parse_moment
from hermes_memory_os.graph.glossary import MAX_KEYWORD_CHARS
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tools.base import WritingTool, located, remarks
from hermes_memory_os.graph.versions import MAX_PRIORITY, Version, clean_content
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, RULES, Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.text.normalise import fold, tidy

log = logging.getLogger(__name__)

MAX_DISCLOSURE_CHARS = 500


class Create(WritingTool):
    """Save one lasting fact, preference or lesson for later conversations, as a sentence that stands alone. Standing
    instructions go under rules://. If a saved fact changed, update it instead."""

    name = "memory_graph_create"

    parent_uri: str = Field(description='E.g. core://family; "" is the root. Missing parents are made')
    content: str
    title: str = Field("", description="Last URI segment, e.g. piano")
    priority: int = Field(0, ge=0, le=MAX_PRIORITY, description="0 normal, 1 important, 2 critical")
    domain: str = DEFAULT_DOMAIN
    disclosure: str = Field("", max_length=MAX_DISCLOSURE_CHARS, description="When to recall this")
    valid_until: str = Field("", description="ISO end date")
    shared: bool = Field(False, description="Owner only: all users read it")

    @field_validator("title")
    @classmethod
    def _is_a_name(cls, title: str) -> str:
        if "://" in title:
            raise ValueError("give only the last segment, such as piano, and the rest in `parent_uri`")
        return title

    def write(self, graph: Graph) -> Write:
        return Write(
            "create",
            str(Uri.parse(self.parent_uri, self.domain)),
            clean_content(self.content),
            title=self.title,
            priority=self.priority,
            disclosure=tidy(self.disclosure),
            valid_until=_end(self.valid_until, graph),
            shared=self.shared,
        )

    def save(self, graph: Graph) -> edits.Saved:
        """For a program's own write, which the `before_write` hook does not see."""
        return writes.save(graph, self.write(graph))

    def perform(self, graph: Graph, write: Write) -> Result:
        version, created = writes.save(graph, write)
        result = {**_saved(version, graph), "created": created}
        if created and (similar := _similar(version, graph)):
            result |= {"similar": similar, "note": "Saved. If it replaces a similar fact, delete that one."}
        if Uri.stored(version.uri).only_looks_like_a_rule:
            result["note"] = f"Saved as an ordinary fact. A standing instruction needs the parent_uri {RULES}://."
        return result


class Update(WritingTool):
    """Replace a fact that changed or was wrong. Its history is kept."""

    name = "memory_graph_update"

    uri: str
    content: str = Field(description="The whole new text")
    domain: str = DEFAULT_DOMAIN
    priority: int | None = Field(None, ge=0, le=MAX_PRIORITY)
    disclosure: str | None = Field(None, max_length=MAX_DISCLOSURE_CHARS)
    valid_until: str | None = Field(None, description='ISO date; "" clears it')
    shared: bool = False

    def write(self, graph: Graph) -> Write:
        return Write(
            "update",
            str(Uri.parse(self.uri, self.domain)),
            clean_content(self.content),
            priority=self.priority,
            disclosure=None if self.disclosure is None else tidy(self.disclosure),
            valid_until=None if self.valid_until is None else _end(self.valid_until, graph),
            shared=self.shared,
        )

    def perform(self, graph: Graph, write: Write) -> Result:
        version, updated = writes.save(graph, write)
        return {**_saved(version, graph), "updated": updated, **_stale_copy(graph, write, Uri.stored(version.uri))}


class Delete(WritingTool):
    """Delete a fact and everything below it. Deleting an alias keeps the fact."""

    name = "memory_graph_delete"

    uri: str
    domain: str = DEFAULT_DOMAIN
    restore: bool = Field(False, description="Undo its last delete")
    shared: bool = False

    def write(self, graph: Graph) -> Write:
        return Write("restore" if self.restore else "delete", str(Uri.parse(self.uri, self.domain)), shared=self.shared)

    def perform(self, graph: Graph, write: Write) -> Result:
        uri = Uri.stored(write.uri)
        if self.restore:
            graph.change(partial(writes.apply, write), shared=self.shared)
            return {"deleted": False, "restored": True, "uri": str(uri)}
        try:
            facts = graph.change_at(uri, lambda change: edits.delete(change, uri), shared=self.shared)
        except MemoryOSError as error:
            if error.code != "not_found":
                raise
            return {"deleted": False, "uri": str(uri), "note": str(error)}
        return {"deleted": True, "uri": str(uri), "facts_removed": facts, **_stale_copy(graph, write, uri)}


class Alias(WritingTool):
    """Give a fact a second URI."""

    name = "memory_graph_alias"

    uri: str
    alias_uri: str
    domain: str = DEFAULT_DOMAIN
    shared: bool = False

    def write(self, graph: Graph) -> Write:
        uri = Uri.parse(self.uri, self.domain)
        return Write("alias", str(uri), str(Uri.parse(self.alias_uri, uri.domain)), shared=self.shared)

    def perform(self, graph: Graph, write: Write) -> Result:
        uri, wanted = Uri.stored(write.uri), Uri.stored(write.text)
        node_id, alias = graph.change_at(uri, lambda change: edits.alias(change, uri, wanted), shared=self.shared)
        return {"node_uuid": node_id, "original": str(uri), "alias": str(alias)}


class GlossaryAdd(WritingTool):
    """Make a keyword, such as a nickname, find a fact."""

    name = "memory_graph_glossary_add"

    keyword: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_KEYWORD_CHARS)]
    node_uri: str
    domain: str = DEFAULT_DOMAIN
    shared: bool = False

    def write(self, graph: Graph) -> Write:
        keyword = " ".join(tidy(self.keyword).lower().split())
        if not fold(keyword).strip():
            raise MemoryOSError(
                "bad_argument",
                "`keyword` holds nothing that a text could match. Nothing was changed.",
                "`keyword` 中没有可供匹配的文字。未做任何更改。",
                for_person=Words(
                    "The keyword has no letters or digits. Nothing was changed.",
                    "关键词里没有可供匹配的文字。未做任何更改。",
                ),
            )
        return Write("keyword", str(Uri.parse(self.node_uri, self.domain)), keyword, shared=self.shared)

    def perform(self, graph: Graph, write: Write) -> Result:
        uri, keyword = Uri.stored(write.uri), write.text
        add = partial(edits.add_keyword, uri=uri, keyword=keyword)
        node_id, added = graph.change_at(uri, add, shared=self.shared)
        return {"keyword": keyword, "node_uuid": node_id, "status": "added" if added else "already_exists"}


def _end(valid_until: str, graph: Graph) -> str:
    return parse_moment("valid_until", valid_until, graph.zone).isoformat() if valid_until.strip() else ""


def _saved(version: Version, graph: Graph) -> Result:
    identity = {"node_uuid": version.node_id, "memory_id": version.id}
    return {**identity, **located(Uri.stored(version.uri)), "priority": version.priority, **remarks(version, graph)}


def _stale_copy(graph: Graph, write: Write, uri: Uri) -> Result:
    """Of the fact at the URI or, after a delete, of one below it. The change is saved, whatever fails here."""
    try:
        copies = [] if write.shared else shared_copies.of(graph).values()
    except MemoryOSError as error:
        log.warning("Shared copies were not looked up: %s", error)
        return {}
    for stale in (Uri.stored(one.original.uri) for one in copies if one.is_stale):
        if stale == uri or (write.action == "delete" and uri in stale.ancestors):
            return {"shared_copy": "It is unchanged, so others still recall the old text. Leave that to the user."}
    return {}


def _similar(version: Version, graph: Graph) -> list[str]:
    """The fact is already saved, so a failure here must not be reported as a failed write."""
    try:
        return [other.uri for other in searching.similar(graph.core, graph.access.readable, version)]
    except MemoryOSError as error:
        log.warning("Similar facts were not looked up: %s", error)
        return []
