"""The systemd user unit that keeps the console running."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from hermes_memory_os.base.installation import IS_PLUGIN_FOLDER, PLUGIN_NAME
from hermes_memory_os.base.profile import default_home


def unit_path(home: Path) -> Path:
    suffix = "" if home == default_home() else f"-{hashlib.sha256(bytes(home)).hexdigest()[:8]}"
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return settings / "systemd" / "user" / f"hermes-memory-os{suffix}.service"


def unit_text(home: Path) -> str:
    # The profile is named, or a later `hermes profile use` would move the service to another.
    profile = home.name if home.parent.name == "profiles" else "default"
    return f"""\
[Unit]
Description=hermes-memory-os console
StartLimitIntervalSec=0

[Service]
Environment={_quoted(f"HERMES_HOME={home}")}
ExecStart={_program()} serve --profile {profile}
Restart=always
RestartSec=5

[Install]
WantedBy=default.target
"""


def _program() -> str:
    # -P keeps the working folder off the import path; -I would also hide a package from `pip install --user`.
    python = f"{_quoted(sys.executable)} -P -m"
    if not IS_PLUGIN_FOLDER:
        return f"{python} hermes_memory_os"
    launcher = shutil.which("hermes")  # it outlasts an update, which a managed Hermes' Python may not
    return f"{_quoted(launcher)} {PLUGIN_NAME}" if launcher else f"{python} hermes_cli.main {PLUGIN_NAME}"


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
