"""The two ways in which Hermes opens a file without a tool call: a path in a reply, and an ``@`` in a message."""

from pathlib import Path
from typing import Any

from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.wrapping import Wrap


def _may_open(path: Path) -> bool:
    if guards.has_owners_files(scope := identity.current()):
        return True
    from hermes_memory_os.people.files import may_use

    def check() -> bool:
        return may_use(hermes.core(), scope, path, "walk" if path.is_dir() else "read")

    return attempt("checking a file", check) is True


def _attach_if_open(original: Any) -> Any:
    def validate(*arguments: Any, **keywords: Any) -> Any:
        resolved = original(*arguments, **keywords)
        return resolved if resolved and _may_open(Path(resolved)) else None

    return validate


def _expand_if_open(original: Any) -> Any:
    def ensure_allowed(path: Path, *arguments: Any, **keywords: Any) -> Any:
        if not _may_open(path):
            raise ValueError("path holds Hermes' private data, which only the owner's own chats can attach")
        return original(path, *arguments, **keywords)

    return ensure_allowed


WRAPS = (
    Wrap(
        name="attachments",
        purpose="Keeps `MEDIA:` tags and bare paths in a reply from sending Hermes' private files to others.",
        module="gateway.platforms.base",
        attribute="validate_media_delivery_path",
        parameters=("path",),
        build=_attach_if_open,
    ),
    Wrap(
        name="references",
        purpose="Keeps others' `@file:` and `@folder:` references out of Hermes' private files.",
        module="agent.context_references",
        attribute="_ensure_reference_path_allowed",
        parameters=("path",),
        build=_expand_if_open,
    ),
)
