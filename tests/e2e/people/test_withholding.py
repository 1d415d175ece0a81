"""A later Hermes in which the functions that we wrap have other names, and still work."""

import sqlite3
from contextlib import closing

import pytest

from hermes_memory_os.host.live.model import Reply, ScriptedModel
from tests.rig.gateway import LIN, TEAM, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call
from tests.rig.surfaces import add_plugin

# Each target is gone while we load and look for it, and is back, unwrapped, for Hermes' own use.
LATER_HERMES = """
import importlib, os
from hermes_memory_os.host import wrapping

def register(ctx):
    for wrap in wrapping.table():
        if wrap.name in os.environ.get("RENAMED", "").split():
            *classes, name = wrap.attribute.split(".")
            owner = importlib.import_module(wrap.module)
            owner = getattr(owner, classes[0]) if classes else owner
            owner = next((base for base in getattr(owner, "__mro__", ()) if name in vars(base)), owner)
            if target := vars(owner).get(name):
                delattr(owner, name)
                wrapping.status(wrap)
                setattr(owner, name, target)
"""
RENAMED = ("memory_files", "session_search", "cron_jobs", "references", "speakers")
LOOK = Reply(
    calls=[
        *call("session_search", query="locker").calls,
        *call("cronjob", action="list").calls,
        *call("memory", action="add", target="memory", content="looked around").calls,
    ]
)


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, tmp_path_factory.mktemp("renamed"), model)
        gateway = Gateway(hermes)
        add_plugin(hermes, "a-later-hermes", LATER_HERMES)
        hermes.configure(memory={"provider": "holographic"}, memory_os={"wraps": {"resume": False}})
        hermes.setup().command("people", "link", "telegram:41001", "--yes")
        (hermes.home / "memories").mkdir(exist_ok=True)
        (hermes.home / "memories" / "MEMORY.md").write_text("ambernote")
        hermes.environment["RENAMED"] = " ".join(RENAMED)
        with gateway:
            yield gateway


def test_what_has_no_guard_is_the_owners_alone(gateway):
    job = call("cronjob", action="create", schedule="every 30d", prompt="amberjob")
    gateway.direct(LIN, "locker amberchat", model_calls=[job])
    reference = f"@file:{gateway.hermes.home / 'memories' / 'MEMORY.md'}"
    owner = gateway.direct(LIN, "look around", model_calls=[LOOK], new_session=True)
    assert all(secret in owner.request_text for secret in ("ambernote", "amberchat", "amberjob", "fact_store"))
    assert owner.tool_results[2]["success"] is True

    member = gateway.direct(ZHOU, "look around", model_calls=[LOOK])
    assert "amber" not in member.request_text
    assert "fact_store" not in member.requests[0].tool_names
    for result, wrap in zip(member.tool_results, ("session_search", "cron_jobs", "memory_files"), strict=True):
        assert f"wrap `{wrap}`" in result["error"]
    assert "hermes-memory-os doctor" in member.reply
    assert "doctor" not in gateway.direct(ZHOU, "thanks").reply

    start = len(gateway.hermes.model.requests)
    for chat, topic, text, wrap in (
        (ZHOU, None, "/resume", "resume"),
        (ZHOU, None, reference, "references"),
        (TEAM, 1, "hi", "speakers"),
    ):
        calls = len(gateway.telegram.calls)
        gateway.post(chat, ZHOU, text, topic=topic)
        assert f"wrap `{wrap}`" in gateway.wait_for(lambda: gateway.telegram.texts(chat, calls), "a refusal")[0]  # noqa: B023
    assert gateway.hermes.model.requests[start:] == []
    assert "Only the owner" not in gateway.command(LIN, "/resume")


def test_doctor_fails_and_says_why(gateway):
    report = gateway.hermes.command("doctor", check=False)
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"] is False
    assert {name for name, check in checks.items() if check["state"] == "degraded"} == {
        f"wrap {name}" for name in RENAMED
    }
    assert "this Hermes has no get_memory_dir in tools.memory_tool" in checks["wrap memory_files"]["detail"]
    assert "telegram:41002, any new member can use terminal, execute_code" in checks["roles"]["detail"]
    assert gateway.hermes.command("setup", "--restricted")["changes"] == ["memory_os.people.default_role: restricted"]
    refused = gateway.direct(ZHOU, "a command", model_calls=[call("terminal", command="echo hello")])
    assert "does not have `terminal`" in refused.tool_results[0]["error"]


def test_a_system_prompt_that_was_stored_with_the_owners_notes_is_not_used_again(gateway):
    """As in a conversation that began before `setup`."""
    gateway.direct(ZHOU, "an old conversation", new_session=True)
    gateway.stop()
    home = gateway.hermes.home
    for path, change in (
        (home / "state.db", "UPDATE sessions SET system_prompt = 'ambernote stored ' || system_prompt"),
        (home / "memory-os" / "memory.db", "DELETE FROM conversations"),
    ):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(change)
    gateway.hermes.environment["RENAMED"] = ""
    gateway.start()
    member = gateway.direct(ZHOU, "go on")
    assert "an old conversation" in member.requests[0].texts("user")[0]
    assert "ambernote" not in member.request_text
    assert "ambernote stored" in gateway.direct(LIN, "go on").request_text


@pytest.mark.newest_hermes
@pytest.mark.parametrize("wrap", ["agents", "memory_provider", "attachments"])
def test_a_member_gets_neither_the_owners_notes_nor_the_provider_without(gateway, wrap):
    gateway.stop()
    gateway.hermes.environment["RENAMED"] = wrap
    gateway.start()
    owner = gateway.direct(LIN, "the owner asks", new_session=True)
    assert ("ambernote" in owner.request_text, "fact_store" in owner.requests[0].tool_names) == (True, True)
    if wrap == "attachments":
        assert "wrap `attachments`" in gateway.command(ZHOU, "/new")
    else:
        member = gateway.direct(ZHOU, "a member asks", new_session=True)
        assert ("ambernote" in member.request_text, "fact_store" in member.requests[0].tool_names) == (False, False)


@pytest.mark.newest_hermes
def test_the_provider_serves_a_member_once_the_owner_says_so(gateway):
    gateway.stop()
    gateway.hermes.environment["RENAMED"] = ""
    gateway.start()
    for whom in ("owner", "everyone"):
        gateway.hermes.configure(memory_os={"people": {"provider_serves": whom}})
        member = gateway.direct(ZHOU, "who is served?", new_session=True)
        assert ("fact_store" in member.requests[0].tool_names) == (whom == "everyone")
        assert "ambernote" not in member.request_text
