"""Reads a ``SKILL.md`` into its keys and its instructions, and notes what is wrong with it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from hermes_memory_os.base.decoding import FOR_CODE, MB, decode
from hermes_memory_os.base.language import Words, at_line
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.yaml_loading import YamlTooLarge
from hermes_memory_os.text import front_matter

_KEY = lazy_regex(r"^(?P<indent>[ \t]*)(?P<key>[A-Za-z][A-Za-z0-9_-]*)[ \t]*[:：]", re.MULTILINE)
_END_OF_VALUE = lazy_regex(r"\n(?=[^\s#\]-])")  # a line that is neither indented nor part of a list
_LIST_MARKS_AND_QUOTES = lazy_regex(r"^[^\S\n]*-\s|[\[\]\"]|(?<!\w)'|'(?!\w)", re.MULTILINE)
_WIDE_COLON = lazy_regex(r" *[a-z_]{4,}：")
_CONTROLS = lazy_regex(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MAX_HEAD_LINES = 60  # of a front matter that is never closed
_MAX_BYTES = 2 * MB
_MAX_KEYS = 200  # that are read one by one


class Problem(NamedTuple):
    # `fatal`: the instructions cannot be loaded. `error`: something that the file says is lost.
    level: Literal["fatal", "error", "warning"]
    words: Words


@dataclass
class SkillFile:
    keys: dict[str, Any] = field(default_factory=dict)
    body: str = ""
    problems: list[Problem] = field(default_factory=list)

    @property
    def fatal(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.level == "fatal"), None)


def read(path: Path) -> SkillFile:
    file = SkillFile()
    text = _text(path, file.problems)
    if (found := front_matter.split(text)) is None:
        file.body = text.strip()
    elif found.body is None:
        words = Words("no `---` line closes the front matter", "前置信息缺少结尾的 `---`")
        file.problems.append(Problem("fatal", words))
        file.keys = _keys("\n".join(found.head.split("\n")[:_MAX_HEAD_LINES]), found.lines_above, [])
    else:
        file.keys, file.body = _keys(found.head, found.lines_above, file.problems), found.body.strip()
    if not file.body and not file.fatal:
        file.problems.append(Problem("fatal", Words("it has no instructions", "没有正文")))
    return file


def _text(path: Path, problems: list[Problem]) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        words = Words(f"it cannot be read ({error.strerror})", f"无法读取（{error.strerror}）")
        problems.append(Problem("fatal", words))
        return ""
    is_too_large = len(data) > _MAX_BYTES
    if is_too_large or (decoded := decode(data, FOR_CODE)) is None:
        too_large = Words(f"it is over {_MAX_BYTES // MB} MB", f"超过 {_MAX_BYTES // MB} MB")
        unknown = Words("its encoding is unknown; save it as UTF-8", "编码无法识别，请另存为 UTF-8")
        problems.append(Problem("fatal", too_large if is_too_large else unknown))
        # Its keys are ASCII, and still tell whether it is mandatory.
        return re.sub("\r\n?", "\n", data.decode("utf-8-sig", "replace").replace("\x00", ""))
    if not decoded.is_utf8:
        words = Words(
            f"it is in {decoded.encoding}, and Hermes cannot open it until it is saved as UTF-8",
            f"它的编码是 {decoded.encoding}，另存为 UTF-8 之后 Hermes 才能打开它",
        )
        problems.append(Problem("error", words))
    return decoded.text


def _keys(head: str, lines_above: int, problems: list[Problem]) -> dict[str, Any]:
    # Odd spaces and a terminal's colours come along when text is pasted.
    head = re.sub("[\xa0\u3000]", " ", _CONTROLS.sub("", head))
    found = []
    for at, content in enumerate(head.split("\n"), lines_above + 1):
        if _WIDE_COLON.match(content):  # which can leave valid YAML that means something else
            en = f"line {at} has a full-width colon, which Hermes does not read"
            found.append(Problem("error", Words(en, f"第 {at} 行用了全角冒号，Hermes 无法识别")))
    try:
        keys, repeats = front_matter.load(head)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line, cause = mark.line + 1 if mark else 1, _not_yaml(error)
    else:
        if isinstance(keys, dict) and not found:
            problems += [Problem("error", at_line(lines_above + r.line, r.cause(lines_above))) for r in repeats]
            return keys
        line, cause = 1, Words("the front matter is not `key: value` lines", "前置信息不是 `键: 值` 的形式")
    keys = _keys_one_by_one(head, lines_above, found)
    problems += found or [Problem("error", at_line(lines_above + line, cause))]
    return keys


def _keys_one_by_one(head: str, lines_above: int, problems: list[Problem]) -> dict[str, Any]:
    """Hermes still offers a skill whose YAML is bad, by taking each `key: value` line alone, whatever its depth.

    So do we, with the list below a key, so that a mistake in one line cannot make a mandatory skill optional.
    """
    keys: dict[str, Any] = {}
    outermost_first = sorted(_KEY.finditer(head), key=lambda entry: len(entry["indent"]))
    for entry in outermost_first[:_MAX_KEYS]:
        following = _KEY.search(head, entry.end())
        written = _END_OF_VALUE.split(head[entry.end() : following.start() if following else None])[0]
        try:
            value = front_matter.load(f"value: {written}")[0]["value"]
        except yaml.YAMLError as error:
            is_description = entry["key"] == "description"
            value = written if is_description else _LIST_MARKS_AND_QUOTES.sub("", written)
            line, cause = lines_above + head.count("\n", 0, entry.end()) + 1, _not_yaml(error)
            en = f"line {line} is {cause.en}, and was read as plain text"
            words = Words(en, f"第 {line} 行{cause.zh}，已按纯文本读取")
            problems.append(Problem("warning" if is_description else "error", words))
        keys.setdefault(entry["key"], value)
    if block := re.search(r"(?ms)^metadata:(.*)", head):  # the conditions on tools count only within it
        with suppress(yaml.YAMLError):  # which is reported above
            keys["metadata"] = front_matter.load(f"metadata: {_END_OF_VALUE.split(block[1])[0]}")[0]["metadata"]
    return keys


def _not_yaml(error: Exception) -> Words:
    if isinstance(error, YamlTooLarge):
        return Words(f"over a limit ({error.words.en})", f"超出上限（{error.words.zh}）")
    problem = getattr(error, "problem", type(error).__name__)
    return Words(f"not valid YAML ({problem})", f"不是有效的 YAML（{problem}）")
