from __future__ import annotations

from typing import TYPE_CHECKING

from hermes_memory_os.extension import ChatCommand
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.language import Language
from hermes_memory_os.scope import Scope
from hermes_memory_os.text.quoting import for_chat

if TYPE_CHECKING:
    from hermes_memory_os.core import Core


@hookimpl
def chat_commands() -> list[ChatCommand]:
    return [ChatCommand("whoami", "", ("whose memory this chat uses", "这个对话使用谁的记忆"), _whoami)]


def _whoami(core: Core, scope: Scope, _text: str, language: Language) -> str:
    access = core.access(scope)
    who = for_chat(access.author or "?")
    writes, reads = for_chat(access.namespace), ", ".join(map(for_chat, access.readable))
    return language.pick(
        f"You are {who}. This chat saves to {writes} and recalls from {reads}.",
        f"你是 {who}。这个对话保存到 {writes}，从 {reads} 回忆。",
    )
