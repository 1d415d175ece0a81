"""A readable export: a Markdown file for each current fact, and one for each month of conversations."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any

import yaml
from sqlalchemy import Connection, select

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import OWNER, SHARED, holder_of
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import kept_secrets, versions
from hermes_memory_os.graph.change import load_states
from hermes_memory_os.graph.tables import nodes
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.people import copies
from hermes_memory_os.storage.archive import Progress, quietly
from hermes_memory_os.text.quoting import CONTROLS, for_quoted_string
from hermes_memory_os.transfer import exporting, markdown_text

CONVERSATIONS = "conversations"  # also the `kind` in their front matter, by which `import` passes them over
WHOSE = "memory_of"  # by which `import` refuses to give one person the facts of several

_UNSAFE = re.compile(r'[<>:"/\\|?*]|^\.|[. ]$|' + CONTROLS.pattern)
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass
class Written:
    facts: int = 0
    turns: int = 0


def export(core: Core, folder: Path, holder: str | None, progress: Progress = quietly) -> Written:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise MemoryOSError(
            "file_exists",
            f"{folder} exists and is not an empty folder. Nothing was written; name a new one.",
            f"{folder} 已存在且不是空目录。未写入任何内容，请换一个名称。",
        )
    folder.parent.stat()  # so that the error names a missing folder, and not our draft inside it
    copies.note(core.home, folder)
    written, zone = Written(), core.config.timezone

    def write(connection: Connection, draft: Path) -> None:
        names = exporting.names_of(connection, holder) if holder else sorted(exporting.names_in_use(connection))
        used: set[str] = set()
        for done, name in enumerate(names, 1):
            top = _unused(draft, [name], "", used)
            for segments, text in chain(_facts(connection, name, written), _months(connection, name, zone, written)):
                path = _unused(top, segments, ".md", used)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")
            progress("namespaces", done, len(names))

    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as around:
        (draft := Path(around, "export")).mkdir(mode=0o700)
        core.database.bulk(lambda connection: write(connection, draft), writes=False)
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    return written


def _facts(connection: Connection, namespace: str, written: Written) -> Iterator[tuple[list[str], str]]:
    facts = versions.fetch(connection, versions.CURRENT.where(nodes.c.namespace == namespace))
    states = load_states(connection, [fact.node_id for fact in facts])
    for fact in sorted(facts, key=lambda fact: fact.uri):
        uri, state, body = Uri.stored(fact.uri), states[fact.node_id], markdown_text.literal(fact.content)
        details = {
            "uri": fact.uri,
            WHOSE: OWNER if namespace == SHARED else holder_of(namespace),
            "time": fact.stated_at.isoformat(),
            "author": fact.author,
            "priority": fact.priority,
            "disclosure": fact.disclosure,
            "valid_until": fact.valid_until and fact.valid_until.isoformat(),
            "aliases": state.aliases,
            "keywords": state.keywords,
            "labels": fact.labels,
            "keep_secrets": bool(kept_secrets.kept_in(connection, fact)),
            "fenced": body != fact.content,
            "escaped": markdown_text.needs_escapes(fact.content),
        }
        written.facts += 1
        yield [uri.domain, *uri.segments], _page(details, body)


def _months(
    connection: Connection, namespace: str, zone: tzinfo | None, written: Written
) -> Iterator[tuple[list[str], str]]:
    said = connection.execute(select(turns).where(turns.c.namespace == namespace).order_by(turns.c.said_at, turns.c.id))
    for month, some in groupby(said, key=lambda turn: f"{turn.said_at.astimezone(zone):%Y-%m}"):
        parts = []
        for turn in some:
            who = re.sub(r"[^\w .:@-]", " ", turn.speaker or ("Hermes" if turn.role == "assistant" else turn.author))
            heading = f"## {turn.said_at.astimezone(zone):%Y-%m-%d %H:%M} " + who.replace("_", r"\_")
            parts.append(f"{heading}\n\n{markdown_text.literal(turn.text)}")
        written.turns += len(parts)
        yield [CONVERSATIONS, month], _page({"kind": CONVERSATIONS}, "\n\n".join(parts))


def _page(details: dict[str, Any], body: str) -> str:
    given = {key: value for key, value in details.items() if value}
    head = yaml.dump(given, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**20)
    return f"---\n{for_quoted_string(head)}---\n\n{body}\n"


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        """Only double quotes can hold an escape."""
        return super().represent_scalar(tag, value, '"' if CONTROLS.search(value) else style)


def _unused(top: Path, segments: list[str], suffix: str, used: set[str]) -> Path:
    """A path that every system takes, also one that ignores case. A folder's name never ends as a file's does."""
    safe = [_UNSAFE.sub("_", segment.encode()[:120].decode(errors="ignore")) for segment in segments]
    *folders, name = (f"_{part}" if _RESERVED.match(part) else re.sub(r"(?i)\.(md)$", r"_\1", part) for part in safe)
    paths = (top.joinpath(*folders, f"{name}{f'-{number}' if number > 1 else ''}{suffix}") for number in count(1))
    path = next(path for path in paths if str(path).casefold() not in used)
    used.add(str(path).casefold())
    return path
