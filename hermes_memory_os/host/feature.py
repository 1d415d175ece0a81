from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.host import wrap_record
from hermes_memory_os.host.bridges import loaded
from hermes_memory_os.storage.claims import Claim


@hookimpl
def claims() -> list[Claim]:
    return [Claim(files=["setup.*", "config-backups", loaded.FOLDER, wrap_record.FOLDER])]
