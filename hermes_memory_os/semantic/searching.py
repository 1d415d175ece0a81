"""Makes a query of a text, with the policy's expansions and its meaning, and asks for missing vectors."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.expansion import expansion_of
from hermes_memory_os.search.feed import Collection
from hermes_memory_os.search.query import ALIKE, Query
from hermes_memory_os.search.ranking import MAX_QUERY_CHARS
from hermes_memory_os.search.settings import answer_due
from hermes_memory_os.semantic.model import CurrentModel, Model, model_of
from hermes_memory_os.semantic.settings import EmbeddingSettings
from hermes_memory_os.semantic.vectors import Background
from hermes_memory_os.text.normalise import fold

log = logging.getLogger(__name__)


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
        if (model := model_of(core)) and not core.service(CurrentModel).takes_turns:
            model.load_once()
    except MemoryOSError as error:
        log.warning("Searching without embeddings: %s", error)
        return None
    return model


def embed_later(core: Core, collection: Collection, namespaces: Sequence[str]) -> None:
    """Call it after a write, or a search that met records without a vector. It waits for nothing."""
    with suppress(MemoryOSError):  # a mistake in the settings must not fail the write
        if core.config.section(EmbeddingSettings).provider != "off":
            core.service(Background).want(collection, namespaces)
