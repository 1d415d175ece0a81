"""Keeps anyone but the owner out of Hermes' home, which holds everyone's conversations, notes, jobs and keys."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol
from urllib.parse import urlsplit
from urllib.request import url2pathname

from hermes_memory_os.extension import ToolCall, Verdict
from hermes_memory_os.people.access import has_owners_files, namespace_of
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.people.roles import SHELLS, has_owners_rights, shells_of
from hermes_memory_os.profile import root_of
from hermes_memory_os.scope import Scope
from hermes_memory_os.tool_names import canonical

if TYPE_CHECKING:
    from hermes_memory_os.core import Core

# To read one named file, to list or search all that is below a path, or to write.
Use = Literal["read", "walk", "write"]

REFUSAL = "It holds or contains Hermes' private data, which only the owner's own chats open. Name a path outside it."
# The start of what Hermes replaces with a file or page before a turn.
REFERENCE = re.compile(r"@(?=(?:file|folder|git|url):|(?:diff|staged)\b)")

# What is open inside the home. All else is closed, so that a store that Hermes or a plugin adds starts out private.
_WORKING = ("workspace", "home")
_BOARDS = ("kanban/workspaces", "kanban/attachments", "kanban/boards/*/workspaces", "kanban/boards/*/attachments")
_PUBLISHED = ("skills", "hermes-agent")
# Uploads and generated media lie here under random names: a chat can open its own, and cannot look for others'.
_CACHES = (
    *("cache/images", "cache/audio", "cache/video", "cache/videos", "cache/documents", "cache/screenshots"),
    *("cache/web", "cache/delegation", "image_cache", "audio_cache", "video_cache", "document_cache"),
    *("browser_screenshots", "web_cache", "delegation_cache", "cache/generated"),
)
# Everyone's temporary files. `cache/spillover` beside it stays closed, since its names can be guessed.
_SCRATCH = "cache/scratch"
# The names that `export`, `backup` and `hermes backup` choose for what they write outside the home.
_COPY = re.compile(r"(?:memory-os|hermes-backup)-\d{4}-?\d\d-?\d\d-\d{6}", re.IGNORECASE)
_SYSTEM = (Path("/proc"), Path("/dev/fd"))  # other ways to Hermes' open files and its keys

_FILE_TOOLS: dict[str, Use] = {"read_file": "read", "search_files": "walk", "write_file": "write", "patch": "write"}
_PATH_KEY = re.compile(r"(?:^|_)(?:path|file|dir|directory|workdir|url|uri|source|destination)s?$")
_PATCH_HEADER = re.compile(r"\*\*\*\s*(?:Update|Add|Delete|Move)\s+File:\s*(.+)")


class Paths(Protocol):
    def resolve(self, text: str, turn: str) -> Path:
        """The file that a tool would open in this turn, whose working folder the terminal may have changed."""


def check(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    named, climbing = list(_paths_in(call)), _climbing_skills(call)
    if not (named or climbing) or scope.platform == "curator" or has_owners_files(core, scope):
        return None
    if climbing:
        return Verdict.of_rule("block", "private_files", climbing[0], "Name a skill as skills_list does.")
    for text, use in named:
        if not may_use(core, scope, core.port(Paths).resolve(text, call.turn), use):
            return Verdict.of_rule("block", "private_files", text, REFUSAL)
    return None


def may_use(core: Core, scope: Scope, path: Path, use: Use) -> bool:
    if has_owners_files(core, scope):
        return True
    path, home = path.resolve(), core.home
    if use != "write" and (own := namespace_of(core, scope)) and _within(path, folder_of(home, own)):
        return True
    if _holds_a_copy(path, use):
        return False
    open_to_all = _WORKING if use == "write" else (*_WORKING, *_PUBLISHED)
    if any(_within(path, home / name) for name in open_to_all):
        return True
    if any(_within(path, folder) for pattern in _BOARDS for folder in root_of(home).glob(pattern)):
        return True  # all profiles share the boards
    # It must exist: for a missing file, `read_file` lists similar names in the folder, which are other people's.
    if use == "read" and path.is_file() and any(_within(path, home / name) for name in _CACHES):
        return True
    results = Path(tempfile.gettempdir()) / "hermes-results"  # where Hermes leaves oversized tool results
    if _is_scratch_file(home, path, use) and not _within(path, results):
        # They have no random names, so they are open only to those whose own commands write there.
        return has_owners_rights(core, scope) or bool(shells_of(core, scope.account))
    # An entry of the home may be a link to elsewhere, as notes kept in a synced folder are.
    closed = [root_of(home), *_SYSTEM, *(entry for entry in _entries(home) if entry.name not in open_to_all)]
    if use != "read" or (results.is_dir() and not path.is_file()):
        closed.append(results)
    return not any(_within(path, folder) or (use == "walk" and _within(folder.resolve(), path)) for folder in closed)


def _is_scratch_file(home: Path, path: Path, use: Use) -> bool:
    """A gateway that serves several profiles has its temporary folder in the first one's home."""
    inside = any(_within(path.parent, folder / _SCRATCH) for folder in (home, root_of(home)))
    return inside and (use == "write" or path.exists())


def _holds_a_copy(path: Path, use: Use) -> bool:
    """A search is checked one level down only, since walking all that it would takes as long as the search."""
    below = [entry.name for entry in path.glob("*")] if use == "walk" else []
    return any(_COPY.match(name) for name in (*path.parts, *below))


def _climbing_skills(call: ToolCall) -> list[str]:
    """Hermes 0.16 joins a skill's name to the skills folder unchecked, and so opens any Markdown file."""
    keys = {"skill_view": ("name",), "cronjob": ("skill", "skills")}.get(canonical(call.name), ())
    given = (call.arguments.get(key) for key in keys)
    names = (str(name) for value in given for name in (value if isinstance(value, list) else [value]))
    return [name for name in names if ".." in re.split(r"[/\\:]", name.strip())]


def _entries(home: Path) -> list[Path]:
    return [entry for folder in (home, home / "memories") for entry in folder.glob("*") if entry.is_symlink()]


def _within(path: Path, folder: Path) -> bool:
    """Also where the file system ignores case, or mounts one folder in two places."""
    folder = folder.resolve()
    return path.is_relative_to(folder) or any(_same(step, folder) for step in (path, *path.parents))


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _paths_in(call: ToolCall) -> Iterator[tuple[str, Use]]:
    if call.name in _FILE_TOOLS:
        yield str(call.arguments.get("path") or "."), _FILE_TOOLS[call.name]
        for header in _PATCH_HEADER.findall(str(call.arguments.get("patch") or "")):
            yield from ((name.strip(), "write") for name in (header, *header.split("->")))
    elif call.name not in (*SHELLS, "skill_view") and not call.name.startswith("memory_graph_"):
        # Vision, speech, the browser, a cron job's folder and MCP servers take paths too, under such names.
        for key, given in call.arguments.items():
            for value in (given if isinstance(given, list) else [given]) if _PATH_KEY.search(key) else ():
                if isinstance(value, str) and (text := _local(value.strip())):
                    yield text, _use_of(call.name, key)


def _local(value: str) -> str:
    """The path in a value, or "" for an address on the network."""
    value = value.removeprefix("view-source:")
    if value.lower().startswith("file:"):
        return url2pathname(urlsplit(value).path)
    return "" if re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+:", value) else value


def _use_of(tool: str, key: str) -> Use:
    if re.search("output|destination", key) or re.search("write|edit|move|delete", tool):
        return "write"
    return "read" if re.search("image|video|audio", key) else "walk"
