from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.learning import tables
from hermes_memory_os.storage.claims import Claim


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[tables.learning_queue, tables.learning_calls, tables.forgotten_facts])]
