"""What holds for every wrap, shown on a small module that stands in for one of Hermes'."""

import asyncio
import sys
from types import ModuleType

import pytest

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.host import guards, hermes
from hermes_memory_os.host.doctor import wrap_health
from hermes_memory_os.host.wrapping import installer, profiles
from hermes_memory_os.host.wrapping.wrap import Guard, Refusal, Wrap

SOURCE = """
runs = []

def greet(name, greeting="hello", *, loud=False):
    runs.append(name)
    if name == "nobody":
        raise LookupError(name)
    return f"{greeting} {name}{'!' if loud else ''}"

async def greet_later(name):
    return greet(name)

def greet_all(name):
    yield greet(name)
"""


@pytest.fixture
def load(monkeypatch, plain_home, tmp_path):
    """Loads the module under a name, in a Hermes whose one profile enables us."""
    (plain_home / "config.yaml").write_text("plugins: {enabled: [memory-os]}")
    (plain_home / "memory-os").mkdir()
    (file := tmp_path / "greeting.py").write_text(SOURCE)
    monkeypatch.setattr(hermes, "home", lambda: plain_home)

    def load(name):
        monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
        module.__file__ = str(file)
        exec(compile(SOURCE, file, "exec"), vars(module))
        installer._unwrapped_copy.cache_clear()
        return module

    load("hermes_cli").__file__ = __file__
    return load


@pytest.fixture
def theirs(load):
    return load("greeting")


@pytest.fixture
def wrap(monkeypatch, theirs):
    def install(around, attribute="greet", **fields):
        fields = {"name": "probe", "purpose": "", "module": "greeting", "parameters": ("name",)} | fields
        declared = Wrap(attribute=attribute, around=around, **fields)
        monkeypatch.setattr(installer, "table", lambda: (declared,))
        return installer.status(declared)

    return install


def doctor(home, language=Language.EN):
    return wrap_health.checks(home)[-1].run(language)


def shout(call):
    return call.proceed(name=call["name"].upper())


def fail_before(call):
    raise KeyError("a secret")


def fail_after(call):
    call.proceed()
    raise KeyError("a secret")


def only_for(name):
    return Guard(lambda call: call["name"] == name, withhold=lambda reason: f"withheld: {reason}")


def test_arguments_are_found_by_name_and_all_others_are_passed_on(wrap, theirs):
    wrap(shout)
    assert theirs.greet("lin", "hi", loud=True) == theirs.greet(loud=True, greeting="hi", name="lin") == "hi LIN!"


@pytest.mark.parametrize("around", [fail_before, fail_after])
def test_when_our_part_fails_the_original_runs_once_and_it_is_logged_once(wrap, theirs, around, caplog, plain_home):
    wrap(around)
    assert [theirs.greet("lin"), theirs.greet("mei")] == ["hello lin", "hello mei"]
    assert (theirs.runs, len(caplog.records)) == (["lin", "mei"], 1)
    report = doctor(plain_home)
    assert (report.state, report.detail) == ("degraded", "failed: our part of greet raised KeyError")
    assert doctor(plain_home, Language.ZH).detail == "失败：本插件在 greet 中的部分抛出了 KeyError"


@pytest.mark.parametrize("early", [True, False])
def test_the_same_holds_for_a_coroutine(wrap, theirs, early):
    async def fail(call):
        if not early:
            await call.proceed_async()
        raise KeyError

    wrap(fail, "greet_later")
    assert (asyncio.run(theirs.greet_later("lin")), theirs.runs) == ("hello lin", ["lin"])


def test_hermes_own_exception_and_our_refusal_pass_and_are_no_failure(wrap, theirs, caplog):
    def refuse_mei(call):
        if call["name"] == "mei":
            raise Refusal(PermissionError("not mei"))
        return call.proceed()

    wrap(refuse_mei, guard=only_for("lin"))
    with pytest.raises(LookupError):
        theirs.greet("nobody")
    with pytest.raises(PermissionError):
        theirs.greet("mei")
    assert (theirs.runs, caplog.records) == (["nobody"], [])


@pytest.mark.parametrize("around", [fail_before, fail_after])
def test_a_guard_that_fails_withholds_from_all_but_those_it_lets_through(wrap, theirs, around):
    wrap(around, guard=only_for("lin"))
    assert theirs.greet("lin") == "hello lin"
    refusal = theirs.greet("mei")
    assert refusal.startswith("withheld") and "wrap `probe`" in refusal and "secret" not in refusal


def test_a_guard_that_cannot_tell_who_is_calling_withholds(wrap, theirs):
    wrap(fail_before, guard=Guard(fail_before, withhold=lambda _: "withheld"))
    assert (theirs.greet("lin"), theirs.runs) == ("withheld", [])


def test_a_store_that_is_down_is_not_held_against_the_wrap(wrap, theirs, plain_home):
    def need_the_store(call):
        raise MemoryOSError("store_unavailable", "down")

    wrap(need_the_store)
    assert (theirs.greet("lin"), doctor(plain_home).state) == ("hello lin", "untried")


def test_doctor_verifies_a_wrap_only_after_a_call_on_this_hermes(wrap, theirs, plain_home, tmp_path):
    wrap(shout)
    assert doctor(plain_home).detail == "in place; Hermes has not yet called greet"
    theirs.greet("lin")
    assert doctor(plain_home).state == "verified"

    (tmp_path / "greeting.py").write_text(f"{SOURCE}# upgraded")
    wrap(shout)
    assert doctor(plain_home).state == "untried"


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"attribute": "wave"}, "has no wave"),
        ({"attribute": "Greeter.greet"}, "has no Greeter.greet"),
        ({"module": "no_such_module"}, "is missing"),
        ({"parameters": ("person",)}, "no longer takes person"),
        ({"attribute": "greet_later"}, "another kind"),
        ({"attribute": "greet_all"}, "another kind"),
        ({"attribute": "runs"}, "another kind"),
    ],
)
def test_a_target_that_does_not_fit_is_left_alone(wrap, theirs, fields, reason):
    before = dict(vars(theirs))
    assert reason in wrap(shout, **fields).reason.en
    assert vars(theirs) == before and not guards.is_up("probe")


@pytest.mark.parametrize(
    "config",
    [
        "plugins: {enabled: [other]}",
        "plugins: {enabled: [memory-os], disabled: [memory-os]}",
        "{plugins: {enabled: [memory-os]}, memory_os: {wraps: {probe: false}}}",
    ],
)
def test_a_wrap_acts_only_for_a_profile_that_wants_it(wrap, theirs, tmp_path, config):
    (other := tmp_path / "other").mkdir()
    (other / "config.yaml").write_text(config)
    wrap(shout, profile=lambda call: other if call["name"] == "mei" else hermes.home())
    assert [theirs.greet("lin"), theirs.greet("mei")] == ["hello LIN", "hello mei"]
    assert [path.name for path in other.iterdir()] == ["config.yaml"] and not profiles.wants(other, "probe")


def test_a_function_that_was_imported_by_name_is_wrapped_there_too(wrap, theirs, load):
    importer = load("importer")
    importer.greet = theirs.greet
    wrap(shout)
    assert importer.greet("lin") == "hello LIN"


def test_a_guard_is_down_once_hermes_has_loaded_its_module_under_an_unknown_name(wrap, load, plain_home):
    wrap(shout, guard=only_for("lin"))
    assert guards.is_up("probe")
    load("somewhere_else")
    assert not guards.is_up("probe") and "under another name, somewhere_else" in doctor(plain_home).detail
