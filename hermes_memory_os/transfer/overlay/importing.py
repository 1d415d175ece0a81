"""Reads all of an overlay install first, so that a flaw anywhere stops the import before anything is saved."""

from collections.abc import Mapping
from dataclasses import dataclass

from hermes_memory_os.accounts import roster
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import OWNER, SHARED
from hermes_memory_os.capture import notes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import links
from hermes_memory_os.people.folders import notes_folder
from hermes_memory_os.storage.archive import Progress, quietly
from hermes_memory_os.transfer import saving
from hermes_memory_os.transfer.batch import Batch
from hermes_memory_os.transfer.overlay import banks, database, detection, files, settings
from hermes_memory_os.transfer.overlay.graph import Conversion, Ledger
from hermes_memory_os.transfer.overlay.owners import Owners

NONE = "none"


@dataclass(frozen=True)
class Imported:
    batch: Batch
    saved: saving.ImportTally
    totals: Mapping[str, int | None]
    ledger: Ledger
    owners: Mapping[str, str | None]
    settings: settings.Converted  # for the caller to write


def import_overlay(
    core: Core,
    url: str,
    hindsight: str,
    chosen: Mapping[str, str],
    *,
    dry_run: bool,
    also_forgotten: bool = False,
    progress: Progress = quietly,
) -> Imported:
    """An empty `url` or `hindsight` means the one that the overlay's settings name, and `NONE` leaves that part out."""
    config, batch = core.config, Batch("overlay")
    if not (url := url or detection.database_url(config)):
        raise MemoryOSError(
            "nothing_to_import",
            "Neither MEMORY_GRAPH_DB_URL nor MEMORY_GRAPH_DB_PASSWORD is set. Give the overlay's database as "
            "`--url postgresql://...`, or `--url none` to import only its files. Nothing was changed.",
            "没有设置 MEMORY_GRAPH_DB_URL 或 MEMORY_GRAPH_DB_PASSWORD。请用 `--url postgresql://...` 指定 overlay "
            "的数据库，或用 `--url none` 只导入它的文件。未做任何更改。",
        )
    tables = database.snapshot(url) if url.lower() != NONE else database.Tables({}, {}, {})
    owners = Owners(core, {path["namespace"] for path in tables.rows.get("mg_paths", ())}, chosen)
    ledger = Conversion(tables, owners, batch).run()
    files.read_proposals(batch, config, owners)
    personal = files.read_notes(batch, core.home, owners)
    if not (hindsight := hindsight or banks.configured_url(config)):
        batch.notes.append(
            Words(
                "No setting names Hindsight. To copy its banks, add --hindsight URL.",
                "设置中没有 Hindsight 的地址。要复制它的记忆库，请加上 --hindsight URL。",
            )
        )
    elif hindsight.lower() != NONE:
        banks.read(batch, config, hindsight, owners, progress)
    converted = settings.convert(batch, config)
    _advise(core, batch, owners)

    saved = saving.save(core, batch, dry_run=dry_run, also_forgotten=also_forgotten, progress=progress)
    if not dry_run:
        if _is_unlinked(core, owners):
            links.link(core, owners.terminal_account, OWNER)
        for namespace, name, entries in personal:
            _seed_notes(core, namespace, name, entries)
    return Imported(batch, saved, tables.totals, ledger, owners.asked, converted)


def _advise(core: Core, batch: Batch, owners: Owners) -> None:
    if unused := owners.unused_choices():
        raise MemoryOSError(
            "bad_argument",
            f"--map names {unused[0]!r}, which the overlay does not have. Nothing was imported; --dry-run lists them.",
            f"--map 指定的 {unused[0]!r} 在 overlay 中不存在。未导入任何内容，可用 --dry-run 查看现有的名称。",
        )
    if _is_unlinked(core, owners):
        account = owners.terminal_account
        batch.notes.append(
            Words(
                f"{account} is the overlay's default_terminal_user, and becomes an account of the owner.",
                f"{account} 是 overlay 的 default_terminal_user，将成为所有者的账号。",
            )
        )
    if not owners.terminal_account and any(fact.namespace == SHARED for fact in batch.facts):
        batch.notes.append(
            Words(
                "The overlay's shared namespace also took what you saved in the terminal, and everybody's direct chats "
                "read shared memory. To keep it to yourself, import with `--map shared=owner`.",
                "你在终端保存的内容也在 overlay 的共享命名空间里，而所有人的私聊都能读到共享记忆。"
                "若只想留给自己，请在导入时加上 `--map shared=owner`。",
            )
        )


def _is_unlinked(core: Core, owners: Owners) -> bool:
    account = owners.terminal_account
    return bool(account) and not owners.is_chosen(account) and roster.current(core.home).person(account) != OWNER


def _seed_notes(core: Core, namespace: str, name: str, entries: list[str]) -> None:
    """They stay in that person's prompt, as they were. Hermes caps the file, so one that is in use is left alone."""
    if namespace.startswith("user:") and not (notes_folder(core.home, namespace) / name).exists():
        notes.rewrite(core.home, namespace, name, lambda present: present or entries)
