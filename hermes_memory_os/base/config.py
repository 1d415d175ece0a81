"""The settings under ``memory_os:``.

Each feature declares a `Section` of its own, so a mistake in one section leaves the other features working.
"""

import difflib
import os
import re
from collections.abc import Collection, Iterable, Mapping
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar, cast
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dotenv import dotenv_values
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words, untranslated
from hermes_memory_os.base.profile import bad_config, lookup, reply_language

_VARIABLE = re.compile(r"\$\{(\w+)\}")
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Section(BaseModel):
    """The keys under ``memory_os.<key>``. Each field's description is its line in the docs."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    key: ClassVar[str]


class General(Section):
    """The keys directly under ``memory_os``."""

    model_config = ConfigDict(extra="ignore")
    key = ""

    database_url: str = Field(
        "",
        description="A `postgresql://` URL, which may hold `${VAR}`. Empty means SQLite. "
        "`MEMORY_OS_DATABASE_URL` overrides it. Read at start.",
    )
    store: str = Field(
        "",
        pattern=r"^([a-z_][a-z0-9_-]{0,62})?$",
        description="The PostgreSQL schema. Empty means one named after the profile. Read at start.",
    )
    language: Annotated[Literal["auto", "en", "zh"], ANY_CASE] = Field(
        "auto",
        description="The language of commands' replies. `auto` follows what was typed, then Hermes' "
        "`display.language`, then the locale.",
    )
    wraps: dict[str, bool] = Field({}, description="`<name>: false` turns a wrap off.")


S = TypeVar("S", bound=Section)


class Config:
    """One reading of a profile's ``config.yaml``."""

    def __init__(self, home: Path, hermes: Mapping[str, Any]) -> None:
        self.home = home
        self.hermes = hermes
        self._sections: dict[type[Section], Section] = {}

    def section(self, model: type[S]) -> S:
        if model not in self._sections:
            self._sections[model] = self._validate(model)
        return cast(S, self._sections[model])

    def check(self, sections: Iterable[type[Section]]) -> None:
        """Raise for the first bad value, or for a key that no section declares."""
        self.section(General)
        known = set(General.model_fields)
        for model in sections:
            self.section(model)
            known.add(model.key)
        for key in self._values(()):
            if key not in known:
                raise self._bad(not_a_key(f"memory_os.{key}", known))

    def variable(self, name: str) -> str:
        """An environment variable as Hermes sees it, where the profile's ``.env`` wins."""
        return self._dotenv.get(name) or os.environ.get(name, "")

    def expand(self, key: str, value: str) -> str:
        """Fill in each ``${VAR}`` of the setting `key`."""

        def fill(match: re.Match[str]) -> str:
            if not (found := self.variable(match[1])):
                en = f"{key} uses {match[0]}, which is not set"
                raise self._bad(Words(en, f"{key} 用到了 {match[0]}，但它没有设置"))
            return found

        return _VARIABLE.sub(fill, value)

    def language(self, typed: str = "") -> Language:
        return reply_language(self.hermes, typed)

    @cached_property
    def timezone(self) -> tzinfo | None:
        """Hermes' ``timezone``. None stands for the machine's, which Hermes also takes for a name it cannot find."""
        name = self.variable("HERMES_TIMEZONE") or self.hermes.get("timezone")
        try:
            return ZoneInfo(str(name).strip()) if name else None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return None

    @cached_property
    def _dotenv(self) -> Mapping[str, str | None]:
        # Our own command runs outside Hermes, and must still open the store that Hermes opens.
        try:
            return dotenv_values(self.home / ".env", encoding="utf-8-sig")
        except UnicodeDecodeError:
            return dotenv_values(self.home / ".env", encoding="latin-1")

    def _values(self, path: tuple[str, ...]) -> dict[str, Any]:
        values = lookup(self.hermes, "memory_os", *path)
        if not isinstance(values, Mapping | None):
            raise self._bad(not_a_map(".".join(("memory_os", *path))))
        return {key: value for key, value in (values or {}).items() if value is not None}

    def _validate(self, model: type[S]) -> S:
        path = (model.key,) if model.key else ()
        try:
            return model.model_validate(self._values(path))
        except ValidationError as error:
            problem = error.errors()[0]
            name = ".".join(("memory_os", *path, *map(str, problem["loc"])))
            if problem["type"] == "extra_forbidden":
                raise self._bad(not_a_key(name, model.model_fields)) from None
            raise self._bad(untranslated(f"{name}: {problem['msg']}")) from None

    def _bad(self, cause: Words) -> MemoryOSError:
        return bad_config(self.home / "config.yaml", cause)


class FilesOnly(Config):
    """Without the environment, which may be another profile's and differs between our processes."""

    def variable(self, name: str) -> str:
        return self._dotenv.get(name) or ""


def unknown_key(key: str, known: Iterable[str]) -> str:
    """The end of an English sentence about a key that does not exist, with the nearest one that does."""
    nearest = _nearest(key, known)
    return "is not a known key" + (f" (did you mean {nearest}?)" if nearest else "")


def not_a_key(name: str, known: Collection[str]) -> Words:
    """`name` is a path such as ``memory_os.recall.limit``, whose last key is not among the `known`."""
    key = name.rpartition(".")[2]
    nearest = _nearest(key, known)
    hint = f"（是否想写 {nearest}？）" if nearest else ""
    return Words(f"{name} {unknown_key(key, known)}", f"{name} 不是已知的键{hint}")


def not_a_map(name: str) -> Words:
    return Words(f"{name} must hold `key: value` lines", f"{name} 之下必须是 `键: 值`")


def _nearest(key: str, known: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(key.lower(), list(known), n=1)), "")
