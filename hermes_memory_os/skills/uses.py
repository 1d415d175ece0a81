"""What a namespace has taught the selector: the requests after which a skill was really opened."""

import threading
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from sqlalchemy import Connection, bindparam, delete, func, insert, select

from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.embedder import Vectors
from hermes_memory_os.search.index import TERM, Index, encode
from hermes_memory_os.skills import vectors
from hermes_memory_os.skills.shelf import SkillShelf
from hermes_memory_os.skills.tables import skill_uses
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.storage.schema import batches, now
from hermes_memory_os.text.secrets import mask_secrets
from hermes_memory_os.text.terms import ANALYSER

# The newest of each skill are kept, so that it follows how it is used now, and its description still counts.
KEPT_PER_SKILL = 20
_REQUEST_CHARS = 400
_CACHED_NAMESPACES = 32
# A use has no text to analyse anew. Since this analyser, the terms of English and Chinese have stayed the same.
_OLDEST_ANALYSER = 3

_OWN = skill_uses.c.namespace == bindparam("name")
# Ids only rise, so any change to a namespace's rows changes this pair.
_STATE = select(func.count(), func.max(skill_uses.c.id)).where(_OWN)


class Use(NamedTuple):
    skill: str
    analyser: int
    terms: bytes
    embedder: str
    vector: bytes


_ROWS = select(*(skill_uses.c[name] for name in Use._fields)).where(_OWN).order_by(skill_uses.c.id)


def learn(core: Core, namespace: str, request: str, skills: Collection[str]) -> None:
    text = mask_secrets(request[: 2 * _REQUEST_CHARS])[:_REQUEST_CHARS]
    if not (terms := np.sort(np.frombuffer(encode(text), TERM)).tobytes()):
        return
    embedder, vector = vectors.of_request(core, text)
    row = {"namespace": namespace, "analyser": ANALYSER, "terms": terms, "embedder": embedder, "vector": vector}

    def write(connection: Connection) -> None:
        advance(connection, namespace)
        for skill in skills:
            its = (skill_uses.c.namespace == namespace) & (skill_uses.c.skill == skill)
            connection.execute(delete(skill_uses).where(its, skill_uses.c.terms == terms))
            connection.execute(insert(skill_uses), {**row, "skill": skill, "used_at": now()})
            newest = select(skill_uses.c.id).where(its).order_by(skill_uses.c.id.desc()).limit(KEPT_PER_SKILL)
            connection.execute(delete(skill_uses).where(its, skill_uses.c.id.not_in(newest)))

    core.database.write(write, namespace)


def forget(core: Core, erasure: Erasure) -> int:
    """Delete the uses that have every term of a forgotten phrase or turn, and return how many there are."""
    texts = (*erasure.phrases, *(source.words for source in erasure.sources))
    phrases = [terms for phrase in texts if (terms := _term_set(encode(phrase)))]
    query = select(skill_uses.c.id, skill_uses.c.terms).where(skill_uses.c.namespace.in_(erasure.namespaces))
    rows = core.database.read(lambda connection: connection.execute(query).all(), erasure.namespaces)
    found = [row.id for row in rows if any(map(_term_set(row.terms).issuperset, phrases))]

    def remove(connection: Connection) -> None:
        for some in batches(found):
            connection.execute(delete(skill_uses).where(skill_uses.c.id.in_(some)))

    if found and not erasure.preview:
        core.database.write(remove, erasure.namespaces)
    return len(found)


def _term_set(encoded: bytes) -> set[int]:
    return set(np.frombuffer(encoded, TERM).tolist())


class Habits:
    """One namespace's uses, joined to one shelf."""

    def __init__(self, shelf: SkillShelf, uses: Sequence[Use] = ()) -> None:
        self.shelf, self.uses, self.index = shelf, uses, shelf.index
        self._vectors: tuple[Vectors, Vectors] | None = None  # the skills' own, and with the uses'
        if uses:
            terms = {name: [skill.terms] for name, skill in shelf.skills.items()}
            for use in uses:
                if use.analyser >= _OLDEST_ANALYSER:
                    terms[use.skill].append(use.terms)
            self.index = Index()
            self.index.put([(name, b"".join(parts)) for name, parts in terms.items()])

    def vectors(self, tag: str, own: Vectors) -> Vectors:
        """Each skill's vector, moved towards the requests that it served."""
        if self._vectors is None or self._vectors[0] is not own:
            places = {name: place for place, name in enumerate(self.shelf.skills)}
            moved = own * np.float32(vectors.OWN_WEIGHT)
            for use in self.uses:
                if use.embedder == tag and len(vector := vectors.unpack(use.vector)) == own.shape[1]:
                    moved[places[use.skill]] += vector
            self._vectors = own, moved / np.maximum(np.linalg.norm(moved, axis=1, keepdims=True), 1e-12)
        return self._vectors[1]


class Learned:
    """A cache, checked against the database before each use."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._cache: LRUCache[tuple[str, SkillShelf], tuple[Any, Habits]] = LRUCache(_CACHED_NAMESPACES)
        self._lock = threading.Lock()

    def last_known(self, namespace: str, shelf: SkillShelf) -> Habits:
        """Needs no database."""
        with self._lock:
            known = self._cache.get((namespace, shelf))
        return known[1] if known else Habits(shelf)

    def current(self, namespace: str, shelf: SkillShelf) -> Habits:
        with self._lock:
            known = self._cache.get((namespace, shelf))

        def read(connection: Connection) -> tuple[Any, list[Use] | None]:
            state = tuple(connection.execute(_STATE, {"name": namespace}).one())
            if known and known[0] == state:
                return state, None
            return state, [Use(*row) for row in connection.execute(_ROWS, {"name": namespace})]

        state, uses = self._core.database.read(read, namespace)
        if known and uses is None:
            return known[1]
        habits = Habits(shelf, [use for use in uses or () if use.skill in shelf.skills])
        with self._lock:
            self._cache[namespace, shelf] = state, habits
        return habits
