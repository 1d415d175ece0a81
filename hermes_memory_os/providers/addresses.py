"""Decides whether a URL is a provider's. A shared prefix is not enough: the rest has to be an endpoint of the API."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

_API = (
    r"/(?:chat/completions|completions|embeddings|responses(?:/compact)?|messages(?:/count_tokens)?|models(?:/.+)?"
    r"|audio/(?:speech|transcriptions)|images/(?:generations|edits))"
)
# Where Hermes asks Ollama, LM Studio, llama.cpp and vLLM about a model.
_LOCAL = r"/(?:api/(?:tags|show|v1/models)|props|version)"
_VARIANT = r"(?:/anthropic)?(?:/v1)?"
# Until Hermes 0.16, Anthropic side tasks are sent to /v1/v1/messages.
_CALL = re.compile(rf"{_VARIANT}(?:{_API}|{_LOCAL}|/v1/messages)$")
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    origin: str
    path: str

    @classmethod
    def of(cls, url: str) -> "Address | None":
        try:
            parts = urlsplit(url.strip())
            if parts.scheme not in _PORTS or not parts.hostname:
                return None
            host, port = parts.hostname.encode("idna").decode(), parts.port or _PORTS[parts.scheme]
        except ValueError:
            return None
        path = unquote(parts.path).rstrip("/")
        return None if ".." in path.split("/") else cls(f"{parts.scheme}://{host}:{port}", path)

    @property
    def is_call(self) -> bool:
        return bool(_CALL.search(self.path))

    @property
    def is_probe(self) -> bool:
        """A question about the server or its models, which Hermes also asks without a key."""
        return bool(re.search(rf"(?:{_LOCAL}|/models)$", self.path))

    @property
    def site(self) -> str:
        """What a base URL has in common with the variants that Hermes derives from it."""
        return self.origin + re.sub(rf"{_VARIANT}$", "", self.path)

    @property
    def site_of_call(self) -> str:
        return self.origin + _CALL.sub("", self.path)

    def serves(self, call: "Address") -> bool:
        """Whether `call` is an endpoint under this base URL. Anthropic's client adds the ``/v1`` itself."""
        base, root = re.escape(self.path), re.escape(self.path.removesuffix("/v1"))
        pattern = rf"{base}{_API}|{root}/v1/(?:messages(?:/count_tokens)?|models)"
        return call.origin == self.origin and bool(re.fullmatch(pattern, call.path))

    def may_serve(self, call: "Address") -> bool:
        """Hermes also tries a URL with and without ``/v1``, and moves side tasks from ``/anthropic`` to ``/v1``.

        Since Hermes 0.19, a server on ``localhost`` is asked about its models at 127.0.0.1.
        """
        return call.is_call and call.site_of_call in (self.site, self.site.replace("://localhost:", "://127.0.0.1:", 1))
