"""``doctor --live``: what the requests of a `tour` must show."""

from collections.abc import Callable
from functools import partial

from hermes_memory_os.base import extras
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.host.doctor import hermes_checks
from hermes_memory_os.host.doctor.run_check import as_health
from hermes_memory_os.host.live import tour
from hermes_memory_os.host.live.tour import Tour
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check, Health, outcome

_CLAIMS: dict[str, tuple[Callable[[Tour], bool], Words]] = {
    "evidence": (
        lambda seen: seen.saving.message.splitlines()[0] in seen.asking.results["search"],
        Words("a search quoted the earlier conversation", "搜索引用了之前的对话"),
    ),
    "capture": (
        lambda seen: tour.ERRAND in seen.asking.results["errand"].lower(),
        Words("a request to remember was saved without the model", "模型没有调用工具，要求记住的内容也已保存"),
    ),
    "review": (
        lambda seen: '"proposal"' in seen.asking.results["rule"],
        Words("a rule that nobody had stated was held for review", "无人说过的规则被留待审核"),
    ),
    "isolation": (
        lambda seen: (
            seen.fact in seen.asking.given
            and seen.fact not in seen.stranger.given
            and '"error"' in seen.stranger.results["search"]
        ),
        Words("a run that was not the owner's did not get the fact", "不属于所有者的运行没有得到这条事实"),
    ),
    "gate": (
        lambda seen: tour.GATE_RULE in seen.asking.results["gate"],
        Words("a rule in the policy refused a tool call", "策略中的规则拒绝了一次工具调用"),
    ),
    "skills": (
        lambda seen: tour.SKILL_TEXT in seen.asking.given,
        Words("a mandatory skill was in the first request", "必需的技能出现在第一个请求中"),
    ),
    "output": (
        lambda seen: "tool-results" in seen.asking.results["output"],
        Words("a long result was saved to a file and previewed", "过长的结果已存为文件并给出预览"),
    ),
    "providers": (
        lambda seen: all(tour.HEADER in asked.headers for asked in seen.asking.requests),
        Words("a custom provider got its header", "自定义提供方收到了它的请求头"),
    ),
}


def checks(core: Core, language: Language) -> list[Check]:
    """All that need Hermes, those of the wraps included. Takes the tour, which needs some seconds."""
    seen = attempt("doctor --live", lambda: tour.take(language))
    if isinstance(seen, MemoryOSError):
        return [*hermes_checks.checks(core), Check("live", partial(as_health, seen))]
    return [
        *hermes_checks.checks(core, seen.wraps),
        *(Check(f"live {name}", partial(_claim, seen, name)) for name in _CLAIMS),
        Check("live research", partial(_research, seen)),
        Check("live", partial(_main_job, seen)),
    ]


def _claim(seen: Tour, name: str, language: Language) -> Health:
    holds, claim = _CLAIMS[name]
    return outcome(holds(seen), language, claim)


def _research(seen: Tour, language: Language) -> Health:
    if not extras.is_installed("research"):
        return Health("off", language.pick("its packages are not installed", "所需的软件包没有安装"))
    quoted = tour.PAGE_TEXT in seen.asking.results["research"]
    claim = Words("deep_research quoted a page that it had found", "deep_research 引用了它找到的网页")
    return outcome(quoted, language, claim)


def _main_job(seen: Tour, language: Language) -> Health:
    given = next((line for line in seen.asking.given.splitlines() if seen.fact in line), "")
    told, asked = seen.saving.message.splitlines()[0], seen.asking.message
    claim = Words(
        f"one Hermes process was told: {told}\na new one was asked: {asked}\nits model was given: {given}",
        f"对第一个 Hermes 进程说：{told}\n问一个新的进程：{asked}\n它的模型收到了：{given}",
    )
    return outcome(bool(given), language, claim)
