"""What the tools' arguments and results have in common."""

import uuid
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from hermes_memory_os import dispatch
from hermes_memory_os.graph.browsing import Entry
from hermes_memory_os.graph.dates import stamp
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.tools import Result, ToolArguments, model_call
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Held, Write

MAX_PAGE = 200

# Asking for more than a page is no mistake; the caller gets a page.
Limit = Annotated[int, Field(ge=1), AfterValidator(lambda limit: min(limit, MAX_PAGE))]
Offset = Annotated[int, Field(ge=0, lt=2**31)]


class GraphTool(ToolArguments):
    @abstractmethod
    def run(self, graph: Graph) -> Result: ...


class WritingTool(GraphTool):
    """A tool whose change the `before_write` hook sees first, and may amend or hold back."""

    @abstractmethod
    def write(self, graph: Graph) -> Write: ...

    @abstractmethod
    def perform(self, graph: Graph, write: Write) -> Result: ...

    def run(self, graph: Graph) -> Result:
        call = model_call.get()
        ruling = dispatch.before_write(graph.core, graph.scope, self.write(graph), call.prompt if call else None)
        return ruling.result if isinstance(ruling, Held) else self.perform(graph, ruling) | ruling.remarks


def domain_filter(domain: str) -> str:
    """A `domain` argument where "" means all."""
    return Uri.parse("", domain).domain if domain.strip() else ""


def located(uri: Uri) -> Result:
    return {"domain": uri.domain, "path": uri.path, "uri": str(uri), "name": uri.name}


def node_uuid(entry: Entry) -> str:
    """A folder has no node, and gets an id that stays the same."""
    return entry.version.node_id if entry.version else str(uuid.uuid5(uuid.NAMESPACE_URL, f"{entry.uri}"))


def shown(version: Version, graph: Graph) -> Version:
    """A person's own command shows what is stored, so that they can find a stray secret and erase it."""
    if graph.room_name(version.namespace):
        version = replace(version, disclosure="")  # the room may have written it after the caller's stay
    return graph.for_model(version) if model_call.get() else version


def remarks(version: Version, graph: Graph) -> Result:
    """Keys that appear only when they apply."""
    values = {
        "shared": version.shared,
        "room": graph.room_name(version.namespace),
        "valid_until": stamp(version.valid_until, graph.zone),
        "expired": version.expired,
    }
    return {key: value for key, value in values.items() if value}
