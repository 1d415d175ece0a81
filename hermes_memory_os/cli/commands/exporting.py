"""``export``, ``backup`` and ``restore``."""

import time
import zipfile
from argparse import Namespace
from pathlib import Path

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.cli import holders
from hermes_memory_os.cli.caller import insist, require_a_person
from hermes_memory_os.cli.output import showing_progress
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.storage import backups
from hermes_memory_os.storage.archive import Archive, Manifest
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.transfer import exporting, markdown_export, restoring


def contents(shell: Shell, manifest: Manifest) -> str:
    facts, versions, turns = (manifest.rows.get(table, 0) for table in ("nodes", "versions", "turns"))
    return shell.say(
        f"{facts} facts in {versions} versions, {turns} turns, {len(manifest.files)} files",
        f"{facts} 条事实（{versions} 个版本）、{turns} 条对话、{len(manifest.files)} 个文件",
    )


def run_export(shell: Shell, arguments: Namespace) -> Report:
    require_a_person("export")
    holder = None if arguments.all else holders.chosen(shell, arguments) or OWNER
    if holder not in (None, OWNER) and holder not in shell.core.database.read(exporting.names_in_use, EVERYONE):
        raise MemoryOSError(
            "not_found",
            f"Nothing is stored for {holder}, so nothing was written. /mem whoami shows the id of an account or room.",
            f"{holder} 没有任何记忆，未写入文件。/mem whoami 可显示账号或群的 ID。",
        )
    with showing_progress() as progress:
        if arguments.markdown:
            path = (arguments.path or Path(_default_name())).expanduser().absolute()
            written = markdown_export.export(shell.core, path, holder, progress)
            facts, turns = written.facts, written.turns
            what = shell.say(f"{facts} facts, {turns} turns", f"{facts} 条事实、{turns} 条对话")
            return Report({"path": path, "namespace": holder, **vars(written)}, f"{path}: {what}")
        path = _target(shell, arguments, arguments.path or Path())
        return _written(shell, path, exporting.export(shell.core, path, holder, progress))


def run_backup(shell: Shell, arguments: Namespace) -> Report:
    if arguments.path:
        require_a_person("backup FILE")
    path = arguments.path and _target(shell, arguments, arguments.path)
    with showing_progress() as progress:
        return _written(shell, *exporting.back_up(shell.core, path, progress))


def run_restore(shell: Shell, arguments: Namespace) -> Report:
    if arguments.path is None:
        found = backups.listed(shell.home)
        lines = [f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(path.stat().st_mtime))}  {path}" for path in found]
        hint = shell.say(f"Restore one with: {Command('restore')} FILE", f"恢复方法：{Command('restore')} 文件")
        none = shell.say("There is no backup in this profile.", "这个配置档中没有备份。")
        return Report({"backups": found}, [*lines, hint] if found else none)
    require_a_person("restore")
    path = arguments.path.expanduser()
    source = Archive(path)
    source.close()
    whose, what = source.manifest.namespace, contents(shell, source.manifest)
    also = shell.say(" and shared memory", "和共享记忆") if whose == OWNER else ""
    question = shell.say(
        f"Replace the memory of {whose or 'everybody'}{also} with {what}?",
        f"要用 {what} 替换{whose or '所有人'}的记忆{also}吗？",
    )
    insist(question, yes=arguments.yes)
    with showing_progress() as progress:
        done = restoring.restore(shell.core, path, progress)
    text = shell.say(
        f"Restored {what}. What was there is kept in {done.previous}.",
        f"已恢复 {what}。原有内容保存在 {done.previous}。",
    )
    return Report({"path": path, "previous": done.previous, **done.manifest.model_dump()}, text)


def _written(shell: Shell, path: Path, manifest: Manifest) -> Report:
    return Report({"path": path, **manifest.model_dump()}, f"{path}: {contents(shell, manifest)}")


def _default_name() -> str:
    return f"memory-os-{time.strftime('%Y%m%d-%H%M%S')}"


def _target(shell: Shell, arguments: Namespace, path: Path) -> Path:
    path = path.expanduser().absolute()
    if path.is_dir():
        path /= f"{_default_name()}.zip"
    if path.exists() and not zipfile.is_zipfile(path):
        raise MemoryOSError(
            "file_exists",
            f"{path} exists and is no export. Nothing was written; name another file.",
            f"{path} 已存在且不是导出文件。未写入任何内容，请换一个文件名。",
        )
    if path.exists():
        insist(shell.say(f"Write over {path}?", f"要覆盖 {path} 吗？"), yes=arguments.yes)
    return path
