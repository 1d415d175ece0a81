import json

import pytest
import yaml

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.base.language import Language
from hermes_memory_os.host.install import people


@pytest.fixture
def set_up(plain_home):
    """The part of `setup` that concerns people. Returns the mode, the owner's accounts, and what it says."""

    def run(dotenv, *answers, config=None):
        (plain_home / ".env").write_text(dotenv.replace(" ", "\n"))
        if config:
            (plain_home / "config.yaml").write_text(yaml.safe_dump(config))
        replies = iter(answers)
        with MemoryOS.open(plain_home) as system:
            core, ask = system._core, (lambda _: next(replies)) if answers else None
            people.carry_out(core, people.plan(core, Language.EN, ask, restricted=False))
            said = "\n".join(people.summary(core, Language.EN))
            return "solo" if is_solo(core) else "team", roster.current(plain_home).accounts_of("owner"), said

    return run


@pytest.mark.parametrize(
    ("dotenv", "expected"),
    [
        ("", ("solo", [])),
        ("TELEGRAM_ALLOWED_USERS=1", ("solo", ["telegram:1"])),
        ("WEIXIN_TOKEN=t GATEWAY_ALLOWED_USERS=wx1", ("solo", ["weixin:wx1"])),
        ("DISCORD_ALLOWED_USERS=lin", ("solo", [])),
        ("TELEGRAM_ALLOWED_USERS=1,2", ("team", [])),
        ("IRC_ALLOWED_USERS=lin", ("team", [])),
        ("EMAIL_ALLOWED_USERS=lin@example.org", ("team", [])),
        ("NTFY_TOPIC=a NTFY_ALLOWED_USERS=a", ("team", [])),
        ("SIGNAL_GROUP_ALLOWED_USERS=Z3JvdXA=", ("team", [])),
        ("TELEGRAM_ALLOWED_USERS=1 PHOTON_ALLOW_ALL_USERS=true", ("team", [])),
        ("TELEGRAM_ALLOWED_USERS=1 WHATSAPP_CLOUD_ACCESS_TOKEN=t WHATSAPP_CLOUD_DM_POLICY=open", ("team", [])),
        ("WHATSAPP_ALLOWED_USERS=+15550001", ("solo", ["whatsapp:15550001@s.whatsapp.net"])),
        ("WHATSAPP_CLOUD_ALLOWED_USERS=+15550001", ("solo", ["whatsapp_cloud:15550001"])),
        ("TELEGRAM_ALLOWED_USERS=1 DISCORD_ALLOWED_USERS=1", ("team", [])),
        ("TELEGRAM_ALLOWED_USERS=*", ("team", [])),
        ("TELEGRAM_ALLOWED_USERS=1 TELEGRAM_GROUP_ALLOWED_CHATS=-5", ("team", [])),
        ("TELEGRAM_BOT_TOKEN=t GATEWAY_ALLOW_ALL_USERS=TRUE", ("team", [])),
        ("TELEGRAM_ALLOWED_USERS=1 WEIXIN_TOKEN=t", ("team", [])),
        ("TELEGRAM_ALLOWED_USERS=1 WEIXIN_TOKEN=t WEIXIN_DM_POLICY=pairing", ("solo", ["telegram:1"])),
    ],
)
def test_setup_links_an_account_only_when_nothing_leaves_doubt_and_otherwise_says_how(set_up, dotenv, expected):
    *outcome, said = set_up(dotenv)
    assert tuple(outcome) == expected
    assert ("people link" in said) == bool(dotenv and not expected[1])


def test_setup_counts_paired_accounts_and_those_in_the_config(set_up, plain_home):
    (plain_home / "pairing").mkdir()
    (plain_home / "pairing" / "weixin-approved.json").write_text(json.dumps({"wx1": {}}))
    config = {"telegram": {"allow_from": [1]}}
    assert set_up("", config=config)[:2] == ("team", [])
    assert set_up("", True)[:2] == ("solo", ["telegram:1", "weixin:wx1"])


def test_setup_tells_a_team_what_others_can_do(set_up):
    assert "Others cannot run commands" in set_up("TELEGRAM_ALLOWED_USERS=1,2")[2]
    assert "--restricted" in set_up("", config={"memory_os": {"people": {"mode": "team", "default_role": "member"}}})[2]


def test_an_id_that_anyone_can_take_is_linked_only_when_asked_and_with_a_warning(set_up, cli):
    assert set_up("EMAIL_ALLOWED_USERS=Lin@Example.org", True)[:2] == ("solo", ["email:lin@example.org"])
    assert "anyone can take" in cli("people", "link", "irc:lin", code=1)
    assert "anyone can take" in cli("people", "link", "irc:lin", "--yes")
    assert "anyone can take" not in cli("people", "link", "telegram:1", "--yes")
    assert cli("people", "unlink", "email:LIN@example.org", "--json")["account"] == "email:lin@example.org"


@pytest.mark.parametrize("variable", ["HERMES_SESSION_ID", "HERMES_SESSION_KEY", "HERMES_RPC_SOCKET"])
def test_what_links_exports_erases_or_restores_is_refused_when_hermes_starts_it(cli, tmp_path, monkeypatch, variable):
    cli("add", "core://notes", "The kettle is blue")
    cli("people", "link", "discord:9", "--to", "telegram:2", "--yes")
    cli("backup", backup := tmp_path / "a.zip")
    before = cli("people", "--json")
    monkeypatch.setenv(variable, "set")
    for arguments in (
        *(("people", "link"), ("people", "link", "telegram:2"), ("people", "unlink", "discord:9")),
        *(("people", "trust", "telegram:-5"), ("people", "role", "telegram:2", "member")),
        *(("people", "erase", "--person", "telegram:2"), ("forget", "kettle"), ("restore", backup), ("uninstall",)),
        *(("export", tmp_path / "b.zip"), ("export", tmp_path / "b", "--markdown"), ("backup", tmp_path / "b.zip")),
        *(("import", backup), ("migrate", "--to", "sqlite"), ("db", "init"), ("db", "new")),
    ):
        assert cli(*arguments, "--yes", "--json", code=1)["code"] == "forbidden", arguments
    assert (cli("people", "--json"), list(tmp_path.glob("b*"))) == (before, [])
    assert "kettle" in cli("search", "kettle") and "kettle" in cli("forget", "kettle", "--dry-run")


def test_uninstall_says_what_others_get_once_the_plugin_is_off(cli):
    assert "Others use this bot" not in cli("uninstall")
    cli("people", "link", "discord:9", "--to", "telegram:2", "--yes")
    assert "Others use this bot" in cli("uninstall")


def test_people_links_trusts_sets_roles_and_lists_it_all(cli, plain_home):
    assert cli("people", "link", "telegram:1", "--json", code=1)["code"] == "not_confirmed"
    cli("people", "link", "telegram:1", "--yes")
    cli("people", "link", "discord:9", "--to", "telegram:2", "--yes")
    cli("people", "role", "discord:9", "restricted")
    cli("people", "trust", "telegram:-5")
    assert cli("people", "list", "--json") == {
        "mode": "team",
        "people": [
            {"namespace": "owner", "accounts": ["telegram:1"], "roles": ["owner"]},
            {"namespace": "user:telegram:2", "accounts": ["discord:9", "telegram:2"], "roles": ["restricted"]},
        ],
        "trusted_rooms": ["telegram:-5"],
        "own_rooms": [],
    }
    assert cli("people", "unlink", "telegram:1", "--json")["memory_stays_with"] == "owner"
    with MemoryOS.open(plain_home) as system:
        assert system.gate.check("terminal", {"command": "ls"}, Scope.direct("telegram", "2")).decision == "block"
    assert "/mem link " in cli("people", "link")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("link", "41001", "--yes"), "bad_account"),
        (("link", "telegram:", "--yes"), "bad_account"),
        (("link", "--to", "telegram:1"), "bad_argument"),
        (("unlink", "telegram:3"), "not_linked"),
        (("role", "telegram:3", "admin"), "no_such_role"),
        (("trust", "family"), "bad_account"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(cli, arguments, code):
    assert cli("people", *arguments, "--json", code=1)["code"] == code
    assert cli("people", "--json")["mode"] == "solo"
