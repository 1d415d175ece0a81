from pydantic import Field

from hermes_memory_os.base.config import Section


class EvidenceSettings(Section):
    key = "evidence"

    enabled: bool = Field(True, description="Record what is said in each turn. What is already recorded stays.")
    retention_days: int = Field(
        0, ge=0, le=36500, description="Delete recorded turns after this many days. 0 keeps them."
    )
