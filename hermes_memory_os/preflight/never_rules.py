"""``/mem never``: rules given in chat. The owner's hold for everyone; anyone else's hold only for that person.

They are lines of text in the person's own folder, so they need no database, and move and go with the person.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from hermes_memory_os.accounts.access import person_of
from hermes_memory_os.base.decoding import FOR_CODE, read_text
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.profile import FileStamp, file_stamp
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import folder_of, make_folder
from hermes_memory_os.preflight.log import KIND
from hermes_memory_os.preflight.policy import Policies, variables_of
from hermes_memory_os.preflight.rules import Rule
from hermes_memory_os.preflight.ruleset import Compiled, Ruleset
from hermes_memory_os.preflight.sentences import is_installed_or_known, is_known, sign_of_a_sentence
from hermes_memory_os.storage.erasure import Erasure
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.text.quoting import for_chat
from hermes_memory_os.text.stopwords import STOPWORDS

_MAX_RULES, _MAX_CHARS = 200, 500
_BECAUSE = lazy_regex(r",? because |[，, ]因为 ?")
_VERB = lazy_regex(r"^(?:(?:run|use|open|visit) |(?:运行|执行|使用|打开|访问) ?)")
_FULL_STOP = lazy_regex(r"(?<=[\w`\"'”’])[.!]$|[。！]$")  # not the dot of `git add .`
_SITE = lazy_regex(
    r"https?://\S+|(?:(?:[\w-]+\.)+(?!(?:sh|py|js|exe|cmd|bat)$)[a-z]{2,}|localhost|\d+(?:\.\d+){3})(?::\d+)?(?:/\S*)?"
)
_FILE = lazy_regex(
    r"[^\s:]+\.(?:ya?ml|json|toml|ini|cfg|conf|env|lock|md|txt|csv|xml|log|db|sqlite3?|sql|pem|key|pdf|docx?|xlsx?)"
)
_KINDS = {
    "command": Words("Commands that run {} are now blocked", "运行 {} 的命令现在会被拦截"),
    "url": Words("Calls that visit {} are now blocked", "访问 {} 的调用现在会被拦截"),
    "path": Words("Calls that touch {} are now blocked", "涉及 {} 的调用现在会被拦截"),
    "tools": Words("The tool {} is now blocked", "工具 {} 现在会被拦截"),
}
_IF_EVER_RUN = Words("A command that has the words {} will be refused", "含有 {} 这些词的命令会被拒绝")
_NO_SUCH_PROGRAM = Words(
    "No program {} is installed here. If you meant a wish rather than a command, ask me to remember it instead.",
    "这里没有安装 {} 这个程序。如果你说的是一个要求而不是命令，请改为让我记住它。",
)
_GATE_IS_OFF = Words("The gate is turned off, so this waits until it is on.", "拦截已关闭，开启后才生效。")
_USAGE = Words(
    "Give a command, a site, a path or a tool: `/mem never git push`, `/mem never example.com`, "
    "`/mem never ~/photos`, `/mem never tool cronjob`. Add `because` and a reason or a memory's URI.",
    "请给出命令、网站、路径或工具：`/mem never git push`、`/mem never example.com`、`/mem never ~/photos`、"
    "`/mem never tool cronjob`。可以加上“因为”和理由或某条记忆的 URI。",
)
_SITE_USAGE = Words(
    "Give the site without a port or a query, as in `/mem never example.com/admin`. The rule holds on every port.",
    "网站不要带端口或查询参数，如 `/mem never example.com/admin`。规则对所有端口都有效。",
)


def ruleset(home: Path, person: str, *, discreet: bool = False) -> Ruleset:
    """`discreet` is for where others read the verdict: it then shows neither the rules' words nor their reasons."""
    return _compile(home, tuple((path, file_stamp(path)) for path in _files(home, person)), discreet)


def never(core: Core, scope: Scope, text: str, language: Language) -> str:
    person, line = _person(core, scope), " ".join(text.split())
    if not line:
        # A room is not told what one person has set for themselves.
        lines = [] if scope.audience == "room" else _lines(_files(core.home, person))
        return "\n".join([*(f"- {for_chat(line)}" for line in lines), _USAGE.in_language(language)])
    kind, subject = _subject(line)
    _rule(core.home, line)  # raises if the line makes none
    if kind == "command" and not re.search(rf"[`\"“]{re.escape(subject)}[`\"”]", line):
        _refuse_a_sentence(subject)
    _replace(core.home, person, without=subject, adding=line)
    who = language.pick(" for everyone", "（对所有人）") if person == OWNER else language.pick(" for you", "（对你）")
    undo = for_chat(f"/mem allow {_BECAUSE.split(line)[0]}")
    is_missing = kind == "command" and not is_installed_or_known(subject.split()[0])
    outcome = (_IF_EVER_RUN if is_missing else _KINDS[kind]).in_language(language).format(for_chat(subject))
    reply = [outcome + who + language.pick(f". Undo: {undo}", f"。撤销：{undo}")]
    if is_missing:
        reply.append(_NO_SUCH_PROGRAM.in_language(language).format(for_chat(subject.split()[0])))
    if not core.service(Policies).current().enabled:
        reply.append(_GATE_IS_OFF.in_language(language))
    return "\n".join(reply)


def allow(core: Core, scope: Scope, text: str, language: Language) -> str:
    subject = _subject(" ".join(text.split()))[1]
    if _replace(core.home, _person(core, scope), without=subject):
        shown = for_chat(subject)
        return language.pick(f"Your rule against {shown} is gone.", f"已删除你对 {shown} 的规则。")
    return language.pick(
        "You have no such rule; nothing was changed. `/mem never` lists yours.",
        "你没有这条规则，未做任何更改。`/mem never` 可列出你的规则。",
    )


def argument_for(home: Path, words: str, *, is_quoted: bool, says_run: bool) -> str:
    """What `never` would take, of the words after "never run" or "never use". "" unless they clearly name something."""
    subject = " ".join(words.split())
    if not is_quoted:
        subject = _without_the_sentence(subject)
    try:
        _rule(home, subject)
    except MemoryOSError:
        return ""
    if _subject(subject)[0] != "command":
        return subject
    program = subject.split()[0]
    has_syntax = bool(re.search(r" --?\w|^\./|\.(?:sh|py)\b", subject))
    # Many a program has an everyday word for its name: "never use test data".
    is_program = is_installed_or_known(program) if says_run else is_known(program)
    if program.lower() in STOPWORDS or not (is_program or has_syntax or (is_quoted and says_run)):
        return ""
    if sign_of_a_sentence(subject):
        return f'"{subject}"' if is_quoted else ""
    return subject


def _without_the_sentence(subject: str) -> str:
    """Takes "git push" from "git push without asking"."""
    words = subject.split()
    while len(words) > 1 and (sign := sign_of_a_sentence(" ".join(words))) in words[1:]:
        words = words[: words.index(sign, 1)]
    return " ".join(words)


def forget(home: Path, person: str, erasure: Erasure) -> list[str]:
    """Returns the lines that hold the text. A rule that has it only in its reason stays, without the reason."""

    def edit(lines: list[str]) -> list[str]:
        kept = (line for line in lines if not is_about(line, erasure))
        return [_BECAUSE.split(line)[0] if line in found else line for line in kept]

    found = [line for line in _lines(_files(home, person)) if is_about(line, erasure) or erasure.matches(_reason(line))]
    if found and not erasure.preview:
        _rewrite(home, person, edit)
    return found


def is_about(line: str, erasure: Erasure) -> bool:
    return erasure.matches(_subject(line)[1])


def _reason(line: str) -> str:
    return "".join(_BECAUSE.split(line, maxsplit=1)[1:])


def _person(core: Core, scope: Scope) -> str:
    if not (person := person_of(core, scope)):
        raise MemoryOSError(
            "no_identity",
            "A rule needs a known sender, and this chat gives none. Nothing was changed; send it in a direct chat.",
            "设置规则需要知道发送者是谁，但这个对话没有提供。未做任何更改，请在私聊中发送。",
        )
    return person


def _refuse_a_sentence(subject: str) -> None:
    if word := sign_of_a_sentence(subject):
        raise MemoryOSError(
            "bad_argument",
            f"No rule was made: with {for_chat(word)}, that reads as a sentence, and a rule matches only a command's "
            "own words. Give just the command, as in `/mem never git push`, or ask me to remember the sentence as a "
            "standing instruction. If it is a command as it stands, put it in double quotes.",
            f"没有创建规则：其中有 {for_chat(word)}，看起来是一句话，而规则只匹配命令本身的词。请只给出命令，如 "
            "`/mem never git push`，或者让我把这句话记为长期指令。如果它本来就是一条命令，请用双引号括起来。",
        )


def _subject(line: str) -> tuple[str, str]:
    """The rule's key, such as `url`, and what the line forbids."""
    subject = _FULL_STOP.sub("", _VERB.sub("", _BECAUSE.split(line)[0]).strip()).strip("` ")
    subject = quoted[1] if (quoted := re.fullmatch("[\"'“‘]([^\"']+)[\"'”’]", subject)) else subject
    if tool := re.fullmatch(r"(?:tool|工具) (\S+)", subject):
        return "tools", tool[1]
    # `notes.md` has the shape of a site, and `example.com/notes.md` that of a file.
    if _FILE.fullmatch(subject) and ("/" not in subject or not _SITE.fullmatch(subject)):
        return "path", subject.removeprefix("./")
    if _SITE.fullmatch(subject):
        return "url", subject
    return "path" if re.fullmatch(r"(?:[~/$%]|[A-Za-z]:[/\\])\S*|[.*][^\s/]+", subject) else "command", subject


def _rule(home: Path, line: str, discreet: bool = False) -> Compiled:
    kind, subject = _subject(line)
    reason = _reason(line)
    given: dict[str, Any] = {kind: subject, "instead": "A person said never to do this. Say so if it seems needed."}
    if re.fullmatch(r"(?!http)\w+://\S+", reason):
        given["lesson"] = reason
    elif reason and not discreet:
        given["instead"] += f" Their reason: {reason}"
    if len(line) <= _MAX_CHARS and not unstorable(line) and (kind != "command" or subject.partition(" ")[0].isascii()):
        with suppress(ValueError):
            name = "/mem never" if discreet else f"never {subject}"
            return Compiled(name, "never", Rule.model_validate(given), variables_of(home))
    advice = _SITE_USAGE if kind == "url" else _USAGE
    raise MemoryOSError("bad_argument", f"No rule was made. {advice.en}", f"没有创建规则。{advice.zh}")


@lru_cache(maxsize=256)
def _compile(home: Path, files: tuple[tuple[Path, FileStamp], ...], discreet: bool) -> Ruleset:
    rules = []
    for line in _lines([path for path, _ in files]):
        with suppress(MemoryOSError):  # a line that was added by hand, and is no rule
            rules.append(_rule(home, line, discreet))
    return Ruleset(rules)


def _files(home: Path, person: str) -> list[Path]:
    """Several, after two people's folders were merged."""
    folder = _folder(home, person)
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if re.fullmatch(r"never.*\.txt", name)]  # noqa: PTH208
    except (FileNotFoundError, NotADirectoryError):
        return []


@lru_cache(maxsize=1024)
def _folder(home: Path, person: str) -> Path:
    return folder_of(home, person) / KIND


def _lines(files: list[Path]) -> list[str]:
    return list(
        dict.fromkeys(line for path in files for line in read_text(path, among=FOR_CODE).splitlines() if line.strip())
    )


def _replace(home: Path, person: str, *, without: str, adding: str = "") -> bool:
    """Whether a rule about `without` was there."""

    def edit(before: list[str]) -> list[str]:
        kept = [line for line in before if _subject(line)[1] != without]
        if adding and len(kept) >= _MAX_RULES:
            raise MemoryOSError(
                "too_many_rules",
                f"You already have {_MAX_RULES} rules; nothing was changed. Remove one with `/mem allow`.",
                f"你已有 {_MAX_RULES} 条规则，未做任何更改。可用 `/mem allow` 删除。",
            )
        return [*kept, adding] if adding else kept

    return any(_subject(line)[1] == without for line in _rewrite(home, person, edit))


def _rewrite(home: Path, person: str, edit: Callable[[list[str]], list[str]]) -> list[str]:
    """Returns the lines as they were."""
    folder = make_folder(home, person, KIND)
    with FileLock(folder / "never.lock", timeout=30):
        files = _files(home, person)
        after = edit(before := _lines(files))
        target = folder / "never.txt"
        with replacing(target) as file:
            Path(file.name).chmod(0o644)  # root may write it for the gateway; our folder is private
            file.write("".join(f"{line}\n" for line in after).encode())
        for merged in set(files) - {target}:
            merged.unlink()
    return before
