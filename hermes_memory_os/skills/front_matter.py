"""Splits a ``SKILL.md`` into its keys and its instructions, and saves what it can of a damaged one.

A mandatory skill must not turn optional through a typing mistake in some other line.
"""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.yaml_mistakes import repeats_in

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_PAIR = re.compile(r"(\s*[\w-]+)\s*:\s*(\S.*)")
_WIDE_COLON = re.compile(r"( *[a-z_]{4,})：")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_MAX_REPAIRS = 10
_MAX_HEAD_LINES = 60  # of a front matter that is never closed
# Every scalar stays text, so that a trigger such as `on`, `1.10` or `12:30` is what was typed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Problem(NamedTuple):
    # `fatal`: the instructions cannot be loaded. `error`: something that the file says is lost.
    level: Literal["fatal", "error", "warning"]
    en: str
    zh: str

    def text(self, language: Language) -> str:
        return language.pick(self.en, self.zh)


@dataclass
class SkillFile:
    keys: dict[str, Any] = field(default_factory=dict)
    body: str = ""
    problems: list[Problem] = field(default_factory=list)


def read(path: Path) -> SkillFile:
    document = SkillFile()
    text = _text(path, document.problems)
    if not (opening := _OPENING.match(text)):
        document.body = text.strip()
    elif closing := _CLOSING.search(text, opening.end()):
        head, document.body = text[opening.end() : closing.start()], text[closing.end() :].strip()
        document.keys = _keys(head.split("\n"), opening[0].count("\n"), document.problems)
    else:
        document.problems.append(Problem("fatal", "no `---` line closes the front matter", "前置信息缺少结尾的 `---`"))
        document.keys = _keys(text[opening.end() :].split("\n")[:_MAX_HEAD_LINES], 1, [])
    if not document.body and all(problem.level != "fatal" for problem in document.problems):
        document.problems.append(Problem("fatal", "it has no instructions", "没有正文"))
    return document


def _text(path: Path, problems: list[Problem]) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        problems.append(Problem("fatal", f"it cannot be read ({error.strerror})", f"无法读取（{error.strerror}）"))
        return ""
    try:
        if "\x00" not in (text := data.decode("utf-8-sig")):
            return re.sub("\r\n?", "\n", text)
    except UnicodeDecodeError:
        pass
    try:
        text = read_text(path)
    except MemoryOSError:
        problems.append(Problem("fatal", "its encoding is unknown; save it as UTF-8", "编码无法识别，请另存为 UTF-8"))
        return re.sub("\r\n?", "\n", data.decode("utf-8-sig", "replace").replace("\x00", ""))
    problems.append(
        Problem("error", "Hermes cannot open it until it is saved as UTF-8", "另存为 UTF-8 之后 Hermes 才能打开它")
    )
    return text


def _keys(lines: list[str], offset: int, problems: list[Problem]) -> dict[str, Any]:
    """Each line that YAML refuses is taken as plain text if it can be, and otherwise left out."""
    # Tabs, no-break spaces and a terminal's colours come along when text is pasted.
    lines = [re.sub(r"\s", " ", _CONTROLS.sub("", line).expandtabs(2)) for line in lines]
    for place, line in enumerate(lines):
        if wide := _WIDE_COLON.match(line):
            lines[place], number = f"{wide[1]}: {line[wide.end() :]}", place + offset + 1
            en = f"line {number} has a full-width colon, which Hermes does not read"
            problems.append(Problem("error", en, f"第 {number} 行用了全角冒号，Hermes 无法识别"))
    for _ in range(_MAX_REPAIRS):
        try:
            loader = _LOADER("\n".join(lines))
            root = loader.get_single_node()
            keys = root and loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            place = _line_at_fault(error, lines)
            lines[place] = _repaired(lines[place], place + offset + 1, str(error.problem), problems)
        except (yaml.YAMLError, RecursionError):
            break
        else:
            if isinstance(keys, dict | None):
                for repeat in repeats_in(root):
                    number, (en, zh) = repeat.line + offset, repeat.cause(offset)
                    problems.append(Problem("error", f"line {number}: {en}", f"第 {number} 行：{zh}"))
                return keys or {}
            break
    problems.append(Problem("error", "the front matter is not `key: value` lines", "前置信息不是 `键: 值` 的形式"))
    return {pair[1].strip(): pair[2] for pair in map(_PAIR.fullmatch, lines) if pair}


def _line_at_fault(error: yaml.MarkedYAMLError, lines: list[str]) -> int:
    """What was left open is noticed only on a later line."""
    left_open = any(word in str(error.context) for word in ("flow", "quoted", "simple key"))
    mark = error.context_mark if left_open else error.problem_mark
    return min(mark.line if mark else 0, len(lines) - 1)


def _repaired(line: str, number: int, cause: str, problems: list[Problem]) -> str:
    pair = _PAIR.fullmatch(line)
    quoted = f"{pair[1]}: {json.dumps(pair[2].strip('[]{}'), ensure_ascii=False)}" if pair else ""
    if pair and not pair[2].startswith('"'):
        problems.append(
            Problem(
                "warning" if pair[1] == "description" else "error",
                f"line {number} is not valid YAML ({cause}), and was read as plain text",
                f"第 {number} 行不是有效的 YAML（{cause}），已按纯文本读取",
            )
        )
        return quoted
    problems.append(
        Problem(
            "error",
            f"line {number} is not valid YAML ({cause}), and was left out",
            f"第 {number} 行不是有效的 YAML（{cause}），已忽略",
        )
    )
    return ""
