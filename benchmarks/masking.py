"""How many made-up secrets are masked, and how much ordinary talk is changed.

In secrets/*.txt, «…» marks a secret, and a line without one only looks as if it had one. ⏎ is a line break, and
{alphabet:length} is filled in at random, 20 times. A line counts only if it is right every time: no part of any of its
secrets is left, or nothing is changed.
The scan was tuned on tuning.txt. Do not tune it on held_out.txt, whose misses are never printed.
With DATA, the turns of `life` and `locomo` are dealt alternately into the two halves.
"""

import argparse
import json
import random
import re
import string
import time
from itertools import accumulate
from pathlib import Path

from hermes_memory_os.text.secrets import find_secrets, mask_secrets

LINES = Path(__file__).parent / "secrets"
HALVES = ("tuning", "held_out")
FILLINGS = 20
BASE62 = string.ascii_letters + string.digits
ALPHABETS = {
    "b32": string.ascii_uppercase + "234567",
    "b36": string.ascii_lowercase + string.digits,
    "b62": BASE62,
    "b64": BASE62 + "+/",
    "b64u": BASE62 + "-_",
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase + string.digits,
}


def filled(line, chance):
    return re.sub(r"\{(\w+):(\d+)\}", lambda slot: "".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2]))), line)


def is_right(line):
    pieces = re.split("[«»]", line.replace("⏎", "\n"))
    text, edges = "".join(pieces), list(accumulate(map(len, pieces)))
    found = find_secrets(text)
    if len(pieces) == 1:
        return not found
    marked = zip(edges[::2], edges[1::2], strict=False)
    return all(any(start <= first and last <= end for _, start, end in found) for first, last in marked)


def turns(data):
    for name, file, keys in (("life", "turns.jsonl", ("text", "reply")), ("locomo", "corpus.jsonl", ("text",))):
        rows = map(json.loads, (data / name / file).read_text(encoding="utf-8").splitlines())
        yield name, ["\n".join(row[key] for key in keys) for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, metavar="DATA")
    parser.add_argument("--half", choices=HALVES, default="held_out")
    arguments = parser.parse_args()
    chance, wrong = random.Random(1), []
    lines = (LINES / f"{arguments.half}.txt").read_text(encoding="utf-8").splitlines()
    lines = [line for line in lines if line and not line.startswith("# audit:")]
    for title, has_secret in (("secrets masked", True), ("look-alikes left alone", False)):
        for language, is_chinese in (("English", False), ("Chinese", True)):
            some = [one for one in lines if ("«" in one, bool(re.search("[一-鿿]", one))) == (has_secret, is_chinese)]
            missed = [one for one in some if not all(is_right(filled(one, chance)) for _ in range(FILLINGS))]
            print(f"{title}, {language}: {len(some) - len(missed)} of {len(some)}")
            wrong += missed
    for name, texts in turns(arguments.data) if arguments.data else ():
        half, start = texts[HALVES.index(arguments.half) :: 2], time.process_time()
        changed = [text for text in half if mask_secrets(text) != text]
        each = (time.process_time() - start) / len(half) * 1000
        print(f"{name}: {len(changed)} of {len(half)} turns changed, {each:.2f} ms of CPU each")
        wrong += changed
    if arguments.half == "tuning":
        print(*wrong, sep="\n")


if __name__ == "__main__":
    main()
