"""The proposals that wait and those that were decided, a page at a time."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import SHARED, Scope
from hermes_memory_os.capture.review.proposals import Proposal, fetch, visible_to
from hermes_memory_os.capture.tables import proposals
from hermes_memory_os.kernel.core import Core


@dataclass(frozen=True)
class ProposalPage:
    proposals: list[Proposal]
    total: int  # of the list that was asked for
    waiting: int
    decided: int


def page(core: Core, scope: Scope, *, decided: bool = False, offset: int = 0, limit: int = 50) -> ProposalPage:
    """Waiting ones come newest first, and decided ones with the latest decision first."""
    if not (0 <= offset < 2**31 and 0 <= limit < 2**31):
        raise MemoryOSError("bad_argument", "There is no such page of proposals.", "没有这一页提议。")
    access = core.access(scope)
    visible, waits = visible_to(access), proposals.c.status == "pending"
    counts = select(func.count().filter(waits), func.count().filter(~waits)).where(visible)

    def read(connection: Connection) -> ProposalPage:
        wanted = ~waits if decided else waits
        found = fetch(connection, visible, wanted, limit=limit, offset=offset, by_decision=decided)
        open_count, decided_count = connection.execute(counts).one()
        return ProposalPage(found, decided_count if decided else open_count, open_count, decided_count)

    return core.database.read(read, (access.namespace, SHARED))
