"""Sets up a profile in which the plugin was enabled without ``setup``, as ``hermes plugins install`` does it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import PLUGIN_NAME, Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import data_folder, listed, read_hermes_keys

if TYPE_CHECKING:
    from hermes_memory_os.kernel.core import Core

NEWS = "setup.news"  # in the data folder, until the owner has been told

_failures: dict[Path, MemoryOSError] = {}


def set_up_if_new(core: Core) -> None:
    """Never raises. After a failure the owner is told, and the next process tries again."""
    if isinstance(failure := attempt("the first run's setup", lambda: _set_up_if_new(core)), MemoryOSError):
        _failures[core.home] = failure


def has_news(home: Path) -> bool:
    from hermes_memory_os.storage import whereabouts

    return home in _failures or (data_folder(home) / NEWS).exists() or whereabouts.has_news(home)


def take_news(core: Core, language: Language) -> str:
    """What the owner has yet to be told, or "". Of several callers, one gets it."""
    from hermes_memory_os.storage import whereabouts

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

    if not _is_enabled(core.home):  # a gateway runs on after `uninstall`
        return
    if switch.was_turned_on(core.home):
        # `hermes plugins update` replaces only our own folder.
        if switch.has_watch(core.home) and not watch_plugin.is_current(core.home):
            watch_plugin.put(core.home)
        return
    from hermes_memory_os.host.install import people, setting_up

    with setting_up.alone(core.home):
        if _is_enabled(core.home) and not switch.was_turned_on(core.home):
            people.carry_out(core, people.plan(core, Language.EN, ask=None, restricted=False))
            switch.add_watch(core.home)
            (data_folder(core.home) / NEWS).touch()


def _is_enabled(home: Path) -> bool:
    enabled, disabled = (listed(read_hermes_keys(home), "plugins", key) for key in ("enabled", "disabled"))
    return PLUGIN_NAME in enabled and PLUGIN_NAME not in disabled
