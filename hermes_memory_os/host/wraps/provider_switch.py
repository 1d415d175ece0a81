"""``/model`` takes ``custom:<name>`` for a model, and loses track of the custom provider that it is on."""

from typing import Any

from hermes_memory_os.host.providers.needed import has_providers
from hermes_memory_os.host.wrapping.wrap import Call, Wrap


def _understand_custom_providers(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers
    from hermes_memory_os.providers.addresses import Address
    from hermes_memory_os.providers.matching import read_switch

    catalog = callers.catalog()
    model, provider = read_switch(catalog, call["raw_input"], call["explicit_provider"])
    current, url, key = call["current_provider"], call["current_base_url"], call["current_api_key"]
    if not key and url and Address.of(url) == catalog.main_address:  # the gateway passes no key
        key = catalog.main_key
    if current == "custom" and (found := callers.provider_of_client(url, key, current)):
        current = found.pool
    # Hermes wants an entry of `providers` by its bare key.
    if (target := catalog.named(provider)) and target.name in (call["user_providers"] or {}):
        provider = target.name
    result = call.proceed(raw_input=model, explicit_provider=provider, current_provider=current)
    # `--global` saves the provider only if it differs from the session's, which need not be the file's.
    if (reached := catalog.named(result.target_provider)) and catalog.configured not in reached.names:
        result.provider_changed = True
    return result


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
        around=_understand_custom_providers,
        needed=has_providers,
    ),
)
