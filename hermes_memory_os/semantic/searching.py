"""From a text to a query with all that the profile adds to it, and a search that keeps the vectors coming."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.expansion import expansion_of
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.indexes import Reader
from hermes_memory_os.search.query import ALIKE, Query
from hermes_memory_os.search.ranking import MAX_QUERY_CHARS
from hermes_memory_os.search.scoring import Found
from hermes_memory_os.search.settings import answer_due
from hermes_memory_os.semantic.model import Model, model_of
from hermes_memory_os.semantic.settings import EmbeddingSettings
from hermes_memory_os.semantic.vectors import Background
from hermes_memory_os.text.normalise import fold

log = logging.getLogger(__name__)

T = TypeVar("T")


class Pace:
    """A program or a command waits for a local model to load. A process that takes turns does not."""

    def __init__(self, _: Core) -> None:
        self.takes_turns = False


def ask(core: Core, text: str) -> Query:
    """The query for what somebody typed. It has no meaning if no model is on, or it does not answer in time."""
    query = Query.parse(text, core.config.timezone)
    for expansion in expansion_of(core.home).queries(fold(text[:MAX_QUERY_CHARS])):
        query = query.plus(expansion, ALIKE)
    if not text.strip() or (model := usable_model(core)) is None:
        return query
    pending = model.start(text, due := answer_due(core.config))
    return replace(query, meaning=pending.by(due)) if pending else query


def usable_model(core: Core) -> Model | None:
    """Keyword search goes on whatever is wrong with the model. ``doctor`` says what."""
    try:
        if (model := model_of(core)) and not core.service(Pace).takes_turns:
            model.load_once()
    except MemoryOSError as error:
        log.warning("Searching without embeddings: %s", error)
        return None
    return model


def search(
    core: Core,
    collection: Collection,
    namespaces: Sequence[str],
    query: Query,
    limit: int,
    read: Reader[T],
    *,
    without: int = 0,
) -> tuple[Found, Mapping[str, T]]:
    found, rows = core.indexes.fetch(collection, namespaces, query, limit, read, without=without)
    if found.unembedded:
        core.service(Background).want(collection, namespaces)
    return found, rows


def embed_later(core: Core, collection: Collection, namespaces: Sequence[str]) -> None:
    """Call it after a write. It waits for nothing."""
    with suppress(MemoryOSError):  # a mistake in the settings must not fail the write
        if core.config.section(EmbeddingSettings).provider != "off":
            core.service(Background).want(collection, namespaces)
