"""How much memory the indexes may take, and how long a search waits for an embedder or Hindsight."""

from pydantic import ConfigDict, Field

from hermes_memory_os.base.config import Config, Section
from hermes_memory_os.base.deadlines import Deadline
from hermes_memory_os.base.errors import MemoryOSError

# Within a second, with room for what follows the wait.
WAIT_SECONDS = 0.7
# The wait ends this long before `timeout_seconds`, so that a turn still gets what was found without the server.
_SECONDS_KEPT = 1


class SearchSettings(Section):
    key = "search"

    memory_mb: int = Field(
        256, ge=0, description="Above this total, the least recently used indexes leave memory. Read at start."
    )


class ServerWait(Section):
    """The keys under ``recall`` that every search obeys. `RecallSettings` adds the others, and checks them all."""

    model_config = ConfigDict(extra="ignore")
    key = "recall"

    extra_wait_seconds: float = Field(
        0,
        ge=0,
        le=60,
        description="Added to the 0.7 s that a turn or a search waits for an embedder or Hindsight, and a turn for a "
        "large index. The sum stays 1 s under `timeout_seconds`.",
    )
    timeout_seconds: float = Field(
        5, gt=0, description="How long a turn waits in all before it goes on without recall."
    )

    @property
    def wait_seconds(self) -> float:
        return WAIT_SECONDS + min(self.extra_wait_seconds, max(self.timeout_seconds - _SECONDS_KEPT - WAIT_SECONDS, 0))


def answer_due(config: Config) -> Deadline:
    """When a model or a server that is asked now will be late."""
    try:
        return Deadline(config.section(ServerWait).wait_seconds)
    except MemoryOSError:  # a mistake under `recall` does not stop a search
        return Deadline(WAIT_SECONDS)
