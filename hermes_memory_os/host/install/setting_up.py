"""What ``setup`` and the first run have in common, besides `people` and `switch`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import make_data_folder
from hermes_memory_os.host.install import hermes_memory, people
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.transfer.overlay import detection

_LOCK_SECONDS = 20  # Hermes gives a hook 30


@contextmanager
def alone(home: Path) -> Iterator[None]:
    """Within this, no other process sets the profile up."""
    try:
        lock = FileLock(make_data_folder(home) / "setup.lock").acquire(_LOCK_SECONDS)
    except Timeout:
        raise MemoryOSError(
            "busy", "Another process is still setting this profile up.", "另一个进程仍在设置这个配置档。"
        ) from None
    with lock:
        yield


def summary(core: Core, language: Language) -> list[str]:
    """Whose memory is whose, and what the owner may want to do next."""
    say = language.pick
    lines = people.summary(core, language)
    if still_kept := hermes_memory.what_goes_on(core, language):
        lines += [still_kept.detail, still_kept.fix]
    if any((core.home / "memories" / name).is_file() for name in ("MEMORY.md", "USER.md")):
        lines.append(say("To bring in Hermes' notes: ", "导入 Hermes 已有的笔记：") + str(Command("import")))
    if signs := ", ".join(detection.signs(core.config)):
        found = say(
            f"The hermes-patches overlay was used here ({signs}). To bring in its memory: ",
            f"这里用过 hermes-patches（{signs}）。导入它的记忆：",
        )
        lines.append(found + str(Command("import overlay --dry-run")))
    return [*lines, say("To see it work: ", "查看实际效果：") + str(Command("doctor --live"))]
