"""Which of a client's changes wait for the owner.

We see neither what the person told that agent nor what it has read, so any text may come from a web page. A plain fact
is saved under the client's name, and stays out of the profile. Whatever would steer every conversation, reach other
people or be final is only proposed.
"""

import re
from dataclasses import replace
from functools import partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import OWNER, Scope, client_of
from hermes_memory_os.capture import pauses
from hermes_memory_os.capture.guard.graph_tools import hold, is_finding
from hermes_memory_os.capture.mirror import ledger, syncing
from hermes_memory_os.capture.review.proposals import Cause
from hermes_memory_os.evidence import store as evidence
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import RULES, Uri
from hermes_memory_os.kernel.writes import Held, Origin, Write
from hermes_memory_os.mcp_server.effects import Effects, effects_of
from hermes_memory_os.recall.context import profile_of


def judge(core: Core, scope: Scope, write: Write, project: str) -> Write | Held:
    if write.action in ("create", "update") and pauses.is_paused(core, scope):
        raise pauses.refusal()
    graph, write = Graph(core, scope), replace(write, origin=Origin.of(scope, project=project))
    try:
        effects = effects_of(core, graph.target(write.shared), write)
    except MemoryOSError as error:
        if error.code != "not_found":
            raise
        effects = None  # the tool says more about it
    if effects is None or (cause := _reason_to_wait(graph, write, effects)) is None:
        return write
    # The owner is told with Hermes' next reply, in the language that they last wrote in.
    latest = core.database.read(partial(evidence.latest, namespace=OWNER, limit=1), OWNER)
    return Held(hold(core, scope, write, cause, typed=latest[0].text if latest else write.text))


def _reason_to_wait(graph: Graph, write: Write, effects: Effects) -> Cause | None:
    if write.action == "purge":
        return "client_purge"
    if write.shared:
        return "share"
    touches_a_rule = any(name.domain == RULES for name in effects.names_before | effects.names_after)
    if touches_a_rule or not all(map(is_finding, _new_words(write))):
        return "client_rule"
    # A change with a reason was approved by the owner.
    if any(not client_of(change.author) or change.reason for change in effects.undone):
        return "client_restore"
    if effects.replaced and _reaches_every_conversation(graph, effects):
        return "client_profile"
    return None


def _new_words(write: Write) -> list[str]:
    """The text and the parts of the name that a model would later read."""
    if write.action == "create":
        return [write.text, *map(_as_words, write.target.segments)]
    if write.action == "alias":
        return list(map(_as_words, Uri.stored(write.text).segments))
    return [write.text]


def _as_words(segment: str) -> str:
    return re.sub("[-_]", " ", segment)


def _reaches_every_conversation(graph: Graph, effects: Effects) -> bool:
    """Through the profile, or through MEMORY.md and USER.md, whose entries follow their facts."""
    if any(origin.via == "notes" for origin in effects.replaced):  # the file may be on another machine
        return True
    syncing.follow_graph(graph.core, OWNER)  # links the entries that were written since Hermes last looked
    pages = ledger.read(graph.core.home, OWNER).pages.values()
    in_notes = {node for page in pages for link in page.links.values() for node in link}
    in_profile = {one.version.node_id for one in profile_of(graph).facts}
    return not effects.revised.isdisjoint(in_notes | in_profile)
