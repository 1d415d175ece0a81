"""Commands that run other commands: what `sudo`, `xargs`, `sh -c`, `ssh` and their kind would start."""

import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.command import Inner, ShellCommand, is_flag
from hermes_memory_os.preflight.shell.python import commands_in_python
from hermes_memory_os.preflight.shell.windows import inner_of_windows
from hermes_memory_os.preflight.shell.words import UNKNOWN, is_unknown

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"}
PYTHON = lazy_regex(r"python[\d.]*|pypy3?")
REMOTE = {"ssh", "docker", "podman", "kubectl"}

# The words that start a wrapper: its flags that take a value, and how many operands come before the command.
_PREFIXES = {
    tuple(name.split()): (frozenset(flags.split()), operands)
    for names, flags, operands in (
        ("sudo,doas", "-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
        ("env", "-u -C --unset --chdir", 0),
        ("command,builtin,nohup,setsid,busybox,chronic,unbuffer,coproc,torsocks,noglob,winpty,fakeroot", "", 0),
        ("exec", "-a", 0),
        ("time", "-f -o --format --output", 0),
        ("nice,ionice", "-n -c --adjustment --class", 0),
        ("stdbuf", "-i -o -e", 0),
        ("strace,ltrace", "-e -o -s -u", 0),
        ("caffeinate", "-t -w", 0),
        ("proxychains,proxychains4", "-f", 0),
        ("sshpass", "-p -f", 0),
        ("systemd-run", "-u -p -E --unit --property", 0),
        ("timeout,gtimeout", "-s -k --signal --kill-after", 1),
        ("flock", "-w -E --timeout", 1),
        ("chroot,taskset,chrt", "", 1),
        ("xargs", "-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter", 0),
        ("parallel", "-j -n -I --jobs", 0),
        ("watch", "-n --interval", 0),
        ("ssh", "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W", 1),
        ("npx,uvx,bunx", "-p --package --from --with", 0),
        ("uv run,poetry run,pipenv run,pdm run,bundle exec,pnpm exec", "--with --python --project --directory", 0),
        ("conda run,micromamba run", "-n -p --name --prefix", 0),
        ("docker exec,podman exec,docker compose exec", "-e -u -w --env --user --workdir", 1),
        ("kubectl exec", "-c -n --container --namespace", 1),
        ("git submodule foreach,git bisect run,npm exec,yarn exec,mise exec", "", 0),
        ("direnv exec", "", 1),
        ("dotenv run,dotenv", "-e -f", 0),
        ("xvfb-run", "-n -s -f -e", 0),
        ("wsl", "-d -u --distribution --user --cd", 0),
    )
    for name in names.split(",")
}
_JOIN_THEIR_WORDS = {"ssh", "watch", "git", "parallel"}
_NO_PROGRAM = lazy_regex(r"\w+=|[{!]$")
_SCRIPT_FLAG = lazy_regex(r"-[a-zA-Z]*c[a-zA-Z]*|--command")
# The flags whose value is a script.
_SCRIPT_AFTER = {
    **dict.fromkeys(("su", "runuser", "flock", "script"), ("-c", "-lc", "--command")),
    "nix-shell": ("--run", "--command"),
    "git rebase": ("-x", "--exec"),
}
_DESTROYERS = {"rm", "unlink", "shred", "truncate", "mv", "trash", "trash-put", "gzip", "bzip2", "xz"}
FIND_BY_NAME = {"-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename"}


def inner_of(command: ShellCommand) -> list[Inner]:
    program, words = command.program, command.words
    if program in SHELLS:
        return _of_shell(command)
    if program == "eval":
        return [" ".join(words[1:])]
    if program == "trap":
        return list(command.operands[:1])
    if program in ("source", ".") and words[1:2] in ([UNKNOWN], ["/dev/stdin"]):
        return [command.stdin or UNKNOWN]
    if program in ("tmux", "screen"):
        return [word for word in words[1:] if " " in word]
    if program == "find":
        return list(run_by_find(words))
    if PYTHON.fullmatch(program):
        if "-m" in words[1:3]:
            return [words[words.index("-m") + 1 :]]
        return commands_in_python(_after(words, "-c", "-uc", "-Bc", "-Ic") or command.stdin or "")
    if program == "py":  # the launcher on Windows
        return [["python", *(word for word in words[1:] if not re.fullmatch(r"-\d[\d.]*", word))]]
    if program == "docker-compose":
        return [["docker", "compose", *words[1:]]]
    if program == "uv" and command.operands[:1] == ["pip"]:
        return [words[words.index("pip") :]]
    if program in ("at", "batch") and command.stdin:
        return [command.stdin]
    if translated := inner_of_windows(command):
        return translated
    flags = _SCRIPT_AFTER.get(program) or _SCRIPT_AFTER.get(" ".join([program, *words[1:2]]))
    if flags and (script := _after(words[:6], *flags)):
        return [script]
    if program == "env" and words[1:2] in (["-S"], ["--split-string"]):
        return [" ".join(words[2:])]
    if program == "command" and words[1:2] in (["-v"], ["-V"]):
        return []
    for length in (3, 2, 1):
        if len(words) >= length and (prefix := _PREFIXES.get((program, *words[1:length]))):
            return _of_prefix(command, _skip(words[length:], *prefix))
    return []


def killed_by_name(command: ShellCommand, before: list[ShellCommand]) -> list[Inner]:
    """``kill $(pgrep x)`` and ``ps | grep x | xargs kill`` are ``pkill x``."""
    if command.program != "kill" or "-0" in command.flags or not is_unknown("".join(command.words)):
        return []
    lookups = [each for each in before if each.program in ("pgrep", "pidof", "grep") and "-v" not in each.flags]
    names = [re.sub(r"[\[\]]", "", name) for each in lookups for name in each.operands]  # as in `grep [n]ginx`
    if any(word.endswith("gateway.pid") for each in before for word in each.words):
        names.append("gateway")
    return [["pkill", *names]] if names else []


def destroyed_by_search(command: ShellCommand, before: list[ShellCommand]) -> list[Inner]:
    """``find x | xargs rm``, ``rm $(find x)`` and ``ls x | xargs rm`` are ``find x -exec rm {} +``."""
    if command.program not in _DESTROYERS or not is_unknown("".join(command.words)):
        return []
    listers = ("find", "ls") if command.stdin else ("find",)
    places = [at for at, each in enumerate(before) if each.program in listers]
    if not places or "-exec" in (search := before[places[-1]]).flags:
        return []
    words = search.words[1:] if search.program == "find" else search.operands
    if search.flags.isdisjoint(FIND_BY_NAME):
        # With a test of names, even one that all pass, it asks and is not blocked: the list may have been narrowed.
        greps = [each for each in before[places[-1] :] if each.program == "grep" and "-v" not in each.flags]
        wanted = "".join(greps[0].operands[:1]).strip("^$").replace("\\.", ".") if greps else ""
        words = [*words, "-path", f"*{wanted}*" if re.fullmatch(r"[\w./-]+", wanted) else "*"]
    return [["find", *words, "-exec", command.program, "{}", "+"]]


def printed_by(command: ShellCommand) -> str:
    """What the command sends down a pipe."""
    if command.program in ("echo", "printf"):
        printed = [word for word in command.words[1:] if word not in ("-e", "-n", "-ne", "%s", "%s\\n")]
        return " ".join(printed).replace("\\n", "\n")
    if command.program == "tee" or (command.program == "cat" and command.operands in ([], ["-"])):
        return command.stdin or UNKNOWN
    return UNKNOWN


def _of_shell(command: ShellCommand) -> list[Inner]:
    operands = _skip(command.words[1:], frozenset({"-o", "+o", "-O", "--rcfile"}), 0)
    flags = command.words[1 : len(command.words) - len(operands)]
    if "-n" in flags:
        return []
    if any(map(_SCRIPT_FLAG.fullmatch, flags)):
        return [_with_parameters(operands[0], operands[1:])] if operands else []
    if operands == [UNKNOWN]:
        return [UNKNOWN]
    return [command.stdin] if command.stdin and ("-s" in flags or operands in ([], ["-"])) else []


def _with_parameters(script: str, parameters: list[str]) -> str:
    if not parameters:
        return script
    script = script.replace('"$@"', shlex.join(parameters[1:]), 8)
    assignments = "".join(f"_{place}={shlex.quote(value)}; " for place, value in enumerate(parameters[:10]))
    return assignments + re.sub(r"\$(\d)", r"${_\1}", script)


def _of_prefix(command: ShellCommand, words: list[str]) -> list[Inner]:
    if command.program == "xargs" and words:
        given = (command.stdin or UNKNOWN).strip()[:4096]
        own = command.words[: -len(words)]
        mark = _after(own, "-I") or next((word[2:] or "{}" for word in own if word.startswith(("-I", "-i"))), "")
        return [[word.replace(mark, given, 4) for word in words] if mark else [*words, *given.split()]]
    if not words:
        return [command.stdin] if command.program == "ssh" and command.stdin else []
    if command.program in _JOIN_THEIR_WORDS:
        return [" ".join(words)]
    inner = list(dropwhile(_NO_PROGRAM.match, words))
    # More of the wrapper's own flags may follow an assignment.
    return [[command.program, *inner] if inner and inner != words and is_flag(inner[0]) else inner]


def run_by_find(words: list[str]) -> Iterator[list[str]]:
    inner: list[str] | None = None
    for word in words:
        if inner is not None and word in (";", "+"):
            yield inner
            inner = None
        elif inner is not None:
            inner.append(word)
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            inner = []


def _skip(words: list[str], valued: frozenset[str], operands: int) -> list[str]:
    """The words after a wrapper's own flags and operands."""
    place = 0
    while place < len(words):
        word = words[place]
        if word in valued or (re.fullmatch(r"-[a-zA-Z]{2,6}", word) and _ends_in(word, valued)):
            place += 1
        elif not is_flag(word):
            if not operands:
                break
            operands -= 1
        place += 1
    return words[place:]


def _ends_in(joined: str, valued: frozenset[str]) -> bool:
    """As in ``sudo -iu git``, but not ``stdbuf -oe``, where the value is part of the word."""
    *others, last = (f"-{letter}" for letter in joined[1:])
    return last in valued and valued.isdisjoint(others)


def _after(words: list[str], *flags: str) -> str:
    return next((words[place + 1] for place, word in enumerate(words[:-1]) if word in flags), "")
