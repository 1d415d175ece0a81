"""Installs wraps: where Hermes has no hook, one of its functions is replaced in the running process."""

import functools
import inspect
import json
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from hermes_memory_os.discovery import modules_of
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.hermes import raw_config
from hermes_memory_os.profile import lookup

_MARK = "_memory_os_wraps"
# `targets()`, written by scripts/generate.py, so that loading us need not import the wraps.
_TARGETS = Path(__file__).with_name("wraps.json")


@dataclass(frozen=True, kw_only=True)
class Wrap:
    name: str  # `memory_os.wraps.<name>: false` turns it off; the parts of one wrap may share it
    purpose: str
    module: str
    attribute: str  # "function" or "Class.method"
    parameters: tuple[str, ...]  # that the target must have
    build: Callable[[Any], Any]  # from the original to its replacement
    needed: Callable[[], bool] = lambda: True  # false where Hermes does the job; keep it cheap
    also_in: tuple[str, ...] = ()  # modules that may already have imported the function by name


@dataclass(frozen=True)
class Status:
    state: Literal["waiting", "active", "not needed", "off", "failed"]
    reason: str = ""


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
    """Each wrap is loaded and goes in when Hermes imports its target."""
    from wrapt.importer import register_post_import_hook

    _switches()  # as they are at start
    for ours, theirs in json.loads(_TARGETS.read_bytes()).items():
        for target in theirs:
            register_post_import_hook(functools.partial(_install_from, ours, target), target)
    ctx.register_hook("on_session_start", _install_stragglers)
    ctx.register_hook("pre_llm_call", _install_stragglers)


def status(wrap: Wrap) -> Status:
    """The final state, for which the target is imported if need be."""
    if _decide(wrap).state == "waiting":
        module = attempt(f"importing {wrap.module}", lambda: import_module(wrap.module))
        if isinstance(module, MemoryOSError):
            _statuses[wrap] = Status("failed", f"Hermes' module {wrap.module} is missing or does not load")
        else:
            _install(wrap, module)
    return _statuses[wrap]


def _decide(wrap: Wrap) -> Status:
    if wrap not in _statuses:
        if lookup(_switches(), wrap.name) is False:
            _statuses[wrap] = Status("off")
        elif isinstance(needed := _is_needed(wrap.needed), MemoryOSError):
            _statuses[wrap] = Status("failed", str(needed))
        else:
            _statuses[wrap] = Status("waiting" if needed else "not needed")
    return _statuses[wrap]


@functools.cache
def _switches() -> Any:
    return lookup(raw_config(), "memory_os", "wraps")


@functools.cache
def _is_needed(needed: Callable[[], bool]) -> bool | MemoryOSError:
    """Many wraps ask the same question, and each is decided while ``hermes`` starts."""
    return attempt("deciding on a wrap", needed)


def _install_from(ours: str, target: str, module: Any) -> None:
    def install() -> None:
        for wrap in import_module(ours).WRAPS:
            if wrap.module == target:
                _install(wrap, module)

    attempt(f"loading {ours}", install)  # inside Hermes' own import, which must not fail


def _install_stragglers(**_: Any) -> None:
    """Under ``import run_agent``, we are loaded while some targets are only half imported."""
    for wrap in table():
        if module := sys.modules.get(wrap.module):
            _install(wrap, module)


def _install(wrap: Wrap, module: Any) -> None:
    with _lock:
        if _decide(wrap).state != "waiting":
            return
        if not hasattr(module, wrap.attribute.partition(".")[0]) and _half_imported(module):
            return
        outcome = attempt(f"wrap {wrap.name}", lambda: _replace(wrap, module))
        _statuses[wrap] = Status("failed", str(outcome)) if isinstance(outcome, MemoryOSError) else Status("active")


def _half_imported(module: Any) -> bool:
    return bool(getattr(module.__spec__, "_initializing", False))


def _replace(wrap: Wrap, module: Any) -> None:
    *classes, name = wrap.attribute.split(".")
    owner = functools.reduce(lambda parent, child: getattr(parent, child, None), classes, module)
    declared = inspect.getattr_static(owner, name, None)
    kind = type(declared) if isinstance(declared, staticmethod | classmethod) else None
    original = declared.__func__ if isinstance(declared, staticmethod | classmethod) else declared
    if not callable(original):
        raise MemoryOSError("wrap_failed", f"this Hermes has no {wrap.attribute} in {wrap.module}")
    if wrap.name in (applied := getattr(original, _MARK, ())):
        return
    if missing := [name for name in wrap.parameters if name not in inspect.signature(original).parameters]:
        raise MemoryOSError("wrap_failed", f"{wrap.attribute} in {wrap.module} no longer takes {', '.join(missing)}")
    replacement = functools.wraps(original)(wrap.build(original))
    setattr(replacement, _MARK, (*applied, wrap.name))
    setattr(owner, name, kind(replacement) if kind else replacement)
    for importer in wrap.also_in:
        if getattr(sys.modules.get(importer), name, None) is original:
            setattr(sys.modules[importer], name, replacement)
