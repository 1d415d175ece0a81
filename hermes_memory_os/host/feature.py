from hermes_memory_os.base.scope import Scope
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.host.install import loaded_copy
from hermes_memory_os.host.providers import migration
from hermes_memory_os.host.wrapping import record
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace
from hermes_memory_os.transcripts import forgotten_messages


@hookimpl
def forget(core: Core, scope: Scope, erasure: Erasure) -> list[Trace]:
    from hermes_memory_os.erase import transcript_marks

    return transcript_marks.forget(core, scope, erasure)


@hookimpl
def claims() -> list[Claim]:
    of_config = ["setup.*", "config-backups", migration.NOTE]
    return [Claim(files=[*of_config, loaded_copy.FOLDER, record.FOLDER, forgotten_messages.FOLDER])]
