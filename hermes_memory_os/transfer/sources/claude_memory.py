"""What Claude remembers of a person, from its export: a fact for each section of a summary, and for each file.

Claude rewrites these texts. So each is known by its heading or its path, and a newer export gives it a new version.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.text.secrets import mask_name
from hermes_memory_os.transfer.batch import NOTES, Batch, SourceFact, nearest_uri, storable
from hermes_memory_os.transfer.sources import dialogues, properties
from hermes_memory_os.transfer.sources.claude import OneAccount
from hermes_memory_os.transfer.sources.json_lines import check_fact_count
from hermes_memory_os.transfer.sources.json_stream import JsonStream
from hermes_memory_os.transfer.sources.parts import parts_of

_HEADING = re.compile(r"#{1,6} +.{1,80}|\*\*[^*]{1,80}\*\*|\*[^*\s][^*]{0,79}\*")


class _MemoryFile(BaseModel):
    path: str
    content: str | None = None
    updated_at: Any = None


class _ClaudeMemory(BaseModel):
    account_uuid: str | None = None
    conversations_memory: str | None = None
    project_memories: dict[str, str | None] | None = None  # by the project's id
    memory_files: list[_MemoryFile] | None = None


def read(batch: Batch, stream: JsonStream, namespace: str, accounts: OneAccount) -> None:
    for line in stream.records():
        memory = stream.parsed_as(_ClaudeMemory)
        accounts.check(memory.account_uuid, stream.file, line)
        for name, text, time in _texts(memory, stream):
            key = f"claude {namespace} {memory.account_uuid or ''} {name}"
            for number, part in enumerate(filter(None, parts_of(text)), 1):
                path, its_key = (name, key) if number == 1 else (f"{name}/part-{number}", f"{key} {number}")
                uri = nearest_uri(NOTES.domain, f"{NOTES.path}/claude/{mask_name(path)}")
                batch.facts.append(SourceFact(namespace, uri, Draft(part), key=its_key, time=time))
            check_fact_count(len(batch.facts), stream.file)


def _texts(memory: _ClaudeMemory, stream: JsonStream) -> Iterator[tuple[str, str, datetime | None]]:
    """Each with its name and its time."""
    projects = {f"projects/{project}/": text for project, text in (memory.project_memories or {}).items()}
    for folder, summary in {"": memory.conversations_memory, **projects}.items():
        for heading, text in _sections(storable(summary or "")).items():
            yield folder + heading, text, None
    for file in memory.memory_files or ():
        head, body = properties.split(stream.file, storable(file.content or ""))
        text = "\n".join(each.text for each in head if each.text) + f"\n\n{body.strip()}"
        yield f"files/{file.path.strip('/').removesuffix('.md')}", text.strip(), dialogues.moment(file.updated_at)


def _sections(summary: str) -> dict[str, str]:
    """By heading. One that directly follows another stays in that one's section."""
    sections: defaultdict[str, list[str]] = defaultdict(list)
    name, is_under_a_heading = "summary", False
    for line in summary.split("\n"):
        is_heading = _HEADING.fullmatch(line.strip()) is not None
        if is_heading and not is_under_a_heading:
            name = line.strip("#*:： ").replace("/", "-") or name
        if line.strip():
            is_under_a_heading = is_heading
        sections[name].append(line)
    return {name: "\n".join(lines).strip() for name, lines in sections.items()}
