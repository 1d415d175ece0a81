"""Row-level security on PostgreSQL: a transaction sees the namespaces that it named, and without a name nothing."""

from collections.abc import Collection

from sqlalchemy import Connection, text

from hermes_memory_os.storage.database import EVERYONE

SETTING = "memory_os.namespaces"
_POLICY = "own_namespaces"

# On a connection that was used before, an unset setting is '' and not NULL. A subquery is worked out once a statement.
_NAMED = f"NULLIF(current_setting('{SETTING}', true), '')::text[]"
_RULE = f"namespace <> '' AND (namespace = ANY ((SELECT {_NAMED})::text[]) OR (SELECT '{EVERYONE}' = ANY ({_NAMED})))"

_UNGUARDED = text(f"""
    SELECT c.relname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'namespace'
    WHERE c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND c.relkind = 'r'
      AND NOT (c.relrowsecurity AND c.relforcerowsecurity
               AND EXISTS (SELECT FROM pg_policy p WHERE p.polrelid = c.oid AND p.polname = '{_POLICY}'))
    ORDER BY c.relname
""")
_WRITERS = text("""
    SELECT pg_get_userbyid(acl.grantee) FROM pg_class c, aclexplode(coalesce(c.relacl, acldefault('r', c.relowner))) acl
    WHERE c.oid = 'namespaces'::regclass AND acl.privilege_type = 'INSERT' AND acl.grantee <> 0
      AND pg_get_userbyid(acl.grantee) <> current_user
""")


def unguarded(connection: Connection) -> list[str]:
    """The tables that have a namespace and lack the policy."""
    return list(connection.scalars(_UNGUARDED))


def is_bypassed(connection: Connection) -> bool:
    return bool(connection.scalar(text("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")))


def secure(connection: Connection, new_roles: Collection[str] = ()) -> None:
    """Run after every upgrade, so that a new table has its policy and its grants without its revision saying so."""
    for table in unguarded(connection):
        name = quoted(table)
        connection.exec_driver_sql(f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        connection.exec_driver_sql(f"DROP POLICY IF EXISTS {_POLICY} ON {name}")
        connection.exec_driver_sql(f"CREATE POLICY {_POLICY} ON {name} USING ({_RULE})")
    schema = quoted(connection.scalar(text("SELECT current_schema()")))
    for role in map(quoted, {*connection.scalars(_WRITERS), *new_roles}):
        # No TRUNCATE, which ignores policies. A restore needs UPDATE on the sequences.
        connection.exec_driver_sql(f"GRANT USAGE ON SCHEMA {schema} TO {role}")
        connection.exec_driver_sql(f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO {role}")
        connection.exec_driver_sql(f"GRANT USAGE, SELECT, UPDATE ON ALL SEQUENCES IN SCHEMA {schema} TO {role}")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
