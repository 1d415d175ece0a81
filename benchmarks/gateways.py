"""Four processes read and write one PostgreSQL store of many people, as the role that `db init` makes.

    python -m benchmarks.gateways [--people 1000] [--records 1000]

One person's records are saved through the public interface, and the server copies them to everybody else. So all people
use the same words, which is the hardest case for a leak, and each copy is marked with its person's number.
"""

import argparse
import contextlib
import io
import multiprocessing
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from queue import Empty

import psutil

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.cli.main import main as command
from tests.rig.postgres import Server, sql
from tests.rig.sentences import fill, sentences

PROCESSES = 4
BUSY_PEOPLE = 20  # whose indexes every process holds, so that a write must reach an index that is already loaded
QUERIES = [sentence[:9] for sentence in sentences(50, seed=9)]


def person(number):
    return Scope.direct("bench", str(number))


def make_store(home, server, records, cap):
    home.mkdir()
    (home / "config.yaml").write_text(f"memory_os:\n  store: {home.name}\n  search: {{memory_mb: {cap}}}\n")
    os.environ["HERMES_HOME"] = str(home)
    with contextlib.redirect_stdout(io.StringIO()):
        assert command(["db", "init", "--admin-url", server.admin_url]) == 0
    texts, facts = [f"{text} #0" for text in sentences(records)], records // 5
    with MemoryOS.open(home) as system:
        fill(system, person(0), texts[:facts])
        turns = [Turn(f"t{place}", f"s{place // 20}", "", text) for place, text in enumerate(texts[facts:])]
        system.memory(person(0)).record(turns)


def copy_to_everybody(server, people, records):
    node, number = "{} || '-' || p", f"{{}} + p * {records}"
    marked = "replace({}, '#0', '#' || p)"
    turn_key = f"lpad((key::bigint + p * {records})::text, 12, '0')"
    changed = {
        "namespaces": {},
        "nodes": {"id": node, "version_id": number},
        "versions": {"id": number, "node_id": node, "content": marked},
        "paths": {"node_id": node},
        "turns": {"id": number, "text": marked},
        "search_records": {"key": f"CASE kind WHEN 'turn' THEN {turn_key} ELSE {node} END"},
    }
    for table, rules in changed.items():
        listed = f"SELECT attname FROM pg_attribute WHERE attrelid = 'crowd.{table}'::regclass AND attnum > 0"
        rules["namespace"] = "'user:bench:' || p"
        values = [
            rules.get(name, '"{}"').format(name) for (name,) in sql(server.admin_url, f"{listed} ORDER BY attnum")
        ]
        copies = f"SELECT {', '.join(values)} FROM generate_series(1, {people - 1}) p, crowd.{table}"
        sql(server.admin_url, f"INSERT INTO crowd.{table} {copies}")
    for table in ("versions", "turns"):
        sql(server.admin_url, f"SELECT setval('crowd.{table}_id_seq', {(people + 1) * records})")
    sql(server.admin_url, "ANALYZE")


class Gateway:
    def __init__(self, place, folder, arguments, inboxes):
        self.place, self.arguments, self.inboxes = place, arguments, inboxes
        self.chance = random.Random(place)
        self.crowd, self.alone = (MemoryOS.open(folder / name) for name in ("crowd", "alone"))
        self.counts, self.times, self.written = Counter(), defaultdict(list), []

    def run(self, all_have_written):
        self.compare("warm-up")
        before = psutil.Process().memory_info().rss
        # Each process reaches its share of all people, and all of them the busy few.
        for step, number in enumerate(range(1 + self.place, self.arguments.people, PROCESSES)):
            self.search(number)
            busy = self.chance.randint(1, min(BUSY_PEOPLE, self.arguments.people - 1))
            self.search(busy)
            if step % 2:
                self.write(self.chance.choice([busy, number]), f"k{self.place}n{step}x")
                self.compare("warm")
            self.look_for_others_writes()
            held = sum(entry.size for entry in self.crowd._core.indexes._cache.values())
            self.counts["held"] = max(self.counts["held"], held)
            self.counts["grown"] = max(self.counts["grown"], psutil.Process().memory_info().rss - before)
        for inbox in self.inboxes:
            inbox.put(None)
        while self.counts["finished"] < PROCESSES:
            self.look_for_others_writes(seconds=1)
        all_have_written.wait()
        for _ in range(10):
            for system in (self.crowd, self.alone):
                system._core.indexes._cache.clear()
            self.compare("cold")
        return self.counts, dict(self.times), self.written

    def search(self, number, query=""):
        memory, query = self.crowd.memory(person(number)), query or self.chance.choice(QUERIES)
        texts = [hit.text for hit in (*memory.search(query, 5), *memory.search_evidence(query, 10))]
        self.counts.update(searches=1, hits=len(texts), leaks=sum(not text.endswith(f" #{number}") for text in texts))
        return texts

    def write(self, number, token):
        memory, text, began = self.crowd.memory(person(number)), f"{token} #{number}", time.perf_counter()
        if self.chance.random() < 0.5:
            memory.create("core://live", text, title=token)
        else:
            memory.record([Turn(token, "live", "", text)])
        self.times["write"].append(time.perf_counter() - began)
        self.written.append(text)
        for inbox in self.inboxes:
            if inbox is not self.inboxes[self.place]:
                inbox.put((number, token))

    def look_for_others_writes(self, seconds=0):
        with contextlib.suppress(Empty):
            while self.counts["finished"] < PROCESSES:
                if (news := self.inboxes[self.place].get(timeout=seconds)) is None:
                    self.counts["finished"] += 1
                    continue
                number, token = news
                self.counts["seen" if f"{token} #{number}" in self.search(number, token) else "missed"] += 1

    def compare(self, label):
        """The same search for the same person in both stores, one right after the other and in random order."""
        query = self.chance.choice(QUERIES)
        for name in self.chance.sample(["crowd", "alone"], 2):
            memory, began = getattr(self, name).memory(person(0)), time.perf_counter()
            assert memory.search(query, 5) + memory.search_evidence(query, 10)
            self.times[f"{label} {name}"].append(time.perf_counter() - began)


def serve(place, folder, arguments, inboxes, all_have_written, results):
    results.put(Gateway(place, folder, arguments, inboxes).run(all_have_written))


def run_gateways(folder, arguments):
    context = multiprocessing.get_context("spawn")
    inboxes, results = [context.Queue() for _ in range(PROCESSES)], context.Queue()
    shared = folder, arguments, inboxes, context.Barrier(PROCESSES), results
    processes = [context.Process(target=serve, args=(place, *shared), daemon=True) for place in range(PROCESSES)]
    for process in processes:
        process.start()
    reports = []
    while len(reports) < PROCESSES:
        assert not any(process.exitcode for process in processes), "a gateway failed"
        with contextlib.suppress(Empty):
            reports.append(results.get(timeout=1))
    return reports


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--records", type=int, default=1000, help="for each person: a fifth facts, the rest turns")
    parser.add_argument("--cap", type=int, default=32, help="search.memory_mb, low enough to be reached")
    arguments = parser.parse_args()
    os.environ.pop("MEMORY_OS_DATABASE_URL", None)
    folder = Path(tempfile.mkdtemp())
    with Server(max_wal_size="4GB") as server, contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, folder)
        for name in ("crowd", "alone"):
            make_store(folder / name, server, arguments.records, arguments.cap)
        copy_to_everybody(server, arguments.people, arguments.records)
        everything = (
            "(SELECT content, namespace FROM crowd.versions UNION ALL SELECT text, namespace FROM crowd.turns) t"
        )
        ((records, people),) = sql(server.admin_url, f"SELECT count(*), count(DISTINCT namespace) FROM {everything}")
        print(
            f"{records:,} records of {people:,} people; {PROCESSES} processes; load {os.getloadavg()[0]:.0f}",
            flush=True,
        )
        reports = run_gateways(folder, arguments)
        kept = {text for (text,) in sql(server.admin_url, f"SELECT content FROM {everything} WHERE content LIKE 'k%'")}

    counts = sum((report[0] for report in reports), Counter())
    written = {text for report in reports for text in report[2]}
    held, grown = (max(report[0][key] for report in reports) / 2**20 for key in ("held", "grown"))
    median = {key: 1000 * statistics.median(t for report in reports for t in report[1][key]) for key in reports[0][1]}
    ratios = {label: median[f"{label} crowd"] / median[f"{label} alone"] for label in ("warm", "cold")}
    print(f"leaks: {counts['leaks']} in {counts['hits']:,} hits of {counts['searches']:,} searches")
    print(f"lost: {len(written - kept)} of {len(written)} writes (median {median['write']:.0f} ms)")
    print(f"missed by another process' next search: {counts['missed']} of {counts['seen'] + counts['missed']:,}")
    print(f"indexes held at most {held:.1f} MB of {arguments.cap}; a process grew by at most {grown:.1f} MB")
    for label, ratio in ratios.items():
        print(
            f"{label} search: {median[f'{label} crowd']:.1f} ms, alone {median[f'{label} alone']:.1f} ms: {ratio:.2f}x"
        )
    return bool(
        counts["leaks"] or counts["missed"] or written - kept or held > arguments.cap or max(ratios.values()) > 2
    )


if __name__ == "__main__":
    sys.exit(main())
