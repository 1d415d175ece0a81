"""People list, change and run only their own cron jobs, and a job reaches only its creator's jobs and chats."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import guards, hermes, identity
from hermes_memory_os.host.wrapping.wrap import Call, Wrap, as_text


def _all_jobs() -> list[Mapping[str, Any]]:
    return list(hermes.resolve("cron.jobs", "list_jobs")(include_disabled=True))


def _own_jobs_only(call: Call) -> Any:
    if identity.at_the_shell() or guards.has_whole_store(identity.current()):
        return call.proceed()
    core, scope = hermes.core(), identity.current()
    from hermes_memory_os.people import jobs

    try:
        checked = jobs.checked_call(core, scope, call.given, _all_jobs())
    except MemoryOSError as refusal:
        return guards.as_tool_result(refusal)
    answer = call.proceed(**checked)
    if "jobs" not in (result := json.loads(answer)):
        return answer
    own = {job["id"] for job in jobs.own_jobs(core, scope, _all_jobs())}
    listed = [job for job in result["jobs"] if job["job_id"] in own]
    return json.dumps(result | {"count": len(listed), "jobs": listed}, indent=2)


def _has_every_job(scope: Scope) -> bool:
    return identity.at_the_shell() or guards.is_sole_user(scope)


def _origin_with_creator(call: Call) -> Any:
    from hermes_memory_os.people.jobs import origin_for

    return origin_for(identity.current(), call.proceed())


def _creator(call: Call) -> Scope:
    if not call["job"].get("origin"):
        return Scope.owner()
    core = hermes.core()
    from hermes_memory_os.people import jobs

    return jobs.creator_of(core, call["job"])


def _audience(call: Call) -> Scope:
    """No model chooses what a script's job says or attaches, so that stays its creator's."""
    if call["job"].get("no_agent"):
        return _creator(call)
    core = hermes.core()
    from hermes_memory_os.host.platforms.destinations import scope_of_job

    return scope_of_job(core, call["job"])


def _run_within_rights(call: Call) -> Any:
    core, job = hermes.core(), call["job"]
    from hermes_memory_os.people import jobs

    if not guards.has_owners_files(audience := _audience(call)):
        for wrap in ("agents", "attachments"):
            if not guards.is_up(wrap):
                return _failed_run(guards.withheld(Words("cron jobs", "定时任务"), wrap))
        if guards.has_owners_files(_creator(call)):
            attempt("noting a job for the owner", lambda: _tell_the_owner(job))
    every_job = _all_jobs()
    try:
        allowed = jobs.for_running(core, job, every_job) if job.get("origin") else job
        allowed = jobs.without_private_input(core, allowed, audience, every_job)
    except MemoryOSError as refusal:
        return _failed_run(refusal)
    return call.proceed(job=allowed)


def _tell_the_owner(job: Mapping[str, Any]) -> None:
    from hermes_memory_os.host.platforms.destinations import chats_of
    from hermes_memory_os.people import news

    news.note_job(hermes.home(), str(job.get("name") or job["id"]), chats_of(hermes.core(), job))


def _failed_run(reason: MemoryOSError) -> tuple[bool, str, str, str]:
    """As Hermes reports one."""
    return False, as_text(reason), "", as_text(reason)


def _deliver_to_own_chats(call: Call) -> Any:
    core = hermes.core()
    from hermes_memory_os.host.gateway.telegram_groups import is_still_private
    from hermes_memory_os.people import jobs

    creator = _creator(call)
    private = creator.in_workspace and is_still_private(core, creator.chat)
    with identity.acting_as(_audience(call)):
        return call.proceed(job=jobs.for_delivery(core, call["job"], still_private=private))


_on_tool = partial(Wrap, name="cron_jobs", module="tools.cronjob_tools")
_on_scheduler = partial(Wrap, name="cron_jobs", module="cron.scheduler", parameters=("job",))

WRAPS = (
    _on_tool(
        purpose="Limits the `cronjob` tool to the caller's own jobs and chats.",
        attribute="cronjob",
        parameters=("action", "job_id", "deliver", "context_from"),
        around=_own_jobs_only,
        guard=guards.guard(_has_every_job, withhold=guards.as_tool_result),
    ),
    _on_tool(
        purpose="Writes a new job's creator into its `origin`.",
        attribute="_origin_from_env",
        parameters=(),
        around=_origin_with_creator,
        guard=guards.guard(),
    ),
    _on_scheduler(
        purpose="Checks a job's `script`, `monitor` and `context_from` against its creator's rights at each run.",
        attribute="run_job",
        around=_run_within_rights,
        guard=guards.guard(whose=_creator, withhold=_failed_run),
    ),
    _on_scheduler(
        purpose="Delivers a job's result or failure only to its creator's chats, with only files that they may open.",
        attribute="_deliver_result",
        around=_deliver_to_own_chats,
        guard=guards.guard(whose=_creator, withhold=as_text),  # a text is Hermes' way to say that it failed
    ),
)
