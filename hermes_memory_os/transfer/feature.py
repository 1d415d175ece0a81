from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.storage.claims import Claim
from hermes_memory_os.transfer import receipts
from hermes_memory_os.transfer.tables import import_receipts


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[import_receipts], files=["scratch-*"], before_merge=receipts.drop_twins)]
