"""Precision and recall of the write pipeline without a model, on model-labelled messages.

Each message is one turn of a new person, through the real hooks and store. Its label is `write` (a request to remember,
or a correction of the fact in `known`), `keep` (lasting, and so worth a proposal) or `none`. An automatic write is
right only if the label is `write`, the saved text holds each string in `holds`, `known` is replaced, and no other fact
has changed. The patterns were tuned on tuning.jsonl. Do not tune them on held_out.jsonl.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from hermes_memory_os import Scope
from hermes_memory_os.capture import reply_notices
from hermes_memory_os.capture.extract import extractor, sentence_analysis
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.graph import browsing, edits
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.uri import Uri

MESSAGES = Path(__file__).parent / "messages"
WHEN = datetime(2026, 3, 11, 12, tzinfo=UTC)
# Every person already has these, so that a correction has wrong facts to hit.
BYSTANDERS = [
    "我姐姐住在西安",
    "瑜伽课在周四晚上七点",
    "宽带每月129元",
    "项目的接口超时是10秒",
    "用户喜欢喝绿茶",
    "My brother lives in Oslo",
    "The board meeting is on Tuesday at 2pm",
    "The API listens on port 8080",
    "User likes green tea",
    "The gym costs 35 a month",
]


def run(core, number, message):
    """The texts that the turn added and removed, and those that it proposed."""
    scope = Scope.direct("bench", str(number))
    graph = Graph(core, scope)
    before = {*BYSTANDERS, *filter(None, [message.get("known")])}

    def seed(change):
        for text in sorted(before):
            edits.add(change, Uri("core", ("notes",)), "", Draft(text))
        change.record("import", "core://notes")

    graph.change(seed)
    said = message["said"]
    reply_notices.lines_for_reply(
        core, scope, Prompt(said, said=said, conversation=f"c{number}", turn_id=f"t{number}", time=WHEN)
    )
    entries = graph.read(lambda connection, names: browsing.descendants(connection, names, None, 100))
    after = {entry.version.content for entry in entries if entry.version}
    return after - before, before - after, [proposal.write.text for proposal in approvals.listing(core, scope)]


def measure(name, show_mistakes=False):
    messages = [json.loads(line) for line in (MESSAGES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
    tallies = {"all": Counter(), "zh": Counter(), "en": Counter()}
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "config.yaml").write_text("timezone: UTC\n")
        core = Core(Path(home))
        for number, message in enumerate(messages):
            added, removed, proposed = run(core, number, message)
            label, wrote = message["label"], bool(added or removed)
            holds = all(part in "\n".join(added) for part in message.get("holds", ()))
            right = wrote and label == "write" and holds and removed == set(filter(None, [message.get("known")]))
            kept, worth = wrote or bool(proposed), label != "none"
            counts = {"messages": 1, "wrote": wrote, "right": right, "to_write": label == "write"}
            counts |= {"kept": kept, "kept_right": kept and worth, "to_keep": worth}
            for group in ("all", "zh" if sentence_analysis.is_chinese(message["said"]) else "en"):
                tallies[group].update({key: int(value) for key, value in counts.items()})
            if show_mistakes and (wrote != right or right != (label == "write") or kept != worth):
                print(f"{label:6}{message['said']!r}: added {added}, removed {removed}, proposed {proposed}")
        core.close()
    return tallies, messages


def ratio(tally, part, whole):
    return f"{tally[part] / max(tally[whole], 1):6.1%} ({tally[part]}/{tally[whole]})".ljust(19)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["tuning", "held_out"])
    parser.add_argument("--mistakes", action="store_true", help="print each message that went wrong")
    arguments = parser.parse_args()
    for name in arguments.sets:
        tallies, messages = measure(name, arguments.mistakes)
        print(f"\n{name:14}{'write precision':19}{'write recall':19}{'keep precision':19}keep recall")
        for group, tally in tallies.items():
            pairs = ("right", "wrote"), ("right", "to_write"), ("kept_right", "kept"), ("kept_right", "to_keep")
            print(f"{group:4}{tally['messages']:<10}" + "".join(ratio(tally, *pair) for pair in pairs))
        started = time.process_time()
        for message in messages:
            extractor.extract(message["said"], WHEN.date())
        print(f"extraction: {(time.process_time() - started) / len(messages) * 1000:.2f} ms of CPU a message")


if __name__ == "__main__":
    main()
