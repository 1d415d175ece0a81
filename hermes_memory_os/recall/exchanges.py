"""A quotation with what belongs to it: a complaint with the reply that fixed it, a question with its answer."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.extract.own_statements import hands_over_a_text, own_statements
from hermes_memory_os.evidence import store
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.evidence.tables import key_of
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.recall import intent
from hermes_memory_os.recall.candidates import QuotationCandidate
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.terms import terms

_ROWS_AFTER = 3  # a reply, the next message, and one that another conversation put in between
_NEXT_WITHIN_SECONDS = 1800
_SHORT_CHARS = 60
_TROUBLE = lazy_regex(
    r"\b(?:error|fail\w*|broke\w*|crash\w*|hangs?|dying|dies|slow|stuck|awful|wrong|off by|keeps|getting|can'?t|won'?t"
    r"|doesn'?t work|not working|why|how|whats|should (?:i|we))\b|报错|失败|不了|找不到|太[低慢卡]|坏了|挂了|还是",
    re.ASCII,
)
# The next message settles the matter: "ok let's go with that", "I'll go", 就这么定了
_SETTLES = lazy_regex(
    r"\b(?:ok|okay|yes|yeah|yep|agreed|sold|that (?:did it|worked|fixed)|i'?ll|let'?s|go(?:ing)? with)\b"
    r"|\A(?:也?行|好|可以|对|那就|我[去来])|就[按这定]|吧\W*\Z|\A[放用选]",
    re.ASCII,
)


def complete(graph: Graph, quotations: Sequence[QuotationCandidate], *, about_the_past: bool) -> None:
    """Also leaves out what only matches in a story, or in a text that was handed over."""
    keys = [key_of(int(one.key) + offset) for one in quotations for offset in range(-1, _ROWS_AFTER + 1)]
    rows = graph.read_with_rooms(_by_namespace, sorted({one.namespace for one in quotations}), keys)
    for one in quotations:
        near = (rows[one.namespace].get(key_of(int(one.key) + offset)) for offset in range(-1, _ROWS_AFTER + 1))
        same_talk = [row for row in near if row and _is_open(graph, one, row) and _is_same_talk(one, row)]
        place = same_talk.index(one.row) if one.row in same_talk else None
        before, after = (same_talk[:place], same_talk[place + 1 :]) if place is not None else ([], [])
        asked = before[-1] if one.row.role == "assistant" and before and before[-1].role == "person" else one.row
        if _is_handed_over(one, asked):
            one.handed_over = True
            one.outcome = one.outcome if about_the_past else "not_their_words"
        one.around = [*([asked] if asked != one.row else []), *_what_followed(asked, one.row, after)]


def _by_namespace(
    connection: Connection, _: Sequence[str], namespaces: Sequence[str], keys: Sequence[str]
) -> dict[str, dict[str, Row]]:
    return {namespace: store.by_key(connection, [namespace], keys) for namespace in namespaces}


def _is_open(graph: Graph, one: QuotationCandidate, row: Row) -> bool:
    during_a_stay = (
        stay.namespace == one.namespace and stay.since <= row.said_at <= stay.until for stay in graph.stays
    )
    return not row.outside and (one.namespace in graph.access.readable or any(during_a_stay))


def _is_same_talk(one: QuotationCandidate, row: Row) -> bool:
    """In a room, each member may have a conversation of their own."""
    is_close = abs((row.said_at - one.row.said_at).total_seconds()) <= _NEXT_WITHIN_SECONDS
    return is_close and (row.session == one.row.session or one.namespace.startswith("room:"))


def _is_handed_over(one: QuotationCandidate, asked: Row) -> bool:
    """The reply to a story is more of the story. Of the message itself, the part before it is the person's own."""
    if asked.role != "person" or not hands_over_a_text(asked.text):
        return False
    matched = one.terms & set(terms(asked.text))
    return one.row.role == "assistant" or 2 * len(matched & set(terms(own_statements(asked.text)))) <= len(matched)


def _what_followed(asked: Row, quoted: Row, after: Sequence[Row]) -> list[Row]:
    folded = fold(asked.text[:600])
    needs_an_answer = _TROUBLE.search(folded) or any(
        map(sentence_analysis.is_question, sentence_analysis.sentences(folded))
    )
    followed = []
    reply = after[0] if after and after[0].role == "assistant" and quoted.role == "person" else None
    if reply and needs_an_answer:
        followed.append(reply)
    if following := next((row for row in after if row.role == "person"), None):
        said = fold(following.text)
        answers_another = (
            needs_an_answer and following.speaker != asked.speaker and not sentence_analysis.is_question(said)
        )
        settles = len(said) <= _SHORT_CHARS and _SETTLES.search(said) and not intent.is_small_talk(said)
        if answers_another or settles:
            followed.append(following)
    return followed
