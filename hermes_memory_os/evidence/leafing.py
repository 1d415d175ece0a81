"""Recorded turns, a page at a time, for a person who looks through them."""

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.evidence import retention
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.word_starts import has_words_beginning


def with_words(core: Core, scope: Scope, typed: str, limit: int, offset: int = 0) -> list[Row]:
    """Of the scope's own namespace, newest first. They are not counted, which would read them all."""
    namespace = core.access(scope).namespace
    query = turns.select().with_only_columns(*(turns.c[name] for name in Row._fields))
    query = query.where(turns.c.namespace == namespace, has_words_beginning(turns.c.text, typed))
    if cutoff := retention.cutoff(core):
        query = query.where(turns.c.said_at >= cutoff)
    page = query.order_by(turns.c.said_at.desc(), turns.c.id.desc()).limit(limit).offset(offset)
    return core.database.read(lambda connection: [Row(*row) for row in connection.execute(page)], namespace)
