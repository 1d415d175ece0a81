"""Runs are saved in each namespace's own folder, which `people` erases, exports and merges."""

import asyncio
from functools import partial

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.extras import install_command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check, Health
from hermes_memory_os.kernel.tools import Tool
from hermes_memory_os.research.folder import expire_runs, forget_runs
from hermes_memory_os.research.settings import ResearchSettings
from hermes_memory_os.research.tool import TOOL, missing_packages
from hermes_memory_os.research.web import Web
from hermes_memory_os.storage.erasure import Erasure, Trace

_SAMPLE_SENTENCE = "保修期为十八个月。"
_SAMPLE_PLAN = "async def plan(sdk):\n    return [sdk.question]"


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
    return [Check("research", partial(check_health, core))]


@hookimpl
def forget(core: Core, erasure: Erasure) -> list[Trace]:
    runs = sorted(forget_runs(core.home, erasure))
    names = tuple(run.name for run in runs)
    return [Trace(Words("research runs", "研究记录"), len(runs), texts=names, folders=tuple(runs))]


def check_health(core: Core, language: Language) -> Health:
    """It sends nothing over the network and calls no model."""
    say = language.pick
    if missing := missing_packages():
        why, install = missing
        return Health("off", why.in_language(language), install)
    reviewer = core.config.section(ResearchSettings).reviewer_model
    try:
        can_search = core.port(Web).abilities().search
    except MemoryOSError as error:
        if error.code != "needs_hermes":
            raise
        return Health("off", error.in_language(language))
    if not can_search:
        return Health("off", say("Hermes has no web search set up", "Hermes 尚未配置网页搜索"), "hermes tools")
    if not _round_trip():
        return Health("degraded", say("a sample page was misread", "示例页面读取有误"), install_command("research"))
    detail = say(
        f"read a sample page and ran a plan; search is set up, but was not tried; reviewer: {reviewer or 'none'}",
        f"已读取示例页面并执行计划；搜索已配置（未实际调用）；审阅模型：{reviewer or '无'}",
    )
    return Health("verified", detail)


def _round_trip() -> bool:
    from hermes_memory_os.research.fetching import Download
    from hermes_memory_os.research.reading import READER
    from hermes_memory_os.research.sandbox import run_plan

    page = Download("", "text/html; charset=gbk", f"<html><body><p>{_SAMPLE_SENTENCE}</p></body></html>".encode("gbk"))
    text = READER.read(page, 30).text
    return asyncio.run(run_plan(_SAMPLE_PLAN, text, {}, Deadline(30))) == [_SAMPLE_SENTENCE]
