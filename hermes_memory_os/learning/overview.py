"""What the pass has done for one person or room, and how it is doing."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, select

from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.graph import undo, versions
from hermes_memory_os.graph.tables import changesets
from hermes_memory_os.graph.undo import Changeset
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.learning import costs, cursor, switch
from hermes_memory_os.storage import jobs
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now


@dataclass(frozen=True)
class LearnedFact:
    new: Version
    old: Version | None  # that it replaced or ended


def recent_runs(connection: Connection, namespace: str, limit: int) -> list[tuple[Changeset, list[LearnedFact]]]:
    """Those that have not been undone, newest first."""
    runs = []
    for run in undo.recent(
        connection, namespace, limit, changesets.c.action == undo.LEARN, changesets.c.undone_by.is_(None)
    ):
        before, after = connection.execute(select(changesets.c.before, changesets.c.after).filter_by(id=run.id)).one()
        pairs = [(state["version"], before["nodes"][node]["version"]) for node, state in after["nodes"].items()]
        known = versions.by_id(connection, [namespace], [number for pair in pairs for number in pair if number])
        runs.append((run, [LearnedFact(known[new], known.get(old)) for new, old in pairs if new in known]))
    return runs


def status(core: Core, namespace: str, language: Language) -> list[str]:
    """A few lines. The owner pays for everybody, and so sees the whole cost."""
    if not switch.reads_new_turns(core):
        return [language.pick("Learning from conversations is off.", "从对话中学习：已关闭。")]
    settings, whose = core.config.section(CaptureSettings), EVERYONE if namespace == OWNER else namespace
    today = costs.spent(core, costs.start_of_today(core), whose)
    month = costs.spent(core, now() - timedelta(costs.KEPT_DAYS), whose)
    lines = [
        language.pick(
            f"Learning has used {today.tokens:,} tokens today (the cap is {settings.daily_tokens:,}), and "
            f"{month.tokens:,} in {month.calls:,} call{'' if month.calls == 1 else 's'} over {costs.KEPT_DAYS} days.",
            f"学习今天用了 {today.tokens:,} 个 token（上限 {settings.daily_tokens:,}），"
            f"{costs.KEPT_DAYS} 天内共 {month.calls:,} 次调用、{month.tokens:,} 个 token。",
        )
    ]

    def look(connection: Connection) -> tuple[int, bool]:
        has_failed = any(error for _, error in jobs.waiting(connection, namespace, [cursor.JOB]))
        return cursor.count_waiting(connection, namespace), has_failed

    waiting, has_failed = core.database.read(look, namespace)
    if settings.mode == "shadow":
        lines.append(language.pick("In shadow mode it saves nothing.", "影子模式下不保存任何内容。"))
    if waiting:
        lines.append(language.pick(f"Messages still to be read: {waiting}.", f"还有 {waiting} 条消息待读。"))
    if has_failed:
        lines.append(
            language.pick(
                f"Its last try failed, and will be repeated. `{Command('jobs')}` says why.",
                f"上一次尝试失败了，稍后会重试。原因见 `{Command('jobs')}`。",
            )
        )
    return lines
