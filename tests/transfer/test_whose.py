"""What comes in reaches the person that it is meant for, and gives nobody else a way to their memory."""

import json
import shutil

import pytest

from hermes_memory_os import Scope, Turn
from hermes_memory_os.accounts import roster
from hermes_memory_os.people import links
from hermes_memory_os.people.folders import make_folder, notes_folder
from tests.rig.stores import LIN, LINS

OWNER, MEI = Scope.owner(), Scope.direct("telegram", "2")
LINS_OTHER = Scope.direct("weixin", "lin")


def found(profile, scope):
    return sorted(fact.text for fact in profile.system.memory(scope).search("kettle"))


@pytest.fixture
def source(new_profile):
    (source := new_profile()).system.memory(LIN).create("", "Lin's kettle")
    links.link(source.system._core, LINS_OTHER.account, LIN.account)
    (make_folder(source.home, LINS, "memories") / "MEMORY.md").write_text("Lin's note")
    return source


@pytest.fixture
def lins(source, tmp_path):
    return source("export", tmp_path / "lin.zip", "--person", LIN.account)["path"]


@pytest.mark.parametrize(
    ("flags", "heir"),
    [(["--person", MEI.account], MEI), (["--room", "telegram:-100"], Scope.room("telegram", "-100"))],
)
def test_the_accounts_of_an_export_do_not_follow_it_to_somebody_else(either, lins, flags, heir):
    either.system.memory(heir).create("", "a private kettle")
    either("import", lins, *flags)
    assert found(either, heir) == ["Lin's kettle", "a private kettle"]
    assert found(either, LIN) == found(either, LINS_OTHER) == []


def test_a_rooms_trust_does_not_follow_its_export_to_another_room(new_profile, source, tmp_path):
    source.system.memory(Scope.room("telegram", "-100")).create("", "the family's kettle")
    links.set_trust(source.system._core, "telegram:-100", trusted=True)
    source("export", tmp_path / "room.zip", "--room", "telegram:-100")
    (target := new_profile()).system.memory(OWNER).create("", "a shared kettle", shared=True)
    target("import", tmp_path / "room.zip", "--room", "telegram:-200")
    assert found(target, Scope.room("telegram", "-200")) == ["the family's kettle"]


@pytest.mark.parametrize("flags", [["--person", LIN.account], ["--all"]])
@pytest.mark.parametrize("staying", ["owner", MEI.account])
def test_an_export_follows_an_account_that_is_linked_here(new_profile, source, tmp_path, flags, staying):
    source("export", path := tmp_path / "out.zip", *flags)
    target = new_profile()
    namespace = links.link(target.system._core, LIN.account, staying)
    target("import", path)
    assert found(target, LIN) == ["Lin's kettle"]
    assert (notes_folder(target.home, namespace) / "MEMORY.md").read_text() == "Lin's note"
    # An account that was only Lin's there is not made the owner's, or Mei's, by a file.
    assert found(target, LINS_OTHER) == []
    assert target("import", path)["known"] is True


def test_an_account_with_a_memory_of_its_own_here_keeps_it(new_profile, lins):
    (target := new_profile()).system.memory(LINS_OTHER).create("", "a kettle of its own")
    target("import", lins)
    assert (found(target, LIN), found(target, LINS_OTHER)) == (["Lin's kettle"], ["a kettle of its own"])


def test_a_person_who_is_linked_here_is_not_restored_where_nobody_looks(new_profile, lins):
    links.link((target := new_profile()).system._core, LIN.account, "owner")
    assert "linked to owner" in target("restore", lins, "--yes", code=1)["error"]


def test_an_import_names_the_accounts_that_it_makes_the_owners(new_profile, source, tmp_path):
    links.link(source.system._core, MEI.account, "owner")
    source("export", path := tmp_path / "all.zip", "--all")
    target = new_profile()
    assert f"accounts of the owner: {MEI.account}" in target.text("import", path, "--dry-run")
    assert roster.refresh(target.system._core).person(MEI.account) != "owner"
    assert target("import", path)["owner_accounts"] == [MEI.account]


def test_links_that_would_open_what_is_here_need_a_yes(new_profile, source, tmp_path):
    links.link(source.system._core, MEI.account, "owner")
    links.set_trust(source.system._core, "telegram:-7", trusted=True)
    source("export", path := tmp_path / "all.zip", "--all")
    target = new_profile()
    target.system.memory(OWNER).create("", "my kettle")
    target.system.memory(OWNER).create("", "our kettle", shared=True)
    refusal = target("import", path, code=1)["error"]
    assert MEI.account in refusal and "room:telegram:-7" in refusal
    assert "my kettle" not in found(target, MEI)
    target("import", path, "--yes")
    assert "my kettle" in found(target, MEI)


@pytest.mark.parametrize("said", [[], [Turn("t", "s", "", "hello")]])
def test_what_another_person_holds_here_is_not_reported_as_imported(source, tmp_path, said):
    source.system.memory(LIN).record(said)
    source("export", path := tmp_path / "lin.zip", "--person", LIN.account)
    assert f"belong to {LINS}" in source("import", path, "--person", MEI.account, code=1)["error"]


def test_one_persons_export_cannot_put_a_file_into_anothers_folder(new_profile, lins, tmp_path):
    shutil.unpack_archive(lins, folder := tmp_path / "unpacked")
    (stray := folder / "files/files/owner/research/a.md").parent.mkdir(parents=True)
    stray.write_text("stray")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"files": ["files/owner/research/a.md"]}))
    target = new_profile()
    for command in ("import", "restore"):
        assert "has no place" in target(command, folder, "--yes", code=1)["error"]


def test_a_later_release_still_knows_whose_an_export_is(new_profile, lins, next_release):
    next_release("ALTER TABLE versions ADD COLUMN added TEXT")
    (target := new_profile())("import", lins, "--person", MEI.account)
    assert (found(target, MEI), found(target, LIN)) == (["Lin's kettle"], [])


def test_everybodys_markdown_is_not_imported_as_one_persons(new_profile, source, tmp_path):
    source.system.memory(OWNER).create("", "my kettle")
    source.system.memory(OWNER).create("", "our kettle", shared=True)
    source("export", tmp_path / "all", "--markdown", "--all")
    target = new_profile()
    assert "several people's" in target("import", tmp_path / "all", "--person", MEI.account, code=1)["error"]
    assert found(target, MEI) == []
    source("export", tmp_path / "mine", "--markdown")
    target("import", tmp_path / "mine")
    assert found(target, OWNER) == ["my kettle", "our kettle"]
