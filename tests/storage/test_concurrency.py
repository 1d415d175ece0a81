import asyncio
import gc
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from hermes_memory_os import MemoryOS, Scope

THREADS, WRITES = 4, 20
SPAWN = multiprocessing.get_context("spawn")


def write_and_look(home, process, barrier):
    """Each round, every thread writes, all meet, and each looks for the word of its twin in the other process."""

    def work(thread):
        memory = system.memory(Scope.owner())
        uris = []
        for turn in range(WRITES):
            uris.append(memory.create("core://busy", f"p{process}t{thread}n{turn}").uri)
            barrier.wait(120)
            theirs = f"p{1 - process}t{thread}n{turn}"
            assert [hit.text for hit in memory.search(theirs)] == [theirs]
        return uris

    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(lambda _: barrier.wait(120), range(THREADS)))
        with MemoryOS.open(home) as system:  # both processes find no store, and create it at the same time
            return [uri for uris in threads.map(work, range(THREADS)) for uri in uris]


def test_two_processes_of_four_threads_lose_nothing_and_see_each_other_at_once(home):
    with SPAWN.Manager() as manager, ProcessPoolExecutor(2, mp_context=SPAWN) as processes:
        barrier = manager.Barrier(2 * THREADS)
        runs = [processes.submit(write_and_look, home, process, barrier) for process in (0, 1)]
        acknowledged = [uri for run in runs for uri in run.result()]
    assert len(set(acknowledged)) == 2 * THREADS * WRITES
    with MemoryOS.open(home) as system:
        assert {hit.uri for hit in system.memory(Scope.owner()).search("busy", limit=999)} == set(acknowledged)


def test_of_many_threads_that_want_one_uri_exactly_one_gets_it(tool):
    with ThreadPoolExecutor(8) as threads:
        results = threads.map(lambda n: tool("create", parent_uri="a/b", title="c", content=f"text {n}"), range(8))
        assert sorted(result.get("code", "saved") for result in results) == ["saved", *["uri_taken"] * 7]


def test_the_store_works_inside_a_running_event_loop(system):
    async def use():
        system.memory(Scope.owner()).create("", "inside a loop")
        return system.memory(Scope.owner()).search("loop")

    assert len(asyncio.run(use())) == 1


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_and_its_parent_both_go_on(system):
    memory = system.memory(Scope.owner())
    memory.create("", "fork before")

    def in_child():
        memory.create("", f"fork {os.getpid()}")
        gc.collect()

    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert len(memory.search("fork")) == 2
