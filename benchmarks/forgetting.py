"""How the time to forget a folder grows with its facts and with the recorded turns, and the longest write in it."""

import argparse
import random
import string
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.erase import forgetting

ENGLISH = "the garden needs water before noon and my sister takes an early train to work on most weekdays".split()  # noqa: SIM905
CHINESE = "今天 我们 去 公园 散步 然后 回家 做饭 孩子 周末 练琴 医生 建议 早点 休息".split()  # noqa: SIM905
UNCOMMON = ["".join(random.Random(seed).choices(string.ascii_lowercase, k=4 + seed % 6)) for seed in range(20_000)]


def sentence(chance: random.Random, number: int) -> str:
    """One in four is Chinese. Each has two of 20,000 uncommon words, by which other mentions of a fact are found."""
    words, gap = (ENGLISH, " ") if number % 4 else (CHINESE, "")
    return " ".join([gap.join(chance.choices(words, k=18)), *chance.choices(UNCOMMON, k=2)])


def measure(facts: int, turns: int) -> tuple[float, float, float]:
    """Seconds of processor time for the preview and for erasing, and of the clock for the longest write."""
    chance, owner, writes = random.Random(1), Scope.owner(), []
    with tempfile.TemporaryDirectory() as home, MemoryOS.open(Path(home)) as system:
        memory, core = system.memory(owner), system._core
        for number in range(facts):
            memory.create("core://folder", sentence(chance, number))
        for start in range(0, turns, 5000):
            numbers = range(start, min(start + 5000, turns))
            memory.record(
                [Turn(id=str(n), session=str(n // 50), speaker="", text=sentence(chance, n)) for n in numbers]
            )
        write = core.database.write

        def timed_write(work: Callable[..., Any], within: Any) -> Any:
            start = time.perf_counter()
            result = write(work, within)
            writes.append(time.perf_counter() - start)
            return result

        core.database.write = timed_write
        start = time.process_time()
        plan = forgetting.plan(core, owner, "core://folder")
        planned = time.process_time()
        forgetting.erase(core, owner, plan)
        return planned - start, time.process_time() - planned, max(writes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=500)
    parser.add_argument("--turns", type=int, default=100_000)
    given = parser.parse_args()
    print("facts    turns  preview  erasing  longest write  total against the first")
    first = 0.0
    for facts, turns in (
        (given.facts, given.turns),
        (given.facts // 10, given.turns),
        (given.facts, given.turns // 10),
    ):
        preview, erasing, write = measure(facts, turns)
        first = first or preview + erasing
        print(f"{facts:5} {turns:8} {preview:7.2f}s {erasing:7.2f}s {write:13.2f}s {(preview + erasing) / first:24.2f}")


if __name__ == "__main__":
    main()
