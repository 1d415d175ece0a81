import json
import shutil
from dataclasses import replace

import pytest

from hermes_memory_os import MemoryOS, Scope, dispatch
from hermes_memory_os.accounts.access import has_owners_files, namespace_of, stand_in
from hermes_memory_os.accounts.settings import PeopleSettings
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import NOBODY
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.people import files, health, links, roles
from hermes_memory_os.people.chats import scope_of_chat
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.transfer import exporting, markdown_export

LIN, ZHOU = Scope.direct("telegram", "1"), Scope.direct("telegram", "2")
WEBHOOK = Scope(audience="nobody", platform="webhook")


@pytest.fixture(autouse=True)
def _lin_is_the_owner_and_others_are_members(core, configure):
    configure(default_role="member")
    links.link(core, LIN.account, "owner")


@pytest.fixture
def refused(core):
    def check(scope, tool, **arguments):
        call = ToolCall(tool, arguments)
        return bool(roles.check(core, scope, call) or files.check(core, scope, call))

    return check


@pytest.mark.parametrize(
    ("chat", "namespace"),
    [
        (("telegram", "dm", "2", "2"), "user:telegram:2"),
        (("discord", "dm", "900", "1"), "user:discord:1"),
        (("discord", "thread", "901", "1"), "room:discord:901"),
        (("matrix", "a-new-kind", "!a:b", "@lin:b"), "room:matrix:!a:b"),
        (("slack", "dm", "D01", "U1"), "user:slack:U1"),
        (("slack", "dm", "G01", "U1"), "room:slack:G01"),
        (("ntfy", "dm", "alerts", "alerts"), "room:ntfy:alerts"),
        (("telegram", "workspace-2", "-5", "2"), "user:telegram:2"),
        (("telegram", "workspace-2", "-5", ""), "user:telegram:2"),
        (("telegram", "workspace-1", "-5", "2"), "room:telegram:-5"),
        (("telegram", "thread", "1", "system:handoff"), "owner"),
        (("telegram", "group", "-5", ""), "room:telegram:-5"),
        (("discord", "dm", "900", ""), ""),
    ],
)
def test_only_a_chat_that_one_person_reads_has_their_memory(core, chat, namespace):
    assert namespace_of(core, scope_of_chat(core.home, *chat)) == namespace


def test_the_owners_own_room_is_theirs_only_when_they_speak(core, configure):
    configure(own_rooms=["telegram:-5"], mode="team")
    found = [namespace_of(core, Scope.room("telegram", "-5", speaker=who)) for who in ("1", "2", "")]
    assert found == ["owner", "room:telegram:-5", "room:telegram:-5"]


def test_surfaces_without_a_user_are_the_owner_in_solo_mode_and_otherwise_as_mapped(core, configure):
    assert stand_in(core, "api_server") == stand_in(core, "kanban") == Scope.owner()
    assert [has_owners_files(core, scope) for scope in (WEBHOOK, NOBODY)] == [True, False]
    configure(mode="Team", kanban="telegram:2")
    assert (stand_in(core, "api_server").audience, stand_in(core, "kanban")) == ("nobody", ZHOU)
    assert not has_owners_files(core, WEBHOOK)


def test_a_role_limits_tools_and_what_amounts_to_them_and_follows_the_speaker(configure, refused):
    shells = [
        ("terminal", {}),
        ("process", {"action": "list"}),
        ("kanban_create", {}),
        ("browser_exec", {}),
        ("message_agent", {}),
        *(("cronjob", {name: "a.sh"}) for name in ("script", "monitor", "monitor_script", "monitor_url")),
        ("delegate_task", {"tasks": [{"goal": "a", "acp_command": "b"}]}),
    ]
    assert not any(refused(ZHOU, tool, **arguments) for tool, arguments in shells)
    configure(roles={"no_shell": {"deny": ["terminal", "browser_*"]}}, role_of={"telegram:2": "no_shell"})
    for scope in (ZHOU, Scope.room("telegram", "-5", speaker="2"), replace(ZHOU, run="cron", job="a")):
        assert all(refused(scope, tool, **arguments) for tool, arguments in [*shells, ("browser_click", {})])
        assert not refused(scope, "cronjob", prompt="a")
    configure()
    assert [refused(ZHOU, tool) for tool in ("terminal", "added_later", "memory_graph_read")] == [True, True, False]
    assert not refused(Scope.room("telegram", "-5", speaker="1"), "terminal")


def test_linking_another_account_sheds_no_restriction(core, configure, refused):
    configure(default_role="member", role_of={"telegram:2": "restricted"})
    assert not refused(Scope.direct("discord", "9"), "terminal")
    links.link(core, ZHOU.account, "discord:9")
    assert refused(Scope.direct("discord", "9"), "terminal")


def test_a_role_without_a_terminal_gains_no_shell_with_the_browsers(core, configure, refused):
    configure(mode="team", default_role="helper", roles={"helper": {"deny": ["terminal", "execute_code"]}})
    assert [refused(ZHOU, tool) for tool in ("browser_exec", "browser_click")] == [True, False]
    assert health.check_roles(core, Language.EN).state == "verified"


@pytest.mark.parametrize(
    "tool", ["browser_vault", "browser_cdp", "computer_use", "manage_connections", "connectors__gmail__send"]
)
def test_a_tool_that_reaches_the_owners_accounts_is_theirs_unless_a_role_spells_it_out(configure, refused, tool):
    assert [refused(who, tool) for who in (LIN, ZHOU)] == [False, True]
    configure(default_role="helper", roles={"helper": {"allow": ["*", f"{tool[:-1]}*"]}})
    assert refused(ZHOU, tool)
    configure(default_role="helper", roles={"helper": {"allow": [tool]}})
    assert not refused(ZHOU, tool)


def test_a_browser_that_has_the_owners_logins_is_the_owners(core, refused):
    assert not refused(ZHOU, "browser_snapshot")
    (core.home / "config.yaml").write_text(
        "{browser: {use_real_profile: true}, memory_os: {people: {default_role: member}}}"
    )
    assert [refused(who, "browser_snapshot") for who in (LIN, ZHOU)] == [False, True]


@pytest.mark.parametrize("argument", [{"base_url": "http://a"}, {"profile": "work"}, {"added_later": False}])
def test_a_member_gives_a_job_only_the_listed_arguments(refused, argument):
    assert [refused(who, "cronjob_manage", action="create", **argument) for who in (LIN, ZHOU)] == [False, True]
    assert not refused(ZHOU, "cronjob_manage", action="create", continuity=True, **dict.fromkeys(argument, ""))


def test_generated_media_open_by_name_temporary_files_with_a_shell_and_spilled_results_never(core, configure, refused):
    names = ("generated/images/a_1f.png", "scratch/chart.png", "spillover/call_1.txt")
    paths = [core.home / "cache" / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.touch()
    assert [refused(ZHOU, "read_file", path=str(path)) for path in paths] == [False, False, True]
    assert [refused(ZHOU, "write_file", path=str(path.with_stem("new"))) for path in paths] == [True, False, True]
    for path in paths:
        assert refused(ZHOU, "search_files", path=str(path.parent))
        assert refused(ZHOU, "read_file", path=str(path.with_stem("missing")))
    configure(default_role="restricted")
    assert [refused(ZHOU, "read_file", path=str(path)) for path in paths] == [False, True, True]


def test_only_the_owner_changes_skills(refused):
    assert [refused(replace(who, run="review"), "skill_manage") for who in (LIN, ZHOU, NOBODY)] == [False, True, True]


def test_in_a_team_the_owners_review_changes_no_skill_unless_they_allow_it(configure, refused):
    configure(mode="team")
    assert [refused(who, "skill_manage") for who in (LIN, replace(LIN, run="review"))] == [False, True]
    configure(mode="team", reviews_write_skills=True)
    assert not refused(replace(LIN, run="review"), "skill_manage")


def test_nobody_elses_note_goes_to_the_owner_for_approval(core, refused):
    callers = (LIN, ZHOU, Scope.room("telegram", "-5", speaker="1"))
    assert not any(refused(who, "memory") for who in callers)
    (core.home / "config.yaml").write_text("memory: {write_approval: on}")
    assert [refused(who, "memory") for who in callers] == [False, True, True]


def test_a_refusal_says_how_to_link_where_the_owner_has_no_account_yet(core, configure):
    configure()
    call = ToolCall("terminal", {"command": "ls"})
    told = [
        "people link" in dispatch.check_tool_call(core, call, who).message
        for who in (ZHOU, Scope.direct("weixin", "w"))
    ]
    assert told == [False, True]


def test_without_a_shell_only_the_folders_that_the_owner_opened_are_read(core, tmp_path, configure, refused):
    paths = [
        tmp_path / "family" / "a.txt",
        tmp_path / "taxes.txt",
        core.home / "workspace/a",
        core.home / "home/.netrc",
    ]
    paths.append(tmp_path / "family" / "link.txt")
    paths[0].parent.mkdir()
    paths[-1].symlink_to(paths[1])
    configure()
    assert all(refused(ZHOU, "read_file", path=str(path)) for path in paths)
    assert not refused(ZHOU, "read_file", path=str(core.home / "skills/a/SKILL.md"))
    configure(open_folders=[str(tmp_path / "family"), str(core.home)])
    assert [refused(ZHOU, "read_file", path=str(path)) for path in paths] == [False, True, False, True, True]
    assert refused(ZHOU, "read_file", path=str(core.home / "state.db"))
    configure(open_folders=["family"])
    with pytest.raises(MemoryOSError, match="not a full path"):
        core.config.section(PeopleSettings)


def test_speech_and_saved_pages_open_only_for_the_chat_that_asked_for_them(core):
    names = ("audio_cache/tts_20260105_093000.mp3", "cache/web/a.org-0123456789.md", "cache/web/extract-index.json")
    paths = [core.home / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        files.note_made(core, ZHOU, "web_extract", f'{{"saved": "Read {path}."}}')
    assert not files.may_use(core, ZHOU, paths[0], "read")
    files.note_made(core, ZHOU, "text_to_speech", f'{{"file_path": "{paths[0]}"}}')
    assert [files.may_use(core, ZHOU, path, "read") for path in paths] == [True, True, False]
    assert not any(files.may_use(core, Scope.direct("telegram", "3"), path, "read") for path in paths)


def test_a_path_is_found_at_any_depth_and_under_any_key(tmp_path, configure, refused):
    (photo := tmp_path / "passport.png").touch()
    configure()
    tasks = [{"goal": "describe it", "images": [str(photo)]}]
    for arguments in ({"images": ["passport.png"]}, {"tasks": tasks}, {"tasks": json.dumps(tasks)}, {"a": str(photo)}):
        assert [refused(who, "delegate_task", **arguments) for who in (LIN, ZHOU)] == [False, True]
    assert not refused(
        ZHOU, "delegate_task", goal="/no/such/file", context="x" * 5000 + "\0", images=["https://a.org/b"]
    )


def test_an_export_is_closed_whatever_it_is_called_and_wherever_it_goes(core, tmp_path, refused):
    with MemoryOS.open(core.home) as system:
        system.memory(Scope.owner()).create("core://notes", "The kettle is blue", title="kettle")
    (deep := tmp_path / "papers" / "2026" / "old").mkdir(parents=True)
    exporting.export(core, deep / "mine.bin", "owner")
    markdown_export.export(core, deep / "pages", "owner")
    assert refused(ZHOU, "search_files", path=str(tmp_path / "papers"))
    moved = deep.rename(tmp_path / "moved")
    shutil.unpack_archive(moved / "mine.bin", moved / "unpacked", "zip")
    (moved / "kettle.md").write_text("---\nuri: core://notes/kettle\n---\nmy own page")
    closed = [moved / "mine.bin", *(moved / "pages").rglob("*.md"), moved / "unpacked/tables/versions.jsonl"]
    assert [files.may_use(core, ZHOU, path, "read") for path in closed] == [False] * 3
    assert files.may_use(core, ZHOU, moved / "kettle.md", "read")
    assert not refused(ZHOU, "search_files", path=str(tmp_path / "papers"))


def test_our_command_acts_as_the_owner_and_so_runs_in_no_other_chat(refused):
    callers = (LIN, ZHOU, Scope.room("telegram", "-5", speaker="1"))
    for command in (
        "hermes-memory-os search tax",
        "hermes -p a memory-os add rules:// b",
        "py -m hermes_memory_os tree",
    ):
        assert [refused(who, "terminal", command=command) for who in callers] == [False, True, True]
    assert refused(ZHOU, "execute_code", code="run(['hermes', 'memory-os', '--json', 'tree'])")
    assert not refused(ZHOU, "terminal", command="cd src/hermes-memory-os && ls hermes_memory_os/cli")


def test_no_spelling_of_a_path_opens_hermes_data_for_a_member(core, tmp_path, refused):
    home = core.home
    (tmp_path / "shortcut").symlink_to(home / "memory-os")
    (tmp_path / "synced").mkdir()
    (home / "memories").symlink_to(tmp_path / "synced")
    closed = [
        *(
            home / name
            for name in ("state.db", "state.db-wal", ".env", "cron/jobs.json", "sessions/a", "logs/agent.log")
        ),
        *(home / name for name in ("memory-os/memory.db", "skills/../state.db", "profiles/work/state.db")),
        folder_of(home, "user:telegram:3") / "memories" / "MEMORY.md",
        tmp_path / "shortcut" / "memory.db",
        tmp_path / "synced" / "MEMORY.md",
    ]
    for path in map(str, closed):
        calls = [
            *((tool, {"path": path}) for tool in ("read_file", "write_file", "patch", "search_files")),
            ("patch", {"path": "/srv/a", "patch": f"*** Begin Patch\n*** Move File: /srv/a -> {path}\n*** End Patch"}),
            ("vision_analyze", {"image_url": path}),
            ("browser_navigate", {"url": f"file://{path}"}),
        ]
        for tool, arguments in calls:
            assert refused(ZHOU, tool, **arguments), (tool, path)
            assert refused(Scope.room("telegram", "-5", speaker="1"), tool, **arguments), "a room reads the answer"
            assert not refused(LIN, tool, **arguments)
    assert refused(ZHOU, "search_files", path=str(tmp_path)), "it would walk into the home"


def test_a_member_reads_their_own_folder_skills_uploads_and_all_that_is_outside(core, tmp_path, refused):
    own, upload = folder_of(core.home, "user:telegram:2") / "results" / "a.txt", core.home / "cache/documents/a.pdf"
    upload.parent.mkdir(parents=True)
    upload.touch()
    (task := core.home / "kanban/boards/house/workspaces/t_1").mkdir(parents=True)
    assert refused(ZHOU, "read_file", path=str(core.home / "kanban/boards/house/kanban.db"))
    for path in (own, upload, task / "a.txt", core.home / "skills/a/SKILL.md", tmp_path / "project" / "a.py"):
        assert not refused(ZHOU, "read_file", path=str(path))
    assert refused(ZHOU, "search_files", path=str(upload.parent))
    assert refused(ZHOU, "write_file", path=str(core.home / "skills/a/SKILL.md"))
    assert not refused(ZHOU, "write_file", path=str(tmp_path / "project" / "a.py"))


def test_a_missing_file_among_everyones_uploads_or_results_is_refused(core, tmp_path, monkeypatch, refused):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for folder in (core.home / "cache" / "documents", tmp_path / "hermes-results"):
        folder.mkdir(parents=True)
        (folder / "doc_1f_a.txt").touch()
        assert [refused(ZHOU, "read_file", path=str(folder / name)) for name in ("doc_1f_a.txt", "a.txt")] == [
            False,
            True,
        ]


def test_a_skills_name_does_not_lead_a_member_out_of_the_skills(refused):
    for name in ("../memories/MEMORY", "a:../../memories/USER", " ..\\memories\\USER", "writing/letters", "a..b"):
        for tool, arguments in (("skill_view", {"name": name}), ("cronjob", {"skills": ["a", name]})):
            assert refused(ZHOU, tool, **arguments) == ("memories" in name)
            assert not refused(LIN, tool, **arguments)


def test_exports_and_backups_outside_the_home_are_closed_under_their_default_names(core, tmp_path, refused):
    (export := tmp_path / "papers" / "memory-os-20260105-093000").mkdir(parents=True)
    for path in (
        export / "owner" / "a.md",
        export.with_suffix(".zip"),
        tmp_path / "hermes-backup-2026-01-05-093000.zip",
    ):
        assert [files.may_use(core, scope, path, "read") for scope in (LIN, ZHOU)] == [True, False]
    assert refused(ZHOU, "search_files", path=str(export.parent))
    assert not refused(ZHOU, "read_file", path=str(export.parent / "memory-os-notes.md"))
    export.rmdir()
    assert not refused(ZHOU, "search_files", path=str(export.parent))


def test_doctor_says_who_can_read_everything(core, configure):
    configure(mode="team", default_role="restricted", role_of={"telegram:2": "member"})
    assert health.check_roles(core, Language.EN).detail.startswith(
        "telegram:2 can use terminal, execute_code, browser_exec, and so"
    )
    configure(mode="team", default_role="restricted")
    assert health.check_roles(core, Language.EN).state == "verified"


def test_a_mistyped_role_is_named_and_stops_members_but_not_the_owner(core, configure, refused):
    configure(default_role="restrcted")
    with pytest.raises(MemoryOSError, match="did you mean restricted"):
        core.config.section(PeopleSettings)
    with pytest.raises(MemoryOSError):
        refused(ZHOU, "terminal")
    assert not refused(Scope.owner(), "read_file", path="a")


def test_a_role_holds_for_the_names_that_tools_have_after_hermes_0_19(refused, configure):
    member = Scope.direct("telegram", "2")
    configure(default_role="restricted")
    assert not refused(member, "todo_list") and not refused(member, "cronjob_manage")
    configure(default_role="helper", roles={"helper": {"deny": ["terminal", "todo_list"]}})
    assert refused(member, "process_manage") and refused(member, "todo") and not refused(member, "clarify")
