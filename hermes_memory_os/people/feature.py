from dataclasses import replace
from functools import partial

from hermes_memory_os.accounts import roster, tables
from hermes_memory_os.accounts.access import has_owners_files, namespace_of
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.boundary import attempt, attempt_within
from hermes_memory_os.base.config import Section
from hermes_memory_os.base.deadlines import at_most
from hermes_memory_os.base.scope import LOCAL_SURFACES, OWNER, Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.people import (
    commands,
    conversations,
    copies,
    files,
    folders,
    health,
    job_news,
    mode,
    private_turns,
    roles,
)
from hermes_memory_os.storage.claims import Claim

_STORE_SECONDS = 5


@hookimpl
def settings() -> list[type[Section]]:
    return [PeopleSettings]


@hookimpl
def chat_commands() -> list[ChatCommand]:
    return list(commands.COMMANDS)


@hookimpl
def turn_started(core: Core, scope: Scope, prompt: Prompt) -> None:
    if scope.audience == "nobody":
        return
    if scope.run == "turn":
        attempt("notices", lambda: _tell_news(core, scope, prompt))
    # Hermes itself records a conversation at the machine as such, so the owner's terminal never waits for the store.
    if scope != Scope.owner() or prompt.platform not in LOCAL_SURFACES:
        _note_speaker(core, scope, prompt)


@hookimpl
def check_tool_call(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    refusal = roles.check(core, scope, call) or files.check(core, scope, call)
    hint = mode.how_to_link(core, scope) if refusal else None
    if refusal is None or hint is None or not hint.en:
        return refusal
    if not roles.RULES.isdisjoint(refusal.rules):
        notices.tell_once(call.conversation, "welcome", hint)  # in the reply itself, since a model may leave it out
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
            before_merge=conversations.drop_twins,
            before_erase=conversations.disown,
            paths_of=folders.folders_of,
            merge_files=folders.merge_folders,
        ),
        Claim(files=[f"{roster.COPY}*", roster.LOCK, mode.NEWS, mode.WELCOMED]),
        Claim(files=[private_turns.FOLDER, copies.WRITTEN, job_news.FOLDER]),
    ]


def _tell_news(core: Core, scope: Scope, prompt: Prompt) -> None:
    language = core.config.language(prompt.message)
    if namespace_of(core, scope) != OWNER:
        if welcome := mode.take_welcome(core, scope, language):
            notices.tell_once(prompt.conversation, "welcome", welcome)
        return
    if news := mode.news(core, language):
        notices.tell_once(prompt.conversation, news, news)
        mode.news_told(core)
    if jobs := job_news.take(core.home, language):
        notices.tell(prompt.conversation, [jobs])


def _note_speaker(core: Core, scope: Scope, prompt: Prompt) -> None:
    speaks = scope.run in ("turn", "background")

    def write() -> None:
        if speaks:
            mode.register(core, scope, prompt.account_name)
        conversations.record(core, scope, prompt.conversation)

    if speaks:
        mode.hear(core, scope)
    attempt_within(at_most(_STORE_SECONDS), "people", write)
