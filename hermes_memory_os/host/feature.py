from hermes_memory_os.core import Core
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.host import transcripts, wrap_record
from hermes_memory_os.host.bridges import loaded
from hermes_memory_os.host.providers import migration
from hermes_memory_os.scope import Scope
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.storage.erasure import Erasure, Trace


@hookimpl
def forget(core: Core, scope: Scope, erasure: Erasure) -> list[Trace]:
    from hermes_memory_os.host import forgetting

    return forgetting.forget(core, scope, erasure)


@hookimpl
def claims() -> list[Claim]:
    of_config = ["setup.*", "config-backups", migration.NOTE]
    return [Claim(files=[*of_config, loaded.FOLDER, wrap_record.FOLDER, transcripts.FOLDER])]
