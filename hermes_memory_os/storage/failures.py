"""Explains a database's failure to the person or model that meets it."""

import re
import sqlite3

from hermes_memory_os.base.errors import DOCTOR, MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words, untranslated
from hermes_memory_os.text.secrets import mask_secrets

DAMAGED = Words(
    "The file is damaged, and was left as it is. `{restore}` lists the backups.",
    "文件已损坏，已原样保留。可用 `{restore}` 查看备份。",
)
BUSY = Words("Another process is busy with it: try again shortly.", "另一个进程正在使用，请稍后重试。")
# What the system or the driver says, and what that means. The first that fits counts.
_MEANINGS = {
    "disk is full|No space left|quota exceeded": Words("The disk is full: free some space.", "磁盘已满，请腾出空间。"),
    "disk I/O error|File too large": Words(
        "The disk refused a write: it may be full or failing.", "磁盘拒绝写入，可能已满或有故障。"
    ),
    r"\[WinError (5|32)\]": Words(
        "Another program may have the file open: stop Hermes and its gateway, and try again.",
        "文件可能正被其他程序使用：请停止 Hermes 及其网关后重试。",
    ),
    "readonly database|Read-only file system|unable to open database|Permission denied|Operation not permitted": Words(
        "A file or its folder is read-only, or belongs to another account.", "文件或所在目录是只读的，或属于其他账户。"
    ),
    "malformed|not a database": DAMAGED,
    "database is locked|lock timeout": BUSY,
    'relation "[a-z_]+" does not exist': Words(
        "The store's tables are gone. `{restore}` lists the backups.",
        "记忆库的数据表不见了。可用 `{restore}` 查看备份。",
    ),
    "CERTIFICATE_VERIFY_FAILED": Words(
        "The URL or the settings ask for a verified server (sslmode, sslrootcert or channel_binding). If the server "
        "has an authority of its own, set memory_os.postgres.tls_ca_file to its certificate.",
        "URL 或设置要求验证服务器（sslmode、sslrootcert 或 channel_binding）。"
        "如果服务器使用自己的证书颁发机构，请把 memory_os.postgres.tls_ca_file 设为它的证书。",
    ),
    "statement timeout|QueuePool limit|query_wait_timeout": Words(
        "The server is overloaded or busy with an import: try again shortly.", "服务器过载或正在导入，请稍后重试。"
    ),
    "Connect call failed|Connection refused|connection (is|was) closed|shutting down|starting up|^TimeoutError"
    "|terminating connection|Connection reset": Words(
        "The server is down or out of reach. Memory resumes by itself when it is back.",
        "服务器已停止或无法连接，恢复后记忆会自动继续。",
    ),
}


class StoreFault(sqlite3.DatabaseError):
    """A failure that we find ourselves. It is handled like one of SQLite's."""

    def __init__(self, meaning: Words, cause: Words) -> None:
        super().__init__(cause.en)
        self.meaning = meaning
        self.cause = cause


def cause_of(error: BaseException) -> str:
    # SQLAlchemy's wrapper quotes the statement; the driver's own error is the cause.
    original = getattr(error, "orig", None) or error
    first_line = re.sub(r"^<class '[\w.]+'>: ", "", str(original).partition("\n")[0])
    return mask_secrets(first_line).rstrip(".") or type(original).__name__


def _meaning_of(error: BaseException) -> Words:
    if isinstance(error, StoreFault):
        return error.meaning
    cause = cause_of(error)
    return next((meaning for said, meaning in _MEANINGS.items() if re.search(said, cause)), Words("", ""))


def unavailable(where: str, error: BaseException) -> MemoryOSError:
    cause = error.cause if isinstance(error, StoreFault) else untranslated(cause_of(error))
    meaning = Words(*(text.format(restore=Command("restore")) for text in _meaning_of(error)))
    happened = f"The memory store ({where}) failed: {cause.en}. {meaning.en}".rstrip()
    return MemoryOSError(
        "store_unavailable",
        f"{happened} Nothing was changed. Run `{DOCTOR}`.",
        f"记忆库（{where}）出错：{cause.zh}。{meaning.zh}未做任何更改。请运行 `{DOCTOR}`。",
    )


def is_damage(error: MemoryOSError) -> bool:
    return error.__cause__ is not None and _meaning_of(error.__cause__) is DAMAGED


def outcome_unknown(where: str) -> MemoryOSError:
    return MemoryOSError(
        "outcome_unknown",
        f"The memory store ({where}) did not confirm the change, so it may or may not be saved. "
        f"Read it back before you repeat it, and run `{DOCTOR}`.",
        f"记忆库（{where}）没有确认这次更改，可能已保存，也可能没有。重试前请先读取确认，并运行 `{DOCTOR}`。",
    )
