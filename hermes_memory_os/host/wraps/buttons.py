"""In a group, anyone who may use the bot can press the buttons of a question that Hermes put to someone else.

So there Hermes asks in text, as it does where a platform has no buttons. A typed answer counts only in its own
sender's conversation.
"""

from typing import Any

from hermes_memory_os.host import hermes, identity
from hermes_memory_os.host.gateway import open_questions
from hermes_memory_os.host.platforms.adapter_calls import wrap_on_each_adapter
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.host.wrapping.wrap import STAYS_DOWN, Call, Guard, current_profile

_BASE = "gateway.platforms.base"
# When one of these fails, Hermes sends the text itself.
_WITH_BUTTONS = ("send_exec_approval", "send_slash_confirm", "send_model_picker", "send_choice_picker")


def _extend_adapter(call: Call) -> Any:
    adapter = call.receiver
    parts = {**dict.fromkeys(_WITH_BUTTONS, _fail_before_others), "send_clarify": _clarify_in_text_before_others}
    for name, around in parts.items():
        if hasattr(adapter, name) and name not in vars(adapter):
            installer.extend(
                _BUTTONS, adapter, name, around=around, parameters=(), profile=current_profile, guard=_SAFE
            )
    return call.proceed()


async def _fail_before_others(call: Call) -> Any:
    if _others_could_press():
        open_questions.note(identity.current(), wants_command=True)
        return _not_sent()
    return await call.proceed_async()


async def _clarify_in_text_before_others(call: Call) -> Any:
    if _others_could_press():
        open_questions.note(identity.current(), wants_command=False)
        return await hermes.resolve(_BASE, "BasePlatformAdapter").send_clarify(call.receiver, **call.given)
    return await call.proceed_async()


def _others_could_press() -> bool:
    if identity.current().audience == "direct":
        return False
    core = hermes.core()
    from hermes_memory_os.people.admitted import only_the_owner

    return not only_the_owner(core)


def _not_sent() -> Any:
    return hermes.resolve(_BASE, "SendResult")(success=False, error="No buttons where others could press them")


_SAFE = Guard(lambda _: identity.current().audience == "direct", withhold=lambda _: _not_sent())
_BUTTONS = wrap_on_each_adapter(
    name="buttons",
    purpose="In a group, has Hermes ask in text, since anyone there could press an approval's buttons.",
    around=_extend_adapter,
    guard=STAYS_DOWN,
)
WRAPS = (_BUTTONS,)
