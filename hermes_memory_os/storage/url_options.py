"""Makes the options of a PostgreSQL URL fit asyncpg, which would send those that it does not know to the server.

An option that asks for security is followed, replaced with a note, or refused. It is never just dropped.
"""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import certifi

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.storage import addresses
from hermes_memory_os.storage.settings import PostgresSettings

_IGNORED = {
    # libpq's tuning
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),
    *("client_encoding", "fallback_application_name", "load_balance_hosts", "sslcompression", "gssdelegation"),
    *("min_protocol_version", "max_protocol_version"),
    # What hosts put into their URLs for other drivers
    *("pgbouncer", "supa", "schema", "connection_limit", "pool_timeout"),
    *("statement_cache_size", "prepared_statement_cache_size"),
}
# What asyncpg cannot do, and the values that do not insist on it.
_UNSUPPORTED = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "sslcertmode": ("allow",),
    "sslsni": ("1",),
    **dict.fromkeys(("require_auth", "requirepeer", "sslcrldir", "hostaddr"), ()),
}
_ENCRYPTED = ("require", "verify-ca", "verify-full")
_AS_SSLMODE = {"true": "require", "1": "require", "false": "prefer", "0": "prefer"}

_BINDING_REPLACED = Words(
    "The driver cannot do the URL's channel_binding=require, so the server's certificate and name are verified "
    "instead (sslmode=verify-full).",
    "驱动不支持 URL 中的 channel_binding=require，因此改为校验服务器的证书和主机名（sslmode=verify-full）。",
)
_ROOTS_UNUSED = Words(
    "The server's certificate is not checked: sslrootcert and sslcrl need sslmode=verify-full.",
    "没有校验服务器的证书：sslrootcert 和 sslcrl 需要配合 sslmode=verify-full。",
)


@dataclass(frozen=True)
class Connecting:
    dsn: str  # the URL as asyncpg takes it
    seconds: float  # to wait for the server
    notes: tuple[Words, ...]  # where this differs from what the URL asks for


def connecting(url: str, settings: PostgresSettings) -> Connecting:
    options = addresses.options_of(url)
    _follow_tls_settings(options, settings)
    notes = []
    if options.get("channel_binding") == "require":
        del options["channel_binding"]
        _verify_fully(url, options, "channel_binding=require")
        notes.append(_BINDING_REPLACED)
    if options.get("sslrootcert", os.environ.get("PGSSLROOTCERT")) == "system":
        _verify_fully(url, options, "sslrootcert=system")
    if options.keys() & {"sslrootcert", "sslcrl"} and _sslmode(options) not in _ENCRYPTED:
        notes.append(_ROOTS_UNUSED)

    for name, harmless in _UNSUPPORTED.items():
        if name in options and options[name] not in harmless:
            raise _refusal(Words(f"the driver cannot follow its {name}", f"驱动不支持其中的 {name}"))
    if ignored := ", ".join(sorted(options.keys() & {*_IGNORED, *_UNSUPPORTED})):
        notes.append(Words(f"These options of the URL are ignored: {ignored}.", f"URL 中的这些选项已忽略：{ignored}。"))
    seconds = _seconds(options.pop("connect_timeout", "0"), settings)
    kept = {name: value for name, value in options.items() if name not in _IGNORED and name not in _UNSUPPORTED}
    return Connecting(addresses.without_options(url) + (f"?{urlencode(kept)}" if kept else ""), seconds, tuple(notes))


def may_be_overheard(dsn: str) -> bool:
    """Whether the URL may lead to another machine, and does not insist on TLS."""
    near = (host.startswith("/") or host in ("", "localhost", "127.0.0.1", "::1") for host, _ in addresses.hosts(dsn))
    return not all(near) and _sslmode(addresses.options_of(dsn)) not in _ENCRYPTED


def _follow_tls_settings(options: dict[str, str], settings: PostgresSettings) -> None:
    for other_spelling in ("ssl", "requiressl"):
        if value := options.pop(other_spelling, "").lower():
            mode = _AS_SSLMODE.get(value, value)
            if options.setdefault("sslmode", mode) not in _ENCRYPTED and mode in _ENCRYPTED:
                raise _refusal(Words(f"its {other_spelling} contradicts sslmode", f"{other_spelling} 与 sslmode 矛盾"))
    if settings.tls:
        options["sslmode"] = settings.tls
    if settings.tls_ca_file:
        options["sslrootcert"] = str(Path(settings.tls_ca_file).expanduser())


def _verify_fully(url: str, options: dict[str, str], asked: str) -> None:
    """Against the authority that the user has named in any of libpq's ways, or else against the public ones."""
    is_socket = any(not host or host.startswith("/") for host, _ in addresses.hosts(url))
    if is_socket or options.get("sslmode") == "disable":
        raise _refusal(Words(f"its {asked} needs TLS and a host name", f"其中的 {asked} 需要 TLS 和主机名"))
    options["sslmode"] = "verify-full"
    roots = options.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    if roots == "system" or not (roots or _has_default_roots()):
        options["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()


def _has_default_roots() -> bool:
    windows = os.name == "nt" and os.environ.get("APPDATA")
    return (Path(windows, "postgresql") if windows else Path.home() / ".postgresql").joinpath("root.crt").exists()


def _sslmode(options: dict[str, str]) -> str:
    return options.get("sslmode") or os.environ.get("PGSSLMODE", "prefer")


def _seconds(connect_timeout: str, settings: PostgresSettings) -> float:
    """To libpq, 0 means no limit. A turn needs one."""
    if not connect_timeout.isdecimal():
        raise _refusal(Words("its connect_timeout is not a number of seconds", "其中的 connect_timeout 不是秒数"))
    if "connect_seconds" in settings.model_fields_set:
        return settings.connect_seconds
    return min(int(connect_timeout), 600) or settings.connect_seconds


def _refusal(cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_config",
        f"The database URL cannot be used: {cause.en}. Nothing was changed. Correct or remove that option; "
        "sslmode=verify-full encrypts the connection and proves who the server is.",
        f"无法使用该数据库 URL：{cause.zh}。未做任何更改。请修正或去掉该选项；"
        "sslmode=verify-full 可以加密连接并验证服务器的身份。",
    )
