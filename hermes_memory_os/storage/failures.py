"""Words a database's failure for the person or model that meets it."""

import re

from hermes_memory_os.base.errors import DOCTOR, MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.text.secrets import mask_secrets

_DAMAGE = "malformed|not a database"
# What the system or the driver says, and what that means. The first that fits counts.
_MEANINGS = (
    ("disk is full|No space left|quota exceeded", "The disk is full: free some space.", "磁盘已满，请腾出空间。"),
    (
        "disk I/O error|File too large",
        "The disk refused a write: it may be full or failing.",
        "磁盘拒绝写入，可能已满或有故障。",
    ),
    (
        "readonly database|Read-only file system|unable to open database|Permission denied|Operation not permitted",
        "A file or its folder is read-only, or belongs to another account.",
        "文件或所在目录是只读的，或属于其他账户。",
    ),
    (
        _DAMAGE,
        "The file is damaged, and was left as it is. `{restore}` lists the backups.",
        "文件已损坏，已原样保留。可用 `{restore}` 查看备份。",
    ),
    (
        "database is locked|another write took|lock timeout",
        "Another process is busy with it: try again shortly.",
        "另一个进程正在使用，请稍后重试。",
    ),
    (
        'relation "[a-z_]+" does not exist',
        "The store's tables are gone. `{restore}` lists the backups.",
        "记忆库的数据表不见了。可用 `{restore}` 查看备份。",
    ),
    (
        "statement timeout|QueuePool limit|query_wait_timeout",
        "The server is overloaded or busy with an import: try again shortly.",
        "服务器过载或正在导入，请稍后重试。",
    ),
    (
        "Connect call failed|Connection refused|connection (is|was) closed|shutting down|starting up|^TimeoutError"
        "|terminating connection|Connection reset",
        "The server is down or out of reach. Memory resumes by itself when it is back.",
        "服务器已停止或无法连接，恢复后记忆会自动继续。",
    ),
)


def cause_of(error: BaseException) -> str:
    # SQLAlchemy's wrapper quotes the statement; the driver's own error is the cause.
    original = getattr(error, "orig", None) or error
    first_line = re.sub(r"^<class '[\w.]+'>: ", "", str(original).partition("\n")[0])
    return mask_secrets(first_line).rstrip(".") or type(original).__name__


def unavailable(where: str, error: BaseException) -> MemoryOSError:
    cause = cause_of(error)
    meaning, meaning_zh = next(((f"{en} ", zh) for said, en, zh in _MEANINGS if re.search(said, cause)), ("", ""))
    meaning, meaning_zh = (text.format(restore=Command("restore")) for text in (meaning, meaning_zh))
    return MemoryOSError(
        "store_unavailable",
        f"The memory store ({where}) failed: {cause}. {meaning}Nothing was changed. Run `{DOCTOR}`.",
        f"记忆库（{where}）出错：{cause}。{meaning_zh}未做任何更改。请运行 `{DOCTOR}`。",
    )


def is_damage(error: MemoryOSError) -> bool:
    return error.__cause__ is not None and bool(re.search(_DAMAGE, cause_of(error.__cause__)))


def outcome_unknown(where: str) -> MemoryOSError:
    return MemoryOSError(
        "outcome_unknown",
        f"The memory store ({where}) did not confirm the change, so it may or may not be saved. "
        f"Read it back before you repeat it, and run `{DOCTOR}`.",
        f"记忆库（{where}）没有确认这次更改，可能已保存，也可能没有。重试前请先读取确认，并运行 `{DOCTOR}`。",
    )
