"""Stops a model that is stuck in a loop from filling somebody's memory. Each process counts for itself."""

import threading
import time
from collections import Counter

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.capture.settings import LimitSettings
from hermes_memory_os.kernel.core import Core

WINDOW_SECONDS = 60


class WriteRate:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._counts: Counter[str] = Counter()
        self._began = time.monotonic()
        self._lock = threading.Lock()

    def count(self, namespace: str) -> None:
        limit = self._core.config.section(LimitSettings).writes_per_minute
        with self._lock:
            if time.monotonic() - self._began >= WINDOW_SECONDS:
                self._counts, self._began = Counter(), time.monotonic()
            self._counts[namespace] += 1
            if not 0 < limit < self._counts[namespace]:
                return
        raise MemoryOSError(
            "too_many_writes",
            f"That is over {limit} changes to memory in a minute, so this one was not made. Wait a minute. "
            f"For many facts at once, the owner can run `{Command('import')}`.",
            f"一分钟内对记忆的更改超过 {limit} 次，这一次未执行。请稍等一分钟。"
            f"大量内容可由所有者用 `{Command('import')}` 导入。",
        )
