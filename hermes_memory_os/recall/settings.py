from pydantic import Field

from hermes_memory_os.config import Section


class RecallSettings(Section):
    key = "recall"

    enabled: bool = Field(True, description="Add rules and relevant facts to each turn.")
    max_facts: int = Field(5, ge=0, le=50, description="The most facts that one turn is given.")
    facts_chars: int = Field(1500, ge=200, le=4000, description="The budget for those facts, in characters.")
    max_quotations: int = Field(8, ge=0, le=50, description="The most recorded turns that one turn is given.")
    quotations_chars: int = Field(2000, ge=200, le=4000, description="The budget for those, in characters.")
    rules_chars: int = Field(2000, ge=200, le=4000, description="The budget for `rules://`, in characters.")
    extra_wait_seconds: float = Field(
        0, ge=0, le=60, description="Added to the 0.7 s that a turn waits for an embedder, Hindsight or a large index."
    )
    timeout_seconds: float = Field(
        5,
        gt=0,
        description="How long a turn waits in all before it goes on without recall.",
    )
