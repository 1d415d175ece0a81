"""The first run, what the owner is told about the installation, and the files that `host` keeps."""

from hermes_memory_os import dispatch
from hermes_memory_os.accounts.access import is_owners_turn, namespace_of
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.host import guards, hermes
from hermes_memory_os.host.install import first_run, loaded_copy
from hermes_memory_os.host.providers import migration
from hermes_memory_os.host.wrapping import record
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.storage.claims import Claim


@hookimpl
def profile_opened(core: Core) -> None:
    first_run.set_up_if_new(core)


@hookimpl
def turn_started(core: Core, scope: Scope, prompt: Prompt) -> None:
    if scope.run != "turn" or scope.audience == "nobody":
        return
    if namespace_of(core, scope) != OWNER:
        for wrap, refusal in guards.withheld_notes().items():
            notices.tell_once(prompt.conversation, wrap, refusal.words)
    elif first_run.has_news(core.home) and (news := first_run.take_news(core, hermes.language(prompt.message))):
        notices.tell(prompt.conversation, [news])


@hookimpl
def before_reply(core: Core, scope: Scope, turn: FinishedTurn) -> list[str]:
    if is_owners_turn(core, scope):
        for fault in dispatch.faults():
            notices.tell_once(turn.prompt.conversation, str(fault), fault.words)
    return []


@hookimpl
def claims() -> list[Claim]:
    return [Claim(files=["setup.*", "config-backups", migration.NOTE, loaded_copy.FOLDER, record.FOLDER])]
