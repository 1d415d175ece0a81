"""The few calls of Hindsight's REST API that we use."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import Field

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.breaker import Breaker
from hermes_memory_os.search.remote import Remote, RemoteError
from hermes_memory_os.text.secrets import mask_secrets

_RETAIN_SECONDS = 240  # it may call a language model for each item; a job's lease is longer
_SECONDS = 30
_QUERY_BYTES = 500  # by default it refuses a query of over 500 tokens, and a token has at least one byte
_LOWER_LIMIT = re.compile(r"Query too long: \d+ tokens exceeds maximum of (\d+)")
# Any other 404 is a proxy's, or that of a wrong path, and says nothing of what the server holds.
_NOT_THERE = re.compile(r'"detail"\s*:\s*"(Document|Bank)( [^"]+)? not found"')


class HindsightSettings(Section):
    key = "hindsight"

    url: str = Field("", description="A Hindsight server, such as `http://127.0.0.1:8888`. Empty means none.")
    api_key: str = Field("", description="Its key, best given as `${VAR}`.")
    min_score: float = Field(
        0.6,
        ge=0,
        le=1,
        description="The score from Hindsight's reranker, or else its cosine, at which a turn that only Hindsight "
        "found is recalled unasked.",
    )


class Result(NamedTuple):
    document: str
    turn_id: str
    score: float  # from 0 to 1; 0 if the server gives none
    is_scored: bool


class Client:
    def __init__(self, url: str, api_key: str) -> None:
        self.server = Remote(url, api_key, code="hindsight_failed", setting="memory_os.hindsight")
        self.breaker = Breaker("hindsight")

    def retain(self, bank: str, items: Sequence[Mapping[str, Any]]) -> None:
        """Not in the background, where a later deletion could overtake it."""
        self.server.call("POST", f"/v1/default/banks/{bank}/memories", {"items": items}, _RETAIN_SECONDS)

    def recall(self, bank: str, query: str) -> list[Result]:
        """Best first. Observations are not asked for, since they name no turn by which to check them."""
        masked = mask_secrets(query[: 4 * _QUERY_BYTES].encode(errors="replace").decode())
        try:
            return self._recall(bank, masked, _QUERY_BYTES)
        except RemoteError as error:
            if not (limit := _LOWER_LIMIT.search(error.said)):
                raise
        return self._recall(bank, masked, int(limit[1]))

    def _recall(self, bank: str, query: str, most_bytes: int) -> list[Result]:
        text = query.encode()[:most_bytes].decode(errors="ignore")
        if not any(map(str.isalnum, text)):
            return []
        body = {"query": text, "types": ["world", "experience"], "budget": "low", "max_tokens": 2048}
        answer = self._unless_missing("POST", f"{bank}/memories/recall", body, missing={"results": []})
        try:
            return [_result(found) for found in answer["results"]]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self.server.failure(Words("its answer is not a list of results", "返回的不是结果列表")) from None

    def delete(self, bank: str, document: str = "") -> None:
        """One document, or the whole bank."""
        path = f"{bank}/documents/{document}" if document else bank
        if lookup(self._unless_missing("DELETE", path, None, missing={"success": True}), "success") is not True:
            raise self.server.failure(Words("its answer does not confirm the deletion", "返回的内容未确认删除"))

    def logs_with_texts(self) -> list[str]:
        """The server's switches that are on and make it keep texts where no deletion reaches."""
        try:
            version = self.server.call("GET", "/version", None, _SECONDS)
        except RemoteError:  # an older server, or a proxy that passes only the banks
            return []
        logs = ("llm_trace", "audit_log")
        return [f"HINDSIGHT_API_{log.upper()}_ENABLED" for log in logs if lookup(version, "features", log)]

    def _unless_missing(
        self, method: str, path: str, body: Mapping[str, Any] | None, *, missing: Mapping[str, Any]
    ) -> Any:
        try:
            return self.server.call(method, f"/v1/default/banks/{path}", body, _SECONDS)
        except RemoteError as error:
            if error.status != 404 or not _NOT_THERE.search(error.said):
                raise
        return missing


def _result(found: Mapping[str, Any]) -> Result:
    scores = (lookup(found, "scores", name) for name in ("reranker", "semantic"))
    score = next((float(score) for score in scores if score is not None), 0.0)
    turn_id = str(lookup(found, "metadata", "turn_id") or "")
    return Result(str(found.get("document_id")), turn_id, score, is_scored=bool(found.get("scores")))


class _Clients:
    """A client is kept, with its connections and its breaker, until the core closes."""

    def __init__(self, _: Core) -> None:
        self.by_settings: dict[tuple[str, str], Client] = {}

    def close(self) -> None:
        for client in self.by_settings.values():
            client.server.close()


def client_of(core: Core) -> Client | None:
    config = core.config
    settings = config.section(HindsightSettings)
    if not settings.url.strip():
        return None
    url, key = (config.expand(f"memory_os.hindsight.{name}", getattr(settings, name)) for name in ("url", "api_key"))
    return core.service(_Clients).by_settings.setdefault((url, key), Client(url, key))


def left_to_hermes(core: Core) -> bool:
    """Hermes' own provider retains and injects each turn already."""
    return str(lookup(core.config.hermes, "memory", "provider")).strip().lower() == "hindsight"


def is_on(core: Core) -> bool:
    """Never raises, so that a turn is recorded despite a mistake in the settings. Only the job that copies it fails."""
    return bool(lookup(core.config.hermes, "memory_os", "hindsight", "url")) and not left_to_hermes(core)
