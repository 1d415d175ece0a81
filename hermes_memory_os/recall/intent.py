"""What kind of message this is, by its wording alone. Most functions take it folded."""

import re
from typing import Literal

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.stopwords import COMMON, PLEASANTRIES
from hermes_memory_os.text.terms import analyse, is_guess

Intent = Literal["fact", "history", "rule", "inventory"]

_HISTORY = lazy_regex(
    r"\b(?:last time|the other day|previously|used to|originally|formerly|remind me what|remember (?:when|what|the)"
    r"|did (?:i|we|you) (?:ever |last )?(?:say|tell|mention|talk|discuss|decide|ask|suggest|recommend)"
    r"|(?:i|we|you) (?:said|told|mentioned|talked|discussed|decided|asked|suggested|recommended)"
    r"|(?:did|was|were) .{1,60} (?:before|earlier)(?=\W*\Z))\b"
    r"|上次|上回|以前|之前|原来|原先|曾经|当时|那天|那次|[说聊提讲问谈]过|聊了|说了[什啥]|讨论[过了]",
    re.ASCII,
)
_RULE = lazy_regex(
    r"\b(?:rules?|policy|policies|conventions?|procedure|guidelines?|allowed|supposed to"
    r"|(?:should|must|may|how do) (?:i|we|you))\b"
    r"|规则|规矩|规定|规范|流程|约定|注意事项|允许|应该|该怎么|能不能|可不可以|要不要",
    re.ASCII,
)
_INVENTORY = lazy_regex(
    r"\b(?:what|everything|all)(?: else| all)? (?:do |did |have )?(?:you|u) (?:\w+ly )?"
    r"(?:know|remember|save|store|learn)(?:e?d)?(?: about (?:me|us)\b(?! and)|\W*\Z)"
    r"|\bwho am i\b|\b(?:tell me about|describe) (?:me|myself)\W*\Z"
    r"|(?:了解|知道|记得)(?:关于)?我的?些?(?:多少|什么|哪些|啥)(?:事情?|东西|信息)?[呀啊呢]?(?:\W|\Z)|我是谁"
    r"|对我(?:有多少|有什么|有啥|有哪些|了解多少)(?:了解|印象)?\W*\Z|有哪些记忆"
    r"|\A你?[都还]?(?:记得|记住了?|记了|知道|存了)些?(?:什么|哪些|多少|啥)(?:事情?|东西|信息|记忆)?[呀啊呢]?\W*\Z",
    re.ASCII,
)
_AGENDA = lazy_regex(
    r"\bwhat(?:'s| is| was) (?:on|happening|planned|due|up)\b|\bwhat (?:do|have|am|are) (?:i|we) (?:have|got|doing)\b"
    r"|\b(?:anything|plans?|planned|schedule[d]?|agenda|calendar|free|busy|coming up|upcoming)\b"
    r"|\bwhat did (?:i|we) (?:do|work on|get done)\b|[做干]了(?:什么|啥)|大事"
    r"|安排|计划|日程|行程|有(?:什么|啥|没有)?事[情儿]?|有空|[做干](?:什么|啥|嘛)",
    re.ASCII,
)
_DONE = lazy_regex(r"\bwhat did (?:i|we) (?:do|work on|get done)\b|[做干]了(?:什么|啥)", re.ASCII)
# A pronoun or an ellipsis that leans on what was said before.
_LEANS = lazy_regex(
    r"\A\W*(?:and|also|what about|how about|same for|then|那|还有|然后)"
    r"|\b(?:he|she|they|him|her|hers|his|them|their|theirs|it|its|there|(?:that|this|other) one)\b"
    r"|呢\W*\Z|(?<!其)[他她它]|[那这][个里边儿]",
    re.ASCII,
)
# How a request for general knowledge, or for work on a text, begins.
_GENERAL_REQUEST = lazy_regex(
    r"\A\W*(?:(?:can|could) you |please )?(?:explain|define|translate|convert|calculate|summari[sz]e|proofread|rewrite"
    r"|(?:fix|check) the (?:grammar|spelling)|write an? |how (?:do (?:i|you)|does|to) |what(?:'s| is|s) (?:an? |new in"
    r"|the difference)|what does )|\A(?:请|帮我)?(?:解释|翻译|写一|算一|什么是)|怎么[说写读]|什么意思|有什么区别",
    re.ASCII,
)
_ONES_OWN = lazy_regex(r"\b(?:my|mine|our|ours|we|us|here|this)\b|我的|我们|我家|咱", re.ASCII)
_ADVICE = lazy_regex(
    r"\b(?:recommend\w*|suggest\w*|advice|ideas?|tips?|options?|what are (?:some|the best)"
    r"|(?:should|can|could) (?:i|we)|looking (?:for|to)|help me)\b"
    r"|推荐|建议|[买吃选用去]什么|哪[个里家种]好|怎么[选挑]|帮我[选挑找]",
    re.ASCII,
)
# Not folded, since only its capital tells a name: "When did Ines move?", "What are Omar's hobbies?"
_SOMEONE_ELSE = lazy_regex(
    r"\b(?i:did|does|do|is|was|has|would|will)(?: both)? ([A-Z][a-z]+)\b"
    r"|\b([A-Z][a-z]+)['’]s (?!the\b|an?\b)"
)
_ONESELF = lazy_regex(r"(?i)\b(?:i|me|my|we|us|our)\b")
_SHORT_WORDS = 3
_SHORT_CHARS = 60


def intent_of(folded: str) -> Intent:
    if _INVENTORY.search(folded):
        return "inventory"
    if _HISTORY.search(folded):
        return "history"
    return "rule" if _RULE.search(folded) else "fact"


def asks_what_is_on(undated: str) -> bool:
    """Whether a message, with its dates left out, asks for the plans of those days and for nothing else."""
    rest, asks = _AGENDA.subn(" ", undated)
    return bool(asks) and not _content(rest)


def is_impersonal(folded: str) -> bool:
    request = folded.partition(":")[0]
    return _GENERAL_REQUEST.search(request) is not None and not _ONES_OWN.search(request)


def asks_for_advice(folded: str) -> bool:
    return _ADVICE.search(folded) is not None


def other_person_asked_about(text: str) -> str:
    """The name in a question that is about someone else alone, or ""."""
    found = None if _ONESELF.search(text) else _SOMEONE_ELSE.search(text, 1)
    return (found[1] or found[2]) if found else ""


def speaks_of_plans(folded: str) -> bool:
    return _AGENDA.search(folded) is not None


def asks_what_was_done(folded: str) -> bool:
    return _DONE.search(folded) is not None


def subject_of(folded: str) -> str:
    """Without the words that only say that the past is meant. "Did ... before" stays, since it holds the subject."""
    return _HISTORY.sub(lambda found: found[0] if len(found[0]) > 26 or " before" in found[0] else ", ", folded)


def is_follow_up(folded: str) -> bool:
    return len(folded) <= _SHORT_CHARS and bool(_LEANS.search(folded)) and len(_content(folded)) <= _SHORT_WORDS


def is_small_talk(folded: str) -> bool:
    """A greeting, thanks or a nod, whatever the store holds."""
    if len(folded) > _SHORT_CHARS:
        return False
    words = _content(folded)
    if not words:
        return not _LEANS.search(folded) and intent_of(folded) == "fact"
    return not PLEASANTRIES.isdisjoint(words) and all(word in PLEASANTRIES or word in COMMON for word in words)


def _content(folded: str) -> set[str]:
    analysis = analyse(folded)
    return {word for word in analysis.words if not is_guess(word)} | set(analysis.alone)
