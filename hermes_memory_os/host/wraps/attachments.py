"""The two ways in which Hermes opens a file without a tool call: a path in a reply, and an ``@`` in a message."""

from pathlib import Path
from typing import Any

from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.wrapping.wrap import Call, Refusal, Wrap


def _may_open(path: Path) -> bool:
    if guards.has_owners_files(scope := identity.current()):
        return True
    from hermes_memory_os.people.files import may_use

    return may_use(hermes.core(), scope, path, "walk" if path.is_dir() else "read")


def _attach_if_open(call: Call) -> Any:
    resolved = call.proceed()
    return resolved if resolved and _may_open(Path(resolved)) else None


def _expand_if_open(call: Call) -> Any:
    if not _may_open(call["path"]):
        reason = hermes.language().pick(
            "path holds private data, which only the owner's own chats can attach",
            "该路径含有私密数据，只有所有者自己的聊天才能附加",
        )
        raise Refusal(ValueError(reason))
    return call.proceed()


WRAPS = (
    Wrap(
        name="attachments",
        purpose="Keeps `MEDIA:` tags and bare paths in a reply from sending Hermes' private files to others.",
        module="gateway.platforms.base",
        attribute="validate_media_delivery_path",
        parameters=("path",),
        around=_attach_if_open,
        guard=guards.guard(withhold=lambda _: None),
    ),
    Wrap(
        name="references",
        purpose="Keeps others' `@file:` and `@folder:` references out of Hermes' private files.",
        module="agent.context_references",
        attribute="_ensure_reference_path_allowed",
        parameters=("path",),
        around=_expand_if_open,
        guard=guards.guard(),
    ),
)
