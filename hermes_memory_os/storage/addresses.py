"""PostgreSQL URLs: checked, taken apart, and shown without their password."""

import re
from contextlib import suppress
from itertools import cycle
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from hermes_memory_os.base.errors import MemoryOSError

_SCHEME = re.compile(r"\Apostgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)


def address(url: str) -> str:
    """``host:port/database``, with commas between several hosts."""
    servers = ",".join(f"{host or 'local'}:{port}" for host, port in hosts(url))
    return servers + urlsplit(without_options(url)).path


def without_options(url: str) -> str:
    hosts(url)  # refuses a URL that is not well formed
    return _SCHEME.sub("postgresql://", url.strip()).partition("?")[0]


def options_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.strip().partition("?")[2]))


def hosts(url: str) -> list[tuple[str, int]]:
    """Each server's name or socket folder, and its port. The name is empty if the URL leaves it to the driver."""
    with suppress(ValueError):
        parts, options = urlsplit(_SCHEME.sub("postgresql://", url.strip())), options_of(url)
        if parts.scheme == "postgresql" and "@" not in parts.path + parts.query + parts.fragment:
            listed = parts.netloc.rpartition("@")[2] or quote(options.get("host", ""), safe=",:[]")
            servers = [urlsplit(f"//{server}") for server in listed.split(",")]
            ports = cycle(map(int, options.get("port", "5432").split(",")))
            return [
                (unquote(server.hostname or ""), server.port or port)
                for server, port in zip(servers, ports, strict=False)
            ]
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


def login_of(url: str) -> str:
    return unquote(urlsplit(url.strip()).username or "") or options_of(url).get("user", "")


def login_for(role: str, admin_url: str, admin_role: str) -> str:
    """A pooler may want more than the role, as in Supabase's ``role.project``. The administrator's login shows what."""
    found = re.fullmatch(rf"{re.escape(admin_role)}([.@].+)", login_of(admin_url))
    return role + found[1] if found else role


def as_role(url: str, login: str, password: str, database: str) -> str:
    """The same server and options, for another login. `database` is for a URL that names none.

    A name in the URL stays, since a pooler may know the database by another name than the server does.
    """
    parts = urlsplit(url.strip())
    options = [pair for pair in parse_qsl(parts.query) if pair[0] not in ("user", "password", "passfile", "dbname")]
    database = unquote(parts.path.lstrip("/")) or dict(parse_qsl(parts.query)).get("dbname") or database
    credentials = f"{quote(login, safe='')}:{quote(password, safe='')}"
    query = f"?{urlencode(options)}" if options else ""
    return f"postgresql://{credentials}@{parts.netloc.rpartition('@')[2]}/{quote(database, safe='')}{query}"
