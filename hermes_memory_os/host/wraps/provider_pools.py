"""Hermes finds a custom provider's credential pool by URL, and keeps the old pool after ``/model``."""

from functools import partial
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.providers.needed import has_providers, has_providers_until_0_20
from hermes_memory_os.host.wrapping.wrap import Call, Wrap


def _attach_own_pool(agent: Any) -> bool:
    """Give the agent the pool that its key came from. False if the agent is left to Hermes."""
    from hermes_memory_os.host.providers import callers

    provider = callers.provider_of_agent(agent)
    names = provider.pools if provider else (str(agent.provider or "custom"),)
    if names == ("custom",):
        return False
    if getattr(agent._credential_pool, "provider", None) not in names:
        agent._credential_pool = _pool_with(agent.api_key, names)
    return provider is not None


def _pool_with(api_key: object, names: tuple[str, ...]) -> Any:
    for name in names:
        pool = hermes.resolve("agent.credential_pool", "load_pool")(name)
        if used := next((entry for entry in pool.entries() if entry.runtime_api_key == api_key), None):
            pool._current_id = used.id  # or the failure would be charged to another key
            return pool
    return None


def _rotate_in_own_pool(call: Call) -> Any:
    agent = call["agent"]
    if not _attach_own_pool(agent) or agent._credential_pool is None:
        return call.proceed()
    # Hermes rotates only when the agent and the pool go by the same name.
    name, agent.provider = agent.provider, agent._credential_pool.provider
    try:
        return call.proceed()
    finally:
        agent.provider = name


def _give_child_its_pool(call: Call) -> Any:
    child = call.proceed()
    _attach_own_pool(child)
    return child


def _prefer_configured(call: Call) -> Any:
    return call.proceed(provider_name=call["provider_name"] or _configured_at(str(call["base_url"] or "")))


def _configured_at(base_url: str) -> str | None:
    """The provider at this URL that the ``model`` section means, by its name or by its key."""
    from hermes_memory_os.host.providers import callers
    from hermes_memory_os.providers.addresses import Address

    catalog, address = callers.catalog(), Address.of(base_url)
    here = [provider for provider in catalog.providers if provider.address == address]
    meant = [it for it in here if catalog.configured in it.names] or [it for it in here if catalog.main_key in it.keys]
    return meant[0].pool.removeprefix("custom:") if meant else None


def _has_several_pools_for_a_provider() -> bool:
    return has_providers() and hermes.has("agent.credential_pool", "custom_provider_pool_key_candidates")


def _has_one_pool_for_a_provider() -> bool:
    return has_providers() and not _has_several_pools_for_a_provider()


_wrap = partial(Wrap, name="provider_pools", needed=has_providers)

WRAPS = (
    _wrap(
        purpose="Rotates to the next key of the provider that is in use, also after `/model`.",
        module="agent.agent_runtime_helpers",
        attribute="recover_with_credential_pool",
        parameters=("agent",),
        around=_rotate_in_own_pool,
    ),
    _wrap(
        purpose="Lends a subagent the keys of its own provider.",
        module="tools.delegate_tool",
        attribute="_build_child_agent",
        parameters=("parent_agent",),
        around=_give_child_its_pool,
        needed=has_providers_until_0_20,
    ),
    _wrap(
        purpose="Of two providers on one URL, takes the pool of the configured one instead of the first.",
        module="agent.credential_pool",
        attribute="get_custom_provider_pool_key",
        parameters=("base_url", "provider_name"),
        around=_prefer_configured,
        needed=_has_one_pool_for_a_provider,  # until Hermes 0.19
    ),
    _wrap(
        purpose="The same where Hermes looks for a provider's pool under several names.",
        module="agent.credential_pool",
        attribute="custom_provider_pool_key_candidates",
        parameters=("base_url", "provider_name"),
        around=_prefer_configured,
        needed=_has_several_pools_for_a_provider,  # since Hermes 0.20
    ),
)
