"""What a text asks for: its terms with their stand-ins, the days that it names, and the kind of answer it wants."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

from hermes_memory_os.search.documents import ALONE, CUE, HAPPENS
from hermes_memory_os.search.embedder import Meaning
from hermes_memory_os.search.ranking import MAX_QUERY_CHARS
from hermes_memory_os.text import names, segmenting
from hermes_memory_os.text.dates import Period, periods
from hermes_memory_os.text.lexicon import related
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.terms import analyse, is_han_character, other_forms, pieces, stem

# A stand-in is a word that a record may hold in place of the query's own. It counts for this share of that word.
ALIKE = 0.5
A_KIND_OF = 0.3
_INSIDE_A_WORD = 0.3
# The weight of a Chinese character beside that of a word.
_CHARACTER = 0.6

_WHEN = re.compile(
    r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date)\b|什么时候|何时|哪一?[天年]|几[月号]|多久"
)
_NAME = re.compile(r"\b(?:where|who|which|names?)\b|哪[里儿个家本部]|在哪|谁|名字|叫什么")


class Concept(NamedTuple):
    term: str
    weight: float
    stand_ins: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Query:
    concepts: Mapping[str, Concept] = field(default_factory=dict)  # by term
    periods: tuple[Period, ...] = ()
    zone: tzinfo | None = None
    asks_when: bool = False
    asks_name: bool = False
    meaning: Meaning | None = None

    @classmethod
    def parse(cls, text: str, zone: tzinfo | None = None) -> "Query":
        """For a search, where "the who" can only be a name."""
        folded = names.fold_but_names(text[:MAX_QUERY_CHARS])
        query = cls.of_folded(folded, zone)
        concepts = dict(query.concepts)
        for word in names.searched_for(re.findall(r"\w+", folded.lower())):
            name, acronym = stem(word.title()), word.upper()
            if name not in concepts and acronym not in concepts:
                concepts[name] = Concept(name, 1.0, ((acronym, 1.0),))
        return replace(query, concepts=concepts)

    @classmethod
    def of_folded(cls, folded: str, zone: tzinfo | None = None) -> "Query":
        """For a message, as `fold_but_names` gives it."""
        analysis = analyse(folded)
        concepts = {
            term: Concept(term, math.sqrt(times) * _CHARACTER)
            if is_han_character(term)
            else Concept(term, math.sqrt(times), _stand_ins(term))
            for term, times in Counter(analysis.terms).items()
        }
        for term, forms in other_forms(analysis).items():
            concepts[term] = concepts[term]._replace(stand_ins=_stand_ins(term) + tuple((one, ALIKE) for one in forms))
        for character in analysis.alone:
            stand_ins = ((character, _INSIDE_A_WORD), *_stand_ins(character))
            weight = (1 - _CHARACTER) * segmenting.weight_alone(character)
            concepts[ALONE + character] = Concept(ALONE + character, weight, stand_ins)
        days = tuple(periods(folded, datetime.now(zone).date())[:4])
        return cls(concepts, days, zone, bool(_WHEN.search(folded)), bool(_NAME.search(folded)))

    @classmethod
    def of_cues(cls, text: str) -> "Query":
        """Finds the records whose cues the text may hold."""
        return cls({CUE + piece: Concept(CUE + piece, 1.0) for piece in pieces(fold(text[:MAX_QUERY_CHARS]))})

    @classmethod
    def of_days(cls, marks: Iterable[str]) -> "Query":
        """Finds the records that tell of something which happens on those days, see `text.calendar`."""
        return cls({HAPPENS + mark: Concept(HAPPENS + mark, 1.0) for mark in marks})

    def weighed(self, worth: Mapping[str, float], otherwise: float) -> "Query":
        """With the weight of each term multiplied."""
        weighed = {
            term: one._replace(weight=one.weight * worth.get(term, otherwise)) for term, one in self.concepts.items()
        }
        return replace(self, concepts=weighed)

    def plus(self, text: str, weight: float) -> "Query":
        """With another text's terms too, at a lower weight."""
        more = Query.parse(text).concepts.values()
        new = {one.term: one._replace(weight=one.weight * weight) for one in more if one.term not in self.concepts}
        return replace(self, concepts={**self.concepts, **new})

    def standing_in(self, phrase: str, other: str) -> "Query":
        """With the words of `other` as stand-ins for those of a phrase that the query holds."""
        said, others = ([term for term in Query.parse(text).concepts if len(term) > 1] for text in (phrase, other))
        extra = tuple((term, ALIKE / len(others)) for term in others)
        known = (self.concepts[term] for term in said if term in self.concepts)
        wider = {one.term: one._replace(stand_ins=one.stand_ins + extra) for one in known}
        return replace(self, concepts={**self.concepts, **wider})


@lru_cache(maxsize=4096)
def _stand_ins(term: str) -> tuple[tuple[str, float], ...]:
    alike, kinds = related(term)
    worth = dict.fromkeys(kinds, A_KIND_OF) | dict.fromkeys(alike, ALIKE)
    return tuple((ALONE + other if is_han_character(other) else other, share) for other, share in worth.items())
