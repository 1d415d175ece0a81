"""Refuses a model's write that holds a password or a key. Only a person's own command saves one."""

from collections.abc import Sequence

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph import kept_secrets
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.known_secrets import KnownSecrets
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.text.secrets import find_secrets, mask_name, secrets_in

FOR_THE_PERSON = MemoryOSError(
    "secret",
    "It holds a password or a key. To keep it anyway, send `/mem add <text>`.",
    "其中含有密码或密钥。如果确实要保存，请发送 `/mem add <内容>`。",
)
FOR_THE_MODEL = (
    "The text holds a password or a key, so nothing was saved. Only the person can keep one, by typing /mem add and "
    "the text. Tell them so, and do not try another way. You may save the rest without the secret."
)


def check(core: Core, scope: Scope, write: Write) -> None:
    if _brings_a_secret(Graph(core, scope), write):
        raise MemoryOSError("secret", FOR_THE_MODEL, FOR_THE_PERSON.words.zh)


def any_holds_one(core: Core, scope: Scope, texts: Sequence[str]) -> bool:
    known = core.service(KnownSecrets).of(core.access(scope).namespace)
    return bool(secrets_in(*texts, known=known))


def _brings_a_secret(graph: Graph, write: Write) -> bool:
    """A change to a fact may leave in it the secrets that the person saved there."""
    known = graph.core.service(KnownSecrets).of(graph.access.namespace)
    match write.action:
        case "create":
            return bool(_in_text(write, known)) or _in_name(write.target, known)
        case "update":
            found = _in_text(write, known)
            return bool(found and found - _kept_in_target(graph, write))
        case "alias":
            return _in_name(Uri.stored(write.text), known)
        case "keyword":
            return bool(find_secrets(write.text, {secret.lower() for secret in known}))
    return False


def _in_text(write: Write, known: set[str]) -> set[str]:
    in_text = secrets_in(write.text, known=known, names=write.target.segments)
    return in_text | secrets_in(write.disclosure or "", known=known)


def _in_name(uri: Uri, known: set[str]) -> bool:
    return mask_name(uri.path, known) != uri.path


def _kept_in_target(graph: Graph, write: Write) -> set[str]:
    entry = graph.find(write.target, shared=write.shared)
    if not entry or not (fact := entry.version):
        return set()
    return graph.read(lambda connection, _: kept_secrets.kept_in(connection, fact))
