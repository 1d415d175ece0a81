"""What is over a limit is refused in one sentence, and changes nothing."""

import json
import shutil
import zipfile

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.people import copies
from hermes_memory_os.storage import archive, zip_limits
from hermes_memory_os.transfer.sources import note_files
from tests.rig.oversized import YAML

OWNER = Scope.owner()


def refusal(profile, *command):
    profile.system.memory(OWNER).create("", "kettle", title="kettle")
    before = profile.facts(), sorted(profile.data.rglob("*"))
    failure = profile(*command, code=1)
    assert (profile.facts(), sorted(profile.data.rglob("*"))) == before
    assert failure["code"] == "too_large"
    assert ". " not in failure["error"]
    return failure["error"]


@pytest.mark.parametrize("kind", YAML)
def test_a_note_whose_yaml_is_over_a_limit(profile, tmp_path, kind):
    (tmp_path / "vault").mkdir()
    (note := tmp_path / "vault" / "a.md").write_text(f"---\n{YAML[kind]}\n---\ntext")
    assert "a.md" in refusal(profile, "import", note)
    assert profile("import", note.parent, code=1)["code"] == "too_large"


def test_a_huge_note(profile, tmp_path):
    with (tmp_path / "a.md").open("wb") as note:
        note.truncate(note_files.MAX_NOTE_BYTES + 1)
    assert "10 MB" in refusal(profile, "import", tmp_path / "a.md")


@pytest.mark.parametrize(("limit", "just_enough"), [("MAX_NOTES", 3), ("MAX_FOLDER_BYTES", 18), ("MAX_ENTRIES", 3)])
def test_a_huge_folder(profile, tmp_path, monkeypatch, limit, just_enough):
    (folder := tmp_path / "vault").mkdir()
    for number in range(3):
        (folder / f"{number}.md").write_text(f"note {number}")
    monkeypatch.setattr(note_files, limit, just_enough - 1)
    assert "subfolders" in refusal(profile, "import", folder)
    monkeypatch.setattr(note_files, limit, just_enough)
    assert profile("import", folder)["counts"]["facts"]["new"] == 3


@pytest.fixture
def export_with(new_profile, tmp_path):
    (source := new_profile()).system.memory(OWNER).create("", "teapot")
    source("export", tmp_path / "true.zip")
    shutil.unpack_archive(tmp_path / "true.zip", folder := tmp_path / "unpacked")

    def make(name, content, method=zipfile.ZIP_DEFLATED):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        if name.startswith("files/"):
            manifest = json.loads((folder / "manifest.json").read_text())
            manifest["files"].append(name.removeprefix("files/"))
            (folder / "manifest.json").write_text(json.dumps(manifest))
        with zipfile.ZipFile(tmp_path / "made.zip", "w", method) as zipped:
            for file in folder.rglob("*"):
                zipped.write(file, file.relative_to(folder))
        return tmp_path / "made.zip"

    return make


@pytest.mark.parametrize("command", [["import"], ["restore", "--yes"]])
def test_a_zip_that_grows_too_much_and_the_folder_that_it_unpacks_to(profile, export_with, monkeypatch, command):
    monkeypatch.setattr(zip_limits, "FREE_EXPANSION_BYTES", 100_000)
    zipped = export_with("files/files/owner/zeros", bytes(200_000))
    assert "grow over 100 times" in refusal(profile, *command, zipped)
    profile(*command, zipped.with_name("unpacked"))
    assert "teapot" in profile.facts().values()


@pytest.mark.parametrize(
    ("content", "method", "cause"),
    [
        (b"", zipfile.ZIP_BZIP2, "Deflate"),
        (b"[" * 200_000, zipfile.ZIP_DEFLATED, "nested too deeply"),
        (b" " * (archive.MAX_ROW_BYTES + 1), zipfile.ZIP_DEFLATED, "over 16 MB"),
    ],
    ids=["method", "nesting", "row"],
)
def test_a_table_that_would_not_fit_into_memory(profile, export_with, content, method, cause):
    assert cause in refusal(profile, "import", export_with("tables/turns.jsonl", content, method))


def test_a_zip_with_too_many_files_is_neither_listed_nor_open_to_members(profile, tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "many.zip", "w") as zipped:
        for number in range(100):
            zipped.writestr(f"{number}.jpg", "")
    assert not copies.is_in_one(profile.home, path)
    monkeypatch.setattr(zip_limits, "MAX_LISTING_BYTES", 1000)
    assert copies.is_in_one(profile.home, path)
    assert "list of files" in refusal(profile, "restore", path, "--yes")
