"""How often the selector finds the right skill for a request, and how long it takes.

The data is a folder with `corpus.jsonl` (id, text), `queries.jsonl` (text, relevant) and `usage.jsonl` (id, text).
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import yaml

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.skills import listing, selector, uses
from hermes_memory_os.skills.library import Library
from hermes_memory_os.skills.shelf import Surroundings
from hermes_memory_os.skills.turn import Run, SkillTurn

OWNER = Scope.owner()


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_skills(home: Path, descriptions: dict[str, str]) -> None:
    """In categories, as skills are usually kept."""
    for place, (name, description) in enumerate(descriptions.items()):
        folder = home / "skills" / f"group-{place % 20}" / name
        folder.mkdir(parents=True)
        keys = yaml.safe_dump({"name": name, "description": description}, allow_unicode=True)
        (folder / "SKILL.md").write_text(f"---\n{keys}---\nUse {name}.\n", encoding="utf-8")


def descriptions_in(data: Path) -> dict[str, str]:
    return {row["id"]: row["text"].partition(": ")[2] for row in rows(data / "corpus.jsonl")}


def recall(core: Core, queries: list[dict]) -> str:
    """At 10, and among the at most 5 that a turn is shown."""
    at_ten, shown = [], []
    for query in queries:
        choices, wanted = selector.select(core, OWNER, query["text"], 10), set(query["relevant"])
        at_ten.append(len(wanted & {choice.name for choice in choices}) / len(wanted))
        shown.append(len(wanted & {choice.name for choice in choices[:5] if choice.likely}) / len(wanted))
    return f"recall@10 {100 * statistics.mean(at_ten):.1f}, shown to the turn {100 * statistics.mean(shown):.1f}"


def quality(data: Path, config: dict) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, queries = Path(folder), rows(data / "queries.jsonl")
        (home / "config.yaml").write_text(yaml.safe_dump(config))
        write_skills(home, descriptions_in(data))
        core = Core(home)
        print(f"cold:           {recall(core, queries)}", flush=True)
        for row in rows(data / "usage.jsonl"):
            uses.learn(core, "owner", row["text"], [row["id"]])
        print(f"after learning: {recall(core, queries)}", flush=True)
        core.close()


def turn(core: Core, run: Run, message: str) -> str:
    """All that the selector does in a turn, from the check for edits to the text for the user message."""
    started = SkillTurn(core, OWNER, Prompt(message, said=message), run)
    started.selection.search(on_a_turn=True)
    started.mistakes()
    return started.context([])


def timed(work: Callable[[str], object], messages: list[str], pause: float = 0) -> str:
    times = []
    for message in messages:
        time.sleep(pause)
        start = time.process_time()
        work(message)
        times.append(1000 * (time.process_time() - start))
    first, rest = times[0], sorted(times[1:])
    median, high = statistics.median(rest), rest[len(rest) * 95 // 100]
    return f"median {median:.1f} ms, 95th percentile {high:.1f} ms, first call {first:.0f} ms"


def speed(data: Path, config: dict, size: int) -> None:
    """The library is the data's skills over and over, each with its past requests."""
    described = list(descriptions_in(data).items())
    library = {
        f"{name}-{place // len(described)}": text for place, (name, text) in enumerate(described * size) if place < size
    }
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "config.yaml").write_text(yaml.safe_dump(config))
        write_skills(home, library)
        core = Core(home)
        for row in rows(data / "usage.jsonl"):
            names = [name for name in library if name.rpartition("-")[0] == row["id"]]
            uses.learn(core, "owner", row["text"], names)
        messages = [row["text"] for row in random.Random(0).sample(rows(data / "queries.jsonl"), 300)]
        print(f"{size} skills, CPU time")
        with MemoryOS.open(home) as system:
            print(f"select:         {timed(lambda message: system.skills.select(message, OWNER), messages)}")
        listed = listing.names_list(core.service(Library).skills())
        # Turns are apart, so the processor's caches are cold.
        print(f"a whole turn:   {timed(partial(turn, core, Run(Surroundings(), listed)), messages, pause=0.05)}")
        core.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--embedder", metavar="MODEL", help="a local ONNX model, such as Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--only", choices=("quality", "speed"))
    given = parser.parse_args()
    config = {"memory_os": {"embeddings": {"provider": "local", "model": given.embedder}}} if given.embedder else {}
    if given.only != "speed":
        quality(given.data, config)
    if given.only != "quality":
        speed(given.data, config, 1000)


if __name__ == "__main__":
    main()
