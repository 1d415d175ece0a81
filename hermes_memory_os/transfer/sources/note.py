"""One Markdown note as facts. A property that means something here is used, and any other stays as text."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, time, tzinfo
from pathlib import Path
from typing import TypeVar

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS, Draft
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.transfer import markdown_text
from hermes_memory_os.transfer.batch import NOTES, SourceFact, keywords_of, nearest_uri
from hermes_memory_os.transfer.markdown_export import CONVERSATIONS, WHOSE
from hermes_memory_os.transfer.sources import daily_notes, properties
from hermes_memory_os.transfer.sources.fields import YEARS, RecordFields, plain_key
from hermes_memory_os.transfer.sources.parts import parts_of

T = TypeVar("T")

_FOR_THE_EDITOR = ("cssclass", "cssclasses", "updated", "modified")
_OF_AN_EXPORT = ("author", plain_key(WHOSE))
_ADDRESS = re.compile(r"(?:https?|file|obsidian|zotero)://", re.IGNORECASE)


class Note:
    def __init__(self, file: Path, text: str, zone: tzinfo | None) -> None:
        self._file, self._zone = file, zone
        self._properties, body = properties.split(file, text)
        self._body = tidy(body)
        self._by_name: dict[str, properties.Property] = {}
        for each in self._properties:
            if each.text:  # of one that is given twice, the second stays as text
                self._by_name.setdefault(plain_key(each.name), each)
        self._used = {*_FOR_THE_EDITOR}
        self._is_strict = False
        self.whose = self._take(WHOSE, RecordFields.text) or ""
        self._is_strict = bool(self.whose)
        self._uri = None if _ADDRESS.match(self._typed("uri")) else self._take("uri", _uri)
        # A note that says where it goes was written for us, so a mistake in it is not passed over.
        self._is_strict = bool(self.whose or self._uri)
        self.has_unread_date = False

    @property
    def is_conversations(self) -> bool:
        return self._typed("kind") == CONVERSATIONS and len(self._by_name) == 1

    @property
    def is_drawing(self) -> bool:
        return bool(self._typed("excalidraw-plugin"))

    @property
    def is_yaml(self) -> bool:
        return all(each.is_yaml for each in self._properties)

    def facts(self, name: Path, namespace: str) -> list[SourceFact]:
        """`name` is its path in the folder. An empty note gives none."""
        body = self._text(name)
        tags = keywords_of(tag.lstrip("#") for tag in self._take("tags", RecordFields.words) or [])
        aliases = self._take("aliases", _aliases) or []
        keywords = [word.lstrip("#") for word in self._take("keywords", RecordFields.words) or []]
        note = SourceFact(
            namespace,
            self._uri or _below(NOTES, name.with_suffix("").as_posix()),
            self._draft(tags),
            key=f"markdown {namespace} {self._file.resolve()}",
            time=self._time(),
            aliases=[alias for alias in aliases if isinstance(alias, Uri)],
            # To Obsidian an alias is another name for the subject.
            keywords=keywords_of([*keywords, *(alias for alias in aliases if isinstance(alias, str))]),
            keeps_secrets=bool(self._take("keep_secrets", RecordFields.flag)),
            tags=tags,
        )

        def below(last: str, key: object, text: str) -> SourceFact:
            place, draft = _below(note.uri, last), replace(note.draft, content=text)
            return replace(note, uri=place, draft=draft, key=f"{note.key} {key}", aliases=[], keywords=[])

        first, *rest = parts_of(body)
        facts = [note, *(below(f"part-{number}", number, part) for number, part in enumerate(rest, 2))]
        kept = self._kept_properties(name, has_body=bool(self._body.strip("-* \n")))
        if not kept and not body.strip("-* \n") and not self._uri:  # an outliner's empty page has one bullet
            return []
        content = f"{kept}\n\n{first}".strip()
        if len(content) > MAX_CONTENT_CHARS:
            content, (opening, *more) = first, parts_of(kept)
            facts.append(below("properties", "properties", opening))
            facts += [below(f"properties-{n}", f"properties {n}", part) for n, part in enumerate(more, 2)]
        note.draft = replace(note.draft, content=content)
        note.without_properties = first if first != content else ""
        return [fact for fact in facts if fact.draft.content]

    def _text(self, name: Path) -> str:
        body = self._body
        if self._take("fenced", RecordFields.flag):
            body = markdown_text.without_fence(body)
        if self._take("escaped", RecordFields.flag):
            body = markdown_text.without_escapes(body)
        title = self._take("title", RecordFields.text)
        if title and title.casefold() not in f"{name.stem}\n{body}".casefold():
            return tidy(f"{title}\n\n{body}")
        return body

    def _draft(self, tags: list[str]) -> Draft:
        """Without its text. Tags are only searched: as glossary keywords, `work` would bring up every such note."""
        draft = Draft(
            "",
            self._take("priority", lambda fields, _: fields.draft("").priority) or 0,
            self._take("disclosure", RecordFields.text) or "",
            self._take("valid_until", lambda fields, _: fields.draft("").valid_until),
        )
        if isinstance(getattr(self._by_name.get("labels"), "value", None), dict):
            draft = replace(draft, **self._take("labels", lambda fields, _: fields.labels()) or {})
        return replace(draft, keywords="\n".join(filter(None, [draft.keywords, *tags])))

    def _time(self) -> datetime:
        """A daily note's name counts for more than `created`, which is often the day on which it was copied."""
        day = daily_notes.day_of(self._file)
        named = datetime.combine(day, time(), self._zone).astimezone(UTC) if day and day.year in YEARS else None
        moment = self._take("time", RecordFields.moment) or self._take("date", RecordFields.moment) or named
        moment = moment or self._take("created", RecordFields.moment) or self._take("created_at", RecordFields.moment)
        if moment:
            return moment
        self.has_unread_date = any(map(self._typed, ("time", "date", "created", "created_at")))
        return datetime.fromtimestamp(self._file.stat().st_mtime, UTC)

    def _kept_properties(self, name: Path, *, has_body: bool) -> str:
        """With no body, the properties are all that the note says, and its name is whom they are about."""
        used = {*self._used, *(_OF_AN_EXPORT if self.whose else ())}
        if not has_body and not self._uri:
            used -= {"time", "date", "aliases"}
        texts = {self._by_name[key].text for key in used if key in self._by_name}
        lines = list(dict.fromkeys(each.text for each in self._properties if each.text and each.text not in texts))
        is_named = has_body or "title" in self._used
        return "\n".join(lines if is_named or not lines else [nearest_uri(NOTES.domain, name.stem).name, *lines])

    def _typed(self, name: str) -> str:
        found = self._by_name.get(plain_key(name))
        return str(found.value) if found else ""

    def _take(self, name: str, read: Callable[[RecordFields, str], T]) -> T | None:
        """The property's meaning here. If it has none, such as `priority: high`, it stays in the text."""
        if (found := self._by_name.get(plain_key(name))) is None:
            return None
        try:
            meaning = read(RecordFields({name: found.value}, self._file, found.line, self._zone), name)
        except MemoryOSError:
            if self._is_strict:
                raise
            return None
        if found.is_yaml or isinstance(meaning, str):
            self._used.add(plain_key(name))
            return meaning
        return None


def _uri(fields: RecordFields, name: str) -> Uri:
    return fields.uri(name, fields.text(name))


def _aliases(fields: RecordFields, name: str) -> list[Uri | str]:
    return [
        fields.uri(name, word) if "://" in word and not _ADDRESS.match(word) else word for word in fields.words(name)
    ]


def _below(parent: Uri, path: str) -> Uri:
    return nearest_uri(parent.domain, f"{parent.path}/{path}")
