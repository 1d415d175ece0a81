"""How often a saved preference reaches a request that it should shape, on a later turn and so without the profile.

Each of PrefEval's people has their 20 preferences as facts. Noise is the share of LoCoMo's questions that get anything.
"""

import argparse
import random
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from abstention import offers, with_facts
from playing import lines_of
from sets import configure

from hermes_memory_os import MemoryOS

_STRANGERS_EACH = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder with prefeval and locomo")
    parser.add_argument("--model", default="", help="embed with this local model")
    arguments = parser.parse_args()
    stated = [row for row in lines_of(arguments.data / "prefeval/corpus.jsonl") if "keep" in row]
    texts = {row["id"]: row["text"].removeprefix("user: ") for row in stated}
    requests = lines_of(arguments.data / "prefeval/queries.jsonl")
    strangers = [row["text"] for row in lines_of(arguments.data / "locomo/queries.jsonl")]
    people, chance = sorted({row["scope"] for row in stated}), random.Random(0)
    with TemporaryDirectory() as home, MemoryOS.open(home) as system:
        configure(Path(home), "")
        memories = {
            person: with_facts(system, person, [texts[row["id"]] for row in stated if row["scope"] == person])
            for person in people
        }
        configure(Path(home), arguments.model)
        if arguments.model:
            system.reindex()
        for name, half in (("tuning", people[::2]), ("held-out", people[1::2])):
            held = [
                offers(memories[row["scope"]], row["text"], [texts[key] for key in row["relevant"]])
                for row in requests
                if row["scope"] in half
            ]
            noise = [
                bool(memories[person].context_for(text))
                for person in half
                for text in chance.sample(strangers, _STRANGERS_EACH)
            ]
            print(f"{name:9} held {fmean(held):.1%} of {len(held)}, noise {fmean(noise):.1%} of {len(noise)}")


if __name__ == "__main__":
    main()
