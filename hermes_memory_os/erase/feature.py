from hermes_memory_os.erase.scrub import SCRUB
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.runner import JobKind
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.transcripts import forgotten_messages


@hookimpl
def job_kinds() -> list[JobKind]:
    return [SCRUB]


@hookimpl
def claims() -> list[Claim]:
    return [Claim(files=[forgotten_messages.FOLDER])]
