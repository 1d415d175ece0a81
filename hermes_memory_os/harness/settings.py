from pydantic import Field

from hermes_memory_os.base.config import Section


class OutputSettings(Section):
    key = "tool_output"

    result_chars: int = Field(50_000, ge=1000, description="A longer tool result is saved to a file and previewed.")
    preview_chars: int = Field(2000, ge=0, description="How much of a saved result the model is shown.")
    turn_chars: int = Field(
        200_000, ge=1000, description="Once a turn's results add up to this, further ones are saved and previewed too."
    )
    keep_days: float = Field(7, gt=0, description="Saved results are deleted after this many days.")
    keep_mb: float = Field(500, gt=0, description="Above this total for one namespace, its oldest results are deleted.")


class GoalSettings(Section):
    key = "goals"

    token_budget: int = Field(
        0, ge=0, description="The tokens that a `/goal` may use unless it has a `--budget` of its own. 0 is no limit."
    )
    wrap_up_percent: int = Field(
        90, ge=1, le=100, description="From this share of the budget, the model is asked to wrap up."
    )
    idle_turns: int = Field(
        3, ge=0, description="Pause after this many automatic turns in a row without a tool call. 0 is never."
    )
