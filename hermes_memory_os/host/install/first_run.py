"""Sets up a profile in which the plugin was enabled without ``setup``, as ``hermes plugins install`` does it."""

from pathlib import Path

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import data_folder, read_hermes_keys
from hermes_memory_os.host.wrapping.profiles import is_enabled_in
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage import whereabouts

NEWS = "setup.news"  # in the data folder, until the owner has been told

_failures: dict[Path, MemoryOSError] = {}


def set_up_if_new(core: Core) -> None:
    """Never raises. After a failure the owner is told, and the next process tries again."""
    if isinstance(failure := attempt("the first run's setup", lambda: _set_up_if_new(core)), MemoryOSError):
        _failures[core.home] = failure


def has_news(home: Path) -> bool:
    return home in _failures or (data_folder(home) / NEWS).exists() or whereabouts.has_news(home)


def take_news(core: Core, language: Language) -> str:
    """What the owner has yet to be told, or "". Of several callers, one gets it."""
    return "\n".join(filter(None, [_news_of_setup(core, language), whereabouts.take_news(core.home, language)]))


def _news_of_setup(core: Core, language: Language) -> str:
    from hermes_memory_os.host.install import setting_up

    if failure := _failures.pop(core.home, None):
        cause, setup = failure.in_language(language), Command("setup")
        return language.pick(
            f"Memory could not be set up. {cause} Then run `{setup}`.",
            f"记忆未能完成设置。{cause}之后请运行 `{setup}`。",
        )
    try:
        (data_folder(core.home) / NEWS).unlink()
    except FileNotFoundError:
        return ""
    opening = language.pick(
        "Memory is on, and has set itself up: it made its store, and enabled memory-os-watch in config.yaml.",
        "记忆已开启并完成设置：已建立记忆库，并在 config.yaml 中启用了 memory-os-watch。",
    )
    return "\n".join([opening, *setting_up.summary(core, language)])


def _set_up_if_new(core: Core) -> None:
    from hermes_memory_os.host.install import switch, watch_plugin

    if not is_enabled_in(read_hermes_keys(core.home)):  # a gateway runs on after `uninstall`
        return
    if switch.was_turned_on(core.home):
        # `hermes plugins update` replaces only our own folder.
        if watch_plugin.folder(core.home).is_dir() and not watch_plugin.is_current(core.home):
            watch_plugin.put(core.home)
        return
    from hermes_memory_os.host.install import people, setting_up

    with setting_up.alone(core.home):
        if is_enabled_in(read_hermes_keys(core.home)) and not switch.was_turned_on(core.home):
            people.carry_out(core, people.plan(core, Language.EN, ask=None, restricted=False))
            switch.add_watch(core.home)
            (data_folder(core.home) / NEWS).touch()
