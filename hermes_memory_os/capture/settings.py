from typing import Literal

from pydantic import Field, field_validator

from hermes_memory_os.base.config import Section

Mode = Literal["off", "shadow", "limited_auto"]


class CaptureSettings(Section):
    key = "capture"

    mode: Mode = Field(
        "limited_auto",
        description="`limited_auto` saves requests to remember, corrections and what is learned in the background. "
        "`shadow` only logs what it would do. `off` does neither. The model's tools work in all three.",
    )
    outside_tools: list[str] = Field(
        ["web_*", "browser_*", "mcp_*", "connectors__*", "deep_research*", "x_search"],
        description="The tools whose results mark a conversation as having read outside content. `*` matches any text.",
    )
    outside_commands: list[str] = Field(
        ["curl", "wget", "lynx", "w3m", "Invoke-WebRequest", "urlopen", "requests.get", "httpx.get"],
        description="The words that do the same in a `terminal` command or in `execute_code`.",
    )
    model_extraction: bool = Field(
        True, description="After a conversation, have a model read it in the background, and save what lasts."
    )
    provider: str = Field("", description="The provider for that, as Hermes names it. Empty means the conversation's.")
    model: str = Field("", description="The model for that. Empty means the conversation's.")
    daily_tokens: int = Field(
        100_000, ge=0, description="The most tokens that it may use in a day, for all people together."
    )
    idle_minutes: float = Field(10, gt=0, le=1440, description="After this long a silence, a conversation is read.")
    log_days: int = Field(30, ge=1, le=3650, description="How long the shadow log keeps an entry.")

    @field_validator("mode", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: object) -> object:
        """YAML reads a bare ``off`` as false."""
        if value is False:
            return "off"
        return value.strip().lower().replace("-", "_") if isinstance(value, str) else value

    @field_validator("outside_tools", "outside_commands", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return value.replace(",", " ").replace("，", " ").split() if isinstance(value, str) else value


class LimitSettings(Section):
    key = "limits"

    writes_per_minute: int = Field(
        300,
        ge=0,
        description="The most changes that the model may make to one namespace in a minute. 0 means no limit.",
    )
