"""No change to a skill is missed."""

import os
import shutil
import time

import pytest

from hermes_memory_os.skills import library
from tests.rig.skills import write_skill

TEXT = "---\nname: paper\ndescription: Fold napkins\n---\nFollow these steps.\n"


@pytest.fixture
def found(choose):
    """Chooses once the files are old enough for their stamps to be trusted."""

    def names(message):
        time.sleep(0.03)
        return choose(message)

    return names


def edit_and_keep_time_and_size(path, _elsewhere):
    before = path.stat()
    path.write_text(path.read_text().replace("origami", "napkins"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace_the_file(path, elsewhere):
    (elsewhere / "draft").write_text(TEXT)
    (elsewhere / "draft").replace(path)


def edit_through_a_hard_link(_path, elsewhere):
    (elsewhere / "twin").write_text(TEXT)


def put_a_skill_inside(path, _elsewhere):
    (path.parent / "paper").mkdir()
    (path.parent / "paper" / "SKILL.md").write_text(TEXT)


def make_the_category_a_skill(path, _elsewhere):
    (path.parents[1] / "SKILL.md").write_text(TEXT)


def swap(levels):
    def change(path, elsewhere):
        shutil.copytree(path.parents[levels], elsewhere / "copy")
        (elsewhere / "copy" / path.relative_to(path.parents[levels])).write_text(TEXT)
        path.parents[levels].rename(elsewhere / "old")
        (elsewhere / "copy").rename(path.parents[levels])

    return change


@pytest.mark.parametrize(
    "change",
    [
        *(edit_and_keep_time_and_size, replace_the_file, edit_through_a_hard_link),
        *(put_a_skill_inside, make_the_category_a_skill, *map(swap, range(3))),
    ],
)
def test_a_change_counts_in_the_very_next_choice(skill, found, choose, tmp_path, change):
    path = skill("crane", "Fold origami", folder="crafts/crane")
    os.link(path, tmp_path / "twin")
    assert found("napkins") == []
    change(path, tmp_path)
    assert len(choose("napkins")) == 1


@pytest.mark.parametrize("linked", ["skills", "skills/paper", "skills/paper/SKILL.md"])
def test_a_link_is_followed_to_wherever_it_leads_now(found, choose, plain_home, tmp_path, linked):
    write_skill(tmp_path / "one", "paper", "Fold origami")
    write_skill(tmp_path / "two", "paper", "Fold napkins")
    link, current = plain_home / "skills" / "team" / linked, tmp_path / "current"
    link.parent.mkdir(parents=True)
    link.symlink_to(current / linked)
    assert found("origami") == []
    current.symlink_to(tmp_path / "one")
    assert found("origami") == ["paper"]
    current.unlink()
    current.symlink_to(tmp_path / "two")
    assert (choose("origami"), choose("napkins")) == ([], ["paper"])


def test_hermes_own_records_among_the_skills_cause_no_walk(skill, found, plain_home, monkeypatch):
    skill("paper", "Fold origami")
    assert found("origami") == ["paper"]
    monkeypatch.delattr(library, "_folders_in")
    (plain_home / "skills" / ".usage.json").write_text("{}")
    assert found("origami") == ["paper"]
