"""People list, change and run only their own cron jobs, and a job reaches only its creator's jobs and chats."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.boundary import attempt
from hermes_memory_os.host.wrapping import Wrap

_TOOL = "tools.cronjob_tools"
_SCHEDULER = "cron.scheduler"


def _all_jobs() -> list[Mapping[str, Any]]:
    return list(hermes.resolve("cron.jobs", "list_jobs")(include_disabled=True))


def _own_jobs_only(original: Any) -> Any:
    def call(given: dict[str, Any]) -> Any:
        from hermes_memory_os.people import jobs
        from hermes_memory_os.people.access import is_as_stock

        core, scope = hermes.core(), identity.current()
        if is_as_stock(core, scope):
            return original(**given)
        answer = original(**jobs.checked_call(core, scope, given, _all_jobs()))
        if "jobs" not in (result := json.loads(answer)):
            return answer
        own = {job["id"] for job in jobs.own_jobs(core, scope, _all_jobs())}
        listed = [job for job in result["jobs"] if job["job_id"] in own]
        return json.dumps(result | {"count": len(listed), "jobs": listed}, indent=2)

    def cronjob(*arguments: Any, **keywords: Any) -> Any:
        if identity.at_the_shell():
            return original(*arguments, **keywords)
        given = dict(inspect.signature(original).bind(*arguments, **keywords).arguments)
        result = attempt("cronjob", lambda: call(given))
        return json.dumps({"success": False, **result.as_result()}) if isinstance(result, MemoryOSError) else result

    return cronjob


def _origin_with_creator(original: Any) -> Any:
    def origin(*arguments: Any, **keywords: Any) -> Any:
        from hermes_memory_os.people.jobs import origin_for

        return origin_for(identity.current(), original(*arguments, **keywords))

    return origin


def _run_within_rights(original: Any) -> Any:
    def checked(job: Mapping[str, Any]) -> Mapping[str, Any]:
        from hermes_memory_os.people import jobs

        core = hermes.core()
        if not guards.has_owners_files(jobs.scope_of_job(core, job)) and not guards.is_up("attachments"):
            raise guards.withheld(("cron jobs", "定时任务"), "attachments")
        return jobs.for_running(core, job, _all_jobs())

    def run_job(job: Any, *arguments: Any, **keywords: Any) -> Any:
        allowed = attempt("checking a cron job", lambda: checked(job)) if job.get("origin") else job
        if isinstance(allowed, MemoryOSError):
            return False, str(allowed), "", str(allowed)  # as Hermes reports a run that failed
        return original(allowed, *arguments, **keywords)

    return run_job


def _deliver_to_own_chats(original: Any) -> Any:
    def deliver(job: Any, *arguments: Any, **keywords: Any) -> Any:
        from hermes_memory_os.host.telegram_groups import is_still_private
        from hermes_memory_os.people import jobs

        core = hermes.core()
        scope = jobs.scope_of_job(core, job)
        private = scope.in_workspace and is_still_private(core, scope.chat)
        with identity.acting_as(scope):
            return original(jobs.for_delivery(core, job, still_private=private), *arguments, **keywords)

    def deliver_result(job: Any, *arguments: Any, **keywords: Any) -> Any:
        result = attempt("delivering a cron job", lambda: deliver(job, *arguments, **keywords))
        return str(result) if isinstance(result, MemoryOSError) else result  # a text is Hermes' way to say it failed

    return deliver_result


WRAPS = (
    Wrap(
        name="cron_jobs",
        purpose="Limits the `cronjob` tool to the caller's own jobs and chats.",
        module=_TOOL,
        attribute="cronjob",
        parameters=("action", "job_id", "deliver", "context_from"),
        build=_own_jobs_only,
    ),
    Wrap(
        name="cron_jobs",
        purpose="Writes a new job's creator into its `origin`.",
        module=_TOOL,
        attribute="_origin_from_env",
        parameters=(),
        build=_origin_with_creator,
    ),
    Wrap(
        name="cron_jobs",
        purpose="Checks a job's `script` and `context_from` against its creator's rights at each run.",
        module=_SCHEDULER,
        attribute="run_job",
        parameters=("job",),
        build=_run_within_rights,
    ),
    Wrap(
        name="cron_jobs",
        purpose="Delivers a job's result only to its creator's chats, with only the files that they may open.",
        module=_SCHEDULER,
        attribute="_deliver_result",
        parameters=("job",),
        build=_deliver_to_own_chats,
    ),
)
