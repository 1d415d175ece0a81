"""One profile's custom providers, as its ``config.yaml``, ``.env`` and ``auth.json`` have them now."""

import io
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import FileStamp, file_stamp, listed, lookup, read_hermes_keys, root_of
from hermes_memory_os.providers.addresses import Address
from hermes_memory_os.providers.entries import UNNAMED, entries, first_text, real_key, slug, unnamed_entry, url_in
from hermes_memory_os.providers.headers import Headers, bad_provider, expand, read_headers

LIMIT_KEYS = ("max_output_tokens", "max_tokens")


@dataclass(frozen=True)
class Provider:
    name: str
    names: frozenset[str]  # the slugs that select it
    pool: str  # `custom:<name>`, which selects it in Hermes and names its credential pool
    pools: tuple[str, ...]  # ends in `pool`; since Hermes 0.20, the key of an entry of `providers` is tried first
    address: Address | None
    keys: frozenset[str] = field(repr=False)
    model: str
    max_tokens: int | None
    headers: Headers | MemoryOSError  # a mistake in one provider leaves the others working
    problems: tuple[MemoryOSError, ...]


@dataclass(frozen=True)
class Catalog:
    providers: tuple[Provider, ...]
    configured: str  # the slug in `model.provider`
    main_address: Address | None  # `model.base_url`
    main_key: str = field(repr=False)  # `model.api_key`
    main_limit: int | None  # `HERMES_MAX_TOKENS` or `model.max_tokens`

    def named(self, name: str) -> Provider | None:
        return next((provider for provider in self.providers if slug(name) in provider.names), None)


def read_catalog(home: Path, *, inherit: bool = True) -> Catalog:
    """Without `inherit` the process' environment is ignored: it holds the secrets of the profile that started it."""
    config = read_hermes_keys(home)
    dotenv = _dotenv(home / ".env", file_stamp(home / ".env"))

    def variable(name: str) -> str:
        return dotenv.get(name) or (os.environ.get(name, "") if inherit else "")

    main = section if isinstance(section := config.get("model"), Mapping) else {}
    providers = [_provider(home, config, name, entry, variable) for name, entry in entries(config)]
    if entry := unnamed_entry(config):
        unnamed = replace(_provider(home, config, UNNAMED, entry, variable), pool=UNNAMED, pools=(UNNAMED,))
        # At the URL of a named provider, the `model` section is only another way to choose that one.
        if all(provider.address != unnamed.address for provider in providers):
            providers.append(unnamed)
    return Catalog(
        tuple(providers),
        slug(main.get("provider")),
        Address.of(expand(first_text(main, "base_url"), variable)),
        real_key(expand(first_text(main, "api_key"), variable)),
        _positive(variable("HERMES_MAX_TOKENS")) or _positive(expand(str(main.get("max_tokens")), variable)),
    )


def _provider(
    home: Path, config: Mapping[str, Any], name: str, entry: Mapping[str, Any], variable: Callable[[str], str]
) -> Provider:
    shown = first_text(entry, "name") or name
    names, pool = frozenset({slug(name), slug(shown)}), f"custom:{slug(shown)}"
    pools = (slug(name), pool) if lookup(config, "providers", name) is entry else (pool,)
    problems = []

    if (address := Address.of(expand(url_in(entry), variable))) is None:
        cause = Words(
            "is not an http or https URL, or uses a variable that is not set",
            "不是 http 或 https 地址，或用到了没有设置的变量",
        )
        problems.append(bad_provider(name, "base_url", cause))

    headers: Headers | MemoryOSError
    try:
        headers = read_headers(name, entry, variable)
    except MemoryOSError as error:
        problems.append(headers := error)

    limit = None
    if key := next((key for key in LIMIT_KEYS if entry.get(key) is not None), None):
        limit = _positive(expand(str(entry[key]), variable))
        if limit is None:
            problems.append(bad_provider(name, key, Words("must be a whole number from 1", "必须是正整数")))

    keys = _keys_in(entry, variable).union(*(_pooled_keys(home, it) for it in pools))
    for section in _sections_with_a_provider(config):
        at = Address.of(expand(first_text(section, "base_url"), variable))
        points_here = at and at == address and _is_unclaimed(config, section, variable)
        if points_here or slug(section.get("provider")) in names:
            keys.update(_keys_in(section, variable))

    model = expand(first_text(entry, "model", "default_model", "defaultModel") or _first_model(entry), variable)
    return Provider(name, names, pool, pools, address, frozenset(keys - {""}), model, limit, headers, tuple(problems))


def _positive(text: str) -> int | None:
    is_number = text.strip().isdecimal() and len(text) < 12
    return int(text) if is_number and int(text) > 0 else None


def _first_model(entry: Mapping[str, Any]) -> str:
    models = entry.get("models")
    first = next(iter(models), "") if isinstance(models, Mapping | list) else ""
    return first_text(first, "id", "name") if isinstance(first, Mapping) else str(first or "")


def _keys_in(entry: Mapping[str, Any], variable: Callable[[str], str]) -> set[str]:
    named = first_text(entry, "key_env", "api_key_env", "keyEnv", "apiKeyEnv")
    return {real_key(expand(first_text(entry, "api_key", "apiKey"), variable)), real_key(variable(named))} - {""}


def _sections_with_a_provider(config: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The other places that can point Hermes at a provider, with a key of their own."""
    tasks = lookup(config, "auxiliary")
    sections = [config.get(key) for key in ("model", "delegation", "fallback_model")]
    sections += [*listed(config, "fallback_providers"), *listed(config, "fallback_model")]
    sections += tasks.values() if isinstance(tasks, Mapping) else ()
    return (section for section in sections if isinstance(section, Mapping))


def _is_unclaimed(config: Mapping[str, Any], section: Mapping[str, Any], variable: Callable[[str], str]) -> bool:
    """Whether a section gives only a URL and a key, and that key is no provider's own."""
    keys = _keys_in(section, variable)
    return slug(section.get("provider")) in ("", "auto", "custom") and not any(
        keys & _keys_in(entry, variable) for _, entry in entries(config)
    )


def _pooled_keys(home: Path, pool: str) -> list[str]:
    """A profile without a pool of that name borrows the default profile's, as it does in Hermes."""
    for path in (home / "auth.json", root_of(home) / "auth.json"):
        if found := listed(_auth(path, file_stamp(path)), "credential_pool", pool):
            return [real_key(lookup(credential, "access_token")) for credential in found]
    return []


@lru_cache(maxsize=32)
def _auth(path: Path, stamp: FileStamp) -> Any:
    try:
        return json.loads(path.read_bytes()) if stamp else {}
    except ValueError:  # Hermes reports the file, and goes on without pools too
        return {}


@lru_cache(maxsize=32)
def _dotenv(path: Path, stamp: FileStamp) -> Mapping[str, str | None]:
    content = path.read_bytes() if stamp else b""
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return dotenv_values(stream=io.StringIO(content.decode(encoding, errors="replace"), newline=None))
