"""A record as search sees it, and the bytes that it is stored as: a fixed header, then the hashes of its terms."""

import re
import struct
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from enum import IntEnum

import numpy as np

from hermes_memory_os.search.index import TERM
from hermes_memory_os.text import calendar, changes
from hermes_memory_os.text.dates import periods
from hermes_memory_os.text.names import fold_but_names
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.terms import ANALYSER, analyse, further_terms, pieces, stem, term_id

# Stored beside each record. After any change to `Document.encode`, raise the number: records are then encoded anew.
ENCODING = ANALYSER + 3

# Put before a term that is a speaker's name, a Chinese character that is a word by itself, a piece of a cue,
# a day on which something happens, or the subject of a change. No term of a text starts with one of these marks.
SPEAKER, ALONE, CUE, HAPPENS, SUBJECT = "@", "=", "!", "#", "%"

HEADER = np.dtype(
    [
        ("length", "<u4"),  # in terms, without the marked ones
        ("session", "<u4"),  # a hash; 0 for none
        ("voice", "<u4"),  # a hash of who said it
        ("minute", "<u4"),  # since 1970; 0 for none
        ("about_first", "<u4"),  # the days that the text speaks of, as ordinals; 0 for none
        ("about_last", "<u4"),
        ("traits", "<u4"),
    ]
)
_PACK = struct.Struct("<7I").pack


class Trait(IntEnum):
    ASKS = 1  # it holds a question
    ENDS_ASKING = 2
    PERSONAL = 4  # the speaker speaks of themselves
    DATED = 8
    NAMES = 16  # it holds a proper name or a title
    REPLY = 32  # the assistant said it
    OUTSIDE = 64  # it may repeat a web page or the like
    STEADY = 128  # it tells of no change


_SIGNS = {
    Trait.ASKS: re.compile(r"\?|[吗呢](?!\w)"),
    Trait.ENDS_ASKING: re.compile(r"[?吗呢]\Z"),
    Trait.PERSONAL: re.compile(r"\b(?:i|my|we|our)\b|我"),
}
_YEAR = re.compile(r"(?:19|20)\d\d")
_NEAR_DAYS = 15
_NAME = re.compile(r'[a-z] [A-Z][a-z]|["“《「]')


@dataclass(frozen=True)
class Document:
    text: str
    speaker: str = ""
    session: str = ""  # records of one session are neighbours, in the order of their keys
    time: datetime | None = None  # when it was said; only speech is judged by its form
    cues: str = ""  # phrases that should bring the record up: a disclosure, glossary keywords
    traits: int = 0  # those that the text cannot show
    happens: Collection[str] = ()  # a fact's marks on the calendar. Those of speech are read from its text.

    @property
    def passage(self) -> str:
        """What an embedder is given."""
        return f"{self.speaker}: {self.text}" if self.speaker else self.text

    def encode(self, zone: tzinfo | None = None) -> bytes:
        with_names = fold_but_names(self.text)
        folded = with_names.lower()
        analysis = analyse(with_names, as_record=True)
        names = [stem(word) for word in analyse(fold_but_names(self.speaker), as_record=True).words]
        terms = analysis.terms + names
        marked = [SPEAKER + name for name in names] + [ALONE + character for character in analysis.alone]
        marked += [CUE + piece for piece in set(pieces(fold(self.cues)))] + further_terms(analysis)

        traits, happens = self.traits, self.happens
        if changes.tells_of_a_change(folded[:2000]):
            marked += [SUBJECT + subject for subject in sorted(changes.subjects_of(folded[:2000]))]
        else:
            traits |= Trait.STEADY
        if not self.time:
            about = _days_written_out(folded[:2000])
        else:
            said_on = self.time.astimezone(zone).date()
            dated = periods(folded[:2000], said_on)
            about = [(one.first, one.last) for one in dated[:1]]
            if not traits & Trait.REPLY:
                happens = calendar.marks_in(folded[:2000], said_on, dated)
            traits |= sum(trait for trait, sign in _SIGNS.items() if sign.search(folded))
            if about:
                traits |= Trait.DATED
            if _NAME.search(self.text):
                traits |= Trait.NAMES
        marked += [HAPPENS + mark for mark in sorted(happens)]
        header = _PACK(
            len(terms),
            zlib.crc32(self.session.encode()),
            zlib.crc32(self.speaker.encode(), self.traits & Trait.REPLY),
            max(int(self.time.timestamp()) // 60, 0) if self.time else 0,
            *(map(date.toordinal, about[0]) if about else (0, 0)),
            traits,
        )
        return header + np.array([term_id(term) for term in terms + marked], TERM).tobytes()


def _days_written_out(folded: str) -> list[tuple[date, date]]:
    """A fact is of no particular day, so only dates with a year count. Those close together are one stretch."""
    found = periods(folded, date.min) if _YEAR.search(folded) else []
    days = [one.first for one in found if one.first == one.last and not (one.relative or one.any_year)]
    near = [day for day in days if abs(day - days[0]).days <= _NEAR_DAYS]
    return [(min(near), max(near))] if near else []
