"""Decides whether a ``/goal`` that Hermes would continue should go on, wrap up or pause."""

import re
from dataclasses import dataclass, replace

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.harness.settings import GoalSettings
from hermes_memory_os.text.normalise import in_form

# Phones turn two hyphens into a dash.
_OPTION = re.compile(r"(?:--|[\u2013\u2014]{1,2})budget(?:[=\s]+(\S*)|$)\s*", re.IGNORECASE)
_AMOUNT = re.compile(r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15}|\d{1,9}\.\d{1,6}(?=\D))([km万萬]?)")
_UNITS = {"": 1, "k": 1000, "m": 1_000_000, "万": 10_000, "萬": 10_000}


@dataclass(frozen=True)
class Work:
    """What the agent did since the goal was last judged."""

    tokens: int = 0
    tool_calls: int = 0
    automatic: bool = False  # the goal loop wrote the prompt, not a person


@dataclass(frozen=True)
class Progress:
    """What a goal has used since it was set or resumed."""

    budget: int | None = None  # its own; None follows the config
    tokens: int = 0
    idle_turns: int = 0

    def after(self, work: Work) -> "Progress":
        idle = work.automatic and not work.tool_calls
        return replace(self, tokens=self.tokens + work.tokens, idle_turns=self.idle_turns + 1 if idle else 0)

    def limit(self, settings: GoalSettings) -> int:
        return settings.token_budget if self.budget is None else self.budget


def split_budget(text: str) -> tuple[int | None, str]:
    """The leading ``--budget N`` and the goal after it. Further on, the same words belong to the goal."""
    if not (option := _OPTION.match(text.strip())):
        return None, text
    given, goal = option[1] or "", text.strip()[option.end() :]
    amount = _AMOUNT.fullmatch(in_form("NFKC", given).lower())
    if not amount or not goal:
        raise MemoryOSError(
            "bad_argument",
            "--budget takes a number of tokens and then the goal, as in `/goal --budget 500k fix the tests`. "
            "No goal was set.",
            "--budget 后面应是 token 数量和目标，例如 `/goal --budget 50万 修好测试`。没有设置目标。",
        )
    return round(float(amount[1].replace(",", "")) * _UNITS[amount[2]]), goal


def reason_to_pause(progress: Progress, settings: GoalSettings, judge_failure: str, language: Language) -> str:
    """Why the goal must not go on; "" if it may."""
    if (limit := progress.limit(settings)) and progress.tokens >= limit:
        return language.pick(
            f"its token budget is spent ({progress.tokens:,} of {limit:,}); resuming grants the same budget again",
            f"token 预算已用完（{progress.tokens:,} / {limit:,}）；恢复后会重新获得同样的预算",
        )
    if judge_failure:
        return language.pick(
            f"the judge could not be reached ({judge_failure}), so it is not known whether the goal is met; "
            "check auxiliary.goal_judge in config.yaml",
            f"无法连接评判模型（{judge_failure}），无从得知目标是否达成；请检查 config.yaml 的 auxiliary.goal_judge",
        )
    if settings.idle_turns and progress.idle_turns >= settings.idle_turns:
        return language.pick(
            f"{progress.idle_turns} automatic turns in a row made no tool call",
            f"连续 {progress.idle_turns} 个自动回合没有调用任何工具",
        )
    return ""


def pause_notice(reason: str, language: Language) -> str:
    return language.pick(
        f"⏸ Goal paused: {reason}. To go on, send /goal resume and then any message; /goal clear drops the goal.",
        f"⏸ 目标已暂停：{reason}。要继续，请发送 /goal resume，再发任意消息；/goal clear 可放弃目标。",
    )


def wrap_up(progress: Progress, settings: GoalSettings) -> str:
    """The instruction to add to the next automatic turn; "" while the budget is far from spent."""
    limit = progress.limit(settings)
    if not limit or 100 * progress.tokens < settings.wrap_up_percent * limit:
        return ""
    return (
        f"This goal has used {100 * progress.tokens // limit}% of its token budget, so wrap up now. Start nothing new, "
        "leave the work in a safe state, and say what is done, what is left and what the next step would be."
    )


def usage(progress: Progress, settings: GoalSettings, language: Language) -> str:
    limit = progress.limit(settings)
    amount = f"{progress.tokens:,} / {limit:,}" if limit else f"{progress.tokens:,}"
    return language.pick(f"Tokens used: {amount}", f"已用 token：{amount}")
