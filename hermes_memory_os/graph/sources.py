"""The turns in which a fact was said, so that they are held back once it has changed or ended."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, select

from hermes_memory_os.graph import versions
from hermes_memory_os.graph.tables import fact_sources
from hermes_memory_os.graph.versions import Version, digest
from hermes_memory_os.storage.counters import upsert
from hermes_memory_os.storage.schema import batches

Said = tuple[str, str]  # a turn's session and id

_OF_TURNS = select(fact_sources).where(
    fact_sources.c.namespace.in_(bindparam("namespaces", expanding=True)),
    fact_sources.c.turn_id.in_(bindparam("turn_ids", expanding=True)),
)


def note(connection: Connection, fact: Version, session: str, turn_id: str) -> None:
    row = {"node_id": fact.node_id, "session": session, "turn_id": turn_id, "digest": digest(fact.content)}
    connection.execute(upsert(connection, fact_sources).on_conflict_do_nothing(), row | {"namespace": fact.namespace})


def facts_from(
    connection: Connection, namespaces: Sequence[str], turn_ids: Collection[str]
) -> dict[Said, list[tuple[Version | None, bool]]]:
    """For each of the turns, its facts as they are now (None if deleted), and whether each still says what it said."""
    rows = connection.execute(_OF_TURNS, {"namespaces": list(namespaces), "turn_ids": list(turn_ids)}).all()
    current = versions.current(connection, namespaces, [row.node_id for row in rows]) if rows else {}
    found: dict[Said, list[tuple[Version | None, bool]]] = {}
    for row in rows:
        fact = current.get(row.node_id)
        holds = fact is not None and not fact.expired and digest(fact.content) == row.digest
        found.setdefault((row.session, row.turn_id), []).append((fact, holds))
    return found


def borne_out(connection: Connection, facts: Sequence[Version]) -> set[Version]:
    """Those whose present text a person has said."""
    query = select(fact_sources.c.node_id, fact_sources.c.digest)
    node_ids = [fact.node_id for fact in facts]
    said = {
        tuple(row)
        for ids in batches(node_ids)
        for row in connection.execute(query.where(fact_sources.c.node_id.in_(ids)))
    }
    return {fact for fact in facts if (fact.node_id, digest(fact.content)) in said}
