"""What a tool call would open. `files` decides whether it may."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from hermes_memory_os.base.tool_names import canonical
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.people.roles import SHELLS

# To read one named file, to list or search all that is below a path, or to write.
Use = Literal["read", "walk", "write"]

_FILE_TOOLS: dict[str, Use] = {"read_file": "read", "search_files": "walk", "write_file": "write", "patch": "write"}
# A shell cannot be judged by its paths, and the call inside a `tool_call` is judged by itself.
_OPEN_NO_PATH = (*SHELLS, "tool_call", "skill_view", "memory", "session_search", "web_search", "clarify")
_PATH_KEY = re.compile(r"(?:^|_)(?:path|file|dir|directory|workdir|url|uri|source|destination|image|video|audio)s?$")
# With an argument after it, so that a folder of that name does not count.
_OUR_COMMAND = re.compile(r"""(?P<name>(?:hermes[-_]|["' ])memory[-_]os)["']?,? +["'-]*\w""")
_PATCH_HEADER = re.compile(r"\*\*\*\s*(?:Update|Add|Delete|Move)\s+File:\s*(.+)")


def paths_in(call: ToolCall) -> Iterator[tuple[str, Use]]:
    if call.name in _FILE_TOOLS:
        yield str(call.arguments.get("path") or "."), _FILE_TOOLS[call.name]
        for header in _PATCH_HEADER.findall(str(call.arguments.get("patch") or "")):
            yield from ((name.strip(), "write") for name in (header, *header.split("->")))
    elif call.name not in _OPEN_NO_PATH and not call.name.startswith("memory_graph_"):
        # Vision, speech, subagents, the browser, a cron job's folder and MCP servers take paths too.
        for key, value in _texts_in("", call.arguments):
            text = _local(value.strip())
            if text and (_PATH_KEY.search(key) or _names_a_file(text)):
                yield text, _use_of(call.name, key)


def _texts_in(key: str, given: object) -> Iterator[tuple[str, str]]:
    """At any depth, each with the nearest key above it. Hermes also takes a list or a map as JSON text."""
    if isinstance(given, str) and given.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            given = json.loads(given)
    if isinstance(given, str):
        yield key, given
    elif isinstance(given, dict):
        for name, value in given.items():
            yield from _texts_in(str(name), value)
    elif isinstance(given, list):
        for value in given:
            yield from _texts_in(key, value)


def _names_a_file(text: str) -> bool:
    """Under a key that we do not know. Unlike `Path`'s methods, these take any text without an error."""
    path = os.path.expanduser(text)  # noqa: PTH111
    return os.path.isabs(path) and os.path.isfile(path)  # noqa: PTH113, PTH117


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


def our_command_in(call: ToolCall) -> str:
    """Its name as the call spells it; "" if the call does not run it."""
    code = str(call.arguments.get("command") or call.arguments.get("code") or "")
    found = _OUR_COMMAND.search(code) if call.name in SHELLS else None
    return found["name"] if found else ""


def climbing_skills(call: ToolCall) -> list[str]:
    """Skill names with `..` in them. Until Hermes 0.16, such a name opens any Markdown file."""
    keys = {"skill_view": ("name",), "cronjob": ("skill", "skills")}.get(canonical(call.name), ())
    given = (call.arguments.get(key) for key in keys)
    names = (str(name) for value in given for name in (value if isinstance(value, list) else [value]))
    return [name for name in names if ".." in re.split(r"[/\\:]", name.strip())]
