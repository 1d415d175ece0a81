"""What has become of the facts that the model was shown earlier in the conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hermes_memory_os.graph import versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.recall import block


@dataclass(frozen=True)
class Corrections:
    in_context: set[str] = field(default_factory=set)  # nodes whose current text the model can see
    changed: list[Version] = field(default_factory=list)
    gone: list[tuple[block.Shown, str]] = field(default_factory=list)  # with the reason


def corrections_to(graph: Graph, shown: Sequence[block.Shown]) -> Corrections:
    """Versions that the caller cannot read count as deleted, so a forged id reveals nothing."""
    found = Corrections()
    met = graph.read_with_rooms(versions.by_id, [item.memory_id for item in shown])
    stored = graph.read_with_rooms(versions.current, list({version.node_id for version in met.values()}))
    current = {version.node_id: version for version in graph.may_recall(list(stored.values()))}
    # A purged version has no node, and is known only by its URI.
    node_at = {version.uri: version.node_id for version in met.values()}
    latest: dict[str, block.Shown] = {}  # by node
    for item in shown:
        version = met.get(item.memory_id)
        latest[version.node_id if version else node_at.get(item.uri, item.uri or str(item.memory_id))] = item
    for node_id, item in latest.items():
        now = current.get(node_id)
        if now is None or now.expired:
            if not item.withdrawn:
                found.gone.append((item, "has expired" if now else "was deleted or replaced"))
        elif item.withdrawn or item.memory_id not in met or _differ(met[item.memory_id], now):
            found.changed.append(now)
        elif item.text in (None, now.content):
            found.in_context.add(node_id)
    return found


def _differ(then: Version, now: Version) -> bool:
    return (then.content, then.valid_until) != (now.content, now.valid_until)
