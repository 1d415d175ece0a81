import pytest

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.skills import conditions
from hermes_memory_os.skills.shelf import comparable
from tests.rig.skills import fill, write_skill


@pytest.mark.parametrize(
    "message", ["帮我报销", "幫我報銷", "EXPENSE   claims", "ｅｘｐｅｎｓｅ claim", "开个PR吧", "pr"]
)
def test_a_trigger_makes_a_skill_mandatory_in_any_spelling(skill, choose, message):
    skill("forms", load_policy="mandatory_if_triggered", triggers=["报销", "expense claim", "PR"])
    assert choose(message) == ["forms!"]
    assert choose("improve the weather") == []


def test_a_trigger_alone_ranks_a_skill_first_and_does_not_bind(skill, choose):
    skill("tables", "Tabulate invoices and receipts")
    skill("ledger", "Book-keeping", top={"triggers": "vat, invoice"})
    assert choose("tabulate this invoice") == ["ledger", "tables"]


def test_a_negative_trigger_rejects_even_a_skill_that_is_always_loaded(skill, choose):
    skill("style", load_policy="always", negative_triggers=["just chatting"])
    assert choose("hi") == ["style!"]
    assert choose("just chatting about style") == []


def test_keys_count_at_every_depth(skill, choose):
    skill(
        "deep",
        top={"triggers": ["one"], "load_policy": "Mandatory-If-Triggered"},
        hermes={"triggered_by": ["two"]},
        triggers=["three"],
        load_policy="optional",
    )
    assert [choose(word) for word in ("one", "two", "three", "four")] == [["deep!"]] * 3 + [[]]


@pytest.mark.parametrize(
    ("condition", "true", "false"),
    [
        ("user_requested_deep_work == true", "做一次深度研究", "a deep hole"),
        ("User_Said_Do_Not_Stop==TRUE", "Don’t stop until it works", "stop the timer"),
        ("deep_work_required == true", "不要停", "休息一下"),
        ("task_requires_code_modification == true", "修一下这个bug", "fix my bike"),
        ("task_requires_verification == true", "please verify it", "a testament"),
        ("hermes_agent_task == true", "configure Hermes", "configure git"),
        ("autonomy_level == fully_autonomous_until_done", "do it without asking", "ask first"),
        ("duration_hours >= 2", "连续跑两个小时", "work for 1.5 hours"),
        ("duration_hours >= 2", "take 3h on it", "take an hour, 12 hats"),
        ("duration_hours >= 1", "跑一个半小时", "跑半个小时"),
        ("duration_hours >= 1", "take ten hours", "take half an hour"),
        ("duration_hours >= 15", "连续二十四小时", "连续十四个小时"),
    ],
)
def test_each_condition_in_required_when(skill, choose, condition, true, false):
    skill("marathon", "Pacing", required_when=["no_such_condition == true", condition])
    assert (choose(true), choose(false)) == (["marathon!"], [])


def test_a_long_task_brings_up_the_skills_for_one(skill, choose):
    skill("pacing", task_types=["long_horizon"])
    assert (choose("keep at it overnight"), choose("keep at it")) == (["pacing"], [])
    assert conditions.is_long_task(comparable("花３小时"))


def test_dependencies_follow_their_skill_without_binding_and_may_form_a_circle(skill, choose):
    skill("release", load_policy="mandatory_if_triggered", triggers=["ship it"], dependencies=["notes", "absent"])
    skill("notes", dependencies=["tags"])
    skill("tags", dependencies=["release"])
    assert choose("ship it") == ["release!", "notes", "tags"]


def test_of_two_that_conflict_the_better_stays_and_priority_decides(skill, choose):
    skill("pip", "Install python packages", conflicts=["conda"])
    skill("conda", "Install python packages", priority=1)
    skill("retired", "Install python packages", priority=-20)
    assert choose("install python packages") == ["conda"]
    assert choose("pip install python packages") == ["pip"]


def test_examples_draw_a_skill_in_or_keep_it_out(skill, choose):
    skill("calendar", "Book meetings", examples_positive=["am I free on Friday?"], examples_negative=["book a hotel"])
    assert choose("free on Friday?") == choose("book a meeting") == ["calendar"]
    assert choose("please book the hotel") == []


def test_hermes_conditions_hold(skill, choose, configure):
    for name in ("on", "off", "off-in-chat"):
        skill(name, "Juggling")
    skill("elsewhere", "Juggling", top={"platforms": ["plan9"]})
    skill("worker", "Juggling", top={"environments": ["kanban"]})
    skill("archived", "Juggling", folder=".archive/archived")
    skill("sample", "Juggling", folder="on/templates/sample")
    configure(skills={"disabled": "off", "platform_disabled": {"telegram": ["off-in-chat"]}})
    assert sorted(choose("juggling")) == ["off-in-chat", "on"]
    assert choose("juggling", Scope.direct("telegram", "1")) == ["on"]


def test_external_folders_count_and_a_local_skill_hides_one_of_its_name(skill, choose, configure, tmp_path, plain_home):
    write_skill(tmp_path / "team", "brew", "Make coffee")
    write_skill(tmp_path / "team", "steep", "Make tea")
    (tmp_path / "team" / "skills" / "loop").symlink_to(tmp_path / "team" / "skills")
    configure(skills={"external_dirs": [str(tmp_path / "team" / "skills"), "missing", "~no-such-user/skills"]})
    assert (choose("coffee"), choose("tea")) == (["brew"], ["steep"])
    skill("brew", "Make beer")
    assert (choose("coffee"), choose("beer")) == ([], ["brew"])


def test_new_changed_and_removed_skills_are_noticed_at_once(skill, choose, plain_home):
    assert choose("origami") == []
    fill(plain_home, 30)
    assert choose("kiln survey", limit=1) == ["kiln-survey"]
    path = skill("paper", "Fold origami")
    assert choose("origami") == ["paper"]
    skill("paper", "Fold napkins")
    assert (choose("origami"), choose("napkins")) == ([], ["paper"])
    path.unlink()
    assert choose("napkins") == []


def test_chinese_finds_a_chinese_description_and_by_everyday_words_an_english_one(skill, choose):
    skill("tables", "Tabulate invoices")
    skill("minutes", "整理会议纪要")
    assert (choose("看看发票"), choose("寫會議紀要")) == (["tables"], ["minutes"])


def test_the_public_interface_keeps_to_its_limit_and_refuses_a_bad_one(plain_home):
    fill(plain_home, 30)
    with MemoryOS.open(plain_home) as system:
        chosen = system.skills.select("the kiln budget", Scope.owner(), limit=3)
        assert (chosen[0].name, len(chosen)) == ("kiln-budget", 3)
        assert system.skills.select("", Scope.owner()) == system.skills.select("\x00\ud800", Scope.owner()) == []
        with pytest.raises(MemoryOSError, match="limit"):
            system.skills.select("kiln", Scope.owner(), limit=0)
