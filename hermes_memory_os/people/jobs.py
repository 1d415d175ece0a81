"""Whose each of Hermes' cron jobs is, and what a caller may do with one. A job is Hermes' own record, as a map."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hermes_memory_os.accounts.access import is_as_stock, is_solo, namespace_of, person_of, room_namespace, stand_in
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.base.scope import LOCAL_SURFACES, NOBODY, OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.people import conversations, roles
from hermes_memory_os.people.chats import is_own_chat, scope_of_chat, sole_reader

Job = Mapping[str, Any]

_CREATOR = "memory_os"  # our key in a job's `origin`
DESTINATIONS = ("deliver", "failure_deliver")
_OF_ITS_OWN = "cron"  # in place of a platform, for a job that is a room of its own
_ITSELF = "self"  # in `context_from`: the job's own last output


def origin_for(scope: Scope, found: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """Hermes' `origin` of a new job, with its creator. A subagent or background task has none to start from."""
    if scope.audience not in ("direct", "room"):
        return dict(found) if found else None
    chat = {"platform": scope.platform, "chat_id": scope.chat or scope.speaker}
    same_chat = found and found.get("platform") == scope.platform
    creator = {"audience": scope.audience, "speaker": scope.speaker}
    return {**(found if found and same_chat else {}), **chat, _CREATOR: creator}


def creator_of(core: Core, job: Job) -> Scope:
    """The chat that created the job; the owner if it has no origin."""
    if not (origin := job.get("origin")):
        return Scope.owner()
    if not isinstance(origin, Mapping) or not origin.get("platform") or not origin.get("chat_id"):
        return NOBODY
    platform, chat = str(origin["platform"]), str(origin["chat_id"])
    if isinstance(creator := origin.get(_CREATOR), Mapping):
        private, speaker = creator.get("audience") == "direct", str(creator.get("speaker") or "")
    elif platform == "api_server":
        return stand_in(core, "api_server")
    elif platform in LOCAL_SURFACES:
        return Scope.owner()
    else:  # from before the plugin, so it does not say whether the chat is a direct one
        reader = sole_reader(core.home, platform, chat)
        private, speaker = bool(reader), reader or str(origin.get("user_id") or "")
        if not speaker and is_solo(core):
            return Scope(audience="room", platform=platform, chat=chat, by_owner=True)
    if private:
        return scope_of_chat(core.home, platform, "dm", chat, speaker)
    return Scope(audience="room", platform=platform, speaker=speaker, chat=chat)


def scope_of_job(core: Core, job: Job, chats: Collection[str], *, grown: Collection[str] = ()) -> Scope:
    """A job has its creator's tools, and recalls no more than all who read it may. `chats` are where it delivers."""
    creator, name = creator_of(core, job), str(job["id"])
    if creator.audience == "nobody" or all(is_own_chat(core, creator, chat, grown=grown) for chat in chats):
        to_a_room = not set(chats).isdisjoint(core.config.section(PeopleSettings).own_rooms)
        return replace(creator, run="cron", job=name, read_by_others=to_a_room)
    # Several chats have no memory in common, so such a job is a room of its own.
    platform, _, chat = (next(iter(chats)) if len(chats) == 1 else f"{_OF_ITS_OWN}:{name}").partition(":")
    speaker = creator.speaker if platform == creator.platform else ""
    by_owner = person_of(core, creator) == OWNER
    room = Scope(audience="room", platform=platform, chat=chat, speaker=speaker, by_owner=by_owner)
    return replace(room, run="cron", job=name)


def for_running(core: Core, job: Job, jobs: Sequence[Job]) -> Job:
    """A job may be older than the plugin or than its creator's role, so each run is checked like a new job."""
    creator = creator_of(core, job)
    scripts = {name: job.get(name) for name in roles.JOB_SCRIPTS}
    if verdict := roles.check(core, creator, ToolCall("cronjob", scripts)):
        why = Words(
            f"The job was not run. {verdict.message}",
            "任务没有运行：创建者的角色需要有 `cronjob`，带脚本的任务还需要 `terminal`。",
        )
        raise roles.forbidden(core, creator, why)
    own = {other["id"] for other in own_jobs(core, creator, jobs)}
    if own.issuperset(_other_jobs_read(job)):
        return job
    kept = [name for name in _listed(job.get("context_from")) if name in own or name.lower() == _ITSELF]
    return {**job, "context_from": kept}


def without_private_input(core: Core, job: Job, scope: Scope, jobs: Sequence[Job]) -> Job:
    """A job that others read gets no output that was written with another memory, not even its own earlier one."""
    own = namespace_of(core, scope)
    if own == namespace_of(core, creator_of(core, job)) or not job.get("context_from"):
        return job
    scripts = {other["id"] for other in jobs if other.get("no_agent")}

    def may_be_read(name: str) -> bool:
        source = job["id"] if name.lower() == _ITSELF else name
        last = conversations.holder_of_last_run(core, source)
        return source in scripts or last == own or last.startswith(room_namespace(f"{_OF_ITS_OWN}:"))

    return {**job, "context_from": [name for name in _listed(job["context_from"]) if may_be_read(name)]}


def with_its_readers(job: Job, jobs: Sequence[Job]) -> list[Job]:
    """The job, and all that take in its output through `context_from`, directly or through other jobs."""
    found = {job["id"]: job}
    while more := [it for it in jobs if it["id"] not in found and found.keys() & set(_other_jobs_read(it))]:
        found |= {it["id"]: it for it in more}
    return list(found.values())


def for_delivery(core: Core, job: Job, *, still_private: bool) -> Job:
    """A result that was meant for another's chat goes to the creator's. So does one for a workspace now shared."""
    creator = creator_of(core, job)
    if creator.in_workspace and not still_private:
        job = {**job, "origin": {"platform": creator.platform, "chat_id": creator.speaker}}
        creator = replace(creator, chat=creator.speaker)
    elif roles.has_owners_rights(core, creator) or is_solo(core):
        return job
    changes = _within_own_chats(core, creator, job)
    return {**job, **changes} if changes else job


def own_jobs(core: Core, scope: Scope, jobs: Sequence[Job]) -> list[Job]:
    if is_as_stock(core, scope):
        return list(jobs)
    own = namespace_of(core, scope)
    return [job for job in jobs if own and namespace_of(core, creator_of(core, job)) == own]


def checked_call(core: Core, scope: Scope, arguments: Mapping[str, Any], jobs: Sequence[Job]) -> dict[str, Any]:
    """The cron tool's arguments, with a job's name turned into the id of the caller's own. Raises for a refusal."""
    core.access(scope)
    own, checked = own_jobs(core, scope, jobs), dict(arguments)
    chat = scope
    if str(arguments.get("action") or "").strip().lower() not in ("create", "list") and arguments.get("job_id"):
        job = _find(own, str(arguments["job_id"]))
        checked["job_id"], chat = job["id"], creator_of(core, job)
        # A room's job runs with its creator's tools, which another member must not borrow.
        if chat.speaker and person_of(core, scope) not in (OWNER, person_of(core, chat)):
            raise MemoryOSError(
                "forbidden",
                "Only the person who created this job, or the owner, can change or run it. Nothing was changed.",
                "只有创建这个任务的人或所有者可以更改或运行它。未做任何更改。",
            )
    for source in _other_jobs_read(arguments):
        if source not in (job["id"] for job in own):
            raise _not_found(source)
    if namespace_of(core, chat) == OWNER:
        return checked
    for key in DESTINATIONS:
        for target in _listed(arguments.get(key), ","):
            if target != chat.platform and not _is_own_target(core, chat, target):
                raise MemoryOSError(
                    "forbidden",
                    f"A job delivers only to its creator's own chats, and {target!r} in `{key}` is not one. "
                    "Use origin, or have it asked for in that chat. Nothing was changed.",
                    f"任务只能发到创建者自己的聊天，而 `{key}` 中的 {target!r} 不是。"
                    "请使用 origin，或在那个聊天中创建任务。未做任何更改。",
                )
    return checked | _within_own_chats(core, chat, arguments)


def _within_own_chats(core: Core, chat: Scope, job: Job) -> dict[str, str]:
    """The destinations that must change, with `origin` in place of each target that may be another's chat.

    A platform's bare name is one of those, since Hermes takes it for the owner's home channel if there is one.
    """
    changes = {}
    for key in DESTINATIONS:
        targets = _listed(job.get(key), ",")
        kept = [target if _is_own_target(core, chat, target) else "origin" for target in targets]
        if kept != targets:
            changes[key] = ",".join(dict.fromkeys(kept))
    return changes


def _other_jobs_read(job: Job) -> list[str]:
    return [name for name in _listed(job.get("context_from")) if name.lower() != _ITSELF]


def _listed(value: Any, separator: str = "\0") -> list[str]:
    values = value if isinstance(value, list | tuple) else [value or ""]
    return [part.strip() for item in values for part in str(item).split(separator) if part.strip()]


def _is_own_target(core: Core, chat: Scope, target: str) -> bool:
    if target in ("origin", "local") or is_own_chat(core, chat, target):
        return True
    without_topic, _, topic = target.rpartition(":")
    return topic.isdecimal() and is_own_chat(core, chat, without_topic)


def _find(jobs: Sequence[Job], reference: str) -> Job:
    named = [job for job in jobs if job["id"] == reference]
    named = named or [job for job in jobs if str(job.get("name") or "").lower() == reference.lower()]
    if len(named) > 1:
        ids = ", ".join(job["id"] for job in named)
        raise MemoryOSError(
            "ambiguous",
            f"Several jobs are named {reference!r}; nothing was changed. Use an id: {ids}.",
            f"有多个任务名为 {reference!r}，未做任何更改。请使用 ID：{ids}。",
        )
    if not named:
        raise _not_found(reference)
    return named[0]


def _not_found(reference: str) -> MemoryOSError:
    return MemoryOSError(
        "not_found",
        f"This chat has no job {reference!r}; nothing was changed. List its jobs.",
        f"这个聊天没有任务 {reference!r}，未做任何更改。请先列出它的任务。",
    )
