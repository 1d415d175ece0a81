"""Reads the provenance of versions."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from hermes_memory_os.graph.tables import versions
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.storage.schema import batches


def of_versions(connection: Connection, ids: Sequence[int]) -> dict[int, Origin]:
    """Pass only the ids of versions that the caller may read."""
    query = select(versions.c.id, versions.c.origin)
    rows = (row for some in batches(ids) for row in connection.execute(query.where(versions.c.id.in_(some))))
    return {row.id: Origin.load(row.origin) for row in rows}
