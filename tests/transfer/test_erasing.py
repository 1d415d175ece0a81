"""What was forgotten stays out of a repeated import, and ``people erase`` takes all of one person or room."""

import json
from dataclasses import replace

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.erase import forgetting, scrub
from hermes_memory_os.people import conversations, links
from hermes_memory_os.people.folders import folder_of
from hermes_memory_os.storage import jobs
from hermes_memory_os.upkeep import daily
from hermes_memory_os.web import passes
from tests.rig import stores
from tests.rig.servers import HindsightServer
from tests.rig.stores import LIN, LINS, ROOM, members

OWNER = Scope.owner()
LINES = """\
{"uri": "core://health/visit", "text": "The thyroid scan is on Friday"}
{"text": "Thyroid pills at eight"}
{"text": "The kettle is new"}
{"session": "s1", "text": "my thyroid hurts"}
{"session": "s1", "text": "the kettle whistles"}
"""


def forget(profile, scope, words):
    core = profile.system._core
    forgetting.erase(core, scope, forgetting.plan(core, scope, words))


def everything(profile):
    """Each table and file of the whole store, as text."""
    return {name: data.decode(errors="replace") for name, data in members(profile("backup")["path"]).items()}


def is_stored(profile, word):
    return word.lower() in str(everything(profile)).lower()


def test_a_repeated_import_leaves_out_what_was_forgotten_also_after_a_link(either, tmp_path):
    (source := tmp_path / "facts.jsonl").write_text(LINES)
    for account in (LIN.account, "discord:7"):
        either("import", source, "--person", account)
    links.link(either.system._core, LIN.account, "discord:7")
    assert is_stored(either, "thyroid")
    forget(either, LIN, "thyroid")

    source.write_text(LINES + '{"text": "The teapot is old"}')
    again = either("import", source, "--person", LIN.account)
    assert (again["counts"]["facts"], again["counts"]["turns"]) == ({"new": 1, "known": 1}, {"new": 0, "known": 1})
    assert list(again["left_out"].values()) == [3]
    assert not is_stored(either, "thyroid")

    assert either("import", source)["counts"]["facts"]["new"] == 4
    assert either("import", source, "--person", LIN.account, "--also-forgotten")["counts"]["facts"]["new"] == 2


def test_a_forgotten_note_stays_out_when_it_is_edited_and_so_does_a_forgotten_earlier_version(profile, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "visit.md").write_text("The thyroid scan is on Friday")
    (notes / "doctor.md").write_text("Dr Wu treats the thyroid")
    profile("import", notes)
    profile.tool("update", OWNER, uri="notes/doctor", content="Dr Wu is the family's doctor")
    forget(profile, OWNER, "thyroid")
    (notes / "visit.md").write_text("The thyroid scan is on Monday")
    profile("import", notes)
    assert profile.facts() == {"core://notes/doctor": "Dr Wu is the family's doctor"}


def test_an_import_that_was_only_rehearsed_or_was_undone_comes_in_again(profile, tmp_path):
    (source := tmp_path / "facts.jsonl").write_text(LINES)
    profile("import", source, "--dry-run")
    assert profile("import", source)["counts"]["turns"]["new"] == 2
    profile("undo")
    assert profile("import", source)["counts"]["facts"]["new"] == 3


@pytest.mark.parametrize(
    ("scope", "option", "holder"),
    [(LIN, ("--person", "weixin:lin1"), LINS), (ROOM, ("--room", "telegram:-100"), "room:telegram:-100")],
    ids=["person", "room"],
)
def test_erasing_takes_all_of_one_holder_and_nothing_of_the_others(either, scope, option, holder):
    system, core = either.system, either.system._core
    stores.fill(system, seed=1, steps=16)
    system.memory(scope).create("health", "The thyroid scan is on Friday")
    system.memory(replace(scope, run="cron", job="ab12")).create("cron://ab12", "thyroid pills were ordered")
    queued = f"cron:cd34:{holder}"
    core.database.write(lambda link: jobs.enqueue(link, scrub.SCRUB, queued, {"said": "thyroid"}), queued)
    (folder := folder_of(either.home, holder)).mkdir(exist_ok=True)
    (folder / "result.txt").write_text("thyroid")
    daily.run(core)
    assert system.memory(scope).search("thyroid") and daily.daily_backup(core).exists()

    def is_theirs(row):
        """A stay is kept with its room, and names the person's account."""
        return row["namespace"].endswith(holder) or f"user:{row.get('account')}" == holder

    def lines(*, theirs):
        tables = (text for name, text in everything(either).items() if name.startswith("tables/"))
        rows = (json.loads(line) for text in tables for line in text.split("\n") if line)
        return [row for row in rows if is_theirs(row) == theirs]

    def others_files():
        return {
            name: text
            for name, text in everything(either).items()
            if name.startswith("files/") and folder.name not in name
        }

    before = lines(theirs=False), others_files()
    assert either("people", "erase", *option, code=1)["code"] == "not_confirmed"
    assert lines(theirs=True) and is_stored(either, "thyroid") and all(before)

    report = either("people", "erase", *option, "--yes")
    assert "Hermes' own conversations" in report["left"][-1]
    assert not folder.exists() and not daily.daily_backup(core).exists()
    assert not any(b"thyroid" in path.read_bytes() for path in either.data.glob("memory.db*"))
    assert (lines(theirs=True), is_stored(either, "thyroid")) == ([], False)
    assert (lines(theirs=False), others_files()) == before
    assert holder not in (either.data / "people.json").read_text()
    assert system.memory(scope).search("thyroid") == []
    assert either("people", "erase", *option, "--yes", code=1)["code"] == "not_found"


def test_an_erased_persons_conversations_and_console_open_to_nobody(either):
    core, sessions = either.system._core, [conversations.Session("mixed"), conversations.Session("own")]
    links.link(core, "discord:7", LIN.account)
    for scope, session in ((LIN, "mixed"), (ROOM, "mixed"), (LIN, "own")):
        conversations.record(core, scope, session)
    token = passes.issue(either.home, "session", LIN)
    assert conversations.visible(core, LIN, sessions) == {"own"} and passes.holder(either.home, "session", token)

    report = either("people", "erase", "--person", LIN.account, "--yes")
    assert (report["accounts"], report["sessions"]) == (["discord:7", LIN.account], ["mixed", "own"])
    assert [conversations.visible(core, scope, sessions) for scope in (LIN, ROOM, OWNER)] == [set()] * 3
    assert passes.holder(either.home, "session", token) is None
    assert either("people")["mode"] == "team"


@pytest.mark.parametrize("status", [200, 503])
def test_erasing_deletes_the_bank_in_hindsight_or_says_that_it_has_not(profile, tmp_path, status):
    (source := tmp_path / "facts.jsonl").write_text(LINES)
    with HindsightServer() as server:
        profile.configure(memory_os={"hindsight": {"url": server.url}})
        profile("import", source, "--person", LIN.account)
        profile("reindex", "--hindsight")
        assert "my thyroid hurts" in server.texts
        server.status = status
        left = profile("people", "erase", "--person", LIN.account, "--yes")["left"]
        assert ("Hindsight" in left[0]) == bool(server.texts) == (status != 200)
        server.status = 200
        profile("jobs", "--run")
        assert server.texts == []


@pytest.mark.parametrize(
    ("account", "code"),
    [("telegram:1", "is_owner"), ("telegram:2", "not_found"), ("", "bad_account"), ("telegram:-100", "bad_account")],
)
def test_the_owner_a_stranger_and_a_slip_are_refused(profile, account, code):
    links.link(profile.system._core, "telegram:1", "owner")
    profile.system.memory(OWNER).create("", "The kettle is new")
    assert profile("people", "erase", "--person", account, "--yes", code=1)["code"] == code
    assert len(profile.facts()) == 1
