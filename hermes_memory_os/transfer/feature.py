from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.storage import receipts
from hermes_memory_os.storage.claims import Claim


@hookimpl
def claims() -> list[Claim]:
    return [Claim(tables=[receipts.import_receipts], files=["scratch-*"], before_merge=receipts.drop_twins)]
