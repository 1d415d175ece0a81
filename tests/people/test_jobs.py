from dataclasses import replace

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.accounts.access import namespace_of
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.people import jobs, links, mode, roles

LIN, ZHOU, MEI = (replace(Scope.direct("telegram", user), chat=user) for user in "123")
IN_ROOM = Scope.room("telegram", "-5", speaker="2")


def job(name, scope, **fields):
    return {"id": name, "name": "daily", "origin": jobs.origin_for(scope, None), "deliver": "origin", **fields}


JOBS = [
    *(job(name, scope) for name, scope in (("cli", Scope.owner()), ("lin", LIN), ("zhou", ZHOU), ("room", IN_ROOM))),
    {"id": "older", "origin": {"platform": "telegram", "chat_id": "2"}},
    {"id": "odd", "origin": "telegram"},
]


@pytest.fixture(autouse=True)
def _team(core, configure):
    configure(mode="team", default_role="member", role_of={"telegram:2": "restricted"})
    links.link(core, LIN.account, "owner")


@pytest.fixture
def call(core):
    def checked(scope, **arguments):
        try:
            return jobs.checked_call(core, scope, arguments, JOBS)
        except MemoryOSError as error:
            return error.code

    return checked


def test_each_chat_has_its_own_jobs_and_a_sole_user_has_all(core, configure):
    def ids(scope):
        return [job["id"] for job in jobs.own_jobs(core, scope, JOBS)]

    assert [ids(scope) for scope in (LIN, ZHOU, MEI, IN_ROOM)] == [["cli", "lin"], ["zhou", "older"], [], ["room"]]
    configure()
    assert len(ids(LIN)) == len(JOBS)


def test_a_name_means_the_callers_own_job_and_anothers_id_means_none(call):
    assert call(ZHOU, action="remove", job_id="DAILY")["job_id"] == "zhou"
    assert call(LIN, action="remove", job_id="daily") == "ambiguous"
    assert call(ZHOU, action="run", job_id="lin") == call(ZHOU, action="create", context_from=["lin"]) == "not_found"


def test_a_rooms_job_is_changed_only_by_its_creator_or_the_owner(call):
    outcomes = [call(replace(IN_ROOM, speaker=who), action="update", job_id="room") for who in "123"]
    assert [outcome == "forbidden" for outcome in outcomes] == [False, False, True]


def test_a_job_delivers_to_the_creators_chats_on_any_platform_and_no_others(core, call):
    mode.register(core, replace(Scope.direct("discord", "9"), chat="900"), "Zhou")
    links.link(core, "discord:9", ZHOU.account)
    for target in ("origin", "local", "telegram", "telegram:2", "telegram:2:17", "discord:900", "origin,discord:900"):
        assert call(ZHOU, action="create", deliver=target) != "forbidden"
    for target in ("all", "discord", "telegram:3", "telegram:-5", "origin, telegram:22", ["origin", "telegram:1"]):
        assert call(ZHOU, action="create", deliver=target) == "forbidden"
    assert call(IN_ROOM, action="create", deliver="telegram:2") == "forbidden"
    assert call(replace(IN_ROOM, speaker="1"), action="create", deliver="telegram:-6") == "forbidden"
    for owner in (Scope.owner(), LIN):
        assert call(owner, action="create", deliver="telegram:-5")["deliver"] == "telegram:-5"


def test_a_job_from_before_the_plugin_is_held_to_the_same_rules_when_it_runs(core):
    assert jobs.for_running(core, job("a", ZHOU, context_from=["lin", "zhou"]), JOBS)["context_from"] == ["zhou"]
    assert jobs.for_running(core, job("a", MEI, script="a.sh"), JOBS)["script"] == "a.sh"
    with pytest.raises(MemoryOSError, match="does not have `terminal`"):
        jobs.for_running(core, job("a", ZHOU, script="a.sh"), JOBS)
    delivered = [
        jobs.for_delivery(core, job("a", who, deliver="telegram:3"), still_private=False) for who in (ZHOU, MEI)
    ]
    assert [job["deliver"] for job in delivered] == ["origin", "telegram:3"]


def test_a_job_that_may_not_run_says_why_and_how_to_link_in_both_languages(core, configure):
    configure(mode="team", default_role="restricted")
    with pytest.raises(MemoryOSError) as refusal:
        jobs.for_running(core, job("a", Scope.direct("discord", "9"), script="a.sh"), JOBS)
    why = refusal.value.words
    assert "does not have `terminal`" in why.en and "people link" in why.en
    assert "需要 `terminal`" in why.zh and "people link" in why.zh and "does not have" not in why.zh


@pytest.mark.parametrize("monitor", ["monitor_script", "monitor_url"])
def test_a_monitor_is_checked_like_a_script_at_each_run(core, monitor):
    assert jobs.for_running(core, job("a", MEI, **{monitor: "a"}), JOBS)[monitor] == "a"
    with pytest.raises(MemoryOSError, match="does not have `terminal`"):
        jobs.for_running(core, job("a", ZHOU, **{monitor: "a"}), JOBS)


def test_news_of_a_failure_goes_only_where_a_result_may(core, call):
    assert call(ZHOU, action="create", failure_deliver="telegram:2")["failure_deliver"] == "telegram:2"
    for target in ("telegram:3", "all", "bot-chat", "bot-chat:work"):
        assert call(ZHOU, action="create", failure_deliver=target) == "forbidden"
        assert call(ZHOU, action="update", job_id="zhou", failure_deliver=target) == "forbidden"
        stored = job("a", ZHOU, failure_deliver=target)
        assert jobs.for_delivery(core, stored, still_private=False)["failure_deliver"] == "origin"
    assert "failure_deliver" not in jobs.for_delivery(core, job("a", ZHOU), still_private=False)


def test_a_platforms_bare_name_means_the_creators_chat_and_not_the_home_channel(core, call):
    assert call(ZHOU, action="create", deliver="telegram")["deliver"] == "origin"
    assert jobs.for_delivery(core, job("a", ZHOU, deliver="telegram"), still_private=False)["deliver"] == "origin"
    assert jobs.for_delivery(core, job("a", LIN, deliver="telegram"), still_private=False)["deliver"] == "telegram"


def test_a_job_may_read_its_own_last_output(core, call):
    assert call(ZHOU, action="create", context_from=["self"])["context_from"] == ["self"]
    assert jobs.for_running(core, job("a", ZHOU, context_from=["lin", "self"]), JOBS)["context_from"] == ["self"]


@pytest.mark.parametrize(
    ("creator", "chats", "memory"),
    [
        (Scope.owner(), [], "owner"),
        (Scope.owner(), ["telegram:1", "email:Lin@example.org"], "owner"),
        (Scope.owner(), ["telegram:-5"], "room:telegram:-5"),
        (LIN, ["discord:900"], "room:discord:900"),
        (LIN, ["telegram:2"], "room:telegram:2"),
        (LIN, ["ntfy:alerts"], "room:ntfy:alerts"),
        (LIN, ["telegram:1", "telegram:-5"], "room:cron:a"),
        (ZHOU, ["telegram:2"], "user:telegram:2"),
        (IN_ROOM, ["telegram:-5"], "room:telegram:-5"),
    ],
)
def test_a_job_recalls_what_its_readers_may_and_keeps_its_creators_rights(core, creator, chats, memory):
    for account in ("email:lin@example.org", "ntfy:alerts"):
        links.link(core, account, "owner")
    scope = jobs.scope_of_job(core, job("a", creator), chats)
    assert (namespace_of(core, scope), scope.job) == (memory, "a")
    assert roles.has_a_shell(core, scope) == roles.has_a_shell(core, creator)


def test_a_sole_users_job_from_before_the_plugin_keeps_its_script_in_a_group(core, configure):
    older = {"id": "a", "origin": {"platform": "discord", "chat_id": "900"}, "script": "a.sh"}
    configure()
    assert jobs.for_running(core, older, [older])["script"] == "a.sh"
    configure(mode="team")
    with pytest.raises(MemoryOSError, match="does not have `terminal`"):
        jobs.for_running(core, older, [older])
