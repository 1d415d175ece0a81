"""The turns that are under way, for the hooks that Hermes tells less than ``pre_llm_call``."""

from __future__ import annotations

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.recent import Recent
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import identity

if TYPE_CHECKING:
    from hermes_memory_os.kernel.turns import Prompt


@dataclass(frozen=True)
class Running:
    scope: Scope
    prompt: Prompt


_CRON_NOTE = "[IMPORTANT: You are running as a scheduled cron job."
_by_task: Recent[Running] = Recent(512)


def begin(
    task_id: str,
    scope: Scope,
    message: str,
    history: Sequence[Mapping[str, Any]],
    earlier: Sequence[str] = (),
    *,
    by_hermes: bool = False,
    **known: Any,
) -> Prompt:
    """`earlier` are the last user messages, and `known` the fields of `Prompt` that Hermes gives as they are."""
    from hermes_memory_os.kernel.turns import Prompt
    from hermes_memory_os.transcripts.said import Said, said_in  # its patterns take too long to compile in `register()`

    if scope.run == "cron" and _CRON_NOTE in message:
        # Skills, Hermes' note on delivery and the output of scripts come before the job's own prompt.
        message = message.rpartition(_CRON_NOTE)[2].partition("]\n\n")[2].rpartition("\n```\n\n")[2]
    has_names = scope.audience == "room" or scope.in_workspace
    said = said_in(message, in_room=has_names) if scope.run == "turn" and not by_hermes else Said("")
    speaker = said.speaker or identity.name_of_speaker(scope)
    previous = [text for old in earlier if (text := said_in(old, in_room=has_names).text)] if said.text else []
    prompt = Prompt(message, history=history, said=said.text, previous=previous, speaker=speaker, **known)
    prompt = prompt if prompt.turn_id else replace(prompt, turn_id=uuid.uuid4().hex)
    _by_task.put(task_id, Running(scope, prompt))
    return prompt


def turn_of_task(task_id: str | None) -> Running | None:
    return _by_task.get(task_id or "")


def end(task_id: str) -> Running | None:
    """The turn, for the first caller only."""
    return _by_task.pop(task_id)
