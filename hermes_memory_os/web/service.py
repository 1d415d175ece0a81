"""The systemd user unit that keeps the console running."""

import hashlib
import os
import sys
from pathlib import Path

from hermes_memory_os.profile import default_home


def unit_path(home: Path) -> Path:
    suffix = "" if home == default_home() else f"-{hashlib.sha256(bytes(home)).hexdigest()[:8]}"
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return settings / "systemd" / "user" / f"hermes-memory-os{suffix}.service"


def unit_text(home: Path) -> str:
    # The profile is named, or a later `hermes profile use` would move the service to another. -P keeps the working
    # folder off the import path; -I would also hide a package that was installed with `pip install --user`.
    profile = home.name if home.parent.name == "profiles" else "default"
    return f"""\
[Unit]
Description=hermes-memory-os console
StartLimitIntervalSec=0

[Service]
Environment={_quoted(f"HERMES_HOME={home}")}
ExecStart={_quoted(sys.executable)} -P -m hermes_memory_os serve --profile {profile}
Restart=always
RestartSec=5

[Install]
WantedBy=default.target
"""


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
