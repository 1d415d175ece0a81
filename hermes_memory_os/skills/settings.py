from collections.abc import Mapping
from typing import Literal

from pydantic import Field, ValidationError

from hermes_memory_os.base.config import Config, Section
from hermes_memory_os.base.language import untranslated
from hermes_memory_os.base.profile import bad_config, lookup

# The hermes-patches overlay kept its keys under this one, at the top of config.yaml.
_OVERLAY = "skill_routing"


class SkillSettings(Section):
    key = "skills"

    enabled: bool = Field(
        default=True, description="Choose skills for each turn. Off, Hermes lists them all as it does alone."
    )
    compact_above: int = Field(
        default=30, ge=0, description="With more skills than this, the system prompt lists only their names."
    )
    suggestions: int = Field(default=5, ge=1, le=50, description="The most skills that one message is told of.")
    mandatory_chars: int = Field(
        default=100_000, ge=1000, description="A longer mandatory skill counts as not loadable."
    )
    learn: bool = Field(default=True, description="Learn from the requests after which a skill was opened.")


class RerankerSettings(Section):
    key = "skill_reranker"

    enabled: bool = Field(
        default=False, description="Ask a model to choose among the candidates, in one more call per turn."
    )
    privacy_mode: Literal["sanitized", "raw_opt_in"] = Field(
        default="sanitized",
        description="`sanitized` sends up to 40 of the message's words in alphabetical order, without numbers, "
        "addresses or secrets. `raw_opt_in` adds its first 240 characters, with secrets masked.",
    )
    min_confidence: float = Field(default=0.65, ge=0, le=1, description="A less confident answer is ignored.")
    max_candidates: int = Field(default=12, ge=1, le=50, description="How many candidates the model is shown.")
    timeout_seconds: float = Field(default=3, gt=0, le=60, description="How long a turn waits for the answer.")
    allow_network: bool = Field(default=True, description="`false` prevents the call, as in hermes-patches.")
    include_examples: bool = Field(default=False, description="Also send each candidate's example requests.")
    provider: str = Field(
        default="", description="As Hermes names it. With `model` also empty, the main model answers."
    )
    model: str = Field(default="", description="The model to ask.")
    base_url: str = Field(default="", description="An endpoint in place of a provider. It may hold `${VAR}`.")
    api_key: str = Field(default="", repr=False, description="The key for that endpoint. It may hold `${VAR}`.")


class GateSettings(Section):
    key = "gates"

    skill_evaluation: bool = Field(
        default=False, description="Refuse acting tools until one of the turn's skills is open."
    )
    reminder_every: int = Field(
        default=0, ge=0, description="Hold every Nth acting call once, with a reminder of skills and rules. 0 is never."
    )
    fact_verification: bool = Field(
        default=False, description="Refuse a listed action until the facts that it names were looked up in this turn."
    )
    fact_tools: list[str] = Field(default=["*send*"], description="The tools that it covers. `*` stands for any text.")


def is_enabled(config: Config) -> bool:
    """Read without validation, so that a mistake in another key turns no mandatory skill off."""
    given = (
        lookup(config.hermes, "memory_os", SkillSettings.key, "enabled"),
        lookup(config.hermes, _OVERLAY, "enabled"),
    )
    return next((str(value).lower() not in ("false", "no", "off", "0") for value in given if value is not None), True)


def reranker_settings(config: Config) -> RerankerSettings:
    """The overlay's ``skill_routing.semantic_reranker``, with each key that is set in our own section on top."""
    ours = config.section(RerankerSettings)
    if not isinstance(old := lookup(config.hermes, _OVERLAY, "semantic_reranker"), Mapping):
        return ours
    known = {key: value for key, value in old.items() if key in RerankerSettings.model_fields and value is not None}
    try:
        return RerankerSettings.model_validate(known | ours.model_dump(exclude_unset=True))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{_OVERLAY}.semantic_reranker.{problem['loc'][0]}: {problem['msg']}"
        raise bad_config(config.home / "config.yaml", untranslated(cause)) from None
