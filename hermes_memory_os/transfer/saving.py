"""Saves a `Batch` in one transaction. Each namespace gets one change, which `undo` takes back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeVar

from sqlalchemy import Connection, insert, select

from hermes_memory_os import dispatch
from hermes_memory_os.base.scope import OWNER, Access
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.capture.tables import proposals as proposals_table
from hermes_memory_os.graph import tables, versions
from hermes_memory_os.graph.change import FORMER, Change
from hermes_memory_os.graph.searching import FACTS
from hermes_memory_os.graph.tree import Place
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.search import feed
from hermes_memory_os.storage import migrate, rows
from hermes_memory_os.storage.archive import Progress, quietly
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.receipts import Receipts
from hermes_memory_os.storage.schema import batches
from hermes_memory_os.transfer import earlier_imports, masking, planning, saving_turns
from hermes_memory_os.transfer.batch import Batch, Earlier, SourceFact, Unsure
from hermes_memory_os.transfer.planning import ImportPlan, Placed

_ORIGIN = Origin(via="import")

T = TypeVar("T")
Key = tuple[str, ...]


@dataclass
class ImportTally:
    # By kind (facts, versions, aliases, keywords, proposals, turns), then outcome (new, updated, known).
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    namespaces: Counter[str] = field(default_factory=Counter)  # how much is new in each
    elsewhere: Counter[str] = field(default_factory=Counter)  # known facts that another namespace holds
    forgotten: int = 0  # left out, since they were erased after an earlier import
    new: set[SourceFact] = field(default_factory=set)
    renamed: list[tuple[Uri, Uri]] = field(default_factory=list)

    def count(self, namespace: str, kind: str, new: int, known: int) -> None:
        if new or known:
            self.counts[kind].update(new=new, known=known)
        if new and kind in ("facts", "proposals", "turns"):
            self.namespaces[namespace] += new


def save(
    core: Core, batch: Batch, *, dry_run: bool = False, also_forgotten: bool = False, progress: Progress = quietly
) -> ImportTally:
    masking.mask(batch)
    saved = ImportTally()
    facts: defaultdict[str, list[SourceFact]] = defaultdict(list)
    unsure: defaultdict[str, list[Unsure]] = defaultdict(list)
    for fact in batch.facts:
        facts[fact.namespace].append(fact)
    for doubt in batch.unsure:
        unsure[doubt.namespace].append(doubt)

    turns = {name: saving_turns.prepare(core, name, said, dry_run, progress) for name, said in batch.turns.items()}

    def transact(connection: Connection) -> list[tuple[str, int]]:
        migrate.check_writable(connection)
        written, undone = [], planning.undone_nodes(connection)
        names = {*facts, *unsure, *batch.turns}
        receipts = {name: Receipts(connection, name, heeded=not also_forgotten) for name in names}
        for name, some in facts.items():
            if counter := earlier_imports.put_right(connection, batch, name, undone, receipts[name], dry_run=dry_run):
                written.append((name, counter))
            plan = planning.plan(connection, name, some, undone, receipts[name])
            _count(saved, name, plan)
            if (plan.new or plan.updated) and not dry_run:
                written.append((name, _write_facts(connection, name, plan, batch.label, progress)))
        for name, doubts in unsure.items():
            keyed = [((doubt.key,), doubt) for doubt in doubts]
            fresh = _sift(saved, name, "proposals", keyed, _proposed(connection, name), receipts[name])
            if fresh and not dry_run:
                _propose(connection, name, fresh)
        for name, said in turns.items():
            count = saving_turns.save(connection, name, said, receipts[name], dry_run, progress)
            saved.count(name, "turns", count.new, count.known)
            saved.forgotten += count.forgotten
        if not dry_run:
            for each in receipts.values():
                each.save(connection)
        return written

    written = core.database.bulk(transact, writes=not dry_run)
    for done, (name, counter) in enumerate(written):
        progress("search", done, len(written))
        core.indexes.analyse(FACTS, name, counter, core.config.timezone)
        dispatch.graph_changed(core, name)
    return saved


def _sift(
    saved: ImportTally, namespace: str, kind: str, items: Sequence[tuple[Key, T]], here: set[Key], receipts: Receipts
) -> list[T]:
    """Those that are neither here nor were erased from here, each once."""
    absent: dict[Key, T] = {}
    for key, item in items:
        receipts.add(kind, *key)
        if key not in here:
            absent.setdefault(key, item)
    new = [item for key, item in absent.items() if not receipts.has(kind, *key)]
    saved.forgotten += len(absent) - len(new)
    saved.count(namespace, kind, len(new), len(items) - len(absent))
    return new


def _count(saved: ImportTally, namespace: str, plan: ImportPlan) -> None:
    new, known = [placed.fact for placed in plan.new], plan.known
    saved.count(namespace, "facts", len(new), len(known))
    for kind, part in (("versions", "history"), ("aliases", "aliases"), ("keywords", "keywords")):
        saved.count(namespace, kind, *(sum(len(getattr(fact, part)) for fact in some) for some in (new, known)))
    if plan.updated:
        saved.counts["facts"]["updated"] += len(plan.updated)
    saved.new.update(new)
    saved.forgotten += plan.forgotten
    saved.elsewhere += plan.elsewhere
    saved.renamed += plan.renamed


def _write_facts(connection: Connection, namespace: str, plan: ImportPlan, label: str, progress: Progress) -> int:
    change = Change(connection, namespace, Access(namespace=namespace, author=OWNER), _ORIGIN)
    states = change.touch([placed.node_id for placed in (*plan.new, *plan.updated)])
    # Nobody else writes during a bulk write, so the ids can be given out here and a history can link itself.
    last = rows.last_ids(connection, [tables.versions])[tables.versions.name]
    for done, some in enumerate(batches(plan.new, rows.BATCH)):
        node_rows, version_rows = [], []
        for placed in some:
            history = _versions(change, placed, last + 1)
            last += len(history)
            node_rows.append(_node(change, placed, history))
            version_rows += history
        connection.execute(insert(tables.nodes), node_rows)
        connection.execute(insert(tables.versions), version_rows)
        progress("facts", done * rows.BATCH + len(some), len(plan.new))
    rows.reserve_ids(connection, [tables.versions], {})
    living = [placed for placed in plan.new if not placed.fact.retired]
    originals = [Place(str(placed.uri), placed.node_id) for placed in living]
    aliases = [Place(str(name), each.node_id, is_alias=True) for each in living for name in each.aliases]
    change.claim(originals + aliases)
    keywords = {placed.node_id: placed.fact.keywords for placed in living if placed.fact.keywords}
    for placed in plan.updated:
        previous = versions.current(connection, [namespace], [placed.node_id])[placed.node_id]
        change.origin = replace(_ORIGIN, secrets_kept=placed.fact.keeps_secrets)
        change.write(placed.node_id, previous.uri, placed.fact.draft, previous)
        keywords[placed.node_id] = sorted({*states[placed.node_id].keywords, *placed.fact.keywords})
    change.set_keywords(keywords)
    former = {placed.node_id: True for placed in plan.new if placed.fact.history or placed.fact.retired}
    feed.mark(connection, namespace, FORMER, change.counter, former)
    first = (plan.new or plan.updated)[0].uri
    change.record("import", first.parent if first.parent.segments else first, label)
    return change.counter


def _versions(change: Change, placed: Placed, first_id: int) -> list[dict[str, Any]]:
    fact, history = placed.fact, []
    origin = replace(_ORIGIN, secrets_kept=fact.keeps_secrets).stored()
    for number, (text, time) in enumerate([*fact.history, Earlier(fact.draft.content, fact.time)], first_id):
        row = asdict(replace(fact.draft, content=text)) | {"id": number, "digest": versions.digest(text)}
        row |= {"namespace": change.namespace, "node_id": placed.node_id, "uri": str(placed.uri)}
        row |= {"author": change.author, "origin": origin, "stated_at": time or change.time}
        row |= {"created_at": min(row["stated_at"], change.time), "retired_at": None, "replaced_by": None}
        history.append(row)
        if len(history) > 1:
            history[-2] |= {"retired_at": max(row["created_at"], history[-2]["created_at"]), "replaced_by": number}
    if fact.retired:
        history[-1]["retired_at"] = change.time
    return history


def _node(change: Change, placed: Placed, history: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return {
        "id": placed.node_id,
        "namespace": change.namespace,
        "version_id": None if placed.fact.retired else history[-1]["id"],
        "created_at": history[0]["created_at"],
        "accessed_at": placed.fact.accessed_at,
        "access_count": placed.fact.access_count,
    }


def _proposed(connection: Connection, namespace: str) -> set[Key]:
    """An approved proposal leaves its key in the fact, which outlasts it."""
    origins = (select(table.c.origin).filter_by(namespace=namespace) for table in (proposals_table, tables.versions))
    return {(origin.get("turn"),) for query in origins for origin in connection.scalars(query) if origin}


def _propose(connection: Connection, namespace: str, doubts: Sequence[Unsure]) -> None:
    advance(connection, namespace)
    names = planning.Names(connection, namespace)
    for doubt in doubts:
        # A name that is taken would make the proposal impossible to approve.
        uri = doubt.uri if doubt.unnamed else names.take(doubt.uri, doubt.key)
        write = Write(
            "create",
            str(uri if doubt.unnamed else uri.parent),
            doubt.draft.content,
            title="" if doubt.unnamed else uri.name,
            priority=doubt.draft.priority,
            disclosure=doubt.draft.disclosure,
            origin=replace(_ORIGIN, turn=doubt.key, quote=doubt.quote),
        )
        proposals.add(connection, namespace, OWNER, write, "import")
