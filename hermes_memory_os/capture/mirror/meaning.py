"""What an edit of a notes file means for the facts: a correction, a removal, or only making room.

It compares words and asks no model. A fact that left a full file stays, unless the person spoke against it or a new
entry contradicts it.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from hermes_memory_os.capture import notes
from hermes_memory_os.capture.compare import conflicts, support
from hermes_memory_os.capture.extract import extractor, sentence_analysis
from hermes_memory_os.capture.extract.cues import corrections
from hermes_memory_os.capture.extract.extractor import Candidate
from hermes_memory_os.capture.extract.own_words import own_words
from hermes_memory_os.capture.extract.sentence_analysis import is_negated, plain, share, specifics, topic, weight
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.writes import Origin

_SHORTER = 0.85  # a text of more than this share of the old length was not written to make room
_ALIKE = 0.5
_DRAWN_ON = 0.3


@dataclass(frozen=True, kw_only=True)
class NoteEdit:
    """What is known of how a file was changed. Of an edit by hand, nothing is."""

    file: str = ""
    operations: Sequence[Mapping[str, Any]] = ()  # as Hermes' memory tool takes them
    origin: Origin = field(default_factory=Origin)
    said: Sequence[str] = ()  # the person's last few messages, newest first
    today: date = field(default_factory=date.today)
    short_of_room: bool = False
    approved: bool = False  # by the person, as a proposal

    def wrote(self, text: str) -> bool:
        return any(_holds(text, notes.new_text(operation)) for operation in self.operations)

    def replaced(self, old: str, new: str) -> bool:
        return any(
            _holds(old, str(operation.get("old_text") or "")) and _holds(new, notes.new_text(operation))
            for operation in self.operations
            if operation.get("action") in ("replace", "patch")
        )


@dataclass
class Outcome:
    added: list[str] = field(default_factory=list)
    revised: dict[str, Version] = field(default_factory=dict)  # by its new text
    shortened: dict[str, list[Version]] = field(default_factory=dict)  # these stay, and the entry stands for them
    deleted: list[Version] = field(default_factory=list)


def interpret(edit: NoteEdit, new: Sequence[str], gone: Sequence[Version], for_room: Sequence[Version]) -> Outcome:
    """`new` are the new entries and `gone` the facts that lost theirs. Those in `for_room` may have only made room."""
    outcome, left = Outcome(), list(gone)
    spared = [fact for fact in for_room if not is_opposed(fact.content, edit)]
    for text in new:
        old = _predecessor(text, left, edit)
        sources = [fact for fact in spared if fact == old or _draws_on(text, fact.content)]
        may_shorten = (old is None or old in spared) and len(text) < sum(len(fact.content) for fact in sources)
        if may_shorten and _says_nothing_new(text, [fact.content for fact in sources]):
            outcome.shortened[text] = sources
        elif old is None or (old in spared and _only_loses_detail(old.content, text, len(sources) > 1, edit)):
            outcome.added.append(text)
        else:
            outcome.revised[text] = old
            left.remove(old)
    outcome.deleted = [fact for fact in left if fact not in spared]
    return outcome


def is_opposed(text: str, edit: NoteEdit) -> bool:
    """Whether the person asked to remove it, denied it or corrected it."""
    if edit.approved or any(support.asks_to_remove([text], message) for message in edit.said):
        return True
    candidates = (one for message in edit.said for one in extractor.extract(message, edit.today))
    if any(_clashes(candidate, text) for candidate in candidates if candidate.kind == "correction"):
        return True
    said = (part for message in edit.said[:1] for part in sentence_analysis.sentences(own_words(message)))
    return any(_denies(sentence, text) for sentence in said if not sentence_analysis.is_question(sentence))


def _denies(sentence: str, text: str) -> bool:
    ours, theirs = topic(sentence), topic(text)
    is_on_it = weight([word for word in ours if word in theirs]) >= 1 and share(ours, theirs) >= _ALIKE
    corrects = corrections.CORRECTING.match(plain(sentence)) is not None
    return is_on_it and (corrects or (is_negated(sentence) and not is_negated(text)))


def _predecessor(text: str, gone: Sequence[Version], edit: NoteEdit) -> Version | None:
    """The fact whose entry `text` took the place of. A model may also remove one entry and add its successor."""

    def likeness(fact: Version) -> float:
        ours, theirs = topic(text), topic(fact.content)
        return min(share(ours, theirs), share(theirs, ours))

    likeliest = sorted(gone, key=likeness, reverse=True)
    named = [fact for fact in likeliest if edit.replaced(fact.content, text)]
    contradicted = [fact for fact in likeliest if _contradicts(text, fact.content)]
    alike = [fact for fact in likeliest if likeness(fact) >= _ALIKE and not edit.wrote(text)]
    named_and_contradicted = [fact for fact in named if fact in contradicted]
    return next(iter(named_and_contradicted or named or contradicted or alike), None)


def _only_loses_detail(old: str, new: str, merges: bool, edit: NoteEdit) -> bool:
    """Whether `new` is `old` in fewer and partly other words, so that both can be facts."""
    lost_words, lost_values = set(topic(old)) - set(topic(new)), specifics(old) - specifics(new)
    if not (lost_words or lost_values) or not (merges or len(new) <= _SHORTER * len(old)):
        return False
    has_other_value = not merges and bool(specifics(new) - specifics(old))
    heard = topic(" ".join(edit.said[:1]))
    has_news = not merges and weight([word for word in _new_words(new, [old]) if word in heard]) >= 1
    return not (has_other_value or has_news or _contradicts(new, old))


def _says_nothing_new(text: str, sources: Sequence[str]) -> bool:
    if weight(_new_words(text, sources)) >= 1 or not specifics(text) <= specifics(" ; ".join(sources)):
        return False
    theirs = [clause for source in sources for clause in _clauses(source)]
    for clause in _clauses(text):
        shares = [share(topic(clause), topic(other)) for other in theirs]
        nearest = [other for other, one in zip(theirs, shares, strict=True) if one == max(shares)]
        if all(is_negated(other) != is_negated(clause) for other in nearest):
            return False
    return True


def _new_words(text: str, sources: Sequence[str]) -> list[str]:
    """Without abbreviations, such as "pref" for "prefers"."""
    known = topic(" ; ".join(sources))
    return [word for word in topic(text) if not any(other.startswith(word) for other in known)]


def _draws_on(text: str, source: str) -> bool:
    common = [word for word in topic(source) if word in topic(text)]
    is_a_clause = any(len(words) > 1 and share(words, common) == 1 for words in map(topic, _clauses(text)))
    return weight(common) >= 1 and (is_a_clause or share(topic(source), common) >= _DRAWN_ON)


def _contradicts(new: str, old: str) -> bool:
    return any(_clashes(Candidate("fact", part, part), old) for part in dict.fromkeys([new, *_clauses(new)]))


def _clashes(candidate: Candidate, text: str) -> bool:
    return conflicts.settle(candidate, [conflicts.Known("", text)]).outcome in ("supersede", "doubt")


def _clauses(text: str) -> Iterable[str]:
    parts = (part for sentence in sentence_analysis.sentences(text) for part in re.split(r", |，", sentence))
    return [clause for part in parts if (clause := part.strip(" ;；.。"))]


def _holds(text: str, part: str) -> bool:
    return bool(part.strip()) and notes.letters(part) in notes.letters(text)
