"""While a namespace is paused, its turns add nothing to memory. Recall goes on."""

from sqlalchemy import Connection, delete, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture.tables import pauses
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.schema import now


def is_paused(core: Core, scope: Scope) -> bool:
    namespace = core.access(scope).namespace
    return core.database.read(lambda connection: holds_for(connection, namespace), namespace)


def holds_for(connection: Connection, namespace: str) -> bool:
    return connection.scalar(select(pauses.c.namespace).where(pauses.c.namespace == namespace)) is not None


def pause(core: Core, scope: Scope) -> None:
    row = {"namespace": core.access(scope).namespace, "created_at": now()}
    core.database.write(
        lambda connection: connection.execute(upsert(connection, pauses).values(row).on_conflict_do_nothing()),
        core.access(scope).namespace,
    )


def resume(core: Core, scope: Scope) -> None:
    namespace = core.access(scope).namespace
    ours = delete(pauses).where(pauses.c.namespace == namespace)
    core.database.write(lambda connection: connection.execute(ours), namespace)


def refusal() -> MemoryOSError:
    return MemoryOSError(
        "paused",
        "Recording is paused, so nothing was changed. /mem resume starts it again.",
        "记录已暂停，未做任何更改。可用 /mem resume 恢复。",
    )


def follow_merge(connection: Connection, source: str, target: str) -> None:
    """The merged namespace is paused if either was. Where both were, one row must go."""
    if holds_for(connection, target):
        connection.execute(delete(pauses).where(pauses.c.namespace == source))
