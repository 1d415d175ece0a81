"""Whether a profile's gateway is running, and so needs a restart to see a change."""

import json
from pathlib import Path

import psutil


def running_pid(home: Path) -> int | None:
    try:
        record = json.loads((home / "gateway.pid").read_bytes())
        pid = int(record["pid"] if isinstance(record, dict) else record)
        # After a crash the file stays, and its number may now be another program's.
        return pid if "gateway" in " ".join(psutil.Process(pid).cmdline()) else None
    except (OSError, ValueError, TypeError, KeyError, psutil.Error):
        return None
