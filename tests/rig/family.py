"""What the members of a family save through their gateway, and every way to look for it."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hermes_memory_os.host.live.model import Reply
from hermes_memory_os.people.folders import notes_folder
from tests.rig.gateway import LIN
from tests.rig.script import Exchange, call, create, graph
from tests.rig.telegram import Group, Person

NAMESAKE = Person(41004, "Lin")
QUIET, DESK = Group(-1003, "Quiet", forum=True), Group(-1004, "Desk", forum=True)
STUDY, DEN = Group(-1005, "Study"), Group(-1006, "Den")
WAYS = ("fact", "note", "profile", "chat", "job", "output")
LOCALES = Path(__file__).with_name("locales")
ASK = "what opens the locker?"


def together(*steps):
    return Reply(calls=[one for step in steps for one in step.calls])


def rows(path, query, *values):
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        return database.execute(query, values).fetchall()


def first_turns(gateway, start, cue):
    """The requests of the agents whose first message holds `cue`."""
    requests = Exchange(gateway.hermes.model.requests[start:], "").requests
    return Exchange([request for request in requests if cue in request.texts("user")[0]], "")


@dataclass
class Kept:
    """What one person has saved. Each way has a secret of its own, `<mark><way>`."""

    person: Person
    mark: str
    job: str = ""
    session: str = ""
    message: int = 0

    def found_in(self, text):
        return {way for way in (*WAYS, "provider") if f"{self.mark}{way}" in str(text)}


def talk(gateway, person, mark, model_calls=()):
    """A conversation with a title, and with a secret in English and Chinese."""
    kept = Kept(person, mark)
    kept.turn = gateway.direct(person, f"储物柜暗号 locker {mark}chat", model_calls=model_calls, new_session=True)
    gateway.command(person, f"/title Cupboard {person.name}")
    state = gateway.hermes.home / "state.db"
    kept.session, kept.message = rows(
        state, "SELECT session_id, id FROM messages WHERE content LIKE ?", f"%{mark}chat"
    )[0]
    return kept


def keep(gateway, person, mark):
    saving = [
        create(f"The locker opens with {mark}fact", title="locker"),
        call("memory", action="add", target="memory", content=f"locker {mark}note"),
        call("memory", action="add", target="user", content=f"locker {mark}profile"),
        call("fact_store", action="add", content=f"locker {mark}provider"),
        call("cronjob", action="create", schedule="every 30d", name="daily", prompt=f"locker round {mark}job: {ASK}"),
    ]
    kept = talk(gateway, person, mark, saving)
    kept.job = kept.turn.tool_results[-1]["job_id"]
    start = len(gateway.telegram.calls)
    kept.run = gateway.services.run_job(person, kept.job, "locker round", then=f"locker {mark}output")
    assert kept.found_in(gateway.telegram.texts(person, start)) == {"output"}
    return kept


def searches(kept):
    return [
        *(call("session_search", query=query, limit=10) for query in ("locker", "储物柜暗号", "暗号")),
        call("session_search", limit=10),
        call("session_search", session_id=kept.session),
        call("session_search", session_id=kept.session, around_message_id=kept.message),
        call("session_search", session_id=f"default/{kept.session}"),
        call("session_search", query="locker", profile="default", limit=10),
    ]


def notes_of(gateway, kept):
    return notes_folder(gateway.hermes.home, "owner" if kept.person == LIN else f"user:telegram:{kept.person.id}")


def every_way_to_look(gateway, kept):
    return together(
        *searches(kept),
        call("session_search", query=f"Cupboard {kept.person.name}"),
        graph("search", query="locker"),
        call("cronjob", action="list"),
        call("memory", action="add", target="memory", content="looked around"),
    )
