"""The role as which gateways use a PostgreSQL store: it reads and writes rows, and owns nothing."""

import base64
import hashlib
import hmac
import secrets

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import Command
from hermes_memory_os.storage import isolation

_ITERATIONS = 4096
_INSUFFICIENT_PRIVILEGE = "42501"
_IS_NEON = text("SELECT to_regrole('neon_superuser') IS NOT NULL")
_IS_PRIVILEGED = text("""
    SELECT rolsuper OR rolbypassrls OR rolcreaterole OR pg_has_role(r.oid, c.relowner, 'MEMBER')
    FROM pg_roles r, pg_class c WHERE rolname = :role AND c.oid = 'namespaces'::regclass
""")


def provide(connection: Connection, role: str, *, new_password: bool) -> str | None:
    """Create the role or renew its rights. Returns its password, unless it keeps the one that it had."""
    name, password = isolation.quoted(role), None
    privileged = connection.scalar(_IS_PRIVILEGED, {"role": role})
    if privileged:
        raise MemoryOSError(
            "bad_argument",
            f"The role {role} could switch row-level security off. Nothing was changed; name another with --role.",
            f"角色 {role} 有权关闭行级安全。未做任何更改，请用 --role 指定另一个角色。",
        )
    if privileged is None:
        _manage(connection, f"CREATE ROLE {name} LOGIN NOINHERIT", role)
    if privileged is None or new_password:
        password = secrets.token_urlsafe(24)
        # Neon refuses a hashed password, and takes no connection without TLS.
        sent = password if connection.scalar(_IS_NEON) else _verifier(password)
        _manage(connection, f"ALTER ROLE {name} PASSWORD '{sent}'", role)
    connection.exec_driver_sql(f"GRANT CONNECT ON DATABASE {isolation.quoted(database_name(connection))} TO {name}")
    isolation.secure(connection, [role])
    return password


def database_name(connection: Connection) -> str:
    return str(connection.scalar(text("SELECT current_database()")))


def logged_in(connection: Connection) -> str:
    return str(connection.scalar(text("SELECT session_user")))


def _manage(connection: Connection, statement: str, role: str) -> None:
    try:
        connection.exec_driver_sql(statement)
    except DBAPIError as error:
        if getattr(error.orig, "sqlstate", None) != _INSUFFICIENT_PRIVILEGE:
            raise
        migrate = Command("migrate --to URL")
        raise MemoryOSError(
            "cannot_create_role",
            f"This login may not create or change the role {role}, which some hosts forbid. The profile keeps its "
            f"store. To use this login itself, run `{migrate}` with the same URL.",
            f"当前登录无权创建或修改角色 {role}，有些托管服务禁止这样做。本配置档仍使用原来的记忆库。"
            f"若要直接使用这个登录，请用同一个 URL 运行 `{migrate}`。",
        ) from None


def _verifier(password: str) -> str:
    """SCRAM-SHA-256 as the server stores it, so that the password reaches neither the network nor the server's log."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, _ITERATIONS)
    stored = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    parts = [base64.b64encode(part).decode() for part in (salt, stored, hmac.digest(salted, b"Server Key", "sha256"))]
    return f"SCRAM-SHA-256${_ITERATIONS}:{parts[0]}${parts[1]}:{parts[2]}"
