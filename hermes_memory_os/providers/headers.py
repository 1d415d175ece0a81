"""Reads a provider's headers. No message here quotes a value, since values are often secrets."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words

_VARIABLE = re.compile(r"\$\{([^}]*)\}")
_BETA = "anthropic-beta"
_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_PRINTABLE = re.compile(r"[\t -~]*")
_FRAMING = ("content-length", "transfer-encoding")
_BAD_NAME = Words(
    "is not a header name: use letters, digits and hyphens, then a colon and a space",
    "不是合法的名称：请用字母、数字和连字符，后接冒号和空格",
)


@dataclass(frozen=True)
class Headers:
    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    betas: tuple[str, ...] = ()

    def added_to(self, present: Mapping[str, str]) -> dict[str, str]:
        """The headers to set on a request that has `present`. Betas join those that Hermes asks for."""
        if not self.betas:
            return dict(self.values)
        asked = {name.lower(): value for name, value in (*present.items(), *self.values.items())}.get(_BETA, "")
        others = {name: value for name, value in self.values.items() if name.lower() != _BETA}
        return others | {_BETA: ",".join(dict.fromkeys([*_split(asked), *self.betas]))}


def read_headers(provider: str, entry: Mapping[str, Any], variable: Callable[[str], str]) -> Headers:
    values: dict[str, tuple[str, str]] = {}
    for key in ("default_headers", "extra_headers"):
        if not isinstance(given := entry.get(key), Mapping | None):
            raise bad_provider(provider, key, Words("must hold `Name: value` lines", "必须是 `名称: 值` 的形式"))
        for place, (name, value) in enumerate((given or {}).items(), 1):
            if not isinstance(name, str) or not _NAME.fullmatch(name):
                # `{X-Token:abc}` is one key to YAML, so what follows the first stray character may be a secret.
                start = found[0] if (found := _NAME.match(str(name))) else f"#{place}"
                raise bad_provider(provider, f"{key}.{start}", _BAD_NAME)
            if name.lower() in _FRAMING:
                raise bad_provider(provider, f"{key}.{name}", Words("is set by the HTTP client", "由 HTTP 客户端设置"))
            values[name.lower()] = name, _value(provider, f"{key}.{name}", value, variable)
    betas = entry.get("anthropic_beta")
    if not isinstance(betas, list):
        betas = [] if betas is None else [betas]
    joined = ",".join(_value(provider, "anthropic_beta", beta, variable) for beta in betas)
    return Headers(dict(values.values()), tuple(_split(joined)))


def expand(text: str, variable: Callable[[str], str]) -> str:
    """Fills in each ``${NAME}``."""
    return _VARIABLE.sub(lambda found: variable(found[1]), text)


def bad_provider(provider: str, key: str, cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_provider",
        f"Provider '{provider}': {key} {cause.en}. Correct it in config.yaml or .env, and try again.",
        f"提供方 '{provider}'：{key} {cause.zh}。请在 config.yaml 或 .env 中修正后重试。",
    )


def _split(betas: str) -> list[str]:
    return [beta.strip() for beta in betas.split(",") if beta.strip()]


def _value(provider: str, key: str, value: object, variable: Callable[[str], str]) -> str:
    if value is None:
        raise bad_provider(provider, key, Words("has no value", "没有值"))
    if not isinstance(value, str):
        raise bad_provider(provider, key, Words("is not text; put the value in quotes", "不是文本，请给值加上引号"))
    for name in _VARIABLE.findall(value):
        if not variable(name):
            cause = Words(f"uses ${{{name}}}, which is not set", f"用到的 ${{{name}}} 没有设置")
            raise bad_provider(provider, key, cause)
    text = expand(value, variable)
    if "\n" in text or "\r" in text:
        raise bad_provider(provider, key, Words("holds a line break", "含有换行"))
    if not _PRINTABLE.fullmatch(text):
        cause = Words("holds a character that is not printable ASCII", "含有可打印 ASCII 以外的字符")
        raise bad_provider(provider, key, cause)
    return text.strip()
