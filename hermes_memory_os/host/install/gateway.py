"""Whether a profile's gateway is running, and so needs a restart to see a change."""

import json
from pathlib import Path

import psutil

from hermes_memory_os.base.installation import hermes_command
from hermes_memory_os.base.profile import root_of


def running_pid(home: Path) -> int | None:
    """Of the profile's own gateway, or of the default profile's if that serves it too."""
    pid = _own_pid(home)
    if not pid and home.name in _served_profiles(root_of(home)):
        return _own_pid(root_of(home))
    return pid


def restart_command(home: Path) -> str:
    return hermes_command(home if _own_pid(home) else root_of(home), "gateway", "restart")


def _served_profiles(root: Path) -> list[str]:
    try:
        return list(json.loads((root / "gateway_state.json").read_bytes())["served_profiles"])
    except (OSError, ValueError, TypeError, KeyError):
        return []


def _own_pid(home: Path) -> int | None:
    try:
        record = json.loads((home / "gateway.pid").read_bytes())
        pid = int(record["pid"] if isinstance(record, dict) else record)
        # After a crash the file stays, and its number may now be another program's.
        return pid if "gateway" in " ".join(psutil.Process(pid).cmdline()) else None
    except (OSError, ValueError, TypeError, KeyError, psutil.Error):
        return None
