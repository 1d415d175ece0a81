"""Stands in front of the tools that change memory."""

from hermes_memory_os.capture import proposals, readback
from hermes_memory_os.capture.proposals import CAUSES, Cause
from hermes_memory_os.core import Core
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.graph.writes import Held, Write
from hermes_memory_os.scope import SHARED, Scope, holder_of


def before_write(core: Core, scope: Scope, write: Write) -> Write | Held:
    access = core.access(scope)
    cause: Cause | None = None
    if write.shared and not access.writes_shared:
        cause = "share" if write.action == "create" else None
    elif access.job:
        try:
            access.check_write(str(write.target))
        except MemoryOSError:
            cause = "cron"
    if cause is None:
        return write
    readback.rehearse(core, SHARED if write.shared else holder_of(access.namespace), write)
    proposal = proposals.propose(core, scope, write, cause)
    note = f"Not saved: {CAUSES[cause][0]}. It waits as proposal {proposal.id}, which only a person can approve."
    return Held({"saved": False, "proposal": proposal.id, "note": note})
