"""What the Memory tab needs to know from Hermes' dashboard: who is signed in, and which profile is chosen."""

from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import hermes_command
from hermes_memory_os.base.profile import config_or_empty
from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping.profiles import is_enabled_in
from hermes_memory_os.kernel.core import Core

_TOKEN_CHECK = ("hermes_cli.web_server", "_has_valid_session_token")


def is_signed_in(request: Any) -> bool:
    """The dashboard checks this before us. We ask again, so that a version which exempts plugins opens nothing."""
    if getattr(request.app.state, "auth_required", False):  # by OAuth or a password
        return getattr(request.state, "session", None) is not None
    return hermes.has(*_TOKEN_CHECK) and bool(hermes.resolve(*_TOKEN_CHECK)(request))


def core_of(profile: str) -> Core:
    """Of the profile that is chosen in the dashboard; "" is the one that it was started for."""
    home = _home_of(profile) if profile not in ("", "current") else hermes.home()
    if not is_enabled_in(config_or_empty(home)):
        enable = hermes_command(home, "plugins", "enable", "memory-os")
        raise MemoryOSError(
            "not_found",
            f"Memory is not turned on for this profile. To turn it on, run: {enable}",
            f"这个配置档没有开启记忆。如要开启，请运行：{enable}",
        )
    with hermes.in_profile(home):
        return hermes.core()


def _home_of(profile: str) -> Path:
    profiles = hermes.module("hermes_cli.profiles")
    try:
        profiles.validate_profile_name(profile)
    except ValueError:
        pass
    else:
        if profiles.profile_exists(profile):
            return Path(profiles.get_profile_dir(profile))
    raise MemoryOSError("not_found", "There is no such profile.", "没有这个配置档。")
