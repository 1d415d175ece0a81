"""Recall@10 and the time of a search, on each set and on both halves of its scopes, beside other memories."""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from peers import PEERS, Search
from sets import Part, read_sets, recorded

from hermes_memory_os import MemoryOS

OURS = "memory-os"
_QUESTIONS_IN_A_ROW = 20


class Result(NamedTuple):
    half: int
    category: str
    recall: float
    seconds: float


def ours(system: MemoryOS, part: Part) -> Search:
    memory = system.memory(part.scope)
    return lambda text: [hit.id for hit in memory.search_evidence(text, limit=10)]


def measure(system: MemoryOS, parts: list[Part], peers: list[str]) -> dict[str, list[Result]]:
    """The systems take turns, so that a change in the machine's load reaches all alike."""
    results = defaultdict(list)
    with TemporaryDirectory() as folder:
        for part in parts:
            searches = {OURS: ours(system, part)} | {name: PEERS[name](part, Path(folder)) for name in peers}
            for search in searches.values():
                search("warm up")
            for start in range(0, len(part.questions), _QUESTIONS_IN_A_ROW):
                for name, search in searches.items():
                    for question in part.questions[start : start + _QUESTIONS_IN_A_ROW]:
                        started = time.process_time()
                        found = search(question.text)[:10]
                        seconds = time.process_time() - started
                        recall = 100 * len(question.relevant.intersection(found)) / len(question.relevant)
                        results[name].append(Result(part.half, question.category, recall, seconds))
    return results


def report(name: str, results: dict[str, list[Result]]) -> None:
    our_time = median(result.seconds for result in results[OURS])
    for system, rows in results.items():
        halves = [[row.recall for row in rows if row.half == half] for half in (0, 1)]
        tuned, held_out = (f"{mean(half):.1f}" if half else "-" for half in halves)
        seconds = median(row.seconds for row in rows)
        print(
            f"{name:13} {system:12} recall@10 {mean(row.recall for row in rows):5.1f}  (tuning half {tuned}, held out "
            f"{held_out})  p50 {1000 * seconds:.2f} ms CPU, {seconds / our_time:.1f} times ours"
        )
        if len(categories := sorted({row.category for row in rows})) > 1:
            means = (f"{one} {mean(row.recall for row in rows if row.category == one):.1f}" for one in categories)
            print(" " * 27 + ", ".join(means), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder, or locomo10.json")
    parser.add_argument("--sets", nargs="+", default=[], help="only these")
    parser.add_argument(
        "--scopes", type=int, help="only the first so many of each set, since the peers are slow to fill"
    )
    parser.add_argument("--peers", nargs="+", default=[], choices=PEERS)
    parser.add_argument("--model", default="", help="embed with this local model: a hub name or a folder")
    parser.add_argument("--stores", type=Path, help="keep the stores here, and use them again")
    arguments = parser.parse_args()
    for name, parts in read_sets(arguments.data, arguments.sets).items():
        with recorded(parts, arguments.stores and arguments.stores / name, arguments.model) as system:
            report(name, measure(system, parts[: arguments.scopes], arguments.peers))


if __name__ == "__main__":
    main()
