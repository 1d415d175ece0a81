"""Tells chat from a request, by its wording. Nearly any remark shares a word with one of a few hundred skills."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.text.stopwords import COMMON, EVERYDAY, PLEASANTRIES, STOPWORDS
from hermes_memory_os.text.terms import is_guess, is_han_character, stem, terms, words

_FLAGS = re.ASCII | re.VERBOSE
_SENTENCE = lazy_regex(r"[^.!?。;\n]+[.!?。]*")
# Someone speaks of themselves or the listener, tells what happened, or says how they feel.
_PERSONAL = lazy_regex(
    r"""\b(?:i|im|my|we|our|you|your|he|she|they|it's|that's|was|were|had|so|just|really|wow|haha|lol|ugh|oh|yeah
    |thanks|glad|sounds)\b | !
    | [我你他她了好很真太挺啊呀啦哦哈唉哎] | 有点 | 不错""",
    _FLAGS,
)
_ASKS_FOR_SOMETHING = lazy_regex(
    r"""\b(?:please|pls|help\ (?:me|us|with)|assist\w*|(?:can|could|would|will)\ (?:you|u)|do\ you\ (?:know|have|offer)
    |need|needs|want|wanna|(?:'d|would)\ (?:like|love|appreciate)|let's|looking\ (?:for|to)|searching|seeking
    |require|request|demand|(?:tell|show|give)\ me|trying\ to|planning
    |interested\ in|curious|wondering|recommend\w*|suggest\w*|advice|tips
    |(?:can|could|should|how\ do)\ (?:i|we)|is\ it\ possible|could\ use|unsure|not\ sure)\b
    # Something is wrong, which asks for its repair.
    | \b(?:errors?|fail\w*|broken|crash\w*|bugs?|stuck|(?:can't|cannot)\ (?:find|get|open)
    |(?:won't|doesn't|isn't|not)\ work\w*)\b
    | 帮 | 请 | 麻烦 | (?:^|[,你再])给我 | 替我 | 需要 | 我们?[想要] | 想要 | 打算
    | 能不能 | 能否 | 可不可以 | 推荐 | 建议 | 一下 | 把
    | 报错 | 失败 | 坏了 | 不了
    | (?:^|,)(?:[再先去]|顺便)?(?:[做写查找画搜发订买算改来]|生成|整理|翻译|安排|提醒|打开)(?![了过得的现])""",
    _FLAGS,
)
# A word and then an object, at the start of a clause, is an order: "deploy my site".
_ORDER = lazy_regex(r"(?:^|[,:] |\b(?:and|then|now|just) )([a-z]+) (?:me|us|my|our|an?|the|this|these|some|all|up)\b")
_NO_ORDER = STOPWORDS | PLEASANTRIES | {"love", "like", "hope", "glad", "wow", "oh", "s", "went", "took", "made", "saw"}
_QUESTION = lazy_regex(
    r"\?|^(?:what|how|where|which|who|when|why|is there|are there)\b(?! an? )|吗|什么|怎么|如何|哪|多少|有没有|几点"
)
_TO_THE_LISTENER = lazy_regex(r"\b(?:you|your|yours|u)\b|你|您", re.ASCII)

_CHAT = """
amazing beautiful crazy cute excited exciting family feeling friend funny happy home interesting lovely proud sad
sleep sorry super tired totally wonderful wow
开心 高兴 快乐 心情 有趣 有意思 好玩 好看 难过 无聊 朋友 昨天 昨晚 明天 周末 真是 有点 终于 聊天 聊聊
"""
_WITHOUT_SUBJECT = frozenset(map(stem, COMMON | EVERYDAY | PLEASANTRIES | set(_CHAT.split())))
_FEW_SUBJECTS = 4


@dataclass(frozen=True)
class SmallTalk:
    """A message that asks for nothing."""

    subjects: frozenset[str]

    def is_about(self, name: str, shared_terms: Iterable[str]) -> bool:
        """Whether a skill with this name, which shares these terms with it, is worth a hint all the same."""
        shared = set(shared_terms) - _WITHOUT_SUBJECT
        if len(self.subjects) <= _FEW_SUBJECTS and not shared.isdisjoint(terms(name)):
            return True
        return len(shared) >= (2 if len(self.subjects) <= _FEW_SUBJECTS else 3)


def chat_in(message: str) -> SmallTalk | None:
    """None for a request. A bare topic counts as one, and so does a message in a language that is not known here."""
    folded = fold(message).replace("’", "'")
    if any(_is_request(sentence.strip()) for sentence in _SENTENCE.findall(folded)):
        return None
    subjects = _subjects_of(folded)
    return SmallTalk(subjects) if _PERSONAL.search(folded) or not subjects else None


def _subjects_of(text: str) -> frozenset[str]:
    """Its terms, without those that any remark may hold."""
    whole = (word for word in words(text) if not is_han_character(word) and not is_guess(word))
    return frozenset(map(stem, whole)) - _WITHOUT_SUBJECT


def _is_request(sentence: str) -> bool:
    if _ASKS_FOR_SOMETHING.search(sentence) or any(word not in _NO_ORDER for word in _ORDER.findall(sentence)):
        return True
    if not _QUESTION.search(sentence):
        return False
    # "What's up?" has no subject, and "How was your trip?" is a short question about the listener.
    return len(_subjects_of(sentence)) > (2 if _TO_THE_LISTENER.search(sentence) else 0)
