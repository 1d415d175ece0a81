"""Who will read what a cron job writes."""

from collections.abc import Iterable

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes
from hermes_memory_os.host.platforms import matrix_rooms
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people import jobs


def scope_of_job(core: Core, job: jobs.Job) -> Scope:
    chats = chats_of(core, job)
    return jobs.scope_of_job(core, job, chats, grown=grown(chats))


def chats_of(core: Core, job: jobs.Job) -> set[str]:
    """Where its output goes, also through jobs that read it, each as ``<platform>:<id>``."""

    def find() -> set[str]:
        own = jobs.own_jobs(core, jobs.creator_of(core, job), hermes.resolve("cron.jobs", "list_jobs")())
        delivered = (jobs.for_delivery(core, each, still_private=True) for each in jobs.with_its_readers(job, own))
        return {chat for each in delivered for chat in _resolved(each)}

    found = attempt("finding where a job delivers", find)
    return {"unknown:chat"} if isinstance(found, MemoryOSError) else found


def grown(chats: Iterable[str]) -> set[str]:
    """The Matrix rooms among them that are not known to hold only one person now."""
    rooms = (chat for chat in chats if chat.startswith("matrix:"))
    return {room for room in rooms if not matrix_rooms.is_still_private(room.removeprefix("matrix:"))}


def _resolved(job: jobs.Job) -> set[str]:
    asked = [{**job, "deliver": job[key]} for key in jobs.DESTINATIONS if job.get(key) not in (None, "", "local")]
    targets_of = hermes.resolve("cron.scheduler", "_resolve_delivery_targets")
    targets = (target for each in asked for target in targets_of(each))
    # `bot-chat` is a conversation at the machine.
    return {f"{it['platform'].lower()}:{it['chat_id']}" for it in targets if it["platform"] != "bot-chat"}
