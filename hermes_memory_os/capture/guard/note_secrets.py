"""Secrets in Hermes' ``MEMORY.md`` and ``USER.md``: the model is not shown them, and so must not write over them."""

from collections.abc import Mapping, Sequence
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.compare import support
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import make_folder
from hermes_memory_os.text.secrets import MASK, mask_secrets, secrets_in

HIDES_A_SECRET = (
    f"Nothing was changed: {MASK} stands for a password or a key that you are not shown, and this would lose it. "
    "Leave that entry as it is, and add what is new as another one. It goes when the person asks to remove it."
)
_TOLD = "told"  # the folder of empty files that say what a person has been told once


def would_lose_one(entries: Sequence[str], operation: Mapping[str, Any], typed: str) -> bool:
    """For one operation of Hermes' memory tool. `typed` is the person's latest message."""
    action, old, new = operation.get("action"), str(operation.get("old_text") or ""), notes.new_text(operation)
    if MASK in new:
        return True
    if action == "add" or not notes.letters(old):
        return False
    for entry in entries:
        if notes.letters(old) not in notes.letters(entry) or not (secrets := secrets_in(entry)):
            continue
        if action == "remove" and support.asks_to_remove([mask_secrets(entry).replace(MASK, " ")], typed):
            continue
        # A patch that takes the label away would lay the secret open.
        if not (action == "patch" and old in entry and secrets <= secrets_in(entry.replace(old, new, 1))):
            return True
    return False


def holding_one(core: Core, scope: Scope) -> list[tuple[str, str]]:
    """The entries that are masked for the model, each after its file's name."""
    namespace = core.access(scope).namespace
    entries = ((name, entry) for name in notes.FILES.values() for entry in notes.entries(core.home, namespace, name))
    return [(name, entry) for name, entry in entries if secrets_in(entry)]


def notice(core: Core, scope: Scope, language: Language) -> list[str]:
    """Once for each person or room: how to get back what Hermes alone would have recalled."""
    if lookup(core.config.hermes, "memory_os", "wraps", "note_secrets") is False:
        return []
    try:
        if not (names := ", ".join(dict.fromkeys(name for name, _ in holding_one(core, scope)))):
            return []
        (make_folder(core.home, core.access(scope).namespace, _TOLD) / "secrets-in-notes").touch(exist_ok=False)
    except (OSError, MemoryOSError):  # it has been told, or that cannot be noted and would be repeated for ever
        return []
    return [
        language.pick(
            f"A password or key in {names} is now masked for the model; the file is unchanged. "
            "`/mem search <words>` shows it to you, and `/mem add <text>` lets the model have it again.",
            f"{names} 中的密码或密钥现在对模型隐藏，文件本身未改动。"
            "可用 `/mem search <关键词>` 查看，用 `/mem add <内容>` 让模型重新记住。",
        )
    ]
