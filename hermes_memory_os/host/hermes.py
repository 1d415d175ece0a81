"""Access to the running Hermes, and to our state for the profile that it is serving."""

from __future__ import annotations

import gc
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import config_or_empty, reply_language

if TYPE_CHECKING:
    from hermes_memory_os.kernel.core import Core

_cores: dict[Path, Core] = {}
_loading = threading.Lock()


def names_of(name: str) -> tuple[str, str]:
    """The two names of one of Hermes' modules. Upstream is moving them all into one package."""
    return name, f"hermes_agent.{name}"


def module(name: str) -> ModuleType:
    old, new = names_of(name)
    try:
        return import_module(old)
    except ModuleNotFoundError:
        if find_spec("hermes_agent") is None:
            raise
    return import_module(new)


def resolve(name: str, attribute: str) -> Any:
    """The names stay apart: since Hermes 0.21, a plugin whose source spells out a moved internal is refused."""
    return getattr(module(name), attribute)


def has(name: str, attribute: str) -> bool:
    try:
        return hasattr(module(name), attribute)
    except ImportError:
        return False


@cache
def version() -> str:
    """Three numbers, or "unknown". Since Hermes 0.20 the package's own version may be 0.0.0, and this may run git."""
    if has("hermes_cli.version_info", "get_version_info"):
        return str(resolve("hermes_cli.version_info", "get_version_info")().base_version)
    return str(resolve("hermes_cli", "__version__"))


@cache
def at_least(major: int, minor: int) -> bool:
    """A Hermes that does not know its version is a late one."""
    stated = str(resolve("hermes_cli", "__version__"))
    numbers = re.match(r"(\d+)\.(\d+)", version() if stated == "0.0.0" else stated)
    return not numbers or numbers[0] == "0.0" or (int(numbers[1]), int(numbers[2])) >= (major, minor)


def home() -> Path:
    """Asked on each call, since one gateway can serve several profiles."""
    return Path(resolve("hermes_constants", "get_hermes_home")())


def raw_config() -> Mapping[str, Any]:
    """Read without loading the product, as ``register()`` must. A broken file is empty here, and a turn reports it."""
    return config_or_empty(home())


def language(typed: str = "") -> Language:
    """For the reply to `typed`, also when the rest of the product does not load."""
    return reply_language(raw_config(), typed)


def session_variable(name: str) -> str:
    return str(resolve("gateway.session_context", "get_session_env")(f"HERMES_SESSION_{name}"))


def core() -> Core:
    profile = home()
    # One thread loads the product, since two that import the same packages in different orders can deadlock.
    with _loading:
        if profile not in _cores:
            with _without_garbage_collection():
                from hermes_memory_os import dispatch
                from hermes_memory_os.kernel.core import Core

                dispatch.features()
            loaded = Core(profile)
            # Here, because no chat, job or API call gets an identity without a core.
            dispatch.ask("profile_opened", core=loaded)
            _cores[profile] = loaded
        return _cores[profile]


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Imports make many objects and little garbage, so they would set off searches of Hermes' whole heap in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def ask_features(hook: str, **given: Any) -> Iterator[Any]:
    """`dispatch.ask_each`, for the profile that Hermes is serving. Each answer comes as soon as it is there."""
    serving_core = core()  # first, since it loads the product on one thread
    from hermes_memory_os import dispatch

    return filter(None, dispatch.ask_each(hook, core=serving_core, **given))


def tell_features(hook: str, **given: Any) -> list[MemoryOSError]:
    """For a hook without an answer. Returns the failures."""
    return list(ask_features(hook, **given))


@contextmanager
def serving(core: Core) -> Iterator[None]:
    """Within this, Hermes' functions work on the core's profile, also where Hermes did not start the process."""
    if find_spec("hermes_constants") is None:
        raise MemoryOSError(
            "needs_hermes",
            "This needs Hermes Agent, which is not installed in this Python. Run it as `hermes memory-os ...`.",
            "此功能需要 Hermes Agent，但当前 Python 中没有安装。请改用 `hermes memory-os ...` 运行。",
        )
    with in_profile(core.home):
        if not _cores:  # a running Hermes has done this itself
            _start_up(core.home)
        yield


@contextmanager
def in_profile(profile: Path) -> Iterator[None]:
    token = resolve("hermes_constants", "set_hermes_home_override")(profile)
    try:
        yield
    finally:
        resolve("hermes_constants", "reset_hermes_home_override")(token)


@cache
def _start_up(profile: Path) -> None:
    resolve("hermes_cli.env_loader", "load_hermes_dotenv")(hermes_home=profile)
    resolve("hermes_cli.plugins", "discover_plugins")()  # for the wraps that add a custom provider's headers
