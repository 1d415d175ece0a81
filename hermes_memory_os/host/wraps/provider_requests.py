"""Gives each call to a custom provider that provider's headers and output limit.

Hermes builds clients in dozens of places, on three HTTP libraries. The one point that all of their calls pass, and
pass again for each redirect, is where a library hands a single request to the network.
"""

import os
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from hermes_memory_os.host.providers.needed import has_providers
from hermes_memory_os.host.wrap import Call, Wrap

_HTTP_MODES = ("chat_completions", "anthropic_messages", "codex_responses")
_UNKNOWN_TO_HERMES = ("default_headers", "extra_headers", "anthropic_beta", "max_tokens", "max_output_tokens")


def _told_by_the_request(_: Call) -> None:
    """Requests are sent on bare threads, which do not know their profile."""


def _httpx(call: Call) -> Any:
    from hermes_memory_os.host.providers.sending import through_httpx

    return through_httpx(lambda outgoing: call.proceed(request=outgoing), call["request"])


async def _async_httpx(call: Call) -> Any:
    from hermes_memory_os.host.providers.sending import through_async_httpx

    return await through_async_httpx(lambda outgoing: call.proceed_async(request=outgoing), call["request"])


def _requests(call: Call) -> Any:
    from hermes_memory_os.host.providers.sending import through_requests

    return through_requests(lambda outgoing: call.proceed(request=outgoing), call["request"])


def _urllib(call: Call) -> Any:
    from hermes_memory_os.host.providers.sending import through_urllib

    return through_urllib(lambda outgoing: call.proceed(req=outgoing), call["req"])


def _mark_agent_calls(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    agent = call["agent"]
    provider = callers.provider_of_agent(agent)
    callers.remember_use(agent, provider)
    if provider is None or agent.api_mode not in _HTTP_MODES:
        return call.proceed()
    # Set here as well as on the way out, because Hermes would otherwise fill in a guess of its own.
    own = agent.max_tokens
    agent.max_tokens = own or _limit_unless_set(agent, provider.max_tokens)
    try:
        built = call.proceed()
    finally:
        agent.max_tokens = own
    marked = {**(built.get("extra_headers") or {}), **callers.mark(callers.home_of(agent), provider.name)}
    return {**built, "extra_headers": marked}


def _limit_unless_set(agent: Any, limit: int | None) -> int | None:
    from hermes_memory_os.providers.catalog import positive
    from hermes_memory_os.providers.limits import FIELDS

    overrides = agent.request_overrides or {}
    if any(field in overrides or field in (overrides.get("extra_body") or {}) for field in FIELDS):
        return None
    # The gateway forgets this variable after /model.
    return positive(os.environ.get("HERMES_MAX_TOKENS", "")) or limit


def _mark_named_clients(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    provider, given = call["provider"], call.given
    # Hermes 0.16 asks for a named provider's vision client in this way, and ends up at OpenRouter.
    if provider == "custom" and given.get("is_vision") and not given.get("explicit_base_url"):
        provider = callers.meant_by_plain_custom()
    client, model = call.proceed(provider=provider)
    _mark_client(getattr(client, "_real_client", client), str(provider or ""))
    return client, model


def _mark_client(client: Any, name: str) -> None:
    from hermes_memory_os.host.providers import callers

    if name == "custom" or not isinstance(getattr(client, "_custom_headers", None), Mapping):
        return
    if provider := callers.provider_of_client(client.base_url, client.api_key, name):
        # Without the profile, because Hermes caches the client for the whole process.
        client._custom_headers = {**client._custom_headers, **callers.mark(None, provider.name)}


def _keep_the_mark(call: Call) -> Any:
    from hermes_memory_os.host.providers.callers import MARK

    client, model = call.proceed()
    token = getattr(call["sync_client"], "_custom_headers", {}).get(MARK)
    if token and hasattr(client, "_custom_headers"):
        client._custom_headers = {**client._custom_headers, MARK: token}
    return client, model


def _leave_headers_to_us(_: Call) -> Any:
    return {}


def _mark_listings(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    return callers.mark_of_entry(call["entry"]) or call.proceed()


def _hermes_sends_headers() -> bool:
    return has_providers() and hasattr(import_module("hermes_cli.config"), "get_custom_provider_extra_headers")


def _accept_our_keys(call: Call) -> Any:
    if not isinstance(entry := call["entry"], dict):
        return call.proceed()
    kept = ("extra_headers",) if hasattr(import_module("hermes_cli.config"), "normalize_extra_headers") else ()
    known = {key: value for key, value in entry.items() if key in kept or key not in _UNKNOWN_TO_HERMES}
    normalized = call.proceed(entry=known)
    entry.update(known)  # Hermes adds the usual spelling of some keys in place
    return normalized


_wrap = partial(Wrap, name="provider_requests", needed=has_providers)

WRAPS = (
    _wrap(
        purpose="Adds a custom provider's headers and output limit to each call to it.",
        module="httpx",
        attribute="HTTPTransport.handle_request",
        parameters=("request",),
        around=_httpx,
        profile=_told_by_the_request,
    ),
    _wrap(
        purpose="The same for asynchronous calls, such as vision.",
        module="httpx",
        attribute="AsyncHTTPTransport.handle_async_request",
        parameters=("request",),
        around=_async_httpx,
        profile=_told_by_the_request,
    ),
    _wrap(
        purpose="Adds the headers to look-ups of a model's context length.",
        module="requests.adapters",
        attribute="HTTPAdapter.send",
        parameters=("request",),
        around=_requests,
        profile=_told_by_the_request,
    ),
    _wrap(
        purpose="Adds the headers to the model listings of `/model`.",
        module="urllib.request",
        attribute="AbstractHTTPHandler.do_open",
        parameters=("req",),
        around=_urllib,
        profile=_told_by_the_request,
    ),
    _wrap(
        purpose="Marks an agent's call with its profile and provider, and gives it the provider's limit.",
        module="agent.chat_completion_helpers",
        attribute="build_api_kwargs",
        parameters=("agent",),
        around=_mark_agent_calls,
    ),
    _wrap(
        purpose="Marks the calls of a side task that names its provider, and gives vision the provider's name.",
        module="agent.auxiliary_client",
        attribute="resolve_provider_client",
        parameters=("provider",),
        around=_mark_named_clients,
    ),
    _wrap(
        purpose="Keeps that mark when the side task is asynchronous.",
        module="agent.auxiliary_client",
        attribute="_to_async_client",
        parameters=("sync_client",),
        around=_keep_the_mark,
    ),
    _wrap(
        purpose="Stops Hermes' own `extra_headers`, which reach other providers on the URL and follow redirects.",
        module="hermes_cli.config",
        attribute="get_custom_provider_extra_headers",
        parameters=("base_url",),
        around=_leave_headers_to_us,
        needed=_hermes_sends_headers,
    ),
    _wrap(
        purpose="Marks the listing of each provider in the `/model` picker.",
        module="hermes_cli.model_switch",
        attribute="_extra_headers_from_config",
        parameters=("entry",),
        around=_mark_listings,
        needed=_hermes_sends_headers,
    ),
    _wrap(
        purpose="Stops Hermes from logging that the keys for headers and limits are ignored.",
        module="hermes_cli.config",
        attribute="_normalize_custom_provider_entry",
        parameters=("entry",),
        around=_accept_our_keys,
    ),
)
