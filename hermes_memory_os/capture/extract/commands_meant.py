"""Finds the requests that only a command can carry out: to forget something, and never to run something."""

from collections.abc import Iterator
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.cues import banning, forgetting, saving
from hermes_memory_os.capture.extract.extractor import OWN_WORDS_CHARS
from hermes_memory_os.capture.extract.own_words import own_words
from hermes_memory_os.capture.extract.sentence_analysis import plain, sentences, unquoted
from hermes_memory_os.text.phrases import is_distinct
from hermes_memory_os.text.secrets import MASK

_MAX_CHARS = 200
_AROUND = " ,，.。!！?？;；:：\"'`“”‘’「」"
_QUOTED = lazy_regex(r"[`\"“「]([^`\"”」]+)[`\"”」]")
_ANSWERS = ("yes", "confirm", "确认", "確認", "no", "cancel", "取消", "more", "更多")  # to `/mem forget`'s own question


class Ban(NamedTuple):
    subject: str  # perhaps with more of the sentence after it
    is_quoted: bool
    says_run: bool  # and not "use" or "open", which are said of much else


def is_request_to_forget(said: str) -> bool:
    return words_to_forget(said) is not None


def words_to_forget(said: str) -> str | None:
    """None if the person asks for no such thing, and "" if they do not say what."""
    for sentence in _own_sentences(said):
        if found := forgetting.FORGET.search(unquoted(sentence)):
            words = sentence[slice(*found.span(found.lastgroup))] if found.lastgroup else ""
            # The command looks for the very words, and a saved fact may say "User's" for "my".
            core = forgetting.AROUND_A_TOPIC.fullmatch(plain(words))
            words = (words[slice(*core.span("topic"))] if core else words).partition(MASK)[0].strip(_AROUND)
            return words if is_distinct(words) and words.lower() not in _ANSWERS else ""
    return None


def bans(said: str) -> Iterator[Ban]:
    """Whether each is about a command, a site or a path is for the gate to say."""
    for sentence in _own_sentences(said):
        if (found := banning.BAN.search(unquoted(sentence))) and MASK not in sentence:
            subject = sentence[slice(*found.span("subject"))].strip()
            quoted = _QUOTED.match(subject)
            yield Ban(quoted[1] if quoted else subject, bool(quoted), says_run=bool(found["run"]))


def _own_sentences(said: str) -> Iterator[str]:
    """Those far into a message, and the items of a list, are more likely pasted."""
    text, end = own_words(said), 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        if start < OWN_WORDS_CHARS and len(sentence) <= _MAX_CHARS and not saving.LIST_ITEM.match(plain(sentence)):
            # The dot of "git add ." is part of the command.
            yield sentence.removesuffix(".") if not sentence.endswith(" .") else sentence
