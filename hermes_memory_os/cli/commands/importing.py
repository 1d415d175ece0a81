"""``import``."""

from argparse import Namespace
from pathlib import Path

from hermes_memory_os.cli.shell import Commands, Report, Shell
from hermes_memory_os.text.quoting import clip, one_line


def register(commands: Commands) -> None:
    parser = commands.add("import", "copy Hermes' MEMORY.md and USER.md into the owner's memory", _import)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="other copies of those files")
    parser.add_argument("--dry-run", action="store_true", help="show what would be saved, and save nothing")


def _import(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.transfer.hermes_files import import_files

    imported = import_files(shell.core, arguments.files, dry_run=arguments.dry_run)
    lines = []
    for item in imported:
        counts = shell.say(f"{len(item.new)} new, {item.known} known", f"新增 {len(item.new)} 条，已有 {item.known} 条")
        lines += [
            f"{item.file.name} -> {item.parent}: {counts}",
            *(f"  {clip(one_line(text), 100)}" for text in item.new),
        ]
    if arguments.dry_run:
        lines.append(shell.say("This was a dry run; nothing was saved.", "这只是预演，没有保存任何内容。"))
    else:
        lines.append(shell.say("The files were left as they are.", "原文件保持不变。"))
    files = [{"file": item.file, "uri": item.parent, "new": item.new, "known": item.known} for item in imported]
    return Report({"dry_run": arguments.dry_run, "files": files}, "\n".join(lines))
