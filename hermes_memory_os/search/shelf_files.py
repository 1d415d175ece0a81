"""Keeps a large shelf in a file, so that a new process reads it and does not build it again.

A file is only a cache. It holds hashes of words and no text, and is used only while the store bears it out.
"""

import hashlib
import json
import logging
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.profile import data_folder
from hermes_memory_os.search.documents import ENCODING
from hermes_memory_os.search.feed import LastWrite
from hermes_memory_os.search.shelf import Shelf
from hermes_memory_os.storage.counters import Position

log = logging.getLogger(__name__)

FOLDER = ".cache"  # a name that `hermes backup` leaves out
_LAYOUT = 1  # raise it with any change to `Shelf.as_arrays`


class Filed(NamedTuple):
    shelf: Shelf
    position: Position
    # A store that was put back from a copy has the same epoch, and in time a higher counter. These tell it apart.
    last_writes: list[LastWrite]


class ShelfFiles:
    def __init__(self, home: Path) -> None:
        self._folder = data_folder(home) / FOLDER

    def path(self, namespace: str, kind: str) -> Path:
        name = hashlib.sha256(namespace.encode()).hexdigest()[:32]
        return self._folder / f"{name}-{kind}-{ENCODING}.{_LAYOUT}.npz"

    def read(self, namespace: str, kind: str) -> Filed | None:
        try:
            with self.path(namespace, kind).open("rb") as file, np.load(file) as arrays:
                position, last_writes = json.loads(arrays["about"].item())
                return Filed(Shelf.of_arrays(arrays), Position(*position), [LastWrite(*one) for one in last_writes])
        except FileNotFoundError:
            return None
        except Exception as error:  # noqa: BLE001  # damage shows as a wrong checksum, or as any error of parsing
            log.warning("A cached search index cannot be read, and is built again: %s", error)
            return None

    def write(self, namespace: str, kind: str, filed: Filed) -> None:
        about = np.array(json.dumps([filed.position, filed.last_writes]))
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with replacing(self.path(namespace, kind)) as file:
                np.savez(file, about=about, **filed.shelf.as_arrays())  # type: ignore[arg-type]
        except OSError as error:
            log.warning("A search index was not cached, so the next process builds it again: %s", error)

    def drop(self, namespace: str, kind: str) -> None:
        """For a file that is out of date. One that cannot be deleted is not used either."""
        with suppress(OSError):
            self.path(namespace, kind).unlink()

    def drop_all(self, but: Collection[Path] = ()) -> None:
        """With the drafts that a killed process left. Raises `OSError`."""
        for path in set(self._folder.glob("*")) - set(but):
            path.unlink(missing_ok=True)
