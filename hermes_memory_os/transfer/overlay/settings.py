"""Converts ``memory_write_config.yaml`` and ``disclosure_rules.yaml``. A setting that is already made is kept."""

import hashlib
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import re2
from ruamel.yaml import YAML

from hermes_memory_os.base.config import Config, not_a_map
from hermes_memory_os.base.decoding import FOR_CODE, read_text
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.policy_file import PolicyFile, parse_policy, read_policy
from hermes_memory_os.base.profile import listed, lookup
from hermes_memory_os.transfer.batch import Batch

_MODES = {"shadow": "shadow", "limited_auto": "limited_auto", "full_auto": "limited_auto", "off": "off", "false": "off"}


@dataclass
class Converted:
    capture: dict[str, Any] = field(default_factory=dict)  # for `memory_os.capture` in config.yaml
    disclosure: list[dict[str, Any]] = field(default_factory=list)
    rules: dict[str, dict[str, Any]] = field(default_factory=dict)  # the gate's
    policy: str = ""  # memory_policy.yaml with those two in it; "" if it needs no change


def convert(batch: Batch, config: Config) -> Converted:
    made, policy = Converted(), read_policy(config.home)
    wanted = _capture(batch, _read(config.home / "memory_write_config.yaml"))
    made.capture = {
        key: value for key, value in wanted.items() if lookup(config.hermes, "memory_os", "capture", key) is None
    }
    old = _read(config.home / "disclosure_rules.yaml")
    known = [(lookup(rule, "name"), lookup(rule, "query")) for rule in listed(policy.data, "disclosure", "rules")]
    rules = [_disclosure(old, place) for place in range(len(_list(old, "rules")))]
    made.disclosure = [rule for rule in rules if (rule["name"], rule["query"]) not in known]
    for place in range(len(_list(old, "tool_blocks"))):
        if (rule := _block(batch, old, place)) and lookup(policy.data, "rules", name := _name(rule)) is None:
            made.rules[name] = rule
    if made.disclosure or made.rules:
        made.policy = _extended(policy, made)
    return made


def _read(path: Path) -> PolicyFile:
    file = parse_policy(path, read_text(path, among=FOR_CODE) if path.is_file() else "")
    return replace(file, data=_with_small_keys(file.data))


def _with_small_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key).strip().lower(): _with_small_keys(inner) for key, inner in value.items()}
    return list(map(_with_small_keys, value)) if isinstance(value, list) else value


def _list(file: PolicyFile, key: str) -> list[Any]:
    if not isinstance(file.data.get(key), list | None):
        raise file.error((key,), Words(f"`{key}` must be a list", f"`{key}` 应是列表"))
    return listed(file.data, key)


def _capture(batch: Batch, file: PolicyFile) -> dict[str, Any]:
    inner = ("memory_write",) if "memory_write" in file.data else ()
    old, wanted = lookup(file.data, *inner) or {}, dict[str, Any]()
    if (mode := lookup(old, "mode")) is not None:
        if (name := str(mode).strip().lower().replace("-", "_")) not in _MODES:
            en = "`mode` must be shadow, limited_auto or full_auto"
            raise file.error((*inner, "mode"), Words(en, "`mode` 应是 shadow、limited_auto 或 full_auto"))
        wanted["mode"] = _MODES[name]
    classifier = lookup(old, "llm_classifier")
    if True in (lookup(old, "semantic_classifier", "model_enabled"), classifier, lookup(classifier or {}, "enabled")):
        wanted["model_extraction"] = True
    if rest := ", ".join(
        sorted(str(key) for key in old if key not in ("mode", "semantic_classifier", "llm_classifier"))
    ):
        batch.notes.append(
            Words(
                f"{file.path.name}: these have no counterpart: {rest}", f"{file.path.name}：这些设置没有对应项：{rest}"
            )
        )
    return wanted


def _disclosure(file: PolicyFile, place: int) -> dict[str, Any]:
    rule = file.data["rules"][place]
    written, query, priority = (lookup(rule, key) for key in ("patterns", "query", "priority"))
    patterns = [
        text for each in (written if isinstance(written, list) else [written]) if (text := str(each or "").strip())
    ]
    if not patterns or not str(query or "").strip() or not re.fullmatch(r"-?\d+|None", str(priority)):
        cause = "a rule needs `patterns`, a `query` and, if any, a whole number as `priority`"
        raise file.error(("rules", place), Words(cause, "每条规则都需要 `patterns` 和 `query`，`priority` 应是整数"))
    name = str(lookup(rule, "name") or "")
    return {
        "name": name,
        "patterns": patterns,
        "query": str(query),
        "priority": 5 if priority is None else int(priority),
    }


def _block(batch: Batch, file: PolicyFile, place: int) -> dict[str, Any] | None:
    block = file.data["tool_blocks"][place]
    tool, pattern = (str(lookup(block, key) or "") for key in ("tool", "url_pattern"))
    if not tool or not pattern:
        raise file.error(
            ("tool_blocks", place), Words("a block needs `tool` and `url_pattern`", "需要 `tool` 和 `url_pattern`")
        )
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error:
        why = f"{file.path.name}: the block of {tool} was not converted, since RE2 does not take {pattern}"
        batch.notes.append(Words(why, f"{file.path.name}：{tool} 的拦截规则未转换，RE2 不支持 {pattern}"))
        return None
    instead = " ".join(str(text) for key in ("reason", "alternative") if (text := lookup(block, key)))
    return {"tools": tool, "fields": "**", "regex": pattern, "instead": instead}


def _name(rule: Mapping[str, Any]) -> str:
    return f"overlay-{hashlib.sha256(repr((rule['tools'], rule['regex'])).encode()).hexdigest()[:6]}"


def _extended(policy: PolicyFile, made: Converted) -> str:
    editor, output = YAML(), io.StringIO()
    editor.preserve_quotes, editor.width = True, 2**20
    editor.indent(mapping=2, sequence=4, offset=2)
    if (document := editor.load(policy.text)) is None:  # ruamel would drop the comments of a file with nothing else
        document = {}
        output.write("".join(f"{line}\n" for line in policy.text.splitlines() if line.lstrip().startswith("#")))
    for key, addition in (("disclosure", made.disclosure), ("rules", made.rules)):
        if addition and not isinstance(document.get(key), dict | None):
            raise policy.error((key,), not_a_map(f"`{key}`"))
        if addition:
            document[key] = document.get(key) or {}
            document[key].update(
                {"rules": [*listed(document, key, "rules"), *addition]} if key != "rules" else addition
            )
    editor.dump(document, output)
    return output.getvalue()
