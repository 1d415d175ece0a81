"""One command of a script, with its words sorted into flags and operands."""

import re
from dataclasses import dataclass, field
from functools import cached_property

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
        "npm pnpm yarn": "-C -w --prefix --cwd --dir --filter --workspace --registry",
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
    "git branch": {"--force": "-f", "--delete": "-d"},
    "docker compose": {"--volumes": "-v"},
    "kubectl": {"--namespace": "-n"},
    "helm": {"--namespace": "-n"},
    "rsync": {"--dry-run": "-n"},
    "chmod": {"--recursive": "-R"},
    "chown": {"--recursive": "-R"},
    "sed": {"--in-place": "-i"},
}
_LONG_FLAGS_WITH_ONE_DASH = {"find", "go", "terraform", "java", "ffmpeg", "openssl"}
_PIP = re.compile(r"pip3(?:\.\d+)?")
_JOINED = re.compile(r"-[A-Za-z0-9]+")


@dataclass
class Command:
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
        return frozenset(flags), operands


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return "pip" if _PIP.fullmatch(name) else name


def valued_flags(program: str) -> frozenset[str]:
    """Those known to take a value, which then is no operand."""
    return _VALUED.get(program, frozenset())


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


def flags_in(program: str, operands: list[str], word: str) -> list[str]:
    """Each flag that the word gives, under one name: ``-Rf`` is ``-r`` and ``-f``."""
    synonyms = _SYNONYMS.get(" ".join([program, *operands[:1]])) or _SYNONYMS.get(program, {})
    if program not in _LONG_FLAGS_WITH_ONE_DASH and (joined := _JOINED.match(word)):
        names = [f"-{letter}" for letter in joined[0][1:]]
    else:
        name = word.partition("=")[0]
        # A long flag may be cut short.
        names = [next((full for full in synonyms if len(name) > 2 and full.startswith(name)), name)]
    return [synonyms.get(name, name) for name in names]
