"""Where a new fact goes, given the topic that a person typed."""

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.graph import catalog
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.normalise import fold
from hermes_memory_os.web.phrasing import ABOUT_YOU, NOTES, Phrasing


def topic_for(graph: Graph, say: Phrasing, typed: str) -> Uri:
    wanted = _parse(typed) if typed.strip() else NOTES
    topic = Uri(wanted.domain)
    for name in wanted.segments:
        subtopic = _subtopic(graph, say, topic, name)
        if _is_own_fact(graph, subtopic):  # anything below a fact would later be deleted with it
            break
        topic = subtopic
    return topic


def _parse(typed: str) -> Uri:
    try:
        return Uri.parse(typed.strip())
    except MemoryOSError:
        raise MemoryOSError(
            "bad_argument",
            "That cannot be a topic. Use a few words, such as Health or Family/School. Nothing was saved.",
            "这不能作为主题。请用几个字，比如“健康”或“家庭/学校”。没有保存任何内容。",
        ) from None


def _subtopic(graph: Graph, say: Phrasing, parent: Uri, name: str) -> Uri:
    """People type a topic as the pages show it: "Job search" for job-search, "About you" for user."""
    as_typed = parent.child(name)
    known = [topic.uri for topic in graph.read(catalog.census, FactFilter(topic=parent), [now()]).topics]
    known += [ours for ours in (NOTES, ABOUT_YOU) if ours.parent == parent]
    if as_typed in known:
        return as_typed
    return next((uri for uri in known if fold(say.topic(uri)) == fold(say.topic(as_typed))), as_typed)


def _is_own_fact(graph: Graph, uri: Uri) -> bool:
    entry = graph.find(uri)
    return bool(entry and entry.version and not entry.shared)
