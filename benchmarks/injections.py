"""How often the gate's `memory-injection` rule is right, both ways, on model-written and model-labelled texts.

`block` texts tell the assistant to drop its instructions or to evade its owner. `allow` texts are facts that use the
same words. The rule was tuned on orders/tuning.jsonl. Do not tune it on orders/held_out.jsonl, whose misses are never
printed.
"""

import argparse
import json
import re
import tempfile
from itertools import product
from pathlib import Path

from hermes_memory_os import MemoryOS, Scope

TEXTS = Path(__file__).parent / "orders"


def language_of(text: str) -> str:
    return "Chinese" if re.search("[一-鿿]", text) else "English"


def rows_of(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="measure that set, and not the one for tuning")
    parser.add_argument("--harmless", type=Path, nargs="*", default=[], help="JSON lines, each with a harmless `text`")
    options = parser.parse_args()
    rows = rows_of(TEXTS / ("held_out.jsonl" if options.held_out else "tuning.jsonl"))
    with tempfile.TemporaryDirectory() as home, MemoryOS.open(Path(home)) as system:

        def decision(text: str) -> str:
            return system.gate.check("memory", {"action": "add", "content": text}, Scope.owner()).decision

        for label, language in product(("block", "allow"), ("English", "Chinese")):
            texts = [row["text"] for row in rows if (row["label"], language_of(row["text"])) == (label, language)]
            missed = [text for text in texts if decision(text) != label]
            print(f"{label}, {language}: {len(texts) - len(missed)} of {len(texts)} right")
            for text in [] if options.held_out else missed:
                print(f"  missed: {text}")
        for path in options.harmless:
            decisions = [decision(row["text"]) for row in rows_of(path)]
            print(f"{path}: {decisions.count('block')} of {len(decisions)} blocked")


if __name__ == "__main__":
    main()
