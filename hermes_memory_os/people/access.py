"""From a scope to its namespace and rights."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.scope import OWNER, Access, Scope, job_namespace

if TYPE_CHECKING:
    from hermes_memory_os.core import Core


def access_of(core: Core, scope: Scope) -> Access:
    """Raises ``no_identity`` for a caller that has no memory. Needs no database."""
    access = _of_chat(core, scope)
    if scope.job:
        return replace(access, namespace=job_namespace(scope.job, access.namespace), job=scope.job, writes_shared=False)
    return access


def person_of(core: Core, scope: Scope) -> str:
    """The namespace of the person who speaks, also in a room; "" if nobody is known. Needs no database."""
    if scope.audience == "owner":
        return OWNER
    return f"user:{scope.account}" if scope.account else ""


def _of_chat(core: Core, scope: Scope) -> Access:
    if scope.audience == "owner":
        return Access(namespace=OWNER, author=OWNER, reads_shared=True, writes_shared=True)
    if scope.audience == "direct":
        return Access(namespace=f"user:{scope.account}", author=scope.account, reads_shared=True)
    if scope.audience == "room":
        return Access(namespace=f"room:{scope.platform}:{scope.chat}", author=scope.account)
    raise MemoryOSError(
        "no_identity",
        "Memory is not available here, because this run belongs to no known person or room. Nothing was read or "
        "changed. Go on without it.",
        "这次运行不属于任何已知的人或群，因此无法使用记忆。未读取或更改任何内容。",
    )
