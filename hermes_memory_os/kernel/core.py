"""One profile's config, database and features: what every feature is handed."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import pluggy

from hermes_memory_os import hookspecs
from hermes_memory_os.accounts.access import access_of
from hermes_memory_os.base.config import Config
from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import read_config
from hermes_memory_os.base.scope import Access, Scope
from hermes_memory_os.kernel.tools import Result, Tool, ToolCall, Verdict, strictest
from hermes_memory_os.search.indexes import Indexes
from hermes_memory_os.search.settings import SearchSettings
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.database import Database, open_database

T = TypeVar("T")

# True while a tool runs for a model, in Hermes or through a program. False for the command and the console.
model_is_calling: ContextVar[bool] = ContextVar("memory_os_model_is_calling", default=False)


@cache
def features() -> pluggy.PluginManager:
    """Each of our packages that has a ``feature.py``, and other distributions' entry points."""
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    # pluggy calls the last one registered first.
    manager.load_setuptools_entrypoints(hookspecs.PROJECT)
    for path in sorted(Path(__file__).parents[1].glob("*/feature.py"), reverse=True):
        manager.register(import_module(f"hermes_memory_os.{path.parent.name}.feature"), path.parent.name)
    return manager


def gather(hook: str, **arguments: Any) -> list[Any]:
    """Call a hook whose implementations each return a list, and join the lists."""
    return [item for items in getattr(features().hook, hook)(**arguments) for item in items]


@cache
def all_tools() -> dict[str, Tool]:
    return {tool.name: tool for tool in gather("tools")}


def all_toolsets() -> list[str]:
    return sorted({tool.toolset for tool in all_tools().values()})


@cache
def _adapters() -> dict[object, Callable[["Core"], Any]]:
    """Found like features are, so that a core has them whoever made it: Hermes, our command or a program."""
    modules = modules_of("hermes_memory_os.host.adapters")
    return {protocol: build for module in modules for protocol, build in module.ADAPTERS.items()}


class Core:
    """Making one opens nothing, so whatever needs no database keeps working while the database is down."""

    def __init__(self, home: Path) -> None:
        self.home = home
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

    @property
    def claims(self) -> list[Claim]:
        """All that the features store, for moving or erasing a namespace."""
        return gather("claims")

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

    def run_tool(self, name: str, arguments: object, scope: Scope) -> Result:
        if (tool := all_tools().get(name)) is None:
            raise MemoryOSError("unknown_tool", f"There is no tool {name!r}. There are: {', '.join(all_tools())}.")
        return tool.run(self, scope, tool.parse(arguments))

    def call_tool(self, name: str, arguments: object, scope: Scope) -> Result:
        """`run_tool` for a model, which gets an error as a result."""
        token = model_is_calling.set(True)
        try:
            return self.run_tool(name, arguments, scope)
        except MemoryOSError as error:
            return error.as_result()
        finally:
            model_is_calling.reset(token)

    def check_tool_call(self, call: ToolCall, scope: Scope) -> Verdict:
        return strictest(features().hook.check_tool_call(core=self, scope=scope, call=call))

    def close(self) -> None:
        # The database goes last, whenever it was opened, because the other services may still use it.
        for build in reversed(dict.fromkeys([_database, *self._services])):
            if close := getattr(self._services.get(build), "close", None):
                close()
        self._services.clear()


def _database(core: Core) -> Database:
    return open_database(core.config)


def _indexes(core: Core) -> Indexes:
    return Indexes(core.database, core.config.section(SearchSettings))
