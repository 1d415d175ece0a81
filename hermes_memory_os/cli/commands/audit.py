"""``audit``: checks a folder of plugins, skills or scripts."""

import os
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from hermes_memory_os.audit.files import files_under
from hermes_memory_os.audit.findings import ADVICE, findings_in
from hermes_memory_os.base.decoding import FOR_CODE, read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.cli.shell import Report, Shell

_STRICT = "AST_GREP_FAIL_ON_WARNINGS"
_MAX_BYTES = 2_000_000


def run_audit(shell: Shell, arguments: Namespace) -> Report:
    if not arguments.path.exists():
        raise MemoryOSError("unreadable_file", f"There is no {arguments.path}.", f"{arguments.path} 不存在。")
    findings, skipped = [], []
    files = files_under(arguments.path)
    for path in files:
        if (text := _text(path)) is None:
            skipped.append(path)
        else:
            findings += findings_in(path, text)
    read = len(files) - len(skipped)
    lines = [
        f"{f.file}:{f.line}: {f.rule}: {ADVICE[f.rule].in_language(shell.language)}\n    {f.text}" for f in findings
    ]
    lines.append(
        shell.say(
            f"Warnings: {len(findings)}. Files read: {read}. Skipped as binary, unreadable or large: {len(skipped)}.",
            f"警告：{len(findings)} 条。已读文件：{read} 个。因二进制、无法读取或过大而跳过：{len(skipped)} 个。",
        )
    )
    strict = os.environ.get(_STRICT, "").strip().lower() in ("1", "true", "yes")
    data = {"warnings": [*map(asdict, findings)], "files": read, "skipped": skipped}
    return Report(data, lines, ok=not (strict and findings))


def _text(path: Path) -> str | None:
    try:
        return read_text(path, among=FOR_CODE) if path.stat().st_size <= _MAX_BYTES else None
    except MemoryOSError:
        return None
