"""``/handoff`` takes a whole conversation from the machine to a platform's home channel, whoever reads that."""

import asyncio
from typing import Any, NoReturn

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping.wrap import Call, Guard, Refusal, Wrap, as_text


async def _to_own_chats_only(call: Call) -> Any:
    if (chat := _home_channel(call)) and not await asyncio.to_thread(_is_the_owners, chat):
        link = Command("people link")
        reason = hermes.language().pick(
            f"{chat} is not known to be read only by you, and this conversation is private. Nothing was sent. If it is "
            f"your direct chat, link it with `{link}` and write there once. To take your conversations and memory to a "
            "group, list it under `memory_os.people.own_rooms`.",
            f"无法确认 {chat} 只有你能看到，而这个对话是私密的。未发送任何内容。如果那是你的私聊，请用 `{link}` 关联，"
            "并在那里发一条消息。要把你的对话和记忆带到群里，请把它加入 `memory_os.people.own_rooms`。",
        )
        raise Refusal(RuntimeError(reason))
    return await call.proceed_async()


def _home_channel(call: Call) -> str:
    """As ``<platform>:<id>``; "" if there is none, which Hermes reports itself."""
    gateway, platform = call.receiver, call["row"]["handoff_platform"].strip().lower()
    config = gateway.config
    if profile := call.given.get("profile_name"):  # since Hermes 0.20
        config, _ = gateway._handoff_resolve_scope(profile)
    home = config.get_home_channel(hermes.resolve("gateway.config", "Platform")(platform))
    return f"{platform}:{home.chat_id}" if home and home.chat_id else ""


def _is_the_owners(chat: str) -> bool:
    core = hermes.core()
    from hermes_memory_os.host.platforms.destinations import grown
    from hermes_memory_os.people.chats import is_own_chat

    return is_own_chat(core, Scope.owner(), chat, grown=grown([chat]))


def _fail(reason: MemoryOSError) -> NoReturn:
    """Hermes shows the text at the machine, where the conversation goes on."""
    raise RuntimeError(as_text(reason))


WRAPS = (
    Wrap(
        name="handoff",
        purpose="Lets `/handoff` take a conversation only to the owner's own chats.",
        module="gateway.run",
        attribute="GatewayRunner._process_handoff",
        parameters=("row",),
        around=_to_own_chats_only,
        guard=Guard(lambda _: False, withhold=_fail),
    ),
)
