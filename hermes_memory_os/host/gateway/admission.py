"""Checks a chat message before Hermes acts on it, and withholds what no working wrap guards."""

from typing import Any

from hermes_memory_os.base.boundary import attempt, attempt_within, log
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.platforms.adapter_calls import adapter_of, admits, command_of, is_shared, start_task

_STORE_SECONDS = 5


def refuse_if_barred(event: Any, gateway: Any) -> MemoryOSError | None:
    """The refusal that the sender was given, if the message must go no further."""
    if refusal := attempt("checking a message", lambda: _refusal_of(event, gateway)):
        attempt("refusing a message", lambda: _reply(event, gateway, refusal))
    return refusal


def join_other_ids(source: Any, gateway: Any) -> None:
    """Brings in what the sender has saved under another id, or as another kind of chat."""
    if not (scope := identity.current()).account:
        return
    core = hermes.core()
    from hermes_memory_os.accounts import roster
    from hermes_memory_os.people import links

    known = roster.current(core.home).accounts.get(scope.account)
    was_a_direct_chat = known and known.chat
    if scope.platform == "ntfy" and was_a_direct_chat:
        attempt_within(_STORE_SECONDS, "people", lambda: links.make_room_of(core, scope.account))
    if scope.platform not in links.SEVERAL_IDS:
        return
    other_ids = {source.user_id_alt} - {None, ""}
    if scope.platform == "whatsapp":
        other_ids = hermes.resolve("gateway.whatsapp_identity", "expand_whatsapp_aliases")(scope.speaker)
    if (apart := links.ids_apart(core, scope, other_ids)) and admits(gateway, source):
        attempt_within(_STORE_SECONDS, "people", lambda: links.join_ids(core, scope, apart))


def _refusal_of(event: Any, gateway: Any) -> MemoryOSError | None:
    """What a sender may not do is no failure of ours. Any other error is raised, and refuses the message too."""
    try:
        _check_message(event, gateway)
    except MemoryOSError as error:
        if error.code != "forbidden":
            raise
        log.info("A message was refused: %s", error)
        return error
    return None


def _check_message(event: Any, gateway: Any) -> None:
    scope, command = identity.current(), command_of(event)
    is_direct_in_matrix = scope.platform == "matrix" and scope.audience == "direct"
    if is_direct_in_matrix and not guards.is_up("matrix_rooms"):
        raise guards.withheld_from_all(Words("direct chats in Matrix", " Matrix 私聊"), "matrix_rooms")
    could_list_others = command in ("resume", "sessions") and not guards.is_sole_user(scope)
    if could_list_others and not guards.is_up("resume"):
        raise guards.withheld_from_all(Words(f"/{command}", f" /{command}"), "resume")
    if not guards.has_owners_files(scope):
        _check_anothers_message(event, gateway, scope)


def _check_anothers_message(event: Any, gateway: Any, scope: Scope) -> None:
    """For a sender who does not have the owner's files."""
    core = hermes.core()
    from hermes_memory_os.host.gateway.typed_commands import check_command
    from hermes_memory_os.people.admitted import only_the_owner
    from hermes_memory_os.people.files import REFERENCE
    from hermes_memory_os.people.slash_commands import GIT_REFERENCE, check_references

    check_command(event, gateway, scope)
    if event.media_urls:  # the text may be a document's, which its sender did not type
        event.text = GIT_REFERENCE.sub(lambda found: found[0].replace("@", "＠"), event.text or "")
    check_references(core, scope, event.text or "")
    for wrap in ("attachments", "agents"):
        if not guards.is_up(wrap):
            raise guards.withheld(Words("this bot", "这个机器人"), wrap)
    if REFERENCE.search(event.text or "") and not guards.is_up("references"):
        raise guards.withheld(Words("@ references", " @ 引用"), "references")
    if scope.audience != "room":
        return
    if not guards.is_up("speakers") and is_shared(adapter_of(gateway, event.source), event.source):
        raise guards.withheld(Words("a conversation that several people share", "多人共用的对话"), "speakers")
    if not guards.is_up("buttons") and not only_the_owner(core):
        raise guards.withheld(Words("this bot in a group", "群里的这个机器人"), "buttons")


def _reply(event: Any, gateway: Any, refusal: MemoryOSError) -> None:
    source, text = event.source, refusal.in_language(hermes.language(event.text or ""))
    if admits(gateway, source):  # Hermes asks only after this hook
        place = gateway._thread_metadata_for_source(source, event.message_id)
        start_task(adapter_of(gateway, source).send(source.chat_id, text, metadata=place))
