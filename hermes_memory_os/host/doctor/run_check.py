"""Runs one health check, for ``doctor`` and the console."""

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import DOCTOR, MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.host.identity import holding
from hermes_memory_os.host.wrapping import record
from hermes_memory_os.kernel.health import Check, Health


def run_check(check: Check, language: Language) -> Health:
    with holding(record.is_own_call, True):
        result = attempt(check.name, lambda: check.run(language))
    return as_health(result, language) if isinstance(result, MemoryOSError) else result


def as_health(error: MemoryOSError, language: Language) -> Health:
    """An error names its own next step. Advice to run `doctor` is of no use in its own report."""
    detail = error.in_language(language).replace(f" Run `{DOCTOR}`.", "").replace(f"请运行 `{DOCTOR}`。", "")
    if error.code not in ("store_unavailable", "outcome_unknown"):
        return Health("degraded", detail)
    fix = language.pick(
        f"SQLite: check the disk's free space and the folder's permissions, or run `{Command('restore')}`. "
        "PostgreSQL: start the server and check the database URL.",
        f"SQLite：检查磁盘空间和目录权限，或运行 `{Command('restore')}`。PostgreSQL：启动服务器并检查数据库 URL。",
    )
    return Health("degraded", detail, fix)
