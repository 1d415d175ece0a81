"""From the pages that were read to sources: mirrors merged, and passages ranked against the question."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.research.journal import WebPage
from hermes_memory_os.research.passages import Span, passages, sentences
from hermes_memory_os.research.substance import is_statement
from hermes_memory_os.research.urls import identity, looks_primary
from hermes_memory_os.search.index import Index, encode
from hermes_memory_os.search.ranking import query_terms, rank
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.terms import stem, words

# Segmenting Chinese is slow, so of a long page only the likeliest passages are indexed.
_INDEXED_PER_PAGE = 80
_INDEXED_IN_A_HURRY = 8
_HURRY_SECONDS = 3
_QUOTATIONS_PER_PAGE = 8
# The searches' own words find a page that is in another language than the question.
_WEIGHT_OF_SEARCHES = 0.25
_MIRROR_SHARE = 0.8


@dataclass(frozen=True)
class Excerpt:
    text: str
    start: int  # in characters of the saved page
    relevance: float


@dataclass
class WebSource:
    page: WebPage
    mirrors: list[str] = field(default_factory=list)
    quotations: list[Excerpt] = field(default_factory=list)  # best first; the opening, if nothing matches

    @property
    def relevance(self) -> float:
        return self.quotations[0].relevance


def page_file(number: int) -> str:
    return f"pages/{number:02}.txt"


def rank_sources(
    pages: Sequence[WebPage], question: str, searches: Iterable[str], deadline: Deadline
) -> list[WebSource]:
    """Best first."""
    searched = " ".join(searches)
    sources = _merge_mirrors(pages, _stems(question))
    wanted = _stems(f"{question} {searched}")
    found: dict[str, tuple[WebSource, str, int]] = {}
    records = []
    for source in sources:
        text, title = source.page.text, encode(source.page.title)
        most = _INDEXED_PER_PAGE if deadline.left > _HURRY_SECONDS else _INDEXED_IN_A_HURRY
        for start, end in _likeliest(text, wanted, most):
            key = str(len(found))
            found[key] = source, text[start:end], start
            # A passage seldom repeats what its page is about.
            records.append((key, title + encode(text[start:end])))
    index = Index()
    index.put(records)

    asked = query_terms(question)
    added = [term for term in query_terms(searched) if term not in asked]
    scores: dict[str, float] = {}
    for query, weight in ((asked, 1.0), (added, _WEIGHT_OF_SEARCHES)):
        for match in rank(index, query, max(len(records), 1)):
            scores[match.key] = scores.get(match.key, 0) + weight * match.score

    for key in sorted(found, key=lambda key: -scores.get(key, 0)):
        source, text, start = found[key]
        if not source.quotations or (key in scores and len(source.quotations) < _QUOTATIONS_PER_PAGE):
            source.quotations.append(Excerpt(text, start, round(scores.get(key, 0), 3)))
    return sorted(sources, key=lambda source: -source.relevance * (1.1 if looks_primary(source.page.url) else 1))


def bears_on(source: WebSource, query: str) -> bool:
    """Whether the source says something about the query.

    It must share two words with it, since one is chance ("How long is the warranty?", "This won't take long"); of a
    very short query, one. A title alone is not enough, since a page behind a login keeps its title.
    """
    stems = _stems(query)

    def held(text: str) -> set[str]:
        folded = fold(text)
        return {word for word in stems if re.search(_at_start_of_word(word), folded)}

    def is_answered(quotation: Excerpt) -> bool:
        lines = [quotation.text[start:end] for start, end in sentences(quotation.text)]
        for before, line in pairwise(["", *lines]):
            # In a list of questions, "18 months" stands below the words that it is about.
            is_reply = before.endswith(("?", "？")) and len(held(before)) >= needed
            if (held(line) or is_reply) and is_statement(line, query):
                return True
        return False

    needed = 2 if len(stems) > 2 else 1
    quoted = held("\n".join(quotation.text for quotation in source.quotations if is_answered(quotation)))
    return bool(quoted) and len(quoted | held(source.page.title)) >= needed


def _at_start_of_word(word: str) -> str:
    """A pattern. Chinese has no spaces to tell where a word starts."""
    return f"(?<![a-z]){re.escape(word)}" if word.isascii() else re.escape(word)


def _stems(text: str) -> set[str]:
    # The stem of "warranty" is "warranti", which is not in the word.
    return {stem(word).removesuffix("i") or word for word in words(text)}


def _likeliest(text: str, wanted: set[str], most: int) -> list[Span]:
    spans = passages(text)
    if len(spans) <= most:
        return spans
    folded = [fold(text[start:end]) for start, end in spans]
    scores = [0.0] * len(spans)
    for word in sorted(wanted):
        holders = [place for place, passage in enumerate(folded) if word in passage]
        for place in holders:
            scores[place] += len(holders) ** -0.5
    best = sorted(range(len(spans)), key=lambda place: -scores[place])[:most]
    return [spans[place] for place in sorted(best)]


def _merge_mirrors(pages: Sequence[WebPage], asked: set[str]) -> list[WebSource]:
    """A primary source stands for its copies. Otherwise the page that was found first does."""
    kept: list[tuple[WebSource, set[str]]] = []
    for page in sorted(pages, key=lambda page: not looks_primary(page.url)):
        said = {" ".join(page.text[start:end].split()) for start, end in sentences(page.text)}
        for source, original in kept:
            if identity(page.url) == identity(source.page.url) or _is_copy(said, original, asked):
                if page.url not in (source.page.url, *source.mirrors):
                    source.mirrors.append(page.url)
                break
        else:
            kept.append((WebSource(page), said))
    return [source for source, _ in kept]


def _is_copy(said: set[str], original: set[str], asked: set[str]) -> bool:
    """Not if what it adds bears on the question, or changes a number: two editions may differ in just that."""
    added = said - original
    if sum(map(len, added)) > (1 - _MIRROR_SHARE) * sum(map(len, said)):
        return False
    dropped = {re.sub(r"\d+", "", sentence) for sentence in original - said}
    folded = fold("\n".join(added))
    return not any(word in folded for word in asked) and all(re.sub(r"\d+", "", s) not in dropped for s in added)
