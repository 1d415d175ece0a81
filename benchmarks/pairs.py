"""How often a request of ordinary length gets the saved fact whose subject it names, among few facts and among many.

benchmarks/pairs/ has 100 pairs of a fact and a request of 15 to 60 words, half of them in Chinese, 900 other facts, and
requests that need no memory. A model wrote them without sight of the code. Only tuning.jsonl was read while tuning.
"""

import random
from pathlib import Path
from statistics import fmean

from abstention import with_facts
from playing import lines_of
from sets import recorded

from hermes_memory_os.system import Memory
from hermes_memory_os.text.quoting import for_prompt

DATA = Path(__file__).with_suffix("")
_FEW = 10


def is_recalled(memory: Memory, pair: dict) -> bool:
    return for_prompt(pair["fact"]) in memory.context_for(pair["request"])


def main() -> None:
    halves = {name: lines_of(DATA / f"{name}.jsonl") for name in ("tuning", "held-out")}
    others = (DATA / "others.txt").read_text(encoding="utf-8").splitlines()
    unrelated = [line["request"] for line in lines_of(DATA / "unrelated.jsonl")]
    with recorded([]) as system:
        facts = [pair["fact"] for pairs in halves.values() for pair in pairs] + others
        random.Random(0).shuffle(facts)
        many = with_facts(system, "many", facts)
        for name, pairs in halves.items():
            groups = [pairs[start : start + _FEW] for start in range(0, len(pairs), _FEW)]
            few = [
                with_facts(system, f"{name}-{n}", [pair["fact"] for pair in group]) for n, group in enumerate(groups)
            ]
            among_few = fmean(
                is_recalled(memory, pair) for memory, group in zip(few, groups, strict=True) for pair in group
            )
            among_many = fmean(is_recalled(many, pair) for pair in pairs)
            print(f"{name:9} among {_FEW} facts {among_few:.0%}, among {len(facts)} {among_many:.0%}")
        for size, memory in ((_FEW, few[0]), (len(facts), many)):
            noisy = [len(context) for context in map(memory.context_for, unrelated) if context]
            print(f"unrelated among {size}: {len(noisy)} of {len(unrelated)} get {fmean(noisy or [0]):.0f} characters")


if __name__ == "__main__":
    main()
