"""Installs wraps: where Hermes has no hook, one of its functions is replaced in the running process.

`wrap` declares one, and `stand_in` builds the replacement.
"""

import functools
import inspect
import json
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.discovery import modules_of
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping import profiles
from hermes_memory_os.host.wrapping.stand_in import StandIn, checked_target
from hermes_memory_os.host.wrapping.wrap import Wrap

_MARK = "_memory_os_wraps"  # on a replacement: the wraps that it holds
# `targets()`, written by scripts/generate.py, so that loading us need not import the wraps.
_TARGETS = Path(__file__).with_name("targets.json")


@dataclass(frozen=True)
class Status:
    state: Literal["active", "not needed", "off", "failed"]
    reason: Words | None = None  # of a failed wrap
    stand_in: StandIn | None = None  # of an active wrap


_statuses: dict[Wrap, Status] = {}
_lock = threading.RLock()


@functools.cache
def table() -> tuple[Wrap, ...]:
    """Every wrap: the ``WRAPS`` of each module in ``host/wraps``."""
    return tuple(wrap for module in modules_of("hermes_memory_os.host.wraps") for wrap in module.WRAPS)


def targets() -> dict[str, list[str]]:
    """For each module of wraps, the modules of Hermes that it changes."""
    modules = modules_of("hermes_memory_os.host.wraps")
    return {module.__name__: sorted({wrap.module for wrap in module.WRAPS}) for module in modules}


def register(ctx: Any) -> None:
    profiles.register(ctx)
    _await_imports()


def status(wrap: Wrap) -> Status:
    """For the current profile. The target is imported if need be."""
    if profiles.turns_off(hermes.home(), wrap.name):
        return Status("off")
    name = wrap.module
    if wrap not in _statuses and _is_wanted(wrap):
        module = attempt(f"importing {name}", lambda: hermes.module(name))
        if isinstance(module, MemoryOSError):
            why = Words(f"Hermes' module {name} is missing or does not load", f"Hermes 的模块 {name} 缺失或无法加载")
            _statuses[wrap] = Status("failed", why)
        else:
            _install(wrap, module)
    if (found := _statuses.get(wrap)) is None:
        return Status("failed", Words(f"Hermes' module {name} is still loading", f"Hermes 的模块 {name} 仍在加载"))
    if found.state == "active" and wrap.guard and (alias := _unwrapped_copy(wrap, len(sys.modules))):
        why = Words(f"Hermes loaded {name} under another name, {alias}", f"Hermes 以另一个名称 {alias} 加载了 {name}")
        return Status("failed", why)
    return found


def extend(wrap: Wrap, instance: Any, method: str, **changes: Any) -> None:
    """For an active wrap that finds objects whose class cannot be named. See `StandIn.extend`."""
    if stand_in := _statuses[wrap].stand_in:
        stand_in.extend(instance, method, **changes)


@functools.cache
def _await_imports() -> None:
    """Each wrap is loaded and goes in when Hermes imports its target."""
    from wrapt.importer import register_post_import_hook

    for ours, theirs in json.loads(_TARGETS.read_bytes()).items():
        for target in theirs:
            for name in hermes.names_of(target):
                register_post_import_hook(functools.partial(_install_from, ours, target), name)


def _install_from(ours: str, target: str, module: Any) -> None:
    def install() -> None:
        for wrap in import_module(ours).WRAPS:
            if wrap.module == target:
                _install(wrap, module)

    attempt(f"loading {ours}", install)  # inside Hermes' own import, which must not fail


def install_stragglers() -> None:
    """Installs the wraps that missed their import.

    We may be loaded while a target is half imported: under ``import run_agent``, or on a thread of our own.
    """
    for wrap in table():
        for name in hermes.names_of(wrap.module):
            if wrap not in _statuses and (module := sys.modules.get(name)):
                _install(wrap, module)


def _is_wanted(wrap: Wrap) -> bool:
    """If it is not, this also records its status."""
    needed = _ask_once(wrap.needed)
    if isinstance(needed, MemoryOSError):
        _statuses[wrap] = Status("failed", needed.words)
        return False
    if not needed:
        _statuses[wrap] = Status("not needed")
    return needed


@functools.cache
def _ask_once(needed: Any) -> bool | MemoryOSError:
    """Many wraps ask the same question, and each is decided while ``hermes`` starts."""
    return attempt("deciding on a wrap", needed)


def _install(wrap: Wrap, module: Any) -> None:
    """A module with two names comes here twice. It is enough that one of them has the target."""
    if not _is_wanted(wrap):
        return
    is_half_imported = getattr(module.__spec__, "_initializing", False)
    if is_half_imported and _declared(wrap, module) is None:
        return
    with _lock:
        if wrap in getattr(_function_of(_declared(wrap, module)), _MARK, ()):
            return
        outcome = attempt(f"wrap {wrap.name}", lambda: _replace(wrap, module))
        if isinstance(outcome, MemoryOSError):
            _statuses.setdefault(wrap, Status("failed", outcome.words))
        else:
            _statuses[wrap] = Status("active", stand_in=outcome)


def _replace(wrap: Wrap, module: Any) -> StandIn:
    owner, name = _place(wrap, module)
    declared = _declared(wrap, module)
    original = _function_of(declared)
    where = Words(f"{wrap.attribute} in {wrap.module}", f"{wrap.module}.{wrap.attribute}")
    stand_in = StandIn(wrap, checked_target(wrap, original, where))
    replacement = stand_in.as_function()
    setattr(replacement, _MARK, (*getattr(original, _MARK, ()), wrap))
    if owner is not module:
        if inspect.ismethod(original):  # of another object, so it must not be given this one
            declared = staticmethod(original)
        setattr(owner, name, replacement if declared is original else type(declared)(replacement))
        return stand_in
    # The function may live in another module, or have been imported by name.
    for holder in (module, *(loaded for _, loaded in _loaded_modules())):
        if vars(holder).get(name) is original:
            setattr(holder, name, replacement)
    return stand_in


def _place(wrap: Wrap, module: Any) -> tuple[Any, str]:
    """The module or class that holds the target, and the target's name there."""
    class_name, _, name = wrap.attribute.rpartition(".")
    return getattr(module, class_name, None) if class_name else module, name


def _declared(wrap: Wrap, module: Any) -> Any:
    return inspect.getattr_static(*_place(wrap, module), None)


def _function_of(declared: Any) -> Any:
    return declared.__func__ if isinstance(declared, staticmethod | classmethod) else declared


@functools.lru_cache(maxsize=64)
def _unwrapped_copy(wrap: Wrap, _modules_loaded: int) -> str:
    """The name of a second copy of the target's module, in which Hermes could call it past us; "" if there is none."""
    files = {getattr(sys.modules.get(name), "__file__", None) for name in hermes.names_of(wrap.module)} - {None}
    for name, module in _loaded_modules():
        if name.endswith(f".{wrap.module}") or vars(module).get("__file__") in files:
            function = _function_of(_declared(wrap, module))
            if function and wrap not in getattr(function, _MARK, ()):
                return name
    return ""


def _loaded_modules() -> Iterator[tuple[str, ModuleType]]:
    """Plain ones only, since a look at a lazy module would load it."""
    return ((name, module) for name, module in sys.modules.copy().items() if type(module) is ModuleType)
