"""Whom Hermes' gateway lets in, as far as a profile's files tell. ``setup`` chooses the mode from it."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.base.config import Config, FilesOnly
from hermes_memory_os.base.profile import default_home, lookup
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.kernel.core import Core

# With the variable that turns each one on.
_PLATFORMS = {
    "telegram": "TELEGRAM_BOT_TOKEN",
    "discord": "DISCORD_BOT_TOKEN",
    "slack": "SLACK_BOT_TOKEN",
    "whatsapp": "WHATSAPP_ENABLED",
    "signal": "SIGNAL_ACCOUNT",
    "email": "EMAIL_ADDRESS",
    "sms": "TWILIO_ACCOUNT_SID",
    "mattermost": "MATTERMOST_TOKEN",
    "matrix": "MATRIX_HOMESERVER",
    "dingtalk": "DINGTALK_CLIENT_ID",
    "feishu": "FEISHU_APP_ID",
    "wecom": "WECOM_BOT_ID",
    "wecom_callback": "WECOM_CALLBACK_CORP_ID",
    "weixin": "WEIXIN_TOKEN",
    "bluebubbles": "BLUEBUBBLES_SERVER_URL",
    "qqbot": "QQ_APP_ID",
    "yuanbao": "YUANBAO_APP_ID",
    "teams": "TEAMS_CLIENT_ID",
    "line": "LINE_CHANNEL_ACCESS_TOKEN",
    "irc": "IRC_SERVER",
    "google_chat": "GOOGLE_CHAT_PROJECT_ID",
    "simplex": "SIMPLEX_WS_URL",
    "whatsapp_cloud": "WHATSAPP_CLOUD_ACCESS_TOKEN",
    "photon": "PHOTON_PROJECT_ID",
    "buzz": "BUZZ_RELAY_URL",
    "ntfy": "NTFY_TOPIC",
}
_OPEN_UNLESS_SET = ("weixin", "wecom", "qqbot", "yuanbao")  # their `dm_policy`, until Hermes 0.17
_YES = ("true", "1", "yes", "on")


@dataclass(frozen=True)
class Admitted:
    accounts: tuple[str, ...]
    vague: tuple[str, ...]  # one person each, but not written as the id that their messages will carry
    open_to: tuple[str, ...]  # platforms on which people who are not listed can write


def admitted(config: Config) -> Admitted:
    named, open_to = set(_paired(config.home)), []
    active = [name for name in _PLATFORMS if _is_on(config, name)]
    for name in _PLATFORMS:
        keys = (("ALLOWED_USERS", "allow_from"), ("GROUP_ALLOWED_USERS", "group_allow_from"))
        ids = {entry for variable, key in keys for entry in _listed(config, name, variable, key)}
        if name in active:
            ids |= set(entries(config.variable("GATEWAY_ALLOWED_USERS")))
        groups = {entry for entry in ids if _is_many(config, name, entry)}
        named |= {_account(name, entry) for entry in ids - groups}
        if groups or _lets_strangers_in(config, name, active=name in active, listed=bool(ids)):
            open_to.append(name)
    exact = {account for account in named if _is_exact(account)}
    return Admitted(tuple(sorted(exact)), tuple(sorted(named - exact)), tuple(open_to))


def admitted_to(core: Core) -> Admitted:
    """A gateway that serves several profiles has the first one's allowlists in its environment."""
    started_in = Path(os.environ.get("HERMES_HOME") or default_home()).expanduser()
    is_of_this_process = core.home.resolve() == started_in.resolve()
    return admitted(core.config if is_of_this_process else FilesOnly(core.home, core.config.hermes))


def only_the_owner(core: Core) -> bool:
    """Whether nobody else has written, or could."""
    if not is_solo(core):
        return False
    found, known = admitted_to(core), roster.current(core.home)
    if found.open_to or any(known.person(account) != OWNER for account in found.accounts):
        return False
    # A name in an allowlist cannot be matched to an id, so these are counted.
    return len(found.accounts) + len(found.vague) <= len(known.accounts_of(OWNER))


def platform_setting(config: Config, platform: str, key: str) -> Any:
    """From any of the places in ``config.yaml`` where Hermes takes a platform's settings."""
    places = ((platform,), (platform, "extra"), ("platforms", platform, "extra"), ("platforms", platform))
    values = (lookup(config.hermes, *root, *place, key) for root in ((), ("gateway",)) for place in places)
    return next((value for value in values if value is not None), None)


def entries(value: object) -> list[str]:
    """Of a list, or of a text with commas."""
    parts = value if isinstance(value, list) else str(value or "").split(",")
    return [str(part).strip() for part in parts if str(part).strip()]


def _is_many(config: Config, platform: str, entry: str) -> bool:
    """Whether an entry of an allowlist stands for a group or a topic."""
    if platform == "signal" and entry in _listed(config, platform, "GROUP_ALLOWED_USERS", "group_allow_from"):
        return True
    return entry == "*" or entry.startswith("-") or entry.endswith("@g.us") or platform == "ntfy"


def _account(platform: str, entry: str) -> str:
    """With the id as a message will carry it."""
    if platform == "email":
        entry = entry.lower()
    elif platform.startswith("whatsapp") and re.fullmatch(r"\+?\d+", entry):
        entry = entry.removeprefix("+") + ("@s.whatsapp.net" if platform == "whatsapp" else "")
    return f"{platform}:{entry}"


def _variable(config: Config, platform: str, name: str) -> str:
    return config.variable(f"{'QQ' if platform == 'qqbot' else platform.upper()}_{name}")


def _listed(config: Config, platform: str, variable: str, key: str) -> list[str]:
    return entries(_variable(config, platform, variable)) + entries(platform_setting(config, platform, key))


def _is_on(config: Config, platform: str) -> bool:
    if (enabled := platform_setting(config, platform, "enabled")) is not None:
        return str(enabled).lower() in _YES
    return config.variable(_PLATFORMS[platform]).lower() not in ("", "false", "0", "no")


def _lets_strangers_in(config: Config, platform: str, *, active: bool, listed: bool) -> bool:
    if _variable(config, platform, "ALLOW_ALL_USERS").lower() in _YES:
        return True
    if _listed(config, platform, "GROUP_ALLOWED_CHATS", "group_allowed_chats"):
        return True
    if _listed(config, platform, "ALLOWED_ROLES", "allowed_roles"):
        return True
    if not active or listed:
        return False
    policy = _listed(config, platform, "DM_POLICY", "dm_policy") or ["open" if platform in _OPEN_UNLESS_SET else ""]
    return policy[0].lower() == "open" or config.variable("GATEWAY_ALLOW_ALL_USERS").lower() in _YES


def _paired(home: Path) -> Iterator[str]:
    for path in (*home.glob("pairing/*-approved.json"), *home.glob("platforms/pairing/*-approved.json")):
        try:
            approved = json.loads(path.read_bytes())
        except ValueError:
            continue  # Hermes lets nobody in by such a file either
        if isinstance(approved, Mapping):
            yield from (_account(path.name.removesuffix("-approved.json"), user) for user in approved)


def _is_exact(account: str) -> bool:
    platform, _, entry = account.partition(":")
    if platform in ("telegram", "discord"):
        return entry.isdecimal()
    if platform == "buzz":
        return not entry.startswith("npub")  # messages carry the key in hex
    return "@" in entry if platform == "whatsapp" else entry.isprintable()
