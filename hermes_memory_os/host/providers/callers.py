"""Keeps track of whose call a request is.

Hermes forgets both halves of the answer. Every named provider becomes plain ``custom`` once it is resolved, and model
calls run on bare threads, which do not know the profile that is being served. So a request is given a mark: a header
with a token that stands for its profile and provider.
"""

import os
import secrets
import threading
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.profile import default_home
from hermes_memory_os.base.recent import Recent
from hermes_memory_os.host import hermes
from hermes_memory_os.host.providers import MARK, migration
from hermes_memory_os.host.wrapping import profiles
from hermes_memory_os.providers.addresses import Address
from hermes_memory_os.providers.catalog import Catalog, Provider, read_catalog
from hermes_memory_os.providers.entries import first_text, real_key
from hermes_memory_os.providers.matching import provider_at, provider_of_call

# The provider that Hermes last resolved in this context, which may be a subagent's.
chosen: ContextVar[str] = ContextVar("memory_os_chosen_provider", default="")
# The provider and the profile of the agent that last called a model from this context.
_calling: ContextVar[str] = ContextVar("memory_os_calling", default="")
_serving: ContextVar[Path | None] = ContextVar("memory_os_serving", default=None)
_sessions: Recent[tuple[Path, str]] = Recent()
_marks: dict[str, tuple[Path | None, str]] = {}
# By site and API key: the provider that each profile's agent used last, or "" for one that is not custom.
_users: Recent[dict[Path, str]] = Recent()
_last_read: dict[Path, Catalog] = {}


def catalog(home: Path | None = None) -> Catalog:
    """While ``config.yaml`` is broken, as in the middle of an edit, Hermes goes on with the providers that it has."""
    home = home or hermes.home()
    own = Path(os.environ.get("HERMES_HOME", "").strip() or default_home())
    if profiles.enables_us(home):
        migration.keep_keys(home)
    try:
        _last_read[home] = read_catalog(home, inherit=home == own)
    except MemoryOSError:
        if home not in _last_read:
            raise
    return _last_read[home]


@cache
def mark(home: Path | None, name: str) -> dict[str, str]:
    _marks[token := secrets.token_hex(8)] = home, name
    return {MARK: token}


def mark_of_entry(entry: Mapping[str, Any]) -> dict[str, str] | None:
    """Providers with the same URL and headers share a mark, since Hermes' picker joins such rows."""
    known = catalog()
    if (provider := known.named(first_text(entry, "name"))) is None:
        return None
    alike = (it for it in known.providers if (it.address, it.headers) == (provider.address, provider.headers))
    return dict(mark(hermes.home(), next(alike).name))


def provider_of_client(base_url: object, api_key: object, name: str, home: Path | None = None) -> Provider | None:
    """`name` is what Hermes calls the provider: a name, plain ``custom``, or one of its own."""
    if (base := Address.of(str(base_url or ""))) is None:
        return None
    home = home or hermes.home()
    known, key = catalog(home), real_key(api_key)
    if name != "custom":
        found = provider_at(known, base, key, named=name)
        return found if found is known.named(name) else None
    last = (_users.get(_user(base.site, key)) or {}).get(home, "")
    return provider_at(known, base, key, likely=(chosen.get(), last))


def home_of(agent: Any) -> Path:
    return getattr(agent, "_memory_os_home", None) or hermes.home()


def provider_of_agent(agent: Any) -> Provider | None:
    name = str(agent.provider or "custom")
    called = partial(provider_of_client, agent.base_url, agent.api_key, home=home_of(agent))
    if name == "custom":
        # Since Hermes 0.20, the name that was asked for is kept, though not for every agent.
        for started_with in (getattr(agent, "requested_provider", ""), getattr(agent, "_memory_os_provider", "")):
            if started_with and started_with != "custom" and (found := called(started_with)):
                return found
    return called(name)


def before_start(agent: Any, parent_session_id: str) -> None:
    """Until Hermes 0.17, the agent of a background review is made on a bare thread."""
    agent._memory_os_home = parent[0] if (parent := _sessions.get(parent_session_id)) else hermes.home()
    _serving.set(agent._memory_os_home)


def remember_start(agent: Any) -> None:
    """While the name that was resolved for this agent is still known. A title may be made before its first call."""
    if provider := provider_of_agent(agent):
        agent._memory_os_provider = provider.name
        if _sessions.get(session_id := str(agent.session_id or "")) is None:
            _sessions.put(session_id, (home_of(agent), provider.name))


def remember_use(agent: Any, provider: Provider | None) -> None:
    """For the side tasks of this turn, which get the agent's URL and key but not its name."""
    home, name = home_of(agent), provider.name if provider else ""
    chosen.set(name)
    _calling.set(name)
    _serving.set(home)
    _sessions.put(str(agent.session_id or ""), (home, name))
    if base := Address.of(str(agent.base_url or "")):
        user = _user(base.site, real_key(agent.api_key))
        known = _users.get(user) or {}
        is_subagent = getattr(agent, "_delegate_depth", 0)
        if is_subagent and home in known:
            name = known[home]  # a subagent does not replace its parent's provider
        _users.put(user, known | {home: name})


def resume(session_id: str) -> None:
    """On a bare thread that works for a conversation."""
    if found := _sessions.get(session_id):
        _serving.set(found[0])
        _calling.set(found[1])


def provider_of_request(call: Address, api_key: str, token: str) -> Provider | None:
    key = real_key(api_key)
    home, named = _marks.get(token, (None, ""))
    users = _users.get(_user(call.site_of_call, key)) or {}
    if (home := home or _profile_among(users)) is None or not profiles.wants(home, "provider_requests"):
        return None
    if not named and users.get(home) == "":
        return None
    in_use = (_calling.get(), users.get(home, ""))
    # A probe is about the provider that Hermes is moving to; a side task belongs to the conversation.
    likely = (chosen.get(), *in_use) if call.is_probe else (*in_use, chosen.get())
    find = partial(provider_of_call, catalog(home), call, key, likely=likely)
    # A conversation keeps its key after the user has put a new one in the files.
    return find(named=named) or find(named=users.get(home, "") if key else "")


def meant_by_plain_custom() -> str:
    """The named provider in use, where plain ``custom`` has no URL of its own to go to."""
    known = catalog()
    if known.main_address or os.environ.get("CUSTOM_BASE_URL"):
        return "custom"
    provider = known.named(_calling.get()) or known.named(known.configured)
    return provider.pool if provider else "custom"


def _profile_among(users: Collection[Path]) -> Path | None:
    """None if several profiles call this site with this key, and nothing tells which one this is."""
    overridden = hermes.resolve("hermes_constants", "get_hermes_home_override")()
    if overridden or threading.current_thread() is threading.main_thread():
        return hermes.home()
    if serving := _serving.get():
        return serving
    return next(iter(users), hermes.home()) if len(users) < 2 else None


def _user(site: str, key: str) -> str:
    return f"{site} {hash(key)}"
