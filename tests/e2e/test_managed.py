"""The README's one command, on a Hermes that manages its own packages. The tests share one install, in this order."""

import json
import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path

import pexpect
import pytest

from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig import installs, managed
from tests.rig.gateway import LIN, ZHOU, Gateway
from tests.rig.managed import ManagedHermes
from tests.rig.research import ANSWER, QUESTION, searching_plan, stock_pages
from tests.rig.script import Script, call, create
from tests.rig.watch import EVICT, NOTICE, commands_in
from tests.rig.web import Site

pytestmark = [pytest.mark.since_hermes("0.22", lacking="a package manager"), pytest.mark.newest_hermes]

BOILER = "When was the boiler serviced?"
CLUSTER = "What is the staging cluster called?"
NEWS = "has set itself up"


@pytest.fixture(scope="module")
def one_command(tmp_path_factory):
    command = re.search(r"```sh\n(.*)\n", (installs.ROOT / "README.md").read_text())[1]
    return command.replace("<git URL>", managed.publish(tmp_path_factory.mktemp("repository")))


@pytest.fixture(scope="module")
def default(install, one_command):
    """The default profile, in which a person has typed the command and answered its two questions."""
    with managed.fresh_install(), ScriptedModel(Script()) as model:
        hermes = ManagedHermes(model)
        options = {"env": hermes.with_registry, "cwd": hermes.folder, "encoding": "utf-8", "timeout": 900}
        with pexpect.spawn("/bin/sh", ["-c", one_command], **options) as screen:
            for question in ("Install anyway?", "Prepare these with Hermes"):
                screen.expect_exact(question)
                screen.sendline("y")
            screen.expect(pexpect.EOF)
        assert screen.exitstatus == 0 and "Cannot enable" not in screen.before, screen.before
        yield hermes


@pytest.fixture(scope="module")
def work(default, one_command):
    """A second profile, with the flags that answer the questions."""
    hermes = ManagedHermes(default.model, "work")
    hermes.shell(one_command.replace("hermes ", "hermes -p work ", 1) + " --force --yes-deps")
    return hermes


def checks_of(hermes, *flags):
    return {check["name"]: check for check in hermes.command("doctor", *flags, check=False)["checks"]}


def test_hermes_validates_the_plugin_and_that_sets_nothing_up(default):
    report = json.loads(
        default.run("hermes", "plugins", "validate", default.home / "plugins/memory-os", "--json").stdout
    )
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"]
    assert checks["security scan"]["detail"] == "caution"
    assert checks["capability probe"]["detail"] == "register() ran in isolation"
    assert [warning for warning in report["warnings"] if "did not register" in warning] == []
    assert not (default.home / "memory-os").exists()


def test_a_turn_saves_a_fact_and_a_new_process_recalls_it(default):
    packages = managed.generation()
    first = default.once("note this", model_calls=[create("The boiler was serviced in March")])
    assert NEWS in first.reply and "hermes memory-os doctor --live" in first.reply

    second = default.once(BOILER)
    assert "March" in second.block
    assert "[memory-os]" not in second.reply
    assert managed.generation() == packages  # setting up gave Hermes no reason to install anything
    assert "memory-os" not in default.whole_log("errors")


def test_doctor_live_verifies_every_feature(default):
    checks = checks_of(default, "--live")
    assert [check for check in checks.values() if check["state"] == "degraded"] == []
    assert [check["state"] for name, check in checks.items() if name.startswith("live")] == ["verified"] * 10
    assert f"Hermes {managed.VERSION}," in checks["hermes"]["detail"]
    assert checks["wrap agents"]["state"] == "verified"
    assert checks["console"]["fix"] == "hermes memory-os serve"


def test_research_runs_a_plan_in_its_sandbox_and_reads_pages(default):
    with Site() as site:
        stock_pages(site)
        (default.home / ".env").write_text(f"SEARXNG_URL={site.url}\n")
        default.configure(web={"search_backend": "searxng"}, security={"allow_private_urls": True})
        step = call(
            "deep_research", query=QUESTION, mode="code_plan", plan=searching_plan("kettle"), auto_browser=False
        )
        [result] = default.once("Look into the kettle.", model_calls=[step]).tool_results
    assert result["overall_status"] == "Verified working", result
    assert ANSWER in result["evidence_preview"]
    assert site.queries == ["kettle"]


def test_the_consoles_service_starts_through_hermes_launcher(default):
    unit = default.command("service", "install")["unit"]
    program, *arguments = shlex.split(re.search("ExecStart=(.*)", Path(unit).read_text())[1])
    assert program == str(managed.CHECKOUT / ".hermes/bin/hermes")
    assert "memory-os serve" in default.run(program, *arguments, "--help").stdout


def test_setup_from_another_python_prints_the_one_command(default):
    spare = ManagedHermes(default.model, "spare")
    refused = spare.run(installs.python_without_hermes(), "-m", "hermes_memory_os", "setup", check=False)
    assert refused.returncode == 1
    expected = ["hermes", "-p", "spare", "plugins", "install", f"{installs.ROOT.as_uri()}#hermes_memory_os", "--enable"]
    assert shlex.split(refused.stderr.splitlines()[-1]) == expected


def test_one_gateway_serves_two_profiles_that_each_have_a_copy(default, work):
    """The second profile's first run is a chat message, and its owner is not the first profile's."""
    first, second = Gateway(default, allowed=[LIN]), Gateway(work, allowed=[ZHOU])
    second.set_variables(TELEGRAM_BOT_TOKEN="654321:loopback")
    with ExitStack() as stack:
        stack.enter_context(second.telegram)
        second.process = stack.enter_context(first).process
        second.wait_for(second.telegram.polled.is_set, "the second bot to poll")
        saving = second.direct(ZHOU, "note that", model_calls=[create("The staging cluster is called heron")])
        assert NEWS in saving.reply and "hermes -p work memory-os doctor --live" in saving.reply
        assert "heron" not in first.direct(LIN, CLUSTER).request_text
        assert checks_of(work)["gateway"]["state"] == "verified"

        with (work.home / "plugins/memory-os/language.py").open("a") as source:
            source.write("# from another version\n")
        assert "hermes -p work plugins update memory-os" in checks_of(work)["gateway"]["fix"]

    assert "heron" in work.once(CLUSTER).block
    assert "March" not in work.once(BOILER).request_text


def test_an_extra_is_added_by_the_printed_command_and_memory_outlasts_the_rebuild(default, work):
    (default.folder / "tidy.py").write_text("print('hello')\n")
    refused = work.run("hermes", "memory-os", "audit", "tidy.py", check=False)
    before = managed.generation()
    work.shell(refused.stderr.partition("Run: ")[2].strip() + " --yes-deps")
    assert managed.generation() != before

    work.run("hermes", "memory-os", "audit", "tidy.py")
    assert "heron" in work.once(CLUSTER).block
    assert "March" in default.once(BOILER).block


def test_uninstall_turns_one_profile_off_until_the_printed_command_is_run(default, work):
    before = managed.generation()
    said = work.shell("hermes -p work memory-os uninstall")
    assert managed.generation() != before  # or Hermes would rebuild its packages at the next start
    off = work.once(CLUSTER)
    assert "heron" not in off.request_text and "memory_graph_read" not in off.requests[0].tool_names
    assert "[memory-os]" not in off.reply

    work.shell(re.search("To bring it back: (.*)", said)[1])
    back = work.once(CLUSTER)
    assert "heron" in back.block and NEWS in back.reply


def test_after_an_eviction_the_owner_may_bring_the_plugin_back_or_go_on_without_it(work):
    update = f"import pm\n{EVICT}\npm.sync_venv(explicit=True)"
    variables = [f"HERMES_HOME={work.home}", f"PYTHONPATH={managed.CHECKOUT}"]
    work.shell(shlex.join(["env", *variables, f"{managed.generation()}/bin/python", "-c", update]))
    evicted = work.once(CLUSTER)
    assert "`plugins.disabled`" in evicted.reply and "heron" not in evicted.request_text
    repair, go_on = commands_in(evicted.reply)

    work.shell(go_on)
    assert NOTICE not in work.once(CLUSTER).reply
    work.shell(repair)
    assert "heron" in work.once(CLUSTER).block


def test_while_a_package_is_lost_others_are_refused_until_the_printed_command_is_run(default, work):
    default.command("people", "link", "telegram:41001", "--yes")
    installs.uv("pip", "uninstall", "--python", managed.generation() / "bin/python", "tree-sitter-bash")
    work.configure(platforms={"telegram": {"enabled": False}})
    gateway = Gateway(default, allowed=[LIN, ZHOU])
    for receipts in default.home.glob("telegram_update_receipts_*"):  # this Telegram numbers its updates from 1 again
        receipts.unlink()
    with gateway:
        assert "not loaded" in gateway.command(ZHOU, "/sessions")
        assert "run `hermes memory-os doctor`" in gateway.direct(LIN, "hello").reply
    refused = default.run("hermes", "memory-os", "doctor", check=False)
    default.shell(re.findall("`(.*)`", refused.stderr)[-1])
    assert "March" in default.once(BOILER).block


def test_a_lost_folder_comes_back_by_the_printed_command(work):
    shutil.rmtree(work.home / "plugins/memory-os")
    told = work.once(CLUSTER).reply
    assert "no longer installed" in told
    work.shell(commands_in(told)[0] + " --force --yes-deps")  # these answer its two questions
    assert "heron" in work.once(CLUSTER).block
