"""What research asks of Hermes and of the machine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import httpx


@dataclass(frozen=True)
class Hit:
    url: str
    title: str = ""
    description: str = ""
    query: str = ""  # that found it, which the journal fills in


@dataclass(frozen=True)
class PageText:
    url: str  # after redirects
    title: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Abilities:
    """What the user has set up in Hermes."""

    search: bool
    extractor: bool = False
    private_addresses: bool = False


class Web(Protocol):
    """Every method may block, and raises only `MemoryOSError`."""

    def abilities(self) -> Abilities: ...

    def search(self, query: str, limit: int) -> list[Hit]: ...

    def extract(self, url: str) -> PageText: ...

    def has_browser(self) -> bool: ...

    def browse(self, url: str) -> PageText: ...

    def blocking_rule(self, url: str) -> str:
        """The rule of Hermes' website policy that forbids the URL; "" if none does."""

    def interrupted(self) -> bool:
        """Whether the person has stopped the turn that the calling thread works for."""


class Network(Protocol):
    def resolve(self, host: str) -> Sequence[str]:
        """The name's addresses. May block, and raises `OSError`."""

    def proxy_for(self, url: httpx.URL) -> str:
        """Empty for a direct connection."""

    def transport(self, proxy: str) -> httpx.AsyncBaseTransport: ...
