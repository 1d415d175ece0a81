"""The graph follows a notes file."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from hermes_memory_os.base.profile import lookup
from hermes_memory_os.base.scope import OWNER, Access, Scope
from hermes_memory_os.capture import notes, pauses
from hermes_memory_os.capture.compare import support
from hermes_memory_os.capture.mirror import meaning
from hermes_memory_os.capture.mirror.ledger import Link, Page, key_of, link_to, text_of
from hermes_memory_os.capture.mirror.meaning import NoteEdit, Outcome
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.graph import edits, searching, versions, writes
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.tree import Tree
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS, Draft, Version, digest
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.known_secrets import KnownSecrets
from hermes_memory_os.kernel.uri import RULES, Uri
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.storage.receipts import Receipts
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import mask_secrets, secrets_in

_QUOTE_CHARS = 300
_SWITCHES = {"MEMORY.md": "memory_enabled", "USER.md": "user_profile_enabled"}


def follow(core: Core, scope: Scope, name: str, page: Page, edit: NoteEdit) -> bool:
    """Returns whether the graph has changed."""
    access = core.access(scope)
    namespace, entries = access.namespace, notes.entries(core.home, access.namespace, name)
    present = {key_of(entry): text_of(entry) for entry in entries}
    new = [text for key, text in present.items() if key not in page.links and _may_be_a_fact(core, namespace, text)]
    lost = {key: link for key, link in page.links.items() if key not in present}
    if not (new or lost) or (new and pauses.is_paused(core, scope)):
        return False
    if lost and not notes.is_utf8(core.home, namespace, name):  # `doctor` says so
        return False
    elsewhere = {text_of(one) for file in notes.FILES.values() for one in notes.entries(core.home, namespace, file)}

    def look(connection: Connection) -> tuple[list[Version], list[Version], list[Version]]:
        stood_for = {node: said for link in lost.values() for node, said in link.items()}
        facts = versions.current(connection, [namespace], list(stood_for)).values()
        gone = [one for one in facts if digest(one.content) == stood_for[one.node_id] and one.content not in elsewhere]
        origins, tree = versions.origins_of(connection, [fact.id for fact in gone]), Tree(connection, namespace)
        rules = [fact for fact in gone if any(Uri.stored(uri).domain == RULES for uri in tree.names(fact.node_id))]
        return gone, [fact for fact in gone if origins[fact.id].via not in ("notes", "import")], rules

    gone, saved_otherwise, rules = core.database.read(look, namespace)
    # A standing rule changes only on the person's word.
    gone = [fact for fact in gone if fact not in rules or meaning.is_opposed(fact.content, edit)]
    before = [*(text for text in present.values() if text not in new), *(fact.content for fact in gone)]
    was_full = edit.short_of_room or notes.is_short_of_room(core.config.hermes, name, before, new)
    was_wiped = not entries and not edit.operations  # which may be an accident
    for_room = [fact for fact in gone if was_full or was_wiped or digest(fact.content) not in lost]
    outcome = meaning.interpret(edit, new, gone, for_room)
    # A note may go just because the graph has it too.
    outcome.deleted = [
        fact for fact in outcome.deleted if fact not in saved_otherwise or meaning.is_opposed(fact.content, edit)
    ]
    if not _adopts(core, name):
        outcome.added = list(filter(edit.wrote, outcome.added))

    links, counters = {text: link_to(facts) for text, facts in outcome.shortened.items()}, list[int]()
    if outcome.added or outcome.revised or outcome.deleted:
        saved, counters = core.database.write(
            lambda connection: _save(connection, access, name, outcome, edit), namespace
        )
        links |= saved
    page.links = {key: link for key, link in page.links.items() if key not in lost}
    page.links |= {key_of(text): link for text, link in links.items()}
    page.taken_out |= link_to(outcome.deleted)
    for counter in counters:
        core.indexes.analyse(searching.FACTS, namespace, counter)
    return bool(counters)


def _may_be_a_fact(core: Core, namespace: str, text: str) -> bool:
    if not 0 < len(text) <= MAX_CONTENT_CHARS or unstorable(text):
        return False
    return not secrets_in(text, known=core.service(KnownSecrets).of(namespace))


def _adopts(core: Core, name: str) -> bool:
    """Whether entries become facts that no call of the model's was seen to write."""
    is_in_use = lookup(core.config.hermes, "memory", _SWITCHES[name]) is not False
    return is_in_use and core.config.section(CaptureSettings).mode == "limited_auto"


def _save(
    connection: Connection, access: Access, name: str, outcome: Outcome, edit: NoteEdit
) -> tuple[dict[str, Link], list[int]]:
    """Returns the link of each new entry, and the counters of the changes."""
    namespace, parent = access.namespace, Uri.stored(notes.PARENTS[name])
    links: dict[str, Link] = {}
    changes: list[Change] = []

    def begin(text: str = "", known: str = "") -> Change:
        if edit.wrote(text) or (edit.operations and not text):
            quote = support.stated(text, edit.said, edit.today, known=known, loosely=not edit.origin.outside)
            origin = replace(
                edit.origin, via="notes", quote=clip(mask_secrets(quote), _QUOTE_CHARS) or edit.origin.quote
            )
            changes.append(Change(connection, namespace, access, origin))
        else:  # whoever happens to speak next did not write it
            unknown = replace(access, author=OWNER if namespace == OWNER else "")
            changes.append(Change(connection, namespace, unknown, Origin(via="notes")))
        return changes[-1]

    def twins(text: str) -> list[Version]:
        return [
            one for one in versions.with_text(connection, namespace, text) if not one.retired_at and not one.expired
        ]

    found = [text for text in outcome.added if not edit.wrote(text) and not twins(text)]
    if found:
        links |= _adopt(begin(found[0]), parent, name, found)
    for text in outcome.added:
        if text not in links:
            facts = twins(text) or [edits.create(begin(text), parent, "", Draft(text), name).version]
            links[text] = link_to(facts[:1])
    for text, old in outcome.revised.items():
        change = begin(text, known=old.content)
        if not _is_current(change, old):
            continue  # the entry is looked at again next time
        if twins(text):
            edits.delete_alone(change, Uri.stored(old.uri), name)
        else:
            writes.apply(Write("update", old.uri, text), change, name)
        links[text] = link_to(twins(text)[:1])
    for old in outcome.deleted:
        if _is_current(change := begin(), old):
            edits.delete_alone(change, Uri.stored(old.uri), name)
    return links, [change.counter for change in changes if change.recorded]


def _adopt(change: Change, parent: Uri, name: str, texts: Sequence[str]) -> dict[str, Link]:
    """Entries written by hand, or before the plugin, come in as one import. Its undo leaves them in the file."""
    receipts = Receipts(change.connection, change.namespace)
    links: dict[str, Link] = {}
    for text in texts:
        was_forgotten = receipts.has("text", text) and not versions.with_text(change.connection, change.namespace, text)
        links[text] = {} if was_forgotten else link_to([edits.add(change, parent, "", Draft(text)).version])
    if any(links.values()):
        change.record("import", parent, name)
    return links


def _is_current(change: Change, fact: Version) -> bool:
    return versions.current(change.connection, [change.namespace], [fact.node_id]).get(fact.node_id) == fact
