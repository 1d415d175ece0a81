"""Says how to install an extra."""

import sys
from importlib.util import find_spec


def install_command(extra: str) -> str:
    """For this Python. Names the extra's packages and not ours, which may come from a clone that no index knows."""
    from importlib.metadata import requires

    declared = (line.partition(";") for line in requires("hermes-memory-os") or ())
    packages = " ".join(f'"{package.strip()}"' for package, _, marker in declared if extra in marker)
    # Hermes' installer makes its environment with uv, and then there is no pip in it.
    installer = f'"{sys.executable}" -m pip install' if find_spec("pip") else f'uv pip install -p "{sys.executable}"'
    return f"{installer} {packages}"
