"""Keeps what is forgotten from being learned again."""

from sqlalchemy import Connection, insert, select, update

from hermes_memory_os.capture.extract.sentence_analysis import share, topic
from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.searching import TURNS
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import versions
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.learning import cursor
from hermes_memory_os.learning.tables import forgotten_facts
from hermes_memory_os.learning.unwanted import fingerprint
from hermes_memory_os.search.query import Query
from hermes_memory_os.storage import counters
from hermes_memory_os.storage.erasure import Erasure

_FACTS_SEARCHED_FOR, _TURNS_A_FACT = 50, 50
_MOST_OF_A_FACT = 0.5


def forget(core: Core, erasure: Erasure) -> None:
    """Call it while the facts are still there."""
    namespace = erasure.namespaces[0]

    def texts_of_the_facts(connection: Connection) -> set[str]:
        return {old.content for uri in erasure.uris for old in versions.ever_at(connection, namespace, Uri.stored(uri))}

    texts = sorted(core.database.read(texts_of_the_facts, namespace))
    fingerprints = set(map(fingerprint, texts))
    # A turn that says the same in other words stays, but is never read.
    alike = [number for text in texts[:_FACTS_SEARCHED_FOR] for number in _turns_like(core, namespace, text)]

    def save(connection: Connection) -> None:
        counters.advance(connection, namespace)
        counters.new_epoch(connection, namespace)  # by which a run that is under way knows to start again
        cursor.mark_read(connection, namespace, alike)
        known = set(connection.scalars(select(forgotten_facts.c.fingerprint).filter_by(namespace=namespace)))
        if rows := [{"namespace": namespace, "fingerprint": one} for one in sorted(fingerprints - known)]:
            connection.execute(insert(forgotten_facts), rows)
        projects = connection.scalars(select(turns.c.project).filter_by(namespace=namespace).distinct())
        for project in filter(erasure.matches, list(projects)):
            connection.execute(update(turns).filter_by(namespace=namespace, project=project).values(project=""))

    core.database.write(save, namespace)


def _turns_like(core: Core, namespace: str, text: str) -> list[int]:
    _, rows = core.indexes.fetch(TURNS, [namespace], Query.parse(text), _TURNS_A_FACT, store.by_key)
    return [
        int(key)
        for key, row in rows.items()
        if share(topic(text), topic(f"{row.speaker} {row.text}")) > _MOST_OF_A_FACT
    ]
