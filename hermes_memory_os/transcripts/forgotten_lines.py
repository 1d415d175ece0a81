"""Keeps what was forgotten out of the requests of a conversation that goes on. Its history stays as it is.

A message is not sent as Hermes stored it: it gains a time, recalled facts and other plugins' text, and its tool calls
are written anew. So `forget` also notes a hash of each line that holds the words, and these are looked for.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hermes_memory_os.transcripts import forgotten_messages
from hermes_memory_os.transcripts.messages import text_of
from hermes_memory_os.transcripts.sessions import line_of

FOLDER = f"{forgotten_messages.FOLDER}/lines"
PLACEHOLDER = "[Left out: the user asked for this to be forgotten.]"
RECALLED = re.compile(r"<memory-os>\n.*?</memory-os>", re.DOTALL)
THINKING = ("reasoning", "reasoning_content")

_TIME_OR_SENDER = re.compile(r"^(?:\[[^\]\n]{1,200}\] )+")
_STORED_PARTS = "\x00json:"  # starts a message with an image in Hermes' store
# All else in a message may repeat its text, as a provider's own form of it does.
_KEPT_KEYS = ("role", "name", "tool_name", "tool_call_id", "timestamp", "display_kind")

Message = Mapping[str, Any]


def lines_of(value: Any) -> Iterator[str]:
    """Of every text in it, also within JSON."""
    if isinstance(value, str) and (text := value.removeprefix(_STORED_PARTS)).startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from lines_of(item)
    elif value:
        yield from filter(None, map(str.strip, str(value).split("\n")))


def digest(line: str) -> str:
    """Alike with and without what a gateway puts before a message."""
    return forgotten_messages.digest(_TIME_OR_SENDER.sub("", line.strip()).encode(errors="replace").decode())


def marks_for(home: Path, conversation: str) -> set[str]:
    """Its own, and those of the conversations that it continues."""
    if not (marks := forgotten_messages.read_marks(home, FOLDER)):
        return set()
    return {mark for step in (conversation, *line_of(home, conversation)) for mark in marks.get(step, ())}


def without_forgotten(messages: Sequence[Message], marks: set[str], prompt: str = "") -> list[Message]:
    """Each message keeps its place and role, so that calls and results still pair up.

    `prompt` began the running turn, if there is one. What the person says anew there is theirs to say.
    """
    if not marks:
        return list(messages)
    begun = [place for place, message in enumerate(messages) if prompt and _begins_turn(message, prompt)]
    start = max(begun, default=len(messages))
    shown, after_prompt, after_call = [], False, False
    for message in messages[:start]:
        is_marked = _is_marked(message, marks)
        if message.get("role") == "user":
            after_prompt = is_marked
        if message.get("role") != "tool":
            after_call = is_marked
        is_hidden = (is_marked or after_prompt or after_call) and not _is_system_or_summary(message)
        shown.append(_emptied(message) if is_hidden else _without_marked_lines(message, marks))
    # Hermes joins a message that got no reply to the next one.
    not_said_anew = marks - set(map(digest, lines_of(prompt)))
    if start < len(messages):
        shown.append(_without_marked_lines(messages[start], not_said_anew))
    return [*shown, *messages[start + 1 :]]


def without_lines(text: str, marks: set[str]) -> str:
    return "\n".join(line for line in text.split("\n") if digest(line) not in marks)


def _begins_turn(message: Message, prompt: str) -> bool:
    return message.get("role") == "user" and prompt.strip() in text_of(message.get("content"))


def _is_system_or_summary(message: Message) -> bool:
    """These hold much else that the conversation needs, so they only lose lines."""
    role = message.get("role")
    return role == "system" or (role != "tool" and forgotten_messages.is_summary(text_of(message.get("content"))))


def _is_marked(message: Message, marks: set[str]) -> bool:
    if _is_system_or_summary(message):
        return False
    said = RECALLED.sub("", text_of(message.get("content"))).strip()
    texts = [said, message.get("tool_calls"), *map(message.get, THINKING)]
    return any(digest(line) in marks for line in lines_of(texts))


def _emptied(message: Message) -> Message:
    empty = {key: value for key, value in message.items() if key in _KEPT_KEYS} | {"content": PLACEHOLDER}
    if calls := message.get("tool_calls"):
        empty["tool_calls"] = [{**call, "function": {**call.get("function", {}), "arguments": "{}"}} for call in calls]
    if "reasoning_content" in message:  # which some providers refuse to go without
        empty["reasoning_content"] = " "
    return empty


def _without_marked_lines(message: Message, marks: set[str]) -> Message:
    def thin(content: Any) -> Any:
        if isinstance(content, list):
            return [{**part, "text": thin(part["text"])} if "text" in part else part for part in content]
        return (without_lines(content, marks) or PLACEHOLDER) if content and isinstance(content, str) else content

    thinned = {key: thin(message[key]) for key in ("content", "api_content") if key in message}
    return message if thinned.items() <= message.items() else {**message, **thinned}
