"""The profile, kept while the memory stays as it is. In a large one, assembling it takes longer than a page may."""

import threading

from cachetools import TTLCache

from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.recall.context import profile_of
from hermes_memory_os.recall.profile import PersonalProfile
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.storage.counters import positions

_SECONDS = 60  # a fact can also end by the clock


class KeptProfiles:
    def __init__(self, _core: Core) -> None:
        self._kept: TTLCache[object, PersonalProfile] = TTLCache(16, _SECONDS)
        self._lock = threading.Lock()

    def of(self, graph: Graph) -> PersonalProfile:
        written = frozenset(graph.read_with_rooms(positions).items())
        budget = graph.core.config.section(RecallSettings).profile_chars
        state = graph.scope, graph.access.readable, graph.stays, written, budget
        with self._lock:
            profile = self._kept.get(state)
        if profile is None:
            profile = profile_of(graph)
            with self._lock:
                self._kept[state] = profile
        return profile
