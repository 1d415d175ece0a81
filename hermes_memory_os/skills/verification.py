"""Fact verification: what an action is about to state must have been looked up in the same turn."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph import searching, secret_names
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.preflight.plain_text import plain
from hermes_memory_os.recall.relevance import Floor, Topic
from hermes_memory_os.search.query import Query
from hermes_memory_os.search.ranking import MAX_QUERY_CHARS
from hermes_memory_os.skills.progress import TurnProgress
from hermes_memory_os.text.normalise import fold

RULE = "fact_verification"
_ROUTING_ARGUMENTS = frozenset({"action", "target", "platform", "chat_id", "thread_id", "path", "workdir", "deliver"})
_VALUE = lazy_regex(
    r"(?P<link>https?://[!-~]*[\w/])|(?P<address>(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<number>\d+(?:[-/.:,]\d+)*)",
    re.ASCII,
)
_THOUSANDS = lazy_regex(r"(?<=\d),(?=\d{3}(?!\d))")
_LIST_NUMBER = lazy_regex(r"^\s*\d+[.)、]\s|MEDIA:\S+", re.MULTILINE)
_CHINESE_DATE = lazy_regex(r"(?<=\d)[年月](?=\d)")
_SHARE_OF_BEST = 0.7
_MAX_NAMED = 5
_MAX_CHARS = 50_000


def check(core: Core, scope: Scope, turn: TurnProgress, call: ToolCall) -> Verdict | None:
    text = "\n".join(_texts_in(call.arguments))[:_MAX_CHARS]
    found = "\n".join(turn.looked_up)
    values = unverified_values(text, f"{turn.message}\n{found}")
    try:
        facts = [uri for uri in _saved_facts_in(core, scope, text) if f'"{uri}"' not in found]
    except MemoryOSError as error:
        if not values:  # an outage of the database stops no tool
            return Verdict.of_rule("warn", RULE, call.name, f"Saved facts could not be compared with it. {error}")
        facts = []
    advice = []
    if facts:
        advice.append(f"It is about saved facts that you have not read in this turn: {', '.join(facts)}.")
    if values:
        advice.append("Neither the user's message nor a result of this turn holds these values.")
    if not advice:
        return None
    advice.append(
        "Look them up (memory_graph_read, memory_graph_search, a file, the web) or ask the user, correct or leave "
        "out what differs, and try again."
    )
    return Verdict.of_rule("block", RULE, ", ".join(values[:_MAX_NAMED] or facts), " ".join(advice))


def unverified_values(text: str, sources: str) -> list[str]:
    """The links, addresses, dates, times and numbers in `text` that `sources` lack. A lone digit is no fact."""
    known: set[tuple[str, ...]] = set()
    for _, parts in _values(sources):
        # `2026-03-05` vouches for `3-5` and for `5`.
        length = min(len(parts), 8)
        known.update(parts[start:end] for start in range(length) for end in range(start + 1, length + 1))
        known.add(parts)
    stated = _values(_LIST_NUMBER.sub("", text))
    return list(dict.fromkeys(written for written, parts in stated if parts not in known and len(written) > 1))


def _values(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each value as it is written, and in a form that is the same however it is written."""
    for found in _VALUE.finditer(_CHINESE_DATE.sub("-", plain(text))):
        if found.lastgroup == "number":
            yield found[0], _parts(_THOUSANDS.sub("", found[0]))
        else:
            value = re.split(r"[\"'<>\\]", found[0])[0]
            yield value, (value.lower().rstrip("/"),)


def _parts(number: str) -> tuple[str, ...]:
    """A date or a time has several. A decimal has one, or `1.05` would equal `1.5` and `12.50` vouch for `50`."""
    if re.fullmatch(r"\d+\.\d+", number):
        return (number.strip("0").removesuffix("."),)
    return tuple(part.lstrip("0") for part in re.split(r"\D", re.sub(r"\.0+$", "", number)))


def _saved_facts_in(core: Core, scope: Scope, text: str) -> list[str]:
    if scope.audience == "nobody":
        return []
    hits, found = searching.search(core, core.access(scope).readable, Query.parse(text), _MAX_NAMED)
    floor = Floor(Topic.of(fold(text[:MAX_QUERY_CHARS])), found)
    uris = [
        hit.version.uri
        for hit in hits
        if hit.score >= _SHARE_OF_BEST * hits[0].score
        and not hit.version.expired
        and not hit.version.uri.startswith("rules://")
        and floor.relevance(hit.match) >= 1
    ]
    return secret_names.masked_uris(Graph(core, scope), uris)  # as a tool's result has them


def _texts_in(arguments: Mapping[str, Any]) -> Iterator[str]:
    waiting = [value for key, value in reversed(list(arguments.items())) if key not in _ROUTING_ARGUMENTS]
    while waiting:
        value = waiting.pop()
        if isinstance(value, Mapping | list):
            waiting += value.values() if isinstance(value, Mapping) else value
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            yield str(value)
