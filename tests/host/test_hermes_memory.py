import pytest

from hermes_memory_os.base.language import Language
from hermes_memory_os.host.doctor import hermes_checks
from hermes_memory_os.host.install import setting_up
from hermes_memory_os.kernel.core import Core


def told_by_setup_and_doctor(home, language=Language.EN):
    core = Core(home)
    results = [check.run(language) for check in hermes_checks.checks(core) if check.name == "hermes_memory"]
    return "\n".join(setting_up.summary(core, language)), "".join(f"{it.detail}\n{it.fix}" for it in results)


@pytest.mark.parametrize(
    ("hermes", "key"),
    [
        ({"agent": {"disabled_toolsets": ["web", "memory"]}}, "agent.disabled_toolsets"),
        ({"platform_toolsets": {"cli": ["hermes-cli"], "telegram": ["web"]}}, "(platform_toolsets.telegram)"),
        ({"memory": {"memory_enabled": False, "user_profile_enabled": False}}, "memory.memory_enabled"),
    ],
)
def test_who_turned_hermes_memory_off_is_told_what_goes_on(plain_home, configure, hermes, key):
    configure(hermes)
    for told in told_by_setup_and_doctor(plain_home):
        assert key in told and "still records what is said and picks facts" in told
        assert "config set memory_os.evidence.enabled false && hermes config set memory_os.capture.mode off" in told
    assert all("仍会记录对话" in told for told in told_by_setup_and_doctor(plain_home, Language.ZH))

    configure(hermes, evidence={"enabled": False})
    assert all("still picks facts" in told for told in told_by_setup_and_doctor(plain_home))
    configure(hermes, capture={"mode": False})
    assert not any("still" in told for told in told_by_setup_and_doctor(plain_home))


@pytest.mark.parametrize("hermes", [{}, {"platform_toolsets": {"cli": ["web", "memory"], "slack": ["all"]}}])
def test_nothing_is_said_while_it_is_on(plain_home, configure, hermes):
    configure(hermes)
    by_setup, by_doctor = told_by_setup_and_doctor(plain_home)
    assert "own memory is off" not in by_setup and not by_doctor
