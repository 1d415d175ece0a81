"""Finds what is worth keeping in a person's words, without a model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from hermes_memory_os.capture import cues, relative_dates, wording
from hermes_memory_os.capture.wording import plain, unquoted
from hermes_memory_os.text.normalise import tidy

Kind = Literal["fact", "preference", "correction", "rule", "noise"]

MAX_CANDIDATES = 12
_MAX_CHARS = 8000
_SENTENCE_CHARS = 600
_PASSING_CHARS = 200
# Further into a message than this, "remember that" is more likely part of a pasted text than a request.
_OWN_WORDS_CHARS = 400
_MARKS = " \t\n,，.。!！?？;；:：、~～-—"


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    text: str  # to be saved, with relative dates resolved
    quote: str  # as it was said
    asked: bool = False  # the person asked for it to be remembered
    lasting: bool = True  # False for a correction that means nothing unless it corrects a saved fact
    old: str = ""  # what a correction says is wrong
    new: str = ""  # and what it puts there
    until: str = ""  # the ISO date after which a plan is over
    why_noise: str = ""


def extract(said: str, today: date) -> list[Candidate]:
    """Noise is listed only where a cue was met and turned down, so small talk gives nothing at all."""
    found = [_dated(candidate, today) for candidate in _candidates(own_words(said), today)]
    return list({candidate.text: candidate for candidate in found}.values())[:MAX_CANDIDATES]


def own_words(said: str) -> str:
    """Without code, logs, and a text that is handed over to be translated or summarised."""
    text = cues.FENCED.sub("\n", tidy(said[:_MAX_CHARS]))
    masked = unquoted(text)
    if handed := cues.HANDED_OVER.search(masked):
        start = max(masked.rfind(mark, 0, handed.start()) for mark in (". ", "。", "\n", "!", "?")) + 1
        if not cues.REQUEST.search(masked[start : handed.start()].strip()):
            text = text[:start]
    lines = text.split("\n")
    machine = [place for place, line in enumerate(lines) if _is_machine_line(line)]
    # What stands between a log's first and last line belongs to it.
    return "\n".join(lines[: machine[0]] + lines[machine[-1] + 1 :] if machine else lines)


def _is_machine_line(line: str) -> bool:
    return bool(cues.MACHINE_LINE.search(line[:_SENTENCE_CHARS])) and not cues.REQUEST.match(plain(line[:80]))


def _candidates(text: str, today: date) -> Iterator[Candidate]:
    sentences = wording.sentences(text)
    position, listing, correcting = 0, "", False
    for place, sentence in enumerate(sentences):
        near_start, position = position < _OWN_WORDS_CHARS, position + len(sentence)
        if len(sentence) > _SENTENCE_CHARS:
            continue
        item, following = cues.LIST_ITEM.match(sentence), "".join(sentences[place + 1 : place + 2])
        if listing and (item or listing == sentences[place - 1]):
            yield _requested(sentence[item.end() if item else 0 :], f"{listing} {sentence}", today, firm=True)
            continue
        listing, masked = "", unquoted(sentence)
        request = cues.REQUEST.search(masked) if near_start else None
        after = cues.REQUEST_AFTER.search(masked) if near_start else None
        if request and request["firm"] and not masked[request.end() :].strip(_MARKS) and masked.endswith(":"):
            listing = sentence
        elif after and masked[: after.start()].strip(_MARKS):
            yield _requested(sentence[: after.start()], sentence, today, firm=True, backwards=True)
        elif after:
            continue
        elif near_start and (cue := cues.REQUEST_AFTER.match(unquoted(following))) and not request:
            yield _requested(sentence, f"{sentence} {following[: cue.end()]}", today, firm=True, backwards=True)
        elif request:
            yield _requested(sentence[request.end() :], sentence, today, firm=bool(request["firm"]))
        else:
            yield from _in_passing(sentence, today, correcting=correcting, may_correct=near_start)
        correcting = cues.CORRECTING.fullmatch(masked) is not None


def _requested(body: str, quote: str, today: date, *, firm: bool, backwards: bool = False) -> Candidate:
    """`firm` is a cue that asks for memory. The others, such as "don't forget", mostly go with the task at hand."""
    polite = cues.POLITE_QUESTION.search(plain(quote)) is not None
    body = _cut(_cut(_after(body, cues.ASIDE), cues.TAG), cues.TAIL)
    if polite:
        body = body.strip(_MARKS).removesuffix("吗").removesuffix("嗎")
    asks, body = wording.is_question(body), body.strip(_MARKS)
    shape, kind = plain(body), _kind_of(body)
    if asks:
        return _noise(quote, "question")
    if cues.FOR_NOW.search(shape):
        return _noise(quote, "temporary")
    if not kind and (not firm or _is_vague(body) or (backwards and _is_errand(shape))):
        plan = _plan(re.sub(r"(?i)^to ", "", body), quote, today)
        return plan or _noise(quote, "vague" if firm else "task")
    if kind == "rule" or (not kind and (wording.is_instruction(body) or cues.RULE.search(plain(quote)))):
        return Candidate("rule", re.sub(r"(?i)^to ", "", body), quote, asked=True)
    if correction := _correction(body, quote, cued=False):
        return replace(correction, asked=True, lasting=True, text=correction.text if correction.lasting else body)
    return Candidate(kind or "fact", body, quote, asked=True)


def _is_errand(shape: str) -> bool:
    """A request to look something up and remember it is about the answer, which is not in the words."""
    return bool(cues.COMMAND.search(shape) or cues.LOOKING_UP.search(shape))


def _is_vague(body: str) -> bool:
    shape, topic, values = plain(body), wording.topic(body), wording.values(body)
    if wording.weight(topic) + len(values) < 1.5 or not topic:
        return True
    if wording.is_chinese(body):
        return bool(cues.BARE_NOUN.search(shape) or (cues.POINTER.search(shape) and not values))
    return bool(cues.POINTER.search(shape) and not values) or not (
        cues.ENGLISH_VERB.search(shape.partition(", ")[0]) or values
    )


def _in_passing(sentence: str, today: date, *, correcting: bool, may_correct: bool) -> Iterator[Candidate]:
    body = _after(sentence, cues.ASIDE)
    cued = correcting or bool(cues.CORRECTING.match(plain(body)) or cues.ADMITTING.search(plain(body)))
    body = _cut(_cut(_after(body, cues.CORRECTING), cues.ADMITTING), cues.TAIL)
    if len(body) > _PASSING_CHARS or cues.UNSURE.search(unquoted(body)) or cues.FOR_NOW.search(plain(body)):
        return
    if not wording.is_question(body):
        body = body.strip(_MARKS)
        if may_correct and _kind_of(body) != "rule" and (correction := _correction(body, sentence, cued=cued)):
            yield correction
            return
        if kind := _kind_of(body):
            yield Candidate(kind, body, sentence)
            return
        if plan := _plan(body, sentence, today):
            yield plan
            return
    for clause in re.split(r"[,，]|\b(?:but|because|since|as)\b", body):
        clause = _after(clause.strip(), cues.ASIDE)
        if clause != body and not wording.is_question(clause) and (kind := _kind_of(clause.strip(_MARKS))):
            yield Candidate(kind, clause.strip(_MARKS), sentence)


def _correction(body: str, quote: str, *, cued: bool) -> Candidate | None:
    shape = unquoted(body)
    if cues.COMMAND.search(shape):
        return None
    for contrast in cues.CONTRASTS:
        if found := contrast.search(shape):
            head, link, old, new, rest = (body[slice(*found.span(name))] for name in cues.CONTRAST_PARTS)
            moved = " to" if link.strip().lower() in ("moved", "changed", "switched", "went up") else ""
            text = f"{head}{link}{moved}{'' if wording.is_chinese(head + link) else ' '}{new}{rest}"
            return Candidate("correction", text, quote, lasting=bool(_kind_of(text)), old=old, new=new)
    if cued or cues.CHANGED.search(shape):
        return Candidate("correction", body, quote, lasting=bool(_kind_of(body))) if body else None
    return None


def _kind_of(body: str) -> Kind | None:
    shape = unquoted(body)
    if cues.RULE.search(shape):
        return "rule"
    if cues.FACT.search(shape):
        return "fact"
    return "preference" if cues.PREFERENCE.search(shape) else None


def _plan(body: str, quote: str, today: date) -> Candidate | None:
    shape = unquoted(body)
    days = relative_dates.resolve(body, today).days
    is_plan = days and days[-1] > today and cues.PLAN.search(shape) and not cues.COMMAND.search(shape)
    return Candidate("fact", body, quote) if is_plan else None


def _dated(candidate: Candidate, today: date) -> Candidate:
    if candidate.kind in ("noise", "rule"):
        return candidate
    text, days = relative_dates.resolve(candidate.text, today)
    ends = days and days[-1] > today and not cues.LASTING.search(plain(text)) and not _kind_of(candidate.text)
    old, new = (relative_dates.resolve(part, today).text for part in (candidate.old, candidate.new))
    return replace(candidate, text=text, old=old, new=new, until=days[-1].isoformat() if ends else "")


def _noise(quote: str, why: str) -> Candidate:
    return Candidate("noise", quote, quote, why_noise=why)


def _after(text: str, cue: re.Pattern[str]) -> str:
    found = cue.match(plain(text))
    return text[found.end() :] if found else text


def _cut(text: str, cue: re.Pattern[str]) -> str:
    found = cue.search(unquoted(text).rstrip("。.!"))
    return text[: found.start()] if found else text
