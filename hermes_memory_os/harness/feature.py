import time
from functools import lru_cache, partial
from pathlib import Path

from hermes_memory_os.base.config import Section
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.graph.health import probe
from hermes_memory_os.harness import compaction, goals, results
from hermes_memory_os.harness.settings import GoalSettings, OutputSettings
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check, Health, outcome
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.recall import block


@hookimpl
def settings() -> list[type[Section]]:
    return [OutputSettings, GoalSettings]


@hookimpl
def turn_started(core: Core) -> None:
    _clean_up(core, time.gmtime().tm_yday)


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [
        Check("tool_output", partial(_check_output, core)),
        Check("compaction", _check_compaction),
        Check("goals", partial(_check_goals, core)),
    ]


@lru_cache(maxsize=64)
def _clean_up(core: Core, _day: int) -> None:
    """The cache lets this run once a day. Otherwise old results would go only when a new one is saved."""
    results.clean_up(core.home, core.config.section(OutputSettings))


def _check_output(core: Core, language: Language) -> Health:
    limits = core.config.section(OutputSettings)
    with probe(core) as scope:
        results.save(core, scope, "word " * 20_000 + "END", limits)
        path: Path = next((folder_of(core.home, core.access(scope).namespace) / results.KIND).iterdir())
        last = path.read_bytes().count(b"\n")
        page = results.read(core, scope, path, last, 1) or {}
        path.unlink()
        for folder in path.parents[:2]:
            folder.rmdir()
    claim = Words(
        f"saved a long result and read its last line (the limit is {limits.result_chars:,} characters)",
        f"保存了一条长结果并读到最后一行（上限为 {limits.result_chars:,} 个字符）",
    )
    return outcome(str(page.get("content")).endswith("END"), language, claim)


def _check_compaction(language: Language) -> Health:
    correction = block.wrap({"Changed:": [block.withdrawal_line(block.Shown(1, "core://doctor/probe"), "was deleted")]})
    carried = compaction.carried_corrections([{"role": "user", "content": correction}])
    uris = [told.uri for told in block.already_shown([{"role": "user", "content": carried}])]
    claim = Words("a correction was carried into a summary", "一条更正被带入了摘要")
    return outcome(uris == ["core://doctor/probe"], language, claim)


def _check_goals(core: Core, language: Language) -> Health:
    limits = core.config.section(GoalSettings)
    fresh, spent = goals.Progress(100), goals.Progress(100).after(goals.Work(tokens=100))
    cases = ((fresh, ""), (spent, ""), (fresh, "probe"))
    paused = [bool(goals.reason_to_pause(progress, limits, failure, language)) for progress, failure in cases]
    claim = Words(
        "a spent budget and an unreachable judge each paused a goal", "预算用完和评判模型无法连接时，目标都会暂停"
    )
    return outcome(paused == [False, True, True], language, claim)
