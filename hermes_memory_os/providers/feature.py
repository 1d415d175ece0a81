from functools import partial

from hermes_memory_os.base.language import Language
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check, Health
from hermes_memory_os.providers.catalog import read_catalog
from hermes_memory_os.providers.headers import Headers


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [Check("providers", partial(_providers, core))]


def _providers(core: Core, language: Language) -> Health:
    """Builds each provider's headers as a call would. Calling costs money, and is left to ``providers check``."""
    providers = read_catalog(core.home).providers
    if not providers:
        return Health("off", language.pick("no custom provider is configured", "没有配置自定义提供方"))
    if problems := [problem for provider in providers for problem in provider.problems]:
        return Health("degraded", "\n".join(problem.in_language(language) for problem in problems))
    lines = [
        f"{provider.name}: {', '.join(provider.headers.added_to({})) or language.pick('no headers', '没有请求头')}"
        for provider in providers
        if isinstance(provider.headers, Headers)
    ]
    return Health("verified", "\n".join(lines))
