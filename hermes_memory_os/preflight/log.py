"""What the gate refused, asked or warned about. Kept in files, so it goes on while the database is down."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import Decision, ToolCall, Verdict
from hermes_memory_os.people.folders import folder_of, make_folder
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import mask_secrets

KIND = "gate"
LOG_FILES = "log-*.jsonl"
KEPT_DAYS = 30
_MAX_BYTES_A_DAY = 2_000_000
_SHOWN = 500
# Masking reads this far past what is shown, so that a cut cannot hide a secret's shape from it.
_MASKED = 4 * _SHOWN

# `held`: refused once, so that a warning is read before the call runs.
Outcome = Literal["ran", "held", "approved", "refused"]


@dataclass(frozen=True)
class LogEntry:
    time: str  # ISO 8601, in UTC
    tool: str
    decision: Decision
    outcome: Outcome
    rules: list[str]
    call: str  # the arguments, shortened and with secrets masked
    run: str


def record(core: Core, scope: Scope, call: ToolCall, verdict: Verdict, outcome: Outcome) -> None:
    """A run that belongs to nobody is logged for the owner, without its arguments, which may be anybody's."""
    now = datetime.now(UTC)
    known = scope.audience != "nobody"
    folder = make_folder(core.home, core.access(scope).namespace if known else OWNER, KIND)
    for expired in set(folder.glob(LOG_FILES)) - set(_kept(folder)):
        expired.unlink(missing_ok=True)
    shown, rules = summary(call) if known else "", [mask_secrets(rule) for rule in verdict.rules[:20]]
    entry = LogEntry(now.isoformat(), call.name, verdict.decision, outcome, rules, shown, scope.run)
    # One appending write for each line, so that processes need no lock.
    with (folder / f"log-{now:%Y-%m-%d}.jsonl").open("ab", buffering=0) as file:
        if file.tell() < _MAX_BYTES_A_DAY:
            file.write(json.dumps(asdict(entry), ensure_ascii=False).encode(errors="replace") + b"\n")


def recent(core: Core, scope: Scope, limit: int = 50) -> list[LogEntry]:
    """The scope's own entries, newest first."""
    folder = folder_of(core.home, core.access(scope).namespace) / KIND
    lines = (line for path in _kept(folder) for line in path.read_bytes().splitlines())
    return sorted(filter(None, map(_parsed, lines)), key=lambda entry: entry.time, reverse=True)[:limit]


def forget(folder: Path, erasure: Erasure) -> int:
    """The lines whose call or rules hold the text. The names of our own fields, such as "time", do not count."""

    def holds_it(line: str) -> bool:
        entry = _parsed(line)
        return entry is None or erasure.matches([entry.call, entry.rules])

    return sum(erasure.lines(path, holds_it) for path in folder.glob(LOG_FILES))


def summary(call: ToolCall) -> str:
    """The call's arguments as a person may be shown them."""
    pairs = " ".join(f"{name}={_text(value)}" for name, value in call.arguments.items())
    only_command = call.arguments.keys() == {"command"}
    return masked(_text(call.arguments["command"]) if only_command else pairs, _SHOWN)


def masked(text: str, limit: int) -> str:
    return clip(mask_secrets(text[:_MASKED]), limit).encode(errors="replace").decode()


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))[:_MASKED]


def _kept(folder: Path) -> list[Path]:
    oldest = f"log-{datetime.now(UTC) - timedelta(days=KEPT_DAYS):%Y-%m-%d}"
    return [path for path in folder.glob(LOG_FILES) if path.name >= oldest]


def _parsed(line: str | bytes) -> LogEntry | None:
    try:
        return LogEntry(**json.loads(line))
    except (ValueError, TypeError):  # cut short by a crash
        return None
