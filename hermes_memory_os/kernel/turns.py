"""What features learn about a turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from hermes_memory_os.kernel.ports import Route


@dataclass(frozen=True)
class Prompt:
    """A turn that is about to go to the model."""

    message: str
    first_turn: bool = False
    # The earlier messages as the model will get them again, in the chat completions form, with text as `content`.
    history: Sequence[Mapping[str, Any]] = ()
    # Only what a person typed or spoke: no quotation, attachment or skill body. Empty if no person wrote the prompt.
    said: str = ""
    previous: Sequence[str] = ()  # what was said in the last few turns, latest first
    speaker: str = ""  # the person's display name, where Hermes gives one
    account_name: str = ""  # the name that the platform itself gives the speaker's account
    platform: str = ""  # as Hermes names it, also where the scope has none, such as "cli" or "api_server"
    conversation: str = ""  # Hermes' session id when the turn began; a compaction gives later turns a new one
    turn_id: str = ""
    project: str = ""  # the name of the repository, or else of the working folder; empty in the home folder
    system: str = ""  # the system prompt, where it is known
    time: datetime = field(default_factory=lambda: datetime.now(UTC))


@dataclass(frozen=True)
class FinishedTurn:
    prompt: Prompt
    reply: str  # empty if the turn was interrupted
    messages: Sequence[Mapping[str, Any]] = ()  # what followed the prompt: tool calls, their results and the reply
    route: Route | None = None  # of the model that answered


# `outside`: the reply may repeat a web page or the like, so it is kept but never recalled unasked.
Recording = Literal["skip", "outside"]


@dataclass(frozen=True)
class Turn:
    """One thing that was said. Recording the same `session`, `id` and `role` again replaces it."""

    id: str
    session: str
    speaker: str
    text: str
    time: datetime | None = None  # None means now; one without a time zone is in the profile's
    role: Literal["person", "assistant"] = "person"  # a reply has the `id` of the message that it answers, or its own
    project: str = ""  # that it was said in


@dataclass(frozen=True)
class Quotation:
    """A recorded turn that a search found."""

    id: str
    session: str
    speaker: str
    text: str
    time: datetime | None
    score: float = 0.0
    role: Literal["person", "assistant"] = "person"
    source: Literal["store", "hindsight"] = "store"
    outside: bool = False
    room: str = ""  # its title or id, if it was said in a room that the caller was in
    since_changed: bool = False  # a fact that said the same was replaced or has ended; `search_evidence` does not check
