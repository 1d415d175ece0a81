"""Opens another program's SQLite file for reading, also while that program runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hermes_memory_os.base.errors import MemoryOSError


@contextmanager
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    if not file.is_file():
        raise MemoryOSError(
            "nothing_to_import", f"There is no {file}. Nothing was changed.", f"{file} 不存在。未做任何更改。"
        )
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True, timeout=30)) as connection:
            connection.row_factory = lambda cursor, row: dict(sqlite3.Row(cursor, row))
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("BEGIN")
            yield connection
    except sqlite3.Error as error:
        raise MemoryOSError(
            "unreadable_file",
            f"Cannot read {file}: {error}. Nothing was imported.",
            f"无法读取 {file}：{error}。未导入任何内容。",
        ) from error


def tables_of(file: Path) -> set[str]:
    with reading(file) as connection:
        return {row["name"] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
