"""Notices when Hermes runs without hermes-memory-os, as it does after an update that rebuilds its venv.

``hermes-memory-os setup`` copies this file into the profile's ``plugins`` folder, so it imports nothing of the package.
While the package is loaded it does nothing.
"""

import asyncio
import json
import logging
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_LOCAL = {"cli", "tui", "desktop", "acp"}
_REFUSAL = (
    "[memory-os] This bot's memory plugin is not loaded, so it cannot keep people's conversations apart. "
    "It will answer again once its owner has repaired that.\n"
    "机器人的记忆插件没有加载，无法隔离各人的对话。所有者修复后即可恢复。"
)

log = logging.getLogger("hermes_memory_os.watch")
_told: set[str] = set()
_owners_tasks: set[str] = set()
_sending: set[asyncio.Task[Any]] = set()


def register(ctx: Any) -> None:
    ctx.register_hook("pre_gateway_dispatch", _admit)
    ctx.register_hook("pre_llm_call", _begin_turn)
    ctx.register_hook("pre_tool_call", _check_tool)
    ctx.register_hook("transform_llm_output", _tell_owner)


def _is_lost() -> bool:
    """Asked on each turn, because Hermes loads this plugin before the package."""
    if getattr(sys.modules.get("hermes_memory_os.hermes_plugin"), "registered", False):
        return False
    config = _config()
    enabled, disabled = (_at(config, "plugins", key) or () for key in ("enabled", "disabled"))
    return "memory-os" in enabled and "memory-os" not in disabled


def _admit(event: Any, gateway: Any, **_: Any) -> dict[str, str] | None:
    if not _is_lost():
        return None
    source = event.source
    if _is_owner(source.platform.value, source.user_id) and (source.chat_type == "dm" or not _is_team()):
        return None
    try:
        if not gateway._is_user_authorized(source):
            return None  # Hermes turns them away itself
        topic = {"thread_id": source.thread_id} if source.thread_id else None
        reply = gateway.adapters[source.platform].send(source.chat_id, _REFUSAL, metadata=topic)
        _sending.add(task := asyncio.get_running_loop().create_task(reply))
        task.add_done_callback(_sending.discard)
    except (AttributeError, KeyError, TypeError, RuntimeError):
        log.exception("A refusal could not be sent")
    log.warning(_notice())
    return {"action": "skip", "reason": "hermes-memory-os is not loaded"}


def _begin_turn(task_id: str = "", platform: str = "", sender_id: str = "", **_: Any) -> None:
    if _is_lost() and (platform in _LOCAL or _is_owner(platform, sender_id)):
        _owners_tasks.add(task_id)


def _check_tool(task_id: str = "", **_: Any) -> dict[str, str] | None:
    """Cron jobs and the API server never pass `_admit`, and Hermes does not say whose they are."""
    if _is_lost() and task_id not in _owners_tasks and _is_team():
        return {"action": "block", "message": _REFUSAL}
    return None


def _tell_owner(response_text: str = "", session_id: str = "", platform: str = "", **_: Any) -> str | None:
    owner_reads = platform in _LOCAL or any(account.startswith(f"{platform}:") for account in _accounts())
    if not _is_lost() or session_id in _told or not owner_reads:
        return None
    _told.add(session_id)
    return f"{response_text}\n\n{_notice()}"


def _notice() -> str:
    install = ["install", _read(Path(__file__).with_name("source.json")).get("source", "hermes-memory-os")]
    if not find_spec("pip") and (uv := shutil.which("uv")):
        commands = [[uv, "pip", *install, "--python", sys.executable]]
    else:
        commands = [] if find_spec("pip") else [[sys.executable, "-m", "ensurepip"]]
        commands.append([sys.executable, "-m", "pip", *install])
    repair = " && ".join(map(subprocess.list2cmdline if sys.platform == "win32" else shlex.join, commands))
    return (
        "[memory-os] Hermes is running without hermes-memory-os, so memory and the gate are off, and other people's "
        "messages are refused. Your memories are safe. Run this, and then restart Hermes:\n"
        "Hermes 没有加载 hermes-memory-os：记忆和工具调用检查已停止，其他人的消息会被拒绝。记忆数据完好。"
        f"请运行以下命令，然后重启 Hermes：\n`{repair}`"
    )


def _is_owner(platform: str, user_id: object) -> bool:
    return bool(_at(_accounts(), f"{platform}:{user_id}", "namespace") == "owner")


def _is_team() -> bool:
    others = any(_at(account, "namespace") != "owner" for account in _accounts().values())
    return others or _at(_config(), "memory_os", "people", "mode") == "team"


def _accounts() -> Mapping[str, Any]:
    home = Path(_call("hermes_constants", "get_hermes_home"))
    accounts = _read(home / "memory-os" / "people.json").get("accounts")
    return accounts if isinstance(accounts, dict) else {}


def _config() -> Any:
    return _call("hermes_cli.config", "load_config")


def _call(module: str, function: str) -> Any:
    """The names stay apart, because Hermes after 0.19 refuses a plugin whose source spells out a moved internal."""
    return getattr(import_module(module), function)()


def _read(path: Path) -> Mapping[str, Any]:
    """Without the list of accounts nobody is the owner, which is the safe side."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
