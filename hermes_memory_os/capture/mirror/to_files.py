"""A notes file follows the graph. An entry is only ever changed if a fact, or its history, has what it said."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from hermes_memory_os.capture import notes
from hermes_memory_os.capture.mirror.ledger import Link, Page, key_of, link_to, text_of
from hermes_memory_os.graph import kept_secrets, versions
from hermes_memory_os.graph.tables import changesets, nodes
from hermes_memory_os.graph.versions import Version, digest
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.people.folders import notes_folder
from hermes_memory_os.text.normalise import unstorable

_MAX_TAKEN_OUT = 200


@dataclass(frozen=True)
class _Facts:
    """What has become of a page's nodes. One that was erased, or whose import was undone, is in neither."""

    current: dict[str, Version]
    deleted: set[str]

    def hold(self, link: Link) -> bool:
        """Whether an entry with this link can stay as it is."""
        return not any(node in self.deleted or self._differs(node, said) for node, said in link.items())

    def says(self, node: str, said: int) -> bool:
        return node in self.current and not self._differs(node, said)

    def _differs(self, node: str, said: int) -> bool:
        fact = self.current.get(node)
        return fact is not None and (digest(fact.content) != said or fact.valid_until is not None)


def recognise(core: Core, namespace: str, name: str, page: Page, *, first_look: bool) -> None:
    """Link each entry that has no link yet, and whose text a fact has had since."""
    texts = [text_of(one) for one in notes.entries(core.home, namespace, name) if key_of(one) not in page.links]
    if not (texts := [text for text in texts if not unstorable(text)]):
        return
    written = datetime.fromtimestamp((notes_folder(core.home, namespace) / name).stat().st_mtime, UTC)

    def look(connection: Connection) -> None:
        for text in texts:
            found = versions.with_text(connection, namespace, text)
            if not found or not all(one.retired_at for one in found):
                continue
            last = max(found, key=lambda one: one.id)
            if (last.retired_at or written) > written or (first_look and last.replaced_by):
                page.links[key_of(text)] = link_to([last])
            elif first_look:  # it was deleted, and the entry may or may not have been written again since
                page.links[key_of(text)] = {}

    core.database.read(look, namespace)


def follow(core: Core, namespace: str, name: str, page: Page) -> None:
    entries = notes.entries(core.home, namespace, name)
    if not (entries or page.links or page.taken_out):
        return
    facts = core.database.read(lambda connection: _look(connection, namespace, entries, page), namespace)
    is_stale = any(not facts.hold(page.links.get(key_of(entry), {})) for entry in entries)
    if is_stale or any(facts.says(node, said) for node, said in page.taken_out.items()):
        limit, after = notes.limit(core.config.hermes, name), page.model_copy(deep=True)
        notes.rewrite(core.home, namespace, name, lambda present: _brought_up_to_date(present, after, facts, limit))
        page.links, page.taken_out = after.links, after.taken_out
    # No digest of a forgotten text is kept.
    keys = set(map(key_of, entries))
    page.links = {key: link for key, link in page.links.items() if key in keys or link.keys() & facts.current.keys()}
    stored = [(node, said) for node, said in page.taken_out.items() if node in facts.current or node in facts.deleted]
    page.taken_out = dict(stored[-_MAX_TAKEN_OUT:])


def _look(connection: Connection, namespace: str, entries: list[str], page: Page) -> _Facts:
    """Also links each entry without a fact to one that has its very text."""
    named = list({node for link in (*page.links.values(), page.taken_out) for node in link})
    current = versions.current(connection, [namespace], named)
    deleted = set()
    if missing := [node for node in named if node not in current]:
        stored = select(nodes.c.id).where(nodes.c.namespace == namespace, nodes.c.id.in_(missing))
        deleted = set(connection.scalars(stored)) - _of_undone_imports(connection, namespace)
    for text in map(text_of, entries):
        link = page.links.get(key_of(text), {})
        if not unstorable(text) and not any(node in current or node in deleted for node in link):
            found = versions.with_text(connection, namespace, text)
            if twin := next((one for one in found if not one.retired_at and not one.expired), None):
                page.links[key_of(text)], current[twin.node_id] = link_to([twin]), twin
    return _Facts(current, deleted)


def _of_undone_imports(connection: Connection, namespace: str) -> set[str]:
    """To undo an import takes the copies away, and not what they were copied from."""
    undone = changesets.c.namespace == namespace, changesets.c.action == "import", changesets.c.undone_by.is_not(None)
    sides = connection.scalars(select(changesets.c.before).where(*undone))
    return {node for before in sides for node, state in before["nodes"].items() if state["version"] is None}


def _brought_up_to_date(present: list[str], page: Page, facts: _Facts, limit: int) -> list[str]:
    """A fact that no longer fits loses its entry, and is recalled like any other."""
    room = max(limit, notes.size(present))  # a file that was filled by hand may be over the limit already
    stale = [entry for entry in present if not facts.hold(page.links.get(key_of(entry), {}))]
    entries = list(present)

    def put(fact: Version, place: int) -> None:
        if not _may_be_an_entry(fact, limit):
            return
        if fact.content not in entries:
            if notes.size([*entries, fact.content]) > room:
                return
            entries.insert(place, fact.content)
        page.links.setdefault(key_of(fact.content), link_to([fact]))
        page.taken_out.pop(fact.node_id, None)

    for entry in stale:
        place, link = entries.index(entry), page.links.pop(key_of(entry), {})
        del entries[place]
        page.taken_out |= {node: said for node, said in link.items() if not facts.says(node, said)}
        # Of the facts that one entry stood for, the one that has changed is the first to get room.
        for node in sorted(link.keys() & facts.current.keys(), key=lambda node: (facts.says(node, link[node]), node)):
            put(facts.current[node], place)
    for node, said in list(page.taken_out.items()):
        if facts.says(node, said):
            del page.taken_out[node]
            put(facts.current[node], len(entries))
    return entries


def _may_be_an_entry(fact: Version, limit: int) -> bool:
    """Not one with an end date: Hermes reads the file before any hook of ours could take it out on that day."""
    if fact.valid_until or kept_secrets.secrets_of(fact.uri, fact.draft):
        return False
    return len(fact.content) <= limit and notes.is_one_entry(fact.content)
