"""Sign-in links and sessions: random tokens, each with a file that is named by its hash.

They are files so that no export carries them, and so that the owner can still sign in while the database is down.
"""

import hashlib
import json
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from hermes_memory_os.base.config import FilesOnly
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.profile import config_or_empty, data_folder, make_data_folder
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.admitted import admitted
from hermes_memory_os.web.settings import ConsoleSettings

FOLDER = "console"
ATTEMPT_BYTES = 24
Kind = Literal["link", "session"]
SECONDS: dict[Kind, int] = {"link": 10 * 60, "session": 7 * 24 * 3600}

_signing_in = threading.Lock()


def link_for(core: Core, scope: Scope) -> str:
    if scope.audience not in ("owner", "direct") or scope.in_workspace:
        raise MemoryOSError(
            "not_private",
            "A sign-in link opens your whole memory, so ask for it in a direct chat.",
            "登录链接可以打开你的全部记忆，请在私聊中获取。",
        )
    settings = core.config.section(ConsoleSettings)
    return f"{settings.url.rstrip('/') or settings.local_url}/signin/{issue(core.home, 'link', scope)}"


def issue(home: Path, kind: Kind, scope: Scope, token: str = "") -> str:
    folder = make_data_folder(home) / FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    for path in folder.glob(f"{kind}-*"):
        if _read(home, path, kind) is None:
            path.unlink(missing_ok=True)
    token = token or secrets.token_hex(24)  # hex, since chats read `_` and `-` as markup
    # The account is kept, not its namespace, so that a session follows a link or an unlink.
    record: dict[str, Any] = {}
    if scope.audience == "direct":
        record = {"platform": scope.platform, "user": scope.speaker, "ways_in": sorted(_ways_in(home, scope))}
    with replacing(_path(home, kind, token)) as file:
        file.write(json.dumps({**record, "issued": time.time()}).encode())
    return token


def holder(home: Path, kind: Kind, token: str) -> Scope | None:
    return _read(home, _path(home, kind, token), kind)


def spend(home: Path, kind: Kind, token: str) -> Scope | None:
    """Use the token up, and return its holder. Of two who try at once, only one succeeds."""
    scope = holder(home, kind, token)
    with suppress(FileNotFoundError):
        _path(home, kind, token).unlink()
        return scope
    return None


def sign_in(home: Path, link: str, attempt: str) -> str | None:
    """Spend a link on a session, and return the session's token.

    `attempt` is a secret that only one showing of the sign-in page has. Sending that page's form a second time gives
    the same session, since the browser may never have seen the first answer.
    """
    attempt = attempt if len(attempt) >= 2 * ATTEMPT_BYTES else secrets.token_hex(ATTEMPT_BYTES)
    session = hashlib.sha256(f"{link}:{attempt}".encode(errors="replace")).hexdigest()
    with _signing_in:
        if scope := spend(home, "link", link):
            return issue(home, "session", scope, session)
        return session if holder(home, "session", session) else None


def end_all(home: Path) -> int:
    """Sign everyone out, and say how many links and sessions that ended."""
    paths = list((data_folder(home) / FOLDER).glob("*"))
    for path in paths:
        path.unlink(missing_ok=True)
    return len(paths)


def _read(home: Path, path: Path, kind: Kind) -> Scope | None:
    try:
        record = json.loads(path.read_bytes())
        if not 0 <= time.time() - record["issued"] < SECONDS[kind]:
            return None
        if "user" not in record:
            return Scope.owner()
        scope = Scope.direct(record["platform"], record["user"])
        # Whoever has lost their access to the bot loses the console with it.
        ways_in = _ways_in(home, scope)
        is_still_admitted = scope.account in ways_in or ways_in.issuperset(record.get("ways_in", ()))
        return scope if is_still_admitted else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _ways_in(home: Path, scope: Scope) -> set[str]:
    """The entry of an allowlist that lets this account write to the bot, or else all that could."""
    found = admitted(FilesOnly(home, config_or_empty(home)))
    if scope.account in found.accounts:
        return {scope.account}
    return {entry for entry in (*found.vague, *found.open_to) if entry.partition(":")[0] == scope.platform}


def _path(home: Path, kind: Kind, token: str) -> Path:
    return data_folder(home) / FOLDER / f"{kind}-{hashlib.sha256(token.encode(errors='replace')).hexdigest()}"
