import os
import re
from datetime import timedelta
from pathlib import Path

from sqlalchemy import func, select, update

from hermes_memory_os import Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture.guard import rate_limit
from hermes_memory_os.capture.settings import LimitSettings
from hermes_memory_os.dispatch import call_tool
from hermes_memory_os.erase import forgetting
from hermes_memory_os.evidence.recording import MAX_TEXT_CHARS
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.kernel import uri
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.search.feed import records
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now
from hermes_memory_os.upkeep import daily, feature
from hermes_memory_os.upkeep.settings import UpkeepSettings
from tests.rig.stores import LIN, members

OWNER = Scope.owner()


def test_undo_records_expire_by_age_and_number_and_facts_stay(either):
    either.configure(memory_os={"upkeep": {"undo_changes": 3, "undo_days": 10}})
    for number in range(5):
        either.system.memory(OWNER).create("", f"kettle {number}")
    either.system.memory(LIN).create("", "kettle")
    database = either.system._core.database
    aged = update(changesets).where(changesets.c.id == 3).values(created_at=now() - timedelta(days=11))
    database.write(lambda connection: connection.execute(aged), EVERYONE)
    assert either("db", "upkeep")["removed"]["changesets"] == 3
    assert sorted(database.read(lambda connection: connection.scalars(select(changesets.c.id)).all(), EVERYONE)) == [
        4,
        5,
        6,
    ]
    assert len(either.facts()) == 5
    either("undo")
    assert len(either.facts()) == 4


def test_a_loaded_index_loses_a_deleted_fact_whose_tombstone_upkeep_has_dropped(either, monkeypatch):
    monkeypatch.setattr(daily, "MAX_TOMBSTONES", 1)
    for name in "abc":
        either.system.memory(OWNER).create("gone" if name < "c" else "", "kettle", title=name)
    assert len(either.system.memory(OWNER).search("kettle")) == 3
    either.tool("delete", OWNER, uri="gone")
    assert either("db", "upkeep")["removed"]["search_records"] == 2
    dead = select(func.count()).where(records.c.removed)
    assert either.system._core.database.read(lambda connection: connection.scalar(dead), EVERYONE) == 0
    assert [fact.uri for fact in either.system.memory(OWNER).search("kettle", limit=1)] == ["core://c"]


def test_a_turn_starts_upkeep_once_a_day_and_forgetting_renews_the_daily_backup(profile):
    core = profile.system._core
    profile.system.memory(OWNER).create("", "kettle")
    for name in ("scratch-old", "scratch-in-use"):
        (profile.data / name).mkdir()

    def turn():
        feature.after_turn(core)
        started = core.database.read(jobs.backlog, EVERYONE) != []
        assert core.service(Runner).drain([daily.JOB]) == []
        return started

    assert [turn(), turn()] == [False, False]
    for name in (daily.STAMP, "scratch-old"):
        os.utime(profile.data / name, (0, 0))
    assert [turn(), turn()] == [True, False]
    assert [path.name for path in profile.data.glob("scratch-*")] == ["scratch-in-use"]
    assert b"kettle" in members(daily.daily_backup(core))["tables/versions.jsonl"]

    planned = forgetting.plan(core, OWNER, "kettle")
    assert daily.daily_backup(core).exists()
    forgetting.erase(core, OWNER, planned)
    assert not daily.daily_backup(core).exists()
    assert turn()
    assert b"kettle" not in b"".join(members(daily.daily_backup(core)).values())


def test_a_looping_model_is_stopped_for_a_minute_in_that_namespace_alone(profile, monkeypatch):
    profile.configure(memory_os={"limits": {"writes_per_minute": 2}})

    def write(scope, number):
        arguments, prompt = {"parent_uri": "", "content": f"kettle {number}"}, Prompt("", said=f"kettle {number}")
        return call_tool(profile.system._core, "memory_graph_create", arguments, scope, prompt).get("code")

    assert [write(LIN, number) for number in range(3)] == [None, None, "too_many_writes"]
    assert write(OWNER, 0) is None
    assert "code" not in profile.tool("create", LIN, parent_uri="", content="a program is not limited")
    monkeypatch.setattr(rate_limit, "WINDOW_SECONDS", 0)
    assert write(LIN, 3) is None


def test_doctor_exercises_an_export(either):
    (check,) = [check for check in feature.health_checks(either.system._core) if check.name == "backup"]
    assert "no backup yet" in check.run(Language("en")).detail
    either("backup")
    assert (health := check.run(Language("en"))).state == "verified"
    assert "0 days old" in health.detail


def test_the_manual_states_the_limits_that_the_code_has():
    manual = (Path(__file__).parents[2] / "docs" / "storage.md").read_text(encoding="utf-8")
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", manual.partition("## Limits")[2])}
    sizes = {versions.MAX_CONTENT_CHARS, uri.MAX_URI_CHARS, uri.MAX_DEPTH, MAX_TEXT_CHARS, daily.MAX_TOMBSTONES}
    defaults = {field.default for section in (UpkeepSettings, LimitSettings) for field in section.model_fields.values()}
    assert sizes | (defaults - {True}) <= stated
