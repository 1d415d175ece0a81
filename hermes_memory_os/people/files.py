"""Which files a chat may open.

Hermes' home holds everyone's conversations, notes, jobs and keys, so it is closed outside the owner's own chats. The
rest of the machine is the owner's too, and is open only to those whose shell would reach it anyway.
"""

import re
import tempfile
from pathlib import Path
from typing import Protocol

from hermes_memory_os.accounts.access import has_owners_files, namespace_of
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.profile import lookup, root_of, skill_folders
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.people import copies
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.people.named_paths import Use, climbing_skills, our_command_in, paths_in
from hermes_memory_os.people.roles import has_a_shell

_PRIVATE = (
    "It holds or contains Hermes' private data, which only the owner's own chats open. Name a path outside it. The "
    "owner can make a room their own under `memory_os.people.own_rooms`."
)
_NOT_OPENED = (
    "This chat opens only its own uploads, and no private data. The owner can open a folder to it under "
    "`memory_os.people.open_folders`."
)
# The start of what Hermes replaces with a file or page before a turn.
REFERENCE = re.compile(r"@(?=(?:file|folder|git|url):|(?:diff|staged)\b)")

# What is open inside the home. All else is closed, so that a store that Hermes or a plugin adds starts out private.
_WORKING = ("workspace", "home")
_BOARDS = ("kanban/workspaces", "kanban/attachments", "kanban/boards/*/workspaces", "kanban/boards/*/attachments")
# Uploads and generated media lie here under random names: a chat can open its own, and cannot look for others'.
_CACHES = (
    *("cache/images", "cache/audio", "cache/video", "cache/videos", "cache/documents", "cache/screenshots"),
    *("cache/web", "cache/delegation", "image_cache", "audio_cache", "video_cache", "document_cache"),
    *("browser_screenshots", "web_cache", "delegation_cache", "cache/generated"),
)
# Everyone's temporary files. `cache/spillover` beside it stays closed, since its names can be guessed.
_SCRATCH = "cache/scratch"
# Speech is named by the time and a page by its address, so these open only for a chat whose own call named them.
_PAGES = ("cache/web", "web_cache")
_SPEECH = "tts_"
_SPEECH_NAME = re.compile(r"(?<=[/\\])tts_[\w.-]{0,100}\w")
_PAGE_NAME = re.compile(r"(?<=[/\\])[\w.-]{1,100}-[0-9a-f]{10,64}(?:\.cache)?\.(?:md|txt)")
_SYSTEM = (Path("/proc"), Path("/dev/fd"))  # other ways to Hermes' open files and its keys


class Paths(Protocol):
    def resolve(self, text: str, turn: str) -> Path:
        """The file that a tool would open in this turn, whose working folder the terminal may have changed."""


def check(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    named, climbing = list(paths_in(call)), climbing_skills(call)
    command = our_command_in(call)
    if not (named or climbing or command) or scope.platform == "curator" or has_owners_files(core, scope):
        return None
    if command:
        instead = "That command acts as the owner, so it runs only in the owner's own chats. Use the memory tools."
        return Verdict.of_rule("block", "private_files", command, instead)
    if climbing:
        return Verdict.of_rule("block", "private_files", climbing[0], "Name a skill as skills_list does.")
    for text, use in named:
        if not may_use(core, scope, core.port(Paths).resolve(text, call.turn), use):
            instead = _PRIVATE if has_a_shell(core, scope) else _NOT_OPENED
            return Verdict.of_rule("block", "private_files", text, instead)
    return None


def may_use(core: Core, scope: Scope, path: Path, use: Use) -> bool:
    if has_owners_files(core, scope):
        return True
    path, home, own = path.resolve(), core.home, namespace_of(core, scope)
    if use != "write" and own and _within(path, folder_of(home, own)):
        return True
    if copies.is_in_one(home, path) or (use == "walk" and copies.lies_below(home, path)):
        return False
    if use != "write" and any(_within(path, folder) for folder in _published(core)):
        return True
    # It must exist: for a missing file, `read_file` lists similar names in the folder, which are other people's.
    if use == "read" and path.is_file() and any(_within(path, folder) for folder in _caches(home)):
        can_be_guessed = path.name.startswith(_SPEECH) or any(_within(path, home / name) for name in _PAGES)
        return not can_be_guessed or (own, path.name) in core.service(_made)
    if has_a_shell(core, scope):
        return _is_working_file(home, path, use) or _is_outside(home, path, use)
    opened = any(_within(path, folder) for folder in core.config.section(PeopleSettings).open_folders)
    return opened and (_within(path, home / "workspace") or _is_outside(home, path, use))


def note_made(core: Core, scope: Scope, tool: str, result: str) -> None:
    """For a tool that makes speech or saves a page. A page may hold any text, so it opens no speech."""
    names = (_SPEECH_NAME if tool == "text_to_speech" else _PAGE_NAME).findall(result)
    core.service(_made).update((namespace_of(core, scope), name) for name in names)


def may_see_context_files(core: Core, scope: Scope) -> bool:
    """Hermes puts ``AGENTS.md`` and the like from its working folder into the prompt."""
    if has_a_shell(core, scope):
        return True
    folder = Path(str(lookup(core.config.hermes, "terminal", "cwd") or ".")).expanduser()
    return folder.is_absolute() and may_use(core, scope, folder / "AGENTS.md", "read")


def _made(_core: Core) -> set[tuple[str, str]]:
    """Each namespace with the name of a file that its own call made."""
    return set()


def _published(core: Core) -> list[Path]:
    return [*skill_folders(core.home, core.config.hermes), core.home / "hermes-agent"]


def _caches(home: Path) -> list[Path]:
    return [*(home / name for name in _CACHES), _long_results()]


def _long_results() -> Path:
    """Where Hermes leaves oversized tool results."""
    return Path(tempfile.gettempdir()) / "hermes-results"


def _is_working_file(home: Path, path: Path, use: Use) -> bool:
    """What commands read and write inside the home. All profiles share the boards, and a gateway's temporary folder."""
    boards = (folder for pattern in _BOARDS for folder in root_of(home).glob(pattern))
    if any(_within(path, folder) for folder in (*(home / name for name in _WORKING), *boards)):
        return True
    is_scratch = any(_within(path.parent, folder / _SCRATCH) for folder in (home, root_of(home)))
    return is_scratch and not _within(path, _long_results()) and (use == "write" or path.exists())


def _is_outside(home: Path, path: Path, use: Use) -> bool:
    # An entry of the home may be a link to elsewhere, as notes kept in a synced folder are.
    closed = [root_of(home), *_SYSTEM, *(entry for entry in _links_in(home) if entry.name not in _WORKING)]
    if use != "read" or _long_results().is_dir():
        closed.append(_long_results())
    return not any(_within(path, folder) or (use == "walk" and _within(folder.resolve(), path)) for folder in closed)


def _links_in(home: Path) -> list[Path]:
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
