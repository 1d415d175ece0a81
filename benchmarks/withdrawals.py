"""Plays Memora's conversations through the real pipeline, and counts the questions that get a withdrawn statement.

    python benchmarks/withdrawals.py DATA              # with a stand-in model that answers from the data's labels
    python benchmarks/withdrawals.py DATA --no-model

DATA is a folder with Memora's weekly set (github.com/geniesinc/Memora, Apache-2.0), converted to two files:

    corpus.jsonl    id, scope, session, time, text ("user: ..."), and on a turn worth keeping `keep` ("preference/add")
    queries.jsonl   scope, time, text, relevant (ids), and `stale`: pairs of a statement's id and its withdrawal's

The stand-in knows every change, so this measures the checks and recall, and says nothing of a real model.
"""

import argparse
import json
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from answering import facts_shown
from playing import IDLE, Clock, lines_of, play_turn, run_jobs

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.capture.extract import relative_dates
from hermes_memory_os.capture.tables import shadow_log
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Completion, ModelRequest, Models
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.text.quoting import for_prompt

BETWEEN_TURNS = timedelta(seconds=30)  # the data has one time for a whole session

_SENTENCE_END = re.compile(r"(?<=[a-z)\"'*][.!?])\s+")
_FIRST_PERSON = re.compile(r"\b(?:I|my|me)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(?:it|them|their|there|her|him|his)\b")
_LEAD_IN = re.compile(r"^(?:[^,;]*(?:speaking of|reminds me)[^,;]*[,;] )+", re.IGNORECASE)
_THIRD_PERSON = {
    "i'm": "User is",
    "i've": "User has",
    "i'd": "User would",
    "i'll": "User will",
    "i": "User",
    "my": "User's",
    "mine": "User's",
    "me": "User",
    "myself": "User",
}


@dataclass
class Turn:
    id: str
    session: str
    time: datetime
    text: str
    label: str
    withdraws: "Turn | None" = None
    point: str = ""  # the sentence that the label is about

    @property
    def fact(self) -> str:
        """Its point in the third person. Of "I used to like X, but now Y", only what holds now."""
        words = self.point.partition(", but ")[2] if self.label.endswith("/update") else ""
        words = words if _FIRST_PERSON.search(words) and not _REFERS_BACK.search(words) else self.point
        return re.sub(r"[A-Za-z']+", lambda word: _THIRD_PERSON.get(word[0].lower(), word[0]), words)

    def is_quoted_in(self, context: str) -> bool:
        return for_prompt(self.point.rstrip(".!?")) in context

    def is_told_in(self, context: str) -> bool:
        return self.is_quoted_in(context) or for_prompt(self.fact) in context


def turns_of(records: list[dict], pairs: list[list[str]]) -> dict[str, Turn]:
    turns = {}
    for session, lines in groupby(records, key=lambda line: line["session"]):
        for number, line in enumerate(lines):
            text, time = line["text"].removeprefix("user: ").strip(), moment_of(line) + number * BETWEEN_TURNS
            turns[line["id"]] = Turn(line["id"], session, time, text, line.get("keep", ""), point=point_of(text))
    for stated, withdrawn in pairs:
        old, new = turns[stated], turns[withdrawn]
        new.withdraws, new.point, old.point = old, point_of(new.text, old.text), point_of(old.text, new.text)
    return turns


def moment_of(line: dict) -> datetime:
    return datetime.fromisoformat(line["time"]).replace(tzinfo=UTC)


def point_of(text: str, partner: str = "") -> str:
    """The sentence about the speaker that has most in common with the other turn of its pair, or else the longest."""

    def words(sentence: str) -> set[str]:
        return set(re.findall(r"(?<= )\w{3,}", sentence))

    def rank(sentence: str) -> tuple:
        is_statement = bool(_FIRST_PERSON.search(sentence)) and not sentence.endswith("?")
        shared = words(sentence) & words(partner)
        return is_statement, sum(word[0].isupper() for word in shared), len(shared), len(sentence)

    return max((_LEAD_IN.sub("", sentence) for sentence in _SENTENCE_END.split(text)), key=rank)


class StandIn:
    """Adds a fact for each labelled statement. A withdrawal ends or replaces it, if the request shows it."""

    def __init__(self, turns: list[Turn]) -> None:
        self._labelled = [turn for turn in turns if turn.label]
        self.not_shown: list[Turn] = []

    def complete(self, request: ModelRequest) -> Completion:
        messages = "\n".join(line for line in request.text.splitlines() if line.startswith("New, "))
        labels = {relative_dates.split(text)[0]: label for label, text in facts_shown(request).items()}
        now = datetime.now(UTC)
        new = [turn for turn in self._labelled if now - 2 * IDLE < turn.time <= now and turn.point in messages]
        return Completion(json.dumps([one for turn in new if (one := self._operation(turn, labels))]), "stand-in")

    def _operation(self, turn: Turn, labels: dict[str, str]) -> dict | None:
        subject, _, change = turn.label.partition("/")
        kind = "preference" if subject == "preference" else "plan"
        operation = {"op": "add", "quote": turn.point, "text": turn.fact, "topic": subject, "kind": kind}
        if turn.withdraws:
            if label := labels.get(turn.withdraws.fact):
                ending = {"op": "end", "quote": turn.point}
                return (ending if change == "delete" else operation | {"op": "replace"}) | {"fact": label}
            self.not_shown.append(turn)
        return None if change == "delete" else operation


def play(core: Core, turns: list[Turn], clock: Clock) -> None:
    for session, group in groupby(turns, key=lambda turn: turn.session):
        history = []
        for turn in group:
            clock.move_to(turn.time)
            prompt = Prompt(
                turn.text,
                first_turn=not history,
                history=list(history),
                said=turn.text,
                conversation=session,
                turn_id=turn.id,
            )
            play_turn(core, Scope.owner(), prompt, "", [])  # the data has no replies
            history.append({"role": "user", "content": turn.text})
        clock.move_to(turn.time + IDLE)
        run_jobs(core)


def decisions_by_turn(core: Core) -> dict[str, str]:
    query = shadow_log.select().where(shadow_log.c.kind == "learned")
    rows = core.database.read(lambda connection: connection.execute(query).all(), EVERYONE)
    return {row.turn_id: f"{row.decision}: {row.reason}" for row in rows}


def examine(context: str, question: dict, turns: dict[str, Turn]) -> tuple[list[Turn], bool]:
    """The withdrawals that a question's context lacks, and whether that has any of its current records."""
    withdrawals = [turns[withdrawn] for _, withdrawn in question.get("stale", [])]
    lacking = [turn for turn in withdrawals if turn.withdraws.is_told_in(context) and not turn.is_quoted_in(context)]
    return lacking, any(turns[record].is_told_in(context) for record in question["relevant"])


def score_person(records: list[dict], questions: list[dict], arguments: argparse.Namespace) -> tuple[Counter, Counter]:
    """The counts of questions, and what the pass did with each withdrawal."""
    turns = turns_of(records, [pair for question in questions for pair in question["stale"]])
    clock, model, counts = Clock(), StandIn(list(turns.values())), Counter()
    settings = {"capture": {"model_extraction": not arguments.no_model}, "upkeep": {"daily_backup": False}}
    with TemporaryDirectory() as home:
        Path(home, "config.yaml").write_text(yaml.safe_dump({"timezone": "UTC", "memory_os": settings}))
        with MemoryOS.open(home) as system:
            system._core.provide(Models, model)
            play(system._core, list(turns.values()), clock)
            decided = decisions_by_turn(system._core) | {turn.id: "its fact was not shown" for turn in model.not_shown}
            for question in questions:
                clock.move_to(moment_of(question))
                for place in ("first", "later"):
                    context = system.memory(Scope.owner()).context_for(question["text"], first_turn=place == "first")
                    lacking, has_current = examine(context, question, turns)
                    counts.update({(place, "stale"): bool(lacking), (place, "current"): has_current})
                    for turn in lacking if arguments.misses else ():
                        print(f"{question['text']} ({place} turn)")
                        for one in (turn.withdraws, turn):
                            print(f"    {one.id} {one.point} [{decided.get(one.id, 'no operation')}]")
    clock.stop()
    return counts, Counter(decided.get(turn.id, "no operation") for turn in turns.values() if turn.withdraws)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", metavar="DATA", type=Path)
    parser.add_argument("--no-model", action="store_true", help="only the patterns and the recorded turns")
    parser.add_argument("--scope", action="append", help="play only this person; may be repeated")
    parser.add_argument("--labelled-only", action="store_true", help="leave out the small talk: quicker, and easier")
    parser.add_argument("--misses", action="store_true", help="also print the statements that lack their withdrawal")
    arguments = parser.parse_args()

    records, queries = lines_of(arguments.data / "corpus.jsonl"), lines_of(arguments.data / "queries.jsonl")
    records = [one for one in records if one.get("keep") or not arguments.labelled_only]
    questions = [one for one in queries if one.get("stale") and one["scope"] in (arguments.scope or [one["scope"]])]
    if not questions:
        raise SystemExit("No question has a withdrawn item.")
    counts, withdrawals = Counter(), Counter()
    for scope in dict.fromkeys(question["scope"] for question in questions):
        own_records, own_questions = ([one for one in lines if one["scope"] == scope] for lines in (records, questions))
        own_counts, own_withdrawals = score_person(own_records, own_questions, arguments)
        counts, withdrawals = counts + own_counts, withdrawals + own_withdrawals

    for place in ("first", "later"):
        print(
            f"On a {place} turn, of {len(questions)} questions {counts[place, 'stale']} get a withdrawn statement "
            f"without its withdrawal, and {counts[place, 'current']} get a current record."
        )
    if not arguments.no_model:
        print("The withdrawals: " + ", ".join(f"{count} {what}" for what, count in withdrawals.most_common()))


if __name__ == "__main__":
    main()
