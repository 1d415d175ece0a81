"""What the owner is told when a profile's store is gone, or is not the one that it had."""

from pathlib import Path

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Words
from hermes_memory_os.storage import backups

NO_HINT = Words("", "")


def missing(home: Path, where: str, hint: Words = NO_HINT) -> MemoryOSError:
    """`hint` says where the store may be."""
    back = _way_back(home)
    return MemoryOSError(
        "store_missing",
        f"This profile has had a memory store, but there is none at {where}. Nothing was changed. {hint.en}{back.en} "
        f"To start with an empty one, run `{Command('db new')}`.",
        f"这个配置档曾有记忆库，但在 {where} 找不到它。未做任何更改。{hint.zh}{back.zh}"
        f"要从空库重新开始，请运行 `{Command('db new')}`。",
    )


def last_used(store: str) -> Words:
    return Words(
        f"It last used the PostgreSQL schema {store}. To use that, set `memory_os.store: {store}` in config.yaml and "
        "check MEMORY_OS_DATABASE_URL. ",
        f"它上次使用的是 PostgreSQL 模式 {store}。要继续使用，请在 config.yaml 中设置 `memory_os.store: {store}`，"
        "并检查 MEMORY_OS_DATABASE_URL。",
    )


UNKNOWN_SCHEMA = Words(
    "If the home was renamed or moved, set `memory_os.store` to its earlier schema, which `\\dn` in psql lists. ",
    "如果主目录改过名或移动过，请把 `memory_os.store` 设为原来的模式（可在 psql 中用 `\\dn` 查看）。",
)


def in_other_schema(schema: str) -> Words:
    return Words(
        f"The schema {schema} holds a memory store, as an earlier release made it behind a pooler that drops "
        f"`search_path`. All profiles that connected that way shared it. To use it, set `memory_os.store: {schema}` "
        "in the config.yaml of the one profile that should have it.",
        f"模式 {schema} 中有一个记忆库：旧版本在丢弃 `search_path` 的连接池后面会把库建在那里，"
        f"所有这样连接的配置档都共用它。要使用它，请只在应当拥有它的那个配置档的 config.yaml 中设置 "
        f"`memory_os.store: {schema}`。",
    )


def misplaced(where: str, schema: str) -> MemoryOSError:
    found = in_other_schema(schema)
    return MemoryOSError(
        "store_missing",
        f"There is no memory store at {where}. Nothing was changed. {found.en} To give this profile an empty one of "
        f"its own, run `{Command('db new')}`.",
        f"在 {where} 没有记忆库。未做任何更改。{found.zh}要为本配置档另建一个空库，请运行 `{Command('db new')}`。",
    )


def started_empty(home: Path, where: str) -> Words:
    back = _way_back(home)
    return Words(f"Memory has started empty ({where}). {back.en}", f"记忆已从空库开始（{where}）。{back.zh}")


def changed(where: str, earlier: str) -> Words:
    return Words(
        f"This profile's memory is now in {where}. What it had before is in {earlier}, and was not brought along.",
        f"本配置档的记忆现在位于 {where}。原有的记忆在 {earlier} 中，没有带过来。",
    )


def shared_with(other: Path, schema: str) -> Words:
    return Words(
        f"This profile names the schema {schema}, as {other} does, so on one database they share all memory. For a "
        "memory of its own, remove `memory_os.store` from its config.yaml.",
        f"本配置档和 {other} 都指定了模式 {schema}，在同一个数据库上会共用全部记忆。"
        "要使用独立的记忆，请从它的 config.yaml 中删除 `memory_os.store`。",
    )


def _way_back(home: Path) -> Words:
    if (newest := next(iter(backups.listed(home)), None)) is None:
        restore = Command("restore FILE")
        return Words(
            f"There is no backup in this profile; `{restore}` takes one from elsewhere.",
            f"这个配置档中没有备份；可用 `{restore}` 从别处的备份恢复。",
        )
    restore = Command("restore")
    return Words(
        f"The newest backup is {newest}; `{restore}` with that file brings it back.",
        f"最近的备份是 {newest}，在 `{restore}` 后面加上该文件即可恢复。",
    )
