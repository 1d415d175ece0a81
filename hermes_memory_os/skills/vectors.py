"""A vector for each skill, kept on disk so that a new process need not work it out."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.embedder import Vectors
from hermes_memory_os.semantic.model import Model, model_of
from hermes_memory_os.skills.shelf import SkillShelf
from hermes_memory_os.storage.schema import batches

FILE = "skill-vectors.npy"
OWN_WEIGHT = 2  # a skill's own text counts as this many past requests
_MAX_KEPT = 10_000
_LEARNING_SECONDS = 3


class SkillVectors:
    def __init__(self, core: Core) -> None:
        self._home = core.home
        self._matrices: WeakKeyDictionary[SkillShelf, tuple[str, Vectors]] = WeakKeyDictionary()
        self._working = threading.Lock()

    def of(self, shelf: SkillShelf, model: Model, width: int, deadline: Deadline | None) -> Vectors | None:
        """A row for each skill of the shelf; None while they are still being worked out."""
        tag = model.tag(width)
        if (known := self._matrices.get(shelf)) and known[0] == tag:
            return known[1]
        if deadline and self._working.locked():
            return None
        return Pending("skill-vectors", lambda: self._work_out(shelf, model, tag, width)).by(deadline)

    def _work_out(self, shelf: SkillShelf, model: Model, tag: str, width: int) -> Vectors:
        with self._working:
            texts = {_key(tag, skill.text, name): skill.text for name, skill in shelf.skills.items()}
            kept = _load(data_folder(self._home) / FILE, width)
            missing = [key for key in texts if key not in kept]
            for batch in batches(missing, model.batch_size):
                kept.update(zip(batch, model.passages([texts[key] for key in batch]), strict=True))
                _save(self._home, kept, width)  # after each batch, since `hermes -z` may end before the last
            matrix = np.array([kept[key] for key in texts], np.float32)
            self._matrices[shelf] = tag, matrix
            return matrix


def of_request(core: Core, text: str) -> tuple[str, bytes]:
    """The embedder's tag and the packed vector. Both are empty without one, and the request's words still count."""
    with suppress(MemoryOSError):
        model, due = model_of(core), Deadline(_LEARNING_SECONDS)
        if model and (pending := model.start(text, due)) and (meaning := pending.by(due)):
            return meaning.model, meaning.vector.astype("<f2").tobytes()
    return "", b""


def unpack(packed: bytes) -> Vectors:
    return np.frombuffer(packed, "<f2").astype(np.float32)


def _key(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def _record(width: int) -> np.dtype[np.void]:
    return np.dtype([("key", "U16"), ("vector", "<f4", (width,))])


def _load(path: Path, width: int) -> dict[str, Vectors]:
    try:
        records = np.load(path)
    except (OSError, ValueError, EOFError):
        return {}
    return dict(zip(records["key"].tolist(), records["vector"], strict=True)) if records.dtype == _record(width) else {}


def _save(home: Path, kept: dict[str, Vectors], width: int) -> None:
    with suppress(OSError), replacing(make_data_folder(home) / FILE) as file:  # it is only a cache
        np.save(file, np.array(list(kept.items())[-_MAX_KEPT:], _record(width)))
