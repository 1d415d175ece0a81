"""A database with the overlay's schema and policies, and a Hindsight that only lists."""

import secrets
import uuid
from urllib.parse import parse_qs, urlsplit

from tests.rig.postgres import sql
from tests.rig.servers import JsonServer

ROOT = "00000000-0000-0000-0000-000000000000"

_MADE = "created_at timestamptz DEFAULT now()"
_NODE = "varchar(36) REFERENCES mg_nodes ON DELETE CASCADE"
_ADMIN = "current_setting('app.is_admin', true) = 'true'"
_VISIBLE = f"{_ADMIN} OR namespace IS NULL OR namespace IN ('', current_setting('app.current_namespace', true))"
# As the standalone UI makes them, which allows more nulls.
_TABLES = {
    "mg_nodes": f"uuid varchar(36) PRIMARY KEY, {_MADE}, last_accessed_at timestamptz",
    "mg_memories": f"""id serial PRIMARY KEY, node_uuid {_NODE}, content text NOT NULL, deprecated bool DEFAULT false,
        migrated_to int REFERENCES mg_memories, {_MADE}, security_level text DEFAULT 'public'""",
    "mg_edges": f"""id serial PRIMARY KEY, parent_uuid {_NODE} NOT NULL, child_uuid {_NODE} NOT NULL,
        name varchar(256) NOT NULL, priority int DEFAULT 0, disclosure text, {_MADE},
        UNIQUE (parent_uuid, child_uuid)""",
    "mg_paths": f"""namespace varchar(64) DEFAULT '', domain varchar(64) DEFAULT 'core', path varchar(512),
        edge_id int REFERENCES mg_edges, node_uuid {_NODE}, {_MADE}, PRIMARY KEY (namespace, domain, path)""",
    "mg_glossary_keywords": f"""id serial PRIMARY KEY, keyword text NOT NULL, node_uuid {_NODE} NOT NULL,
        namespace varchar(64) NOT NULL DEFAULT '', {_MADE}""",
    "mg_search_documents": "namespace varchar(64), domain varchar(64), path varchar(512), content text NOT NULL",
    "mg_access_logs": f"id serial PRIMARY KEY, node_uuid {_NODE} NOT NULL, accessed_at timestamptz DEFAULT now()",
    "mg_access_log": "id serial PRIMARY KEY",
    "mg_snapshots": "id serial PRIMARY KEY, uri text",
}
_POLICIES = {
    "mg_paths": _VISIBLE,
    "mg_glossary_keywords": _VISIBLE,
    "mg_search_documents": _VISIBLE,
    "mg_memories": f"{_ADMIN} OR node_uuid IN (SELECT node_uuid FROM mg_paths)",
    "mg_edges": f"{_ADMIN} OR parent_uuid = '{ROOT}' OR parent_uuid IN (SELECT node_uuid FROM mg_paths)",
}


def _literal(value):
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


class Overlay:
    """Rows are gathered, and written by `save`."""

    def __init__(self, server):
        name = f"hindsight_{secrets.token_hex(4)}"
        sql(server.admin_url, f"CREATE DATABASE {name} STRATEGY file_copy", f"CREATE ROLE {name} LOGIN PASSWORD 'p@ss'")
        self.admin_url = server.admin_url.rpartition("/")[0] + f"/{name}"
        self.url = f"postgresql+asyncpg://{name}:p%40ss@127.0.0.1:{server.port}/{name}"
        self._waiting = [f"CREATE TABLE {table} ({columns})" for table, columns in _TABLES.items()]
        for table, rule in _POLICIES.items():
            self._waiting.append(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
            self._waiting.append(f"CREATE POLICY isolation ON {table} USING ({rule})")
        self._waiting.append(f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {name}")
        self._edges = {}
        self.add("mg_nodes", uuid=ROOT)

    def add(self, table, **row):
        self._waiting.append(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(map(_literal, row.values()))})"
        )

    def node(self, namespace, uri, *texts, name=None, level="public", **edge):
        """The texts are its versions, a day apart. Without a `uri` it has no path."""
        node = str(uuid.uuid4())
        self.add("mg_nodes", uuid=node)
        for day, text in enumerate(texts, 1):
            old, time = day < len(texts), f"2026-05-{day:02} 08:00Z"
            self.add("mg_memories", node_uuid=node, content=text, deprecated=old, created_at=time, security_level=level)
        if uri or name:
            self._edges[node] = len(self._edges) + 1
            name = name or uri.rpartition("/")[2]
            self.add("mg_edges", id=self._edges[node], parent_uuid=ROOT, child_uuid=node, name=name, **edge)
        if uri:
            self.path(namespace, uri, node)
        return node

    def path(self, namespace, uri, node, **more):
        domain, _, path = uri.partition("://")
        row = {"namespace": namespace, "domain": domain, "path": path, "edge_id": self._edges[node], "node_uuid": node}
        self.add("mg_paths", **row | more)

    def save(self, *statements):
        sql(self.admin_url, *self._waiting, *statements, "SELECT 1")
        self._waiting = []

    def contents(self):
        return {table: sorted(sql(self.admin_url, f"SELECT t::text FROM {table} t")) for table in _TABLES}


class Banks(JsonServer):
    def __init__(self, banks):
        super().__init__()
        self._banks = banks

    def answer(self, method, path, body):
        parts = urlsplit(path)
        offset, limit = (int(parse_qs(parts.query)[key][0]) for key in ("offset", "limit"))
        if parts.path == "/v1/default/banks":
            key, items = "banks", [{"bank_id": bank} for bank in self._banks]
        else:
            bank = parts.path.removeprefix("/v1/default/banks/").removesuffix("/memories/list")
            units = enumerate(self._banks[bank])
            key, items = (
                "items",
                [{"id": f"{bank}/{n}", "text": text, "date": "2026-05-01T08:00:00Z"} for n, text in units],
            )
        return 200, {key: items[offset : offset + limit], "total": len(items)}
