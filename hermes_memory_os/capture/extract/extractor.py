"""Finds what is worth keeping in a person's words, without a model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import takewhile
from textwrap import dedent
from typing import Literal

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract import relative_dates, sentence_analysis, small_words
from hermes_memory_os.capture.extract.cues import about_people, corrections, forgetting, plans, saving
from hermes_memory_os.capture.extract.own_words import MARKS, MAX_CHARS, SENTENCE_CHARS, own_words
from hermes_memory_os.capture.extract.sentence_analysis import is_chinese, is_question, plain, topic, unquoted, values
from hermes_memory_os.text.dates import Period
from hermes_memory_os.text.secrets import MASK

Kind = Literal["fact", "preference", "correction", "rule", "noise"]

MAX_CANDIDATES = 12
_PASSING_CHARS = 200
# Further into a message than this, "remember that" is more likely part of a pasted text than a request.
OWN_WORDS_CHARS = 400
_ATTACHED_MARK = lazy_regex(r"(?:--?|(?<!\.)\.|~)[A-Za-z0-9/]")


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    text: str  # to be saved, with the dates of "tomorrow" and its kind noted after it
    quote: str  # as it was said
    asked: bool = False  # the person asked for it to be remembered
    lasting: bool = True  # False for a correction that means nothing unless it corrects a saved fact
    old: str = ""  # what a correction says is wrong
    new: str = ""  # and what it puts there
    whole: str = ""  # a requested correction in all its words, which are saved if it corrects nothing
    until: str = ""  # the ISO date after which a plan is over
    why_noise: str = ""
    declined: bool = False  # noise that was worded as a request, so the person must hear that nothing came of it


def extract(said: str, today: date) -> list[Candidate]:
    """Noise is listed only where a cue was met and turned down, so small talk gives nothing at all."""
    text = own_words(said)
    found = list({one.text: one for one in (with_dates(one, today) for one in _candidates(text, today))}.values())
    if len(said) >= MAX_CHARS and found and found[-1].asked and text.endswith(found[-1].quote[-40:]):
        found[-1] = _noise(found[-1].quote, "too_long", declined=True)  # its end was cut off
    surplus = [_noise(one.quote, "too_many", declined=True) for one in found[MAX_CANDIDATES:] if one.asked]
    return found[:MAX_CANDIDATES] + surplus[:1]


def _candidates(text: str, today: date) -> Iterator[Candidate]:
    statements = _statements(text)
    end, done, correcting = 0, 0, False  # what stands before `done` belongs to an earlier request
    for whole, following in zip(statements, [*statements[1:], ""], strict=False):
        start = text.index(whole, end)
        end = start + len(whole)
        next_end = text.index(following, end) + len(following)
        if start < done:
            continue
        sentence = _after(whole, saving.LIST_ITEM)
        masked = unquoted(sentence)
        request, after = saving.REQUEST.search(masked), saving.REQUEST_AFTER.search(masked)
        body, firm = (sentence[request.end() :], bool(request["firm"])) if request else ("", False)
        if start >= OWN_WORDS_CHARS:
            if (firm or after) and not is_question(sentence):
                yield _noise(sentence, "buried", declined=True)
            else:
                yield from _in_passing(sentence, today, correcting=correcting, may_correct=False)
        elif after and masked[: after.start()].strip(MARKS):
            yield _requested(sentence[: after.start()], sentence, today, firm=True, backwards=True)
        elif firm and (listed := _list_below(masked, body, text[end:])):
            done = end + len(listed)
            yield from _listed(sentence, body, listed, today)
        elif after:
            if not start:  # or it only stresses the request before it
                yield _noise(sentence, "vague", declined=True)
        elif request:
            lead = _after(sentence[: request.start()], about_people.ASIDE)
            yield _requested(body, sentence, today, firm=firm, lead=lead)
        elif saving.REQUEST_AFTER.match(unquoted(following)) and not saving.LIST.match(plain(text), next_end):
            done = next_end
            yield _requested(sentence, f"{sentence} {following}", today, firm=True, backwards=True)
        else:
            yield from _in_passing(sentence, today, correcting=correcting, may_correct=True)
        correcting = corrections.CORRECTING.fullmatch(masked) is not None


def _statements(text: str) -> list[str]:
    """Each sentence joined with those that continue it, since a statement that is cut short can be a wrong one."""
    spans: list[tuple[int, int]] = []
    opening = ""  # the first sentence of the last span
    for sentence in sentence_analysis.sentences(text):
        last_end = spans[-1][1] if spans else 0
        start = text.index(sentence, last_end)
        end = start + len(sentence)
        if spans and _goes_on(opening, sentence, same_line="\n" not in text[last_end:start]):
            start = spans.pop()[0]
        else:
            while spans and _is_asked_for_afterwards(text[spans[-1][0] : start], text[start:end]):
                start = spans.pop()[0]
            opening = text[start:end][:SENTENCE_CHARS]
        spans.append((start, end))
    return [text[start:end] for start, end in spans]


def _goes_on(opening: str, sentence: str, *, same_line: bool) -> bool:
    """An exception continues any statement. A request runs to the end of its line, unless the subject changes."""
    first, polite = unquoted(_after(opening, saving.LIST_ITEM)), _is_polite(opening)
    request, has_semicolon = saving.REQUEST.search(first), first.endswith(";")
    if not _is_plain_statement(sentence.rstrip("?？") if polite and has_semicolon else sentence):
        return False
    if (is_question(opening) and not polite) or corrections.CORRECTING.fullmatch(first):
        return False
    if saving.REQUEST_AFTER.search(first) or MASK in sentence or saving.REQUEST_AFTER.match(unquoted(sentence)):
        return False
    if qualifier := saving.QUALIFIER.match(plain(sentence)):
        rest = _trimmed(plain(sentence)[qualifier.end() :])
        return (same_line or request is not None) and not (saving.TASK.match(rest) or corrections.COMMAND.match(rest))
    if not same_line or not request or not request["firm"]:
        return False
    if has_semicolon:
        return True
    if polite or _is_vague(_trimmed(first[request.end() :]), first) or _correction(opening, opening, cued=False):
        return False
    return not _stands_alone(sentence)


def _stands_alone(sentence: str) -> bool:
    """Whether it is a task, a courtesy, a correction or a lasting statement, each of which is dealt with by itself."""
    body = _after(sentence, about_people.ASIDE)
    shape = unquoted(body)
    if not body.strip(MARKS) or saving.COURTESY.match(shape) or sentence_analysis.is_instruction(body):
        return True
    if _kind_of(body) and not sentence_analysis.is_negated(body) and not saving.ALLERGY.search(shape):
        return True  # or it may be an exception: "I eat nuts. I am allergic to cashews."
    other_matter = (saving.TASK, corrections.COMMAND, saving.FOR_NOW, about_people.RULE, corrections.CORRECTING)
    return any(cue.search(shape) for cue in other_matter) or _correction(body, body, cued=False) is not None


def _is_plain_statement(text: str) -> bool:
    shape = plain(text)
    return not (is_question(text) or corrections.COMMAND.search(shape) or saving.REQUEST.search(shape))


def _is_asked_for_afterwards(first: str, second: str) -> bool:
    """As in "Leo is six; Mia is nine, remember that"."""
    if not first.rstrip(" ").endswith((";", "；")) or len(first + second) > SENTENCE_CHARS:
        return False
    after = saving.REQUEST_AFTER.search(unquoted(second))
    return after is not None and after.start() > 0 and _is_plain_statement(first)


def _list_below(heading: str, title: str, rest: str) -> str:
    """The lines at the start of `rest` that a request is about, unless it says what to remember by itself."""
    colon, asks = heading.endswith(":"), heading.endswith("?") and not _is_polite(heading)
    if asks or not rest.startswith("\n") or not (colon or _points(title) or (_is_vague(title) and not _kind_of(title))):
        return ""
    if bullets := saving.LIST.match(plain(rest)):
        return rest[: bullets.end()]
    if not colon and not _points(title):
        return ""
    # Without bullets, it ends at a blank line or where the person turns to something else.
    first, *others = rest.lstrip("\n").partition("\n\n")[0].split("\n")
    more = takewhile(lambda line: not is_question(line) and not _is_errand(plain(line)), others)
    return rest[: rest.index(first) + len("\n".join([first, *more]))]


def _listed(heading: str, title: str, listed: str, today: date) -> Iterator[Candidate]:
    """Under a title such as "my shopping list" the items mean little apart, and are one fact."""
    if not _points(title):
        yield _verbatim(title + listed, heading + listed)
        return
    # An indented line continues the item above it.
    for item in re.split(r"\n+(?=\S)", dedent(listed).strip()):
        yield _requested(_after(item, saving.LIST_ITEM), f"{heading} {item}", today, firm=True)


def _points(title: str) -> bool:
    """Whether it says no more than "the following"."""
    return not title.strip(MARKS) or saving.FOLLOWING.match(plain(title)) is not None


def _requested(body: str, quote: str, today: date, *, firm: bool, backwards: bool = False, lead: str = "") -> Candidate:
    """`firm` is a cue that asks for memory. The others, such as "don't forget", mostly go with the task at hand.

    `lead` is what stands before the cue in its sentence.
    """
    if len(body) > SENTENCE_CHARS:
        return _verbatim(body, quote) if firm else _noise(quote, "task")
    aside = about_people.ASIDE.match(plain(body))
    if aside and aside[0].rstrip().endswith((",", ":", "!")):  # "well, ..." but not "well water"
        body = body[aside.end() :]
    body = _before_tail(_cut(_trimmed(body) if _is_polite(quote) else body, saving.TAG))
    if _is_polite(quote):
        body = _trimmed(body).removesuffix("吗").removesuffix("嗎")
    asks, body = is_question(body), _trimmed(body)
    shape, kind = plain(body), _kind_of(body)
    if asks:
        return _noise(quote, "question", declined=firm and not plain(quote).rstrip("。.!").endswith(("?", "吗", "呢")))
    if saving.FOR_NOW.search(shape):
        return _noise(quote, "temporary", declined=firm)
    says_more = topic(lead) and not is_question(lead) and not saving.COURTESY.match(plain(lead))
    if says_more and (firm or kind) and about_people.LEANING.search(shape):
        body = f"{lead}{'' if lead.endswith('，') else ' '}{body}"
    if not kind and (not firm or _is_vague(body, quote) or (backwards and _is_errand(shape))):
        if plan := _plan(re.sub(r"(?i)^to ", "", body), quote, today):
            return replace(plan, asked=firm and not _is_errand(shape))
        return _noise(quote, "vague" if firm else "task", declined=firm)
    opening = re.split(r"[.!] |。", shape)[0]  # "I take it daily. Never with milk" is no rule
    sounds_like_a_rule = sentence_analysis.is_instruction(opening) or about_people.RULE.search(plain(quote))
    is_rule = kind == "rule" or (not kind and sounds_like_a_rule and not _is_about_a_life(shape))
    if is_rule:
        return Candidate("rule", re.sub(r"(?i)^to ", "", body), quote, asked=True)
    if correction := _correction(body, quote, cued=False):
        return replace(correction, asked=True, lasting=True, whole=body)
    return Candidate(kind or "fact", body, quote, asked=True)


def _verbatim(body: str, quote: str) -> Candidate:
    """A long text or a list is kept whole: the cues for questions and corrections are made for one short sentence."""
    return Candidate("rule" if _kind_of(body) == "rule" else "fact", _trimmed(body), quote, asked=True)


def _is_polite(request: str) -> bool:
    return saving.POLITE_QUESTION.search(plain(request)) is not None


def _is_errand(shape: str) -> bool:
    """A request to look something up and remember it is about the answer, which is not in the words."""
    return bool(corrections.COMMAND.search(shape) or saving.LOOKING_UP.search(shape))


def _is_vague(body: str, quote: str = "") -> bool:
    shape, words, amounts = plain(body), topic(body), values(body)
    least = 1 if saving.PERSONAL_SUBJECT.match(shape) else 1.5  # "I snore" says enough
    only_points = saving.POINTER.search(shape) and not amounts
    if not words or only_points or sentence_analysis.weight(words) + len(amounts) < least:
        return True
    if is_chinese(body):
        return bool(saving.BARE_NOUN.search(shape))
    if f"that {body}" in quote and saving.AFTER_THAT.match(shape):
        return False
    # "My birthday, it is important" has no verb in its main clause, but "Mia, who is six, has asthma" has.
    main_clause = saving.SIDE_CLAUSE.sub(" ", shape).partition(", ")[0]
    return not amounts and not saving.ENGLISH_VERB.search(main_clause)


def _in_passing(sentence: str, today: date, *, correcting: bool, may_correct: bool) -> Iterator[Candidate]:
    if len(sentence) > SENTENCE_CHARS or forgetting.FORGET.search(unquoted(sentence)):
        return
    body = _after(sentence, about_people.ASIDE)
    cued = correcting or bool(corrections.CORRECTING.match(plain(body)) or corrections.ADMITTING.search(plain(body)))
    body = _before_tail(_cut(_after(body, corrections.CORRECTING), corrections.ADMITTING))
    if len(body) > _PASSING_CHARS or saving.UNSURE.search(unquoted(body)) or saving.FOR_NOW.search(plain(body)):
        return
    if not is_question(body):
        body = _trimmed(body)
        if may_correct and _kind_of(body) != "rule" and (correction := _correction(body, sentence, cued=cued)):
            yield correction
            return
        if kind := _kind_of(body):
            if not (kind == "rule" and about_people.WITHOUT_OBJECT.fullmatch(unquoted(body))):
                yield Candidate(kind, body, sentence)
            return
        if plan := _plan(body, sentence, today):
            yield plan
            return
    yield from _in_clauses(body, sentence)


def _in_clauses(body: str, sentence: str) -> Iterator[Candidate]:
    """A clause is kept by itself only if it says the same by itself. Otherwise what leads up to it is kept with it."""
    end = 0
    for part in re.split(r"[,，]|\b(?:but|because|since|as)\b", body):
        start = body.index(part, end)
        end = start + len(part)
        clause, before = _after(part.strip(), about_people.ASIDE), body[:start]
        if clause == body or is_question(clause) or not (kind := _kind_of(clause.strip(MARKS))):
            continue
        if kind == "rule" and _is_about_a_life(unquoted(body[:end])):
            continue
        leans = about_people.LEANING.search(unquoted(_trimmed(clause)))
        # What stands before a rule often says when it holds, or of what.
        if not topic(before) or not (leans or kind == "rule"):
            yield Candidate(kind, _trimmed(clause), sentence)
        elif not is_question(before.rstrip(MARKS)):
            yield Candidate(kind, _trimmed(body[:end]), sentence)
        elif not leans:
            yield Candidate(kind, _trimmed(clause), sentence)


def _is_about_a_life(shape: str) -> bool:
    """Whether what sounds like an instruction is how somebody lives, or what they were told."""
    if about_people.ABOUT_THE_ASSISTANT.search(shape):
        return False
    clauses = [clause.strip(MARKS) for clause in shape.split(",")]
    for place, clause in enumerate(clauses):
        if about_people.RULE.search(f"{clause} ") or sentence_analysis.is_instruction(clause):
            reported = about_people.REPORTING.search(",".join(clauses[:place]))
            return bool(reported or about_people.ABOUT_A_LIFE.search(",".join([clause, *clauses[place + 1 :]])))
    return False


def _correction(body: str, quote: str, *, cued: bool) -> Candidate | None:
    shape = unquoted(body)
    if corrections.COMMAND.search(shape):
        return None
    for contrast in corrections.CONTRASTS:
        if found := contrast.search(shape):
            head, link, old, new, rest = (body[slice(*found.span(name))] for name in corrections.CONTRAST_PARTS)
            moved = " to" if link.strip().lower() in ("moved", "changed", "switched", "went up") else ""
            text = f"{head}{link}{moved}{'' if is_chinese(head + link) else ' '}{new}{rest}"
            return Candidate("correction", text, quote, lasting=bool(_kind_of(text)), old=old, new=new)
    if denial := corrections.DENIAL.search(shape):  # "I take it at 8pm not 8am"
        text, old = body[: denial.start()], body[denial.start("old") :]
        kinds = {value.kind for value in values(old)}
        same_topic = set(topic(old)) <= set(topic(text))
        other_value = cued and same_topic and kinds & {value.kind for value in values(text)}
        if other_value or small_words.contrast(text, old):
            return Candidate("correction", text, quote, lasting=bool(_kind_of(text)), old=old)
    if cued or corrections.CHANGED.search(shape):
        return Candidate("correction", body, quote, lasting=bool(_kind_of(body))) if body else None
    return None


def _kind_of(body: str) -> Kind | None:
    shape = unquoted(body)
    if about_people.RULE.search(shape) and not _is_about_a_life(shape):
        return "rule"
    if about_people.FACT.search(shape):
        return "fact"
    return "preference" if about_people.PREFERENCE.search(shape) else None


def _plan(body: str, quote: str, today: date) -> Candidate | None:
    shape = unquoted(body)
    is_plan = plans.PLAN.search(shape) and not corrections.COMMAND.search(shape)
    is_ahead = is_plan and any(_is_soon(days, today) for days in relative_dates.named_days(body, today))
    return Candidate("fact", body, quote) if is_ahead else None


def _is_soon(days: Period, today: date) -> bool:
    return days.first > today and (days.last - days.first).days < 7


def with_dates(candidate: Candidate, today: date) -> Candidate:
    if candidate.kind in ("noise", "rule"):
        return candidate
    lasts = len(candidate.text) > SENTENCE_CHARS or _kind_of(candidate.text)
    end = None if lasts else relative_dates.end_of_plan(candidate.text, today)
    text, whole, old = (relative_dates.dated(part, today) for part in (candidate.text, candidate.whole, candidate.old))
    return replace(candidate, text=text, whole=whole, old=old, until=end.isoformat() if end else "")


def _noise(quote: str, why: str, *, declined: bool = False) -> Candidate:
    return Candidate("noise", quote, quote, why_noise=why, declined=declined)


def _trimmed(text: str) -> str:
    """Without the marks around it, but with those of "-18", ".env", "~/notes" and "O-"."""
    start, end = len(text) - len(text.lstrip(MARKS)), len(text.rstrip(MARKS))
    if attached := _ATTACHED_MARK.search(text, max(start - 2, 0), start + 1):
        start = attached.start()
    is_grade = text[end : end + 1] == "-" and text[end - 1 : end].isupper()
    return text[start : end + 1] if is_grade else text[start:end]


def _before_tail(body: str) -> str:
    shape = unquoted(body).rstrip("。.!")
    for found in saving.TAIL.finditer(shape):
        if found["may_go_on"] is None or not saving.DOING.match(shape):
            return body[: found.start()]
    return body


def _after(text: str, cue: re.Pattern[str]) -> str:
    found = cue.match(plain(text))
    return text[found.end() :] if found else text


def _cut(text: str, cue: re.Pattern[str]) -> str:
    found = cue.search(unquoted(text).rstrip("。.!"))
    return text[: found.start()] if found else text
