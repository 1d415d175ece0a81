"""One person under two ids, and a room that gets a new one."""

from hermes_memory_os import Scope
from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo, namespace_of
from hermes_memory_os.base.language import Language
from hermes_memory_os.people import health, links, mode, news, roles

PHONE, LID = Scope.direct("whatsapp", "15550001@s.whatsapp.net"), Scope.direct("whatsapp", "8800@lid")
NUMBERS = {"15550001", "8800"}


def write(core, scope, other_ids):
    links.join_ids(core, scope, links.ids_apart(core, scope, other_ids))
    mode.register(core, scope, "")
    return namespace_of(core, scope)


def texts(system, scope):
    return sorted(fact.text for fact in system.memory(scope).search("kite"))


def test_the_owners_other_id_is_the_owners_and_leaves_with_the_first(core):
    for account in (PHONE.account, "telegram:1"):
        links.link(core, account, "owner")
    assert (write(core, LID, NUMBERS), is_solo(core), news.about_newcomer(core, Language.EN)) == ("owner", True, "")
    links.unlink(core, PHONE.account)
    assert write(core, LID, NUMBERS) == write(core, PHONE, NUMBERS) != "owner"
    assert roster.current(core.home).accounts_of("owner") == ["telegram:1"]


def test_a_role_that_names_one_id_holds_for_the_other(core, configure):
    configure(default_role="member", role_of={"whatsapp:+15550001": "restricted"})
    assert write(core, Scope.direct("whatsapp", "15550002@s.whatsapp.net"), {"15550002"}) != write(core, LID, NUMBERS)
    assert roles.roles_of(core, LID.account) == ["restricted"]


def test_two_memories_that_the_ids_already_have_become_one(system):
    for scope, text in ((PHONE, "My kite is red"), (LID, "The kite is in the loft")):
        mode.register(system._core, scope, "")
        system.memory(scope).create("core://notes", text, title="kite")
    write(system._core, LID, NUMBERS)
    assert texts(system, PHONE) == texts(system, LID) == ["My kite is red", "The kite is in the loft"]


def test_a_newcomer_with_two_ids_is_announced_and_welcomed(core):
    newcomer = Scope.direct("signal", "+15550002")
    write(core, newcomer, {"a-b-c"})
    assert news.newcomer(core) == newcomer.account
    assert "people link" in news.take_welcome(core, newcomer, Language.EN)


def test_a_room_that_moves_keeps_what_it_has_under_either_id(system):
    core, (old, new) = system._core, (Scope.room("telegram", chat) for chat in ("-5", "-1005"))
    for scope, text in ((old, "Our kite is red"), (new, "The kite is in the loft")):
        system.memory(scope).create("core://notes", text, title="kite")
        links.set_trust(core, f"telegram:{scope.chat}", trusted=True)
    links.move_room(core, "telegram:-5", "telegram:-1005")
    assert texts(system, new) == ["Our kite is red", "The kite is in the loft"]
    assert (links.rooms_on(core, "telegram"), roster.current(core.home).trusted) == (
        ["-1005"],
        ("room:telegram:-1005",),
    )


def test_doctor_names_a_linked_id_that_anyone_can_take(core):
    links.link(core, "telegram:1", "owner")
    assert health.check_people(core, Language.EN).state == "verified"
    links.link(core, "irc:lin", "owner")
    assert "Whoever writes as irc:lin" in health.check_people(core, Language.EN).detail
