"""Homes that are renamed, moved and copied, and stores that are gone."""

import shutil

import pytest

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.storage import whereabouts
from hermes_memory_os.storage.opening import default_schema
from tests.rig.postgres import sql

OWNER = Scope.owner()


def save(profile, text):
    with MemoryOS.open(profile.home) as system:
        system.memory(OWNER).create("", text)


def texts(profile):
    return list(profile.facts().values())


def news(profile):
    return whereabouts.take_news(profile.home, Language.EN)


@pytest.fixture
def place(tmp_path, new_profile):
    """Puts a profile's folder at a path, by a function such as `shutil.copytree`, and gives the profile there."""

    def put(how, profile, path):
        there = new_profile()
        there.home = tmp_path / path
        there.data = there.home / "memory-os"
        there.home.parent.mkdir(parents=True, exist_ok=True)
        how(profile.home, there.home)
        return there

    return put


@pytest.fixture
def work(new_profile, place, tmp_path, postgres_server):
    """A named profile on PostgreSQL, with a fact and its daily backup. The name is its own in the whole server."""
    profile = place(shutil.move, new_profile("postgres"), f"root/profiles/{tmp_path.name[-30:].lower()}")
    save(profile, "kettle")
    profile("db", "upkeep")
    return profile


def test_a_renamed_home_finds_its_store_and_its_former_name_does_not(work, place, new_profile):
    renamed = place(shutil.move, work, "root/profiles/job")
    for successor in ((shutil.move, new_profile("postgres")), (shutil.copytree, renamed)):
        namesake = place(*successor, work.home)
        assert texts(namesake) == []
        shutil.rmtree(namesake.home)
        assert (texts(renamed), news(renamed)) == (["kettle"], "")
    assert texts(place(shutil.move, renamed, "far/away/家")) == ["kettle"]


def test_a_copy_gets_its_own_store_and_is_told_where_the_other_is(work, place):
    copy = place(shutil.copytree, work, "elsewhere/copy")
    save(copy, "teapot")
    assert (texts(work), texts(copy)) == (["kettle"], ["teapot"])
    assert default_schema(work.home) in news(copy) and news(copy) == news(work) == ""
    shutil.rmtree(work.home)
    assert texts(copy) == ["teapot"]


def test_a_clone_that_has_the_originals_store_in_its_settings_is_told(work, place):
    work.configure(memory_os={"store": default_schema(work.home)})
    clone = place(shutil.copytree, work, "root/profiles/clone")
    shutil.rmtree(clone.data)
    assert texts(clone) == ["kettle"] and f"as {work.home} does" in news(clone)


def test_a_home_that_may_be_a_copy_or_the_original_asks(work, place):
    """A move to another disk or machine is a copy whose original is not to be seen."""
    schema, moved = default_schema(work.home), place(shutil.copytree, work, "other-disk/home")
    restored = place(shutil.copytree, work, "backup/home")
    shutil.rmtree(work.home)
    assert f"`memory_os.store: {schema}`" in moved("tree", code=1)["error"]
    moved.configure(memory_os={"store": schema})
    assert texts(moved) == texts(place(shutil.copytree, restored, work.home)) == ["kettle"]


def test_a_home_of_the_first_release_keeps_its_store_and_misses_it_after_a_move(work, place):
    (work.data / whereabouts.NOTE).unlink()
    moved = place(shutil.move, work, "moved")
    assert "renamed or moved" in moved("tree", code=1)["error"]
    assert texts(back := place(shutil.move, moved, work.home)) == ["kettle"]
    assert texts(place(shutil.move, back, "moved")) == ["kettle"]


def test_a_lost_url_does_not_start_a_sqlite_store(work):
    (work.home / ".env").unlink()
    assert "MEMORY_OS_DATABASE_URL" in work("tree", code=1)["error"]
    assert not (work.data / "memory.db").exists()


@pytest.mark.parametrize("noted", [True, False], ids=["noted", "first-release"])
def test_a_store_that_is_gone_is_missed_until_its_backup_is_restored(either, request, noted):
    save(either, "kettle")
    either("db", "upkeep")
    (daily,) = either("restore")["backups"]
    if (either.home / ".env").exists():
        sql(request.getfixturevalue("postgres_server").url, f'DROP SCHEMA "{default_schema(either.home)}" CASCADE')
    else:
        (either.data / "memory.db").unlink()
    if not noted:
        (either.data / whereabouts.NOTE).unlink()

    for command in (["tree"], ["db", "upkeep"], ["backup"], ["add", "core://a", "teapot"]):
        refusal = either(*command, code=1)
        assert refusal["code"] == "store_missing" and daily in refusal["error"]
    either("restore", daily, "--yes")
    assert (texts(either), news(either)) == (["kettle"], "")


def test_a_deleted_file_is_missed_also_without_a_backup_and_db_new_starts_again(profile):
    profile.system.memory(OWNER).create("", "kettle")
    profile("db", "new")
    assert texts(profile) == ["kettle"]
    (profile.data / "memory.db").unlink()
    assert profile.tool("create", OWNER, parent_uri="", content="teapot")["code"] == "store_missing"
    assert "no backup" in profile("tree", code=1)["error"]
    assert "started empty" in profile.text("db", "new")
    assert "error" not in profile.tool("create", OWNER, parent_uri="", content="teapot")
    assert texts(profile) == ["teapot"]


def test_db_init_replaces_a_store_that_is_gone_only_when_told_to(profile, postgres_server):
    init = "db", "init", "--admin-url", postgres_server.admin_url
    save(profile, "kettle")
    schema = profile(*init)["schema"]
    assert (texts(profile), news(profile)) == (["kettle"], "")
    sql(postgres_server.admin_url, f'DROP SCHEMA "{schema}" CASCADE')
    assert "db init --new" in profile(*init, code=1)["error"]
    profile(*init, "--new")
    profile("restore", profile.data / "postgres-copy.zip", "--yes")
    assert texts(profile) == ["kettle"]


def test_a_profile_that_is_pointed_at_postgres_without_a_move_is_told(new_profile, postgres_server):
    moved, repointed = new_profile(), new_profile()
    for profile in (moved, repointed):
        save(profile, "kettle")
    moved("migrate", "--to", postgres_server.url)
    shutil.copy(moved.home / ".env", repointed.home)
    repointed("db", "upkeep")
    assert (repointed.data / "memory.db").exists() and "was not brought along" in news(repointed)
    assert texts(moved) == ["kettle"]
