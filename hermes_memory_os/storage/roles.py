"""The role as which gateways use a PostgreSQL store: it reads and writes rows, and owns nothing."""

import base64
import hashlib
import hmac
import secrets

from sqlalchemy import Connection, text

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.storage import isolation

_ITERATIONS = 4096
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
        connection.exec_driver_sql(f"CREATE ROLE {name} LOGIN NOINHERIT")
    if privileged is None or new_password:
        password = secrets.token_urlsafe(24)
        connection.exec_driver_sql(f"ALTER ROLE {name} PASSWORD '{_verifier(password)}'")
    connection.exec_driver_sql(f"GRANT CONNECT ON DATABASE {isolation.quoted(database_name(connection))} TO {name}")
    isolation.secure(connection, [role])
    return password


def database_name(connection: Connection) -> str:
    return str(connection.scalar(text("SELECT current_database()")))


def _verifier(password: str) -> str:
    """SCRAM-SHA-256 as the server stores it, so that the password reaches neither the network nor the server's log."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, _ITERATIONS)
    stored = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    parts = [base64.b64encode(part).decode() for part in (salt, stored, hmac.digest(salted, b"Server Key", "sha256"))]
    return f"SCRAM-SHA-256${_ITERATIONS}:{parts[0]}${parts[1]}:{parts[2]}"
