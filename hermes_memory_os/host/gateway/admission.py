"""Checks a chat message before Hermes acts on it, and withholds what no working wrap guards."""

from typing import Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.platforms.adapter_calls import adapter_of, admits, command_of, is_shared

_CHAT = Words("this bot", "这个机器人")
_STORE_SECONDS = 5

_replies: set[Any] = set()  # the loop holds a task only weakly


def refuse_if_barred(event: Any, gateway: Any) -> MemoryOSError | None:
    """The refusal that the sender was given, if the message must go no further."""
    if refusal := attempt("checking a message", lambda: _check_message(event, gateway)):
        attempt("refusing a message", lambda: _reply(event, gateway, refusal))
    return refusal


def join_other_ids(source: Any, gateway: Any) -> None:
    """Brings in what the sender has saved under another id, or as another kind of chat."""
    if not (scope := identity.current()).account:
        return
    core = hermes.core()
    from hermes_memory_os.accounts import roster
    from hermes_memory_os.people import alternate_ids, links

    known = roster.current(core.home).accounts.get(scope.account)
    if scope.platform == "ntfy" and known and known.chat:  # which only a direct chat sets
        attempt_within(_STORE_SECONDS, "people", lambda: links.make_room_of(core, scope.account))
    if scope.platform not in links.SEVERAL_IDS:
        return
    other_ids = {source.user_id_alt} - {None, ""}
    if scope.platform == "whatsapp":
        other_ids = hermes.resolve("gateway.whatsapp_identity", "expand_whatsapp_aliases")(scope.speaker)
    if (apart := alternate_ids.apart(core, scope, other_ids)) and admits(gateway, source):
        attempt_within(_STORE_SECONDS, "people", lambda: alternate_ids.join(core, scope, apart))


def _check_message(event: Any, gateway: Any) -> None:
    scope, command = identity.current(), command_of(event)
    if scope.platform == "matrix" and scope.audience == "direct" and not guards.is_up("matrix_rooms"):
        raise guards.withheld_from_all(Words("direct chats in Matrix", " Matrix 私聊"), "matrix_rooms")
    if command in ("resume", "sessions") and not guards.is_sole_user(scope) and not guards.is_up("resume"):
        raise guards.withheld_from_all(Words(f"/{command}", f" /{command}"), "resume")
    if guards.has_owners_files(scope):
        return
    from hermes_memory_os.host.gateway.typed_commands import check_command
    from hermes_memory_os.people.admitted import only_the_owner
    from hermes_memory_os.people.files import REFERENCE
    from hermes_memory_os.people.slash_commands import GIT_REFERENCE, check_references

    check_command(event, gateway, scope)
    if event.media_urls:  # the text may be a document's, which its sender did not type
        event.text = GIT_REFERENCE.sub(lambda found: found[0].replace("@", "＠"), event.text or "")
    check_references(hermes.core(), scope, event.text or "")
    needed = {"attachments": _CHAT, "agents": _CHAT}
    if REFERENCE.search(event.text or ""):
        needed["references"] = Words("@ references", " @ 引用")
    in_unguarded_room = scope.audience == "room" and not guards.is_up("speakers")
    if in_unguarded_room and is_shared(adapter_of(gateway, event.source), event.source):
        needed["speakers"] = Words("a conversation that several people share", "多人共用的对话")
    if scope.audience == "room" and not guards.is_up("buttons") and not only_the_owner(hermes.core()):
        needed["buttons"] = Words("this bot in a group", "群里的这个机器人")
    for wrap, what in needed.items():
        if not guards.is_up(wrap):
            raise guards.withheld(what, wrap)


def _reply(event: Any, gateway: Any, refusal: MemoryOSError) -> None:
    import asyncio

    source, text = event.source, refusal.in_language(hermes.language(event.text or ""))
    if admits(gateway, source):  # Hermes asks only after this hook
        place = gateway._thread_metadata_for_source(source, event.message_id)
        task = asyncio.create_task(adapter_of(gateway, event.source).send(source.chat_id, text, metadata=place))
        _replies.add(task)
        task.add_done_callback(_replies.discard)
