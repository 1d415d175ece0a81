"""Runs the thorough health checks beside the page that shows them. Some read the whole store, which takes seconds."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from hermes_memory_os.base.language import Language
from hermes_memory_os.dispatch import gather
from hermes_memory_os.host.doctor.run_check import run_check
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health

_WAIT_SECONDS = 0.1
_FRESH_SECONDS = 10

_Findings = tuple[dict[str, Health], float]  # with the moment at which they were complete


class Checkups:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._thread = ThreadPoolExecutor(1, "memory-os-checkup")
        self._latest: dict[Language, Future[_Findings]] = {}
        self._lock = threading.Lock()

    def results(self, language: Language) -> dict[str, Health] | None:
        """None while they are running."""
        with self._lock:
            run = self._latest.get(language)
            if run is None or (run.done() and (run.exception() or time.monotonic() - run.result()[1] > _FRESH_SECONDS)):
                run = self._latest[language] = self._thread.submit(self._run, language)
        return run.result()[0] if wait([run], _WAIT_SECONDS).done else None

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _run(self, language: Language) -> _Findings:
        # The console's own check asks its port, which says nothing new here and is closed in the Memory tab.
        checks = [check for check in gather("health_checks", core=self._core) if check.name != "console"]
        return {check.name: run_check(check, language) for check in checks}, time.monotonic()
