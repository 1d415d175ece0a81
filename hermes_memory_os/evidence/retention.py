"""Deletes the turns that are older than ``evidence.retention_days``."""

import time
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import select

from hermes_memory_os.evidence import forgetting
from hermes_memory_os.evidence.settings import EvidenceSettings
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now

_EVERY_SECONDS = 3600


def cutoff(core: Core) -> datetime | None:
    """Turns before this moment are no longer shown, whether or not they are deleted yet."""
    days = core.config.section(EvidenceSettings).retention_days
    return now() - timedelta(days=days) if days else None


class Retention:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._next = 0.0

    def apply_if_due(self) -> None:
        """Covers every namespace, since somebody who has left takes no more turns."""
        if (moment := cutoff(self._core)) is None or time.monotonic() < self._next:
            return
        self._next = time.monotonic() + _EVERY_SECONDS
        database, too_old = self._core.database, turns.c.said_at < moment
        holders = select(turns.c.namespace).where(too_old).distinct()
        for namespace in database.read(lambda connection: list(connection.scalars(holders)), EVERYONE):
            database.write(partial(forgetting.remove, namespace=namespace, condition=too_old), namespace)
