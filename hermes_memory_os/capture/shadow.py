"""The shadow log: each candidate and what became of it. It also carries what the next reply must say."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from hermes_memory_os.base.scope import Scope, holder_of
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.capture.tables import shadow_log
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import mask_secrets

MAX_ENTRIES = 5000
_TEXT_CHARS = 300

Decision = Literal["write", "propose", "ignore", "fail"]


@dataclass(frozen=True, kw_only=True)
class ShadowEntry:
    conversation: str
    turn_id: str
    mode: str  # under `shadow`, the decision was not carried out
    kind: str  # the candidate's, or `tool` for a model's own write
    text: str
    decision: Decision
    reason: str
    uri: str = ""
    notice: str = ""
    created_at: datetime = field(default_factory=now)


def add(core: Core, scope: Scope, entry: ShadowEntry) -> None:
    namespace, days = holder_of(core.access(scope).namespace), core.config.section(CaptureSettings).log_days
    core.database.write(lambda connection: write(connection, namespace, [entry], days), namespace)


def write(connection: Connection, namespace: str, new: Sequence[ShadowEntry], days: int) -> None:
    """Entries go when they are `days` old, or when `MAX_ENTRIES` newer ones have come."""
    for entry in new:
        text = clip(mask_secrets(entry.text), _TEXT_CHARS)
        connection.execute(insert(shadow_log), asdict(entry) | {"namespace": namespace, "text": text})
    ours = shadow_log.c.namespace == namespace
    last_kept = select(shadow_log.c.id).where(ours).order_by(shadow_log.c.id.desc()).offset(MAX_ENTRIES - 1).limit(1)
    surplus = shadow_log.c.id < (connection.scalar(last_kept) or 0)
    connection.execute(delete(shadow_log).where(ours, surplus | (shadow_log.c.created_at < now() - timedelta(days))))


def entries(core: Core, scope: Scope, limit: int = MAX_ENTRIES) -> list[ShadowEntry]:
    """Newest first."""
    namespace = holder_of(core.access(scope).namespace)
    ours = select(*(shadow_log.c[column.name] for column in fields(ShadowEntry))).filter_by(namespace=namespace)
    query = ours.order_by(shadow_log.c.id.desc()).limit(min(limit, MAX_ENTRIES))
    rows = core.database.read(lambda connection: connection.execute(query).mappings().all(), namespace)
    return [ShadowEntry(**row) for row in rows]


def take_notices(core: Core, scope: Scope, conversation: str) -> list[str]:
    """Each is given out once. A person's turn gets all of the namespace's, and any other run only its own."""
    namespace = holder_of(core.access(scope).namespace)
    waiting = (shadow_log.c.namespace == namespace) & (shadow_log.c.notice != "")
    if scope.run != "turn":
        waiting &= shadow_log.c.conversation == conversation
    query = select(shadow_log.c.id, shadow_log.c.notice).where(waiting).order_by(shadow_log.c.id)

    def take(connection: Connection) -> list[str]:
        rows = connection.execute(query.with_for_update()).all()
        last = rows[-1].id if rows else 0
        connection.execute(update(shadow_log).where(waiting, shadow_log.c.id <= last).values(notice=""))
        return list(dict.fromkeys(row.notice for row in rows))

    if not core.database.read(lambda connection: connection.execute(query.limit(1)).first(), namespace):
        return []
    return core.database.write(take, namespace)
