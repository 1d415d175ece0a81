"""A sequence that may not fit into memory."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Generic, TypeVar

from hermes_memory_os.base.errors import MemoryOSError

T = TypeVar("T")

_CHUNK_ITEMS = 2000
_CHUNK_SIZE = 2_000_000


class Spool(Generic[T]):
    """Keeps all but its last chunk in a file without a name, which no other process can open and no crash leaves."""

    def __init__(self, size_of: Callable[[T], int]) -> None:
        self._size_of = size_of
        self._file: IO[bytes] | None = None
        self._starts: list[int] = []
        self._last: list[T] = []
        self._last_size = self._count = 0

    def __len__(self) -> int:
        return self._count

    def append(self, item: T) -> None:
        self._last.append(item)
        self._count += 1
        self._last_size += self._size_of(item)
        if len(self._last) >= _CHUNK_ITEMS or self._last_size >= _CHUNK_SIZE:
            self._set_aside()

    def extend(self, items: Iterable[T]) -> None:
        for item in items:
            self.append(item)

    def chunks(self) -> Iterator[list[T]]:
        for start in self._starts:
            assert self._file
            self._file.seek(start)
            yield pickle.load(self._file)
        if self._last:
            yield self._last

    def _set_aside(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._starts.append(self._file.seek(0, 2))
            pickle.dump(self._last, self._file)
            self._file.flush()
        except OSError as error:
            folder = tempfile.tempdir or "TMPDIR"
            raise MemoryOSError(
                "file_error",
                f"Cannot write to {folder}: {error.strerror}. Nothing was imported; make room, or set TMPDIR.",
                f"无法写入 {folder}：{error.strerror}。未导入任何内容，请腾出空间或设置 TMPDIR。",
            ) from error
        self._last, self._last_size = [], 0
