"""Runs the lanes that a mode calls for, until they are done, the time is up or the person stops them.

A lane is one way of finding pages: by a plan, or classic.
"""

import asyncio
import threading
from dataclasses import dataclass, field
from typing import Any

from hermes_memory_os.base.deadlines import Deadline, Pending
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Models
from hermes_memory_os.research.arguments import DeepResearch
from hermes_memory_os.research.classic import run_classic
from hermes_memory_os.research.planning import PlanLane
from hermes_memory_os.research.retrieval import Retriever
from hermes_memory_os.research.web import Web

_POLL_SECONDS = 0.1


@dataclass
class Harvest:
    """The URLs that each lane has chosen. A lane that did not run is None."""

    plan: PlanLane | None = None
    classic: list[str] | None = None
    given: list[str] = field(default_factory=list)  # the caller's `browser_urls`
    interrupted: bool = False

    @property
    def urls(self) -> list[str]:
        return [*self.given, *(self.plan.urls if self.plan else ()), *(self.classic or ())]


def harvest(core: Core, retriever: Retriever, asked: DeepResearch, deadline: Deadline) -> Harvest:
    """The loop has a thread of its own: the caller may be inside another loop, and only the caller's thread can see
    that Hermes has been told to stop."""
    result, stop = Harvest(given=asked.browser_urls), threading.Event()

    async def supervise() -> None:
        lanes = asyncio.create_task(_run_lanes(core.port(Models), retriever, asked, result, deadline))
        try:
            # The lanes keep their deadline themselves; the extra second only lets them say how they ended.
            last = Deadline(deadline.left + 1)
            while last.left and not lanes.done() and not stop.is_set():
                await asyncio.wait([lanes], timeout=_POLL_SECONDS)
            if lanes.cancel():
                await asyncio.wait([lanes])
            else:
                lanes.result()
        finally:
            await retriever.close()

    running = Pending("research", asyncio.run, supervise())
    result.interrupted = stopped_before(running, core.port(Web))
    stop.set()
    running.result()
    return result


def stopped_before(running: Pending[Any], web: Web) -> bool:
    """Waits for the work to end. True if the person stops the run first."""
    try:
        while not running.ends_by(Deadline(_POLL_SECONDS)):
            if web.interrupted():
                return True
    except KeyboardInterrupt:
        return True
    return False


async def _run_lanes(
    models: Models, retriever: Retriever, asked: DeepResearch, result: Harvest, deadline: Deadline
) -> None:
    retriever.start(result.given)
    if asked.mode != "classic":
        result.plan = PlanLane(models, retriever, asked.query, asked.allowance)
        await result.plan.run(asked.plan, deadline.share(0.65) if asked.mode == "auto" else deadline)
    if result.plan is None or (asked.mode == "auto" and _needs_more(asked, result.plan, retriever)):
        result.classic = []
        await run_classic(retriever, asked.query, asked.allowance, result.classic, deadline)
    await retriever.read(result.given, deadline)


def _needs_more(asked: DeepResearch, plan: PlanLane, retriever: Retriever) -> bool:
    found_little = len(retriever.pages(plan.urls)) < 2
    return asked.budget in ("standard", "deep") or found_little or bool(retriever.journal.failures)
