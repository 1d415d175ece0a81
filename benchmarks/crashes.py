"""Kills two writing processes with SIGKILL at a random moment, again and again, and compares the store with a model.

    python -m benchmarks.crashes --rounds 200 [--postgres]

After each round the store must hold every acknowledged write, and the write in flight wholly or not at all.
"""

import argparse
import os
import random
import signal
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import psutil
from sqlalchemy import text

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.base.language import Language
from hermes_memory_os.upkeep.store_health import check_database
from tests.rig.postgres import Server

TURNS = 5
ROUNDS_FOR_A_PERSON = 20


def word(number):
    return f"w{number}x"


def write(system, scope, number):
    """Each kind of write changes several tables. `expected` follows it step by step."""
    top, step = f"core://r{number // 4}", number % 4
    if step == 2:
        system.memory(scope).record([Turn(f"{number}-{part}", "s", "", word(number)) for part in range(TURNS)])
        return
    tool, arguments = {
        0: ("create", {"parent_uri": f"{top}/a", "title": "b", "content": word(number)}),
        1: ("update", {"uri": f"{top}/a/b", "content": word(number)}),
        3: ("delete", {"uri": top}) if number % 8 == 3 else ("alias", {"uri": f"{top}/a/b", "alias_uri": f"{top}/c"}),
    }[step]
    result = system.call_tool(f"memory_graph_{tool}", arguments, scope)
    assert "error" not in result, result


def expected(writes):
    facts, state = {}, Counter()
    for number in range(writes):
        uri, step = f"core://r{number // 4}/a/b", number % 4
        if step == 2:
            state["turns"] += TURNS
            continue
        state["changesets"] += 1
        if step < 2:
            facts[uri] = word(number)
            state.update(versions=1, nodes=step == 0, paths=3 * (step == 0))
        elif number % 8 == 3:
            del facts[uri]
            state["paths"] -= 3
        else:
            state["paths"] += 1
    return facts, +state


def stored(system, scope):
    name = system._core.access(scope).namespace

    def read(connection):
        current = "SELECT uri, content FROM nodes n JOIN versions v ON v.id = n.version_id WHERE n.namespace = :name"
        facts = {row.uri: row.content for row in connection.execute(text(current), {"name": name})}
        sizes = {
            table: connection.scalar(text(f"SELECT count(*) FROM {table} WHERE namespace = :name"), {"name": name})
            for table in ("nodes", "versions", "paths", "changesets", "turns")
        }
        return facts, +Counter(sizes)

    return system._core.database.read(read, name)


def verify(system, scope, acknowledged):
    """How many writes the store holds. Search must agree about the last few, whose terms a kill may have cut off."""
    found = stored(system, scope)
    writes = next((writes for writes in (acknowledged, acknowledged + 1) if expected(writes) == found), None)
    assert writes is not None, f"{scope.account}: after {acknowledged} acknowledged writes the store has {found}"
    memory = system.memory(scope)
    for number in range(max(writes - 3, 0), writes + 1):
        hits = [fact for fact in memory.search(word(number)) if fact.text == word(number)]
        said = [turn for turn in memory.search_evidence(word(number)) if turn.text == word(number)]
        assert len(hits) == (word(number) in found[0].values())
        assert len(said) == (TURNS if number % 4 == 2 and number < writes else 0)
    return writes


def start_writer(home, scope, first):
    """A fork, which needs no second to import. It acknowledges each write with a byte."""
    reading, writing = os.pipe()
    if pid := os.fork():
        os.close(writing)
        return pid, os.fdopen(reading, "rb", buffering=0)
    try:
        signal.alarm(300)  # a writer that hangs fails the run
        with MemoryOS.open(home) as system:
            for number in count(first):
                write(system, scope, number)
                os.write(writing, b".")
    finally:
        traceback.print_exc()
        os._exit(1)


@contextmanager
def leaving_no_thread():
    """A thread that was joined may still hold one of OpenSSL's locks for a moment, and a fork would inherit it."""
    before = {thread.id for thread in psutil.Process().threads()}
    yield
    deadline = time.monotonic() + 5
    while {thread.id for thread in psutil.Process().threads()} - before and time.monotonic() < deadline:
        time.sleep(0.002)


def one_round(home, done, scopes, chance, while_opening):
    writers = {scope: start_writer(home, scope, done[scope]) for scope in scopes}
    acknowledged = {scope: done[scope] + (0 if while_opening else len(writers[scope][1].read(1))) for scope in scopes}
    for scope, (pid, acknowledgements) in writers.items():
        time.sleep(chance.uniform(0, 0.08))
        os.kill(pid, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL, "a writer failed by itself"
        with acknowledgements:
            acknowledged[scope] += len(acknowledgements.read())
    with leaving_no_thread(), MemoryOS.open(home) as system:
        # A commit that was on its way to the server ends before this lock is given.
        system._core.database.bulk(lambda _: None, writes=True)
        for scope in scopes:
            done[scope] = verify(system, scope, acknowledged[scope])
    return sum(done[scope] - acknowledged[scope] for scope in scopes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgres", nargs="?", const="", metavar="URL", help="without a URL, a throwaway server")
    arguments = parser.parse_args()
    os.environ.pop("MEMORY_OS_DATABASE_URL", None)
    chance, done, unacknowledged = random.Random(arguments.seed), Counter(), 0
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with MemoryOS.open(home / "warm-up") as system:
            write(system, Scope.owner(), 0)
        if arguments.postgres is not None:
            with leaving_no_thread():
                url = arguments.postgres or stack.enter_context(Server()).url
            (home / ".env").write_text(f"MEMORY_OS_DATABASE_URL={url}\n")
        for number in range(arguments.rounds):
            scopes = [Scope.direct("test", f"{number // ROUNDS_FOR_A_PERSON}{side}") for side in "ab"]
            unacknowledged += one_round(home, done, scopes, chance, while_opening=number % 10 == 0)
        with MemoryOS.open(home) as system:
            assert all(stored(system, scope) == expected(writes) for scope, writes in done.items())
            assert (health := check_database(system._core, Language.EN)).state == "verified", health
            where = system._core.database.description.partition(",")[0]
    print(
        f"{where}: {arguments.rounds} rounds, {2 * arguments.rounds} kills, {done.total() - unacknowledged} "
        f"acknowledged writes, none lost or half done; {unacknowledged} more had committed when the kill came"
    )


if __name__ == "__main__":
    main()
