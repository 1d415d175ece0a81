"""Decides how a candidate stands to the facts that are already saved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from hermes_memory_os.capture.compare import comparison, parts, slots, splice
from hermes_memory_os.capture.compare.parts import FactPart
from hermes_memory_os.capture.extract import relative_dates, small_words
from hermes_memory_os.capture.extract.cues import about_people, corrections
from hermes_memory_os.capture.extract.extractor import Candidate
from hermes_memory_os.capture.extract.sentence_analysis import is_negated, pattern, plain, share, topic, values, weight

_SAME_TOPIC = 0.75
_CLAUSES = pattern(r"[,;。\n]~*\S|\.~+\S|\band\b")
_PRONOUN = pattern(r"(?:it|that|this|they)\b|它|[这那]个?[是在]|是?在")
_SAYS_NOTHING = pattern(
    r"^(?:it|that|this|they|he|she)\b|应该|时间|改|换|~年|\b(?:time|day|date|should|new)\b|^(?:on|at|in)~"
)


class Known(NamedTuple):
    uri: str
    text: str
    ends: bool = False
    is_labelled: bool = False  # a model has worded or read it, and will read this message too


@dataclass(frozen=True)
class Settlement:
    outcome: Literal["new", "duplicate", "supersede", "doubt"]
    fact: Known | None = None
    text: str = ""  # what the fact would say afterwards


class _Clash(NamedTuple):
    fact: Known
    text: str
    sure: bool


_Finder = Callable[[Candidate, Known, str, str], _Clash | None]


def settle(candidate: Candidate, known: Sequence[Known], *, speaker: str = "", context: str = "") -> Settlement:
    """Only a correction that clearly fits one fact replaces it. `context` is what the previous turn was about."""
    notes = relative_dates.split(candidate.text)[1]
    text, old, new = (relative_dates.spelled_out(one, notes) for one in (candidate.text, candidate.old, candidate.new))
    originals = {fact._replace(text=relative_dates.spelled_out(fact.text)): fact for fact in known}
    settled = _settle(replace(candidate, text=text, old=old, new=new), list(originals), speaker, context)
    if settled.fact is None:
        return settled
    fact = originals[settled.fact]
    if settled.text == text:
        return Settlement(settled.outcome, fact, candidate.text)
    kept = {words: day for words, day in relative_dates.split(fact.text)[1].items() if words not in notes}
    return Settlement(settled.outcome, fact, relative_dates.worded(settled.text, {**notes, **kept}))


def _settle(candidate: Candidate, known: Sequence[Known], speaker: str, context: str) -> Settlement:
    corrects = candidate.kind == "correction"
    for fact in known:
        # However alike they are, a fact that has what the person calls wrong is no repeat.
        is_wrong = comparison.find(candidate.old, fact.text) and not comparison.find(candidate.new, fact.text)
        repeated = comparison.repeated(candidate.text, fact.text, speaker)
        if repeated and not is_wrong and not comparison.turns_round(candidate, repeated):
            return Settlement("duplicate", fact)
    if not corrects and corrections.ALSO.search(plain(candidate.text)):
        return Settlement("new")
    for find in (_other_small_word, _named_value, _other_value, _opposite, _same_slot, _nearly_the_same):
        if clashes := [clash for fact in known if (clash := _checked(find, candidate, fact, speaker, context))]:
            best = max(clashes, key=lambda clash: clash.sure)
            sure, text = corrects and sum(clash.sure for clash in clashes) == 1, best.text
            if text != best.fact.text:
                return Settlement("supersede" if sure else "doubt", best.fact, text)
            if comparison.turns_round(candidate, best.fact.text):
                return Settlement("doubt", best.fact, candidate.text)
            return Settlement("duplicate", best.fact)
    # It may have a fact's very words, and yet be no repeat: ">5 mg" for "<5 mg".
    twin = next((fact for fact in known if comparison.repeated(candidate.text, fact.text, speaker)), None)
    return Settlement("doubt", twin, candidate.text) if twin else Settlement("new")


def _checked(find: _Finder, candidate: Candidate, fact: Known, speaker: str, context: str) -> _Clash | None:
    """What `find` makes of the part that is spoken of. Where an edit may go wrong, the person's words are proposed."""
    found, every_part = find(candidate, fact, speaker, context), parts.of(fact.text)
    doubt = found and _Clash(fact, candidate.text, sure=False)
    named = {*_subject(candidate, speaker), *topic(candidate.old)} & set(topic(small_words.without(fact.text)))
    if parts.SELF in parts.words_of(candidate.text) and any(not topic(part.text) for part in every_part):
        named.add(parts.SELF)
    part = _part_spoken_of(candidate, fact, every_part, named, speaker)
    if part is None:
        return doubt
    before, after = (splice.hidden(text, candidate.old) for text in (fact.text[: part.start], fact.text[part.end :]))
    if before or after:
        found = find(candidate, fact._replace(text=before + part.text + after), speaker, context)
    if doubt and not found and _has_the_new_value(part.text, candidate):
        return _Clash(fact, fact.text, sure=True)
    if not found or not (found.text.startswith(before) and found.text.endswith(after)):
        return doubt
    # "After 8pm" for "before 7pm" changes more than the time.
    edited = small_words.swapped(found.text[len(before) : len(found.text) - len(after)], candidate.text)
    changed_at = next((at for at, letter in enumerate(part.text) if letter != edited[at : at + 1]), len(part.text) - 1)
    is_shared = edited != part.text and part in every_part and parts.is_shared(every_part, part, changed_at, named)
    if is_shared or splice.is_garbled(edited, part.text, candidate):
        return _Clash(fact, candidate.text, sure=False)
    return _Clash(fact, fact.text[: part.start] + edited + fact.text[part.end :], found.sure)


def _part_spoken_of(
    candidate: Candidate, fact: Known, every_part: list[FactPart], named: set[str], speaker: str
) -> FactPart | None:
    """All of the fact, if the statement has a word for each of its words. None if it is not clear."""
    words = {
        word for part in every_part for word in parts.words_of(part.text) if word != parts.SELF or not topic(part.text)
    }
    if len(every_part) == 1 or words <= {*topic(candidate.text), *topic(speaker), *named}:
        return FactPart(0, len(fact.text), fact.text, listed=False)
    fitting = parts.holding(every_part, named)
    if len(fitting) > 1 and candidate.old:
        fitting = [part for part in fitting if comparison.find(candidate.old, part.text)]
    elif len(fitting) > 1:
        kinds = {value.kind for value in values(candidate.text)}
        fitting = [part for part in fitting if kinds & {value.kind for value in values(part.text)}]
    return fitting[0] if len(fitting) == 1 else None


def _has_the_new_value(text: str, candidate: Candidate) -> bool:
    ours = values(candidate.text)
    return bool(comparison.find(candidate.new, text) or ours) and not comparison.beyond(ours, values(text))


def _subject(candidate: Candidate, speaker: str) -> list[str]:
    """What a correction is about, without the words that make it one."""
    text = candidate.text.replace(candidate.new, " ") if candidate.new else candidate.text
    text = small_words.without(text, only_at_values=True)
    return comparison.about(_SAYS_NOTHING.sub(" ", corrections.CHANGED.sub(" ", plain(text))), speaker)


def _fits(candidate: Candidate, fact: Known, speaker: str, context: str) -> bool | None:
    """True if both are about one thing, False if they may be, and None if they are not."""
    ours, theirs = _subject(candidate, speaker), comparison.about(fact.text, speaker)
    if not ours:
        if share(theirs, topic(context)) >= 0.6:
            return True
        # A name tells which fact may be meant. A day or a number is in too many.
        changes = corrections.CHANGED.search(plain(candidate.text)) or small_words.contrast(
            candidate.new, candidate.old
        )
        return False if topic(candidate.old) and changes else None
    is_a_word = weight(ours) >= 1 or ours[0] * 2 in plain(candidate.text)  # 乐乐 is a name
    if share(ours, theirs) < (0.5 if candidate.old else _SAME_TOPIC) or not is_a_word:
        return None
    return share(ours, theirs) == 1 and _same_people(candidate, fact)


def _only_one_is_negated(candidate: Candidate, fact: Known) -> bool:
    return is_negated(candidate.text) != is_negated(fact.text)


def _same_people(candidate: Candidate, fact: Known) -> bool:
    """What "I" do is not what my wife does."""
    ours, theirs = (set(about_people.KIN.findall(plain(text).lower())) for text in (candidate.text, fact.text))
    return ours == theirs or not about_people.FIRST_PERSON.search(plain(candidate.text))


def _other_small_word(candidate: Candidate, fact: Known, speaker: str, context: str) -> _Clash | None:
    """As in "under the mat" for "on the mat", and 饭后 for 饭前. The rest of the fact stays as it is."""
    ours = _subject(replace(candidate, text=small_words.without(candidate.text), new=""), speaker)
    is_within = share(ours, topic(fact.text)) == 1 and not comparison.beyond(values(candidate.text), values(fact.text))
    if not is_within or weight(ours) < 1:
        return None
    text = small_words.swapped(fact.text, candidate.text)
    if text == fact.text or _only_one_is_negated(candidate, fact):
        return None
    theirs = comparison.about(small_words.without(fact.text), speaker)
    # "It is under the table" may be said of anything.
    names_it = not _PRONOUN.match(plain(candidate.text)) and (theirs[:1] == ours[:1] or share(theirs, ours) >= 0.6)
    sure = (names_it and _same_people(candidate, fact)) or share(theirs, topic(context)) >= 0.6
    return _Clash(fact, text, sure)


def _named_value(candidate: Candidate, fact: Known, speaker: str, context: str) -> _Clash | None:
    """As in "Friday, not Thursday". The rest of the fact stays as it is."""
    candidate = _narrowed(candidate, fact)
    found = comparison.find(candidate.old, fact.text)
    if not found or not candidate.new or (fits := _fits(candidate, fact, speaker, context)) is None:
        return None
    lead, new = fact.text[: found.start()], comparison.bare(candidate.new)
    if small_words.LEADING_PREPOSITION.match(candidate.new) and (old := small_words.TRAILING_PREPOSITION.search(lead)):
        lead, new = lead[: old.start()], candidate.new.strip()
    return _Clash(fact, splice.spliced(lead, new, fact.text[found.end() :]), fits)


def _narrowed(candidate: Candidate, fact: Known) -> Candidate:
    """In "3 May 2035, not 2030", only the year takes the place of 2030, if the fact has the rest already."""
    old = values(candidate.old)
    if len(old) != 1 or weight(topic(candidate.old)) >= 1:
        return candidate
    for value in values(candidate.new):
        rest = f"{candidate.new[: value.start]} {candidate.new[value.end :]}"
        new_words = set(topic(rest)) - {*topic(fact.text), *topic(candidate.old)}
        is_known = not new_words and not comparison.beyond(values(rest), values(fact.text))
        if value.kind == old[0].kind and is_known and (topic(rest) or values(rest)):
            wrong, right = candidate.old[old[0].start : old[0].end], candidate.new[value.start : value.end]
            return replace(candidate, old=wrong, new=right)
    return candidate


def _other_value(candidate: Candidate, fact: Known, speaker: str, context: str) -> _Clash | None:
    """The same matter with another day, time or number."""
    ours, theirs = values(candidate.text), values(fact.text)
    if not ours or (fits := _fits(candidate, fact, speaker, context)) is None:
        return None
    if candidate.kind != "correction":
        alike = share(comparison.about(fact.text, speaker), comparison.about(candidate.text, speaker)) >= _SAME_TOPIC
        differs = [value.senses for value in ours] != [value.senses for value in theirs]
        comparable = {value.kind for value in ours} & {value.kind for value in theirs}
        return _Clash(fact, candidate.text, sure=False) if alike and differs and comparable else None
    if _only_one_is_negated(candidate, fact):
        return None
    named = values(candidate.old)
    if named and not any(value.agrees_with(other) for value in named for other in theirs):
        fits = False
    fresh = comparison.beyond(ours, theirs)
    stale = [value for value in theirs if not any(other.senses <= value.senses for other in ours)]
    if fits and not fresh and not {value.kind for value in stale} & {value.kind for value in ours}:
        return _Clash(fact, fact.text, sure=True)  # it has been made already
    pairs = [(old, new) for new in fresh for old in stale if old.kind == new.kind]
    if not pairs or not len(pairs) == len(fresh) == len({old for old, _ in pairs}):
        return _Clash(fact, candidate.text, sure=False) if fresh and stale else None
    text = fact.text
    for old, new in sorted(pairs, key=lambda pair: -pair[0].start):
        value = splice.with_part_of_day(fact.text[old.start : old.end], candidate, new)
        text = text[: old.start] + value + text[old.end :]
    return _Clash(fact, text, fits)


def _opposite(candidate: Candidate, fact: Known, speaker: str, _context: str) -> _Clash | None:
    if not _only_one_is_negated(candidate, fact):
        return None
    ours = comparison.about(about_people.STANCE.sub(" ", plain(candidate.text)), speaker)
    theirs = comparison.about(about_people.STANCE.sub(" ", plain(fact.text)), speaker)
    if share(ours, theirs) < _SAME_TOPIC or share(theirs, ours) < 0.3:
        return None
    whole = share(theirs, ours) == share(ours, theirs) == 1 and not _CLAUSES.search(plain(fact.text))
    return _Clash(fact, candidate.text, whole)


def _same_slot(candidate: Candidate, fact: Known, speaker: str, _context: str) -> _Clash | None:
    ours, theirs = plain(candidate.text), plain(fact.text)
    if (is_replaced := slots.replaces(ours, theirs, speaker, is_labelled=fact.is_labelled)) is None:
        return None
    # Replacing the whole text must not lose what else it says, and "not in Paris" does not say where.
    return _Clash(fact, candidate.text, is_replaced and not _CLAUSES.search(theirs) and not is_negated(ours))


def _nearly_the_same(candidate: Candidate, fact: Known, speaker: str, _context: str) -> _Clash | None:
    """A correction that differs from a fact by a word or so, or by their order. Only the person can tell."""
    if candidate.kind != "correction":
        return None
    ours, theirs = _subject(replace(candidate, new=""), speaker), comparison.about(fact.text, speaker)
    common = weight([unit for unit in ours if unit in theirs])
    if common < 1:
        return None
    if _is_made(candidate, fact, speaker):
        return _Clash(fact, fact.text, sure=True)
    apart = max(weight(ours), weight(theirs)) - common
    return _Clash(fact, candidate.text, sure=False) if not apart or (common >= 2 and apart <= 1) else None


def _is_made(candidate: Candidate, fact: Known, speaker: str) -> bool:
    """Whether the fact says it already, perhaps among other things."""
    if comparison.find(candidate.old, fact.text) or _only_one_is_negated(candidate, fact):
        return False
    ours, theirs = (" ".join(comparison.about(text, speaker)) for text in (candidate.text, fact.text))
    if comparison.find(candidate.new, fact.text):
        return share(_subject(candidate, speaker), theirs.split()) == 1 or f" {ours} " in f" {theirs} "
    return f" {ours} " in f" {theirs} " and not comparison.beyond(values(candidate.text), values(fact.text))
