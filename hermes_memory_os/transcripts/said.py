"""Takes out of Hermes' user message everything that the speaker did not type or say.

Hermes joins its notes, quotations and attachments to the person's words as plain text, and a quotation can imitate
the mark that ends it. So each part is cut at the last place where it could end, and a part whose end cannot be told
takes the whole message with it: a lost sentence is better than another's words counted as the speaker's.
"""

import re
from typing import NamedTuple

_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_REQUEST = "\nThe user has provided the following instruction alongside the skill invocation: "
_BUNDLE_REQUEST = re.compile(r"\nUser instruction: (.*?)(?:\n\n\[Loaded as part of the |\Z)", re.DOTALL)

# Whole prompts that Hermes writes, and a document's text, which has no mark at its end.
_NOT_SPOKEN = re.compile(
    r"\[(?:Continuing toward |IMPORTANT: |SYSTEM: |ASYNC DELEGATION |Background process |CONTEXT (?:COMPACTION|SUMMARY)"
    r"|Session was just handed off|Content of [^\n]*\]:\n|The user shared a location pin|Attached file: "
    r"|Goal set\]|The work looks complete, but |/(?:loop wakeup |plan — |learn\]|init\])|Heartbeat — |PRIOR CONTEXT"
    r"|Cron delivery: |Cronjob \"|Delivered from |Your active task list |Planning state preserved|SYSTEM NOTICE"
    r"|Context from the interrupted |Image attachment\]|Replying to[^:\n]{0,30}: \")"
    r"|Message from 🤖 |Cronjob Response:"
    r"|Review the conversation above and |\(The user sent a message with no text content\)"
    r"|What do you see in this image\?(?:\n\n\[Image|\Z)"
)
_MACHINE_FOOTER = "\n\n[INTERNAL NOTIFICATION — "
# A quotation comes first, has any length, and may hold every other mark.
_QUOTATION = re.compile(r'\A(?:\[[^\n]*\]\s+)?\[Replying to[^:\n]{0,30}: ".*"\](?:\n\n|\s*\Z)', re.DOTALL)
# Other people's messages come before the last of these.
_WINDOW = re.compile(r"\A.*\n\n\[(?:New message|Current addressed message[^\n]*)\]\n", re.DOTALL)
_REFERENCES = re.compile(r"\n\n--- (?:Context Warnings|Attached Context) ---\n")
_DOCUMENT = re.compile(r"\[Content of [^\n]{1,300}\]:\n")
_TRAILING_NOTE = re.compile(r"\n\n\[(?:Image attached|Runtime note:)|(?:\A|\n)(?:\[Attached file: |@image:)")
_VOICE = re.compile(r"\[The user sent a voice message~ Here's what they said: \"(.*?)\"\](?=\n|\Z)", re.DOTALL)
_LEADING_NOTE = re.compile(
    r"""\[Replying\ to[^:\n]{0,30}:\ ".*"\](?:\n\n|\s*\Z)
    | \[The\ user\ reacted\ [^\n]*\]
    | \[引用(?:媒体)?(?::\ .*)?\](?:\n|\Z)
    | \[The\ user\ (?:sent|attached)\ an\ image.*\]\n\[(?:If\ you\ need|You\ can)[^\n]*\]
    | \[(?:The\ user\ (?:sent|attached|attempted)|User\ (?:sent|attached)|System(?:\ note)?:|Note:\ model\ was
        |Note:\ this\ message\ came|Note:\ the\ user\ interrupted
        |USER\ INITIATED|Triggering\ message|Voice\ (?:channel|input)|voice\ message|If\ you\ need).*?\](?=\s|\Z)
    | \[\w{3}\ \d{4}-\d\d-\d\d\ [^\]\n]{5,40}\]""",
    re.DOTALL | re.VERBOSE,
)
_SENDER = re.compile(r"\[([^\]\n|]{1,100})(?:\|[^\]\n]{1,100})?\](?:\s|\Z)")
_QUOTED = re.compile(r"^ {0,3}>.*\n?|<memory-(os(?:-skills?)?|context)[ >](?s:.*?)(?:</memory-\1>|\Z)", re.MULTILINE)
_MAX_CHARS = 200_000
_MAX_NOTES = 50


class Said(NamedTuple):
    text: str
    speaker: str = ""  # the name that Hermes puts in front, in a conversation that several people share


def said_in(message: str, *, in_room: bool = False) -> Said:
    if len(message) > _MAX_CHARS or _MACHINE_FOOTER in message:
        return Said("")
    # A file or page that `@` attached comes last, and may hold any of the other marks.
    text = _REFERENCES.split(message, maxsplit=1)[0]
    start = 0
    for others_words in (_QUOTATION, _WINDOW):
        if found := others_words.match(message):
            start = max(start, found.end())
    if _DOCUMENT.search(text, 0, start):  # its end cannot be told
        return Said("")
    text = text[start:]  # nothing, if a mark lies behind that of the references
    spoken, speaker = [], ""
    for _ in range(_MAX_NOTES):
        text = text.lstrip()
        if voice := _VOICE.match(text):
            spoken.append(voice[1])
            text = text[voice.end() :]
        elif note := _LEADING_NOTE.match(text):
            text = text[note.end() :]
        elif text.startswith(_SKILL):
            text = _request_with_skill(text)
        elif _NOT_SPOKEN.match(text):
            return Said("")
        elif in_room and not speaker and (sender := _SENDER.match(text)):
            speaker, text = sender[1], text[sender.end() :]
        else:
            text = _DOCUMENT.split(_TRAILING_NOTE.split(text, maxsplit=1)[0], maxsplit=1)[0]
            return Said(_QUOTED.sub("", "\n".join([*spoken, text])).strip(), speaker)
    return Said("")


def _request_with_skill(text: str) -> str:
    if " skill bundle," in text.partition("\n")[0]:
        found = _BUNDLE_REQUEST.search(text.partition("\n\n[Loaded as part of the ")[0])
        return found[1] if found else ""
    return text.rpartition(_SKILL_REQUEST)[2] if _SKILL_REQUEST in text else ""
