"""The conditions of ``required_when``, which the wording of a request makes true."""

import re

from hermes_memory_os.base.lazy_regex import lazy_regex

# Matched against folded text: lower case, in simplified Chinese.
_DEEP_WORK = r"deep[ _-]?work|deep[ -]dive|in[ -]depth|overnight|all night|深度(?:工作|研究|调研)|通宵|彻夜|长任务"
_DO_NOT_STOP = (
    r"(?:don'?t|do not|never|without) stop|non-?stop|until (?:it'?s |it is |you're |you are )?"
    r"(?:done|finished|complete)|不要停|别停|不许停|直到(?:完成|做完)|做完为止"
)
_AUTONOMOUS = r"autonomous|on your own|without asking|(?:don'?t|do not) ask|全自动|自主|不用问我|别问我|不要问我"
_CHANGE = r"\b(?:fix|patch|change|edit|modify|add|write|rewrite|update|implement)|修|改|写|实现|添加"
_CODE = (
    r"\b(?:code|bugs?|function|class|module|script|repo|tests?|api)\b|\.(?:py|[jt]s|go|rs|java|c|sh)\b"
    r"|代码|函数|脚本|模块"
)
_FLAGS = {
    "user_requested_deep_work==true": (_DEEP_WORK,),
    "user_said_do_not_stop==true": (_DO_NOT_STOP,),
    "deep_work_required==true": (f"{_DEEP_WORK}|{_DO_NOT_STOP}",),
    "task_requires_code_modification==true": (rf"{_CHANGE}|refactor|重构", rf"{_CODE}|refactor|重构"),
    "task_requires_verification==true": (
        r"\b(?:verif|validat|test(?:s|ing)?\b|double-check|make sure)|验证|测试|核实|校验",
    ),
    "hermes_agent_task==true": ("hermes",),
    "autonomy_level==fully_autonomous_until_done": (f"{_AUTONOMOUS}|{_DO_NOT_STOP}",),
}
_DURATION = lazy_regex(r"duration_hours>=(\d{1,4}(?:\.\d+)?)")
_ENGLISH = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DIGITS = ("", *"一二三四五六七八九")
_TENS = ("", "十", *(f"{digit}十" for digit in _DIGITS[2:]))
_NUMBERS = {
    **{_TENS[number // 10] + _DIGITS[number % 10]: number for number in range(1, 100)},
    **{word: number for number, word in enumerate(_ENGLISH, 1)},
    **{"an": 1, "half an": 0.5, "两": 2, "半": 0.5},
}
_HOURS = lazy_regex(
    rf"(?<![a-z\d.])(\d{{1,4}}(?:\.\d+)?|{'|'.join(_NUMBERS)})[ -]?(?:(?:hours?|hrs?|h)\b|个?(半)?(?:小时|钟头))"
)
LONG_TASK_TYPES = frozenset({"deep_work", "long_horizon", "long_horizon_execution", "autonomous_iteration"})


def is_known(condition: str) -> bool:
    return _plain(condition) in _FLAGS or bool(_DURATION.fullmatch(_plain(condition)))


def holds(condition: str, message: str) -> bool:
    """An unknown condition is false."""
    if patterns := _FLAGS.get(_plain(condition)):
        return all(re.search(pattern, message, re.ASCII) for pattern in patterns)
    if least := _DURATION.fullmatch(_plain(condition)):
        asked = (float(_NUMBERS.get(hours, hours)) + (0.5 if half else 0) for hours, half in _HOURS.findall(message))
        return any(hours >= float(least[1]) for hours in asked)
    return False


def is_long_task(message: str) -> bool:
    return holds("deep_work_required", message) or holds("duration_hours>=1", message)


def _plain(condition: str) -> str:
    plain = "".join(condition.lower().split())
    return plain if "=" in plain else f"{plain}==true"
