"""The entry to research. It loads without the ``research`` extra, so that it can say how to install that."""

import platform
import sys
from collections.abc import Callable

from hermes_memory_os.base import extras
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import Result, Tool
from hermes_memory_os.research.arguments import DEGRADED, DeepResearch


def missing_packages() -> tuple[Words, str] | None:
    """If research's packages are not installed: why, and the command that installs them, or "" where none would."""
    if extras.is_installed("research"):
        return None
    if extras.research_has_wheels():
        why = Words("research's packages are not installed", "研究功能所需的软件包没有安装")
        return why, extras.install_command("research")
    here = f"{sys.platform} {platform.machine()}, Python {platform.python_version()}"
    return Words(f"research's packages have no wheels for {here}", f"研究功能所需的软件包不支持 {here}"), ""


def research(
    core: Core, scope: Scope, asked: DeepResearch, language: Language, progress: Callable[[str], None]
) -> Result:
    if not asked.query.strip():
        raise MemoryOSError(
            "empty_query", "`query` is required: give the question to research.", "请给出要研究的问题。"
        )
    if missing := missing_packages():
        why, install = missing
        advice = Words(f" Run: {install}", f"请运行：{install}") if install else Words("", "")
        raise MemoryOSError(
            "needs_extra",
            f"Nothing was searched, because {why.en}.{advice.en}",
            f"没有进行搜索，因为{why.zh}。{advice.zh}",
        )
    from hermes_memory_os.research.run import run

    return run(core, scope, asked, language, progress)


def _call(core: Core, scope: Scope, asked: DeepResearch) -> Result:
    try:
        return research(core, scope, asked, core.config.language(asked.query), lambda _: None)
    except MemoryOSError as error:
        return {"ok": False, **error.as_result(), **({"overall_status": DEGRADED} if asked.query.strip() else {})}


TOOL = Tool("deep_research", DeepResearch, _call)
