"""The policy in force: the profile's file over the shipped default, or the last good one while that file is broken."""

import difflib
import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from hermes_memory_os.base.config import not_a_key
from hermes_memory_os.base.decoding import read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.language import Language, Words, untranslated
from hermes_memory_os.base.policy_file import FILE_NAME, RECALL_KEYS, PolicyFile, parse_policy, read_policy
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.preflight import injection, overlay
from hermes_memory_os.preflight.log import KIND
from hermes_memory_os.preflight.rules import Outline, Rule
from hermes_memory_os.preflight.ruleset import Compiled, Ruleset
from hermes_memory_os.preflight.shell.paths import PathStyle

_KEYS = (*Outline.model_fields, overlay.KEY, *RECALL_KEYS)


@dataclass(frozen=True)
class Policy:
    enabled: bool
    rules: Ruleset
    remarks: Sequence[MemoryOSError] = ()  # on a file that is in use all the same
    problem: MemoryOSError | None = None  # why the file as it is now is not in use

    def complaint(self, language: Language) -> str:
        kept = language.pick(" Until then the last good policy holds.", "在此之前沿用上一份有效的策略。")
        return self.problem.in_language(language) + kept if self.problem else ""


class Policies:
    def __init__(self, core: Core) -> None:
        self.variables = variables_of(core.home)
        self._home = core.home
        self._copy = data_folder(core.home) / KIND / "last-good.yaml"
        self._lock = threading.Lock()
        self._reading: PolicyFile | MemoryOSError | None = None
        self._policy: Policy | None = None

    def current(self) -> Policy:
        """Costs one ``stat`` while the file stays the same."""
        reading: PolicyFile | MemoryOSError
        try:
            reading = read_policy(self._home)
        except MemoryOSError as error:
            reading = error
        with self._lock:
            if self._policy is None or reading is not self._reading:
                self._policy, self._reading = self._load(reading), reading
            return self._policy

    def _load(self, reading: PolicyFile | MemoryOSError) -> Policy:
        if isinstance(reading, MemoryOSError):
            return self._last_good(reading)
        try:
            policy = compile_policy(reading, self.variables)
        except MemoryOSError as error:
            return self._last_good(error)
        with suppress(OSError):  # the policy in memory is all that a decision needs
            self._keep(reading.text)
        return policy

    def _last_good(self, problem: MemoryOSError) -> Policy:
        if self._policy:
            return replace(self._policy, problem=problem)
        try:
            policy = compile_policy(parse_policy(self._copy, read_text(self._copy)), self.variables)
        except MemoryOSError:
            policy = compile_policy(PolicyFile(self._home / FILE_NAME), self.variables)
        return replace(policy, problem=problem)

    def _keep(self, text: str) -> None:
        if not text:
            self._copy.unlink(missing_ok=True)
        elif not self._copy.exists() or self._copy.read_bytes() != text.encode():
            make_data_folder(self._home)
            self._copy.parent.mkdir(exist_ok=True)
            with replacing(self._copy) as file:
                Path(file.name).chmod(0o644)  # root may write it for the gateway; our folder is private
                file.write(text.encode())


def variables_of(home: Path) -> dict[str, str]:
    variables = {"HOME": (own := Path.home().as_posix()), "HERMES_HOME": home.as_posix()}
    if PathStyle(own).on_windows:
        usual = {"USERPROFILE": own, "LOCALAPPDATA": f"{own}/AppData/Local", "APPDATA": f"{own}/AppData/Roaming"}
        variables |= {name: os.environ.get(name, folder).replace("\\", "/") for name, folder in usual.items()}
    return variables


def compile_policy(file: PolicyFile, variables: Mapping[str, str]) -> Policy:
    remarks = [_unknown_section(file, str(key)) for key in file.data if key not in _KEYS]
    if isinstance(file.data.get("rules"), list):
        cause = Words(
            "rules must hold a `name:` line for each rule, not a list", "rules 之下每条规则应是一行 `名称:`，而不是列表"
        )
        raise file.error(("rules",), cause)
    outline = file.validate(Outline)
    given = outline.rules or {}
    entries = {name: _over_default(file, name, given.get(name, True)) for name in {**_defaults(), **given}}
    merged = replace(file, data={"rules": entries})
    rules = []
    for name in entries:
        source = "policy" if name in given else "default"
        try:
            rules.append(Compiled(name, source, merged.validate(Rule, "rules", name), variables))
        except ValueError as error:
            raise file.error(("rules", name), untranslated(f"rules.{name}: {error}")) from None
    inherited, more_remarks = overlay.compile_rules(file)
    rules += [Compiled(name, "overlay", rule, variables) for name, rule in inherited.items()]
    return Policy(outline.enabled, Ruleset(rules), [*remarks, *more_remarks])


def _unknown_section(file: PolicyFile, key: str) -> MemoryOSError:
    """A near miss is a mistake that would drop rules. Anything else may be another program's."""
    cause = not_a_key(key, _KEYS)
    if difflib.get_close_matches(key.lower(), (*Outline.model_fields, overlay.KEY), cutoff=0.75):
        raise file.error((key,), cause)
    return file.remark((key,), cause)


def _over_default(file: PolicyFile, name: str, entry: object) -> object:
    default = _defaults().get(name, {})
    if not default and (isinstance(entry, bool) or (isinstance(entry, dict) and entry.keys() == {"enabled"})):
        raise file.error(("rules", name), not_a_key(f"rules.{name}", _defaults()))
    entry = {"enabled": entry} if isinstance(entry, bool) else entry
    return {**default, **entry} if isinstance(entry, dict) else entry


@cache
def _defaults() -> dict[str, dict[str, Any]]:
    path = Path(__file__).with_name("default_policy.yaml")
    rules = dict(parse_policy(path, read_text(path)).data["rules"])
    rules["memory-injection"] = {**rules["memory-injection"], "regex": injection.EXPRESSIONS}
    return rules
