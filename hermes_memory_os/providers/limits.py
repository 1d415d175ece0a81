"""The output limit of a request for which Hermes sets none."""

import json
import re
from typing import Any

from hermes_memory_os.providers.addresses import Address
from hermes_memory_os.providers.catalog import Provider

FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
# Tried in turn while the provider finds fault with the limit. The first leaves room for a long answer.
DEFAULTS = (32_000, 16_384, 8_192, 4_096)

_ENDPOINTS = {"/chat/completions": "max_tokens", "/responses": "max_output_tokens"}
_FIELD = re.compile(r"max_?(?:completion_?|output_?|new_?)?tokens", re.IGNORECASE)
_WANTED = re.compile(
    r"required|requires|missing|must (?:be )?(?:set|given|present|provide|specif|include)"
    r"|not (?:set|provided|specified)|(?:cannot|must not|may not) be (?:null|none|empty)"
    r"|必填|必需|必传|缺少|缺失|不能为空|必须(?:提供|指定|设置)",
    re.IGNORECASE,
)
# A relay that passes on a missing limit as 0 gets these from the model's server.
_ZERO = re.compile(
    r"(?:greater than or equal to|at least|>=) 1\b(?!, got -)|(?:greater than|>) 0\b|大于 ?0", re.IGNORECASE
)
_NO_ROOM = re.compile(r"context|上下文", re.IGNORECASE)
_ESCAPE = re.compile(r"\\+u([0-9a-fA-F]{4})")

# What each model of each provider has asked for and accepted, so that it refuses once per process.
_accepted: dict[tuple[Address, str, str, int | None], tuple[str, int]] = {}


class Limit:
    """One request's limit, which changes as the provider answers. Make it with `for_request`."""

    def __init__(self, provider: Provider, call: Address, field: str, body: dict[str, Any]) -> None:
        self._body = body
        self._key = call, provider.name, str(body.get("model")), provider.max_tokens
        self._configured = provider.max_tokens
        self._holds_for_model = True
        self._field, self._value = _accepted.get(self._key, (field, self._configured))

    @classmethod
    def for_request(cls, provider: Provider, call: Address, content: bytes) -> "Limit | None":
        """None where the request has a limit already, or takes none."""
        if not (field := next((field for end, field in _ENDPOINTS.items() if call.path.endswith(end)), None)):
            return None
        try:
            body = json.loads(content)
        except ValueError:
            return None
        if not isinstance(body, dict) or any(body.get(name) is not None for name in FIELDS):
            return None
        return cls(provider, call, field, body)

    def content(self) -> bytes | None:
        """The body to send; None to send it as it is."""
        if self._value is None:
            return None
        text = json.dumps({**self._body, self._field: self._value}, ensure_ascii=False)
        return text.encode(errors="backslashreplace")  # a lone surrogate goes back to its JSON escape

    def adjust(self, refusal: str) -> bool:
        """Take in the text of a 400. True if the request is worth sending again."""
        before = self._field, self._value
        refusal = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), refusal)  # many servers write JSON in ASCII
        mentions = [refusal[max(0, found.start() - 60) : found.end() + 60] for found in _FIELD.finditer(refusal)]
        if self._value is None:
            if any(_WANTED.search(words) or _ZERO.search(words) for words in mentions):
                self._value = DEFAULTS[0]
                if self._field == "max_tokens" and "max_completion_tokens" in refusal and "max_tokens" not in refusal:
                    self._field = "max_completion_tokens"
        elif self._field == "max_tokens" and re.search(r"use \W{0,3}max_completion_tokens", refusal, re.IGNORECASE):
            self._field = "max_completion_tokens"
        elif mentions and not self._configured:
            self._value = next((value for value in DEFAULTS if value < self._value), self._value)
            if _NO_ROOM.search(refusal):  # this prompt is long; the answer to a shorter one must not be cut
                self._holds_for_model = False
        return (self._field, self._value) != before

    def accepted(self) -> None:
        if self._value and self._holds_for_model:
            _accepted[self._key] = self._field, self._value
