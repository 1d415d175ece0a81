from pydantic import ConfigDict, Field

from hermes_memory_os.base.config import Section
from hermes_memory_os.search.settings import ServerWait


class _WhatATurnGets(Section):
    enabled: bool = Field(True, description="Add rules and relevant facts to each turn.")
    max_facts: int = Field(8, ge=0, le=50, description="The most facts that one turn is given.")
    facts_chars: int = Field(1500, ge=200, le=4000, description="The budget for those facts, in characters.")
    max_quotations: int = Field(4, ge=0, le=50, description="The most recorded turns that one turn is given.")
    quotations_chars: int = Field(2000, ge=200, le=4000, description="The budget for those, in characters.")
    profile_chars: int = Field(2000, ge=0, le=4000, description="The budget for the profile. 0 means none.")
    agenda_chars: int = Field(
        600,
        ge=0,
        le=2000,
        description="The budget for a first turn's agenda. Days that are asked about get twice that.",
    )
    rules_chars: int = Field(2000, ge=200, le=4000, description="The budget for `rules://`, in characters.")


# In this order of bases, the reference lists the keys of the wait last.
class RecallSettings(ServerWait, _WhatATurnGets):
    model_config = ConfigDict(extra="forbid")
