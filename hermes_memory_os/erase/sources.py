"""Finds what a fact came from: the turn in which it was saved, and those that its provenance quotes."""

import re
from collections.abc import Iterable

from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.evidence import forgetting as evidence
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.kernel.writes import Origin
from hermes_memory_os.storage.database import Database
from hermes_memory_os.storage.erasure import Source
from hermes_memory_os.text.phrases import Phrases

# The last word of a text that was cut short may be half a word.
_CUT_END = re.compile(r"[^\W\u3000-\uffff]{0,40}\.\.\.$")


def sources_of(database: Database, namespace: str, origins: Iterable[Origin]) -> frozenset[Source]:
    origins = {origin for origin in origins if origin.turn}
    recorded = evidence.with_ids(database, namespace, list({origin.turn for origin in origins})).values()
    said = {row.turn_id: row for row in recorded if row.role == "person"}
    found = {_source(row) for row in said.values()}
    elsewhere: list[tuple[Origin, str]] = []  # the sentences that were quoted from another turn, or one not recorded
    for origin in origins:
        if not (own := said.get(origin.turn)):
            found.add(Source(origin.conversation, origin.turn))
        sentences = sentence_analysis.sentences(_CUT_END.sub("", origin.quote))
        elsewhere += [(origin, part) for part in sentences if not (own and _holds(own.text, part))]
    return frozenset(found | _quoted(database, namespace, elsewhere))


def _quoted(database: Database, namespace: str, quotes: list[tuple[Origin, str]]) -> set[Source]:
    """Of the turns that hold a quotation, the shortest: "Lisbon" was an answer, and a longer turn only mentions it."""
    phrases = Phrases(sentence for _, sentence in quotes)
    shortest: dict[tuple[str, str], Source] = {}
    rows = evidence.said_in(database, namespace, list({origin.conversation for origin, _ in quotes}))
    for row in sorted(rows, key=lambda row: len(row.text), reverse=True):
        shortest |= {(row.session, sentence): _source(row) for sentence in phrases.found_in(row.text)}
    return {
        shortest.get((origin.conversation, sentence), Source(origin.conversation, origin.turn, sentence))
        for origin, sentence in quotes
    }


def _source(row: Row) -> Source:
    return Source(row.session, row.turn_id, _CUT_END.sub("", row.text))


def _holds(text: str, sentence: str) -> bool:
    return sentence in text or any(Phrases([sentence]).found_in(text))
