"""``/model`` takes ``custom:<name>`` for a model, and loses track of the custom provider that it is on."""

import inspect
from typing import Any

from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.providers.needed import has_providers
from hermes_memory_os.host.wrapping import Wrap


def _corrections(given: dict[str, Any]) -> dict[str, str]:
    from hermes_memory_os.host.providers import callers
    from hermes_memory_os.providers.addresses import Address
    from hermes_memory_os.providers.switching import read_switch

    catalog = callers.catalog()
    model, provider = read_switch(catalog, given["raw_input"], given["explicit_provider"])
    current, url, key = given["current_provider"], given["current_base_url"], given["current_api_key"]
    if not key and url and Address.of(url) == catalog.main_address:  # the gateway passes no key
        key = catalog.main_key
    if current == "custom" and (found := callers.provider_of_client(url, key, current)):
        current = found.pool
    # Hermes wants an entry of `providers` by its bare key.
    if (target := catalog.named(provider)) and target.name in (given["user_providers"] or {}):
        provider = target.name
    return {"raw_input": model, "explicit_provider": provider, "current_provider": current}


def _save_provider_too(result: Any) -> None:
    """``--global`` saves the provider only if it differs from the session's, which need not be the file's."""
    from hermes_memory_os.host.providers import callers

    catalog = callers.catalog()
    if (target := catalog.named(result.target_provider)) and catalog.configured not in target.names:
        result.provider_changed = True


def _understand_custom_providers(original: Any) -> Any:
    def switch_model(*arguments: Any, **keywords: Any) -> Any:
        bound = inspect.signature(original).bind(*arguments, **keywords)
        bound.apply_defaults()
        if isinstance(corrections := attempt("providers", lambda: _corrections(bound.arguments)), dict):
            bound.arguments.update(corrections)
        result = original(*bound.args, **bound.kwargs)
        attempt("providers", lambda: _save_provider_too(result))
        return result

    return switch_model


WRAPS = (
    Wrap(
        name="provider_switch",
        purpose="Makes `/model custom:<name>` switch to that provider and its model, and keeps its URL and key.",
        module="hermes_cli.model_switch",
        attribute="switch_model",
        parameters=(
            "raw_input",
            "current_provider",
            "current_base_url",
            "current_api_key",
            "explicit_provider",
            "user_providers",
        ),
        build=_understand_custom_providers,
        needed=has_providers,
    ),
)
