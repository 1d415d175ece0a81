"""Whole turns of real Hermes, alone and with the plugin, taking turns in one run.

    python -m benchmarks.overhead [--only one-shot warm growth]

The model is scripted and answers at once, so none of the plugin's work hides behind a wait. The messages are those of
`life`, and the store has 2,000 facts and 10,000 turns, half of each in Chinese. The plugin's pass reads
every conversation, with no daily cap, and is told that there is nothing to learn. Exits with 1 if the target for CPU
time or for growth is missed.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

import psutil

from hermes_memory_os import Scope, Turn
from hermes_memory_os.capture.extract.sentence_analysis import is_chinese
from hermes_memory_os.host.live.model import Reply, Request, ScriptedModel
from tests.rig import installs, learning
from tests.rig.gateway import LIN, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script
from tests.rig.sentences import fill
from tests.rig.telegram import Person

HERE = Path(__file__).parent
FACTS, RECORDED_TURNS = 2_000, 10_000
ACCOUNTS = [Person(LIN.id + number, LIN.name) for number in range(5)]  # all the owner's
CONVERSATION_TURNS = 5
WARM_UP_TURNS = 20
READINGS = 5  # growth is between the least of so many at each end, since Hermes frees memory only every few seconds
MOST_CPU_RATIO = 1.15
MOST_EXTRA_GROWTH_MB = 10


@dataclass(frozen=True)
class Cost:
    cpu_ms: float
    first_request_ms: float  # by the clock, from the message to the model
    memory_mb: float
    request_chars: int


class TimedScript(Script):
    """Notes the first request of a turn. It tells the background pass that there is nothing to learn."""

    def __init__(self) -> None:
        super().__init__()
        self.on_side_task(learning.CUE, self._learn_nothing)
        self.turns = self.recalls = self.passes = 0
        self.first: tuple[float, int] | None = None  # its time and size

    def __call__(self, request: Request) -> Reply:
        if request.tool_names:
            self.first = self.first or (time.perf_counter(), len(json.dumps(request.body, ensure_ascii=False)))
            self.turns += 1
            self.recalls += "<memory-os>" in request.texts("user")[-1]
        return super().__call__(request)

    def _learn_nothing(self, _request: Request) -> str:
        self.passes += 1
        return "[]"

    def cost(self, began: float, cpu_seconds: float, memory_bytes: int) -> Cost:
        assert self.first, "The model got no request."
        (asked, chars), self.first = self.first, None
        return Cost(1000 * cpu_seconds, 1000 * (asked - began), memory_bytes / 2**20, chars)


def life_turns() -> list[dict[str, str]]:
    return [json.loads(line) for line in (HERE / "life" / "turns.jsonl").read_text().splitlines()]


def messages(count: int, chinese: bool | None = None) -> list[str]:
    texts = [turn["text"] for turn in life_turns() if not turn["text"].startswith("/")]
    wanted = [text for text in texts if chinese is None or chinese == is_chinese(text)]
    shuffled = islice(cycle(random.Random(0).sample(wanted, len(wanted))), count)
    return [f"{text} ({number})" for number, text in enumerate(shuffled)]  # so that no cache has seen one


def check_reply(reply: str) -> None:
    assert not any(loss in reply for loss in ("went without memory", "没有用到记忆")), reply


def fill_store(hermes: Hermes) -> None:
    facts = (HERE / "pairs" / "others.txt").read_text().splitlines()
    said = [*facts, *(turn[part] for turn in life_turns() for part in ("text", "reply") if turn[part])]
    now = datetime.now(UTC)
    turns = [
        Turn(f"t{number}", f"s{number // 10}", "", f"{text} ({number})", now - timedelta(hours=RECORDED_TURNS - number))
        for number, text in enumerate(islice(cycle(said), RECORDED_TURNS))
    ]
    with hermes.open() as system:
        fill(system, Scope.owner(), [f"{text} ({number})" for number, text in enumerate(islice(cycle(facts), FACTS))])
        system.memory(Scope.owner()).record(turns)


@contextmanager
def profile(version: str, with_plugin: bool) -> Iterator[Gateway]:
    """Its gateway is set up, and not started."""
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(TimedScript()) as model:
        hermes = Hermes(installs.install(version), Path(folder), model)
        # The tests' shortcuts are undone, so that Python collects garbage and loads certificates as it does for users.
        hermes.environment["RIG_WITHOUT_SHORTCUTS"] = "1"
        del hermes.environment["SSL_CERT_FILE"]
        hermes.configure(memory_os=None)
        gateway = Gateway(hermes, allowed=ACCOUNTS)
        if with_plugin:
            hermes.setup()
            for account in ACCOUNTS:
                hermes.command("people", "link", f"telegram:{account.id}", "--yes")
            hermes.configure(memory_os={"capture": {"daily_tokens": 10**9}})
            fill_store(hermes)
        yield gateway
        script = model.script
        assert bool(script.recalls) == bool(script.passes) == with_plugin, "The plugin must work on one side only."
        if with_plugin:
            print(f"  of {script.turns:,} turns, {script.recalls:,} got memory; the pass made {script.passes:,} calls")


def one_shot(hermes: Hermes, message: str) -> Cost:
    command = [hermes.install.program("hermes"), "chat", "--quiet", "--query", message]
    hermes.script.on(message, then="Answered")
    began = time.perf_counter()
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=hermes.environment, cwd=hermes.folder, stdout=subprocess.PIPE, **quiet) as run:
        printed = run.stdout.read().decode()
        used = os.wait4(run.pid, 0)[2]
    assert "Answered" in printed, printed + hermes.log("errors")
    check_reply(printed)
    return hermes.script.cost(began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)


def cpu_seconds(gateway: Gateway) -> float:
    times = psutil.Process(gateway.process.pid).cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def chat_turn(gateway: Gateway, message: str) -> Cost:
    """It lasts until the gateway is idle, so work in the background counts."""
    before, began = cpu_seconds(gateway), time.perf_counter()
    check_reply(gateway.direct(LIN, message).reply)
    gateway.hermes.model.requests.clear()
    memory = psutil.Process(gateway.process.pid).memory_info().rss
    return gateway.hermes.script.cost(began, cpu_seconds(gateway) - before, memory)


def end_conversation(gateway: Gateway) -> float:
    """The milliseconds of CPU time that it takes, with the plugin's learning from it."""
    before = cpu_seconds(gateway)
    gateway.command(LIN, "/new")
    return 1000 * (cpu_seconds(gateway) - before)


def in_turns(sides: list[Gateway], number: int) -> list[Gateway]:
    return sides if number % 2 else sides[::-1]


def report(title: str, stock: list[Cost], ours: list[Cost]) -> bool:
    """Whether the target is met."""
    print(f"{title}, mean of {len(stock)}")
    ratios = {}
    for name in Cost.__annotations__:
        alone, now = (statistics.mean(getattr(cost, name) for cost in costs) for costs in (stock, ours))
        ratios[name] = now / alone
        print(f"  {name}: {alone:,.0f} alone, {now:,.0f} with the plugin ({ratios[name]:.2f}x)", flush=True)
    return ratios["cpu_ms"] <= MOST_CPU_RATIO


def measure_one_shots(sides: list[Gateway], count: int) -> bool:
    met = []
    for language, chinese in (("English", False), ("Chinese", True)):
        costs: dict[Gateway, list[Cost]] = {side: [] for side in sides}
        for number, message in enumerate(messages(1 + count, chinese)):
            for side in in_turns(sides, number):
                costs[side].append(one_shot(side.hermes, message))
        # The first of each writes caches, in Hermes and in the plugin.
        met.append(report(f"One-shot turn in {language}", *(costs[side][1:] for side in sides)))
    return all(met)


def measure_warm_turns(sides: list[Gateway], count: int) -> bool:
    costs: dict[Gateway, list[Cost]] = {side: [] for side in sides}
    endings: dict[Gateway, list[float]] = {side: [] for side in sides}
    with sides[0], sides[1]:
        for number, message in enumerate(messages(WARM_UP_TURNS + count), start=1):
            for side in in_turns(sides, number):
                costs[side].append(chat_turn(side, message))
                if number % CONVERSATION_TURNS == 0:
                    endings[side].append(end_conversation(side))
    met = report("Warm gateway turn", *(costs[side][WARM_UP_TURNS:] for side in sides))
    in_turns_ms = {side: sum(cost.cpu_ms for cost in costs[side][WARM_UP_TURNS:]) for side in sides}
    in_endings_ms = {side: sum(endings[side][WARM_UP_TURNS // CONVERSATION_TURNS :]) for side in sides}
    alone, now = ((in_turns_ms[side] + in_endings_ms[side]) / count for side in sides)
    print(f"  cpu_ms with its share of /new: {alone:.0f} alone, {now:.0f} with the plugin ({now / alone:.2f}x)")
    return met and now / alone <= MOST_CPU_RATIO


def one_conversation_each(gateway: Gateway, texts: list[str]) -> None:
    """In several chats at once, since Hermes sends each chat at most one message a second."""
    command = {"entities": [{"type": "bot_command", "offset": 0, "length": len("/new")}]}
    requests = gateway.hermes.model.requests

    def is_answered() -> bool:
        were_asked = sum(bool(request.tool_names) for request in requests) >= len(ACCOUNTS)
        return were_asked and all(gateway.telegram.texts(account) for account in ACCOUNTS)

    for step, fields in ((texts, {}), (["/new"] * len(ACCOUNTS), command)):
        gateway.telegram.calls.clear()
        for account, text in zip(ACCOUNTS, step, strict=True):
            gateway.post(account, account, text, **fields)
        gateway.wait_for(is_answered, "the replies")
        gateway.settle()
        check_reply(str(gateway.telegram.calls))
    requests.clear()


def growth_of(gateway: Gateway, count: int) -> list[float]:
    """In megabytes, threads and open files, over turns that each begin a conversation."""
    texts, readings = messages(WARM_UP_TURNS + count), []
    with gateway:
        process = psutil.Process(gateway.process.pid)
        for start in range(0, len(texts), len(ACCOUNTS)):
            one_conversation_each(gateway, texts[start : start + len(ACCOUNTS)])
            readings.append((process.memory_info().rss / 2**20, process.num_threads(), process.num_fds()))
    first, last = readings[WARM_UP_TURNS // len(ACCOUNTS) - 1 :][:READINGS], readings[-READINGS:]
    return [min(at[part] for at in last) - min(at[part] for at in first) for part in range(3)]


def measure_growth(sides: list[Gateway], count: int) -> bool:
    with ThreadPoolExecutor() as pool:
        stock, ours = pool.map(growth_of, sides, (count, count))
    print(f"Growth over {count:,} conversations of one turn")
    for name, alone, now in zip(("memory_mb", "threads", "open files"), stock, ours, strict=True):
        print(f"  {name}: {alone:+.1f} alone, {now:+.1f} with the plugin", flush=True)
    return ours[0] - stock[0] <= MOST_EXTRA_GROWTH_MB and ours[1] <= max(stock[1], 0) and ours[2] <= max(stock[2], 0)


MEASURES = {"one-shot": (measure_one_shots, 12), "warm": (measure_warm_turns, 100), "growth": (measure_growth, 1000)}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hermes", default="0.22.2")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--turns", type=int, help="for each measure, in place of 12, 100 and 1,000")
    given = parser.parse_args()
    if given.turns is not None and (given.turns < 1 or given.turns % CONVERSATION_TURNS):
        parser.error(f"--turns must be a multiple of {CONVERSATION_TURNS}")
    if "growth" in given.only and given.turns is not None and given.turns < 50:
        parser.error("growth needs at least 50 turns")
    print(f"Hermes {given.hermes}, load {os.getloadavg()[0]:.1f}")
    met = []
    for name in given.only:
        measure, count = MEASURES[name]
        with ExitStack() as stack:
            sides = [stack.enter_context(profile(given.hermes, with_plugin)) for with_plugin in (False, True)]
            met.append(measure(sides, given.turns or count))
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
