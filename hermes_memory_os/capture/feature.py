from sqlalchemy import Connection

from hermes_memory_os.capture import guard, proposals, tables
from hermes_memory_os.core import Core
from hermes_memory_os.graph.writes import Held, Write
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.scope import Scope
from hermes_memory_os.storage.claims import Claim


@hookimpl
def before_write(core: Core, scope: Scope, write: Write) -> Write | Held:
    return guard.before_write(core, scope, write)


@hookimpl
def claims() -> list[Claim]:
    return [
        Claim(tables=[tables.proposals, tables.shadow_log, tables.marks, tables.pauses], before_merge=_before_merge)
    ]


def _before_merge(connection: Connection, source: str, target: str) -> None:
    proposals.follow_merge(connection, source, target)
