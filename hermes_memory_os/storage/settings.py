from typing import Literal

from pydantic import Field

from hermes_memory_os.base.config import Section


class PostgresSettings(Section):
    key = "postgres"

    pool_size: int = Field(8, ge=1, le=100, description="The most connections that one process holds. Read at start.")
    connect_seconds: float = Field(
        5,
        gt=0,
        le=600,
        description="How long to wait for the server. If set, it replaces the URL's `connect_timeout`. Read at start.",
    )
    statement_seconds: float = Field(
        25,
        ge=0.01,
        le=3600,
        description="The server ends a statement after this long. Imports, backups and upgrades are exempt. "
        "Read at start.",
    )
    tls: Literal["", "disable", "prefer", "require", "verify-ca", "verify-full"] = Field(
        "", description="Replaces the URL's `sslmode`, whose default is `prefer`. Read at start."
    )
    tls_ca_file: str = Field(
        "", description="The certificate that `verify-ca` and `verify-full` trust, as `sslrootcert`. Read at start."
    )
