"""Long-term memory for Hermes Agent.

The names in ``__all__`` are the public interface; every submodule is internal. They load on first use, because each
``hermes`` command imports this package.

This folder is also what ``hermes plugins install`` copies, and then Hermes calls `register`.
"""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hermes_memory_os.base.errors import MemoryOSError as MemoryOSError
    from hermes_memory_os.base.scope import Scope as Scope
    from hermes_memory_os.hookspecs import hookimpl as hookimpl
    from hermes_memory_os.kernel.turns import Turn as Turn
    from hermes_memory_os.kernel.verdicts import Verdict as Verdict
    from hermes_memory_os.system import MemoryOS as MemoryOS

_MODULES = {
    "MemoryOS": "system",
    "MemoryOSError": "base.errors",
    "Scope": "base.scope",
    "Turn": "kernel.turns",
    "Verdict": "kernel.verdicts",
    "hookimpl": "hookspecs",
}

__all__ = list(_MODULES)


def register(ctx: Any) -> None:
    """Hermes imports the folder under a name of its choosing, so it is first loaded under its own.

    Each profile has a copy, and the first that a process loads serves them all.
    """
    if "hermes_memory_os" not in sys.modules:
        spec = spec_from_file_location("hermes_memory_os", __file__)
        assert spec and spec.loader
        package = module_from_spec(spec)
        spec.loader.exec_module(package)
        sys.modules.setdefault(spec.name, package)  # two profiles may be loading at once
    packages = import_module("hermes_memory_os.host.missing_packages")
    if missing := packages.missing_requirements():
        packages.explain(ctx, missing)
    else:
        import_module("hermes_memory_os.hermes_plugin").register(ctx)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
