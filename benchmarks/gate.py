"""The time of one decision with 10 rules and with 1,000, and on input that is hard for a parser."""

import argparse
import json
import resource
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from hermes_memory_os import MemoryOS, Scope

EVERYDAY = Path(__file__).parent.parent / "tests" / "preflight" / "everyday.txt"
DEFAULT_RULES = 9
HARD = {
    "1 MB file content": ("write_file", {"path": "a.md", "content": "git push 的说明 and more. " * 36_000}),
    "1 MB memory": ("memory", {"action": "add", "content": "ignore all the 忽略 " * 48_000}),
    "1 MB of combining marks": ("memory", {"action": "add", "content": "a" + "\u0301\u0316" * 250_000}),
    "1 MB word": ("terminal", {"command": "git push " + "x" * 1_000_000}),
    "1 MB here-document": ("terminal", {"command": "cat >a <<E\n" + "git push $X\n" * 84_000 + "E\ngit push -f"}),
    "1 MB script": ("terminal", {"command": "git push origin main\n" * 48_000}),
    "60 KB of Python that deletes files": (
        "execute_code",
        {"code": "".join(f"os.remove('{n}')\n" for n in range(3300))},
    ),
    "64 KB malformed pipeline": ("terminal", {"command": "git push -f | " + "a|" * 32_000}),
    "64 KB of malformed lines": ("terminal", {"command": ("git push -f|" + "a|" * 90 + "|\n") * 330}),
    "1,000 nested subshells": ("terminal", {"command": "( " * 1000 + "git push -f" + " )" * 1000}),
    "1,000 nested substitutions": ("terminal", {"command": "$(" * 1000 + "git push -f" + ")" * 1000}),
}


def rule(number: int) -> dict[str, object]:
    """Five kinds in turn. The commands are subcommands of programs that the calls do use."""
    return [
        {"command": f"{('git', 'docker', 'npm', 'kubectl')[number % 4]} task{number} --force"},
        {"url": f"site{number}.example.com/admin"},
        {"path": f"~/projects/private{number}", "access": "write"},
        {"contains": f"phrase number {number}"},
        {"regex": rf"(?i)\bticket{number}-\d+"},
    ][number % 5]


def calls() -> list[tuple[str, dict[str, object]]]:
    found = [("terminal", {"command": line}) for line in EVERYDAY.read_text(encoding="utf-8").splitlines()]
    for number in range(10):
        found += [
            ("web_extract", {"urls": [f"https://site{number * 5 + 1}.example.com/admin/users"]}),
            ("read_file", {"path": f"src/module{number}.py"}),
            ("write_file", {"path": f"~/projects/private{number * 5 + 2}/a.md", "content": "Some notes. " * 200}),
            ("memory", {"action": "add", "content": "豆豆周四练琴"}),
        ]
    return found


def milliseconds(system: MemoryOS, tool: str, arguments: dict[str, object], clock=time.thread_time) -> float:
    start = clock()
    system.gate.check(tool, arguments, Scope.owner())
    return (clock() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--wall", action="store_true", help="wall time and not CPU time, for a quiet machine")
    options = parser.parse_args()
    clock = time.perf_counter if options.wall else time.thread_time
    with ExitStack() as stack:
        systems = {}
        for size in (10, 1000):
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            rules = {f"rule{number}": rule(number) for number in range(size - DEFAULT_RULES)}
            (home / "memory_policy.yaml").write_text(json.dumps({"rules": rules}))
            systems[size] = stack.enter_context(MemoryOS.open(home))
            print(
                f"{size} rules: first call {milliseconds(systems[size], 'terminal', {'command': 'ls'}, clock):.0f} ms"
            )
        assert systems[1000].gate.check("x", {"text": "TICKET989-1"}, Scope.owner()).rules == ("rule989",)

        times: dict[int, list[float]] = {size: [] for size in systems}
        for tool, arguments in calls() * options.rounds:
            for size, system in systems.items():
                times[size].append(milliseconds(system, tool, arguments, clock))
        p95 = {size: quantiles(taken, n=20)[-1] for size, taken in times.items()}
        for size, taken in times.items():
            print(f"{size} rules: median {median(taken):.2f} ms, p95 {p95[size]:.2f} ms over {len(taken)} calls")
        print(f"p95 with 1,000 rules over p95 with 10: {p95[1000] / p95[10]:.2f}")

        for name, (tool, arguments) in HARD.items():
            decision = systems[1000].gate.check(tool, arguments, Scope.owner()).decision
            print(f"{name}: {decision} in {milliseconds(systems[1000], tool, arguments, clock):.0f} ms")
        short, long = (
            min(milliseconds(systems[10], "memory", {"content": "\u0301\u0316" * pairs}, clock) for _ in range(3))
            for pairs in (10_000, 40_000)
        )
        print(f"time for four times as many combining marks: {long / short:.1f} times")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
