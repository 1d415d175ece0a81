"""Extensions as people really write them: the faulty ones are named, and cost nothing else."""

import json
import threading
from itertools import count

import pytest

from hermes_memory_os import MemoryOSError, Scope, dispatch
from hermes_memory_os.base.language import Language
from hermes_memory_os.cli.main import main
from hermes_memory_os.kernel.turns import Prompt

OWNER = Scope.owner()
HEAD = "from hermes_memory_os import Verdict, hookimpl\n"
_numbers = count()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install an extension from the source of one hook, as pip would."""

    def forget_features():
        dispatch.features.cache_clear()
        for faults in (dispatch._at_load, dispatch._unloaded_checks, dispatch._in_calls):
            faults.clear()

    def add(name, hook, entry=""):
        module = f"extension_{next(_numbers)}"
        (tmp_path / f"{module}.py").write_text(f"{HEAD}@hookimpl\n{hook}\n")
        (info := tmp_path / f"{module}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[hermes_memory_os]\n{name} = {entry or module}\n")
        monkeypatch.syspath_prepend(tmp_path)
        forget_features()

    yield add
    forget_features()


def context(system, said):
    answers = dispatch.ask_each("turn_context", core=system._core, scope=OWNER, prompt=Prompt(said, said=said))
    return "\n".join(map(str, answers))


@pytest.mark.parametrize(
    ("hook", "cause"),
    [
        ("def turn_context(): return ['a list']", "the list that it returned"),
        ("def turn_context(): return 1 / 0", "ZeroDivisionError"),
        ("def turn_context(): raise SystemExit", "SystemExit"),
        ("def turn_context(): import asyncio; raise asyncio.CancelledError", "CancelledError"),
        ("def turn_context(): return 'x'\ndel turn_context", "none of its functions is marked"),
        ("def turn_context(promt): return 'x'", "no argument `promt`, only: core, scope, prompt, system"),
        ("async def turn_context(): return 'x'", "cannot be `async`"),
        ("def turn_contxt(): return 'x'", "`turn_contxt`: there is no such hook"),
        ("def turn_context(: pass", "SyntaxError"),
    ],
)
def test_a_faulty_extension_is_named_and_costs_nothing_else(plain, install, hook, cause):
    install("sound", "def turn_context(): return 'Bins go out on Tuesday.'")
    install("sloppy", hook)
    plain.memory(OWNER).create("core://family", "Piano is on Thursday")
    told = context(plain, "When is piano?")
    assert "Piano is on Thursday" in told and "Bins go out" in told and "sloppy" not in told
    (fault,) = dispatch.take_faults()
    assert "`sloppy`" in str(fault) and cause in str(fault)
    assert "扩展 `sloppy`" in fault.in_language(Language.ZH)
    assert plain.gate.check("terminal", {"command": "ls"}, OWNER).decision == "allow"


def test_a_slow_extension_is_left_behind(plain, install, monkeypatch):
    monkeypatch.setattr(dispatch, "_EXTENSION_SECONDS", 0.05)
    monkeypatch.setattr(threading, "may_go_on", threading.Event(), raising=False)
    install("slow", "def turn_context(): import threading; threading.may_go_on.wait(); return 'late'")
    plain.memory(OWNER).create("core://family", "Piano is on Thursday")
    told = context(plain, "When is piano?")
    assert "Piano is on Thursday" in told and "late" not in told.split("\n")
    assert "`slow` failed in `turn_context`: it took over" in str(dispatch.take_faults())
    threading.may_go_on.set()


@pytest.mark.parametrize(
    "hook",
    [
        "def check_tool_call(cal): return None",
        "def check_tool_call(call): return call.arguments['path']",
        "def check_tool_call(): return 'block'",
        "def check_tool_call(): return None\nimport a_package_that_is_gone",
        "def check_tool_call(): return False",
        "def check_tool_call(): return Verdict('block', 'no', None)",
        "def check_tool_call(): return Verdict('deny', 'no')",
        "def check_tool_call(): return Verdict('allow', ['fine'])",
    ],
)
def test_a_faulty_check_blocks_and_names_its_extension(plain, install, hook):
    install("sound", "def check_tool_call(): return Verdict('allow')")
    assert plain.gate.check("terminal", {"command": "ls"}, OWNER).decision == "allow"
    install("sloppy", hook)
    verdict = plain.gate.check("terminal", {"command": "ls"}, OWNER)
    assert verdict.decision == "block" and "The extension `sloppy` failed" in verdict.message


@pytest.mark.parametrize(
    ("entry", "files", "decision"),
    [
        (
            "rules_a",
            {"__init__.py": "from .hooks import *", "hooks.py": "import gone\ndef check_tool_call(): ..."},
            "block",
        ),
        ("rules_b.hooks", {"__init__.py": "import gone", "hooks.py": "def check_tool_call(): ..."}, "block"),
        ("moved_away", {}, "block"),
        ("hints.hooks", {"__init__.py": "import gone", "hooks.py": "def turn_context(): ..."}, "allow"),
    ],
)
def test_a_package_that_does_not_load_blocks_unless_it_checks_no_calls(
    plain, install, tmp_path, entry, files, decision
):
    for name, source in files.items():
        (folder := tmp_path / entry.partition(".")[0]).mkdir(exist_ok=True)
        (folder / name).write_text(source)
    install("broken", "def unused(): ...", entry)
    assert plain.gate.check("terminal", {"command": "ls"}, OWNER).decision == decision
    assert "`broken` failed in `import`" in str(dispatch.take_faults())


def test_an_argument_with_a_default_is_given_too(plain, install):
    install("polite", "def check_tool_call(call, scope=None): return Verdict('block' if scope else 'allow')")
    assert plain.gate.check("terminal", {"command": "ls"}, OWNER).decision == "block"


def test_a_faulty_embedder_is_named_and_search_goes_on_by_words(plain, install, configure):
    configure(embeddings={"provider": "mine"})
    install("vectors", "def embedder(provider): raise OSError")
    plain.memory(OWNER).create("core://family", "Piano is on Thursday")
    assert [fact.text for fact in plain.memory(OWNER).search("piano")] == ["Piano is on Thursday"]
    with pytest.raises(MemoryOSError, match="`vectors` failed in `embedder`"):
        plain.reindex()


def test_a_fault_quotes_nobody_and_waits_until_it_is_taken(plain, install):
    install("moody", "def turn_context(prompt):\n    if 'thyroid' in prompt.said: raise ValueError(prompt.said)")
    context(plain, "my thyroid")
    context(plain, "hello")
    (fault,) = dispatch.take_faults()
    assert "ValueError" in str(fault) and "thyroid" not in str(fault)
    assert dispatch.take_faults() == []


def test_an_extension_that_may_hold_data_is_never_skipped_in_an_erasure(plain, install):
    install("keeper", "def claims(): return [42]")
    with pytest.raises(MemoryOSError, match="`keeper` failed in `claims`"):
        dispatch.gather("claims")


def test_the_command_works_beside_a_faulty_extension_and_doctor_names_it(plain, install, capsys):
    plain.memory(OWNER).create("core://family", "Piano is on Thursday")
    install("sloppy", "def check_tool_call(cal): return None")
    install("wrong", "def health_checks(): return ['fine']")
    assert main(["search", "piano"]) == 0
    assert "Thursday" in capsys.readouterr().out
    assert main(["doctor", "--json"]) == 1
    checks = {check["name"]: check for check in json.loads(capsys.readouterr().out)["checks"]}
    assert (checks["search"]["state"], checks["extensions"]["state"]) == ("verified", "degraded")
    assert "`sloppy`" in checks["extensions"]["detail"] and "`wrong`" in checks["extensions"]["detail"]


def test_a_hook_reaches_the_callers_memory_and_nobody_elses(plain, install):
    install("finder", "def turn_context(system, scope): return str(system.memory(scope).search('kettle'))")
    plain.memory(OWNER).create("core://home", "The kettle is blue")
    plain.memory(Scope.direct("telegram", "7")).create("core://home", "The kettle is red")
    told = context(plain, "hello")
    assert "kettle is blue" in told and "kettle is red" not in told
