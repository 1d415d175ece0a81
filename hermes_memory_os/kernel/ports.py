"""What features ask of Hermes, as protocols. ``core.port(Protocol)`` gives the adapter for one.

Protocols that several features use are here. One that a single feature uses lives with that feature. Either way, a
module in ``host/adapters`` names it in its ``ADAPTERS``.
"""

from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Route:
    """Where a conversation's requests went."""

    provider: str  # as Hermes names it
    model: str
    site: str = ""  # the endpoint's scheme, host and port


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    instructions: str  # the system message
    text: str  # the user message
    seconds: float  # for the whole call, Hermes' retries included
    provider: str = ""  # as Hermes names it; with `model` also empty, the user's main model answers
    model: str = ""
    base_url: str = ""  # an endpoint of its own, in place of a provider
    api_key: str = field(default="", repr=False)
    route: Route | None = None  # in place of those four: only this may answer, and Hermes falls back to no other
    max_tokens: int | None = None
    temperature: float | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    model: str  # that answered: Hermes may fall back to another than the one asked for
    tokens: int = 0  # of the request and the answer, if the provider counted them


class Models(Protocol):
    def complete(self, request: ModelRequest) -> Completion:
        """Raises only `MemoryOSError`: ``model_failed``, ``model_timed_out`` or ``needs_hermes``."""
