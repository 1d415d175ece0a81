"""Hermes calls every named provider plain ``custom`` once it is resolved. These keep the name."""

from typing import Any

from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.providers.needed import has_providers
from hermes_memory_os.host.wrapping import Wrap


def _note_the_name(original: Any) -> Any:
    def resolve_runtime(**keywords: Any) -> Any:
        from hermes_memory_os.host.providers import callers

        callers.chosen.set(str(keywords.get("requested_provider") or ""))
        return original(**keywords)

    return resolve_runtime


def _name_the_agent(original: Any) -> Any:
    def init_agent(agent: Any, *arguments: Any, **keywords: Any) -> Any:
        from hermes_memory_os.host.providers import callers

        attempt("providers", lambda: callers.before_start(agent, str(keywords.get("parent_session_id") or "")))
        result = original(agent, *arguments, **keywords)
        attempt("providers", lambda: callers.remember_start(agent))
        return result

    return init_agent


def _name_the_title(original: Any) -> Any:
    def auto_title_session(session_db: Any, session_id: Any, *arguments: Any, **keywords: Any) -> Any:
        from hermes_memory_os.host.providers import callers

        callers.resume(str(session_id))
        return original(session_db, session_id, *arguments, **keywords)

    return auto_title_session


WRAPS = (
    Wrap(
        name="provider_names",
        purpose="Notes which custom provider was asked for, to tell apart two that share a URL and a key.",
        module="hermes_cli.runtime_provider",
        attribute="_resolve_named_custom_runtime",
        parameters=("requested_provider",),
        build=_note_the_name,
        needed=has_providers,
    ),
    Wrap(
        name="provider_names",
        purpose="Keeps that name, and the profile, with the agent that is made for it.",
        module="agent.agent_init",
        attribute="init_agent",
        parameters=("agent", "parent_session_id"),
        build=_name_the_agent,
        needed=has_providers,
    ),
    Wrap(
        name="provider_names",
        purpose="Tells the thread that makes a title which profile and provider it works for.",
        module="agent.title_generator",
        attribute="auto_title_session",
        parameters=("session_db", "session_id"),
        build=_name_the_title,
        needed=has_providers,
    ),
)
