"""Changes that wait for a person. `approvals` decides them."""

from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, case, delete, func, insert, select, update

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import SHARED, Access, Scope, holder_of
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.review.readback import Readback
from hermes_memory_os.capture.tables import proposals
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.graph.tree import Tree
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.schema import now

Cause = Literal[
    "candidate",
    "conflict",
    "outside",
    "subagent",
    "rule",
    "waiver",
    "share",
    "cron",
    "import",
    "repair",
    "standing",
    "health",
    "client_rule",
    "client_purge",
    "client_profile",
    "client_restore",
]
Status = Literal["pending", "approved", "rejected", "rolled_back"]

STATUSES: dict[Status, Words] = {
    "pending": Words("waiting", "待审"),
    "approved": Words("approved", "已批准"),
    "rejected": Words("rejected", "已拒绝"),
    "rolled_back": Words("rolled back", "已回滚"),
}
CAUSES: dict[Cause, Words] = {
    "candidate": Words("it was said in passing, with no request to remember it", "这是顺口提到的，并没有要求记住"),
    "conflict": Words("it may contradict a saved fact", "它可能与已保存的事实矛盾"),
    "outside": Words(
        "the conversation had read outside content, and nothing the person said bears it out",
        "对话读过外部内容，而本人的话里没有依据",
    ),
    "subagent": Words(
        "a subagent wrote it, and nothing the person said bears it out",
        "这是子代理写的，而本人的话里没有依据",
    ),
    "rule": Words("it is a standing rule that the person did not state", "这是一条本人没有说过的长期规则"),
    "standing": Words("it is a standing rule, which is never learned unasked", "这是一条长期规则，不会自动学习"),
    "health": Words("it would end a health constraint", "它会结束一条健康禁忌"),
    "waiver": Words("it is a rule that waives confirmation", "这条规则会免去确认"),
    "share": Words("only the owner changes shared memory", "只有所有者可以更改共享记忆"),
    "cron": Words("a cron job saves only its own notes", "定时任务只能保存自己的笔记"),
    "import": Words("it was imported without a clear owner or approval", "它是导入的，归属不明或尚未批准"),
    "repair": Words(
        "an earlier release wrote a date over the person's words, and this puts them back",
        "旧版本用日期盖掉了本人的原话，这条提议把原话恢复",
    ),
    "client_rule": Words(
        "another agent would make, change or remove a standing rule or an instruction",
        "其他智能体要新增、更改或删除长期规则或指令",
    ),
    "client_purge": Words("another agent would remove a text for good", "其他智能体要永久清除一段内容"),
    "client_profile": Words(
        "another agent would change a fact of the profile or of Hermes' own notes",
        "其他智能体要更改个人概况或 Hermes 笔记中的事实",
    ),
    "client_restore": Words(
        "another agent would bring back what the owner or Hermes deleted",
        "其他智能体要恢复所有者或 Hermes 删除的内容",
    ),
}

KEEP_CANDIDATES = timedelta(days=30)
KEEP_DECIDED = timedelta(days=90)
MAX_PENDING = 500

_STORED = [field.name for field in fields(Write) if field.name not in ("origin", "remarks")]

# Whether an approved change is in force is for its changeset to say, since it can be undone and redone in many places.
_BY_CHANGESET = select(case((changesets.c.undone_by.is_(None), "approved"), else_="rolled_back")).where(
    changesets.c.id == proposals.c.changeset, changesets.c.namespace == proposals.c.namespace
)
STATUS: ColumnElement[Any] = func.coalesce(_BY_CHANGESET.correlate(proposals).scalar_subquery(), proposals.c.status)
_PROPOSALS = select(*(column for column in proposals.c if column.name != "status"), STATUS.label("status"))


@dataclass(frozen=True)
class Proposal:
    id: int
    namespace: str
    proposer: str
    author: str
    created_at: datetime
    cause: Cause
    write: Write
    origin: Origin  # the evidence: `quote` and `outside`
    before: str
    status: Status
    decided_at: datetime | None
    decided_by: str
    uri: str
    changeset: int | None
    readback: Readback | None  # of the last attempt to approve it


def propose(core: Core, scope: Scope, write: Write, cause: Cause, *, before: str | None = None) -> Proposal:
    """File a change for review. One that is already waiting is returned as it is."""
    access = core.access(scope)
    proposer = holder_of(access.namespace)
    write = replace(write, origin=write.origin or Origin.of(scope))

    def file(connection: Connection) -> Proposal:
        namespace = SHARED if write.shared else proposer
        advance(connection, namespace)
        _expire(connection, namespace)
        theirs = proposals.c.namespace == namespace, proposals.c.proposer == proposer
        waiting = fetch(connection, *theirs, proposals.c.status == "pending")
        replaced = text_before(connection, namespace, write) if before is None else before
        for twin in waiting:
            if (stored(twin.write), twin.before) == (stored(write), replaced):
                return twin
        if sum(other.cause != "import" for other in waiting) >= MAX_PENDING:
            raise MemoryOSError(
                "review_full",
                f"{MAX_PENDING} proposals are already waiting, so this one was not kept. Clear some with /mem review.",
                f"已有 {MAX_PENDING} 条提议待审，这一条没有保留。请先用 /mem review 处理。",
                for_person=Words(
                    f"{MAX_PENDING} proposals are already waiting, so this one was not kept.",
                    f"已有 {MAX_PENDING} 条提议待审，这一条没有保留。",
                ),
            )
        number = add(connection, namespace, access.author, write, cause, proposer=proposer, before=replaced)
        return fetch(connection, proposals.c.id == number)[0]

    return core.database.write(file, (proposer, SHARED))


def add(
    connection: Connection,
    namespace: str,
    author: str,
    write: Write,
    cause: Cause,
    *,
    proposer: str = "",
    before: str = "",
) -> int:
    """`propose` inside the caller's transaction, without checking rights, duplicates or the limit."""
    row = {
        "namespace": namespace,
        "proposer": proposer or namespace,
        "author": author,
        "created_at": now(),
        "cause": cause,
        "write": stored(write),
        "origin": (write.origin or Origin()).stored(),
        "before": before,
        "status": "pending",
        "decided_by": "",
        "uri": write.uri if notes.is_note(write) else str(write.target),
    }
    return int(connection.execute(insert(proposals).returning(proposals.c.id), row).scalar_one())


def stored(write: Write) -> dict[str, Any]:
    return {name: getattr(write, name) for name in _STORED}


def visible_to(access: Access) -> ColumnElement[bool]:
    own, share = proposals.c.namespace == access.namespace, proposals.c.namespace == SHARED
    return own | (share if access.writes_shared else share & (proposals.c.proposer == access.namespace))


def fetch(
    connection: Connection,
    *conditions: ColumnElement[bool],
    limit: int | None = None,
    offset: int = 0,
    by_decision: bool = False,
) -> list[Proposal]:
    """Newest first. To tell approved from rolled back, a condition must use `STATUS` and not the column."""
    order = [*([proposals.c.decided_at.desc().nulls_last()] if by_decision else []), proposals.c.id.desc()]
    rows = connection.execute(_PROPOSALS.where(*conditions).order_by(*order).limit(limit).offset(offset))
    return [_loaded(dict(row)) for row in rows.mappings()]


def _loaded(row: dict[str, Any]) -> Proposal:
    row.update(write=Write(**row["write"]), origin=Origin.load(row["origin"]))
    row.update(readback=Readback(**row["readback"]) if row["readback"] else None)
    return Proposal(**row)


def text_before(connection: Connection, namespace: str, write: Write) -> str:
    """What the write would replace or remove, as things are now."""
    if write.action == "purge":
        old = versions.by_id(connection, [namespace], [write.memory_id]).get(write.memory_id)
        return old.content if old else ""
    if write.action not in ("update", "delete"):
        return ""
    tree = Tree(connection, namespace)
    uri, place = tree.locate(Uri.stored(write.uri))
    below = sorted(tree.subtree(uri)) if write.action == "delete" and not write.keeps_children else []
    places = [*([place] if place else []), *below]
    node_ids = list(dict.fromkeys(place.node_id for place in places if place.node_id))
    facts = versions.current(connection, [namespace], node_ids)
    return "\n".join(facts[node_id].content for node_id in node_ids)


def follow_merge(connection: Connection, source: str, target: str) -> None:
    connection.execute(update(proposals).where(proposals.c.proposer == source).values(proposer=target))


def _expire(connection: Connection, namespace: str) -> None:
    passing = (proposals.c.cause == "candidate") & (proposals.c.status == "pending")
    ignored = passing & (proposals.c.created_at < now() - KEEP_CANDIDATES)
    old = ignored | (proposals.c.decided_at < now() - KEEP_DECIDED)
    # A repair that was turned down is kept, or it would be offered again.
    declined = (proposals.c.cause == "repair") & (STATUS != "approved")
    connection.execute(delete(proposals).where(proposals.c.namespace == namespace, old, ~declined))


def drop_shares(connection: Connection, proposer: str) -> None:
    """They are filed under `shared`, but go with the person who proposed them."""
    connection.execute(delete(proposals).filter_by(namespace=SHARED, proposer=proposer))
