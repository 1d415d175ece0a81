"""What is wrong in one file's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hermes_memory_os.base import yaml_loading
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.extras import install_command
from hermes_memory_os.base.language import Words
from hermes_memory_os.text.secrets import MASK, find_secrets, mask_secrets

ADVICE = {
    "swallowed-exception": Words(
        "every exception is caught and dropped; catch the ones that you expect, or log it",
        "捕获并丢弃了所有异常；请只捕获预期的异常，或记录日志",
    ),
    "empty-catch": Words("the error is dropped; handle it or log it", "错误被丢弃了；请处理或记录日志"),
    "home-path": Words(
        "one user's home folder is written in; take it from HERMES_HOME or HOME",
        "写死了某个用户的主目录；请从 HERMES_HOME 或 HOME 获取",
    ),
    "chat-id": Words("a chat id is written in; take it from the settings", "写死了聊天 ID；请从配置读取"),
    "secret": Words(
        "a key or password is written in; move it to the environment and replace it",
        "写入了密钥或密码；请移到环境变量，并更换它",
    ),
}

_LANGUAGES = {
    "python": (".py", ".pyi"),
    "javascript": (".js", ".mjs", ".cjs", ".jsx"),
    "typescript": (".ts", ".mts", ".cts"),
    "tsx": (".tsx",),
    "bash": (".sh", ".bash"),
}
_IGNORE = re.compile(r"audit: ignore(-file)?\[([\w ,-]+)\]")
# These have a form of their own. The other kinds go by a nearby word, which in code mostly names a variable,
# or by randomness, which in code is mostly a hash or test data.
_SURE_SECRETS = {"private_key", "api_key", "bot_token", "jwt"}
_RANDOM_LOOKING = re.compile(r"""["']?(?=.*\d)(?=.*[A-Za-z])[\w+/=@#!-]{12,}["']?""", re.ASCII)


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    rule: str
    text: str  # the line, with secrets masked


def findings_in(path: Path, text: str) -> list[Finding]:
    lines = text.split("\n")
    ignored = {
        (0 if whole_file else number, rule.strip())
        for number, line in enumerate(lines, 1)
        for whole_file, rules in _IGNORE.findall(line)
        for rule in rules.split(",")
    }
    return [
        Finding(str(path), number, rule, _shown(lines[number - 1], rule))
        for number, rule in sorted({*_by_syntax(path, text), *_secrets(text)})
        if not ignored & {(0, rule), (number, rule)}
    ]


def _shown(line: str, rule: str) -> str:
    """Only the line before may tell that this one holds a secret."""
    masked = mask_secrets(line)
    return MASK if rule == "secret" and masked == line else masked.strip()[:160]


def _by_syntax(path: Path, text: str) -> Iterator[tuple[int, str]]:
    try:
        from ast_grep_py import SgRoot
    except ImportError as error:
        install = install_command("audit")
        raise MemoryOSError(
            "missing_extra",
            f"`audit` needs ast-grep. Run: {install}",
            f"`audit` 需要 ast-grep。请运行：{install}",
        ) from error
    if language := _language(path, text):
        tree = SgRoot(text, language).root()
        for rule in _rules():
            for node in tree.find_all({"rule": rule["rule"]}) if language in rule["languages"] else ():
                yield node.range().start.line + 1, rule["id"]


def _language(path: Path, text: str) -> str | None:
    if script := re.match(r"#!.*\b(?:(python)[\d.]*|(?:ba)?sh)\b", text):
        return script[1] or "bash"
    return next((name for name, suffixes in _LANGUAGES.items() if path.suffix.lower() in suffixes), None)


@cache
def _rules() -> list[dict[str, Any]]:
    return list(yaml_loading.load(Path(__file__).with_name("rules.yaml").read_text(encoding="utf-8")))


def _secrets(text: str) -> Iterator[tuple[int, str]]:
    for kind, start, end in find_secrets(text):
        if kind in _SURE_SECRETS or (kind != "random" and _RANDOM_LOOKING.fullmatch(text, start, end)):
            yield text.count("\n", 0, start) + 1, "secret"
