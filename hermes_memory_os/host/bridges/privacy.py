"""What public hooks do for privacy: note who wrote and whose a conversation is, and withhold what has no guard."""

from typing import Any

from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import LOCAL_SURFACES, OWNER, Scope
from hermes_memory_os.base.tool_names import canonical
from hermes_memory_os.host import guards, hermes, identity, notices
from hermes_memory_os.host.gateway.adapter_calls import adapter_of, admits, command_of, is_shared
from hermes_memory_os.transcripts.messages import text_of

_NOTES = ("MEMORY.md and USER.md", " MEMORY.md 和 USER.md")
_CHAT = ("this bot", "这个机器人")
_GUARD_OF_TOOL = {
    "memory": ("memory_files", _NOTES),
    "session_search": ("session_search", ("past conversations", "历史对话")),
    "cronjob": ("cron_jobs", ("cron jobs", "定时任务")),
}
_STORE_SECONDS = 5

_replies: set[Any] = set()  # the loop holds a task only weakly


def register(ctx: Any) -> None:
    ctx.register_hook("pre_gateway_dispatch", _before_message)
    ctx.register_hook("pre_llm_call", _before_turn)
    ctx.register_hook("pre_tool_call", _before_call)
    ctx.register_hook("post_tool_call", _after_call)


def _before_call(tool_name: str = "", task_id: str = "", **_: Any) -> dict[str, str] | None:
    tool = canonical(tool_name)
    refusal = attempt("checking a tool call", lambda: _check_call(tool, task_id)) if tool in _GUARD_OF_TOOL else None
    return {"action": "block", "message": str(refusal)} if refusal else None


def _check_call(tool: str, task_id: str) -> None:
    wrap, what = _GUARD_OF_TOOL[tool]
    scope = identity.scope_of_task(task_id)
    if tool == "memory":
        is_open_to, withheld = guards.has_owners_files, guards.withheld
    elif tool == "session_search" and guards.is_sole_user(scope):
        is_open_to, withheld = guards.may_search_everything, guards.withheld_as_forgotten
    else:  # it holds everyone's words
        is_open_to, withheld = guards.is_sole_user, guards.withheld_from_all
    if is_open_to(scope):
        return
    if not guards.is_up(wrap):
        raise withheld(what, wrap)
    # The wraps go by the context, which only this one sets where hooks get a copy of it (Hermes after 0.19).
    if identity.current() != scope and not guards.is_sole_user(scope):
        raise withheld(what, "agents")


def _after_call(tool_name: str = "", result: Any = None, task_id: str = "", **_: Any) -> None:
    if tool_name in ("text_to_speech", "web_extract") or tool_name.startswith("browser_"):
        attempt("noting a tool's files", lambda: _note_made(tool_name, str(result), identity.scope_of_task(task_id)))


def _note_made(tool: str, result: str, scope: Scope) -> None:
    if not guards.has_owners_files(scope):
        from hermes_memory_os.people.files import note_made

        note_made(hermes.core(), scope, tool, result)


def _before_message(event: Any = None, gateway: Any = None, **_: Any) -> dict[str, str] | None:
    attempt("finding the sender's memory", lambda: _gather_memory(event.source, gateway))
    refusal = attempt("checking a message", lambda: _check_message(event, gateway))
    if refusal is None:
        return None
    attempt("refusing a message", lambda: _reply(event, gateway, refusal))
    return {"action": "skip", "reason": refusal.code}


def _gather_memory(source: Any, gateway: Any) -> None:
    """What the sender has saved under another id, or as another kind of chat."""
    if not (scope := identity.current()).account:
        return
    core = hermes.core()
    from hermes_memory_os.accounts import roster
    from hermes_memory_os.people import links, twins

    known = roster.current(core.home).accounts.get(scope.account)
    if scope.platform == "ntfy" and known and known.chat:  # which only a direct chat sets
        attempt_within(_STORE_SECONDS, "people", lambda: links.make_room_of(core, scope.account))
    if scope.platform not in links.SEVERAL_IDS:
        return
    other_ids = {source.user_id_alt} - {None, ""}
    if scope.platform == "whatsapp":
        other_ids = hermes.resolve("gateway.whatsapp_identity", "expand_whatsapp_aliases")(scope.speaker)
    if (apart := twins.apart(core, scope, other_ids)) and admits(gateway, source):
        attempt_within(_STORE_SECONDS, "people", lambda: twins.join(core, scope, apart))


def _check_message(event: Any, gateway: Any) -> None:
    scope, command = identity.current(), command_of(event)
    if scope.platform == "matrix" and scope.audience == "direct" and not guards.is_up("matrix_rooms"):
        raise guards.withheld_from_all(("direct chats in Matrix", " Matrix 私聊"), "matrix_rooms")
    if command in ("resume", "sessions") and not guards.is_sole_user(scope) and not guards.is_up("resume"):
        raise guards.withheld_from_all((f"/{command}", f" /{command}"), "resume")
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
        needed["references"] = ("@ references", " @ 引用")
    in_unguarded_room = scope.audience == "room" and not guards.is_up("speakers")
    if in_unguarded_room and is_shared(adapter_of(gateway, event.source), event.source):
        needed["speakers"] = ("a conversation that several people share", "多人共用的对话")
    if scope.audience == "room" and not guards.is_up("buttons") and not only_the_owner(hermes.core()):
        needed["buttons"] = ("this bot in a group", "群里的这个机器人")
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


def _before_turn(task_id: str = "", session_id: str = "", platform: str = "", user_message: Any = "", **_: Any) -> None:
    scope = identity.scope_of_task(task_id)
    if scope.audience == "nobody":
        return
    if scope.run == "turn":
        attempt("notices", lambda: _tell(scope, session_id, text_of(user_message)))
    # Hermes itself records a conversation at the machine as such, so the owner's terminal never waits for the store.
    if scope != Scope.owner() or platform not in LOCAL_SURFACES:
        attempt("noting the speaker", lambda: _note(scope, session_id))


def _note(scope: Scope, session_id: str) -> None:
    from hermes_memory_os.people import conversations, mode

    core, name = hermes.core(), identity.name_of_speaker(scope)
    speaks = scope.run in ("turn", "background")

    def write() -> None:
        if speaks:
            mode.register(core, scope, name)
        conversations.record(core, scope, session_id)

    if speaks:
        mode.hear(core, scope)
    attempt_within(_STORE_SECONDS, "people", write)


def _tell(scope: Scope, session_id: str, typed: str) -> None:
    from hermes_memory_os.accounts.access import namespace_of
    from hermes_memory_os.people import job_news, mode

    core, language = hermes.core(), hermes.language(typed)
    if namespace_of(core, scope) == OWNER:
        if news := mode.news(core, language):
            notices.tell_once(session_id, news, news)
            mode.news_told(core)
        if jobs := job_news.take(core.home, language):
            notices.tell(session_id, [jobs])
        return
    if welcome := mode.take_welcome(core, scope, language):
        notices.tell_once(session_id, "welcome", welcome)
    for wrap in ("memory_files", "memory_provider"):
        if not guards.is_up(wrap):
            notices.tell_once(session_id, wrap, guards.withheld(_NOTES, wrap).in_language(language))
