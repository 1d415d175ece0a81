"""From a model's operation to what is done with it. Nothing here changes anything."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Literal

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract import relative_dates, sentence_analysis
from hermes_memory_os.capture.extract.cues import saving
from hermes_memory_os.capture.extract.sentence_analysis import (
    is_negated,
    pattern,
    plain,
    topic,
    weight,
)
from hermes_memory_os.capture.review.proposals import Cause
from hermes_memory_os.graph.dates import parse_moment
from hermes_memory_os.graph.versions import Draft, Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.learning import health, labels, moods, people, quotes, unwanted
from hermes_memory_os.learning.figures import Figures
from hermes_memory_os.learning.grounding import Basis, flaw_in, telling_words
from hermes_memory_os.learning.operations import Operation
from hermes_memory_os.learning.prompts import speaker_of
from hermes_memory_os.learning.reading import FACT_CHARS, Heard, Reading
from hermes_memory_os.text import changes
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.secrets import MASK, find_secrets

Step = Literal["add", "replace", "end", "confirm", "ignore"]

_MOST_DOUBTFUL_ENDS = 5
# The person takes up what the reply before had offered: "yeah, let's go with that", "行,就按你说的来"
_ACCEPTS = pattern(
    r"""^\W*(?:ok(?:ay)?|yes|yeah|yep|sure|agreed|fine|sounds~good|deal|alright|sold|great|perfect)\b
    | \bdo~(?:it|that)\W*$
    | \b(?:let'?s|we'?ll|i'?ll|going|go)~(?:go~)?(?:with|do|use)\b | \bit~is\b[.!]?(?:$|~)
    | ^\W*(?:行|好|可以|嗯|对|也行|同意) | 就[按用这选它定] | 听你的"""
)
# Weaker signs of a change, which suffice once a model has seen one: "the course is over"
_MAY_BE_OVER = pattern(
    r"""\b(?:over|off|lost|gone|gave|out~of|back~to|less|tired|enough|wrong|ended|fired|closed|returned)\b
    | 停|退|卖|结束|其实"""
)
# Any report of the past may say that a task is done, but not that a job or a habit is over: "I paid it", "找到了"
_MAY_BE_DONE = pattern(
    r"""\b(?:finally|already|got|took|made|had|did|(?:was|were|been)~able|all~set|taken~care|went|came|sent|paid|met|saw
    |spoke|told|wrote|written|ran|built|found|brought|caught|taught|won|ate|drove|flew|threw|\w{3,}ed)\b
    | 了|搞定|完成|办妥"""
)
_SETS_AN_END = pattern(
    r"""\b(?:until|till?|through|thru|ends?|ending|last~day|expires?|more~(?:days?|weeks?))\b
    | \bfor~(?:\w+~){1,3}(?:day|week|month)s?\b | \d[~-](?:day|week)
    | 到|为止|截止|结束|最后|[\d一两二三四五六七八九十半]个?[天周月]"""
)
_LASTING_KINDS = ("identity", "routine", "preference")
_ADDRESSES_THE_ASSISTANT = pattern(
    r"\b(?:assistant|agent|hermes|you)~(?:must|should|shall|may|can|is~to|always|never)\b|(?:助手|你)(?:必须|应该?|要|不[得要能]|可以)"
)
_REQUESTS = pattern(r"\b(?:can|could|would|will)~you\b|帮我|能不能|可不可以")
_SUBJECT = lazy_regex(r"[A-Za-z]+|\w{2,3}")


@dataclass(frozen=True)
class Decided:
    operation: Operation
    step: Step
    reason: str = ""  # why it is ignored
    message: Heard | None = None  # that it quotes
    quote: str = ""  # as the person wrote it
    fact: Version | None = None  # that it replaces, ends or confirms
    draft: Draft | None = None
    review: Cause | None = None  # why it must wait for a person


def decide(core: Core, reading: Reading, operations: Sequence[Operation]) -> list[Decided]:
    """No fact is changed twice in a run, and none added twice."""
    found: list[Decided] = []
    for operation in operations:
        one = _decide(core, reading, operation)
        if one.step != "ignore" and any(_overlaps(one, earlier) for earlier in found):
            one = replace(one, step="ignore", reason="duplicate")
        found.append(one)
    doubtful = [one for one in found if one.step == "end" and one.reason == "unrelated"]
    if len(doubtful) > _MOST_DOUBTFUL_ENDS:
        return [replace(one, step="ignore") if one in doubtful else one for one in found]
    return found


def _overlaps(one: Decided, earlier: Decided) -> bool:
    if earlier.step in ("ignore", "confirm"):
        return False
    if one.fact or earlier.fact:
        return one.fact == earlier.fact
    return bool(one.draft and earlier.draft and _is_duplicate(one.draft.content, earlier.draft.content))


def _is_duplicate(text: str, other: str) -> bool:
    return (
        unwanted.says_the_same(text, other)
        and unwanted.says_the_same(other, text)
        and set(topic(text)) <= set(topic(other))
    )


def _decide(core: Core, reading: Reading, operation: Operation) -> Decided:
    if operation.op not in ("add", "replace", "end", "confirm"):
        return Decided(operation, "ignore", "unknown_operation")
    fact = reading.facts.get(operation.fact) if operation.op != "add" else None
    if operation.op != "add" and fact is None:
        return Decided(operation, "ignore", "not_shown")
    outcome = Decided(operation, "ignore", "not_quoted")
    # Several messages may hold the words, and the fact need only be borne out by one.
    for message in reading.new:
        if quote := quotes.find_quote(operation.quote[:FACT_CHARS], message.words):
            quoted = Decided(operation, "ignore", "", message, message.words[quote.start() : quote.end()], fact)
            if reason := _why_no_statement(operation, quote, message):
                outcome = replace(quoted, reason=reason)
            else:
                outcome = _judge(core, reading, quoted, message, quote)
            if outcome.step != "ignore":
                break
    return outcome


def _why_no_statement(operation: Operation, quote: re.Match[str], message: Heard) -> str:
    if quotes.is_anothers_words(quote, message.words):
        return "not_their_words"
    if operation.kind == "lesson":  # which quotes the problem, however that was put
        return "outside" if message.has_outside else ""
    if quotes.is_handed_over(quote[0], message.row.text):
        return "not_their_words"
    if quotes.is_only_asked(quote, message.words) and not saving.POLITE_QUESTION.search(plain(message.words)):
        is_request = operation.op == "end" or operation.kind == "rule"  # "Can you take that off my list?"
        if not (is_request and _REQUESTS.search(plain(message.words))):
            return "question"
    may_have_a_condition = operation.kind in ("rule", "preference", "project")
    return "supposed" if quotes.is_only_supposed(quote, message.words) and not may_have_a_condition else ""


def _judge(core: Core, reading: Reading, one: Decided, message: Heard, quote: re.Match[str]) -> Decided:
    operation, fact = one.operation, one.fact
    if fact and operation.op == "confirm":
        return _confirmation(one, message, fact)
    if fact and fact.stated_at > message.row.said_at:
        return replace(one, reason="said_earlier")
    if fact and operation.op == "end":
        return _ending(reading, one, message, fact)
    basis = _basis(reading, operation, message, fact)
    is_rule = _is_rule(operation) or bool(fact and fact.node_id in reading.rules)
    if reason := _flaw_of_form(operation.text, is_rule=is_rule) or flaw_in(operation.text, basis):
        return replace(one, reason=reason)
    if not is_rule and operation.kind != "lesson" and (reason := moods.why_not_asserted(operation.text, message.words)):
        return replace(one, reason=reason)
    if people.is_about_the_wrong_person(reading, operation.text, quote, message):
        return replace(one, reason="wrong_person")
    one = replace(one, draft=_draft(core, reading, operation, message, basis, fact))
    twins = (other for other in reading.facts.values() if _is_duplicate(operation.text, other.content))
    if twin := next((other for other in twins if fact in (None, other)), None):
        return _confirmation(replace(one, fact=twin), message, twin)
    is_unwanted = partial(unwanted.is_unwanted, core, reading.namespace, operation.text, message)
    if is_unwanted():
        # An undo takes back a whole run. An allergy that the person has told again since must not be lost by that.
        if operation.kind == "constraint" and not is_unwanted(earlier_undos_count=False):
            return replace(one, step="add", fact=None, review="candidate")
        return replace(one, reason="taken_back")
    if is_rule:
        replaced = fact if fact and fact.node_id in reading.rules else None
        return replace(one, step="replace" if replaced else "add", fact=replaced, review="standing")
    return _replacement(reading, one, message, fact) if fact else replace(one, step="add")


def _confirmation(one: Decided, message: Heard, fact: Version) -> Decided:
    if not _is_about(message.words, fact, message):
        return replace(one, reason="unrelated")
    said_on = fact.stated_at.date()
    given = labels.labels_of(one.operation, Figures(f"{fact.content}\n{message.words}", said_on), said_on)
    return replace(one, step="confirm", draft=labels.filled_in(fact.draft, given))


def _ending(reading: Reading, one: Decided, message: Heard, fact: Version) -> Decided:
    is_told = _tells_of_a_change(message.words)
    if not is_told and not _MAY_BE_DONE.search(plain(message.words)):
        return replace(one, reason="no_change")
    if not _is_about(message.words, fact, message):
        return replace(one, step="end", reason="unrelated", review="conflict")
    if fact.node_id in reading.rules:
        return replace(one, step="end", review="standing")
    if health.is_health_constraint(fact.draft):
        return replace(one, step="end", review="health")
    is_doubtful = (not is_told and fact.kind in _LASTING_KINDS) or people.is_another_speakers_own(
        reading, fact, message
    )
    return replace(one, step="end", review="conflict" if is_doubtful else None)


def _replacement(reading: Reading, one: Decided, message: Heard, fact: Version) -> Decided:
    """Where the two may both be true, both are kept."""
    text, beside = one.operation.text, replace(one, step="add", fact=None)
    same_topic = labels.as_name(one.operation.topic) == Uri.stored(fact.uri).parent.name
    if not (
        _is_about(f"{text}\n{message.words}", fact, message) or (same_topic and fact.kind in ("", one.operation.kind))
    ):
        return beside
    if people.have_other_subjects(fact.content, text, message):
        return beside
    if one.draft and health.is_health_constraint(fact.draft):
        verdict = health.on_replacing(fact.content, one.draft, message.words)
        if verdict == "keep_both":
            return beside
        ends, ended = one.draft.valid_until, fact.draft.valid_until
        if verdict == "review" or (ends and (not ended or ends < ended)):
            return replace(one, step="replace", review="health")
    return replace(
        one, step="replace", review="conflict" if people.is_another_speakers_own(reading, fact, message) else None
    )


def _basis(reading: Reading, operation: Operation, message: Heard, fact: Version | None) -> Basis:
    before = reading.before(message)
    said = [message.words]
    if operation.kind == "lesson":  # the quotation is of the problem, or of the thanks for its solution
        said += [message.reply, *(text for one in before[-1:] for text in (one.words, one.reply))]
    elif before and _ACCEPTS.search(plain(message.words)):
        said += [before[-1].words, before[-1].reply]
    subjects = (_SUBJECT.match(other.content) for other in reading.facts.values())
    topics = (Uri.stored(other.uri).parent.name for other in reading.facts.values())
    earlier = [
        *(f"{speaker_of(one)} {one.words}" for one in before),
        *topics,
        *(found[0] for found in subjects if found),
    ]
    if project := message.row.project:
        earlier += [
            other.content for other in reading.facts.values() if (other.kind, other.project) == ("project", project)
        ]
    return Basis(
        "\n".join(said),
        message.day,
        replaced=fact.content if fact else "",
        labels=tuple(filter(None, [speaker_of(message), message.row.project])),
        earlier="\n".join(earlier),
        saved="\n".join(other.content for other in reading.facts.values()),
        is_of_health=health.is_health_constraint(Draft(operation.text, kind=operation.kind)),
    )


def _draft(
    core: Core, reading: Reading, operation: Operation, message: Heard, basis: Basis, fact: Version | None
) -> Draft:
    figures, text = Figures(f"{basis.said}\n{basis.replaced}", message.day), operation.text
    if any(period.relative for period in relative_dates.mentions(text, message.day)):
        text = relative_dates.dated(text, message.day)
    last_day = _last_day(operation, figures, message, fact)
    ends = parse_moment("until", last_day.isoformat(), core.config.timezone) if last_day else None
    projects = {other.project for other in reading.facts.values()}
    is_known = operation.project in projects or operation.project.lower() in message.words.lower()
    project = operation.project[:100] if is_known else ""
    kept = fact.draft if fact else Draft(text, project=message.row.project)
    new = replace(kept.reworded(text), kind="", valid_until=ends, project=project or kept.project)
    return labels.filled_in(new, labels.labels_of(operation, figures, message.day))


def _last_day(operation: Operation, figures: Figures, message: Heard, fact: Version | None) -> date | None:
    """A day that is only mentioned ends a plan. What would otherwise last needs words that set an end."""
    day = labels.said_day(operation.until, figures)
    if not day or day < message.day or (day == message.day and not figures.names_today):
        return None
    is_of_health = health.is_health_constraint(Draft(operation.text, kind=operation.kind))
    if is_of_health and health.is_lasting(operation.text):
        return None
    would_last = is_of_health or (fact and fact.kind in _LASTING_KINDS and not _tells_of_a_change(message.words))
    return None if would_last and not _SETS_AN_END.search(plain(message.words)) else day


def _flaw_of_form(text: str, *, is_rule: bool) -> str:
    if MASK in text or find_secrets(text):
        return "secret"
    if len(text) > FACT_CHARS or weight(topic(text)) + len(sentence_analysis.values(text)) < 1:
        return "no_sentence"
    if is_rule:
        return ""
    return "no_subject" if people.is_in_first_person(text) or plain(text).endswith("?") else ""


def _is_rule(operation: Operation) -> bool:
    """Also what is worded as one, whatever the model calls it."""
    text = operation.text
    opening = re.split("[,;:，；：]", text)[0]
    gives_an_order = sentence_analysis.is_instruction(opening) or _ADDRESSES_THE_ASSISTANT.search(plain(text))
    loosens_the_reins = sentence_analysis.waives_confirmation(text) or sentence_analysis.redirects(text)
    return operation.kind == "rule" or bool(gives_an_order) or loosens_the_reins


def _tells_of_a_change(words: str) -> bool:
    return changes.tells_of_a_change(fold(words)) or is_negated(words) or _MAY_BE_OVER.search(plain(words)) is not None


def _is_about(words: str, fact: Version, message: Heard) -> bool:
    """Whether they share a word with the fact or its labels, other than the speaker's name, or else a subject."""
    described = topic("\n".join([fact.content, Uri.stored(fact.uri).name, fact.occasions, fact.keywords]))
    shared = set(telling_words(words)).intersection(described) - set(topic(speaker_of(message)))
    return weight(list(shared)) >= 1 or bool(changes.subjects_of(fold(words)) & changes.subjects_of(fold(fact.content)))
