"""The MCP memory server's file, or what its ``read_graph`` returns: a fact for each observation and each relation."""

from pydantic import AliasChoices, BaseModel, Field

from hermes_memory_os.base.language import Words
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS, Draft
from hermes_memory_os.text.secrets import mask_name
from hermes_memory_os.transfer.batch import NOTES, Batch, SourceFact, nearest_uri, storable
from hermes_memory_os.transfer.sources.fields import bad_line
from hermes_memory_os.transfer.sources.json_lines import check_fact_count
from hermes_memory_os.transfer.sources.json_stream import JsonStream

_NAME_CHARS = 80


class _Entity(BaseModel):
    name: str
    kind: str | None = Field(None, alias="entityType")
    observations: list[str] | None = None


class _Relation(BaseModel):
    source: str = Field(validation_alias=AliasChoices("from", "from_entity"))  # the second in servers written in Python
    target: str = Field(validation_alias=AliasChoices("to", "to_entity"))
    relation: str = Field(alias="relationType")


def read(batch: Batch, stream: JsonStream, namespace: str) -> None:
    for line in stream.records():
        value = stream.value()
        is_graph = isinstance(value, dict) and isinstance(value.get("entities"), list)
        relations = value.get("relations") if is_graph else None
        for item in [*value["entities"], *(relations if isinstance(relations, list) else ())] if is_graph else [value]:
            name, texts = _statements(stream, item, line)
            folder = nearest_uri(NOTES.domain, f"{NOTES.name}/{mask_name(name).replace('/', '-')[:_NAME_CHARS]}")
            for text in map(storable, texts):
                if len(text) > MAX_CONTENT_CHARS:
                    en = f"an observation is over {MAX_CONTENT_CHARS} characters"
                    raise bad_line(stream.file, line, Words(en, f"有一条记录超过 {MAX_CONTENT_CHARS} 个字符"))
                batch.facts.append(SourceFact(namespace, folder, Draft(text), unnamed=True))
            check_fact_count(len(batch.facts), stream.file)


def _statements(stream: JsonStream, item: object, line: int) -> tuple[str, list[str]]:
    """The entity's name, and sentences that each name it, since a fact is recalled by itself."""
    if isinstance(item, dict) and "relationType" in item:
        link = stream.checked(item, _Relation, line)
        return link.source, [f"{_spoken(link.source)} {link.relation.replace('_', ' ')} {_spoken(link.target)}"]
    entity = stream.checked(item, _Entity, line)
    subject = _spoken(entity.name) + (f" ({entity.kind})" if entity.kind else "")
    return entity.name, [f"{subject}: {text.strip()}" for text in entity.observations or () if text.strip()] or [
        subject
    ]


def _spoken(name: str) -> str:
    """The server's own prompt calls the person ``default_user``."""
    return "User" if name == "default_user" else name
