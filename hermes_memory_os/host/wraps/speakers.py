"""One speaker at a time in a conversation that several people share.

Hermes joins a message to the one just before it, and steers it into the running turn, whoever wrote that. The second
person's words would then carry the first one's name and rights. Here they wait for the turn to end.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.platforms.adapter_calls import (
    command_of,
    conversation_key,
    is_authorised,
    is_shared,
    profile_of_event,
    without_sender,
    wrap_on_each_adapter,
)
from hermes_memory_os.host.wrapping import installer
from hermes_memory_os.host.wrapping.wrap import STAYS_DOWN, Call, Guard, Wrap

_QUEUES = "_memory_os_queues"  # on an adapter
_BATCH_KEYS = ("_text_batch_key", "_photo_batch_key", "_media_batch_key")
# These add no words to the running turn, and are of no use after it.
_AT_ONCE = frozenset({"stop", "new", "deny", "status", "help", "commands"})
_POLL_SECONDS = 0.1


@dataclass
class _SpeakerQueue:
    """Whose turn runs in one conversation, and who waits. Used on the gateway's loop only."""

    is_running: Callable[[], bool]
    speaker: str = ""
    entering: int = 0  # messages on their way in, which the adapter does not yet count
    waiting: deque[tuple[str, Callable[[], Awaitable[Any]]]] = field(default_factory=deque)
    waiter: Any = None  # the task that lets in those who wait

    def is_busy(self) -> bool:
        return bool(self.entering) or self.is_running()

    async def ask(self, speaker: str, enter: Callable[[], Awaitable[Any]]) -> None:
        is_their_turn = speaker == self.speaker if self.is_busy() else not self.waiting
        if is_their_turn:
            await self._let_in(speaker, enter)
            return
        self.waiting.append((speaker, enter))
        if self.waiter is None or self.waiter.done():
            self.waiter = asyncio.create_task(self._let_in_by_turns())

    async def _let_in(self, speaker: str, enter: Callable[[], Awaitable[Any]]) -> None:
        self.speaker = speaker
        self.entering += 1
        try:
            await enter()
        finally:
            self.entering -= 1

    async def _let_in_by_turns(self) -> None:
        while self.waiting:
            if self.is_busy():
                await asyncio.sleep(_POLL_SECONDS)
            else:  # one message's failure must not strand the rest
                await asyncio.wait([asyncio.create_task(self._let_in_the_next())])

    async def _let_in_the_next(self) -> None:
        if not self.is_busy():
            await self._let_in(*self.waiting.popleft())


def _queue_of(adapter: Any, key: str) -> _SpeakerQueue:
    def is_running() -> bool:
        if key in adapter._active_sessions:
            adapter._heal_stale_session_lock(key)
        return key in adapter._active_sessions

    queues: dict[str, _SpeakerQueue] = vars(adapter).setdefault(_QUEUES, {})
    for idle in [name for name, queue in queues.items() if not queue.waiting and not queue.is_busy()]:
        del queues[idle]
    return queues.setdefault(key, _SpeakerQueue(is_running))


async def _one_at_a_time(call: Call) -> None:
    adapter, event = call.receiver, call["event"]
    scope = _sender(call)
    shared = scope.audience == "room" and is_shared(adapter, event.source)
    if shared and event.internal:
        # Hermes puts the result of anyone's background work under the name of the conversation's first speaker.
        event.source = without_sender(event.source)
        scope = _sender(call)

    async def enter() -> None:
        with identity.acting_as(scope):
            await call.proceed_async()

    if not shared:
        return await enter()
    queue = _queue_of(adapter, conversation_key(adapter, event.source))
    if queue.is_running() and _cannot_wait(call, scope):
        return await enter()
    # A stranger's message goes nowhere, and must not fill the queue.
    if event.internal or not queue.is_busy() or is_authorised(adapter, event.source):
        await queue.ask(scope.speaker, enter)
    return None


def _cannot_wait(call: Call, scope: Scope) -> bool:
    from hermes_memory_os.people.roles import has_owners_rights

    if (command := command_of(call["event"])) == "approve":
        with hermes.in_profile(profile_of_event(call)):
            return attempt("identity", lambda: has_owners_rights(hermes.core(), scope)) is True
    return command in _AT_ONCE


def _disturbs_nobody(call: Call) -> bool:
    """Such a message reaches our hooks, which withhold a shared conversation. Any other might join a running turn."""
    source = call["event"].source
    return source.chat_type == "dm" or not call.receiver._active_sessions or guards.has_owners_files(_sender(call))


def _sender(call: Call) -> Scope:
    with hermes.in_profile(profile_of_event(call)):
        return identity.scope_of_source(call["event"].source)


def _batch_by_speaker(call: Call) -> Any:
    identity.in_gateway.set()
    if not hermes.at_least(0, 20):
        # Until Hermes 0.19, a gateway loses a message that is still in work as start-up ends.
        attempt("loading before the first message", hermes.core)
    adapter = call.receiver
    for name in _BATCH_KEYS:
        if hasattr(adapter, name) and name not in vars(adapter):
            installer.extend(
                _BATCHES, adapter, name, around=_with_speaker, parameters=("event",), profile=profile_of_event
            )
    return call.proceed()


def _with_speaker(call: Call) -> str:
    return f"{call.proceed()}:{call['event'].source.user_id}"


_TURNS = Wrap(
    name="speakers",
    purpose="In a shared topic, holds one person's message until another's turn has ended.",
    module="gateway.platforms.base",
    attribute="BasePlatformAdapter.handle_message",
    parameters=("event",),
    around=_one_at_a_time,
    guard=Guard(_disturbs_nobody, withhold=lambda _: None, stays_down=True),
    profile=profile_of_event,
)
_BATCHES = wrap_on_each_adapter(
    name="speakers",
    purpose="Keeps each adapter from joining two people's messages that arrive together.",
    around=_batch_by_speaker,
    guard=STAYS_DOWN,
)
WRAPS = (_TURNS, _BATCHES)
