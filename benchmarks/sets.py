"""Reads the retrieval sets that the recall benchmarks share, and records them through the public interface.

A data folder has one folder for each set, with ``corpus.jsonl`` (id, scope, text, and perhaps time, session and
speaker) and ``queries.jsonl`` (scope, text, relevant, category). LoCoMo's published ``locomo10.json`` is read as it is.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from hermes_memory_os import MemoryOS, Scope, Turn

_LOCOMO_CATEGORIES = {1: "1-multi-hop", 2: "2-temporal", 3: "3-open-domain", 4: "4-single-hop"}


@dataclass(frozen=True)
class Question:
    text: str
    relevant: frozenset[str]
    category: str


@dataclass
class Part:
    """One scope: a question searches only its own."""

    name: str
    half: int  # constants were tuned on half 0 only
    turns: list[Turn] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    @property
    def scope(self) -> Scope:
        return Scope.direct("benchmark", self.name)


def whole_text(turn: Turn) -> str:
    return f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text


def read_sets(data: Path, names: list[str]) -> dict[str, list[Part]]:
    if data.is_file():
        return {"locomo": _locomo(data)}
    found = names or sorted(path.parent.name for path in data.glob("*/queries.jsonl"))
    if missing := [name for name in found if not (data / name / "corpus.jsonl").is_file()] or not found:
        raise SystemExit(f"{data} must be locomo10.json, or hold <set>/corpus.jsonl and queries.jsonl: {missing}")
    return {name: _folder(data / name) for name in found}


@contextmanager
def recorded(parts: list[Part], keep: Path | None = None, model: str = "") -> Iterator[MemoryOS]:
    """A store that holds the parts. In the folder `keep` it is built once, which saves embedding it again."""
    with TemporaryDirectory() as scratch:
        home = keep or Path(scratch)
        home.mkdir(parents=True, exist_ok=True)
        with MemoryOS.open(home) as system:
            configure(home, "")
            if not (home / "recorded").exists():
                for part in parts:
                    system.memory(part.scope).record(part.turns)
                (home / "recorded").touch()
            configure(home, model)
            if model:
                system.reindex()
            yield system


def configure(home: Path, model: str) -> None:
    settings = {"embeddings": {"provider": "local", "model": model}} if model else {}
    (home / "config.yaml").write_text(yaml.safe_dump({"timezone": "UTC", "memory_os": settings}))


def _lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _folder(folder: Path) -> list[Part]:
    corpus = _lines(folder / "corpus.jsonl")
    parts = {name: Part(name, place % 2) for place, name in enumerate(sorted({row["scope"] for row in corpus}))}
    # A dialogue has its speakers in front of each text.
    is_dialogue = all("session" in row and re.match(r"\w+: ", row["text"]) for row in corpus)
    for row in corpus:
        speaker, text = row["text"].split(": ", 1) if is_dialogue else (row.get("speaker", ""), row["text"])
        time = datetime.fromisoformat(row["time"]) if "time" in row else None
        parts[row["scope"]].turns.append(Turn(row["id"], row.get("session", ""), speaker, text, time))
    for row in _lines(folder / "queries.jsonl"):
        parts[row["scope"]].questions.append(Question(row["text"], frozenset(row["relevant"]), row.get("category", "")))
    return list(parts.values())


def _locomo(path: Path) -> list[Part]:
    parts = []
    for place, sample in enumerate(sorted(json.loads(path.read_bytes()), key=lambda sample: sample["sample_id"])):
        part, talk = Part(sample["sample_id"], place % 2), sample["conversation"]
        for session in sorted((key for key in talk if re.fullmatch(r"session_\d+", key)), key=lambda key: int(key[8:])):
            time = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for said in talk[session]:
                image = f" [image: {said['blip_caption']}]" if said.get("blip_caption") else ""
                part.turns.append(Turn(said["dia_id"], session, said["speaker"], said["text"] + image, time))
        known = {turn.id for turn in part.turns}
        for asked in sample["qa"]:
            # Some labels hold several ids, or a stray colon or zero. The fifth category has no answer.
            ids = re.findall(r"D:?(\d+):(\d+)", " ".join(asked.get("evidence", ())))
            relevant = known & {f"D{int(session)}:{int(number)}" for session, number in ids}
            if relevant and (category := _LOCOMO_CATEGORIES.get(asked["category"])):
                part.questions.append(Question(asked["question"], frozenset(relevant), category))
        parts.append(part)
    return parts
