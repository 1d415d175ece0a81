"""Writes a file so that a reader, or a crash, finds either the old content or all of the new."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hermes_memory_os.base.errors import MemoryOSError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the name `path` once it is on the disk. Raises `OSError`.

    A symbolic link is itself replaced: pass ``path.resolve()`` to write through it.
    """
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()  # Windows cannot rename an open file
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[IO[bytes]]:
    """`replacing`, with an error that a person can read."""
    try:
        with replacing(path) as draft:
            yield draft
    except OSError as error:
        raise MemoryOSError(
            "file_error",
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed.",
            f"无法写入 {path}：{error.strerror or error}。未做任何更改。",
        ) from error
