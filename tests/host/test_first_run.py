import shutil

import pytest
import yaml

from hermes_memory_os.accounts import roster
from hermes_memory_os.base.language import Language
from hermes_memory_os.host.install import first_run, switch, watch_plugin

ENABLED = {"plugins": {"enabled": ["memory-os"]}}


@pytest.fixture
def start(plain):
    """What a new process does. Returns what the owner is then told."""

    def run(language=Language.EN):
        first_run.set_up_if_new(plain._core)
        return first_run.take_news(plain._core, language)

    return run


def test_it_links_a_sole_user_and_says_so_once(start, configure, plain_home):
    configure(ENABLED)
    (plain_home / ".env").write_text("TELEGRAM_ALLOWED_USERS=1\n")
    assert "你的账号：telegram:1" in start(Language.ZH)
    assert start() == ""


@pytest.mark.parametrize(("started_in", "owners"), [("home", ["telegram:1"]), ("another", [])])
def test_an_allowlist_in_the_environment_counts_only_for_the_profile_that_the_process_started_in(
    start, configure, plain_home, monkeypatch, started_in, owners
):
    configure(ENABLED)
    monkeypatch.setenv("HERMES_HOME", str(plain_home.with_name(started_in)))
    monkeypatch.setenv("TELEGRAM_ALLOWED_USERS", "1")
    assert start()
    assert roster.current(plain_home).accounts_of("owner") == owners


def test_a_clone_has_the_watch_and_the_settings_of_another_profile_and_a_first_run_of_its_own(start, plain_home):
    (original := plain_home.with_name("original")).mkdir()
    switch.turn_on(original, ["memory_graph"])
    shutil.copytree(original, plain_home, ignore=shutil.ignore_patterns("memory-os"), dirs_exist_ok=True)
    (plain_home / ".env").write_text("TELEGRAM_ALLOWED_USERS=1\n")
    assert "telegram:1" in start()
    assert start() == ""


def test_a_profile_that_setup_has_seen_is_left_as_it_is(start, plain_home):
    switch.turn_on(plain_home, ["memory_graph"])
    shutil.rmtree(plain_home / "plugins/memory-os-watch")
    (plain_home / ".env").write_text("TELEGRAM_ALLOWED_USERS=1\n")
    assert start() == ""
    assert roster.current(plain_home).accounts == {}
    assert not watch_plugin.folder(plain_home).is_dir()


def test_an_old_watch_is_replaced(start, plain_home):
    switch.turn_on(plain_home, [])
    watch = plain_home / "plugins/memory-os-watch/__init__.py"
    current = watch.read_text()
    watch.write_text("# of an earlier release\n")
    assert start() == ""
    assert watch.read_text() == current


def test_a_process_that_runs_on_after_uninstall_does_not_undo_it(start, configure, plain_home):
    configure(ENABLED)
    assert start()
    switch.turn_off(plain_home, [])
    after = (plain_home / "config.yaml").read_text()
    assert start() == ""
    assert (plain_home / "config.yaml").read_text() == after
    assert not watch_plugin.folder(plain_home).is_dir()


def test_a_watch_that_the_owner_disabled_stays_disabled(start, configure, plain_home):
    plugins = {"enabled": ["memory-os"], "disabled": ["memory-os-watch"]}
    configure({"plugins": plugins})
    assert start()
    assert yaml.safe_load((plain_home / "config.yaml").read_text())["plugins"] == plugins


def test_a_failure_is_told_and_the_next_start_tries_again(start, configure):
    configure(ENABLED, people={"mode": "crowd"})
    told = start()
    assert "could not be set up" in told and "memory_os.people.mode" in told
    configure(ENABLED, people={})
    assert "has set itself up" in start()
