"""The rank of one fact among 1,000 real Chinese sentences, under each way of asking for it."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from hermes_memory_os import MemoryOS, Scope

FACT = "周宁把NAS备份改到了周六"
QUERIES = ("周宁", "nas", "ＮＡＳ", "備份", "备份是哪天来着？")
UNRELATED = "17×23 是多少"


def try_among(sentences: list[str]) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as home, MemoryOS.open(home) as system:
        memory = system.memory(Scope.owner())
        for sentence in sentences:
            memory.create("core://wiki", sentence)
        uri = memory.create("core://home", FACT).uri
        row: dict[str, object] = {}
        for query in QUERIES:
            found = [fact.uri for fact in memory.search(query, limit=100)]
            row[query] = found.index(uri) + 1 if uri in found else "missing"
        return row | {UNRELATED: "recalls something" if memory.context_for(UNRELATED) else "recalls nothing"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds cmrc2018/corpus.jsonl")
    parser.add_argument("--samples", type=int, default=5)
    arguments = parser.parse_args()
    with (arguments.data / "cmrc2018" / "corpus.jsonl").open(encoding="utf-8") as lines:
        corpus = [json.loads(line)["text"] for line in lines]
    for seed in range(arguments.samples):
        print(f"sample {seed}:", try_among(random.Random(seed).sample(corpus, 1000)))


if __name__ == "__main__":
    main()
