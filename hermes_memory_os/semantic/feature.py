from hermes_memory_os.base.config import Section
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import bad_config
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.search.embedder import Embedder
from hermes_memory_os.semantic.endpoint import EndpointEmbedder
from hermes_memory_os.semantic.local import LocalEmbedder
from hermes_memory_os.semantic.settings import DEFAULT_MODEL, EmbeddingSettings


@hookimpl
def settings() -> list[type[Section]]:
    return [EmbeddingSettings]


@hookimpl
def embedder(core: Core, provider: str) -> Embedder | None:
    config = core.config
    chosen = config.section(EmbeddingSettings)
    if provider == "local":
        return LocalEmbedder(chosen.model.strip() or DEFAULT_MODEL, core.home, chosen.pooling)
    if provider != "openai":
        return None
    if not chosen.model.strip():
        cause = Words(
            "memory_os.embeddings.model must name the endpoint's model",
            "memory_os.embeddings.model 应填写该服务的模型名",
        )
        raise bad_config(core.home / "config.yaml", cause)
    url, key = (config.expand(f"memory_os.embeddings.{name}", getattr(chosen, name)) for name in ("url", "api_key"))
    return EndpointEmbedder(url, chosen.model.strip(), key)
