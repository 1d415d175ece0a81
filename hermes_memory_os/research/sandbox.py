"""Runs a plan in Monty: a Python interpreter in a process of its own, with no files, sockets or environment."""

import ast
import asyncio
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

import pydantic_monty as monty

from hermes_memory_os.base.deadlines import Deadline, in_thread
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words, at_line, untranslated
from hermes_memory_os.research.sdk import CALL, PRELUDE, HostFunction, chosen_urls, distinct
from hermes_memory_os.research.urls import PRIMARY

MAX_PLAN_CHARS = 20_000
MODULES = ("asyncio", "collections", "datetime", "functools", "itertools", "json", "math", "re", "typing")
COMPUTE_SECONDS = 3
MEMORY_MB = 64
MAX_CALLS = 2000
_LIMITS: monty.ResourceLimits = {
    "max_feed_duration_secs": COMPUTE_SECONDS,
    "max_memory": MEMORY_MB << 20,
    "max_suspensions": MAX_CALLS,
    "max_total_sleep_secs": 10,
}
# Monty's name for the second piece of code that a session is fed.
_PLAN_FILE = "<python-input-1>"


async def run_plan(source: str, question: str, functions: Mapping[str, HostFunction], deadline: Deadline) -> list[str]:
    """The URLs that the plan chose. Its failure is a `MemoryOSError`, worded for the model that is to repair it."""
    _check(source)
    seconds = deadline.left
    calls = _Calls(functions, asyncio.get_running_loop(), deadline)
    try:
        return chosen_urls(await asyncio.wait_for(in_thread(_interpret, source, question, calls), seconds))
    except TimeoutError:
        cause = Words(f"it did not finish within {seconds:.3g} s", f"{seconds:.3g} 秒内没有完成")
        raise plan_failed("plan_timeout", cause) from None
    except monty.MontyError as error:
        raise _explained(error) from None
    except (TypeError, ValueError) as error:
        raise plan_failed("plan_error", untranslated(error)) from None
    except (OSError, RuntimeError) as error:
        cause = Words(f"the sandbox did not start ({error})", f"沙箱未能启动（{error}）")
        raise plan_failed("sandbox_failed", cause) from None
    finally:
        calls.ended = True


@dataclass
class _Calls:
    """Runs the SDK's coroutines on the run's loop, for a plan that is driven from another thread."""

    functions: Mapping[str, HostFunction]
    loop: asyncio.AbstractEventLoop
    deadline: Deadline
    ended: bool = False
    _started: dict[int, "Future[str]"] = field(default_factory=dict)

    def answer(self, pause: monty.FunctionSnapshot | monty.FutureSnapshot | monty.NameLookupSnapshot) -> Any:
        if self.ended:
            raise TimeoutError
        if isinstance(pause, monty.FutureSnapshot):
            waiting = {call: self._started[call] for call in pause.pending_call_ids}
            if not wait(waiting.values(), self.deadline.left, FIRST_COMPLETED).done:
                raise TimeoutError
            return pause.resume({call: _settled(future) for call, future in waiting.items() if future.done()})
        if isinstance(pause, monty.FunctionSnapshot) and (function := self.functions.get(pause.function_name)):
            self._started[pause.call_id] = asyncio.run_coroutine_threadsafe(function(*pause.args), self.loop)
            return pause.resume({"future": ...})
        return pause.resume_auto()


def _settled(future: "Future[str]") -> monty.ExternalSettledResult:
    error = future.exception()
    return {"exception": error} if error else {"return_value": future.result()}


def _interpret(source: str, question: str, calls: _Calls) -> object:
    # Not AsyncMonty, whose threads can abort a process that exits just after a plan.
    with monty.Monty(max_processes=1) as pool, pool.checkout(script_name="plan.py", limits=_LIMITS) as session:
        session.feed_run(PRELUDE, inputs={"_question": question, "_primary": PRIMARY})
        # The plan's last statement could be an expression of any size, and its value would be sent to us.
        for code in (f"{source}\nNone", CALL):
            state = session.feed_start(code, external_lookup={"_distinct": distinct}, print_callback=lambda *_: None)
            while not isinstance(state, monty.MontyComplete):
                state = calls.answer(state)
            output = state.output
        return output


def _check(source: str) -> None:
    """Only for clearer errors: the sandbox is what keeps a plan in."""
    if len(source) > MAX_PLAN_CHARS:
        cause = Words(f"it is longer than {MAX_PLAN_CHARS} characters", f"超过 {MAX_PLAN_CHARS} 个字符")
        raise plan_failed("plan_invalid", cause)
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise plan_failed("plan_invalid", untranslated(error.msg), error.lineno) from None
    except (ValueError, RecursionError, MemoryError):
        raise plan_failed("plan_invalid", Words("it cannot be parsed as Python", "无法解析为 Python")) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or "."]
            for name in names:
                if name not in MODULES:
                    modules = ", ".join(MODULES)
                    en = f"{name} is outside the sandbox, which has {modules}"
                    raise plan_failed("plan_forbidden", Words(en, f"沙箱中没有 {name}，只有 {modules}"), node.lineno)
    if not any(isinstance(node, ast.AsyncFunctionDef) and node.name == "plan" for node in tree.body):
        cause = Words("it does not define `async def plan(sdk)`", "没有定义 `async def plan(sdk)`")
        raise plan_failed("plan_invalid", cause)


def _explained(error: monty.MontyError) -> MemoryOSError:
    frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
    line = next((frame.line for frame in reversed(frames) if frame.filename == _PLAN_FILE), None)
    text = str(error)[:2000]  # Monty tells these failures apart only by their text
    if isinstance(error, monty.MontyCrashedError):
        cause = Words(f"the sandbox had to be stopped ({text})", f"沙箱被强制停止（{text}）")
        return plan_failed("plan_timeout" if error.timed_out else "plan_error", cause)
    if text.startswith("TimeoutError: feed"):
        en = f"it computed for more than {COMPUTE_SECONDS} s; does a loop never end?"
        return plan_failed("plan_timeout", Words(en, f"计算超过 {COMPUTE_SECONDS} 秒，是否有死循环？"), line)
    if text.startswith("MemoryError"):
        cause = Words(f"it needs more than {MEMORY_MB} MB of memory", f"所需内存超过 {MEMORY_MB} MB")
        return plan_failed("plan_memory", cause, line)
    if text.startswith("PermissionError"):
        return plan_failed("plan_forbidden", Words("a plan cannot open files", "计划不能打开文件"), line)
    return plan_failed("plan_error", untranslated(text), line)


def plan_failed(code: str, cause: Words, line: int | None = None) -> MemoryOSError:
    if line:
        cause = at_line(line, cause)
    return MemoryOSError(code, f"The plan failed: {cause.en}", f"计划执行失败：{cause.zh}")
