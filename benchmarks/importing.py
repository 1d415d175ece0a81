"""Time and memory of `import`, and how soon it refuses what is over its limits. Each run is a process of its own.

The turns are made of the sentences in life/. Times are CPU time. The files take up to 1.5 GB in the temporary folder.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
COMMAND = "import sys; from hermes_memory_os.cli.main import main; sys.exit(main())"
MB = 1_000_000
CAP = 1500 * MB
TURNS_A_CONVERSATION = 20
START = 1_700_000_000


class Run(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def run(source: Path, home: Path, code: Path = HERE.parent) -> Run:
    home.mkdir(exist_ok=True)
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", COMMAND, "import", source],
        env=os.environ | {"HERMES_HOME": str(home), "PYTHONPATH": str(code)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    assert process.stdout
    lines = [line.strip() for line in process.stdout if not line.endswith("%)\n")]
    _, process.returncode, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(usage.ru_utime + usage.ru_stime, peak / MB, lines[-1 if process.returncode else 0])


def exchanges(turns: int, reply_sentences: int) -> Iterator[tuple[int, str, str]]:
    """The number of its conversation, a message and its reply. Hardly any text comes twice."""
    life = [json.loads(line) for line in (HERE / "life" / "turns.jsonl").read_text(encoding="utf-8").splitlines()]
    chance = random.Random(0)
    for number in range(0, turns, 2):
        if number % TURNS_A_CONVERSATION == 0:
            persona = chance.choice(life)["persona"]
            alike = [turn for turn in life if turn["persona"] == persona]
        said = " ".join(turn["text"] for turn in chance.sample(alike, 2))
        reply = " ".join(turn["reply"] for turn in chance.sample(alike, reply_sentences))
        yield number // TURNS_A_CONVERSATION, said, reply


def json_lines(turns: int) -> Iterator[str]:
    for number, (session, said, reply) in enumerate(exchanges(turns, 3)):
        time = datetime.fromtimestamp(START + 60 * number, UTC).isoformat()
        for role, text in (("user", said), ("assistant", reply)):
            yield json.dumps({"session": f"s{session}", "role": role, "text": text, "time": time}) + "\n"


def chatgpt(turns: int, bytes_a_turn: int) -> Iterator[str]:
    """As in a real export, most of the bytes are metadata, reasoning and what tools returned."""
    mapping: dict[str, Any] = {}

    def add(role: str, content: dict[str, Any], time: int) -> None:
        name, parent = str(uuid.uuid4()), next(reversed(mapping), None)
        author = {"role": role, "name": None, "metadata": {}}
        message = {"id": name, "author": author, "create_time": time + 0.5, "content": content, "recipient": "all"}
        message |= {"status": "finished_successfully", "weight": 1.0, "metadata": {"request_id": name}}
        mapping[name] = {"id": name, "message": message, "parent": parent, "children": []}

    for number, (session, said, reply) in enumerate(exchanges(turns, 10), 1):
        time, page = START + 60 * number, json.dumps(reply)
        room = 2 * bytes_a_turn - 2 * len(page) - len(json.dumps(said)) - 1700
        add("user", {"content_type": "text", "parts": [said]}, time)
        add("assistant", {"content_type": "thoughts", "thoughts": [{"content": reply}]}, time)
        add("tool", {"content_type": "tether_quote", "text": "A page. " * (room // 8)}, time)
        add("assistant", {"content_type": "text", "parts": [reply]}, time)
        if 2 * number % TURNS_A_CONVERSATION == 0:
            whole = {"mapping": mapping, "current_node": next(reversed(mapping)), "id": str(uuid.uuid4())}
            yield ("," if session else "[") + json.dumps(whole)
            mapping = {}
    yield "]"


def write(path: Path, pieces: Iterable[str]) -> Path:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped, zipped.open("conversations.json", "w") as file:
            file.writelines(piece.encode() for piece in pieces)
    else:
        with path.open("w", encoding="utf-8") as text:
            text.writelines(pieces)
    return path


def show(name: str, done: Run) -> None:
    print(f"{name}: {done.seconds:.1f} s, {done.megabytes:.0f} MB. {done.printed}", flush=True)


def measure_turns(folder: Path, arguments: argparse.Namespace) -> None:
    source = write(folder / "turns.jsonl", json_lines(arguments.turns))
    show(f"{arguments.turns:,} turns of JSON Lines", ours := run(source, folder / "home"))
    if arguments.against:
        show(f"The same with {arguments.against}", theirs := run(source, folder / "other", arguments.against))
        print(f"Share of that time: {ours.seconds / theirs.seconds:.2f}")


def measure_export(folder: Path, arguments: argparse.Namespace) -> None:
    runs = []
    for turns in (arguments.turns // 10, arguments.turns):
        source = write(folder / "conversations.json", chatgpt(turns, arguments.bytes_a_turn))
        runs.append(run(source, home := folder / f"home{turns}"))
        show(f"ChatGPT, {source.stat().st_size / MB:.0f} MB", runs[-1])
    print(f"Ten times the turns take {runs[1].seconds / runs[0].seconds:.1f} times as long")
    show("The same again", run(source, home))


def measure_refusals(folder: Path, _arguments: argparse.Namespace) -> None:
    message = '[{"mapping": {"a": {"message": '
    oversized = {
        "608 MB of facts.jsonl": repeat(('{"text": "' + "word " * 197 + 'ab"}\n') * 1000, 608),
        "608 MB of turns.jsonl": repeat(('{"role":"user","text": "' + "word " * 194 + 'abc"}\n') * 1000, 608),
        "a million facts.jsonl": repeat('{"text": "a"}\n' * 1000, 1000),
        "brackets.json": ["[" * 200_000],
        "nested message.json": [message, '{"a":' * 200_000],
        "one text.json": chain(['{"text": "'], repeat("word " * 200_000, 45)),
        "one message.json": chain([message, '"'], repeat("word " * 200_000, 600)),
        "empty lists.json": chain(['{"text": ['], repeat("[]," * 300_000, 45)),
        "spaces.zip": chain(["["], repeat(" " * MB, 1000)),
    }
    show("An empty file", run(write(folder / "empty.json", ["[]"]), folder / "home"))
    for name, pieces in oversized.items():
        show(name, run(source := write(folder / name, pieces), folder / "home"))
        source.unlink()


PARTS: dict[str, Callable[[Path, argparse.Namespace], None]] = {
    "turns": measure_turns,
    "export": measure_export,
    "refusals": measure_refusals,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--turns", type=int, default=100_000, help="messages and replies; a multiple of 200")
    parser.add_argument("--bytes-a-turn", type=int, default=5000, help="in the ChatGPT export")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="also time the turns with that code")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else PARTS:
        with TemporaryDirectory() as folder:
            PARTS[name](Path(folder), arguments)


if __name__ == "__main__":
    main()
