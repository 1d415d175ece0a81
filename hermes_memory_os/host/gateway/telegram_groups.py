"""Adds the context window, personal workspaces and ``/command@bot`` to one of Hermes' Telegram adapters.

The adapter's class is in another module in each Hermes version, so the methods are replaced on the object.
"""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import hermes
from hermes_memory_os.host.gateway import open_questions, telegram_members, telegram_upgrades
from hermes_memory_os.host.gateway.telegram_commands import addressed_to, with_arguments_apart
from hermes_memory_os.host.identity import holding
from hermes_memory_os.host.platforms import members
from hermes_memory_os.host.platforms.adapter_calls import changed, conversation_key, is_authorised, profile_of
from hermes_memory_os.host.platforms.member_counts import answer_to, is_confirmed
from hermes_memory_os.host.wrapping import profiles
from hermes_memory_os.host.wrapping.wrap import Call, Guard
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.chats import workspace_type, workspace_user
from hermes_memory_os.people.telegram import TelegramSettings, Window, telegram_settings

_HANDLERS = ("_handle_text_message", "_handle_command", "_handle_location_message", "_handle_media_message")
_SWITCHES = ("_telegram_require_mention", "_telegram_observe_unmentioned_group_messages")
_FILTERS = ("_should_process_message", "_should_observe_unmentioned_group_message")
_SENDERS = ("send", "edit_message")
_METHODS = (*_HANDLERS, *_SWITCHES, *_FILTERS, *_SENDERS, "_build_message_event", "handle_message", "connect")
# In each group of handlers only the first that fits runs, and another plugin may also watch who comes and goes.
_OWN_HANDLER_GROUP = -73

# Both are set for the update that is being handled.
_no_mention_needed: ContextVar[bool] = ContextVar("memory_os_no_mention_needed", default=False)
_private: ContextVar[bool] = ContextVar("memory_os_in_workspace", default=False)

# The latest adapter of each profile that has a bot, by the home and the name under which Hermes made it.
_extended: dict[tuple[Path, str | None], "Groups"] = {}


def missing_from(adapter: Any) -> list[str]:
    """The methods that we need and this adapter, or its class, lacks."""
    return [name for name in _METHODS if not hasattr(adapter, name)]


def is_still_private(core: Core, chat: str) -> bool:
    """For another thread than the gateway's. False where no gateway runs to ask."""
    groups = next((groups for groups in list(_extended.values()) if groups.profile_of(chat) == core.home), None)
    if groups is None or not groups.loop.is_running():
        return False
    return is_confirmed(groups.holds_one_person(chat, _settings(core.home)), groups.loop)


def _settings(home: Path) -> TelegramSettings:
    with hermes.in_profile(home):
        found = attempt("Telegram settings", lambda: telegram_settings(hermes.core().config))
    return TelegramSettings() if isinstance(found, MemoryOSError) else found


def _unless_no_mention_needed(call: Call) -> Any:
    return not _no_mention_needed.get() and call.proceed()


def _mark_workspace(call: Call) -> Any:
    event = call.proceed()
    if _private.get():
        event.source.chat_type = workspace_type(event.source.user_id)
    return event


def _is_safe_anywhere(call: Call) -> bool:
    """A workspace may have gained members since it asked for the background work that this event reports."""
    return not (call["event"].internal and workspace_user(call["event"].source.chat_type))


class Groups:
    def __init__(self, adapter: Any) -> None:
        if missing := missing_from(adapter):
            raise AttributeError(f"this Hermes' Telegram adapter has no {', '.join(missing)}")
        self.loop = asyncio.get_running_loop()
        self._home = hermes.home()
        self._adapter = adapter
        self._window = Window()
        self._were_private: set[str] = set()
        self._caught_up: set[str] = set()  # supergroups for which earlier ids were looked for

    def install(self, extend: Callable[..., None]) -> None:
        """`extend` wraps one of the adapter's methods. Chats become workspaces only once the last is in."""
        guard = Guard(_is_safe_anywhere, withhold=lambda _: None)
        extend("handle_message", around=self._handle_event, parameters=("event",), profile=self._of_event, guard=guard)
        extend("_build_message_event", around=_mark_workspace, parameters=())
        for name in _SWITCHES:
            extend(name, around=_unless_no_mention_needed, parameters=())
        for name in _SENDERS:
            extend(name, around=self._send, parameters=("chat_id", "content"), profile=self._of_chat)
        for name in _HANDLERS:
            extend(name, around=self._handle_update, parameters=("update",), profile=self._of_update)
        extend("connect", around=self._connect, parameters=())
        _extended[self._home, getattr(self._adapter, "_owner_profile", None)] = self
        members.offer(self._home, "telegram", partial(telegram_members.is_member, self._adapter))

    def profile_of(self, chat: str, user: str | None = None, topic: str | None = None) -> Path:
        source = self._adapter.build_source(chat_id=chat, chat_type="group", user_id=user, thread_id=topic)
        return profile_of(self._adapter, source) or self._home

    def _of_event(self, call: Call) -> Path:
        return profile_of(self._adapter, call["event"].source) or self._home

    def _of_chat(self, call: Call) -> Path:
        return self.profile_of(str(call["chat_id"]))

    def _of_update(self, call: Call) -> Path:
        if not (message := call["update"].effective_message) or not message.from_user:
            return self._home
        topic = str(message.message_thread_id) if message.is_topic_message else None
        return self.profile_of(str(message.chat.id), str(message.from_user.id), topic)

    async def holds_one_person(self, chat: str, settings: TelegramSettings) -> bool | None:
        """Asked of Telegram every time; None if it does not say."""
        if not settings.may_be_workspace(chat):
            return False
        request = self._adapter._bot.get_chat_member_count(int(chat))
        count = await answer_to(request, f"Telegram did not count the members of {chat}")
        return None if count is None else bool(count == 2)

    async def _connect(self, call: Call) -> Any:
        """Hermes has no handler for the notices of a group's upgrade, and of who comes and goes."""
        if connected := await call.proceed_async():
            library = import_module("telegram.ext")
            handler = library.MessageHandler(library.filters.StatusUpdate.MIGRATE, self._follow_upgrade)
            self._adapter._app.add_handler(handler)
            comes_or_goes = (
                library.filters.StatusUpdate.NEW_CHAT_MEMBERS | library.filters.StatusUpdate.LEFT_CHAT_MEMBER
            )
            watchers = [
                library.MessageHandler(comes_or_goes, self._follow_members),
                library.ChatMemberHandler(self._follow_members, library.ChatMemberHandler.CHAT_MEMBER),
            ]
            self._adapter._app.add_handlers(watchers, group=_OWN_HANDLER_GROUP)
        return connected

    async def _follow_upgrade(self, update: Any, _context: Any) -> None:
        """Telegram sends one notice under each id."""
        message = update.effective_message
        old, new = message.migrate_from_chat_id or message.chat.id, message.migrate_to_chat_id or message.chat.id
        if profiles.enables_us(home := self.profile_of(str(old))):
            await telegram_upgrades.follow(home, old, new)

    async def _follow_members(self, update: Any, _context: Any) -> None:
        chat = update.effective_chat
        if profiles.enables_us(home := self.profile_of(str(chat.id))):
            await self._catch_up(chat, home)
            await telegram_members.end_stays(home, str(chat.id), telegram_members.absent_in(update))

    async def _catch_up(self, chat: Any, home: Path) -> None:
        unchecked = chat.type == "supergroup" and str(chat.id) not in self._caught_up
        if unchecked and await telegram_upgrades.catch_up(home, self._adapter._bot):
            self._caught_up.add(str(chat.id))

    async def _handle_update(self, call: Call) -> Any:
        message = call["update"].effective_message
        if not (message and message.from_user and message.chat.type in ("group", "supergroup")):
            return await call.proceed_async()
        chat, settings = str(message.chat.id), _settings(self._of_update(call))
        await self._catch_up(message.chat, self._of_update(call))
        is_public = bool(message.chat.username)  # anyone can read a group that has a name, without joining it
        may_be_private = settings.may_be_workspace(chat) and not is_public and self._allowed(message, "dm")
        private = await self.holds_one_person(chat, settings) if may_be_private else False
        if private:
            self._were_private.add(chat)
        elif may_be_private and private is False:
            self._were_private.discard(chat)
        # When Telegram does not answer, the person is still heard, but as in a room.
        heard = private is not False and chat in self._were_private
        is_answer = open_questions.take_as_answer(f"telegram:{message.from_user.id}", chat, message.text or "")
        with holding(_private, bool(private)), holding(_no_mention_needed, heard or is_answer):
            if settings.history_backfill:
                attempt("context window", lambda: self._overhear(message, settings))
            return await call.proceed_async()

    def _allowed(self, message: Any, chat_type: str) -> bool:
        user = str(message.from_user.id)
        chat = user if chat_type == "dm" else str(message.chat.id)
        return is_authorised(self._adapter, self._adapter.build_source(chat_id=chat, chat_type=chat_type, user_id=user))

    def _overhear(self, message: Any, settings: TelegramSettings) -> None:
        """Keep a message that lacks only a mention, unless Hermes' own observing keeps it."""
        text, wanted = message.text or message.caption or "", self._adapter._should_process_message
        if not text or text.startswith("/") or wanted(message):
            return
        with holding(_no_mention_needed, True):
            if not wanted(message):
                return
        if self._allowed(message, "group") and not self._adapter._should_observe_unmentioned_group_message(message):
            self._window.add(_place_of(message), message.from_user.full_name, text, keep=settings.context_cache_limit)

    async def _handle_event(self, call: Call) -> Any:
        event, settings = call["event"], _settings(self._of_event(call))
        source = event.source
        if typed := getattr(event.raw_message, "text", None) or getattr(event.raw_message, "caption", None):
            event.text = with_arguments_apart(typed, event.text or "")
        if user := workspace_user(source.chat_type):
            # The result of background work, which may come long after the message that asked for it.
            if event.internal and not await self.holds_one_person(source.chat_id, settings):
                event.source = changed(source, chat_type="dm", chat_id=user, user_id=user, thread_id=None)
                event.message_id = None
        elif source.chat_type == "group" and event.raw_message and not event.is_command():
            self._add_window(event, settings)
        return await call.proceed_async()

    async def _send(self, call: Call) -> Any:
        """Here, because answers to commands, refusals, notices and the model's own words all name our commands."""
        is_group, bot = str(call["chat_id"]).startswith("-"), self._adapter._bot
        if is_group and bot and isinstance(call["content"], str):
            return await call.proceed_async(content=addressed_to(bot.username, call["content"]))
        return await call.proceed_async()

    def _add_window(self, event: Any, settings: TelegramSettings) -> None:
        if settings.history_backfill and is_authorised(self._adapter, event.source):
            conversation = conversation_key(self._adapter, event.source)
            lines = self._window.take(_place_of(event.raw_message), conversation, limit=settings.history_backfill_limit)
            event.channel_context = "\n\n".join(filter(None, (event.channel_context, lines))) or None


def _place_of(message: Any) -> str:
    """Outside a topic, a thread id only marks a chain of replies."""
    return f"{message.chat.id}:{message.message_thread_id if message.is_topic_message else ''}"
