from typing import Literal

from pydantic import Field, field_validator

from hermes_memory_os.base.config import Section

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class EmbeddingSettings(Section):
    key = "embeddings"

    provider: str = Field(
        "off",
        description="`off`, `local` (an ONNX model; needs the extra `semantic`), `openai` (any compatible endpoint), "
        "or a name that another package supplies.",
    )
    model: str = Field(
        "",
        description=f"For `local`, a Hugging Face name or a folder; empty means `{DEFAULT_MODEL}`. "
        "For `openai`, the model's name.",
    )
    pooling: Literal["auto", "mean", "cls", "lasttoken", "max", "weightedmean"] = Field(
        "auto",
        description="For `local`: how the tokens' states become one vector. `auto` follows the model's files.",
    )
    url: str = Field("", description="For `openai`: the base URL, such as `http://127.0.0.1:11434/v1`.")
    api_key: str = Field("", description="For `openai`: the key, best given as `${VAR}`.")
    query_prefix: str = Field("", description="Put before each query, for a model that expects it (`query: `).")
    passage_prefix: str = Field("", description="Put before each stored text, for a model that expects it.")

    @field_validator("provider", mode="before")
    @classmethod
    def _as_written(cls, value: object) -> object:
        """YAML reads a bare `off` as false."""
        if value is False or value == "":
            return "off"
        return value.strip().lower() if isinstance(value, str) else value
