"""A secret that a person saved by their own command is recalled whole. Any other that a fact holds is masked."""

from dataclasses import replace

from sqlalchemy import Connection

from hermes_memory_os.graph.versions import Draft, Version, origins_of
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.secrets import mask_secrets, secrets_in


def secrets_of(uri: str, draft: Draft) -> set[str]:
    return secrets_in(draft.content, names=Uri.stored(uri).segments) | secrets_in(draft.disclosure)


def masked(uri: str, draft: Draft) -> Draft:
    if not (known := secrets_of(uri, draft)):
        return draft
    content = mask_secrets(draft.content, known, Uri.stored(uri).segments)
    return replace(draft, content=content, disclosure=mask_secrets(draft.disclosure, known))


def kept_in(connection: Connection, version: Version) -> set[str]:
    """The version's secrets, if they were saved on purpose."""
    if not (secrets := secrets_of(version.uri, version.draft)):
        return set()
    origin = origins_of(connection, [version.id]).get(version.id)
    return secrets if origin and origin.allows_secrets else set()


def carries_on(connection: Connection, previous: Version, draft: Draft) -> bool:
    """Whether a new text holds secrets, and only those that the person had saved in this fact."""
    secrets = secrets_of(previous.uri, draft)
    return bool(secrets) and secrets <= kept_in(connection, previous)
