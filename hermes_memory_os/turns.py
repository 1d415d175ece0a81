"""What features learn about a turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Prompt:
    """A turn that is about to go to the model."""

    message: str
    first_turn: bool = False
    # The earlier messages as the model will get them again, in the chat completions form, with text as `content`.
    history: Sequence[Mapping[str, Any]] = ()
