"""When Hermes asks before it acts, the answer "always" goes into ``config.yaml`` and holds for everyone.

It can be a button or a plain word, which no hook sees.
"""

from typing import Any

from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.wrapping.wrap import Call, Wrap


def _decides_for_everyone(scope: Scope) -> bool:
    if scope.audience == "owner":
        return True
    core = hermes.core()
    from hermes_memory_os.people.roles import has_owners_rights

    return has_owners_rights(core, scope)


def _approve_for_the_conversation(call: Call) -> Any:
    decision = call.proceed()
    if decision.get("choice") == "always" and not _decides_for_everyone(identity.current()):
        return {**decision, "choice": "session"}
    return decision


async def _confirm_once(call: Call) -> Any:
    if _decides_for_everyone(identity.scope_of_source(call["event"].source)):
        return await call.proceed_async()
    handler = call["handler"]

    async def answer(choice: str, *arguments: Any, **keywords: Any) -> Any:
        return await handler("once" if choice == "always" else choice, *arguments, **keywords)

    return await call.proceed_async(handler=answer)


WRAPS = (
    Wrap(
        name="own_answers",
        purpose='Limits an "always" for a dangerous command in a member\'s turn to that conversation.',
        module="tools.approval",
        attribute="_await_gateway_decision",
        parameters=(),
        around=_approve_for_the_conversation,
    ),
    Wrap(
        name="own_answers",
        purpose='Keeps a member\'s "always" from turning off the confirmation of `/new` and `/undo` for everyone.',
        module="gateway.run",
        attribute="GatewayRunner._request_slash_confirm",
        parameters=("event", "handler"),
        around=_confirm_once,
    ),
)
