"""Long-term memory for Hermes Agent.

The names in ``__all__`` are the public interface; every submodule is internal. They load on first use, because each
``hermes`` command imports this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hermes_memory_os.errors import MemoryOSError as MemoryOSError
    from hermes_memory_os.extension import Verdict as Verdict
    from hermes_memory_os.hookspecs import hookimpl as hookimpl
    from hermes_memory_os.scope import Scope as Scope
    from hermes_memory_os.system import MemoryOS as MemoryOS
    from hermes_memory_os.turns import Turn as Turn

_MODULES = {
    "MemoryOS": "system",
    "MemoryOSError": "errors",
    "Scope": "scope",
    "Turn": "turns",
    "Verdict": "extension",
    "hookimpl": "hookspecs",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
