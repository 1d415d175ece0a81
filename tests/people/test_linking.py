import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from hermes_memory_os import Scope, Turn
from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import data_folder
from hermes_memory_os.people import codes, links, mode, news
from hermes_memory_os.people.folders import make_folder, notes_folder
from hermes_memory_os.storage.schema import now

PHONE, LAPTOP, OTHER = Scope.direct("telegram", "1"), Scope.direct("discord", "7"), Scope.direct("weixin", "1")
ROOM = Scope.room("telegram", "-5", speaker="1")


def code_for(mem, scope):
    return re.search(r"/mem link (\w+)", mem(scope, "link"))[1]


def facts(system, scope):
    return sorted(fact.text for fact in system.memory(scope).search("kettle"))


def test_linking_joins_facts_turns_notes_and_files_without_loss(system, home, mem):
    for scope, who in ((PHONE, "phone"), (LAPTOP, "laptop"), (OTHER, "other")):
        namespace = f"user:{scope.account}"
        system.memory(scope).create("core://home", f"kettle of {who}", title="same")
        system.memory(scope).record([Turn(id="t", session=who, speaker="Lin", text=f"teapot of {who}")])
        (make_folder(home, namespace, "memories") / "MEMORY.md").write_text(f"both\n§\nnote of {who}")
        (make_folder(home, namespace, "results") / "one.txt").write_text(who)

    assert "Linked" in mem(LAPTOP, f"link {code_for(mem, PHONE).lower()}")
    for scope in (PHONE, LAPTOP):
        assert facts(system, scope) == ["kettle of laptop", "kettle of phone"]
        assert len(system.memory(scope).search_evidence("teapot")) == 2
    notes = notes_folder(home, "user:telegram:1")
    assert (notes / "MEMORY.md").read_text() == "both\n§\nnote of phone\n§\nnote of laptop"
    assert sorted(path.read_text() for path in (notes.parent / "results").iterdir()) == ["laptop", "phone"]
    assert facts(system, OTHER) == ["kettle of other"], "the same digits on another platform are someone else"
    assert "discord:7" in mem(PHONE, "whoami")
    assert "discord:7" not in mem(ROOM, "whoami")


def test_the_owner_stays_the_owner_whichever_side_asks_for_the_code(system, home, mem):
    (home / "memories").mkdir()
    (home / "memories" / "USER.md").write_text("at the desk")
    (make_folder(home, "user:telegram:1", "memories") / "USER.md").write_text("on the phone")
    mem(Scope.owner(), f"link {code_for(mem, PHONE)}")
    mem(LAPTOP, f"link {code_for(mem, Scope.owner())}")
    assert [system._core.access(scope).namespace for scope in (PHONE, LAPTOP)] == ["owner", "owner"]
    assert (home / "memories" / "USER.md").read_text() == "at the desk\n§\non the phone"
    assert system._core.access(ROOM).namespace == "room:telegram:-5"


def test_a_code_works_once_even_when_two_send_it_at_the_same_moment(mem):
    code = code_for(mem, PHONE)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda scope: mem(scope, f"link {code}"), (LAPTOP, OTHER)))
    assert sorted(reply[:6] for reply in replies) == ["Linked", "bad_co"]


def test_a_code_ends_with_time_with_a_newer_one_and_when_a_room_has_seen_it(mem, monkeypatch):
    older, seen = code_for(mem, PHONE), code_for(mem, PHONE)
    assert mem(ROOM, "link") == mem(ROOM, f"link {seen}") == mem(ROOM, "unlink") == "direct_chat_only"
    assert mem(LAPTOP, f"link {older}") == mem(LAPTOP, f"link {seen}") == "bad_code"
    late = code_for(mem, PHONE)
    monkeypatch.setattr(codes, "now", lambda: now() + timedelta(minutes=codes.MINUTES, seconds=1))
    assert mem(LAPTOP, f"link {late}") == "bad_code"
    assert "已关联" in mem(LAPTOP, f"link {code_for(mem, PHONE)}", Language.ZH)


def test_after_five_wrong_guesses_even_the_right_code_must_wait(mem):
    code = code_for(mem, PHONE)
    assert [mem(OTHER, f"link WRONG{guess}") for guess in range(5)] == ["bad_code"] * 5
    assert mem(OTHER, f"link {code}") == mem(OTHER, "link") == "too_many_attempts"
    assert "Linked" in mem(LAPTOP, f"link {code}")


def test_an_account_that_leaves_takes_nothing_even_if_the_memory_bore_its_name(system, home, mem):
    system.memory(PHONE).create("core://home", "kettle")
    (make_folder(home, "user:telegram:1", "memories") / "MEMORY.md").write_text("note")
    mem(LAPTOP, f"link {code_for(mem, PHONE)}")
    assert mem(OTHER, "unlink telegram:1") == mem(OTHER, "unlink") == "not_linked"
    assert "Unlinked" in mem(LAPTOP, "unlink telegram:1")
    assert (facts(system, PHONE), facts(system, LAPTOP)) == ([], ["kettle"])
    assert [(notes_folder(home, f"user:{who.account}") / "MEMORY.md").exists() for who in (PHONE, LAPTOP)] == [0, 1]


def test_only_the_owner_trusts_a_room_and_only_that_room_reads_shared_facts(system, mem):
    system.memory(Scope.owner()).create("core://home", "kettle", shared=True)
    assert mem(ROOM, "trust") == "forbidden"
    assert facts(system, ROOM) == []
    mem(PHONE, f"link {code_for(mem, Scope.owner())}")
    mem(ROOM, "trust")
    assert (facts(system, ROOM), facts(system, Scope.room("telegram", "-6", speaker="1"))) == (["kettle"], [])
    mem(Scope.owner(), "untrust telegram:-5")
    assert facts(system, ROOM) == []


def test_another_persons_message_ends_solo_mode_and_linking_them_brings_it_back(system, mem):
    core = system._core
    assert is_solo(core)
    mode.hear(core, PHONE)
    mode.register(core, PHONE, "Lin")  # as a command does, before the first turn
    assert "people link" in news.take_welcome(core, PHONE, Language.EN)
    assert news.take_welcome(core, PHONE, Language.EN) == ""
    assert not is_solo(core)
    assert "telegram:1" in news.about_newcomer(core, Language.EN)
    mem(PHONE, f"link {code_for(mem, Scope.owner())}")
    assert (is_solo(core), news.about_newcomer(core, Language.EN)) == (True, "")


def test_a_damaged_copy_of_the_roster_makes_nobody_the_owner_until_it_is_written_again(system, home, mem):
    core = system._core
    mem(PHONE, f"link {code_for(mem, Scope.owner())}")
    (home / "memory-os" / roster.COPY).write_text("{")
    assert (core.access(PHONE).namespace, is_solo(core)) == ("user:telegram:1", False)
    roster.refresh(core)
    assert (core.access(PHONE).namespace, is_solo(core)) == ("owner", True)


def test_the_gateway_can_read_a_roster_that_root_wrote(core):
    links.link(core, PHONE.account, "owner")
    folder = data_folder(core.home)
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / roster.COPY)] == [0o700, 0o644]
