def test_add_search_show_tree_history_and_undo(cli):
    assert cli("add", "core://home/boiler", "The boiler code is 4411") == "Saved core://home/boiler\n"
    assert cli("add", "home/", "The gate squeaks", "--priority", 1) == "Saved core://home/gate-squeaks\n"
    assert cli("add", "A loose note", "--json")["uri"] == "core://loose-note"

    assert "core://home/boiler" in cli("search", "boiler", "codes")
    assert cli("show", "home/boiler").endswith("\nThe boiler code is 4411\n")
    assert cli("tree").splitlines() == [
        "core://",
        "  home/",
        "    boiler  The boiler code is 4411",
        "    gate-squeaks  The gate squeaks",
        "  loose-note  A loose note",
    ]
    assert len(cli("tree", "home", "--json")["entries"]) == 3

    assert cli("undo") == "Undid change 3 (create core://loose-note).\n"
    assert cli("undo", "home/boiler", "--json")["undone"] == 1
    assert cli("--json", "search", "boiler")["count"] == 0
    assert cli("history").count("[undone]") == 2
    assert "4411" in cli("history", "home/boiler")


def test_a_failure_exits_non_zero_in_text_and_in_json(cli):
    assert "nothing at core://missing" in cli("show", "missing", code=1)
    assert cli("undo", "--json", code=1)["code"] == "nothing_to_undo"
    assert cli("tree", "--profile", "absent", "--json", code=1)["code"] == "no_such_profile"
    assert "UTF-8" in cli("show", "caf\udce9", code=1)


def test_replies_follow_the_language_that_was_typed_or_set(cli, plain_home):
    assert cli("add", "家/猫", "猫叫年糕").startswith("已保存")
    assert "不存在" in cli("show", "家/狗", code=1)
    (plain_home / "config.yaml").write_text("memory_os: {language: zh}")
    assert cli("search", "dog") == "没有找到相关的事实。\n"


def test_stored_text_cannot_drive_the_terminal(cli):
    cli("add", "note", "clear \x1b[2J screen")
    for command in (["show", "note"], ["search", "screen"], ["tree"], ["history", "note"]):
        assert "clear \\x1b[2J screen" in cli(*command)


def test_the_profile_is_chosen_as_hermes_chooses_it(cli, plain_home, monkeypatch):
    (plain_home / "profiles" / "work").mkdir(parents=True)

    def facts(*flags):
        monkeypatch.setenv("HERMES_HOME", str(plain_home))
        return len(cli("tree", "--json", *flags)["entries"])

    cli("--profile", "work", "add", "one fact")
    assert (facts(), facts("-p", "work")) == (0, 1)
    (plain_home / "active_profile").write_text("work\n")
    assert (facts(), facts("-p", "default")) == (1, 0)
