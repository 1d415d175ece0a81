"""The entry to research, which works without the ``research`` extra for long enough to ask for it."""

from collections.abc import Callable
from importlib.util import find_spec

from hermes_memory_os.core import Core
from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.extension import Result, Tool
from hermes_memory_os.extras import install_command
from hermes_memory_os.language import Language
from hermes_memory_os.research.arguments import DeepResearch
from hermes_memory_os.scope import Scope

_EXTRA = ("pydantic_monty", "trafilatura", "pypdf")


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def research(
    core: Core, scope: Scope, asked: DeepResearch, language: Language, progress: Callable[[str], None]
) -> Result:
    if not asked.query.strip():
        raise MemoryOSError(
            "empty_query", "`query` is required: give the question to research.", "请给出要研究的问题。"
        )
    if not has_extra():
        install = install_command("research")
        raise MemoryOSError(
            "needs_extra",
            f"Research needs packages that are not installed, so nothing was searched. Run: {install}",
            f"研究功能所需的软件包尚未安装，因此没有进行搜索。请运行：{install}",
        )
    from hermes_memory_os.research.run import run

    return run(core, scope, asked, language, progress)


def _call(core: Core, scope: Scope, asked: DeepResearch) -> Result:
    try:
        return research(core, scope, asked, core.config.language(asked.query), lambda _: None)
    except MemoryOSError as error:
        return {"ok": False, **error.as_result(), **({"overall_status": "Degraded"} if asked.query.strip() else {})}


TOOL = Tool("deep_research", DeepResearch, _call)
