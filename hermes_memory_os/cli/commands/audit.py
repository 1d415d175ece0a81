"""``audit``: checks a folder of plugins, skills or scripts."""

import os
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.cli.shell import Commands, Report, Shell

_STRICT = "AST_GREP_FAIL_ON_WARNINGS"
_MAX_BYTES = 2_000_000


def register(commands: Commands) -> None:
    parser = commands.add("audit", "look for swallowed errors, home paths, chat ids and secrets in code", _audit)
    parser.add_argument("path", nargs="?", type=Path, default=Path(), help="a folder or file; by default this folder")


def _audit(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.audit.files import files_under
    from hermes_memory_os.audit.findings import ADVICE, findings_in

    if not arguments.path.exists():
        raise MemoryOSError("unreadable_file", f"There is no {arguments.path}.", f"{arguments.path} 不存在。")
    findings, skipped = [], []
    for path in (files := files_under(arguments.path)):
        if (text := _text(path)) is None:
            skipped.append(path)
        else:
            findings += findings_in(path, text)
    read = len(files) - len(skipped)
    lines = [f"{f.file}:{f.line}: {f.rule}: {shell.say(*ADVICE[f.rule])}\n    {f.text}" for f in findings]
    lines.append(
        shell.say(
            f"Warnings: {len(findings)}. Files read: {read}. Skipped as binary, unreadable or large: {len(skipped)}.",
            f"警告：{len(findings)} 条。已读文件：{read} 个。因二进制、无法读取或过大而跳过：{len(skipped)} 个。",
        )
    )
    strict = os.environ.get(_STRICT, "").strip().lower() in ("1", "true", "yes")
    data = {"warnings": [*map(asdict, findings)], "files": read, "skipped": skipped}
    return Report(data, "\n".join(lines), ok=not (strict and findings))


def _text(path: Path) -> str | None:
    from hermes_memory_os.base.decoding import read_text

    try:
        return read_text(path) if path.stat().st_size <= _MAX_BYTES else None
    except MemoryOSError:
        return None
