"""The current project's records come first, and another project's only when the message names it."""

import re
from collections.abc import Sequence

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.recall import kinds
from hermes_memory_os.recall.candidates import FactCandidate, QuotationCandidate
from hermes_memory_os.recall.message import ParsedMessage
from hermes_memory_os.text.normalise import fold, holds_phrase
from hermes_memory_os.text.terms import words

_WANTED = 1.5
_SAID_THERE = 1.2
_THIS_ONE = lazy_regex(r"\b(?:this|here)\b|这个|这里", re.ASCII)


def weigh(candidates: Sequence[FactCandidate] | Sequence[QuotationCandidate], message: ParsedMessage) -> None:
    """Outside any project, and with none named, every project's records may answer."""
    named = {_said_in(one) for one in candidates if _said_in(one) and _is_named(one, message)}
    current = {fold(message.project)} - {""}
    if not (wanted := named | current):
        return
    means_the_current = bool(current) and (not named or _THIS_ONE.search(message.folded) is not None)
    first = current if means_the_current else named
    for one in candidates:
        if _said_in(one) in first:
            factor = _WANTED if _holds_only_there(one) else _SAID_THERE
            one.score, one.factors["project"] = one.score * factor, factor
        elif _holds_only_there(one) and _said_in(one) not in wanted and one.outcome == "offered":
            one.outcome = "other_project"


def _said_in(one: FactCandidate | QuotationCandidate) -> str:
    return fold(one.version.project if isinstance(one, FactCandidate) else one.row.project)


def _holds_only_there(one: FactCandidate | QuotationCandidate) -> bool:
    if isinstance(one, FactCandidate):
        return bool(kinds.project_of(one.version))
    return bool(one.row.project) and kinds.is_technical(one.row.text)


def _is_named(one: FactCandidate | QuotationCandidate, message: ParsedMessage) -> bool:
    """By its folder's name, or by the name that its facts begin with, such as 墨鱼 for the folder moyu."""
    said = f"{fold(message.borrowed)} {message.folded}"
    if any(holds_phrase(said, name) for name in {_said_in(one), _said_in(one).replace("-", " ")}):
        return True
    if not isinstance(one, FactCandidate) or one.version.kind != "project":
        return False
    opening = next(iter(words(one.version.content[:40])), "")
    is_a_name = len(opening) > 1 and not kinds.is_technical(opening) and opening not in ("user", "用户")
    return is_a_name and fold(one.version.content).startswith(opening) and holds_phrase(said, opening)
