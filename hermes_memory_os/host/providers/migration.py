"""Hermes moves ``custom_providers`` to ``providers`` without the keys that only we read, and loads no plugin for it.

So those keys are noted whenever we see them, and written back once their provider has moved.
"""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hermes_memory_os.base.boundary import attempt, log
from hermes_memory_os.base.profile import FileStamp, data_folder, file_stamp, listed, make_data_folder, read_hermes_keys
from hermes_memory_os.providers.catalog import LIMIT_KEYS
from hermes_memory_os.providers.entries import entries, first_text, slug, url_in
from hermes_memory_os.providers.headers import expand

NOTE = "provider-keys.json"  # in our private folder, because a header may be a secret
_KEYS = ("default_headers", "extra_headers", "anthropic_beta", *LIMIT_KEYS)


class _Noted(NamedTuple):
    name: str
    url: str
    keys: dict[str, Any]
    neighbours: list[str]  # the entries that `providers` had before, none of which is this provider


def keep_keys(home: Path) -> None:
    """A failure is only logged. Costs one ``stat`` while ``config.yaml`` stays the same."""
    _once_for_each_edit(home, file_stamp(home / "config.yaml"))


@lru_cache(maxsize=32)
def _once_for_each_edit(home: Path, _stamp: FileStamp) -> None:
    attempt("keeping providers' keys", lambda: _keep_keys(home))


def _keep_keys(home: Path) -> None:
    from hermes_memory_os.base import config_file

    config, path = read_hermes_keys(home), data_folder(home) / NOTE
    before = _read_note(path)
    if lost := {name: noted.keys for noted in before if (name := _moved_without_keys(home, noted, config))}:

        def put_back(document: Any) -> None:
            for name, keys in lost.items():
                document["providers"][name].update(keys)

        config_file.edit(home, put_back)
        log.warning("Put back the headers and limits that Hermes dropped from these providers: %s", ", ".join(lost))
    if not (now := _at_risk(config)):
        path.unlink(missing_ok=True)
    elif now != before:
        make_data_folder(home)
        config_file.replace(path, json.dumps(now, default=str).encode())


def _read_note(path: Path) -> list[_Noted]:
    try:
        return [_Noted(*fields) for fields in json.loads(path.read_bytes())]
    except (FileNotFoundError, ValueError, TypeError):
        return []


def _in_list(config: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    return entries({"custom_providers": listed(config, "custom_providers")})


def _in_map(config: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    return entries({"providers": config.get("providers")})


def _at_risk(config: Mapping[str, Any]) -> list[_Noted]:
    neighbours = [name for name, _ in _in_map(config)]
    return [
        _Noted(slug(name), url_in(entry), keys, neighbours)
        for name, entry in _in_list(config)
        if (keys := _our_keys(entry))
    ]


def _our_keys(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: entry[key] for key in _KEYS if entry.get(key) is not None}


def _moved_without_keys(home: Path, noted: _Noted, config: Mapping[str, Any]) -> str:
    """The provider's new name under ``providers``, or "". Headers never go to another URL than they were set for."""
    if any(slug(name) == noted.name for name, _ in _in_list(config)):
        return ""
    from hermes_memory_os.base.config import Config

    # Until Hermes 0.17, the URL is written with its variables filled in.
    urls = noted.url, expand(noted.url, Config(home, config).variable)
    for name, entry in _in_map(config):
        is_same = slug(first_text(entry, "name") or name) == noted.name and url_in(entry) in urls
        # Since Hermes 0.18, `extra_headers` is carried along. Any other key was put there by the owner.
        is_as_hermes_leaves_it = _our_keys(entry) in ({}, {"extra_headers": noted.keys.get("extra_headers")})
        if is_same and name not in noted.neighbours and is_as_hermes_leaves_it and _our_keys(entry) != noted.keys:
            return name
    return ""
