"""One command of a script, with its words sorted into flags and operands."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from hermes_memory_os.base.lazy_regex import lazy_regex

Inner = list[str] | str  # a command's words, or a script

# Programs whose first operand is a subcommand, each with its flags that take a value.
SUBCOMMANDS = {
    name: frozenset(flags.split())
    for names, flags in {
        "git": "-C -c -m -o --git-dir --work-tree --namespace --config-env --message --push-option --repo --grep",
        "docker podman": "-H -c --host --context --config --log-level",
        "kubectl helm": "-n -s --namespace --context --kube-context --kubeconfig --cluster --user --server",
        "systemctl": "-H -M -t -p -s --host --machine --type --property --signal",
        "hermes hermes-memory-os": "-p --profile",
        "npm pnpm yarn bun": "-C -w --prefix --cwd --dir --filter --workspace --registry",
        "pip uv": "--python --directory --project --proxy --cache-dir",
        "gh": "-R --repo",
        "apt apt-get": "-o -c -t",
        "cargo go brew terraform launchctl": "-C",
    }.items()
    for name in names.split()
}
_VALUED = SUBCOMMANDS | {
    "rsync": frozenset(
        {"-e", "-f", "--rsh", "--filter", "--exclude", "--include", "--exclude-from", "--include-from", "--link-dest"}
    )
}
# By program, or by subcommand where that gives a letter another meaning.
_SYNONYMS = {
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "cp": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "git": {"--force": "-f", "--dry-run": "-n"},
    "git commit": {"--no-verify": "-n", "--all": "-a", "--message": "-m"},
    "git push": {"--force": "-f", "--dry-run": "-n", "--delete": "-d", "--set-upstream": "-u"},
    "git branch": {"--force": "-f", "--delete": "-d", "--move": "-m"},
    "git tag": {"--force": "-f", "--delete": "-d"},
    "git stash": {"--include-untracked": "-u", "--all": "-a"},
    "git add": {"--force": "-f", "--dry-run": "-n", "--all": "-A", "--update": "-u"},
    "git rebase": {"--interactive": "-i"},
    "npm": {"--global": "-g", "--force": "-f", "--save-dev": "-D"},
    "pnpm": {"--global": "-g", "--save-dev": "-D"},
    "pip": {"--upgrade": "-U", "--requirement": "-r", "--editable": "-e"},
    "docker": {"--force": "-f", "--all": "-a"},
    "docker compose": {"--volumes": "-v"},
    "kubectl": {"--namespace": "-n", "--all-namespaces": "-A"},
    "helm": {"--namespace": "-n"},
    "rsync": {"--dry-run": "-n"},
    "chmod": {"--recursive": "-R"},
    "chown": {"--recursive": "-R"},
    "sed": {"--in-place": "-i"},
}
# Letters that take the rest of their word as a value: `-uno` holds no `-n`.
_ENDS_ITS_WORD = {
    "git commit": "uSFt",
    "git status": "u",
    "git checkout": "bB",
    **dict.fromkeys(("git merge", "git pull", "git rebase"), "sSX"),
    "sed": "i",
}
# One flag that stands for several.
_SHORT_FOR = {"git branch": {"-D": {"-d", "-f"}, "-M": {"-m", "-f"}}}
# These take any start of a long flag that fits only one.
_CUT_FLAGS_SHORT = {
    *("git", "npm", "pip", "hermes", "hermes-memory-os", "systemctl", "curl", "wget", "tar", "sed", "grep"),
    *("rm", "cp", "mv", "ln", "chmod", "chown", "shred", "truncate", "pkill"),
}
# Each is a flag in its own right, although a longer one begins with it.
_WHOLE_FLAGS = {
    *("--force", "--all", "--ff", "--save", "--color", "--stat", "--prune", "--merge", "--rebase", "--edit", "--tag"),
    *("--upgrade", "--pre", "--user", "--global", "--include", "--exclude", "--data", "--output", "--no-ff"),
}
_LONG_FLAGS_WITH_ONE_DASH = {"find", "go", "terraform", "java", "ffmpeg", "openssl", "sqlite3"}
_PIP = lazy_regex(r"pip3(?:\.\d+)?")
_MODULES = {"hermes_cli.main": "hermes", "hermes_memory_os": "hermes-memory-os"}  # as started by `python -m`
_WINDOWS_ENDING = lazy_regex(r"\.(?:exe|cmd|bat|ps1)$")
_JOINED = lazy_regex(r"-[A-Za-z0-9]+")


@dataclass(eq=False)
class ShellCommand:
    words: list[str]  # with quotes removed and variables filled in
    folder: str
    source: str  # as it was written
    stdin: str | None = None  # from a here-document or a pipe
    reads: list[str] = field(default_factory=list)  # by redirection
    writes: list[str] = field(default_factory=list)
    wraps: bool = False  # its words are another command, which is listed too
    opaque: bool = False  # its name is an unknown value that the shell splits into words, so it could be anything

    @cached_property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    @property
    def flags(self) -> frozenset[str]:
        """One that is known to take a value is there twice: as ``-n`` and as ``-n=prod``."""
        return self._sorted[0]

    @property
    def operands(self) -> list[str]:
        return self._sorted[1]

    def abbreviates(self, flag: str) -> bool:
        """Whether one of its flags is the start of this long one, and means it."""
        cut = (given.partition("=")[0] for given in self.flags if given.startswith("--"))
        return self.program in _CUT_FLAGS_SHORT and any(
            len(name) > 2 and name not in _WHOLE_FLAGS and flag.startswith(name) for name in cut
        )

    @cached_property
    def _sorted(self) -> tuple[frozenset[str], list[str]]:
        flags: set[str] = set()
        operands: list[str] = []
        valued, words = valued_flags(self.program), iter(self.words[1:])
        for word in words:
            if word == "--":
                operands += words
            elif not is_flag(word):
                operands.append(word)
            else:
                found = flags_in(self.program, operands, word)
                last = next((place for place, flag in enumerate(found) if flag in valued), len(found))
                flags.update(found[: last + 1], (word,))
                if last < len(found):
                    attached = "".join(word.partition("=")[1:]) if word.startswith("--") else word[last + 2 :]
                    flags.add(f"{found[last]}={attached.removeprefix('=') if attached else next(words, '')}")
        if self.program == "yarn" and not operands and flags.isdisjoint(("-v", "--version", "-h", "--help")):
            operands = ["install"]
        return frozenset(flags | _implied_flags(self.program, operands, flags)), operands


def _implied_flags(program: str, operands: list[str], flags: set[str]) -> set[str]:
    subcommand, implied = " ".join([program, *operands[:1]]), set()
    for short, parts in _SHORT_FOR.get(subcommand, {}).items():
        if short in flags or parts <= flags:
            implied |= {short, *parts}
    if subcommand == "git push":
        for refspec in operands[1:]:
            if refspec.startswith("+"):
                implied.add("-f")
            if re.match(r"\+?:.", refspec):
                implied.add("-d")
    return implied


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = _WINDOWS_ENDING.sub("", name)
    return "pip" if _PIP.fullmatch(name) else _MODULES.get(name, name)


def valued_flags(program: str) -> frozenset[str]:
    """Those known to take a value, which then is no operand."""
    return _VALUED.get(program, frozenset())


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def flags_in(program: str, operands: list[str], word: str) -> list[str]:
    """Each flag that the word gives, under one name: ``-Rf`` is ``-r`` and ``-f``."""
    subcommand = " ".join([program, *operands[:1]])
    synonyms = _SYNONYMS.get(subcommand) or _SYNONYMS.get(program, {})
    if program not in _LONG_FLAGS_WITH_ONE_DASH and (joined := _JOINED.match(word)):
        letters, valued = joined[0][1:], _ENDS_ITS_WORD.get(subcommand) or _ENDS_ITS_WORD.get(program, "")
        last = next((at for at, letter in enumerate(letters) if letter in valued), len(letters))
        names = [f"-{letter}" for letter in letters[: last + 1]]
    else:
        name = word.partition("=")[0]
        # A long flag may be cut short.
        may_be_cut = len(name) > 2 and name not in _WHOLE_FLAGS
        names = [next((full for full in synonyms if may_be_cut and full.startswith(name)), name)]
    return [synonyms.get(name, name) for name in names]
