"""A fact's labels from what a model gave. One that cannot be right is dropped, and the fact is kept."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from hermes_memory_os.graph.versions import KINDS, Draft
from hermes_memory_os.learning.figures import Figures, weekdays_in
from hermes_memory_os.learning.operations import Operation
from hermes_memory_os.text.dates import WEEKDAYS
from hermes_memory_os.text.secrets import MASK, find_secrets

_MAX_PHRASES, _PHRASE_CHARS = 8, 60
_NAME_CHARS = 30


def labels_of(operation: Operation, figures: Figures, today: date) -> dict[str, str]:
    """By the names that a `Draft` has for them."""
    first_day = said_day(operation.date, figures)
    return {
        "kind": operation.kind if operation.kind in KINDS else "",
        "day": first_day.isoformat() if first_day else "",
        "repeats": _repeats(operation.repeat.lower().replace(" ", ""), figures, today),
        "occasions": _phrases(operation.occasions),
        "keywords": _phrases(operation.keywords),
    }


def filled_in(draft: Draft, given: Mapping[str, str]) -> Draft:
    """With those labels that it lacks."""
    missing: dict[str, Any] = {name: value for name, value in given.items() if not getattr(draft, name)}
    if not draft.kind:  # no model has labelled it yet, so any keywords are the tags of an import
        both = [*draft.keywords.splitlines(), *given.get("keywords", "").splitlines()]
        missing["keywords"] = "\n".join(dict.fromkeys(both))
    return replace(draft, **missing)


def said_day(written: str, figures: Figures) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(written[:10])
        if 1971 < day.year < 2999 and figures.gives_day(day):
            return day
    return None


def as_name(words: str) -> str:
    """One segment of a URI; "" if the words give none."""
    if MASK in words or find_secrets(words):
        return ""
    return "-".join(re.findall(r"[^\W_]+", words.lower()))[:_NAME_CHARS].strip("-")


def _repeats(written: str, figures: Figures, today: date) -> str:
    how, _, when = written.partition(":")
    if how == "daily":
        return how
    if how == "weekly" and (days := weekdays_in(when)) and days <= figures.weekdays:
        return "weekly:" + ",".join(WEEKDAYS[day][:3] for day in sorted(days))
    if how == "monthly" and re.fullmatch(r"[0-3]?\d", when) and figures.gives_day_of_month(int(when)):
        return f"monthly:{int(when)}"
    if how == "yearly" and any(said_day(f"{today.year + ahead}-{when}", figures) for ahead in (0, 1)):
        return f"yearly:{when[:5]}"
    return ""


def _phrases(given: Sequence[str]) -> str:
    sound = (
        phrase for phrase in given if len(phrase) <= _PHRASE_CHARS and MASK not in phrase and not find_secrets(phrase)
    )
    return "\n".join(list(dict.fromkeys(sound))[:_MAX_PHRASES])
