"""Keeps a store and an export of this release, which tests/transfer/test_releases.py opens with every later one.

    python -m scripts.release_fixtures

Run it once for each release, after the last change to its migrations. Never run it for a release that is out.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import select

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.accounts.tables import stays
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.chat.answer import answer
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.tables import fact_sources
from hermes_memory_os.kernel.ports import Models
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.learning import feature
from hermes_memory_os.people import copies
from hermes_memory_os.people.stays import note_departure, note_title
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.transfer.exporting import export
from tests.capture.conftest import Talk
from tests.learning.conftest import Learner
from tests.rig.learning import add, replace
from tests.rig.stores import fill, lasting_view

FOLDER = Path(__file__).parent.parent / "tests" / "transfer" / "releases"
OWNER, MEI, ZHOU = Scope.owner(), Scope.direct("telegram", "41003"), Scope.direct("telegram", "41002")
CLUB = "room:telegram:-200"

# Named one by one, so that a later release can add columns without changing what an earlier one must show.
_OF_A_VERSION = ("namespace", "uri", "content", "author", "stated_at", "retired_at", "valid_until")
_LABELS = ("kind", "project", "day", "repeats", "occasions", "keywords", "pin")
_OF_AN_ORIGIN = ("via", "platform", "room", "conversation", "turn", "project", "quote", "proposal", "approver")
_OF_ROWS = {
    turns: ("namespace", "session", "turn_id", "role", "speaker", "author", "said_at", "project", "learned"),
    fact_sources: ("namespace", "node_id", "session", "turn_id"),
    stays: ("namespace", "account", "title", "since", "until", "left_at"),
}


def march(day: int) -> datetime:
    return datetime(2026, 3, day, 12, tzinfo=UTC)


def teach(system: MemoryOS, scope: Scope, said: str, *operations: dict, **how: object) -> None:
    """One message, and then the pass, whose model answers with the operations."""
    core, model = system._core, Learner()
    model.answer = list(operations)
    core.provide(Models, model)
    with patch.object(Runner, "in_background"):
        Talk(core, scope).say(said, **how)
        core.database.write(jobs.retry_now, EVERYONE)
        if failures := core.service(Runner).drain(feature.job_kinds()):
            raise failures[0]


def learn_facts(system: MemoryOS) -> None:
    def learn(day: int, said: str, text: str, topic: str, name: str, project: str = "", **labels: object) -> None:
        teach(system, OWNER, said, add(said, text, topic=topic, name=name, **labels), time=march(day), project=project)

    learn(1, "our flat in Lisbon has no lift", "The flat is in Lisbon.", "home", "flat")
    moved = replace("Lisbon", "we settled in Porto", "The flat is in Porto, where they settled.")
    teach(system, OWNER, "big news, we settled in Porto", moved, time=march(2))
    hints = {"occasions": ["baking a cake", "ordering takeaway"], "keywords": ["花生", "过敏"]}
    learn(3, "Leo is allergic to peanuts", "Leo is allergic to peanuts.", "leo", "allergy", kind="constraint", **hints)
    learn(4, "Leo swims on Mondays", "Leo swims on Mondays.", "leo", "swimming", kind="routine", repeat="weekly:mon")
    dates = {"date": "2026-04-18", "until": "2026-04-18"}
    learn(5, "Ana's wedding is on April 18", "Ana's wedding is on April 18.", "ana", "wedding", kind="plan", **dates)
    learn(6, "kite is deployed with rsync", "kite is deployed with rsync.", "kite", "deploy", "kite", kind="project")
    learn(7, "answer in metric units only", "Answer in metric units only.", "style", "units", kind="rule")
    learn(8, "my bees swarmed", "User keeps bees.", "garden", "bees")
    allergy = add("我对头孢过敏", "梅对头孢过敏。", topic="梅", name="过敏", kind="constraint")
    teach(system, MEI, "医生问了半天，我对头孢过敏", allergy, time=march(9), speaker="梅")


def type_commands(system: MemoryOS) -> None:
    [rule] = (one for one in approvals.listing(system._core, OWNER) if "metric" in one.write.text)
    pins = ("pin core://leo/swimming", "unpin core://home/flat")
    for line in (f"ok {rule.id}", *pins, "never git push", "forget bees", "forget yes"):
        answer(system._core, OWNER, line)


def meet_in_a_room(system: MemoryOS) -> None:
    """Zhou is there for the second and third messages, and then leaves."""
    said = [(MEI, "canoe trip planned"), (ZHOU, "canoe paddles bought"), (ZHOU, "canoe sold"), (MEI, "canoe missed")]
    for day, (person, text) in enumerate(said, start=10):
        room = system.memory(Scope.room("telegram", "-200", speaker=person.speaker))
        room.record([Turn(f"canoe{day}", "club", person.speaker, text, march(day))])

    def name_it_and_leave(connection):
        note_title(connection, CLUB, "River club")
        note_departure(connection, CLUB, ZHOU.account, march(14))

    system._core.database.write(name_it_and_leave, CLUB)


def details(system: MemoryOS) -> dict[str, list[dict]]:
    """What `lasting_view` leaves out: labels, sources, dates and stays, as JSON holds them."""

    def read(connection):
        found = versions.fetch(connection, versions.ANY)
        origins = versions.origins_of(connection, [one.id for one in found])
        facts = [
            {name: getattr(one, name) for name in (*_OF_A_VERSION, *_LABELS)}
            | {name: value for name, value in asdict(origins[one.id]).items() if name in _OF_AN_ORIGIN}
            for one in found
        ]
        return {"versions": facts} | {
            table.name: connection.execute(select(*table.c[names])).mappings().all()
            for table, names in _OF_ROWS.items()
        }

    def plain(row):
        return {
            name: value.isoformat() if isinstance(value, datetime) else value for name, value in row.items() if value
        }

    everything = system._core.database.read(read, EVERYONE)
    return {name: sorted(map(plain, rows), key=repr) for name, rows in everything.items()}


def main() -> None:
    target = FOLDER / version("hermes-memory-os")
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home:
        Path(home, ".env").write_text("MEMORY_OS_DATABASE_URL=' '\n")  # SQLite, whatever the shell exports
        Path(home, "config.yaml").write_text("timezone: UTC\n")
        with MemoryOS.open(home) as system:
            fill(system, seed=2026, steps=80)
            learn_facts(system)
            type_commands(system)
            meet_in_a_room(system)
            system.memory(OWNER).create("", "before the last change", title="last")
            system.call_tool("memory_graph_update", {"uri": "last", "content": "after it"}, OWNER)
            for name, view in (("expected", lasting_view), ("details", details)):
                text = json.dumps(view(system), ensure_ascii=False, indent=1, sort_keys=True)
                (target / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")
            export(system._core, target / "export.zip", None)
        Path(home, "memory-os", copies.WRITTEN).unlink()  # it names the export by its path in this checkout
        with closing(sqlite3.connect(Path(home, "memory-os", "memory.db"))) as store:
            store.execute("VACUUM")
        shutil.make_archive(str(target / "store"), "zip", home, "memory-os")
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
