"""Speed and memory with many Chinese records in one namespace, beside SQLite's FTS5 over the same terms.

The records are made of the clauses of CMRC 2018's sentences, and the queries are its questions. Times are CPU time
unless marked, since waiting for the machine is not what is measured.
"""

import argparse
import json
import random
import re
import resource
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

_BATCH = 5000


def sentences(corpus: list[str]) -> Iterator[str]:
    chance = random.Random(0)
    clauses = [clause for text in corpus for clause in re.split("[，。；]", text.partition("：")[2]) if clause]
    while True:
        yield f"{chance.choice(corpus).partition('：')[0]}：{'，'.join(chance.sample(clauses, chance.randint(2, 4)))}。"


def build(home: Path, corpus: list[str], size: int) -> None:
    from hermes_memory_os import MemoryOS, Scope, Turn
    from hermes_memory_os.text.terms import term_id, terms

    texts, start = sentences(corpus), datetime(2020, 1, 1, tzinfo=UTC)
    (home / "fts5.db").unlink(missing_ok=True)
    with MemoryOS.open(home) as system, closing(sqlite3.connect(home / "fts5.db")) as peer:
        peer.execute("CREATE VIRTUAL TABLE records USING fts5(terms, content='')")
        for first in range(0, size, _BATCH):
            batch = list(enumerate(islice(texts, min(_BATCH, size - first)), first))
            turns = (Turn(str(n), str(n // 20), "甲乙"[n % 2], text, start + timedelta(minutes=n)) for n, text in batch)
            system.memory(Scope.owner()).record(turns)
            rows = [(" ".join(f"{term_id(term):x}" for term in terms(text)),) for _, text in batch]
            peer.executemany("INSERT INTO records VALUES (?)", rows)
        peer.execute("INSERT INTO records(records) VALUES ('optimize')")
        peer.commit()
    (home / "built").touch()


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - started)


def warm(home: Path, questions: list[str]) -> str:
    from hermes_memory_os import MemoryOS, Scope, Turn
    from hermes_memory_os.text.terms import term_id, terms

    with MemoryOS.open(home) as system, closing(sqlite3.connect(home / "fts5.db")) as peer:

        def fts5(text: str) -> object:
            match = " OR ".join(f'"{term_id(term):x}"' for term in set(terms(text)))
            return peer.execute("SELECT rowid FROM records(?) ORDER BY bm25(records) LIMIT 10", [match]).fetchall()

        memory = system.memory(Scope.owner())
        memory.context_for(questions[0])
        terms(" ".join(questions))  # the dictionary loads on demand, and both sides cut the questions with it
        search = [timed(memory.search_evidence, text, 10) for text in questions]
        context = [timed(memory.context_for, text) for text in questions]
        theirs, written = [], []
        for number, text in enumerate(questions):
            theirs.append(timed(fts5, text))
            memory.record([Turn(f"{time.time()}", f"new-{number // 20}", "甲", "今天又记下了一件小事")])
            written.append(timed(memory.search_evidence, text, 10))
    return (
        f"search p50 {median(search):.1f} ms, after a write {median(written):.1f} ms; FTS5 {median(theirs):.1f} ms "
        f"({median(theirs) / median(search):.1f} and {median(theirs) / median(written):.1f} times ours); "
        f"context_for p50 {median(context):.1f}, p95 {quantiles(context, n=20)[-1]:.1f} ms"
    )


def first_search(home: Path, question: str) -> str:
    """In a process that has imported nothing of ours."""
    before, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    from hermes_memory_os import MemoryOS, Scope

    with MemoryOS.open(home) as system:
        opened = time.process_time()
        assert system.memory(Scope.owner()).search_evidence(question, 10)
        done = time.process_time()
    added = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / (
        2**20 if sys.platform == "darwin" else 1024
    )
    return f"first search {done - started:.2f} s ({opened - started:.2f} s of it imports); {added:.0f} MB added at peak"


def first_turn(home: Path, question: str) -> str:
    """With a cold index, and an embedding server that takes the connection and never answers."""
    loading = time.perf_counter()
    from hermes_memory_os import Scope
    from hermes_memory_os.dispatch import features
    from hermes_memory_os.kernel.core import Core
    from hermes_memory_os.kernel.turns import Prompt
    from hermes_memory_os.recall.context import compose

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        settings = {"embeddings": {"provider": "openai", "url": url, "model": "silent"}}
        (home / "config.yaml").write_text(json.dumps({"memory_os": settings}))
        try:
            features()  # as under Hermes, whose first turn loads our code whatever the store and the servers do
            core = Core(home)
            _ = core.database
            started, working = time.perf_counter(), time.process_time()
            context = compose(core, Scope.owner(), Prompt(question), on_a_turn=True)
            seconds, worked = time.perf_counter() - started, time.process_time() - working
        finally:
            (home / "config.yaml").unlink()
    assert context.selection
    late = ", ".join(context.selection.late)
    return (
        f"after {started - loading:.2f} s to load the code, a cold turn waited {seconds:.2f} s by the clock "
        f"({worked:.2f} s of CPU), and went without: {late}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a data folder with cmrc2018")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--stores", type=Path, help="keep the stores here, and use them again")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    arguments = parser.parse_args()

    def texts(file: str) -> list[str]:
        with (arguments.data / "cmrc2018" / file).open(encoding="utf-8") as lines:
            return [json.loads(line)["text"] for line in lines]

    questions = random.Random(0).sample(texts("queries.jsonl"), arguments.queries)
    if arguments.step:
        home = arguments.stores / str(arguments.sizes[0])
        if not (home / "built").exists():
            home.mkdir(parents=True, exist_ok=True)
            build(home, texts("corpus.jsonl"), arguments.sizes[0])
        elif arguments.step != "build":
            steps = {"search": first_search, "turn": first_turn}
            print(
                "  " + (steps[arguments.step](home, questions[0]) if arguments.step in steps else warm(home, questions))
            )
        return
    # Each step has a process of its own, so that none inherits another's imports, caches or peak of memory.
    with TemporaryDirectory() as scratch:
        for size in arguments.sizes:
            print(f"{size:,} records", flush=True)
            for step in ("build", "search", "turn", "warm"):
                given = {"--sizes": size, "--queries": arguments.queries, "--stores": arguments.stores or scratch}
                options = [f"{name}={value}" for name, value in given.items()]
                subprocess.run([sys.executable, __file__, str(arguments.data), f"--step={step}", *options], check=True)


if __name__ == "__main__":
    main()
