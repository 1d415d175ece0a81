"""How long each page of the console takes with 20,000 facts and 100,000 turns in one memory.

    python benchmarks/console.py --store DIR    # builds the store there once, and uses it again

The texts are invented, half in English and half in Chinese. Pages are asked for in this process, without a network.
"""

import argparse
import random
import re
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from fastapi.testclient import TestClient

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.graph import catalog, edits
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import KINDS, Draft
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.preflight import log
from hermes_memory_os.web import passes
from hermes_memory_os.web.app import console

TARGET_MS = 300
OWNER = Scope.owner()
PEOPLE = ["Leo", "Maya", "Grandma", "Sam", "Priya", "Tomás", "Nora", "Dr Okafor"]
THINGS = "piano dentist passport garden invoice bicycle recipe football library insurance camping boiler".split()  # noqa: SIM905
PEOPLE_ZH = ["豆豆", "奶奶", "老陈", "晓梅", "王老师", "朵朵"]
THINGS_ZH = ["钢琴", "牙医", "护照", "菜园", "发票", "自行车", "菜谱", "足球", "图书馆", "保险", "露营", "热水器"]
TOPICS = ["notes", "family", "health", "home", "work", "school", "travel", *(f"topic-{n}" for n in range(150))]


def sentence(chance: random.Random) -> str:
    if chance.random() < 0.5:
        rare = "".join(chance.choices("bdklmnprstaeiou", k=7))
        first, second = chance.sample(THINGS, 2)
        return f"{chance.choice(PEOPLE)} wants the {first} sorted out with {rare} before the {second} is due again."
    rare = "".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(3))
    first, second = chance.sample(THINGS_ZH, 2)
    person, cost = chance.choice(PEOPLE_ZH), chance.randrange(999)
    return f"{person}想先和{rare}把{first}的事情办好，然后再去处理{second}，费用{cost}元。"


def add_facts(change: Change, chance: random.Random, numbers: range) -> None:
    """As one run of the background pass. Topics differ in size as words do in frequency."""
    for number in numbers:
        folder = Uri("core", tuple(chance.choices(TOPICS, [1 / rank for rank in range(1, len(TOPICS) + 1)])))
        folder = folder.child(chance.choice(THINGS)) if chance.random() < 0.3 else folder
        kind, text = chance.choice(["", *KINDS]), sentence(chance)
        day = str(date.today() + timedelta(chance.randrange(-700, 60))) if kind == "plan" else ""  # noqa: DTZ011
        project = f"project-{chance.randrange(30)}" if kind == "project" else ""
        change.origin = Origin(via="learned", quote=text)
        change.said_at = change.time - timedelta(hours=20_000 - number)
        saved = edits.add(change, folder, f"fact-{number}", Draft(text, kind=kind, day=day, project=project))
    change.record("learn", saved.version.uri)


def build(system: MemoryOS, facts: int, turns: int) -> None:
    core, chance, start = system._core, random.Random(0), datetime.now(UTC) - timedelta(minutes=turns)
    for first in range(0, turns, 5000):
        numbers = range(first, min(first + 5000, turns))
        said = (Turn(str(n), str(n // 20), "Lin", sentence(chance), start + timedelta(minutes=n)) for n in numbers)
        system.memory(OWNER).record(said)
    for first in range(0, facts, 10):
        Graph(core, OWNER).change(lambda change, first=first: add_facts(change, chance, range(first, first + 10)))
    for number in range(400):
        proposals.propose(core, OWNER, Write("create", "core://notes", sentence(chance)), "candidate")
        call = ToolCall("terminal", {"command": f"git push --force origin branch-{number}"})
        log.record(core, OWNER, call, Verdict("block", "", ("force-push",)), "refused")


def pages(core: Core) -> list[str]:
    fact = Graph(core, OWNER).read(catalog.page, FactFilter(), 1)[0]
    return [
        *("/", "/agenda", "/profile", "/browse", "/browse?page=390", "/browse?topic=core://notes&kind=plan"),
        *("/browse?project=project-3&since=2020-01-01", "/search?q=pia", "/search?q=s", "/search?q=钢琴"),
        *("/search?q=when is the dentist", "/search?q=nowhere", "/said?q=pia&page=20"),
        *("/graph", "/graph?uri=core://notes", f"/fact?id={fact.node_id}", "/review", "/review?page=8", "/review/1"),
        *("/changes", "/changes?page=60", "/explain", "/explain?message=Does Leo have piano tomorrow?"),
        *("/explain?message=豆豆的护照&first_turn=1", "/gate", "/erase", "/status"),
    ]


def measure(core: Core, runs: int) -> None:
    browser = TestClient(console(core), "http://127.0.0.1:8900", follow_redirects=False)
    key = ""

    def timed(method: str, path: str, **fields: str) -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        response = browser.request(method, path, data={"key": key, **fields} if fields else None)
        assert response.status_code < 400, (path, response.text)
        return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)

    def report(name: str, times: list[tuple[float, float]]) -> float:
        wall, cpu = (median(later) for later in zip(*times[1:], strict=True))
        print(f"{name:50} {times[0][0]:8.0f} {wall:8.0f} {cpu:8.0f}{'  over' if cpu > TARGET_MS else ''}", flush=True)
        return cpu

    with browser:
        browser.post(urlsplit(passes.link_for(core, OWNER)).path)
        key = re.search(r'name="key" value="(\w+)"', browser.get("/more").text)[1]
        print(f"{'ms':50} {'first':>8} {'wall':>8} {'CPU':>8}")
        slowest = max(report(path, [timed("GET", path) for _ in range(runs + 1)]) for path in pages(core))
        while "data-unfinished" in browser.get("/status").text:  # its checks would count towards what follows
            time.sleep(1)
        print(f"The slowest page takes {slowest:.0f} ms of CPU; the target is {TARGET_MS}.")

        def home_after_a_change(number: int) -> tuple[float, float]:
            fact = Graph(core, OWNER).read(catalog.page, FactFilter(), 1)[0]
            text = f"Leo has piano in room {number}"
            saving = timed("POST", "/fact/edit", id=fact.node_id, version=str(fact.id), text=text)
            return tuple(map(sum, zip(saving, timed("GET", "/"), strict=True)))

        report("saving a correction, and then /", [home_after_a_change(number) for number in range(runs + 1)])

        started, answers = time.perf_counter(), []
        while not answers or "data-press-soon" in answers[-1].text:
            time.sleep(0.7 if answers else 0)  # as the page's script does
            answers.append(browser.post("/erase/preview", data={"key": key, "what": "room 3"}))
        longest = 1000 * max(answer.elapsed.total_seconds() for answer in answers)
        print(f"The preview of an erasure is there after {time.perf_counter() - started:.1f} s.", end=" ")
        print(f"Meanwhile its page answered {len(answers)} times, in at most {longest:.0f} ms by the clock.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--store", type=Path, metavar="DIR", help="keep the store here, and use it again")
    parser.add_argument("--facts", type=int, default=20_000)
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5, help="of each page after the first, for the median")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = arguments.store or Path(scratch)
        home.mkdir(parents=True, exist_ok=True)
        if not (home / "built").exists():
            with MemoryOS.open(home) as system:
                build(system, arguments.facts, arguments.turns)
            (home / "built").touch()
        with MemoryOS.open(home) as system:
            measure(system._core, arguments.runs)


if __name__ == "__main__":
    main()
