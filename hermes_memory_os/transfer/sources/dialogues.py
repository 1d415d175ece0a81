"""What the readers of chat exports share: from the messages of one conversation to rows of evidence."""

import hashlib
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Literal, NamedTuple

from hermes_memory_os.base.language import Words
from hermes_memory_os.evidence.recording import MAX_TEXT_CHARS, recordable
from hermes_memory_os.evidence.store import Row
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.secrets import MASK, answered_secret, secrets_in
from hermes_memory_os.transfer.batch import Batch, author_in, storable

MACHINERY = Words("system, tool and hidden messages, and reasoning", "系统消息、工具消息、隐藏消息和思考过程")
OTHER_BRANCHES = Words("messages that were edited or regenerated since", "后来被编辑或重新生成的消息")
WITHOUT_WORDS = Words("messages with no words of the person's, such as pictures", "没有本人文字的消息（如图片）")

_QUOTED = re.compile(r"^ {0,3}>.*\n?", re.MULTILINE)
_SECRETS_IN_MIND = 100
_NAME_CHARS = 100
_YEARS = range(1971, 3000)
_MILLISECONDS_FROM = 1e11


class ChatMessage(NamedTuple):
    id: str
    # A tool's text is not kept, and only marks the reply. Nor is another person's, which may ask for a password.
    role: Literal["person", "assistant", "tool", "other"]
    text: str = ""
    time: datetime | None = None
    speaker: str = ""
    brings_outside: bool = False  # such as an attached file, which the reply may repeat


def record(batch: Batch, namespace: str, session: str, messages: Iterable[ChatMessage], began: datetime | None) -> None:
    """Each message of the person's, with the reply to it."""
    session, author, rows = storable(session)[:_NAME_CHARS], author_in(namespace), batch.turns[namespace]
    # Ids need be unique only in their conversation. One prefix also keeps its rows together in the database's index.
    prefix = f"import:{hashlib.sha256(session.encode()).hexdigest()[:12]}"
    masker, time = _Masker(), began or now()
    for before, said, answers in _exchanges(messages):
        if not (words := masker.mask(_QUOTED.sub("", said.text), answering=before)):
            batch.skipped[WITHOUT_WORDS] += 1
            continue
        time, speaker = said.time or time, storable(said.speaker)[:_NAME_CHARS]
        row = Row(session, f"{prefix}:{storable(said.id)[:_NAME_CHARS]}", "person", speaker, author, words, time)
        rows.append(row)
        if reply := masker.mask("\n\n".join(one.text for one in answers if one.role == "assistant")):
            outside = any(one.role == "tool" or one.brings_outside for one in (said, *answers))
            rows.append(row._replace(role="assistant", speaker="", text=reply, outside=outside))


def branch_to(leaf: str | None, parents: Mapping[str, str | None]) -> list[str]:
    """The ids from the root down. `parents` has every id."""
    upwards: dict[str, None] = {}
    while leaf is not None and leaf in parents and leaf not in upwards:
        upwards[leaf] = None
        leaf = parents[leaf]
    return list(reversed(upwards))


def moment(written: object, zone: tzinfo | None = UTC) -> datetime | None:
    """From Unix time or ISO 8601. None for anything else, since exports have nulls and zeros here."""
    time = None
    with suppress(ValueError, OverflowError, OSError):
        try:
            seconds = float(str(written))
            time = datetime.fromtimestamp(seconds / 1000 if seconds > _MILLISECONDS_FROM else seconds, UTC)
        except ValueError:
            given = datetime.fromisoformat(str(written))
            time = (given if given.tzinfo else given.replace(tzinfo=zone)).astimezone(UTC)
    return time if time and time.year in _YEARS else None


def _exchanges(messages: Iterable[ChatMessage]) -> Iterator[tuple[str, ChatMessage, list[ChatMessage]]]:
    """The text before each message of the person's, that message, and what the assistant did next."""
    exchange: tuple[str, ChatMessage, list[ChatMessage]] | None = None
    last_text = ""
    for message in messages:
        if message.role == "person":
            if exchange:
                yield exchange
            exchange = last_text, message, []
        elif exchange and message.role != "other":
            exchange[2].append(message)
        last_text = message.text or last_text
    if exchange:
        yield exchange


class _Masker:
    """For one conversation, where a secret may be repeated without the words that marked it."""

    def __init__(self) -> None:
        self._known: deque[str] = deque(maxlen=_SECRETS_IN_MIND)

    def mask(self, text: str, answering: str = "") -> str:
        if answering and len(text.split(maxsplit=1)) == 1:
            self._known.extend(answered_secret(answering[-MAX_TEXT_CHARS:], text))
        masked = recordable(text, [secret for secret in self._known if secret in text]) if text else ""
        if MASK in masked:
            self._known.extend(sorted(secrets_in(text[:MAX_TEXT_CHARS]).difference(self._known)))
        return masked
