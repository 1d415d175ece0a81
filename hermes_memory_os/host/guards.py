"""The wraps that keep people apart. What one of them cannot guard is withheld from everyone but the owner."""

from hermes_memory_os.errors import DOCTOR, MemoryOSError
from hermes_memory_os.host import hermes, wrapping
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.scope import Scope


def is_up(name: str) -> bool:
    """A wrap that is turned off counts as broken: no setting opens one person's data to another."""
    return all(
        wrapping.status(wrap).state in ("active", "not needed") for wrap in wrapping.table() if wrap.name == name
    )


def has_owners_files(scope: Scope) -> bool:
    """False if that cannot be told."""
    if scope.audience == "owner":
        return True
    from hermes_memory_os.people import access

    return attempt("identity", lambda: access.has_owners_files(hermes.core(), scope)) is True


def withheld(what: tuple[str, str], wrap: str) -> MemoryOSError:
    """`what` is in English and Chinese."""
    return MemoryOSError(
        "withheld",
        f"Only the owner can use {what[0]} for now, because the part that keeps it private (wrap `{wrap}`) is not "
        f"working. Nothing was read or changed. The owner can run `{DOCTOR}`.",
        f"目前只有所有者可以使用{what[1]}，因为保护其隐私的部分（`{wrap}`）没有生效。"
        f"未读取或更改任何内容。所有者可以运行 `{DOCTOR}`。",
    )
