"""A later Hermes in which the functions that we wrap, or their modules, have other names and still work."""

import pytest

from hermes_memory_os.host.live.model import Reply, ScriptedModel
from tests.rig.family import rows
from tests.rig.gateway import LIN, TEAM, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call, offered
from tests.rig.surfaces import add_plugin, use_memory_provider

# Each target is gone while we load and look for it, and is back, unwrapped, for Hermes' own use.
LATER_HERMES = """
import importlib, os, sys, types
import tools
from hermes_memory_os.host.wrapping import installer as wrapping

def load_inside(package, name):
    sys.modules[package] = types.ModuleType(package)
    sys.modules[package].__path__ = [os.path.dirname(tools.__path__[0])]
    return importlib.import_module(f"{package}.tools.{name}")

def register(ctx):
    if os.environ.get("MODULES_MOVED"):
        # As upstream plans it, with the old name as an alias.
        sys.modules["tools.session_search_tool"] = load_inside("hermes_agent", "session_search_tool")
        load_inside("unforeseen", "cronjob_tools")
    hidden = []
    for wrap in wrapping.table():
        if wrap.name in os.environ.get("RENAMED", "").split():
            *classes, name = wrap.attribute.split(".")
            owner = importlib.import_module(wrap.module)
            owner = getattr(owner, classes[0]) if classes else owner
            owner = next((base for base in getattr(owner, "__mro__", ()) if name in vars(base)), owner)
            if target := vars(owner).get(name):
                delattr(owner, name)
                hidden.append((owner, name, target))
    wrapping._await_imports()
    for owner, name, target in hidden:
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
        use_memory_provider(hermes)
        hermes.configure(memory_os={"wraps": {"resume": False}, "people": {"default_role": "member"}})
        hermes.setup().command("people", "link", "telegram:41001", "--yes")
        (hermes.home / "memories").mkdir(exist_ok=True)
        (hermes.home / "memories" / "MEMORY.md").write_text("ambernote")
        hermes.environment["RENAMED"] = " ".join(RENAMED)
        with gateway:
            yield gateway


def test_what_has_no_guard_is_the_owners_alone_or_nobodys_if_it_holds_everyones_words(gateway):
    gateway.direct(LIN, "locker amberchat")
    reference = f"@file:{gateway.hermes.home / 'memories' / 'MEMORY.md'}"
    owner = gateway.direct(LIN, "look around", model_calls=[LOOK], new_session=True)
    assert all(secret in owner.request_text for secret in ("ambernote", "fact_store"))
    assert ["Nobody can use" in result["error"] for result in owner.tool_results[:2]] == [True, True]
    assert owner.tool_results[2]["success"] is True

    member = gateway.direct(ZHOU, "look around", model_calls=[LOOK])
    assert "amber" not in member.request_text
    assert "fact_store" not in offered(member.requests[0])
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
    assert "Nobody can use /resume" in gateway.command(LIN, "/resume")


def test_doctor_fails_and_says_why(gateway):
    report = gateway.hermes.command("doctor", check=False)
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"] is False
    assert {name for name, check in checks.items() if check["state"] == "degraded"} == {
        f"wrap {name}"
        for name in (*RENAMED, "telegram_groups", "matrix_rooms", "buttons")  # which share a target with `speakers`
    }
    assert "this Hermes has no get_memory_dir in tools.memory_tool" in checks["wrap memory_files"]["detail"]
    assert "telegram:41002, any new member can use terminal, execute_code" in checks["roles"]["detail"]
    assert gateway.hermes.command("setup", "--restricted")["changes"] == ["memory_os.people.default_role: restricted"]
    refused = gateway.direct(ZHOU, "a command", model_calls=[call("terminal", command="echo hello")])
    assert "does not have `terminal`" in refused.tool_results[0]["error"]
    # For the later tests, since a restricted person is not offered a provider's tools in any case.
    gateway.hermes.configure(memory_os={"people": {"default_role": "member"}})


def test_a_system_prompt_that_was_stored_with_the_owners_notes_is_not_used_again(gateway):
    """As in a conversation that began before `setup`."""
    gateway.direct(ZHOU, "an old conversation", new_session=True)
    gateway.stop()
    home = gateway.hermes.home
    rows(home / "state.db", "UPDATE sessions SET system_prompt = 'ambernote stored ' || system_prompt")
    if gateway.hermes.install.at_least("0.21.0"):
        prompts = "UPDATE system_prompts SET prompt = 'ambernote stored ' || prompt WHERE prompt LIKE 'You are%'"
        rows(home / "state.db", prompts)
    rows(home / "memory-os" / "memory.db", "DELETE FROM conversations")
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
    assert ("ambernote" in owner.request_text, "fact_store" in offered(owner.requests[0])) == (True, True)
    if wrap != "memory_provider":
        assert f"wrap `{wrap}`" in gateway.command(ZHOU, "/new")
    else:
        member = gateway.direct(ZHOU, "a member asks", new_session=True)
        assert ("ambernote" in member.request_text, "fact_store" in offered(member.requests[0])) == (False, False)


@pytest.mark.newest_hermes
def test_a_module_in_upstreams_new_package_is_guarded_and_one_under_an_unknown_name_is_withheld(gateway):
    gateway.stop()
    gateway.hermes.environment |= {"RENAMED": "", "MODULES_MOVED": "yes"}
    gateway.start()
    checks = {check["name"]: check for check in gateway.hermes.command("doctor", check=False)["checks"]}
    del gateway.hermes.environment["MODULES_MOVED"]
    assert "under another name, unforeseen.tools.cronjob_tools" in checks["wrap cron_jobs"]["detail"]
    for person, own, others in ((LIN, "amberchat", "cedarchat"), (ZHOU, "cedarchat", "amberchat")):
        gateway.direct(person, f"locker {own}", new_session=True)
        found, jobs, _ = gateway.direct(person, "look around", model_calls=[LOOK], new_session=True).tool_results
        assert (own in str(found), others in str(found)) == (True, False)
        assert "wrap `cron_jobs`" in jobs["error"]


@pytest.mark.newest_hermes
def test_the_provider_serves_a_member_once_the_owner_says_so(gateway):
    gateway.stop()
    gateway.hermes.environment["RENAMED"] = ""
    gateway.start()
    for whom in ("owner", "everyone"):
        gateway.hermes.configure(memory_os={"people": {"provider_serves": whom}})
        member = gateway.direct(ZHOU, "who is served?", new_session=True)
        assert ("fact_store" in offered(member.requests[0])) == (whom == "everyone")
        assert "ambernote" not in member.request_text
