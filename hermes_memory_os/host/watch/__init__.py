"""Notices when Hermes runs without hermes-memory-os in a profile that enables it. It then tells the owner, and refuses
everyone else, who would share the owner's memory.

``setup`` copies this folder into the profile's ``plugins`` folder, so it imports nothing else of the package.
While the plugin is running it does nothing.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from . import faults, profile

_LOCAL = {"cli", "tui", "desktop", "acp"}
_REFUSAL = (
    "[memory-os] This bot's memory plugin is not loaded, so it cannot keep people's conversations apart. "
    "It will answer again once its owner has repaired that. Hermes tells the owner how, in its terminal.\n"
    "机器人的记忆插件没有加载，无法隔离各人的对话。所有者修复后即可恢复，修复方法见 Hermes 终端中的提示。"
)

log = logging.getLogger("hermes_memory_os.watch")
_told: set[str] = set()
_owners_tasks: set[str] = set()
_sending: set[Any] = set()  # the loop holds a task only weakly


def register(ctx: Any) -> None:
    if faults.is_isolated():
        ctx.register_hook("pre_gateway_dispatch", _disarm)
        ctx.register_hook("post_gateway_admission", _answer)
    else:
        ctx.register_hook("pre_gateway_dispatch", _admit)
    ctx.register_hook("pre_llm_call", _begin_turn)
    ctx.register_hook("pre_tool_call", _check_tool)
    ctx.register_hook("transform_llm_output", _tell_owner)
    ctx.register_hook("post_llm_call", _note_told)


def stand_in(ctx: Any) -> None:
    """For the plugin's own ``register()``, in a profile that has no copy of the watch yet.

    When a load fails or runs out of time, Hermes drops what was registered under that plugin's name. So these hooks
    go under the name of the watch.
    """
    try:
        if not profile.has_watch():
            register(type(ctx)(replace(ctx.manifest, name=profile.WATCH, key=profile.WATCH), ctx._manager))
    except (ImportError, AttributeError, TypeError) as error:  # the plugin itself must still load
        log.info("The watch cannot stand in before the first run: %r", error)


def _refuses(platform: str, user_id: object, chat_type: str) -> bool:
    if not (fault := faults.find()):
        return False
    if profile.is_owner(platform, user_id) and chat_type == "dm":
        return False
    log.warning(fault.notice())
    return True


def _admit(event: Any, gateway: Any, **_: Any) -> dict[str, str] | None:
    source = event.source
    if not _refuses(source.platform.value, source.user_id, source.chat_type):
        return None
    try:
        # The second of these is needed until Hermes 0.19.
        is_authorised = getattr(gateway, "_is_user_authorized_for_source", None) or gateway._is_user_authorized
        if not is_authorised(source):
            return None  # Hermes turns them away itself
        _send_refusal(gateway, source)
    except Exception:  # Hermes would let the message in
        log.exception("A refusal could not be sent")
    return {"action": "skip", "reason": "hermes-memory-os is not loaded"}


def _send_refusal(gateway: Any, source: Any) -> None:
    """Through the bot that was written to, since one gateway may serve several profiles."""
    import asyncio

    # `_adapter_for_source` is needed until Hermes 0.19, and `adapters` until Hermes 0.17.
    bot_for = getattr(gateway, "_delivery_adapter_for", None) or getattr(gateway, "_adapter_for_source", None)
    bot = bot_for(source) if bot_for else gateway.adapters[source.platform]
    topic = {"thread_id": source.thread_id} if source.thread_id else None
    _sending.add(task := asyncio.create_task(bot.send(source.chat_id, _REFUSAL, metadata=topic)))
    task.add_done_callback(_sending.discard)


def _disarm(event: Any, **_: Any) -> dict[str, str] | None:
    """From another process no bot can be reached here, and `_answer` sees no commands. So the text becomes plain."""
    source = event.source
    refused = _refuses(source.platform, source.user_id, source.chat_type)
    return {"action": "rewrite", "text": _REFUSAL} if refused else None


def _answer(source: Mapping[str, Any], **_: Any) -> dict[str, str] | None:
    refused = _refuses(source["platform"], source.get("user_id"), source.get("chat_type", ""))
    return {"action": "handled", "reply": _REFUSAL} if refused else None


def _begin_turn(task_id: str = "", platform: str = "", sender_id: str = "", **_: Any) -> None:
    if faults.find() and (platform in _LOCAL or profile.is_owner(platform, sender_id)):
        _owners_tasks.add(task_id)


def _check_tool(task_id: str = "", **_: Any) -> dict[str, str] | None:
    """Cron jobs and the API server never pass `_admit`, and Hermes does not say whose they are."""
    if task_id not in _owners_tasks and faults.find() and profile.is_team():
        return {"action": "block", "message": _REFUSAL}
    return None


def _tell_owner(response_text: str = "", session_id: str = "", platform: str = "", **_: Any) -> str | None:
    if session_id in _told or not (fault := faults.find()):
        return None
    owner_reads = platform in _LOCAL or any(account.startswith(f"{platform}:") for account in profile.accounts())
    return f"{response_text}\n\n{fault.notice()}" if owner_reads else None


def _note_told(assistant_response: str = "", session_id: str = "", **_: Any) -> None:
    """Hermes takes only one plugin's change to a reply, and that may have been another's."""
    if (fault := faults.find()) and fault.notice() in (assistant_response or ""):
        _told.add(session_id)
