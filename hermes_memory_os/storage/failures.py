"""Words a database's failure for the person or model that meets it."""

from hermes_memory_os.errors import DOCTOR, MemoryOSError
from hermes_memory_os.text.secrets import mask_secrets


def unavailable(where: str, error: BaseException) -> MemoryOSError:
    # SQLAlchemy's wrapper quotes the statement; the driver's own error is the cause.
    original = getattr(error, "orig", None) or error
    cause = mask_secrets(str(original).partition("\n")[0]) or type(original).__name__
    return MemoryOSError(
        "store_unavailable",
        f"The memory store ({where}) failed: {cause}. Nothing was changed. Run `{DOCTOR}`.",
        f"记忆库（{where}）出错：{cause}。未做任何更改。请运行 `{DOCTOR}`。",
    )


def outcome_unknown(where: str) -> MemoryOSError:
    return MemoryOSError(
        "outcome_unknown",
        f"The memory store ({where}) did not confirm the change, so it may or may not be saved. "
        f"Read it back before you repeat it, and run `{DOCTOR}`.",
        f"记忆库（{where}）没有确认这次更改，可能已保存，也可能没有。重试前请先读取确认，并运行 `{DOCTOR}`。",
    )
