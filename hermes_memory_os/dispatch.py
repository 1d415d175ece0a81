"""Loads the features, and makes every call to their hooks.

An extension is somebody else's code, so it is called with care. One that does not load, raises or gives a wrong answer
is named by `take_faults` and skipped. Where skipping it could let something through, the work stops instead.
"""

import inspect
from collections.abc import Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

import pluggy

from hermes_memory_os import hookspecs
from hermes_memory_os.base.boundary import attempt, log
from hermes_memory_os.base.deadlines import Deadline, Pending, at_most
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import ModelCall, Result, Tool, model_call
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict, strictest
from hermes_memory_os.kernel.writes import Held, Write

# The packages that have a ``feature.py``. Each hook is called in this order, and then for the extensions.
BUILT_IN = (
    "host",
    "people",
    "capture",
    "evidence",
    "learning",
    "graph",
    "recall",
    "semantic",
    "skills",
    "preflight",
    "harness",
    "providers",
    "research",
    "chat",
    "mcp_server",
    "erase",
    "transfer",
    "upkeep",
    "web",
)
# To skip one of these would let through what must be stopped, miss what must be erased, or hide why nothing answers.
_NEVER_SKIPPED = ("check_tool_call", "before_write", "limit_recording", "forget", "claims", "embedder")
_EXTENSION_SECONDS = 5  # for each hook of a turn

_at_load: list[MemoryOSError] = []  # the faults that show without a call
_unloaded_checks: list[MemoryOSError] = []  # of those, each of an extension that was to check tool calls
_in_calls: dict[str, MemoryOSError] = {}  # by their text, until they are taken


@cache
def features() -> pluggy.PluginManager:
    """It is not given the specs: for one mistake, it would refuse an extension halfway through registering it."""
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    for entry in entry_points(group=hookspecs.PROJECT):
        _load_extension(manager, entry)
    for name in reversed(BUILT_IN):  # pluggy calls the last one first
        manager.register(import_module(f"hermes_memory_os.{name}.feature"), f"built-in {name}")
    return manager


def take_faults() -> list[MemoryOSError]:
    """What is wrong with the extensions. A fault in a call is given only once, since it may not recur."""
    features()
    in_calls = [_in_calls.pop(text, fault) for text, fault in list(_in_calls.items())]
    return list({str(fault): fault for fault in [*_at_load, *in_calls]}.values())


def ask_each(hook: str, **given: Any) -> Iterator[Any]:
    """For the hooks of a turn: each feature's answer or `MemoryOSError`, so that a failure costs only its own part.

    Of an extension's faults, only lateness is among the answers, since whoever is in the chat has had to wait for it.
    """
    for feature in _implementations(hook):
        if _is_built_in(feature):
            yield attempt(feature.plugin_name, partial(_call, feature, given))
            continue
        seconds = at_most(_EXTENSION_SECONDS)
        pending: Pending[Any] = Pending("extension", _answer, feature, hook, given)
        if pending.ends_by(Deadline(seconds)):
            yield pending.result()
        else:
            yield _fault(feature.plugin_name, hook, Words(f"it took over {seconds:g} s", f"用时超过 {seconds:g} 秒"))


def ask(hook: str, **given: Any) -> list[Any]:
    """The answers that are not None. A built-in feature's error is raised."""
    answers = (_answer(feature, hook, given) for feature in _implementations(hook))
    return [answer for answer in answers if answer is not None]


def first(hook: str, **given: Any) -> Any:
    """The first answer that is not None, if there is one. The later features are not asked."""
    answers = (_answer(feature, hook, given) for feature in _implementations(hook))
    return next((answer for answer in answers if answer is not None), None)


def gather(hook: str, **given: Any) -> list[Any]:
    """`ask` for a hook whose answers are lists, which are joined."""
    return [item for items in ask(hook, **given) for item in items]


def check_tool_call(core: Core, call: ToolCall, scope: Scope) -> Verdict:
    """Raises if a feature could not judge the call, which must then not run."""
    verdicts = ask("check_tool_call", core=core, scope=scope, call=call)
    if _unloaded_checks:
        raise _unloaded_checks[0].with_traceback(None)
    return strictest(verdicts)


def before_write(core: Core, scope: Scope, write: Write, prompt: Prompt | None) -> Write | Held:
    for feature in _implementations("before_write"):
        ruling = _answer(feature, "before_write", {"core": core, "scope": scope, "write": write, "prompt": prompt})
        if isinstance(ruling, Held):
            return ruling
        write = ruling or write
    return write


def graph_changed(core: Core, namespace: str) -> None:
    """Call it after the commit of a transaction that changed facts, unless `Graph.change` made it. It never raises."""
    list(ask_each("graph_changed", core=core, namespace=namespace))


@cache
def all_tools() -> dict[str, Tool]:
    return {tool.name: tool for tool in gather("tools")}


def all_toolsets() -> list[str]:
    return sorted({tool.toolset for tool in all_tools().values()})


def run_tool(core: Core, name: str, arguments: object, scope: Scope) -> Result:
    if (tool := all_tools().get(name)) is None:
        names = ", ".join(all_tools())
        raise MemoryOSError(
            "unknown_tool", f"There is no tool {name!r}. There are: {names}.", f"没有工具 {name!r}。现有：{names}。"
        )
    return tool.run(core, scope, tool.parse(arguments))


def call_tool(core: Core, name: str, arguments: object, scope: Scope, prompt: Prompt | None = None) -> Result:
    """`run_tool` for a model, which gets an error as a result. `prompt` began its turn."""
    token = model_call.set(ModelCall(prompt))
    try:
        return run_tool(core, name, arguments, scope)
    except MemoryOSError as error:
        return error.as_result()
    finally:
        model_call.reset(token)


def _implementations(hook: str) -> list[pluggy.HookImpl]:
    return list(reversed(getattr(features().hook, hook).get_hookimpls()))


def _is_built_in(feature: pluggy.HookImpl) -> bool:
    return feature.plugin_name.startswith("built-in ")


def _call(feature: pluggy.HookImpl, given: dict[str, Any]) -> Any:
    with_defaults = {name: given[name] for name in feature.kwargnames if name in given}
    return feature.function(*(given[name] for name in feature.argnames), **with_defaults)


def _answer(feature: pluggy.HookImpl, hook: str, given: dict[str, Any]) -> Any:
    if _is_built_in(feature):
        return _call(feature, given)
    if "system" in (*feature.argnames, *feature.kwargnames) and "core" in given:
        # By name: the public interface stands above all the features, as an extension does.
        given = {**given, "system": import_module("hermes_memory_os").MemoryOS(given["core"])}
    promised = inspect.signature(getattr(hookspecs, hook)).return_annotation
    try:
        if (mistake := _mistake_in(feature, hook)) is None:
            answer = _call(feature, given)
            if promised is None or answer is None:
                return None
            if _is_a(answer, promised):
                return answer
            kind = type(answer).__name__
            mistake = Words(f"the {kind} that it returned is not what the manual asks for", f"返回的 {kind} 不符合要求")
        fault = _fault(feature.plugin_name, hook, mistake)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # noqa: BLE001 - even SystemExit or a cancelled task is the extension's fault
        fault = _fault(feature.plugin_name, hook, _raised(error), error)
    if hook in _NEVER_SKIPPED:
        raise fault
    return None


def _load_extension(manager: pluggy.PluginManager, entry: EntryPoint) -> None:
    try:
        extension = entry.load()
        manager.register(extension, entry.name)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever it raises is reported as its fault
        _at_load.append(_fault(entry.name, "import", _raised(error), error))
        if attempt("reading an extension", partial(_checks_no_calls, entry)) is not True:
            _unloaded_checks.append(_at_load[-1])
        return
    hooks = manager.get_hookcallers(extension) or []
    if not hooks:
        cause = Words("none of its functions is marked `@hookimpl`", "没有任何函数标有 `@hookimpl`")
        _at_load.append(_fault(entry.name, "import", cause))
    for hook in hooks:
        for feature in hook.get_hookimpls():
            if feature.plugin is extension and (mistake := _mistake_in(feature, hook.name)):
                _at_load.append(_fault(entry.name, hook.name, mistake))


def _checks_no_calls(entry: EntryPoint) -> bool:
    """Of a package that cannot be imported, only the source can tell. False if there is none to read."""
    if (spec := find_spec(entry.module.partition(".")[0])) is None:
        return False
    in_folders = [path for folder in spec.submodule_search_locations or () for path in Path(folder).rglob("*.py")]
    sources = in_folders or [Path(str(spec.origin))]
    return not any(b"check_tool_call" in path.read_bytes() for path in sources)


def _mistake_in(feature: pluggy.HookImpl, hook: str) -> Words | None:
    """What can be seen without calling it."""
    spec = getattr(hookspecs, hook, None)
    if not inspect.isfunction(spec):
        return Words("there is no such hook", "没有这个钩子")
    if inspect.iscoroutinefunction(feature.function):
        return Words("a hook cannot be `async`", "钩子不能是 `async` 函数")
    offered = list(inspect.signature(spec).parameters)
    if "core" in offered:
        offered.append("system")
    if unknown := [name for name in feature.argnames if name not in offered]:
        names = ", ".join(offered)
        return Words(f"it has no argument `{unknown[0]}`, only: {names}", f"没有参数 `{unknown[0]}`，只有：{names}")
    return None


def _is_a(answer: object, promised: Any) -> bool:
    form, parts = get_origin(promised), get_args(promised)
    if form in (Union, UnionType):
        return any(_is_a(answer, part) for part in parts)
    if form is Literal:
        return answer in parts
    if form is Sequence:
        return isinstance(answer, list | tuple) and all(_is_a(item, parts[0]) for item in answer)
    if form is type:
        return isinstance(answer, type) and issubclass(answer, parts[0])
    return isinstance(answer, promised)


def _raised(error: BaseException) -> Words:
    # Not the error's text, which may quote somebody's data.
    kind = error.code if isinstance(error, MemoryOSError) else type(error).__name__
    return Words(f"it raised {kind}, and the log has the details", f"抛出了 {kind}，详情见日志")


def _fault(name: str, hook: str, cause: Words, error: BaseException | None = None) -> MemoryOSError:
    fault = MemoryOSError(
        "bad_extension",
        f"The extension `{name}` failed in `{hook}`: {cause.en}. Repair or uninstall it, and restart Hermes.",
        f"扩展 `{name}` 在 `{hook}` 中出错：{cause.zh}。请修复或卸载它，然后重启 Hermes。",
    )
    log.warning("%s", fault, exc_info=error)
    _in_calls[str(fault)] = fault
    return fault
