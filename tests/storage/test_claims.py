from dataclasses import replace

import pytest
from sqlalchemy import select

from hermes_memory_os import Scope
from hermes_memory_os.dispatch import gather
from hermes_memory_os.erase.scrub import SCRUB
from hermes_memory_os.storage import claims, jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import metadata
from tests.rig.stored import rows_of

LIN, LIN_NAMESPACE = Scope.direct("telegram", "1"), "user:telegram:1"


@pytest.fixture
def run(system):
    return lambda action, *names: system._core.database.write(lambda c: action(c, gather("claims"), *names), EVERYONE)


def test_every_table_is_claimed_once_and_has_a_namespace():
    claimed = [table for claim in gather("claims") for table in claim.tables]
    assert sorted(table.name for table in claimed) == sorted(metadata.tables.keys() - {"namespaces"})
    assert all("namespace" in table.c for table in claimed)


def test_erasing_a_namespace_empties_it_for_a_loaded_index_and_spares_the_others(system, tool, run):
    for scope in (LIN, None):
        tool("create", scope, parent_uri="a", content="kettle")
    assert any(rows_of(system._core, LIN_NAMESPACE).values())
    run(claims.erase, LIN_NAMESPACE)
    assert not any(rows_of(system._core, LIN_NAMESPACE).values())
    tool("create", LIN, parent_uri="a", content="teapot")
    assert [tool("search", scope, query="kettle")["count"] for scope in (LIN, None)] == [0, 1]
    assert tool("search", LIN, query="teapot")["count"] == 1


def test_a_merge_keeps_every_fact_of_both_sides(tool, run):
    for scope, who in ((LIN, "phone"), (None, "desk")):
        tool("create", scope, parent_uri="a", title="same", content=f"kettle from {who}")
        tool("create", scope, parent_uri="a/same", title=who, content=f"child kettle from {who}")
    tool("alias", uri="a/same", alias_uri="b")
    tool("create", LIN, parent_uri="b", title="c", content="kettle below an alias")
    tool("update", LIN, uri="a/same", content="kettle from phone, corrected")

    run(claims.merge, LIN_NAMESPACE, "owner")
    assert {hit["uri"]: hit["snippet"] for hit in tool("search", query="kettle")["results"]} == {
        "core://a/same": "kettle from desk",
        "core://a/same-2": "kettle from phone, corrected",
        "core://a/same/desk": "child kettle from desk",
        "core://a/same/phone": "child kettle from phone",
        "core://b/c": "kettle below an alias",
    }
    assert len(tool("read", uri="a/same-2", history=True)["history"]) == 2
    assert tool("read", uri="b-2")["content"] == "kettle from desk"
    assert tool("search", LIN, query="kettle")["count"] == 0
    tool("create", parent_uri="a", content="teapot")
    assert tool("search", query="teapot")["count"] == 1


def test_a_cron_jobs_notes_move_and_go_with_its_creator(system, tool, run):
    as_job = {"run": "cron", "job": "ab12"}
    tool("create", replace(LIN, **as_job), parent_uri="cron://ab12", content="kettle")
    assert any(rows_of(system._core, LIN_NAMESPACE).values())
    run(claims.merge, LIN_NAMESPACE, "owner")
    assert tool("search", replace(LIN, **as_job), query="kettle")["count"] == 0
    assert tool("search", replace(Scope.owner(), **as_job), query="kettle")["count"] == 1

    erased = []
    listening = [*gather("claims"), claims.Claim(before_erase=lambda _, name: erased.append(name))]
    system._core.database.write(lambda connection: claims.erase(connection, listening, "owner"), EVERYONE)
    assert erased == ["owner", "cron:ab12:owner"]
    assert tool("search", replace(Scope.owner(), **as_job), query="kettle")["count"] == 0


def test_a_cron_job_that_has_only_queued_work_moves_and_goes_too(system, run):
    database, queued = system._core.database, f"cron:ab12:{LIN_NAMESPACE}"
    for name in (queued, "cron:ab12:user:telegram:11"):
        database.write(lambda connection, name=name: jobs.enqueue(connection, SCRUB, name, {}), name)

    def holders():
        return database.read(lambda connection: set(connection.scalars(select(jobs.jobs.c.namespace))), EVERYONE)

    run(claims.merge, LIN_NAMESPACE, "owner")
    assert holders() == {"cron:ab12:owner", "cron:ab12:user:telegram:11"}
    run(claims.erase, "owner")
    assert holders() == {"cron:ab12:user:telegram:11"}
