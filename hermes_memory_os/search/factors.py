"""What a record's header says of its worth to a query: its days, its neighbours and its kind."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hermes_memory_os.search.documents import Trait
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.shelf import NONE, Shelf
from hermes_memory_os.search.weights import Weights

Numbers = NDArray[np.float32]
Slots = NDArray[np.integer]

# Further bits beside those of `Trait`. They are not stored, since they depend on the query or on other records.
NAMED_SPEAKER, _OPENS_SESSION = 256, 512
_MINUTES_A_DAY = 24 * 60
_YEARS_BACK = 8


def kinds(shelf: Shelf, slots: Slots, by_named_speaker: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Each record's traits, with the two further bits."""
    found = shelf.columns["traits"][slots].astype(np.intp)
    found[by_named_speaker] |= NAMED_SPEAKER
    found[(shelf.previous[slots] == NONE) & (shelf.following[slots] != NONE)] |= _OPENS_SESSION
    return found


def named(query: Query, kind: int) -> dict[str, float]:
    return {name: factor for name, bit, factor in _factors(query.asks_when, query.asks_name) if kind & bit}


@cache
def product(asks_when: bool, asks_name: bool) -> Numbers:
    """The product of the factors, for each value that `kinds` can give."""
    every = np.arange(2 * _OPENS_SESSION)
    rows = [np.where(every & int(bit), factor, 1) for _, bit, factor in _factors(asks_when, asks_name)]
    return np.asarray(np.prod(rows, axis=0), np.float32)


def neighbours(shelf: Shelf, slots: Slots) -> list[tuple[Slots, Numbers]]:
    """For each direction in which any has one, the slots' neighbours and the share of their words that counts."""
    before, after = shelf.previous[slots], shelf.following[slots]
    if not np.count_nonzero(before + after != 2 * NONE):
        return []
    need = np.minimum(Weights.SELF_CONTAINED / np.maximum(shelf.index.lengths[slots], 1), 1)
    voices = shelf.columns["voice"]
    own = voices[slots]
    is_monologue = ((voices[before] == own) | (before == NONE)) & ((voices[after] == own) | (after == NONE))
    need[is_monologue] *= Weights.MONOLOGUE
    of_previous = np.full(len(slots), Weights.PREVIOUS, np.float32)
    of_previous[shelf.columns["traits"][before] & int(Trait.ASKS) > 0] += Weights.PREVIOUS_ASKS
    shares: list[tuple[Slots, Numbers | np.float32]] = [
        (before, of_previous),
        (after, np.float32(Weights.FOLLOWING)),
        (shelf.previous[before], np.float32(Weights.SECOND_PREVIOUS)),
        (shelf.following[after], np.float32(Weights.SECOND_FOLLOWING)),
    ]
    return [(others, need * share) for others, share in shares]


def in_periods(shelf: Shelf, query: Query) -> Numbers | None:
    """1 for a record that is from the days that the query names, or speaks of them. None if it names none."""
    if not query.periods:
        return None
    minutes, about_first, about_last = (shelf.columns[name] for name in ("minute", "about_first", "about_last"))
    within, soon_after = np.zeros((2, len(minutes)), np.bool_)
    oldest, newest = (1970 + int(minute / _MINUTES_A_DAY / 365.25) for minute in (minutes.min(), minutes.max()))
    for period in query.periods:
        years = (
            {period.first.year, *range(max(oldest - 1, newest - _YEARS_BACK), newest + 2)} if period.any_year else {0}
        )
        for year in years:
            with suppress(ValueError, OverflowError, OSError):  # 29 February, or a day that the platform cannot place
                first, last = (day.replace(year=year or day.year) for day in (period.first, period.last))
                start, end = _minute(first, query), _minute(last + timedelta(1), query)
                within |= (minutes >= start) & (minutes < end)
                soon_after |= (minutes >= end) & (minutes < end + 7 * _MINUTES_A_DAY)
                # "Last year" in a record says little about one day of it.
                exact = about_last - about_first <= max((last - first).days, 31)
                within |= (about_first <= last.toordinal()) & (about_last >= first.toordinal()) & exact
    days = np.zeros(len(minutes), np.float32)
    days[soon_after & shelf.index.alive] = Weights.TOLD_LATER
    days[within & shelf.index.alive] = 1
    return days


def closeness(shelf: Shelf, query: Query) -> Numbers | None:
    """0 for a record without a vector. None if none has one."""
    if query.meaning is None or shelf.model != query.meaning.model or not shelf.embedded.any():
        return None
    found = np.zeros(len(shelf.embedded), np.float32)
    vectors = shelf.vectors[: len(found)]
    found[: len(vectors)] = query.meaning.closeness(vectors)
    return np.where(shelf.embedded, found, 0)


def _minute(day: date, query: Query) -> int:
    return max(int(datetime.combine(day, time.min, query.zone).timestamp()) // 60, 1)


def _factors(asks_when: bool, asks_name: bool) -> list[tuple[str, int, float]]:
    return [
        ("named speaker", NAMED_SPEAKER, 1 + Weights.SPEAKER),
        ("first person", Trait.PERSONAL, 1 + Weights.PERSONAL),
        ("has a date", Trait.DATED, 1 + Weights.DATED + (Weights.DATED_WHEN_ASKED if asks_when else 0)),
        ("has a name", Trait.NAMES, 1 + Weights.NAMES + (Weights.NAMES_WHEN_ASKED if asks_name else 0)),
        ("opens a session", _OPENS_SESSION, 1 + Weights.OPENS_SESSION),
        ("a question", Trait.ENDS_ASKING, 1 + Weights.ENDS_ASKING),
        ("a reply", Trait.REPLY, 1 + Weights.REPLY),
    ]
