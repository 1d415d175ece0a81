"""Notes the date of "tomorrow" and its kind after a statement, since a fact is read on other days than it was said.

The person's words stay as they are: "the plumber comes tomorrow (tomorrow = 2026-12-31)".
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.extract.cues import plans
from hermes_memory_os.capture.extract.sentence_analysis import Value, blanked, is_chinese, plain, topic, unquoted
from hermes_memory_os.text import calendar, segmenting
from hermes_memory_os.text.dates import Period, periods
from hermes_memory_os.text.normalise import HAN

Notes = Mapping[str, str]  # the date that each wording stands for

_ENTRY = r"[^()（）=\n]{2,60} = \d{4}(?:-\d\d){0,2}(?:\.\.[\d-]{10})?(?: \w+)?"
_NOTE = lazy_regex(rf"(?: \(|（)((?:{_ENTRY})(?:, {_ENTRY})*)[)）]\Z")
_PARTS_OF_DAY = {"早": "早上", "晚": "晚上", "morning": "morning", "afternoon": "afternoon"}
_PARTS_OF_DAY |= {"evening": "evening", "night": "night"}
_PART_OF_DAY = lazy_regex("[上中下]午|" + "|".join(_PARTS_OF_DAY.values()))
_CLAUSE = lazy_regex(r"(?i)(?:(?![,;。!\n]|\. | (?:and|but|because) ).)+")
_APART = "\xa0"  # keeps a date that stands in for its words apart from a number beside it
_CONTEXT_CHARS = 60
_WEEK = timedelta(7)


def dated(text: str, today: date) -> str:
    """`today` is the speaker's. A weekday alone gets no date, since it may mean every week."""
    body, notes = split(text)
    named = {body[one.start : one.end]: stamp(one) for one in named_days(body, today)}
    missing = {words: day for words, day in named.items() if day not in body}
    return _with_notes(body, {**missing, **notes})


def split(text: str) -> tuple[str, Notes]:
    """The statement, and what `dated` has noted after it."""
    if not (found := _NOTE.search(text)):
        return text, {}
    entries = (entry.removeprefix(", ").split(" = ") for entry in re.findall(_ENTRY, found[1]))
    return text[: found.start()], dict(entries)


def spelled_out(text: str, notes: Notes | None = None) -> str:
    """With each noted date in place of its words. For comparing only: two days' "tomorrow" are not the same."""
    body, own = split(text)
    if not (days := {**(notes or {}), **own}):
        return text
    wordings = "|".join(map(re.escape, sorted(days, key=len, reverse=True)))
    return re.sub(wordings, lambda found: _APART + days[found[0]] + _APART, body)


def worded(spelled: str, notes: Notes) -> str:
    """The reverse of `spelled_out`, for a text that may have been edited in between."""
    used: dict[str, str] = {}
    for words, day in sorted(notes.items(), key=lambda note: -len(note[1])):
        # A whole date is known wherever it stands, but a year or a month may be part of one.
        whole = re.escape(day) if len(day) >= len("2026-12-31") else rf"(?<![\d-]){day}(?![\d-])"
        spelled, count = re.subn(f"{_APART}?{whole}{_APART}?", words.replace("\\", "\\\\"), spelled)
        if count:
            used[words] = day
    if notes:
        spelled = re.sub(rf"(?<=\d){_APART}(?=\d)", " ", spelled).replace(_APART, "")
    return _with_notes(spelled, used)


def stamp(period: Period) -> str:
    """A day, a range of days, a month or a year: as exact as the words are."""
    first, last = period.first, period.last
    if period.distance:
        if last - first < _WEEK:
            return str(period.middle)
        return format(period.middle, "%Y-%m" if (last - first).days < 300 else "%Y")
    if first == last:
        part = next((part for sign, part in _PARTS_OF_DAY.items() if sign in period.words), "")
        return f"{first} {part}".strip()
    if last - first < _WEEK:
        return f"{first}..{last}"
    return format(first, "%Y-%m" if first.month == last.month else "%Y")


def mentions(text: str, today: date) -> list[Period]:
    """In the order of the text, also where the words are a name or a term of payment."""
    lower = re.sub("[A-Z]+", lambda found: found[0].lower(), plain(text))  # `str.lower` can change the length
    return sorted(periods(lower, today), key=lambda period: period.start)


def named_days(text: str, today: date) -> list[Period]:
    """Those mentions that mean particular days, which the words alone would not give a later reader."""
    if not (found := mentions(text, today)):
        return []
    shape = unquoted(text)
    may_be_once, is_plan = not plans.NOT_ONE_OFF.search(shape), _is_one_off_plan(shape)

    def needs_a_date(period: Period) -> bool:
        if period.any_year:  # a birthday has none
            return is_plan and period.first == period.last >= today
        if period.distance and period.last > today:
            return may_be_once and _counts_from_today(period, shape)
        return period.relative

    return [period for period in found if needs_a_date(period) and not _is_a_name(period, shape)]


def end_of_plan(text: str, today: date) -> date | None:
    """The last day of what is clearly a one-off plan and nothing else. An end takes a fact out of recall."""
    days, shape = named_days(text, today), unquoted(text)
    if not days or any(period.last <= today or period.last - period.first >= _WEEK for period in days):
        return None
    undated = _without(days, shape)
    if not _is_one_off_plan(undated) or plans.PURPOSE.search(undated):
        return None
    for clause in _CLAUSE.finditer(_without(sentence_analysis.values(undated), undated)):
        has_a_day = any(clause.start() <= period.start < clause.end() for period in days)
        says_more = topic(_PART_OF_DAY.sub("", clause[0])) and not plans.PASSING_EVENT.search(clause[0])
        if says_more or not (has_a_day or _is_only_a_detail(clause[0])):
            return None
    # Of 下周一到周三 only the Monday is among `days`.
    named = calendar.days_named(shape.lower(), today, days)
    return max(period.middle if period.distance else period.last for period in (*days, *named))


def _without(stretches: Iterable[Period | Value], shape: str) -> str:
    for one in stretches:
        shape = blanked(shape, one.start, one.end)
    return shape


def _is_only_a_detail(clause: str) -> bool:
    """As in "明天下午三点，家长会", and unlike "my passport number is 123"."""
    return sentence_analysis.weight(topic(clause)) <= 2 and not plans.STATE.search(clause)


def _is_one_off_plan(shape: str) -> bool:
    is_event = plans.PLAN.search(shape) or plans.ERRAND.search(shape)
    return bool(is_event) and not plans.NOT_ONE_OFF.search(shape) and not plans.LASTING.search(shape)


def _counts_from_today(period: Period, shape: str) -> bool:
    """Not so in "invoices are payable in 30 days", which counts from each invoice."""
    clause = re.split("[,;。\n]", _before(period, shape))[-1].strip()
    return bool(plans.COUNTS_FROM_TODAY.search(clause)) or " from " in period.words


def _is_a_name(period: Period, shape: str) -> bool:
    """Or part of another word, or of a phrase such as "the last Friday of the month"."""
    before, words = _before(period, shape), shape[period.start : period.end]
    after = shape[period.end : period.end + _CONTEXT_CHARS]
    if "□" in words or plans.NAMING.search(before) or plans.OTHER_SENSE.match(words + after):
        return True
    if is_chinese(words):
        if plans.ACQUIRED.match(words + after) and not (plans.PLAN.search(shape) or plans.HAS_A_DAY.search(before)):
            return True
        if len(words) == 2 and plans.BEFORE_A_PLACE.search(before) and plans.PLACE.match(after):
            return True
        # These belong to writing, and in a chat mostly begin a name: 今日头条, 明日方舟.
        is_formal = words in ("今日", "明日", "昨日")
        is_followed = is_chinese(after[:1]) and not (plans.AFTER_A_DAY.match(after) or plans.PLAN.match(after))
        return (is_formal and is_followed) or _begins_inside_a_word(before, words + after)
    if period.any_year:
        return False
    is_in_a_path = re.search(r"\w[-_/.@]$|[#@]$", before) or re.match(r"[-_/.@]\w", after)
    recurs = re.search(r"(?i)\b(?:the|a|every|each) $", before) or re.match(r" of (?:the|each|every)\b", after)
    return bool(is_in_a_path or recurs) or _is_a_title(before, words, after)


def _is_a_title(before: str, words: str, after: str) -> bool:
    """By its capitals: "USA Today", "Last Week Tonight", "Tomorrow Never Dies"."""
    if not words[0].isupper() or words.isupper() or not re.match("Yesterday|To|This|The|Last|Next", words):
        return False
    opens_sentence = not re.search(r"\w[^.!?:\n]*$", before)
    return not opens_sentence or re.match(r"(?: [A-Z][a-z]+){2}", after) is not None


def _begins_inside_a_word(before: str, rest: str) -> bool:
    """The 本月 of 基本月薪, and the 明天 of 说明天气 but not of 他说明天来."""
    if not (run := re.search(f"[{HAN}]+$", before)):
        return False
    word = run[0][-1] + rest[0]
    # 他说明天 is cut after 说明 too, so there what follows must make a word of its own. 在下 is archaic.
    is_cut_so = word in segmenting.cut(run[0] + rest[:6])
    return is_cut_so and (segmenting.is_word(rest[1:3]) if rest[0] == "明" else word != "在下")


def _before(period: Period, shape: str) -> str:
    return shape[max(period.start - _CONTEXT_CHARS, 0) : period.start]


def _with_notes(body: str, notes: Notes) -> str:
    if not notes:
        return body
    entries = ", ".join(f"{words} = {day}" for words, day in sorted(notes.items(), key=lambda note: body.find(note[0])))
    return f"{body}（{entries}）" if is_chinese(body) else f"{body} ({entries})"
