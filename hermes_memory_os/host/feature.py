"""The first run, what the owner is told about extensions, and the files that `host` keeps."""

from hermes_memory_os import dispatch
from hermes_memory_os.accounts.access import is_owners_turn
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.host.install import first_run, loaded_copy
from hermes_memory_os.host.providers import migration
from hermes_memory_os.host.wrapping import record
from hermes_memory_os.kernel import notices
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import FinishedTurn
from hermes_memory_os.storage.claims import Claim


@hookimpl
def profile_opened(core: Core) -> None:
    first_run.set_up_if_new(core)


@hookimpl
def before_reply(core: Core, scope: Scope, turn: FinishedTurn) -> list[str]:
    if is_owners_turn(core, scope):
        for fault in dispatch.take_faults():
            notices.tell_once(turn.prompt.conversation, str(fault), fault.words)
    return []


@hookimpl
def claims() -> list[Claim]:
    return [Claim(files=["setup.*", "config-backups", migration.NOTE, loaded_copy.FOLDER, record.FOLDER])]
