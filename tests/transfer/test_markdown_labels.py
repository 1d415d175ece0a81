import pytest
import yaml

LABELS = {
    "kind": "routine",
    "project": "choir",
    "day": "2027-03-12",
    "repeats": "weekly:mon,fri",
    "occasions": "planning an evening\nbooking a trip",
    "keywords": "合唱",
}


def note(folder, labels):
    head = yaml.safe_dump({"uri": "core://choir", "labels": labels})
    (path := folder / "choir.md").write_text(f"---\n{head}---\n\nI sing in a choir\n")
    return path


def labels_exported(profile, folder):
    profile("export", folder, "--markdown")
    return yaml.safe_load(next(folder.rglob("choir.md")).read_text().split("---\n")[1]).get("labels")


def test_labels_come_back_from_a_markdown_export(profile, new_profile, tmp_path):
    profile("import", note(tmp_path, LABELS))
    assert labels_exported(profile, tmp_path / "first") == LABELS
    (target := new_profile())("import", tmp_path / "first" / "owner")
    assert labels_exported(target, tmp_path / "second") == LABELS


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"kind": "constraint", "pin": "in"}, {"kind": "constraint"}),
        ({"pin": "out"}, {"pin": "out"}),
        ({"keywords": "合唱\nthe password is hunter2-Xq9"}, {"keywords": "合唱"}),
        (["music", "hobby"], None),
    ],
)
def test_a_file_brings_no_pin_and_no_secret_in_its_labels(profile, tmp_path, given, kept):
    profile("import", note(tmp_path, given))
    assert labels_exported(profile, tmp_path / "out") == kept


@pytest.mark.parametrize("labels", [{"day": "2027-02-30"}, {"kind": "hobby"}, {"repeats": "often"}, {"project": ["a"]}])
def test_a_label_that_cannot_be_right_is_named(profile, tmp_path, labels):
    assert f"`{next(iter(labels))}`" in profile("import", note(tmp_path, labels), code=1)["error"]
