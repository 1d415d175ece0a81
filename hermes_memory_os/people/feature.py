from dataclasses import replace
from functools import partial

from hermes_memory_os.accounts import roster, tables
from hermes_memory_os.accounts.access import has_owners_files
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.config import Section
from hermes_memory_os.base.deadlines import at_most
from hermes_memory_os.base.scope import LOCAL_SURFACES, Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.people import (
    conversations,
    copies,
    files,
    folders,
    health,
    mode,
    news,
    presence,
    private_turns,
    roles,
    stays,
)
from hermes_memory_os.people.commands import COMMANDS
from hermes_memory_os.storage.claims import Claim

_STORE_SECONDS = 5


@hookimpl
def settings() -> list[type[Section]]:
    return [PeopleSettings]


@hookimpl
def chat_commands() -> list[ChatCommand]:
    return COMMANDS


@hookimpl
def turn_started(core: Core, scope: Scope, prompt: Prompt) -> None:
    if scope.audience == "nobody":
        return
    if scope.run == "turn":
        attempt("notices", lambda: news.tell(core, scope, prompt))
    if scope == Scope.owner() and prompt.platform in LOCAL_SURFACES:
        return  # Hermes itself records this as the owner's conversation, so the terminal never waits for the store
    person_speaks = scope.run in ("turn", "background")
    if person_speaks:
        mode.hear(core, scope)

    def record() -> None:
        if person_speaks:
            mode.register(core, scope, prompt.account_name)
        conversations.record(core, scope, prompt.conversation)
        presence.confirm(core, scope)

    attempt_within(at_most(_STORE_SECONDS), "people", record)


@hookimpl
def after_turn(core: Core, scope: Scope, turn: FinishedTurn) -> None:
    presence.note_turn(core, scope, turn.prompt)


@hookimpl
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    refusal = roles.check(core, scope, call) or files.check(core, scope, call)
    if refusal is None or (hint := roles.how_to_link(core, scope)) is None:
        return refusal
    if not roles.RULES.isdisjoint(refusal.rules):
        notices.tell_once(call.conversation, news.HOW_TO_LINK, hint)  # since a model may leave it out of its reply
    return replace(refusal, message=f"{refusal.message} Tell the user: {hint.en}")


@hookimpl
def after_tool_call(core: Core, scope: Scope, call: ToolCall, result: str) -> None:
    makes_files = call.name in ("text_to_speech", "web_extract") or call.name.startswith("browser_")
    if makes_files and not has_owners_files(core, scope):
        files.note_made(core, scope, call.name, result)


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [
        Check("people", partial(health.check_people, core)),
        Check("roles", partial(health.check_roles, core)),
        Check("isolation", partial(health.check_isolation, core)),
        Check("file_guard", partial(health.check_file_guard, core)),
        Check("job_audience", partial(health.check_jobs, core)),
        Check("telegram_groups", partial(health.check_telegram, core)),
    ]


@hookimpl
def claims() -> list[Claim]:
    return [
        Claim(
            tables=[tables.accounts, tables.trusted_rooms, tables.link_attempts, tables.conversations],
            files=[folders.FILES],
            before_merge=conversations.drop_duplicates,
            before_erase=conversations.disown,
            paths_of=folders.folders_of,
            merge_files=folders.merge_folders,
        ),
        Claim(tables=[tables.stays], before_erase=stays.erase_person),
        Claim(files=[f"*{roster.COPY}*", roster.LOCK, *news.FILES, private_turns.FOLDER, copies.WRITTEN]),
    ]
