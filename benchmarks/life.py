"""Plays two months of ordinary chat through the real pipeline, and scores what later turns are told.

    python benchmarks/life.py                       # with the recorded answers of a capable model
    python benchmarks/life.py --no-model
    python benchmarks/life.py --model-url http://127.0.0.1:8080/v1 --model NAME   # a key goes in OPENAI_API_KEY

DATA is a folder with turns.jsonl and questions.jsonl, as benchmarks/life/SOURCE.md describes them.
"""

import argparse
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import yaml
from answering import Endpoint, Recorded
from playing import IDLE, Clock, lines_of, play_turn, run_jobs
from sqlalchemy import func, select

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.capture.tables import shadow_log
from hermes_memory_os.graph import tables, versions
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.ports import Completion, ModelRequest, Models
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.learning.costs import tokens_in
from hermes_memory_os.storage.database import EVERYONE

OWN_DATA = Path(__file__).with_suffix("")


@dataclass
class Counted:
    """A model, with what it was asked."""

    model: Models | None
    calls: int = 0
    tokens: int = 0

    def complete(self, request: ModelRequest) -> Completion:
        answer = self.model.complete(request)
        self.calls += 1
        self.tokens += answer.tokens or tokens_in(request.instructions + request.text + answer.text)
        return answer


@dataclass
class Result:
    question: dict
    first_turn: str
    later_turn: str
    is_learned: bool

    @property
    def is_right(self) -> bool:
        return holds_all(self.first_turn, self.question["needs"])

    @property
    def has_stale(self) -> bool:
        return any(words.lower() in self.first_turn.lower() for words in self.question["stale"])


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    facts: list[versions.Version] = field(default_factory=list)  # every version that the pass wrote
    decisions: Counter = field(default_factory=Counter)


def holds_all(text: str, needs: list[str]) -> bool:
    return all(words.lower() in text.lower() for words in needs)


def scope_of(line: dict) -> Scope:
    account = line["speaker"].encode().hex()
    if line["chat"] == "cli":
        return Scope.owner()
    return Scope.direct("telegram", account) if line["chat"] == "dm" else Scope.room("telegram", "-100", account)


def project_of(line: dict) -> str:
    return "" if line.get("cwd", "home") == "home" else line["cwd"]


def configure(home: Path, first_turn: dict, *, learns: bool) -> None:
    hours = datetime.fromisoformat(first_turn["time"]).utcoffset().total_seconds() / 3600
    settings = {
        "capture": {"model_extraction": learns, "log_days": 3650},
        "people": {"default_role": "member"},
        "upkeep": {"daily_backup": False},
    }
    (home / "config.yaml").write_text(yaml.safe_dump({"timezone": f"Etc/GMT{-hours:+.0f}", "memory_os": settings}))


def play(core: Core, turns: list[dict], clock: Clock) -> None:
    for session, lines in groupby(sorted(turns, key=lambda line: line["time"]), key=lambda line: line["session"]):
        history = []
        for number, line in enumerate(lines):
            clock.move_to(said_at := datetime.fromisoformat(line["time"]))
            prompt = Prompt(
                line["text"],
                first_turn=not history,
                history=list(history),
                said=line["text"],
                speaker="" if line["chat"] == "cli" else line["speaker"],  # Hermes names nobody at the machine
                conversation=session,
                turn_id=f"{session}:{number}",
                project=project_of(line),
            )
            play_turn(core, scope_of(line), prompt, line["reply"], line.get("calls", []))
            history += [{"role": "user", "content": line["text"]}, {"role": "assistant", "content": line["reply"]}]
        clock.move_to(said_at + IDLE)
        run_jobs(core)


def examine(system: MemoryOS, questions: list[dict], clock: Clock, outcome: Outcome) -> None:
    column = tables.versions.c
    borne_out = versions.CURRENT.where(column.node_id.in_(select(tables.fact_sources.c.node_id)))
    by_the_pass = versions.ANY.where(column.origin["via"].as_string() == "learned").order_by(column.id)
    refused = select(shadow_log.c.decision, shadow_log.c.reason, func.count()).where(shadow_log.c.kind == "learned")

    def look(connection):
        outcome.facts += versions.fetch(connection, by_the_pass)
        for decision, reason, count in connection.execute(refused.group_by(shadow_log.c.decision, shadow_log.c.reason)):
            outcome.decisions[f"{decision}: {reason}"] += count
        return versions.fetch(connection, borne_out)

    facts = system._core.database.read(look, EVERYONE)
    for question in questions:
        clock.move_to(datetime.fromisoformat(question["time"]))
        memory, project = system.memory(scope_of(question)), project_of(question)
        learned = "\n".join(fact.content for fact in facts if not fact.expired)
        first_turn = memory.context_for(question["text"], first_turn=True, project=project)
        later_turn = memory.context_for(question["text"], project=project)
        outcome.results.append(Result(question, first_turn, later_turn, holds_all(learned, question["needs"])))


def report(outcome: Outcome, model: Counted, turns: int) -> None:
    by_kind = defaultdict(list)
    for result in outcome.results:
        by_kind[result.question["kind"]].append(result)
    idle, private = by_kind.pop("none", []), by_kind.pop("private", [])
    by_kind["all"] = [result for results in by_kind.values() for result in results]
    print(f"{'kind':12} {'questions':>9} {'learned':>8} {'right':>8} {'stale':>8}")
    for kind, results in by_kind.items():
        shares = [
            fmean(result.is_learned for result in results),
            fmean(result.is_right for result in results),
            fmean(result.has_stale and not result.is_right for result in results),
        ]
        print(f"{kind:12} {len(results):9} " + " ".join(f"{share:8.1%}" for share in shares))
    noisy = [len(result.later_turn) for result in idle if result.later_turn]
    print(f"\nLeaks: {sum(result.has_stale for result in private)} of {len(private)}")
    print(f"Characters on a first turn: {fmean(len(result.first_turn) for result in outcome.results):.0f}")
    print(f"Tasks that need no memory and get some on a later turn: {len(noisy)} of {len(idle)}", end="")
    print(f", with {fmean(noisy):.0f} characters" if noisy else "")
    if model.calls:
        print(f"The pass: {model.calls} calls for {turns} turns, {model.tokens / turns:.0f} tokens a turn")
        print("Its operations: " + ", ".join(f"{count} {what}" for what, count in outcome.decisions.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=OWN_DATA)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model-url", metavar="URL", help="an OpenAI-compatible endpoint")
    source.add_argument("--answers", type=Path, help="recorded answers; by default DATA/answers.jsonl, or else ours")
    source.add_argument("--no-model", action="store_true", help="only the patterns and the recorded turns")
    parser.add_argument("--model", default="default", help="the endpoint's name for the model")
    parser.add_argument("--record", type=Path, metavar="FILE", help="add the endpoint's answers to this file")
    parser.add_argument("--persona", help="play only this one")
    parser.add_argument("--facts", action="store_true", help="also print every fact that was learned")
    parser.add_argument("--misses", action="store_true", help="also print the questions that went wrong")
    arguments = parser.parse_args()

    clock, outcome, model = Clock(), Outcome(), Counted(None)
    if arguments.model_url:
        key = os.environ.get("OPENAI_API_KEY", "")
        model.model = Endpoint(arguments.model_url, arguments.model, key, arguments.record, clock.in_real_time)
    elif not arguments.no_model:
        beside = arguments.data / "answers.jsonl"
        model.model = Recorded(arguments.answers or (beside if beside.exists() else OWN_DATA / "answers.jsonl"))
    turns, questions = lines_of(arguments.data / "turns.jsonl"), lines_of(arguments.data / "questions.jsonl")
    if not (turns := [line for line in turns if arguments.persona in (None, line["persona"])]):
        raise SystemExit("There is no turn to play.")
    for persona in dict.fromkeys(line["persona"] for line in turns):
        own_turns = [line for line in turns if line["persona"] == persona]
        with TemporaryDirectory() as home:
            configure(Path(home), own_turns[0], learns=not arguments.no_model)
            with MemoryOS.open(home) as system:
                system._core.provide(Models, model)
                play(system._core, own_turns, clock)
                examine(system, [line for line in questions if line["persona"] == persona], clock, outcome)
    clock.stop()

    for fact in outcome.facts if arguments.facts else ():
        ended = f" (until {fact.valid_until:%Y-%m-%d})" if fact.valid_until else ""
        print(f"{fact.stated_at:%Y-%m-%d} {fact.uri} {fact.content}{ended}")
    for result in outcome.results if arguments.misses else ():
        if not result.is_right or (result.question["kind"] == "none" and result.later_turn):
            print(result.question["kind"], result.question["text"], result.question["needs"], sep="\t")
    report(outcome, model, len(turns))
    if unanswered := getattr(model.model, "unanswered", 0):
        print(f"{unanswered} requests had no recorded answer.")


if __name__ == "__main__":
    main()
