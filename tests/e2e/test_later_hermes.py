"""What is reported of Hermes after 0.19, imitated on the newest release that can be installed."""

import ast
import re

import pytest

from tests.rig import installs
from tests.rig.gateway import FAMILY, LIN, ZHOU, Gateway
from tests.rig.script import call, create

pytestmark = pytest.mark.newest_hermes

HOOKS_ON_THREADS = """
import contextvars
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hermes_cli.plugins import PluginManager


def register(ctx):
    invoke = PluginManager.invoke_hook

    def on_a_thread(manager, hook_name, **given):
        if hook_name == "pre_gateway_dispatch":
            return invoke(manager, hook_name, **given)
        Path(__file__).with_name("used").touch()
        with ThreadPoolExecutor(1) as worker:
            return worker.submit(contextvars.copy_context().run, invoke, manager, hook_name, **given).result()

    PluginManager.invoke_hook = on_a_thread
"""
PHOTO = [{"file_id": "pixel", "file_unique_id": "u", "width": 1, "height": 1}]
POLICY = "rules: {no-touch: {command: touch}, ask-first: {command: mkdir, decision: ask}}"


@pytest.fixture
def later(stock):
    """Its tool and turn hooks run on a worker thread, with a copy of the context."""
    (plugin := stock.home / "plugins" / "later").mkdir(parents=True)
    (plugin / "plugin.yaml").write_text("name: later")
    (plugin / "__init__.py").write_text(HOOKS_ON_THREADS)
    (stock.home / "memory_policy.yaml").write_text(POLICY)
    stock.configure(plugins={"enabled": ["later"]})
    yield stock
    assert (plugin / "used").exists()


def test_with_hooks_on_threads_people_stay_apart_and_keep_recall_and_the_gate(later):
    later.configure(model={"supports_vision": True}, agent={"image_input_mode": "native"})
    gateway = Gateway(later, allowed=[LIN, ZHOU])
    later.setup()
    with gateway:
        note = call("memory", action="add", target="memory", content="Prefers jasmine tea")
        saved = gateway.direct(ZHOU, "Remember that my locker number is 4417", model_calls=[note])
        assert "[memory-os]" in saved.reply
        gateway.direct(ZHOU, "记下这盆花", model_calls=[create("阳台的茉莉每周浇两次水")])

        search = [call("session_search", query="locker")]
        own = gateway.direct(ZHOU, "茉莉是不是缺水？", photo=PHOTO, new_session=True, model_calls=search)
        assert own.user_text.count("每周浇两次水") == 1
        assert "jasmine tea" in own.request_text and "4417" in str(own.tool_results)
        for chat, sender in ((LIN, LIN), (FAMILY, ZHOU)):
            other = gateway.group(chat, sender, "茉莉 locker?", mention=chat is FAMILY, model_calls=search)
            assert not re.search("每周浇两次水|jasmine tea|number is", other.request_text)

        touching = gateway.direct(LIN, "make it", model_calls=[call("terminal", command="touch x")])
        assert "no-touch" in touching.tool_results[0]["error"]


def test_with_hooks_on_threads_a_rule_still_asks_in_the_terminal(later):
    later.setup().script.on("go on", [call("terminal", command="mkdir asked")], then="Finished")
    with later.terminal() as type_line:
        type_line("go on", until="Allow once")
        assert not (later.folder / "asked").exists()
        type_line("1", until="Finished")
    assert (later.folder / "asked").exists()


def test_with_hooks_on_threads_and_no_agents_wrap_what_goes_by_the_context_is_withheld(later):
    later.setup().once("The vault code is tangerine")
    search = [call("session_search", query="vault")]
    assert "tangerine" in str(later.once("look it up", model_calls=search).tool_results)

    later.configure(memory_os={"wraps": {"agents": False}, "people": {"mode": "team"}})
    program = "from run_agent import AIAgent; from hermes_state import SessionDB;" + (
        f"AIAgent(base_url='{later.model.url}/v1', api_key='none', model='scripted', platform='webhook',"
        " session_db=SessionDB(), quiet_mode=True).chat('look it up')"
    )
    later.run("python", "-c", program)
    [result] = later.model.requests[-1].texts("tool")
    assert "tangerine" not in result and "Only the owner" in result


def test_no_string_in_the_source_spells_out_an_attribute_of_hermes(install):
    """Later releases refuse to load a plugin that names a moved internal, even in a dotted string."""

    def spells_attribute(text):
        module, _, name = text.rpartition(".")
        source = install.site_packages / f"{module.replace('.', '/')}.py"
        return source.is_file() and re.search(rf"^(?:(?:async )?def |class )?{name}\b", source.read_text(), re.M)

    assert spells_attribute("tools.approval.request_tool_approval") and not spells_attribute("tools.approval")
    strings = {
        node.value
        for path in installs.ROOT.glob("hermes_memory_os/**/*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    dotted = {name for text in strings for name in re.findall(r"\b[a-z_]+(?:\.\w+)+", text)}
    assert "tools.approval" in dotted
    assert sorted(filter(spells_attribute, dotted)) == []
