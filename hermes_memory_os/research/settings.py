from pydantic import Field

from hermes_memory_os.base.config import Section


class ResearchSettings(Section):
    key = "research"

    reviewer_model: str = Field(
        "", description="The model that judges claims under `review`. Empty means that nothing is reviewed."
    )
    reviewer_provider: str = Field(
        "", description="The reviewer's provider, as Hermes names it. Empty means that of the main model."
    )
    retention_days: int = Field(
        0, ge=0, le=36500, description="Delete saved runs after this many days. 0 keeps them, as quotations cite them."
    )
