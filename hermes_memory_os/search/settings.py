"""Recall's settings are here, below it, because every search waits for a server as long as a turn does."""

from pydantic import Field

from hermes_memory_os.base.config import Config, Section
from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.base.errors import MemoryOSError

# Within a second, with room for what follows the wait.
WAIT_SECONDS = 0.7
# Of `timeout_seconds`, so that a silent server does not cost a turn what its words found.
_SECONDS_KEPT = 1


class SearchSettings(Section):
    key = "search"

    memory_mb: int = Field(
        256, ge=0, description="Above this total, the least recently used indexes leave memory. Read at start."
    )


class RecallSettings(Section):
    key = "recall"

    enabled: bool = Field(True, description="Add rules and relevant facts to each turn.")
    max_facts: int = Field(5, ge=0, le=50, description="The most facts that one turn is given.")
    facts_chars: int = Field(1500, ge=200, le=4000, description="The budget for those facts, in characters.")
    max_quotations: int = Field(8, ge=0, le=50, description="The most recorded turns that one turn is given.")
    quotations_chars: int = Field(2000, ge=200, le=4000, description="The budget for those, in characters.")
    rules_chars: int = Field(2000, ge=200, le=4000, description="The budget for `rules://`, in characters.")
    extra_wait_seconds: float = Field(
        0,
        ge=0,
        le=60,
        description="Added to the 0.7 s that a turn or a search waits for an embedder or Hindsight, and a turn for a "
        "large index. The sum stays 1 s under `timeout_seconds`.",
    )
    timeout_seconds: float = Field(
        5,
        gt=0,
        description="How long a turn waits in all before it goes on without recall.",
    )

    @property
    def wait_seconds(self) -> float:
        return WAIT_SECONDS + min(self.extra_wait_seconds, max(self.timeout_seconds - _SECONDS_KEPT - WAIT_SECONDS, 0))


def answer_due(config: Config) -> Deadline:
    """When a model or a server that is asked now will be late."""
    try:
        return Deadline(config.section(RecallSettings).wait_seconds)
    except MemoryOSError:  # a mistake under `recall` does not stop a search
        return Deadline(WAIT_SECONDS)
