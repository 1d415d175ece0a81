"""``memory_policy.yaml`` as plain data with line numbers. The gate and recall each read their own keys from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from hermes_memory_os.base import yaml_loading
from hermes_memory_os.base.config import not_a_key, not_a_map
from hermes_memory_os.base.decoding import FOR_CODE, MB, read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words, untranslated
from hermes_memory_os.base.profile import FileStamp, file_stamp, lookup
from hermes_memory_os.base.yaml_mistakes import Place, pasting_mistake, repeats_in

FILE_NAME = "memory_policy.yaml"
# Read by recall, or by the overlay alone. The gate lets them be.
RECALL_KEYS = ("query_expansion", "disclosure", "routing_preflight", "conversation_recall", "memory_index")
MAX_BYTES = 10 * MB  # no encoding takes more for the longest YAML that is read

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True, eq=False)
class PolicyFile:
    """One reading of the file. It is shared until the file changes, so it can key a cache; do not alter it."""

    path: Path
    text: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    lines: Mapping[Place, int] = field(default_factory=dict)

    def error(self, place: Place, cause: Words) -> MemoryOSError:
        """An error about the value at `place`, such as ``("rules", 0, "tools")``, that names its line."""
        return _bad_policy(self.path, self._line(place), cause)

    def remark(self, place: Place, cause: Words) -> MemoryOSError:
        """As `error`, for a likely mistake that leaves the file in use."""
        line = self._line(place)
        return MemoryOSError(
            "odd_policy", f"{self.path}, line {line}: {cause.en}.", f"{self.path} 第 {line} 行：{cause.zh}。"
        )

    def _line(self, place: Place) -> int:
        return next((self.lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in self.lines), 1)

    def validate(self, model: type[M], *place: str | int) -> M:
        """The value at `place` as a `model`. A missing or empty value gets the model's defaults."""
        value: Any = self.data
        for step in place:
            value = value[step] if isinstance(step, int) else lookup(value, step)
        try:
            return model.model_validate({} if value is None else value)
        except ValidationError as error:
            # A mistyped key also shows as a missing one, and the typo is the cause.
            problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        inner = tuple(problem["loc"])
        name = ".".join(step for step in (*place, *inner) if isinstance(step, str))
        if problem["type"] == "extra_forbidden":
            cause = not_a_key(name, _keys_at(model, inner[:-1]))
        elif problem["type"] in ("model_type", "dict_type"):
            cause = not_a_map(name)
        else:
            cause = untranslated(f"{name}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": "))
        raise self.error((*place, *inner), cause)


def read_policy(home: Path) -> PolicyFile:
    """The file as it is now; empty if there is none. Costs one ``stat`` while the file stays the same."""
    path = home / FILE_NAME
    outcome = _read(path, file_stamp(path))
    if isinstance(outcome, MemoryOSError):
        raise outcome.with_traceback(None)
    return outcome


@lru_cache(maxsize=32)
def _read(path: Path, stamp: FileStamp) -> PolicyFile | MemoryOSError:
    try:
        return parse_policy(path, read_text(path, MAX_BYTES, FOR_CODE)) if stamp else PolicyFile(path)
    except MemoryOSError as error:
        if error.code == "unreadable_file":  # a change of permissions leaves the stamp as it is
            raise
        return error


def parse_policy(path: Path, text: str) -> PolicyFile:
    """`path` is only named in errors."""
    try:
        loader = yaml_loading.loader_for(text)
        root = loader.get_single_node()
        lines = _lines(root)
        if repeats := repeats_in(root):
            raise _bad_policy(path, repeats[0].line, repeats[0].cause())
        data = loader.construct_document(root) if root else None
    except yaml_loading.YamlTooLarge as error:
        raise _bad_policy(path, error.line, error.words) from None
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        line, cause = pasting_mistake(text, line) or (line, untranslated(f"{error.problem}{began}"))
        raise _bad_policy(path, line, cause) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        raise _bad_policy(path, line, Words("it holds a control character", "含有控制字符")) from None
    except ValueError as error:
        en = f"a date or number from here on cannot be read ({error}); quote it"
        raise _bad_policy(path, 1, Words(en, f"此后有日期或数字无法读取（{error}），请给它加上引号")) from None
    if not isinstance(data, dict | None):
        raise _bad_policy(path, 1, Words("the top level must be `key: value` lines", "顶层必须是 `键: 值`"))
    return PolicyFile(path, text, data or {}, lines)


def _lines(root: yaml.Node | None) -> dict[Place, int]:
    lines: dict[Place, int] = {}
    waiting: list[tuple[Place, yaml.Node | None]] = [((), root)]
    while waiting:
        place, node = waiting.pop()
        if not isinstance(node, yaml.CollectionNode):
            continue
        for index, entry in enumerate(node.value):
            head, value = entry if isinstance(node, yaml.MappingNode) else (entry, entry)
            step = str(head.value) if isinstance(node, yaml.MappingNode) else index
            lines[(*place, step)] = head.start_mark.line + 1
            waiting.append(((*place, step), value))
    return lines


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    schema = model.model_json_schema()

    def resolve(part: dict[str, Any]) -> dict[str, Any]:
        part = part.get("anyOf", [part])[0]
        return dict(schema["$defs"][part["$ref"].rpartition("/")[2]]) if "$ref" in part else part

    part = resolve(schema)
    for step in place:
        inner = part.get("items") if isinstance(step, int) else part.get("properties", {}).get(step)
        part = resolve(inner or part.get("additionalProperties") or {})
    return list(part.get("properties", ()))


def _bad_policy(path: Path, line: int, cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_policy",
        f"Cannot use {path}, line {line}: {cause.en}. Correct the file; it is read again when it changes.",
        f"无法使用 {path}，第 {line} 行：{cause.zh}。请修正该文件，保存后会自动重新读取。",
    )
