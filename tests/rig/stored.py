"""Every row that the features keep for one namespace."""

from sqlalchemy import select

from hermes_memory_os.base.scope import holder_of
from hermes_memory_os.dispatch import gather
from hermes_memory_os.storage.database import EVERYONE


def rows_of(core, namespace="owner"):
    """By table. The namespaces of its cron jobs are included."""

    def read(connection, table):
        rows = connection.execute(select(table).order_by(*table.primary_key)).mappings()
        return [dict(row) for row in rows if holder_of(row["namespace"]) == namespace]

    tables = [table for claim in gather("claims") for table in claim.tables]
    return core.database.read(lambda connection: {table.name: read(connection, table) for table in tables}, EVERYONE)
