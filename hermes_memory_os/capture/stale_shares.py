"""Tells a person that what they shared no longer matches their own fact. It changes nothing in shared memory.

It looks at how things stand, and not at a change, so it makes no difference who changed the fact, or where.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import shadow
from hermes_memory_os.capture.review import shares
from hermes_memory_os.capture.review.proposals import Proposal
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.capture.tables import shadow_log
from hermes_memory_os.graph import shared_copies, tables, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.text.quoting import clip, for_chat
from hermes_memory_os.text.secrets import mask_secrets

_LOGGED_AS = "shared_copy"
_MOST_AT_ONCE = 3  # the others come with the next replies
_SHOWN_CHARS = 100


@dataclass(frozen=True)
class _Mismatch:
    fact: Version  # retired if it was deleted
    shared_text: str
    shared_at: datetime
    waits: bool = False  # for the owner, so that it is not in shared memory yet

    @property
    def since(self) -> datetime:
        return max(self.fact.retired_at or self.fact.created_at, self.shared_at)


def hints(core: Core, scope: Scope, language: Language) -> list[str]:
    """Each is given once, and again when the fact or its copy changes or the shadow log has let go of it."""
    if scope.run != "turn" or scope.job or scope.audience == "nobody":
        return []
    try:
        return [_hint(one, language) for one in _take_untold(Graph(core, scope))]
    except MemoryOSError:
        return []  # the reply goes out all the same, and a later one has the hints


def _take_untold(graph: Graph) -> list[_Mismatch]:
    core = graph.core
    if not (found := _mismatches(graph)):
        return []
    namespace, settings = graph.access.namespace, core.config.section(CaptureSettings)
    told = select(shadow_log.c.uri, func.max(shadow_log.c.created_at)).filter_by(namespace=namespace, kind=_LOGGED_AS)

    def untold(connection: Connection) -> list[_Mismatch]:
        told_at = {row[0]: row[1] for row in connection.execute(told.group_by(shadow_log.c.uri))}
        return [one for one in found if one.fact.uri not in told_at or told_at[one.fact.uri] < one.since]

    if not (new := core.database.read(untold, namespace)[:_MOST_AT_ONCE]):
        return []
    entries = [_entry(one, settings.mode) for one in new]
    core.database.write(lambda connection: shadow.write(connection, namespace, entries, settings.log_days), namespace)
    return new


def _mismatches(graph: Graph) -> list[_Mismatch]:
    """The latest first. Where a proposal waits, it counts in place of the copy that it would change."""
    waiting = shares.waiting(graph)
    stale = [one for node, one in shared_copies.of(graph).items() if one.is_stale and node not in waiting]
    found = [_Mismatch(one.original, one.copy.content, one.copy.created_at) for one in stale]
    for proposal in waiting.values():
        if proposal.write.action != "delete" and (fact := _changed_since(graph, proposal)):
            found.append(_Mismatch(fact, proposal.write.text, proposal.created_at, waits=True))
    return sorted(found, key=lambda one: one.since, reverse=True)


def _changed_since(graph: Graph, share: Proposal) -> Version | None:
    of_fact = versions.ANY.where(tables.versions.c.node_id == share.origin.shared_from)
    latest = of_fact.where(tables.versions.c.namespace == graph.access.namespace).order_by(tables.versions.c.id.desc())
    for fact in graph.read(lambda connection, _: versions.fetch(connection, latest.limit(1))):
        differs = fact.content != share.write.text or (fact.expired and not share.write.valid_until)
        if fact.retired_at or (differs and fact.created_at > share.created_at):
            return fact
    return None


def _entry(one: _Mismatch, mode: str) -> shadow.ShadowEntry:
    return shadow.ShadowEntry(
        conversation="",
        turn_id="",
        mode=mode,
        kind=_LOGGED_AS,
        text="",  # or words that were forgotten here, and are still shared, would come back into this memory
        decision="ignore",
        reason="left_to_the_person",
        uri=one.fact.uri,
    )


def _hint(one: _Mismatch, language: Language) -> str:
    old, new = (for_chat(clip(mask_secrets(text), _SHOWN_CHARS)) for text in (one.shared_text, one.fact.content))
    update, take_back = (for_chat(f"/mem {name} {one.fact.uri}") for name in ("share", "unshare"))
    if one.waits:
        where = Words(f"The share that waits for the owner still says {old}", f"等待所有者审核的共享仍是 {old}")
    else:
        where = Words(f"The shared copy still says {old}", f"共享的副本仍是 {old}")
    if one.fact.retired_at or one.fact.expired:
        fate = Words("was deleted", "已删除") if one.fact.retired_at else Words("has ended", "已结束")
        return language.pick(
            f"{where.en}, though the fact here {fate.en}. To take it back, send {take_back}",
            f"{where.zh}，而这里的事实{fate.zh}。要收回，请发送 {take_back}",
        )
    if one.shared_text == one.fact.content:
        return language.pick(
            f"{where.en}, with its old end date. To update it, send {update}. To take it back, send {take_back}",
            f"{where.zh}，有效期还是旧的。要更新，请发送 {update}；要收回，请发送 {take_back}",
        )
    return language.pick(
        f"{where.en}. To let everyone know {new} instead, send {update}. To take it back, send {take_back}",
        f"{where.zh}。要让所有人改为知道 {new}，请发送 {update}；要收回，请发送 {take_back}",
    )
