"""Offers to mend facts in which an earlier release wrote a date over the person's words.

It saved 我在今日头条工作 as "我在 2026-12-28 头条工作". The words are still in the recorded turn, and their
beginning in the fact's provenance.
"""

import logging
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache, partial

from sqlalchemy import Connection

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import tables
from hermes_memory_os.capture.extract import extractor, relative_dates
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.capture.rulings import SIGNED
from hermes_memory_os.evidence import store as evidence
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.dates import parse_moment
from hermes_memory_os.graph.tables import versions as version_rows
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.dates import Period
from hermes_memory_os.text.normalise import tidy

log = logging.getLogger(__name__)

_WRITTEN_DATE = lazy_regex(r"\d{4}-\d\d-\d\d|in \d{4}(?:-\d\d)?|\d{4}年(?:\d\d?月)?")
_WRITTEN_PART_OF_DAY = lazy_regex(" 早上| 晚上| in the evening")
_CUT = "..."  # ends a quotation that was too long
_NEIGHBOUR_CHARS = 2
_LONGEST_WAIT_DAYS = 366  # between the words and the approval that saved them


class Repairs:
    """One for each core. It looks through a namespace once in the life of a process."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._searched: set[str] = set()

    def offer(self, scope: Scope) -> int:
        """File a proposal for each such fact that has had none. Returns how many."""
        namespace, filed = self._core.access(scope).namespace, 0
        if namespace in self._searched:
            return 0
        try:
            for fact, origin, said in self._core.database.read(partial(_suspects, namespace=namespace), namespace):
                if write := self._repair(fact, origin, said):
                    proposals.propose(self._core, scope, write, "repair", before=fact.content)
                    filed += 1
        except MemoryOSError as error:
            log.warning("Not every repair of a date could be offered yet: %s", error)
        self._searched.add(namespace)
        return filed

    def _repair(self, fact: Version, origin: Origin, said: str) -> Write | None:
        zone = self._core.config.timezone
        signature = signed[0] if (signed := SIGNED.match(fact.content)) else ""
        saved_on = fact.stated_at.astimezone(zone).date()
        words, said_on = restored(fact.content.removeprefix(signature), _whole_quote(origin.quote, said), saved_on)
        if said_on is None:
            return None
        mended = extractor.with_dates(extractor.Candidate("fact", words, origin.quote), said_on)
        end = parse_moment("until", mended.until, zone) if mended.until and fact.valid_until else None
        if end and end < now():  # a plan that is rightly over
            return None
        until = end.isoformat() if end else ""
        return Write("update", fact.uri, signature + mended.text, valid_until=until, origin=origin)


def _whole_quote(quote: str, said: str) -> str:
    """A quotation that was cut short, with the rest of the turn. What precedes it is no part of the statement."""
    if not quote.endswith(_CUT):
        return quote
    turn, beginning = tidy(said), quote.removesuffix(_CUT)
    if beginning in turn:
        return turn[turn.index(beginning) :]
    return turn or quote  # an item of a list is quoted with its heading


def restored(text: str, quote: str, saved_on: date) -> tuple[str, date | None]:
    """`text` with the words of `quote` in place of dates, and the day they were said. None if it has lost no word."""
    said_on, parts, done = None, [], 0
    mentions_on = cache(lambda day: list(relative_dates.mentions(quote, day)))
    for written in _WRITTEN_DATE.finditer(text):
        if written[0] in quote:
            continue
        for day, period in _readings(mentions_on, written[0], saved_on):
            words, before, after = quote[period.start : period.end], text[: written.start()], text[written.end() :]
            if re.search("(?i)[早晚]|night", words) and (part := _WRITTEN_PART_OF_DAY.match(after)):
                after = after[part.end() :]
            if _meets(before[::-1], quote[: period.start][::-1]) and _meets(after, quote[period.end :]):
                # A space was put between a date and a Chinese word.
                lead = text[done : written.start()]
                parts += [lead if quote[: period.start].endswith(" ") else lead.rstrip(" "), words]
                rest = after if quote[period.end :].startswith(" ") else after.lstrip(" ")
                said_on, done = day, len(text) - len(rest)
                break
    return "".join([*parts, text[done:]]), said_on


def _readings(
    mentions_on: Callable[[date], list[Period]], written: str, saved_on: date
) -> Iterator[tuple[date, Period]]:
    """The words that give this date, each with the day on which they do, latest first."""
    numbers = [int(digits) for digits in re.findall(r"\d+", written)]
    if not any(period.relative for period in mentions_on(saved_on)):
        return
    for waited in range(_LONGEST_WAIT_DAYS):
        day = saved_on - timedelta(waited)
        for period in mentions_on(day):
            stamp = [int(digits) for digits in re.findall(r"\d+", relative_dates.stamp(period))]
            if period.relative and stamp == numbers:
                yield day, period


def _meets(text: str, quote: str) -> bool:
    """Whether both begin alike. A fact may end before its quotation does, or go on with another date."""
    ours, theirs = ("".join(side.split())[:_NEIGHBOUR_CHARS] for side in (text, quote))
    return theirs.startswith(re.split(r"\d", ours)[0])


def _suspects(connection: Connection, namespace: str) -> list[tuple[Version, Origin, str]]:
    """Facts that the pipeline took from someone's words, that hold a year, and for which no repair was offered.

    Each comes with what the person said in its turn, if that is recorded.
    """
    query = versions.CURRENT.where(
        version_rows.c.namespace == namespace,
        version_rows.c.content.like("%20__%"),
        version_rows.c.origin["via"].as_string().in_(["capture", "extraction"]),
    )
    facts = [fact for fact in versions.fetch(connection, query) if not relative_dates.split(fact.content)[1]]
    columns = tables.proposals.c
    earlier = proposals.fetch(connection, columns.namespace == namespace, columns.cause == "repair")
    offered = {(proposal.uri, proposal.before) for proposal in earlier}
    facts = [fact for fact in facts if (fact.uri, fact.content) not in offered]
    known = versions.origins_of(connection, [fact.id for fact in facts])
    turns = evidence.by_turn_id(connection, namespace, [origin.turn for origin in known.values() if origin.turn])
    said = {row.turn_id: row.text for row in turns.values() if row.role == "person"}
    return [(fact, known[fact.id], said.get(known[fact.id].turn, "")) for fact in facts]
