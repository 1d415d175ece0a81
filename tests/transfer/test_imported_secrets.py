# audit: ignore-file[secret]
import json

from hermes_memory_os import Scope
from hermes_memory_os.transfer import masking
from tests.rig.stored import rows_of

OWNER = Scope.owner()
WIFI = "The wifi password is sunshine"


def test_an_import_masks_secrets_says_so_and_can_be_repeated(new_profile, tmp_path):
    profile, notes, lines, entries = new_profile(), tmp_path / "notes", tmp_path / "a.jsonl", tmp_path / "USER.md"
    notes.mkdir()
    (notes / "nas-password.md").write_text("gooseberry")
    (notes / "路由器.md").write_text("路由器在客厅，密码是taohuadao", encoding="utf-8")
    lines.write_text(json.dumps({"text": "Staging has DB_PASS=Walrus", "tags": ["walrus", "staging"]}))
    entries.write_text(f"{WIFI}\n§\nThe bus token is 2.50", encoding="utf-8")
    printed = profile.text("import", notes, lines, entries)
    assert "masked: 4" in printed and "/mem add" in printed and "The bus token is 2.50" in profile.facts().values()
    kept = printed + json.dumps(rows_of(profile.system._core), default=str).lower()
    assert [word for word in ("gooseberry", "taohuadao", "walrus", "sunshine") if word in kept] == []
    assert profile("import", notes, lines, entries)["counts"]["facts"] == {"new": 0, "known": 5}


def test_what_came_in_unmasked_is_neither_doubled_nor_brought_back(new_profile, tmp_path, monkeypatch):
    profile, entries = new_profile(), tmp_path / "USER.md"
    entries.write_text(f"{WIFI}\n§\nThe NAS password is gooseberry", encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(masking, "mask", lambda _: None)
        profile("import", entries)
    profile("forget", "gooseberry", "--yes")
    profile("import", entries)
    assert list(profile.facts().values()) == [WIFI]


def test_an_added_secret_is_still_recalled_after_either_export(new_profile, tmp_path):
    profile = new_profile()
    profile("add", "core://home/wifi", WIFI)
    assert profile("show", "core://home/wifi")["content"] == WIFI
    for name, options in (("all.zip", ()), ("notes", ("--markdown",))):
        profile("export", tmp_path / name, *options)
        (target := new_profile())("import", tmp_path / name)
        assert WIFI in target.system.memory(OWNER).context_for("what is the wifi password?")


def test_lists_and_tables_are_masked_however_long(new_profile, tmp_path):
    profile, notes = new_profile(), tmp_path / "notes"
    notes.mkdir()
    (notes / "passwords.md").write_text("- gmail: Falcon77!\n- bank: walrus\n")
    (notes / "密码.txt").write_text("".join(f"网站{n}：crane{n}x\n" for n in range(150)), encoding="utf-8")
    rows = "".join(f"| shop{n} | heron{n}x | {'-' * 60} |\n" for n in range(300))
    (notes / "shops.md").write_text(f"| site | password | note |\n|---|---|---|\n{rows}")
    assert "masked: 4" in profile.text("import", notes)
    kept = "\n".join(profile.facts().values())
    assert [word for word in ("Falcon", "walrus", "crane", "heron") if word in kept] == []
    assert "gmail: [REDACTED]" in kept and "| shop299 | [REDACTED] |" in kept
    assert profile("import", notes)["counts"]["facts"] == {"new": 0, "known": 4}
