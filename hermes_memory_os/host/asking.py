"""Calls into the features on behalf of Hermes' hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.boundary import attempt

if TYPE_CHECKING:
    from hermes_memory_os.kernel.core import Core


def ask_each(hook: str, **given: Any) -> list[Any]:
    """Each feature's answer or `MemoryOSError`. One by one, so that a feature that fails costs only its own part."""
    from hermes_memory_os.kernel.core import features

    def ask(feature: Any) -> Any:
        return attempt(feature.plugin_name, lambda: feature.function(*(given[name] for name in feature.argnames)))

    return [ask(feature) for feature in reversed(getattr(features().hook, hook).get_hookimpls())]


def start_jobs(core: Core, *, quick_ones_now: bool = False) -> None:
    """Work off the job table in the background, including what other processes left in it."""
    from hermes_memory_os.kernel.core import gather
    from hermes_memory_os.kernel.runner import Runner
    from hermes_memory_os.storage import jobs
    from hermes_memory_os.storage.database import EVERYONE

    runner, kinds = core.service(Runner), gather("job_kinds")
    runner.attempt = attempt
    if quick_ones_now:
        runner.drain(kind for kind in kinds if not kind.slow)
    waiting = {backlog.kind for backlog in core.database.read(jobs.backlog, EVERYONE) if backlog.waiting}
    runner.wake(kind for kind in kinds if kind.name in waiting)
