"""Tables and progress. rich draws them, and is imported only then, since it is slow to load."""

import io
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache

from hermes_memory_os.text.quoting import for_terminal, one_line

QUIET_SECONDS = 1.0
LOG_SECONDS = 5.0


@dataclass(frozen=True)
class Columns:
    """Rows whose cells line up. A cell may have several lines."""

    rows: Sequence[Sequence[str]]


def render(text: str | Sequence[str | Columns]) -> str:
    parts = [text] if isinstance(text, str) else text
    return "\n".join(part if isinstance(part, str) else _table(part) for part in parts)


def _table(columns: Columns) -> str:
    """Plain text of any width, also on a terminal: a command in a cell must be copied as one line."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for row in columns.rows:
        # rich would drop control characters, and cut a cell whose tabs or rarer line ends it had measured too short.
        cells = (for_terminal(cell).expandtabs().splitlines() for cell in row)
        table.add_row(*(Text("\n".join(lines)) for lines in cells))
    drawn = io.StringIO()
    Console(file=drawn, width=sys.maxsize, force_terminal=False).print(table)
    return "\n".join(line.rstrip() for line in drawn.getvalue().splitlines())


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """On standard error, once a job has proved long. A terminal gets a bar, and a log a line every few seconds."""
    due = time.monotonic() + QUIET_SECONDS

    def show(what: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        line = f"{one_line(what)}: {done:,} / {total:,} ({done / max(total, 1):.0%})"
        if sys.stderr.isatty():
            draw = bar()
            draw(line, done, total)
        else:
            due = time.monotonic() + LOG_SECONDS
            print(line, file=sys.stderr, flush=True)

    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(_bar()))
        yield show


@contextmanager
def _bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("")
        yield lambda line, done, total: progress.update(task, description=line, completed=done, total=total)
