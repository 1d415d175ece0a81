"""What each release wrote. If one of these fails, fix the code: the files stand for people's real memories."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.people.folders import notes_folder
from tests.rig.stores import LINS, lasting_view

RELEASES = {path.name: path for path in (Path(__file__).parent / "releases").iterdir()}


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
