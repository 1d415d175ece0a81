"""Finds skills by a request's words. Most are described in English, whatever language is spoken to them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from hermes_memory_os.search.index import Index
from hermes_memory_os.search.ranking import Bm25Match, query_terms, rank
from hermes_memory_os.text import segmenting, translating
from hermes_memory_os.text.lexicon import related
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.stopwords import COMMON, PLEASANTRIES
from hermes_memory_os.text.terms import analyse, is_han_character, stem

_MAX_TRANSLATED = 40  # words of one request
_COMMON_AS_WRITTEN = 0.5  # the weight of a word that any request may hold
_COMMON_TRANSLATED = 0.3  # the same for a translation, which is less sure
_PER_LATER_MEANING = 0.9  # a dictionary gives the usual meaning first
_TELLING = 0.5  # a translation of less weight helps to rank, but is no reason to suggest a skill

_COMMON_STEMS = frozenset(map(stem, COMMON | PLEASANTRIES))


def find(index: Index, request: str, limit: int) -> list[Bm25Match]:
    """Best first. A Chinese word counts once for a skill, by the meaning that fits it best."""
    folded = fold(request)
    analysis = analyse(folded)
    english = [word for word in analysis.words if word.isascii()]
    in_chinese = [other for word in english for other in related(stem(word))[0] if not other.isascii()]
    own = list(dict.fromkeys(query_terms(request) + in_chinese))
    chinese = [word for word in analysis.words if is_han_character(word[0]) and len(word) > 1]
    to_translate = list(dict.fromkeys([*translating.words_for_work_in(folded), *chinese, *analysis.alone]))
    if not to_translate:
        return _rank(index, own, limit)

    @cache
    def scores_of(term: str) -> dict[str, float]:
        return {match.key: match.score for match in rank(index, [term], limit)}

    # Two words of a request often share a meaning, as 架构 and 架构图 do. Then it counts once too.
    by_term: dict[str, dict[str, float]] = defaultdict(dict)
    shared: dict[str, set[str]] = defaultdict(set)
    for word in to_translate[:_MAX_TRANSLATED]:
        best: dict[str, tuple[float, float, Sequence[str]]] = {}
        for place, meaning in enumerate(translating.meanings(word)):
            weight = _weight(word, meaning) * _PER_LATER_MEANING**place
            for skill in set.intersection(*(set(scores_of(term)) for term in meaning)):
                fit = weight * sum(scores_of(term)[skill] for term in meaning), weight, meaning
                best[skill] = max(best.get(skill, fit), fit)
        for skill, (_, weight, best_meaning) in best.items():
            for term in set(best_meaning).difference(own):
                by_term[skill][term] = max(by_term[skill].get(term, 0), weight * scores_of(term)[skill])
            if weight >= _TELLING:
                shared[skill].update(best_meaning)
    totals = {skill: sum(scores.values()) for skill, scores in by_term.items()}
    for match in _rank(index, own, limit):
        totals[match.key] = totals.get(match.key, 0) + match.score
        shared[match.key] |= match.terms
    ranked = sorted(totals, key=lambda skill: (-totals[skill], skill))[:limit]
    return [Bm25Match(skill, totals[skill], frozenset(shared[skill])) for skill in ranked]


def _rank(index: Index, query: list[str], limit: int) -> list[Bm25Match]:
    """Among a few hundred descriptions, a word such as "help" looks rare, though any request may hold it."""
    common = [term for term in query if term in _COMMON_STEMS]
    telling = [term for term in query if term not in _COMMON_STEMS]
    scores: dict[str, float] = defaultdict(float)
    shared: dict[str, frozenset[str]] = defaultdict(frozenset)
    for weight, some in ((1.0, telling), (_COMMON_AS_WRITTEN, common)):
        for match in rank(index, some, limit):
            scores[match.key] += weight * match.score
            shared[match.key] |= match.terms
    ranked = sorted(scores, key=lambda skill: -scores[skill])[:limit]
    return [Bm25Match(skill, scores[skill], shared[skill]) for skill in ranked]


def _weight(word: str, meaning: Sequence[str]) -> float:
    weight = segmenting.weight_alone(word) if is_han_character(word) else 1.0
    return weight * _COMMON_TRANSLATED if word in COMMON or _COMMON_STEMS.issuperset(meaning) else weight
