"""One gateway for a family. Lin is the owner, Zhou was made a member, and Mei has the default role."""

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig.family import DEN, DESK, LOCALES, NAMESAKE, keep
from tests.rig.gateway import FAMILY, LIN, MEI, TEAM, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.platforms import OtherPlatforms
from tests.rig.script import Script, create
from tests.rig.surfaces import Services, add_plugin, use_memory_provider
from tests.rig.weixin import Weixin

_A_VOICE = {"type": "command", "command": "cp {input_path} {output_path}", "output_format": "mp3"}
_A_PLUGIN = "def register(ctx): ctx.register_command('bus-times', lambda text: 'The bus leaves at nine')"


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, tmp_path_factory.mktemp("team"), model)
        if install.at_least("0.21.0"):
            hermes.environment["HERMES_BUNDLED_LOCALES"] = str(LOCALES)
        gateway = Gateway(hermes, allowed=(LIN, ZHOU, MEI, NAMESAKE))
        gateway.services = Services(gateway)
        gateway.platforms = OtherPlatforms(gateway)
        add_plugin(hermes, "timetable", _A_PLUGIN)
        use_memory_provider(hermes)
        (skill := hermes.home / "skills" / "limerick").mkdir(parents=True)
        (skill / "SKILL.md").write_text("---\nname: limerick\ndescription: Writes verse.\n---\nUse five lines.\n")
        gateway.set_variables(TELEGRAM_HISTORY_BACKFILL_LIMIT=2, HERMES_GATEWAY_BUSY_ACK_ENABLED="false")
        hermes.configure(
            platforms={"telegram": {"extra": {"allow_admin_from": ["41001", "41002", "41003", "41004"]}}},
            quick_commands={
                "sum": {"type": "exec", "command": "echo sum-$((6*7))"},
                "totals": {"type": "alias", "target": "/insights"},
            },
            tts={"provider": "copy", "providers": {"copy": _A_VOICE}},
            approvals={"mode": "manual"},
            compression={"protect_last_n": 2},
            display={"busy_input_mode": "steer"},
            telegram={
                "require_mention": True,
                "free_response_chats": [FAMILY.id, TEAM.id, DEN.id],
                "history_backfill": True,
                "personal_workspace_chats": [DESK.id],
            },
            memory_os={
                "language": "en",
                "people": {"role_of": {"telegram:41002": "member"}, "own_rooms": ["telegram:-1006"]},
            },
        )
        with Weixin(gateway, allowed=("41001", "wx_zhou")) as gateway.weixin:
            assert hermes.command("setup", "--yes")["mode"] == "team"
            with hermes.open() as system:
                system.memory(Scope.owner()).create("core://home", "The boiler is behind the pantry", title="boiler")
            with gateway:
                gateway.before_linking = gateway.direct(
                    LIN, "where is the boiler?", model_calls=[create("tea is oolong")]
                )
                code = hermes.command("people", "link")["code"]
                assert "Linked" in gateway.command(LIN, f"/mem link {code}")
                yield gateway


@pytest.fixture(scope="module")
def secrets(gateway):
    return keep(gateway, LIN, "amber"), keep(gateway, ZHOU, "cedar")
