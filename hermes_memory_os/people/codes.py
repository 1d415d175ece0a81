"""The codes of ``/mem link``: single-use, short-lived and rate-limited. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import Connection, delete, func, insert, select, update

from hermes_memory_os.accounts.tables import link_attempts
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage.counters import advance
from hermes_memory_os.storage.database import EVERYONE
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.normalise import in_form

MINUTES = 10
_ATTEMPTS = 5  # codes and wrong guesses, per person and MINUTES
_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # without I, O, 0 and 1, which look alike
_LENGTH = 10


def issue(core: Core, namespace: str) -> str:
    """A new code, which ends the person's earlier one."""
    code = "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))

    def write(connection: Connection) -> None:
        _check_limit(connection, namespace)
        connection.execute(update(link_attempts).where(link_attempts.c.namespace == namespace).values(digest=None))
        connection.execute(insert(link_attempts).values(namespace=namespace, made_at=now(), digest=_digest(code)))

    core.database.write(write, EVERYONE)
    return code


def redeem(core: Core, namespace: str, code: str) -> str:
    """Use the code up, and return the namespace of the person who asked for it."""

    def write(connection: Connection) -> str | None:
        _check_limit(connection, namespace)
        if (issuer := _spend(connection, code)) is None:
            connection.execute(insert(link_attempts).values(namespace=namespace, made_at=now()))
        return issuer

    # Raised out here, so that the wrong guess is committed.
    if (issuer := core.database.write(write, EVERYONE)) is None:
        raise MemoryOSError(
            "bad_code",
            f"That code is wrong, used or more than {MINUTES} minutes old. Nothing was linked. "
            "Get a new one with /mem link on your other account.",
            f"验证码有误、已使用或已超过 {MINUTES} 分钟，没有关联任何账号。请在另一个账号上用 /mem link 重新获取。",
        )
    return issuer


def cancel(core: Core, code: str) -> None:
    """For a code that others have seen."""
    core.database.write(lambda connection: _spend(connection, code), EVERYONE)


def _spend(connection: Connection, code: str) -> str | None:
    spend = update(link_attempts).where(link_attempts.c.digest == _digest(code)).values(digest=None)
    issuer: str | None = connection.scalar(spend.returning(link_attempts.c.namespace))
    return issuer


def _check_limit(connection: Connection, namespace: str) -> None:
    advance(connection, namespace)  # its lock keeps guesses that are sent at once from all passing the count
    connection.execute(delete(link_attempts).where(link_attempts.c.made_at < now() - timedelta(minutes=MINUTES)))
    made = select(func.count()).select_from(link_attempts).where(link_attempts.c.namespace == namespace)
    if connection.execute(made).scalar_one() >= _ATTEMPTS:
        raise MemoryOSError(
            "too_many_attempts",
            f"That was too many attempts to link. Nothing was linked. Try again in {MINUTES} minutes.",
            f"关联尝试次数过多，没有关联任何账号。请 {MINUTES} 分钟后再试。",
        )


def _digest(code: str) -> str:
    plain = "".join(filter(str.isalnum, in_form("NFKC", code))).upper()
    return hashlib.sha256(plain.encode()).hexdigest()
