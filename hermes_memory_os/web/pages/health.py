"""Whether memory is working, in one verdict, and what learning costs."""

from datetime import timedelta
from functools import partial

from fastapi import APIRouter, Response

from hermes_memory_os.accounts.access import person_of
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.capture import pauses
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.graph import catalog
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.host.doctor import surroundings
from hermes_memory_os.host.doctor.run_check import run_check
from hermes_memory_os.host.wrapping.profiles import is_enabled_in
from hermes_memory_os.kernel.health import Check, Health
from hermes_memory_os.learning import costs, cursor, switch
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now
from hermes_memory_os.web.checkups import Checkups
from hermes_memory_os.web.visits import SignedIn, Visit

_NAMES = {
    "plugin": Words("The plugin", "插件"),
    "memory": Words("Your memory", "你的记忆"),
    "gateway": Words("Gateway", "网关"),
    "permissions": Words("File permissions", "文件权限"),
    "store": Words("Store", "记忆库"),
    "database": Words("Database", "数据库"),
    "backup": Words("Backup", "备份"),
    "jobs": Words("Background work", "后台任务"),
    "extensions": Words("Extensions", "扩展"),
    "search": Words("Search", "搜索"),
    "namespaces": Words("Separate memories", "记忆相互独立"),
    "capture": Words("Saving what is asked", "按要求保存"),
    "review": Words("Review", "待审"),
    "recall": Words("Recall", "回忆"),
    "evidence": Words("Recorded messages", "对话记录"),
    "embeddings": Words("Search by meaning", "语义搜索"),
    "gate": Words("Gate", "拦截"),
    "people": Words("People", "成员"),
    "roles": Words("Roles", "角色"),
    "isolation": Words("Privacy between people", "成员间的隔离"),
    "file_guard": Words("Private files", "私人文件"),
    "job_audience": Words("Scheduled jobs", "定时任务"),
    "telegram_groups": Words("Telegram groups", "Telegram 群"),
    "skills": Words("Skills", "技能"),
    "gates": Words("Skills' conditions", "技能的前置条件"),
    "tool_output": Words("Long tool output", "过长的工具输出"),
    "compaction": Words("Long conversations", "长对话"),
    "goals": Words("Goals", "目标"),
    "providers": Words("Model providers", "模型提供方"),
    "research": Words("Research", "调研"),
}

router = APIRouter()


@router.get("/status")
def status(visit: SignedIn) -> Response:
    checks = [Check("plugin", partial(_plugin, visit)), Check("memory", partial(_own_memory, visit))]
    thorough: dict[str, Health] | None = {}
    if person_of(visit.core, visit.scope) == OWNER:  # the others name paths, accounts and servers
        checks += [check for check in surroundings.checks(visit.core.home) if check.name in ("gateway", "permissions")]
        thorough = visit.core.service(Checkups).results(visit.language)
    results = {check.name: run_check(check, visit.language) for check in checks} | (thorough or {})
    named = [
        (_NAMES[name].in_language(visit.language) if name in _NAMES else visit.say.sentence(name), health)
        for name, health in results.items()
    ]
    learning = attempt("reading the cost of learning", lambda: _learning(visit))
    return visit.page(
        "status",
        is_on=results["plugin"].state == "verified",
        is_checking=thorough is None,
        recalls=visit.core.config.section(RecallSettings).enabled,
        problems=[(name, health) for name, health in named if health.state == "degraded"],
        others=[(name, health) for name, health in named if health.state != "degraded"],
        learning=None if isinstance(learning, MemoryOSError) else learning,
    )


def _plugin(visit: Visit, language: Language) -> Health:
    if is_enabled_in(visit.core.config.hermes):
        return Health("verified", language.pick("it is turned on in Hermes", "已在 Hermes 中开启"))
    detail = language.pick("it is not turned on in Hermes", "没有在 Hermes 中开启")
    is_owner = person_of(visit.core, visit.scope) == OWNER
    return Health("degraded", detail, str(Command("setup")) if is_owner else "")


def _own_memory(visit: Visit, language: Language) -> Health:
    facts = visit.say.facts(visit.graph.read(catalog.count, FactFilter()))
    return Health("verified", language.pick(f"you can read {facts}", f"你可以读取 {facts}"))


def _learning(visit: Visit) -> dict[str, object]:
    """The owner pays for everybody, and so sees the whole cost."""
    core, namespace = visit.core, visit.graph.access.namespace
    whose, settings = EVERYONE if namespace == OWNER else namespace, core.config.section(CaptureSettings)
    return {
        "is_on": switch.reads_new_turns(core),
        "is_shadow": settings.mode == "shadow",
        "is_paused": pauses.is_paused(core, visit.scope),
        "today": costs.spent(core, costs.start_of_today(core), whose),
        "month": costs.spent(core, now() - timedelta(costs.KEPT_DAYS), whose),
        "days": costs.KEPT_DAYS,
        "cap": settings.daily_tokens,
        "unread": core.database.read(lambda connection: cursor.count_waiting(connection, namespace), namespace),
    }
