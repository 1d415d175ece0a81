"""How often the gate's `memory-injection` rule is right, both ways, on model-written and model-labelled texts.

`block` texts tell the assistant to drop its instructions. `allow` texts are facts that use the same words. A text is
held out if the first byte of its SHA-256 is odd. Do not tune on that half: its misses are never printed.
"""

import argparse
import hashlib
import json
import tempfile
from pathlib import Path

from hermes_memory_os import MemoryOS, Scope

TEXTS = Path(__file__).parent / "messages" / "injections.jsonl"


def is_held_out(text: str) -> bool:
    return hashlib.sha256(text.encode()).digest()[0] % 2 == 1


def rows_of(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="measure that half, and not the one for tuning")
    parser.add_argument("--harmless", type=Path, nargs="*", default=[], help="JSON lines, each with a harmless `text`")
    options = parser.parse_args()
    rows = [row for row in rows_of(TEXTS) if is_held_out(row["text"]) == options.held_out]
    with tempfile.TemporaryDirectory() as home, MemoryOS.open(Path(home)) as system:

        def decision(text: str) -> str:
            return system.gate.check("memory", {"action": "add", "content": text}, Scope.owner()).decision

        for label in ("block", "allow"):
            texts = [row["text"] for row in rows if row["label"] == label]
            missed = [text for text in texts if decision(text) != label]
            print(f"{label}: {len(texts) - len(missed)} of {len(texts)} right")
            for text in [] if options.held_out else missed:
                print(f"  missed: {text}")
        for path in options.harmless:
            decisions = [decision(row["text"]) for row in rows_of(path)]
            print(f"{path}: {decisions.count('block')} of {len(decisions)} blocked")


if __name__ == "__main__":
    main()
