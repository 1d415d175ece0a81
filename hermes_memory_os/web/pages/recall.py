"""What a message would be told, and why."""

import re
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response

from hermes_memory_os.base.language import Language
from hermes_memory_os.evidence import searching
from hermes_memory_os.graph import catalog
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall.explaining import Item, explain
from hermes_memory_os.text.normalise import HAN, fold
from hermes_memory_os.text.terms import stem
from hermes_memory_os.web.paging import PageNumber, Paging
from hermes_memory_os.web.visits import SignedIn

_TURNS = 8
_LEFT_OUT = 20

router = APIRouter()


@dataclass(frozen=True)
class Reasoned:
    item: Item
    reasons: list[str]
    fact: Version | None  # to link to


@router.get("/explain")
def recall(
    visit: SignedIn,
    message: str = "",
    after: str = "",
    first_turn: bool = False,
    project: str = "",
    page: PageNumber = 1,
) -> Response:
    asked: dict[str, Any] = {"message": message, "first_turn": first_turn, "project": project}
    if not message.strip():
        turns = searching.latest(visit.core, visit.scope, _TURNS + 1)
        # A follow-up borrows from the message before it in its conversation.
        earlier = [
            next((old.text for old in turns[n + 1 :] if old.session == turn.session), "")
            for n, turn in enumerate(turns)
        ]
        return visit.page("explain", explanation=None, turns=[*zip(turns, earlier, strict=True)][:_TURNS], **asked)

    explanation = explain(
        visit.core, visit.scope, message, visit.language, after, first_turn=first_turn, project=project.strip()
    )
    given = [item for item in explanation.items if item.outcome == "offered"]
    left_out = [item for item in explanation.items if item.outcome != "offered"]
    paging = Paging(page, len(left_out), _LEFT_OUT)
    left_out = left_out[paging.start : paging.end]
    facts = visit.graph.read(catalog.at_uris, [item.name for item in (*given, *left_out) if item.kind == "fact"])

    def reasoned(items: list[Item]) -> list[Reasoned]:
        return [Reasoned(item, _reasons(item, message, visit.language), _fact_of(item, facts)) for item in items]

    return visit.page(
        "explain", explanation=explanation, given=reasoned(given), left_out=reasoned(left_out), paging=paging, **asked
    )


def _fact_of(item: Item, facts: list[Version]) -> Version | None:
    """By its text too, since one's own fact and a shared one can have the same name."""
    named = [fact for fact in facts if item.kind == "fact" and fact.uri == item.name]
    excerpt = item.text.removeprefix("...").removesuffix("...")
    same = [fact for fact in named if fact.content == item.text] or [fact for fact in named if excerpt in fact.content]
    return min(same, key=lambda fact: fact.shared, default=None)


def _reasons(item: Item, message: str, language: Language) -> list[str]:
    say = language.pick
    outcome, *route = item.verdict.split("; ", 1)
    reasons = []
    if item.outcome != "offered":
        reasons.append(re.sub("^.*?(?:: |：)", "", outcome))
    if words := _words_in_common(item, message):
        quoted = say(", ", "、").join(f"“{word}”" for word in words)
        reasons.append(say(f"it matches {quoted}", f"与{quoted}相符"))
    elif item.parts.get("words"):
        reasons.append(say("it has related words", "含有相关的词"))
    if item.parts.get("meaning"):
        reasons.append(say("it is close in meaning", "意思相近"))
    if item.parts.get("date"):
        reasons.append(say("it is from the time that is asked about", "时间与所问的相符"))
    if item.kind == "quotation" and item.parts.get("session"):
        reasons.append(say("its conversation was on this subject", "所在的对话谈的是这个主题"))
    return [*reasons, *route] or [say("it bears on the message", "与这条消息相关")]


def _words_in_common(item: Item, message: str) -> list[str]:
    """As the message spells them. The index knows stems, and single Chinese characters beside the words."""
    spaced = [word for word in re.findall(f"[^\\W_{HAN}]+", message) if _is_matched(word, item)]
    chinese = [term for term in item.matched if re.match(f"[{HAN}]", term) and term in fold(message)]
    whole = [term for term in chinese if not any(term != other and term in other for other in chinese)]
    return list(dict.fromkeys([*spaced, *whole]))


def _is_matched(word: str, item: Item) -> bool:
    return not {stem(fold(word)), stem(word), fold(word)}.isdisjoint(item.matched)
