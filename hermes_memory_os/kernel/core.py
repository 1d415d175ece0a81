"""One profile's config, database and services: what every feature is handed."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from hermes_memory_os.accounts.access import access_of
from hermes_memory_os.base.config import Config
from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.base.profile import read_config
from hermes_memory_os.base.scope import Access, Scope
from hermes_memory_os.search.indexes import Indexes
from hermes_memory_os.search.settings import SearchSettings
from hermes_memory_os.search.shelf_files import ShelfFiles
from hermes_memory_os.storage.database import Database
from hermes_memory_os.storage.opening import open_database

T = TypeVar("T")


@cache
def _adapters() -> dict[object, Callable[["Core"], Any]]:
    """Loaded by name, so that a core has them whoever made it: Hermes, our command or a program."""
    modules = modules_of("hermes_memory_os.host.adapters")
    return {protocol: build for module in modules for protocol, build in module.ADAPTERS.items()}


class Core:
    """Making one opens nothing, so whatever needs no database keeps working while the database is down."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.heard: set[str] = set()  # the accounts that have written to this process
        self._config = Config(home, {})
        self._services: dict[Callable[..., Any], Any] = {}
        self._building: dict[Callable[..., Any], threading.Lock] = {}
        self._provided: dict[object, Any] = {}

    @property
    def config(self) -> Config:
        """The settings as the file has them now."""
        current = read_config(self.home)
        if current is not self._config.hermes:
            self._config = Config(self.home, current)
        return self._config

    @property
    def database(self) -> Database:
        return self.service(_database)

    @property
    def indexes(self) -> Indexes:
        return self.service(_indexes)

    def service(self, build: Callable[["Core"], T]) -> T:
        """The profile's one result of `build`, made on first use and closed with the core if it has a ``close``."""
        if build not in self._services:
            with self._building.setdefault(build, threading.Lock()):
                if build not in self._services:
                    self._services[build] = build(self)
        return cast(T, self._services[build])

    # The protocol is typed as a callable because mypy takes no abstract class for a `type[T]`.
    def port(self, protocol: Callable[..., T]) -> T:
        """The profile's adapter for one of Hermes' services. Without Hermes, its methods raise ``needs_hermes``."""
        if protocol in self._provided:
            return cast(T, self._provided[protocol])
        return cast(T, self.service(_adapters()[protocol]))

    def provide(self, protocol: Callable[..., T], adapter: T) -> None:
        """Use `adapter` in place of Hermes, as tests and benchmarks do."""
        self._provided[protocol] = adapter

    def access(self, scope: Scope) -> Access:
        return access_of(self, scope)

    def close(self) -> None:
        # The database goes last, whenever it was opened, because the other services may still use it.
        for build in reversed(dict.fromkeys([_database, *self._services])):
            if close := getattr(self._services.get(build), "close", None):
                close()
        self._services.clear()


def _database(core: Core) -> Database:
    return open_database(core.config)


def _indexes(core: Core) -> Indexes:
    return Indexes(core.database, core.config.section(SearchSettings), ShelfFiles(core.home))
