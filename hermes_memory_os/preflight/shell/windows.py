"""cmd and PowerShell, put into the terms of bash, so that one rule holds in all three.

Their languages are not bash, but plain commands read the same once paths, variables and a few names are translated.
"""

import base64
import re
from contextlib import suppress

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.command import Inner, ShellCommand, is_flag
from hermes_memory_os.preflight.shell.words import UNKNOWN

_EQUIVALENTS = {
    name: program
    for program, names in {
        "rm": "remove-item ri rd del erase rmdir",
        "mv": "move-item mi move rename-item rni ren",
        "cp": "copy-item cpi copy xcopy",
        "cat": "get-content select-string findstr get-filehash",
        "ls": "get-childitem gci dir get-item test-path",
        "pkill": "stop-process taskkill",
        "eval": "invoke-expression iex",
    }.items()
    for name in names.split()
}
_CMDLET = r"(?:remove|move|rename|copy|get|set|add|clear|new|stop)-(?:item|childitem|content|location|process)"
_STARTS_AS_WINDOWS = lazy_regex(
    rf"(?i)\s*+(?:{_CMDLET}|rd|del|erase|move|ren|robocopy(?:\.exe)?|rmdir\s++/[sq]|cmd(?:\.exe)?\s++/[ck])\s"
)
_VARIABLE = lazy_regex(r"(?i)%(\w++)%|\$env:(\w++)|\$\{env:(\w++)\}|\$(home)\b")
_QUOTED_OR_NOT = lazy_regex(r""""[^"]*+"|[^"]++""")
_CALL_OPERATOR = lazy_regex(r"(?im)(^|[;{]|&&)[ \t]*+(?:&|call)[ \t]")
_SWITCH = lazy_regex(r"(?i)//?(?:[sqfpyteih]|-y|im|pid|fi|a(?::\S+)?)")  # Git Bash needs the slash twice
_RECURSIVE = lazy_regex(r"(?i)//?s|-r(?:e(?:c(?:u(?:r(?:se?)?)?)?)?)?(?::\S+)?")
_FILTERS = {"-include", "-exclude", "-filter"}
_VALUED = {*_FILTERS, "-erroraction", "-ea", "-encoding", "-pattern"}
_VALUED_IN_POWERSHELL = {"-executionpolicy", "-ep", "-ex", "-windowstyle", "-w", "-workingdirectory", "-wd", "-version"}


def starts_as_windows(script: str) -> bool:
    """Whether its first command is one that only cmd or PowerShell has."""
    return bool(_STARTS_AS_WINDOWS.match(script))


def as_bash(script: str) -> str:
    def with_variables(piece: re.Match[str]) -> str:
        quote = "" if piece[0].startswith('"') else '"'  # a space in the value does not part words
        return _VARIABLE.sub(lambda found: f"{quote}${{{_name_of(found)}}}{quote}", piece[0])

    return _QUOTED_OR_NOT.sub(with_variables, _CALL_OPERATOR.sub(r"\1 ", script).replace("\\", "/"))


def inner_of_windows(command: ShellCommand) -> list[Inner]:
    """The script that a Windows shell is given, or what one of their commands is in bash."""
    program, words = command.program, command.words[1:]
    if program == "cmd":
        start = next((at for at, word in enumerate(words) if word.lower() in ("/c", "/k", "//c", "//k")), len(words))
        return _script(words[start + 1 :])
    if program in ("powershell", "pwsh"):
        return _of_powershell(words, command.stdin)
    if program == "robocopy":
        return _of_robocopy(words)
    if program not in _EQUIVALENTS:
        return []
    recursive, lowered = any(map(_RECURSIVE.fullmatch, words)), [word.lower() for word in words]
    if program == "rmdir" and not recursive:  # bash's own rmdir
        return []
    if "-whatif" in lowered:
        return [["true"]]
    named = [
        word
        for before, word in zip(["", *lowered], words, strict=False)
        if not is_flag(word) and not _SWITCH.fullmatch(word) and before not in _VALUED
    ]
    if _EQUIVALENTS[program] == "eval":
        return _script(named)
    operands = [part for word in named for part in word.split(",") if part]
    flags = ["-r"] if recursive and _FILTERS.isdisjoint(lowered) else []
    if not operands and command.stdin:  # they come down a pipe
        operands = [UNKNOWN]
    return [[_EQUIVALENTS[program], *flags, *operands]]


def _of_robocopy(words: list[str]) -> list[Inner]:
    """It copies what is in its first folder to its second."""
    switches = {word.lower().lstrip("/") for word in words[2:] if word.startswith("/")}
    if len(words) < 2 or "l" in switches:  # /L only lists
        return [["true"]]
    flags = ["--delete"] if switches & {"mir", "purge"} else []
    flags += ["--remove-source-files"] if switches & {"mov", "move"} else []
    return [["rsync", *flags, f"{words[0].rstrip('/')}/", words[1]]]


def _name_of(variable: re.Match[str]) -> str:
    name = next(filter(None, variable.groups())).upper()
    return "HOME" if name in ("USERPROFILE", "HOMEPATH") else name


def _script(words: list[str]) -> list[Inner]:
    """One word is a whole script. Of several, one that holds a space was quoted."""
    quoted = [f'"{word}"' if at and " " in word and '"' not in word else word for at, word in enumerate(words)]
    return [as_bash(" ".join(quoted))] if words else []


def _of_powershell(words: list[str], stdin: str | None) -> list[Inner]:
    """The script is all that follows its own flags, with or without ``-Command``."""
    at = 0
    while at < len(words) and is_flag(flag := words[at].lower()):
        if "-encodedcommand".startswith(flag) or flag == "-ec":
            with suppress(ValueError, IndexError):
                return _script([base64.b64decode(words[at + 1]).decode("utf-16-le")])
            return [UNKNOWN]
        at += 2 if flag in _VALUED_IN_POWERSHELL else 1
    return _script([stdin] if stdin and words[at:] in ([], ["-"]) else words[at:])
