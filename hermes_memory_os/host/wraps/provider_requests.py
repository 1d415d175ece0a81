"""Gives each call to a custom provider that provider's headers and output limit.

Hermes builds clients in dozens of places, on three HTTP libraries. The one point that all of their calls pass, and
pass again for each redirect, is where a library hands a single request to the network.
"""

import inspect
import sys
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from hermes_memory_os.host import hermes
from hermes_memory_os.host.providers import MARK
from hermes_memory_os.host.providers.needed import has_providers, has_providers_until_0_20
from hermes_memory_os.host.wrapping import installer, profiles
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, any_profile

_NAME = "provider_requests"
_SDKS = ("openai", "anthropic")
_HTTP_MODES = ("chat_completions", "anthropic_messages", "codex_responses")
_UNKNOWN_TO_HERMES = ("default_headers", "extra_headers", "anthropic_beta", "max_tokens", "max_output_tokens")


@contextmanager
def _sending(headers: MutableMapping[str, str]) -> Iterator[Any]:
    """Loads the module that sends. If our part fails, Hermes' own request is sent instead, so that loses its mark."""
    try:
        from hermes_memory_os.host.providers import sending

        yield sending
    except Exception:
        for name in [name for name in headers if name.lower() == MARK]:
            del headers[name]
        raise


def _httpx(call: Call) -> Any:
    with _sending(call["request"].headers) as sending:
        return sending.through_httpx(lambda outgoing: call.proceed(request=outgoing), call["request"])


async def _async_httpx(call: Call) -> Any:
    with _sending(call["request"].headers) as sending:
        return await sending.through_async_httpx(lambda outgoing: call.proceed_async(request=outgoing), call["request"])


def _requests(call: Call) -> Any:
    with _sending(call["request"].headers) as sending:
        return sending.through_requests(lambda outgoing: call.proceed(request=outgoing), call["request"])


def _urllib(call: Call) -> Any:
    with _sending(call["req"].headers) as sending:
        return sending.through_urllib(lambda outgoing: call.proceed(req=outgoing), call["req"])


def _we_see_every_request() -> bool:
    """Otherwise a mark could reach a server, and headers that we keep Hermes from adding would be lost."""
    import httpx

    sdks = [sdk for name in _SDKS if hasattr(sdk := sys.modules.get(name), "DefaultHttpxClient")]
    use_httpx = all(issubclass(sdk.DefaultHttpxClient, httpx.Client) for sdk in sdks if sdk)
    return use_httpx and all(installer.status(wrap).state != "failed" for wrap in _SENDERS)


def _mark_agent_calls(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    agent = call["agent"]
    home = callers.home_of(agent)
    provider = callers.provider_of_agent(agent) if profiles.wants(home, _NAME) else None
    # Also in a profile without us, so that its calls are not taken for another profile's.
    callers.remember_use(agent, provider)
    if provider is None or agent.api_mode not in _HTTP_MODES:
        return call.proceed()
    # Set here as well as on the way out, because Hermes would otherwise fill in a guess of its own.
    own = agent.max_tokens
    if not own and not _overrides_the_limit(agent):
        # The user's limit is ignored since Hermes 0.21, and lost on /model until Hermes 0.20.
        agent.max_tokens = callers.catalog(home).main_limit or provider.max_tokens
    try:
        built = call.proceed()
    finally:
        agent.max_tokens = own
    if not _we_see_every_request():
        return built
    return {**built, "extra_headers": {**(built.get("extra_headers") or {}), **callers.mark(home, provider.name)}}


def _overrides_the_limit(agent: Any) -> bool:
    from hermes_memory_os.providers.limits import FIELDS

    overrides = agent.request_overrides or {}
    return any(field in overrides or field in (overrides.get("extra_body") or {}) for field in FIELDS)


def _mark_named_clients(call: Call) -> Any:
    changes = _vision_corrections(call) if call.given.get("is_vision") else {}
    client, model = call.proceed(**changes)
    _mark_client(_held_by(client, "_real_client") or client, str(changes.get("provider") or call["provider"] or ""))
    return client, model


def _vision_corrections(call: Call) -> dict[str, Any]:
    """Two ways in which Hermes would send a named provider's picture to OpenRouter or another endpoint."""
    from hermes_memory_os.host.providers import callers
    from hermes_memory_os.providers.addresses import Address

    name, url = str(call["provider"] or ""), str(call.given.get("explicit_base_url") or "")
    if name == "custom" and not url:  # until Hermes 0.17, the name is dropped
        return {"provider": callers.meant_by_plain_custom()}
    # Since Hermes 0.21, a named call outside a turn gets the URL and key of plain `custom`.
    is_in_turn = bool((call.given.get("main_runtime") or {}).get("base_url"))
    if name.startswith("custom:") and hermes.at_least(0, 21) and not is_in_turn:
        provider, given = callers.catalog().named(name), Address.of(url)
        if provider and provider.address and given and given.site != provider.address.site:
            return {"explicit_base_url": None, "explicit_api_key": None, "api_mode": None}
    return {}


def _held_by(client: Any, attribute: str) -> Any:
    """When Hermes only asks whether there is a client, it makes one that raises on any unknown attribute."""
    return inspect.getattr_static(client, attribute, None)


def _mark_client(client: Any, name: str) -> None:
    from hermes_memory_os.host.providers import callers

    if not isinstance(_held_by(client, "_custom_headers"), Mapping):
        return
    if (provider := callers.provider_of_client(client.base_url, client.api_key, name)) is None:
        return
    # The client is kept for the profile's later calls, and until Hermes 0.19 for every profile's.
    home = hermes.home() if hermes.has("agent.auxiliary_client", "hermes_home_key") else None
    named = "" if name == "custom" else provider.name
    if (home or named) and _we_see_every_request():
        client._custom_headers = {**client._custom_headers, **callers.mark(home, named)}


def _keep_the_mark(call: Call) -> Any:
    client, model = call.proceed()
    token = (_held_by(call["sync_client"], "_custom_headers") or {}).get(MARK)
    if token and _held_by(client, "_custom_headers") is not None:
        client._custom_headers = {**client._custom_headers, MARK: token}
    return client, model


def _leave_headers_to_us(call: Call) -> Any:
    return {} if _we_see_every_request() else call.proceed()


def _leave_them_out_of_the_runtime(call: Call) -> Any:
    return None if _we_see_every_request() else call.proceed()


def _mark_listings(call: Call) -> Any:
    from hermes_memory_os.host.providers import callers

    if _we_see_every_request() and (mark := callers.mark_of_entry(call["entry"])):
        return mark
    return call.proceed()


def _hermes_sends_headers() -> bool:
    return has_providers() and hermes.has("hermes_cli.config", "get_custom_provider_extra_headers")  # since Hermes 0.18


def _side_tasks_send_headers() -> bool:
    return has_providers() and hermes.at_least(0, 20)  # since Hermes 0.20


def _accept_our_keys(call: Call) -> Any:
    if not isinstance(entry := call["entry"], dict):
        return call.proceed()
    # Since Hermes 0.18, `extra_headers` is a key of its own.
    kept = ("extra_headers",) if hermes.has("hermes_cli.config", "normalize_extra_headers") else ()
    known = {key: value for key, value in entry.items() if key in kept or key not in _UNKNOWN_TO_HERMES}
    normalized = call.proceed(entry=known)
    entry.update(known)  # Hermes adds the usual spelling of some keys in place
    return normalized


_wrap = partial(Wrap, name=_NAME, needed=has_providers)

# Requests are sent on bare threads too, so each one's profile is told from the request.
_sender = partial(_wrap, profile=any_profile)
_SENDERS = (
    _sender(
        purpose="Adds a custom provider's headers and output limit to each call to it.",
        module="httpx",
        attribute="HTTPTransport.handle_request",
        parameters=("request",),
        around=_httpx,
    ),
    _sender(
        purpose="The same for asynchronous calls, such as vision.",
        module="httpx",
        attribute="AsyncHTTPTransport.handle_async_request",
        parameters=("request",),
        around=_async_httpx,
    ),
    _sender(
        purpose="Adds the headers to look-ups of a model's context length.",
        module="requests.adapters",
        attribute="HTTPAdapter.send",
        parameters=("request",),
        around=_requests,
    ),
    _sender(
        purpose="Adds the headers to the model listings of `/model`.",
        module="urllib.request",
        attribute="AbstractHTTPHandler.do_open",
        parameters=("req",),
        around=_urllib,
    ),
)

WRAPS = (
    *_SENDERS,
    _wrap(
        purpose="Marks an agent's call with its profile and provider, and gives it the provider's limit.",
        module="agent.chat_completion_helpers",
        attribute="build_api_kwargs",
        parameters=("agent",),
        around=_mark_agent_calls,
        profile=any_profile,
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
        needed=has_providers_until_0_20,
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
        purpose="The same for the clients of side tasks, and for the check that `/model` makes.",
        module="hermes_cli.runtime_provider",
        attribute="_lift_extra_headers",
        parameters=("entry",),
        around=_leave_them_out_of_the_runtime,
        needed=_side_tasks_send_headers,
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
