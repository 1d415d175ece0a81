"""Hermes' limits for tool results are fixed, and it saves nothing until a terminal exists."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hermes_memory_os.base.profile import lookup
from hermes_memory_os.host import hermes
from hermes_memory_os.host.turn import RunningTurn, turn_in_context
from hermes_memory_os.host.wrapping.wrap import Call, Wrap

if TYPE_CHECKING:
    from hermes_memory_os.harness.settings import OutputSettings

_STORAGE = "tools.tool_result_storage"
# A command that never stops printing must not fill the memory.
_MAX_COMMAND_CHARS = 10_000_000


def _turn_with_a_folder() -> RunningTurn | None:
    """An unidentified run has no folder of its own, and keeps Hermes' behaviour."""
    turn = turn_in_context()
    return turn if turn and turn.scope.audience != "nobody" else None


def _limits(given: Any) -> OutputSettings:
    """Ours, unless Hermes has lowered its own below them for a model with a small context."""
    from hermes_memory_os.harness.settings import OutputSettings

    ours, stock = hermes.core().config.section(OutputSettings), hermes.resolve("tools.budget_config", "DEFAULT_BUDGET")
    lowered = {
        name: min(getattr(ours, name), getattr(given, field))
        for name, field in (("result_chars", "default_result_size"), ("turn_chars", "turn_budget"))
        if getattr(given, field) < getattr(stock, field)
    }
    return ours.model_copy(update=lowered)


def _save_long_results(call: Call) -> Any:
    from hermes_memory_os.harness import results

    content, threshold = call["content"], call["threshold"]
    if not isinstance(content, str) or not (turn := _turn_with_a_folder()):
        return call.proceed()
    limits = _limits(call["config"])
    if threshold is not None:  # one batch of calls is over the turn's budget, and this is its longest result
        worthwhile = len(content) > threshold and results.worth_saving(len(content), limits)
        return results.save(hermes.core(), turn.scope, content, limits) if worthwhile else content
    if call["tool_name"] in results.READ_WHOLE:
        return content
    if results.is_over_budget(len(content), turn.result_chars, limits):
        content = results.save(hermes.core(), turn.scope, content, limits)
    turn.result_chars += len(content)
    return content


def _limit_batches(call: Call) -> Any:
    if not _turn_with_a_folder():
        return call.proceed()
    return call.proceed(config=replace(call["config"], turn_budget=_limits(call["config"]).turn_chars))


def _keep_whole_output(call: Call) -> Any:
    chosen = lookup(hermes.raw_config(), "tool_output", "max_bytes")
    # Hermes writes its defaults into config.yaml, so only another value is the user's choice.
    untouched = chosen in (None, hermes.resolve("tools.tool_output_limits", "DEFAULT_MAX_BYTES"))
    return _MAX_COMMAND_CHARS if untouched and _turn_with_a_folder() else call.proceed()


def _read_saved_results(call: Call) -> Any:
    from hermes_memory_os.harness import results

    if results.KIND not in str(call["path"]) or not (turn := _turn_with_a_folder()):
        return call.proceed()
    offset, limit = hermes.resolve("tools.file_operations", "normalize_read_pagination")(call["offset"], call["limit"])
    page = results.read(hermes.core(), turn.scope, Path(call["path"]).expanduser(), offset, limit)
    if page is None:
        return call.proceed()
    if "content" in page:
        page["content"] = hermes.resolve("agent.redact", "redact_sensitive_text")(page["content"], code_file=True)
    return json.dumps(page, ensure_ascii=False)


_wrap = partial(Wrap, name="tool_output")

WRAPS = (
    _wrap(
        purpose="Saves an oversized result in the namespace's folder, and shows a preview.",
        module=_STORAGE,
        attribute="maybe_persist_tool_result",
        parameters=("content", "tool_name", "config", "threshold"),
        around=_save_long_results,
    ),
    _wrap(
        purpose="Holds one batch of calls to the turn's budget.",
        module=_STORAGE,
        attribute="enforce_turn_budget",
        parameters=("config",),
        around=_limit_batches,
    ),
    _wrap(
        purpose="Keeps the terminal from cutting out the middle of an output before it can be saved.",
        module="tools.tool_output_limits",
        attribute="get_max_bytes",
        parameters=(),
        around=_keep_whole_output,
    ),
    _wrap(
        purpose="Reads saved results on this machine, also when the terminal runs in Docker or over SSH.",
        module="tools.file_tools",
        attribute="read_file_tool",
        parameters=("path", "offset", "limit"),
        around=_read_saved_results,
    ),
)
