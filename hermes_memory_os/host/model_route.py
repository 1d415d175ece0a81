"""Which provider and model a turn's requests went to."""

from hermes_memory_os.host.providers import callers
from hermes_memory_os.host.turn import RunningTurn
from hermes_memory_os.kernel.ports import Route
from hermes_memory_os.providers.addresses import Address


def route_of(turn: RunningTurn) -> Route | None:
    agent = turn.agent
    if turn.answered_by:
        provider, model, base_url = turn.answered_by
    elif agent is not None:  # the turn was interrupted
        provider, model, base_url = agent.provider, agent.model, agent.base_url
    else:
        return None
    provider = provider or "custom"
    if provider == "custom":  # as Hermes calls every one that the user has named
        named = callers.provider_of_agent(agent) if agent else callers.provider_of_client(base_url, "", provider)
        provider = f"custom:{named.name}" if named else provider
    return Route(str(provider), str(model or ""), site_of(base_url))


def site_of(base_url: object) -> str:
    address = Address.of(str(base_url or ""))
    return address.origin if address else ""
