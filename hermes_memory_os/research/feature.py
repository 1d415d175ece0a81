"""Runs are saved in each namespace's own folder, which `people` erases, exports and merges."""

from functools import partial

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.language import Words
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.tools import Tool
from hermes_memory_os.research.folder import expire_runs, forget_runs
from hermes_memory_os.research.settings import ResearchSettings
from hermes_memory_os.research.tool import TOOL
from hermes_memory_os.storage.erasure import Erasure, Trace


@hookimpl
def settings() -> list[type[Section]]:
    return [ResearchSettings]


@hookimpl
def tools() -> list[Tool]:
    return [TOOL]


@hookimpl
def after_turn(core: Core) -> None:
    expire_runs(core)


@hookimpl
def health_checks(core: Core) -> list[Check]:
    from hermes_memory_os.research.health import check

    return [Check("research", partial(check, core))]


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    runs = sorted(forget_runs(core.home, erasure))
    names = tuple(run.name for run in runs)
    return [Trace(Words("research runs", "研究记录"), len(runs), texts=names, folders=tuple(runs))]
