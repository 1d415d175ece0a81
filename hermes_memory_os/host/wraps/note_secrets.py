"""Hermes puts ``MEMORY.md`` and ``USER.md`` into the system prompt as they are, and no hook can change that.

They are masked in the request itself. That covers the stored prompt of an older conversation, and Hermes' own copy of
the entries, from which it writes the files, stays whole.
"""

import re
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, wrap_on_each_request

# Nothing marks the end of a file's entries, but their heading gives their length.
_HEADING = re.compile(r"═{10}\n[^\n]*\[\d+% — (?P<length>[\d,]+)/[\d,]+ chars\]\n═+\n")
_ABOUT_MASKS = "\n(A secret above is masked. The user sees it with /mem search, and gives you one with /mem add.)"


def _with_notes_masked(prompt: str) -> str:
    hermes.core()  # which loads the product on one thread
    from hermes_memory_os.text.secrets import mask_secrets, secrets_in

    for heading in reversed(list(_HEADING.finditer(prompt))):
        start = heading.end()
        end = start + int(heading["length"].replace(",", ""))
        entries = prompt[start:end].split("\n§\n")
        if secrets_in(*entries):
            masked = "\n§\n".join(mask_secrets(entry, secrets_in(entry)) for entry in entries)
            prompt = prompt[:start] + masked + _ABOUT_MASKS + prompt[end:]
    return prompt


def _mask_system_prompt(call: Call) -> Any:
    messages = call["messages"]
    if not messages or messages[0].get("role") != "system" or not isinstance(messages[0].get("content"), str):
        return call.proceed()
    return call.proceed(
        messages=[{**messages[0], "content": _with_notes_masked(messages[0]["content"])}, *messages[1:]]
    )


def _mask_result(call: Call) -> Any:
    result = call.proceed()
    from hermes_memory_os.transcripts.masking import without_secrets

    return without_secrets(result)


WRAPS = (
    wrap_on_each_request(
        name="note_secrets",
        purpose="Masks passwords and keys where the system prompt quotes `MEMORY.md` and `USER.md`.",
        around=_mask_system_prompt,
    ),
    Wrap(
        name="note_secrets",
        purpose="The same in the answers of Hermes' `memory` tool, which may list the entries.",
        module="tools.memory_tool",
        attribute="memory_tool",
        parameters=(),
        around=_mask_result,
    ),
)
