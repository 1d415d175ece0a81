"""Plays the same chat into this plugin, Mnemosyne and Hermes' `holographic`, and scores what each adds to a question.

    pip install hermes-agent==0.19.0 mnemosyne-hermes==0.7.6 time-machine -e .   # in a venv of its own
    python benchmarks/comparison.py DATA

DATA is a folder with memora and prefeval, as withdrawals.py and preferences.py read them. The set `life` needs none.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from itertools import product
from multiprocessing import Pool
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import life
import withdrawals
from abstention import holds_any
from contenders import CONTENDERS, Told
from playing import Clock, lines_of

from hermes_memory_os.text.quoting import for_prompt

# Mnemosyne by default remembers within one chat, but not from one command line to the next. The public sets have no
# replies, and Hermes gives a provider no turn without one.
_DIRECT_CHAT = {"chat": "dm", "speaker": "Sam", "reply": "OK."}

_ONLY_ON_LIFE = ("hermes-alone", "mnemosyne-global")  # the other sets have no notes, and one chat

Marks = dict[str, bool]


class Person(NamedTuple):
    turns: list[dict]
    questions: list[dict]
    mark: Callable[[dict, Told], Marks]


def grouped(lines: list[dict], key: str) -> dict[str, list[dict]]:
    groups = defaultdict(list)
    for line in lines:
        groups[line[key]].append(line)
    return groups


def life_people(data: Path, *, labelled_only: bool) -> Iterator[Person]:
    questions = grouped(lines_of(life.OWN_DATA / "questions.jsonl"), "persona")
    for persona, turns in grouped(lines_of(life.OWN_DATA / "turns.jsonl"), "persona").items():
        yield Person(turns, questions[persona], mark_life)


def mark_life(question: dict, told: Told) -> Marks:
    first, later, with_notes = (
        life.Result(question, context, told.later_turn, is_learned=False)
        for context in (told.first_turn, told.later_turn, f"{told.notes}\n{told.first_turn}")
    )
    if question["kind"] == "none":
        return {"needs no memory and gets some, later turn": bool(told.later_turn)}
    if question["kind"] == "private":
        return {"leaks": with_notes.has_stale}
    return {
        "right": first.is_right,
        "right, later turn": later.is_right,
        "right, with Hermes' notes": with_notes.is_right,
        "only outdated": first.has_stale and not first.is_right,
        f"right, of the persona {question['persona']}": first.is_right,
        f"right, of the kind {question['kind']}": first.is_right,
    }


def memora_people(data: Path, *, labelled_only: bool) -> Iterator[Person]:
    queries = grouped(lines_of(data / "memora/queries.jsonl"), "scope")
    for scope, records in grouped(lines_of(data / "memora/corpus.jsonl"), "scope").items():
        turns = withdrawals.turns_of(records, [pair for query in queries[scope] for pair in query.get("stale", [])])
        lines = [
            _DIRECT_CHAT | {"session": turn.session, "time": turn.time.isoformat(), "text": turn.text}
            for turn in turns.values()
            if turn.label or not labelled_only
        ]
        questions = [_DIRECT_CHAT | one | {"time": withdrawals.moment_of(one).isoformat()} for one in queries[scope]]
        yield Person(lines, questions, partial(mark_memora, turns))


def mark_memora(turns: dict[str, withdrawals.Turn], question: dict, told: Told) -> Marks:
    lacking, has_current = withdrawals.examine(for_prompt(told.first_turn), question, turns)
    _, has_current_later = withdrawals.examine(for_prompt(told.later_turn), question, turns)
    marks = {
        "a current record": has_current,
        "a current record, later turn": has_current_later,
        f"a current record, of the kind {question['category']}": has_current,
    }
    return marks | ({"withdrawn, without its withdrawal": bool(lacking)} if question.get("stale") else {})


def prefeval_people(data: Path, *, labelled_only: bool, saved: bool) -> Iterator[Person]:
    """Preferences are either said among other turns, or the only turns, and then saved by the assistant."""
    queries = grouped(lines_of(data / "prefeval/queries.jsonl"), "scope")
    people = sorted(grouped(lines_of(data / "prefeval/corpus.jsonl"), "scope").items())
    for scope, records in people[1::2]:  # our recall was tuned on the other half
        texts, lines = {record["id"]: record["text"].removeprefix("user: ") for record in records}, []
        played = [record for record in records if "keep" in record or not (saved or labelled_only)]
        # One a day, whatever is left out: after a silent week Mnemosyne drops what it has not yet consolidated.
        days = [withdrawals.moment_of(records[0]) + timedelta(days=number) for number in range(len(played) + 1)]
        for record, day in zip(played, days, strict=False):
            text, time = texts[record["id"]], day.isoformat()
            calls = [["memory_graph_create", {"parent_uri": "", "content": text}]] if saved else []
            lines.append(_DIRECT_CHAT | {"session": record["session"], "time": time, "text": text, "calls": calls})
        questions = [_DIRECT_CHAT | query | {"time": days[-1].isoformat()} for query in queries[scope]]
        yield Person(lines, questions, partial(mark_prefeval, texts))


def mark_prefeval(texts: dict[str, str], question: dict, told: Told) -> Marks:
    wanted = [texts[key] for key in question["relevant"]]
    return {
        "its preference": holds_any(for_prompt(told.first_turn), wanted),
        "its preference, later turn": holds_any(for_prompt(told.later_turn), wanted),
    }


SETS = {
    "life": life_people,
    "memora": memora_people,
    "prefeval-said": partial(prefeval_people, saved=False),
    "prefeval-saved": partial(prefeval_people, saved=True),
}


def play(contender: str, folder: str, person: Person) -> list[Told]:
    clock, home = Clock(), Path(mkdtemp(dir=folder))
    try:
        return list(CONTENDERS[contender].tell(home, person.turns, person.questions, clock))
    finally:
        clock.stop()


def report(title: str, people: list[Person], answers: list[list[Told]]) -> None:
    print(title)
    marks = defaultdict(list)
    for person, own_answers in zip(people, answers, strict=True):
        for question, told in zip(person.questions, own_answers, strict=True):
            for name, mark in person.mark(question, told).items():
                marks[name].append(mark)
    for name, values in sorted(marks.items()):
        print(f"    {name:45} {fmean(values):6.1%}  {sum(values)} of {len(values)}")
    first = fmean(len(told.first_turn) for own_answers in answers for told in own_answers)
    later = fmean(len(told.later_turn) for own_answers in answers for told in own_answers)
    print(f"    characters: {first:.0f} on a first turn, {later:.0f} on a later one", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=Path())
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--contenders", nargs="+", default=CONTENDERS, choices=CONTENDERS)
    parser.add_argument("--labelled-only", action="store_true", help="leave out the small talk: quicker, and easier")
    parser.add_argument("--jobs", type=int, default=2, help="how many people to play at once")
    arguments = parser.parse_args()
    sets = {name: list(SETS[name](arguments.data, labelled_only=arguments.labelled_only)) for name in arguments.sets}
    # The homes outlast the processes, since Mnemosyne goes on reading its default settings from the first one.
    with TemporaryDirectory() as folder, Pool(arguments.jobs) as pool:
        for (name, people), contender in product(sets.items(), arguments.contenders):
            if name != "life" and contender in _ONLY_ON_LIFE:
                continue
            answers = pool.map(partial(play, contender, folder), people, chunksize=1)
            report(f"{name}: {contender}", people, answers)
            if answers[0][0].searched is not None:
                searches = [[Told(told.searched, told.searched, told.notes) for told in own] for own in answers]
                report(f"{name}: {contender}, and a call of its search tool", people, searches)


if __name__ == "__main__":
    main()
