"""What each release wrote. If one of these fails, fix the code: the files stand for people's real memories."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.chat.answer import answer
from hermes_memory_os.people.folders import notes_folder
from scripts.release_fixtures import MEI, OWNER, ZHOU, details, teach
from tests.rig.learning import add
from tests.rig.stores import LINS, lasting_view

RELEASES = {path.name: path for path in (Path(__file__).parent / "releases").iterdir()}
WITH_LEARNING = sorted(RELEASES.keys() - {"0.1.0"})


def check(profile, release):
    assert lasting_view(profile.system) == json.loads((RELEASES[release] / "expected.json").read_bytes())
    assert (notes_folder(profile.home, LINS) / "MEMORY.md").read_text() == "note 2026"
    linked = profile.system.memory(Scope.direct("weixin", "lin2026"))
    assert linked.search("kettle") and linked.search_evidence("练琴")
    assert linked.create("", "and it takes new facts")
    profile("undo")
    assert profile.facts()["core://last"] == "before the last change"


def test_this_release_has_its_files():
    assert version("hermes-memory-os") in RELEASES, "run python -m scripts.release_fixtures"


@pytest.mark.parametrize("release", sorted(RELEASES))
def test_the_store_of_each_release_opens(profile, release):
    shutil.unpack_archive(RELEASES[release] / "store.zip", profile.home)
    check(profile, release)


@pytest.mark.parametrize("release", sorted(RELEASES))
def test_the_export_of_each_release_imports(either, release):
    either("import", RELEASES[release] / "export.zip")
    check(either, release)


@pytest.fixture(params=WITH_LEARNING)
def later_release(request):
    return RELEASES[request.param]


@pytest.fixture(params=["store", "export"])
def opened(request, profile, later_release):
    if request.param == "store":
        shutil.unpack_archive(later_release / "store.zip", profile.home)
    else:
        profile("import", later_release / "export.zip")
    return profile.system


def test_an_export_keeps_every_label_source_date_and_stay_on_both_databases(either, later_release):
    either("import", later_release / "export.zip")
    assert details(either.system) == json.loads((later_release / "details.json").read_bytes())


def test_a_store_keeps_every_label_source_date_and_stay(profile, later_release):
    shutil.unpack_archive(later_release / "store.zip", profile.home)
    assert details(profile.system) == json.loads((later_release / "details.json").read_bytes())


def test_learned_facts_keep_their_kind_their_source_and_their_past(opened):
    why = answer(opened._core, OWNER, "why peanuts")
    assert "learned from what was said" in why and "Kind: constraint" in why and "When: 2026-03-03" in why
    assert "The flat is in Lisbon." in answer(opened._core, OWNER, "history core://home/flat")
    assert "Leo is allergic to peanuts." in [fact.text for fact in opened.memory(OWNER).search("花生")]
    assert "头孢" in opened.memory(MEI).context_for("你好", first_turn=True)
    assert "头孢" not in opened.memory(OWNER).context_for("梅对头孢过敏吗？", first_turn=True)


def test_pins_routines_and_rules_still_hold(opened):
    profile = answer(opened._core, OWNER, "profile")
    assert "Leo swims" in profile and "Porto" not in profile
    assert "Leo swims" in answer(opened._core, OWNER, "agenda next week")
    assert "Answer in metric units only." in opened.memory(OWNER).context_for("How tall is Everest?")
    decisions = [opened.gate.check("terminal", {"command": f"git {verb}"}, OWNER).decision for verb in ("push", "log")]
    assert decisions == ["block", "allow"]


def test_someone_who_left_a_room_recalls_only_their_stay(opened):
    zhous, meis = (answer(opened._core, person, "search canoe") for person in (ZHOU, MEI))
    assert "River club" in zhous and "paddles" in zhous
    assert [word for word in ("planned", "missed") if word in zhous] == []
    assert "planned" in meis and "missed" in meis


def test_a_forgotten_fact_is_not_learned_again_and_a_new_one_is(opened):
    for animals in ("bees", "goats"):
        teach(opened, OWNER, f"my {animals} got out", add(f"my {animals}", f"User keeps {animals}."))
    assert [fact.text for fact in opened.memory(OWNER).search("keeps bees goats")] == ["User keeps goats."]


def test_a_store_from_before_stays_gets_them_from_its_turns(profile):
    shutil.unpack_archive(RELEASES["0.1.0"] / "store.zip", profile.home)
    [stay] = details(profile.system)["stays"]
    assert (stay["namespace"], stay["account"]) == ("room:telegram:-100", "telegram:41001")
    assert stay["since"] < stay["until"]
