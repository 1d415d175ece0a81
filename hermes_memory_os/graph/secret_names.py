"""Masks the secrets in facts' URIs, titles and keywords, which an earlier release or an import may have let in."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, bindparam

from hermes_memory_os.graph import kept_secrets, versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tables import versions as version_rows
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.tools import model_call
from hermes_memory_os.kernel.uri import Uri, is_uri
from hermes_memory_os.storage.schema import batches
from hermes_memory_os.text.secrets import mask_name, mask_secrets

T = TypeVar("T")

_URIS = frozenset({"uri", "parent", "original", "alias", "aliases", "similar", "paths", "migration_target"})
_PARTS_OF_URIS = frozenset({"path", "name"})
_EVER_AT = versions.ANY.where(
    version_rows.c.namespace.in_(bindparam("namespaces", expanding=True)),
    version_rows.c.uri.in_(bindparam("uris", expanding=True)),
)


def shown_names(graph: Graph, result: T) -> T:
    """A person's own command shows what is stored."""
    return masked(graph, result) if model_call.get() else result


def for_recall(graph: Graph, facts: Sequence[Version]) -> list[Version]:
    """`Graph.for_model`, with the URIs masked too."""
    uris = masked_uris(graph, [fact.uri for fact in facts])
    return [replace(graph.for_model(fact), uri=uri) for fact, uri in zip(facts, uris, strict=True)]


def masked_uris(graph: Graph, uris: list[str]) -> list[str]:
    return masked(graph, {"uri": uris})["uri"]


def masked(graph: Graph, result: T) -> T:
    """For lists and mappings with the keys of a tool's result."""
    if not (uris := list(set(_uris_in(result)))):
        return result
    secrets = graph.read_with_rooms(_secrets_at, uris)
    return cast(T, _masked(result, "", secrets, set()))


def _uris_in(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _uris_in(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _uris_in(item, key)
    elif key in _URIS and isinstance(value, str) and is_uri(value):
        yield from _with_ancestors(value)


def _with_ancestors(uri: str) -> list[str]:
    return [uri, *map(str, Uri.stored(uri).ancestors)]


def _secrets_at(connection: Connection, namespaces: Sequence[str], uris: Sequence[str]) -> dict[str, set[str]]:
    """By URI, the secrets in the text of any version. A name may repeat one, where nothing shows it to be a secret."""
    secrets: dict[str, set[str]] = defaultdict(set)
    for some in batches(uris):
        for version in versions.fetch(connection, _EVER_AT, namespaces=list(namespaces), uris=some):
            if found := kept_secrets.secrets_of(version.uri, version.draft):
                secrets[version.uri] |= found - kept_secrets.kept_in(connection, version)
    return secrets


def _masked(value: Any, key: str, secrets: Mapping[str, set[str]], known: Collection[str]) -> Any:
    """`known` are the secrets of the fact that `value` describes."""

    def secrets_of(uri: str) -> set[str]:
        return {*known, *(secret for place in _with_ancestors(uri) for secret in secrets.get(place, ()))}

    if isinstance(value, Mapping):
        own = secrets_of(value["uri"]) if isinstance(value.get("uri"), str) else known
        return {name: _masked(item, name, secrets, own) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, key, secrets, known) for item in value]
    if not isinstance(value, str):
        return value
    if key == "keyword":  # a name that looks random is taken for an id, but such a keyword is masked
        return mask_secrets(mask_name(value, known))
    return mask_name(value, secrets_of(value)) if key in _URIS | _PARTS_OF_URIS else value
