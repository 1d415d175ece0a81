"""The database of Hermes' ``holographic`` memory provider."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hermes_memory_os.base.config import Config
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import lookup
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.transfer.batch import NOTES, Batch, SourceFact, Unsure, keywords_of, nearest_uri, storable
from hermes_memory_os.transfer.sources.databases import reading

TABLES = {"facts", "entities", "fact_entities"}
# The provider's own default, below which it no longer recalls a fact.
_TRUSTED_FROM = 0.3


def default_file(config: Config) -> Path:
    written = str(lookup(config.hermes, "plugins", "hermes-memory-store", "db_path") or "$HERMES_HOME/memory_store.db")
    expanded = written.replace("${HERMES_HOME}", "$HERMES_HOME").replace("$HERMES_HOME", str(config.home))
    return Path(expanded).expanduser()


def read(batch: Batch, file: Path, namespace: str) -> None:
    with reading(file) as connection:
        names: defaultdict[int, list[str]] = defaultdict(list)
        query = "SELECT * FROM fact_entities JOIN entities USING (entity_id) ORDER BY entity_id"
        for entity in connection.execute(query):
            names[entity["fact_id"]] += [entity["name"], *(entity["aliases"] or "").split(",")]
        rows = connection.execute("SELECT * FROM facts ORDER BY fact_id").fetchall()
    for row in rows:
        if not (text := storable(str(row["content"]))):
            batch.skipped[Words("empty facts", "空的事实")] += 1
            continue
        parent = nearest_uri(NOTES.domain, f"{NOTES.path}/{row['category'] or 'general'}")
        key = f"holographic {namespace} {file.resolve()} {row['fact_id']} {row['created_at']}"
        if row["trust_score"] is not None and round(row["trust_score"], 6) < _TRUSTED_FROM:
            name = f"holographic:{row['fact_id']}:{row['created_at']}"
            batch.unsure.append(Unsure(namespace, parent, Draft(text), name, unnamed=True))
            continue
        tags = keywords_of((row["tags"] or "").split(","))
        draft = Draft(text, keywords="\n".join(tags))
        fact = SourceFact(namespace, parent, draft, unnamed=True, key=key, time=_moment(row["created_at"]), tags=tags)
        fact.keywords = keywords_of(names[row["fact_id"]])
        fact.access_count = row["retrieval_count"] or 0
        batch.facts.append(fact)


def _moment(written: object) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(written))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
