"""Whether what a person said bears out a change that a model wants to make.

It compares words and asks no model, so a web page cannot talk it round. When in doubt it says no: a translation or a
paraphrase becomes a proposal.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from hermes_memory_os.capture.compare import restatement
from hermes_memory_os.capture.extract import extractor, relative_dates, sentence_analysis
from hermes_memory_os.capture.extract.cues import saving
from hermes_memory_os.capture.extract.own_words import own_words
from hermes_memory_os.capture.extract.sentence_analysis import is_negated, pattern, plain, share, specifics, topic

# A loose restatement may have this share of new words, and this many.
_LOOSE_SHARE, _LOOSE_WORDS = 0.5, 6
_MOSTLY = 0.7

_REMOVING = pattern(
    r"""\b(?:forget|delete|remove|erase|drop|clear|purge|no~longer|any~?more|cancel(?:led)?|wrong|outdated)\b
    | 删|忘[掉了记]|去掉|清[除空掉]|移除|取消|不再|作废|不[要用].{0,8}了|不对|错了"""
)
_RESTORING = pattern(r"\b(?:restore|undo|undelete|bring\b.{0,40}\bback)\b|恢复|找回|撤销|还原")
_SAVING = pattern(
    r"""\b(?:save|store|remember|memori[sz]e|note(?=~(?:it|that|this|them|down|the))|(?:write|jot)~\w+~down
    |make~a~note|to~(?:your~)?memory)\b
    | 记住|记下|记一下|记录|保存|存[下起一到进]|记[到进]"""
)
_NOT_A_REQUEST = pattern(r"\b(?:(?:do|did)~you|i|don't|not|never|without)~(?:still~)?$|(?:不要|不用|别|不|没|我)$")
_ERRAND = pattern(
    r"""\b(?:look|up|find|out|search|check|read|open|fetch|research|google|visit|go|get|tell|see|page|site|website
    |link|article|web|online
    |says?|results?|answer|info\w*|facts?|key|main|points?|details?|important|later|summar\w+|down|note|thanks)\b
    | 查询?|搜索?|找|看|读|打开|网页|网站|网上|页面|链接|文章|内容|结果|信息|要点|重点|总结|一下|下来|起来|帮|然后
    |并且?|顺便|里面?|上面?"""
)


def stated(text: str, said: Sequence[str], today: date, *, known: str = "", loosely: bool = False) -> str:
    """The person's words that say `text`; "" if there are none. What `known` says needs no support."""
    heard = {statement: (topic(statement), _specifics_said(statement, today)) for statement in _statements(said)}
    known_words, known_values = set(topic(known)), specifics(known)
    quotes = []
    for sentence in sentence_analysis.sentences(text):
        if known and sentence in known:
            continue
        words, values = topic(sentence), specifics(sentence)
        for statement, (said_words, said_values) in heard.items():
            new = [word for word in words if word not in said_words and word not in known_words]
            if (
                values <= said_values | known_values
                and len(new) <= _LOOSE_SHARE * len(words)
                and sentence_analysis.weight(new) <= _LOOSE_WORDS
                and (share(words, said_words) or values & said_values)
                and (loosely or _is_faithful(sentence, statement, known))
                and not (known and _smuggles(new, sentence, known, statement))
            ):
                quotes.append(statement)
                break
        else:
            return ""
    return " ".join(dict.fromkeys(quotes))


def replaces(old: str, new: str, said: Sequence[str], today: date) -> str:
    """As `stated`, for a new text of a fact. The person must have spoken of that fact, and of what it loses."""
    quote = stated(new, said, today, known=old)
    lost = [part for part in sentence_analysis.sentences(old) if part not in new]
    return quote if all(share(topic(part), topic(f"{new} {quote}")) >= 0.3 for part in lost) else ""


def asks_to_remove(texts: Sequence[str], said: str) -> str:
    """The request, if it names each of the texts."""
    return _asks(_REMOVING, texts, said)


def asks_to_restore(texts: Sequence[str], said: str) -> str:
    return _asks(_RESTORING, texts, said)


def asks_to_keep_findings(text: str, said: Sequence[str], today: date) -> str:
    """The latest message, if it says "look this up and save it" and `text` is on its subject."""
    request = own_words(said[0]) if said else ""
    shape = sentence_analysis.unquoted(request)
    if not any(not _NOT_A_REQUEST.search(shape[: found.start()]) for found in _SAVING.finditer(shape)):
        return ""
    # "Remember that I am vegan" names what to keep, and opens the door to nothing else.
    if any(candidate.asked for candidate in extractor.extract(request, today)):
        return ""
    subjects = (topic(_ERRAND.sub(" ", _SAVING.sub(" ", plain(message)))) for message in (request, *said[1:2]))
    subject = next(filter(None, subjects), [])
    shared = [word for word in subject if word in topic(text)]
    return request if not subject or sentence_analysis.weight(shared) >= 1 else ""


def _specifics_said(statement: str, today: date) -> set[str]:
    """With the dates that a model may write for "tomorrow" or "dec 30"."""
    days = " ; ".join(relative_dates.stamp(period) for period in relative_dates.mentions(statement, today))
    return specifics(f"{statement} ; {days}")


def _statements(said: Sequence[str]) -> Iterator[str]:
    """Sentences, then whole messages. A question asserts nothing, and neither does a pasted text."""
    for message in said:
        parts = sentence_analysis.sentences(own_words(message))
        kept = [
            part
            for part in parts
            if not sentence_analysis.is_question(part) or saving.POLITE_QUESTION.search(plain(part))
        ]
        yield from kept
        if 1 < len(kept) <= 6:
            yield " ".join(kept)


def _is_faithful(sentence: str, statement: str, known: str) -> bool:
    if restatement.added_words(sentence, statement, known) or not _agree(sentence, statement):
        return False
    if known:
        return restatement.edits_the_same(sentence, statement, known)
    return restatement.says_the_same(sentence, statement)


def _agree(sentence: str, statement: str) -> bool:
    """Whether the clause that says it is negated just as the sentence is."""
    clauses = plain(saving.REQUEST.sub("", plain(statement))).split(",")
    nearest = max(clauses, key=lambda clause: share(topic(sentence), topic(clause)))
    if is_negated(sentence) == is_negated(nearest):
        return True
    # In a sentence of several clauses, the negation may belong to another one.
    return is_negated(sentence) and is_negated(statement) and "," in plain(sentence)


def _smuggles(new: list[str], sentence: str, known: str, statement: str) -> bool:
    """Whether an edit of `known` adds what the person did not say. The words that it keeps would outweigh that."""
    changed = set(topic(sentence)) - set(topic(known))
    values = specifics(sentence) - specifics(known)
    flipped = is_negated(sentence) != is_negated(known)
    if not changed and not values:
        return not (flipped or share(topic(sentence), topic(statement)) >= _MOSTLY)
    return not values and len(new) * 2 >= len(changed)


def _asks(cue: re.Pattern[str], texts: Sequence[str], said: str) -> str:
    for sentence in sentence_analysis.sentences(own_words(said)):
        shape = plain(sentence)
        if (found := cue.search(shape)) and not _NOT_A_REQUEST.search(shape[: found.start()]):
            named = topic(shape[: found.start()] + " " + shape[found.end() :])
            if texts and all(_names(named, topic(text)) for text in texts):
                return sentence
    return ""


def _names(request: list[str], fact: list[str]) -> bool:
    common = [word for word in request if word in fact]
    return sentence_analysis.weight(common) >= 1 and max(share(request, fact), share(fact, request)) >= 0.5
