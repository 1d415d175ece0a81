"""PostgreSQL URLs: checked, completed from the settings, and shown without their password."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.storage.settings import PostgresSettings

_SCHEME = re.compile(r"\Apostgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)


def dsn_of(url: str, settings: PostgresSettings) -> str:
    """The URL as asyncpg takes it."""
    dsn = _SCHEME.sub("postgresql://", url.strip())
    address(dsn)
    authority = settings.tls_ca_file and str(Path(settings.tls_ca_file).expanduser())
    tls = {key: value for key, value in (("sslmode", settings.tls), ("sslrootcert", authority)) if value}
    base, _, query = dsn.partition("?")
    return f"{base}?{urlencode(dict(parse_qsl(query)) | tls)}" if tls else dsn


def address(url: str) -> str:
    """``host:port/database``."""
    with suppress(ValueError):
        parts = urlsplit(_SCHEME.sub("postgresql://", url.strip()))
        if parts.scheme == "postgresql" and "@" not in parts.path + parts.query + parts.fragment:
            return f"{parts.hostname or 'local'}:{parts.port or 5432}{parts.path}"
    # The URL is not quoted, because it may hold a password.
    raise MemoryOSError(
        "bad_config",
        "The database URL (MEMORY_OS_DATABASE_URL or memory_os.database_url) must look like "
        "postgresql://user:password@host:5432/database, with special characters percent-encoded. "
        "Nothing was changed; correct it, or remove it to use SQLite.",
        "数据库 URL（MEMORY_OS_DATABASE_URL 或 memory_os.database_url）应形如 "
        "postgresql://user:password@host:5432/database，特殊字符需百分号编码。"
        "未做任何更改；请修正，或删除它以使用 SQLite。",
    )


def may_be_overheard(dsn: str) -> bool:
    """Whether the URL leads to another machine, and does not insist on TLS."""
    parts = urlsplit(dsn)
    is_near = unquote(parts.hostname or "/").startswith("/") or parts.hostname in ("localhost", "127.0.0.1", "::1")
    return not is_near and dict(parse_qsl(parts.query)).get("sslmode") not in ("require", "verify-ca", "verify-full")


def role_of(url: str) -> str:
    return unquote(urlsplit(url).username or "")


def as_role(url: str, role: str, password: str, database: str) -> str:
    """The same server and options, for another login. `database` is for a URL that names none.

    A name in the URL stays, since a pooler may know the database by another name than the server does.
    """
    parts = urlsplit(url.strip())
    options = [pair for pair in parse_qsl(parts.query) if pair[0] not in ("user", "password", "passfile", "dbname")]
    database = unquote(parts.path.lstrip("/")) or dict(parse_qsl(parts.query)).get("dbname") or database
    login = f"{quote(role, safe='')}:{quote(password, safe='')}"
    query = f"?{urlencode(options)}" if options else ""
    return f"postgresql://{login}@{parts.netloc.rpartition('@')[2]}/{quote(database, safe='')}{query}"
