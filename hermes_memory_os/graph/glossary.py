"""Keywords that point to facts, and finding them in a text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import ahocorasick
from sqlalchemy import Connection, select

from hermes_memory_os.graph.tables import glossary, nodes, versions
from hermes_memory_os.text.normalise import fold, fold_letters, simplify

MAX_KEYWORD_CHARS = 100


class Keyword(NamedTuple):
    keyword: str
    node_id: str
    uri: str


class Mention(NamedTuple):
    start: int
    end: int
    entry: Keyword


def keywords(connection: Connection, namespaces: Sequence[str], node_ids: Sequence[str] = ()) -> list[Keyword]:
    """All of them, or those of some facts."""
    query = (
        select(glossary.c.keyword, glossary.c.node_id, versions.c.uri, glossary.c.namespace)
        .join_from(glossary, nodes)
        .join(versions, nodes.c.version_id == versions.c.id)
        .where(glossary.c.node_id.in_(node_ids) if node_ids else glossary.c.namespace.in_(namespaces))
        .order_by(glossary.c.keyword, versions.c.uri)
    )
    return [Keyword(*row[:3]) for row in connection.execute(query) if row.namespace in namespaces]


def scan(entries: Sequence[Keyword], text: str) -> list[Mention]:
    """The first mention of each entry, in the order of the text. A Latin keyword must be a whole word."""
    by_form = defaultdict(list)
    for entry in entries:
        by_form[fold(entry.keyword)].append(entry)
    automaton = ahocorasick.Automaton()
    for form in by_form:
        automaton.add_word(form, form)
    if not len(automaton):
        return []
    automaton.make_automaton()

    folded, origins = _fold_with_origins(text)
    mentions = []
    for last, form in automaton.iter(folded):
        first = last - len(form) + 1
        if form in by_form and not (_splits_word(folded, first) or _splits_word(folded, last + 1)):
            mentions += [Mention(origins[first], origins[last] + 1, entry) for entry in by_form.pop(form)]
    return sorted(mentions)


def _fold_with_origins(text: str) -> tuple[str, list[int]]:
    """The folded text, and for each of its characters the position that it came from."""
    pieces = [fold_letters(character) for character in text]
    letters = "".join(pieces)
    simplified = simplify(letters)
    origins = [position for position, piece in enumerate(pieces) for _ in piece]
    return (simplified if len(simplified) == len(letters) else letters), origins


def _splits_word(text: str, boundary: int) -> bool:
    pair = text[max(boundary - 1, 0) : boundary + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
