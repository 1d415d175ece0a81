"""A Hermes profile on disk: where it is, and its ``config.yaml`` as plain data. Cheap enough for ``register()``."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from hermes_memory_os.base import dropped_settings, yaml_loading
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import PLUGIN_NAME as PLUGIN_NAME
from hermes_memory_os.base.language import Language, Words, at_line, choose_language, untranslated
from hermes_memory_os.base.yaml_mistakes import ODD_SPACE, Repeat, pasting_mistake, repeats_in

_PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_MISSPELT = Words("the key must be spelled `memory_os`", "这个键应写作 `memory_os`")

FileStamp = tuple[int, int, int] | None


def default_home() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "hermes"
    return Path.home() / ".hermes"


def root_of(home: Path) -> Path:
    """The home of the default profile, which holds the others."""
    return home.parent.parent if home.parent.name == "profiles" else home


def find_home(profile: str | None = None) -> Path:
    """The home that ``hermes`` would use: ``--profile``, then ``HERMES_HOME``, then the sticky profile."""
    home = Path(os.environ.get("HERMES_HOME", "").strip() or default_home()).expanduser()
    root = root_of(home)
    if profile is None:
        sticky = root / "active_profile"
        if home != root or not sticky.is_file():
            return home
        profile = sticky.read_text(encoding="utf-8-sig", errors="replace")
    name = profile.strip().lower() or "default"
    if name == "default":
        return root
    if not _PROFILE_NAME.fullmatch(name) or not (root / "profiles" / name).is_dir():
        raise MemoryOSError(
            "no_such_profile",
            f"There is no profile {name!r} in {root}. See `hermes profile list`.",
            f"{root} 中没有配置档 {name!r}。可用 `hermes profile list` 查看。",
        )
    return root / "profiles" / name


def skill_folders(home: Path, config: Mapping[str, Any]) -> list[Path]:
    created, given = (lookup(config, "skills", key) for key in ("create_dir", "external_dirs"))
    names = (str(name).strip() for name in (created, *(given if isinstance(given, list) else [given])) if name)
    # `Path.expanduser` raises for an unknown user, which would cost every other skill.
    external = (Path(os.path.expanduser(os.path.expandvars(name))) for name in names if name)  # noqa: PTH111
    return list(dict.fromkeys(home / root for root in (Path("skills"), *external)))


def data_folder(home: Path) -> Path:
    return home / "memory-os"


def make_data_folder(home: Path) -> Path:
    folder = data_folder(home)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def file_stamp(path: Path) -> FileStamp:
    """A value that changes when the file does; None if there is no file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def config_backups(home: Path) -> Path:
    return data_folder(home) / "config-backups"


def read_config(home: Path) -> Mapping[str, Any]:
    """All of ``config.yaml``. The result is shared between callers until the file changes: do not alter it.

    Raises if a repeated or mistyped key hides one of our settings, since that may be the one that limits someone.
    """
    path = _config_path(home)
    stamp = file_stamp(path)
    return _with_all_settings(path, stamp) if stamp else _NO_CONFIG


def read_hermes_keys(home: Path) -> Mapping[str, Any]:
    """For Hermes' own keys, which go on working. ``memory_os`` is left out while a key in it is repeated."""
    path = _config_path(home)
    stamp = file_stamp(path)
    return _parse(path, stamp).config if stamp else _NO_CONFIG


def check_no_key_is_repeated(home: Path) -> None:
    """Among Hermes' own keys too."""
    path = _config_path(home)
    text = _parse(path, stamp).text if (stamp := file_stamp(path)) else ""
    if repeats := repeats_in(yaml_loading.loader_for(text).get_single_node()):
        raise _repeated(path, repeats[0])


@lru_cache(maxsize=32)
def _config_path(home: Path) -> Path:
    """A search reads the settings several times, and making a path costs more than the ``stat``."""
    return home / "config.yaml"


_NO_CONFIG: Mapping[str, Any] = {}


class _Reading(NamedTuple):
    text: str
    config: Mapping[str, Any]
    repeats: list[Repeat]  # among our settings


@lru_cache(maxsize=32)
def _with_all_settings(path: Path, stamp: FileStamp) -> Mapping[str, Any]:
    reading = _parse(path, stamp)
    if reading.repeats:
        raise _repeated(path, reading.repeats[0])
    _check_our_key(path, reading)
    if dropped := dropped_settings.find(config_backups(path.parent), reading.config):
        raise bad_config(path, dropped)
    return reading.config


def _check_our_key(path: Path, reading: _Reading) -> None:
    """These mistakes leave valid YAML, in which our settings belong to a key that nobody reads."""
    for key in map(str, reading.config):
        is_misspelt = key != dropped_settings.OURS and re.sub(r"[\W_]", "", key).lower() == "memoryos"
        if is_misspelt or (key[:1].isspace() and dropped_settings.OURS in reading.config):
            line = reading.text.count("\n", 0, max(f"\n{reading.text}".find(f"\n{key}"), 0)) + 1
            raise bad_config(path, at_line(line, _MISSPELT if is_misspelt else ODD_SPACE))


def _repeated(path: Path, repeat: Repeat) -> MemoryOSError:
    return bad_config(path, at_line(repeat.line, repeat.cause()))


@lru_cache(maxsize=32)
def _parse(path: Path, _stamp: FileStamp) -> _Reading:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(yaml_loading.MAX_CHARS + 1)
        loader = yaml_loading.loader_for(text)
        root = loader.get_single_node()
        repeats = repeats_in(root, under=dropped_settings.OURS)
        config = loader.construct_document(root) if root else None
    except UnicodeDecodeError as error:
        cause = Words("it is not UTF-8, the only encoding that Hermes reads", "编码不是 UTF-8")
        raise bad_config(path, cause) from error
    except yaml_loading.YamlTooLarge as error:
        raise bad_config(path, at_line(error.line, error.words)) from None
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a key.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line, cause = pasting_mistake(text, line) or (line, untranslated(error.problem))
        raise bad_config(path, at_line(line, cause)) from None
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise bad_config(path, untranslated(error)) from error
    if not isinstance(config, dict | None):
        raise bad_config(path, Words("its top level must be `key: value` lines", "顶层必须是 `键: 值`"))
    if config and repeats:
        config.pop(dropped_settings.OURS, None)
        with suppress(OSError):  # then Hermes can hardly rewrite the file either
            make_data_folder(path.parent)
            dropped_settings.keep_copy(config_backups(path.parent), text)
    return _Reading(text, config or {}, repeats)


def config_or_empty(home: Path) -> Mapping[str, Any]:
    """For the code that must go on with a broken file, and leaves it to others to report."""
    try:
        return read_hermes_keys(home)
    except MemoryOSError:
        return _NO_CONFIG


def reply_language(config: Mapping[str, Any], typed: str) -> Language:
    """Read without validation: errors about the settings need a language too."""
    locale = lookup(config, "display", "language") or os.environ.get("LC_ALL") or os.environ.get("LANG", "")
    return choose_language(str(lookup(config, "memory_os", "language")), typed, str(locale))


def bad_config(path: Path, cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_config",
        f"Cannot use {path}: {cause.en}. Nothing was changed; correct the file and try again.",
        f"无法使用 {path}：{cause.zh}。未做任何更改，请修正该文件后重试。",
    )


def lookup(config: Mapping[str, Any], *keys: str) -> Any:
    """The value at a path of keys, or None if any step is missing."""
    value: Any = config
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def listed(config: Mapping[str, Any], *keys: str) -> list[Any]:
    """The list at a path of keys; anything else counts as empty."""
    value = lookup(config, *keys)
    return value if isinstance(value, list) else []
