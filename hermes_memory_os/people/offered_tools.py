"""Which tools are not worth offering to a caller. This protects nothing: each call is still checked."""

from collections.abc import Iterable
from dataclasses import replace

from hermes_memory_os.accounts.access import namespace_of
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.dispatch import all_tools
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.people import roles

_NEED_A_MEMORY = ("memory_graph", "deep_research")  # toolsets; research saves its pages in the caller's folder


def never_usable(core: Core, scope: Scope, tools: Iterable[str], *, speaks_alone: bool) -> set[str]:
    """Those that are refused whatever their arguments. The answer changes only when the caller's rights do.

    Where several people share a conversation, their roles may differ, and its tools must not change with the speaker.
    """
    if not speaks_alone:
        return set()
    if scope.run == "review":  # it repeats the turn's request, and counts on the provider's cache of that
        scope = replace(scope, run="turn")
    names, ours = set(tools), all_tools()
    refused = set()
    if not namespace_of(core, scope):
        refused = {name for name in names & ours.keys() if ours[name].toolset in _NEED_A_MEMORY}
    # This may be the owner on a new platform, who learns how to link the account when one of Hermes' tools is refused.
    if roles.how_to_link(core, scope):
        names &= ours.keys()
    return refused | {name for name in names if roles.check(core, scope, ToolCall(name, {}))}
