"""Exercises the graph for ``doctor``, in scopes that belong to nobody and are erased afterwards."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from hermes_memory_os import dispatch
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health, outcome
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.storage import claims
from hermes_memory_os.storage.database import EVERYONE

PROBE_FACT = "探针周四练琴 (the probe rehearses on Thursdays)"
PROBE_URI = "core://doctor/probe"


@contextmanager
def probe(core: Core) -> Iterator[Scope]:
    """A room of its own that holds `PROBE_FACT`."""
    scope = Scope.room("doctor", secrets.token_hex(8))
    namespace = core.access(scope).namespace
    try:
        _call(core, scope, "create", parent_uri="core://doctor", title="probe", content=PROBE_FACT)
        yield scope
    finally:
        core.database.write(lambda connection: claims.erase(connection, dispatch.gather("claims"), namespace), EVERYONE)


def check_store(core: Core, language: Language) -> Health:
    with probe(core) as scope:
        read_back = _call(core, scope, "read", uri=PROBE_URI)["content"] == PROBE_FACT
    where = core.database.description
    return outcome(read_back, language, Words(f"wrote and read a fact ({where})", f"写入并读回一条事实（{where}）"))


def check_search(core: Core, language: Language) -> Health:
    with probe(core) as scope:
        found = all(
            _call(core, scope, "search", query=query, evidence=False)["count"] == 1 for query in ("練琴", "rehearsing")
        )
        _call(core, scope, "delete", uri=PROBE_URI)
        gone = _call(core, scope, "search", query="练琴", evidence=False)["count"] == 0
    claim = Words(
        "found a fact in Chinese and English, and not after its delete", "用中文和英文都找到了事实，删除后不再找到"
    )
    return outcome(found and gone, language, claim)


def check_isolation(core: Core, language: Language) -> Health:
    with probe(core) as scope:
        seen = [
            dispatch.call_tool(core, "memory_graph_read", {"uri": PROBE_URI}, reader).get("content") == PROBE_FACT
            for reader in (scope, Scope.room("doctor", "other"), Scope.direct("doctor", "other"))
        ]
    claim = Words("one chat's fact stayed out of two others", "一个对话的事实没有出现在另外两个对话中")
    return outcome(seen == [True, False, False], language, claim)


def _call(core: Core, scope: Scope, tool: str, **arguments: object) -> Result:
    return dispatch.run_tool(core, f"memory_graph_{tool}", arguments, scope)
