"""The part of a message that tells something of the speaker's own life."""

import re

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.commands_meant import is_request_to_forget
from hermes_memory_os.capture.extract.cues import about_people, handovers
from hermes_memory_os.capture.extract.own_words import MAX_CHARS, own_words
from hermes_memory_os.capture.extract.sentence_analysis import is_instruction, pattern, plain, unquoted

_RECALLED = lazy_regex(r"<memory-(?:os|context)>.*?(?:</memory-\w+>|\Z)|^\[memory-os\].*?$", re.DOTALL | re.MULTILINE)
# Short news that the person passes on: "The school says: no lessons on Friday", "学校通知:周五停课"
_PASSED_ON = pattern(r"^[^:\n]{0,30}(?:\b(?:says|said|wrote)|通知|说):(?P<news>[^\n]{1,200})$")
_NEWS_CHARS = 200
_TEXT_JOB = pattern(
    r"\b(?:translate|say|reply|rewrite|story|pretend)\b|翻译|怎么说|回复|[修润]改|改写|故事|假[装设如]|扮演|比如"
)


def own_statements(said: str) -> str:
    """Without code, logs, fiction, text that is handed over, and what we ourselves had recalled."""
    text = _RECALLED.sub("", said).strip()
    if is_request_to_forget(text):
        return ""
    news = _news_passed_on(plain(text))
    if news and not about_people.FIRST_PERSON.search(news) and not is_instruction(news):
        return text
    return own_words(text).strip()


def _news_passed_on(shape: str) -> str:
    if _TEXT_JOB.search(shape) or handovers.WORK_ON_A_TEXT.search(shape[:MAX_CHARS]):
        return ""
    if passed_on := _PASSED_ON.match(shape):
        return passed_on["news"].strip()
    source = handovers.FROM_SOMEONE_ELSE.match(shape)
    news = shape[source.end() :].strip() if source else ""
    return news if len(news) <= _NEWS_CHARS and "\n" not in news else ""


def hands_over_a_text(said: str) -> bool:
    """To be translated or rewritten, or as fiction."""
    masked = unquoted(said[:MAX_CHARS])
    is_cued = any(
        cue.search(masked) for cue in (handovers.HANDED_OVER, handovers.WORK_ON_A_TEXT, handovers.FROM_SOMEONE_ELSE)
    )
    return is_cued and own_statements(said) != said.strip()
