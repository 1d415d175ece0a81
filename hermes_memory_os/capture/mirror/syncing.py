"""When each side follows the other. It is safe to repeat, and the next time makes up for one that failed."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from hermes_memory_os import dispatch
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.scope import SHARED, Scope, holder_of
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.mirror import ledger, to_files, to_graph
from hermes_memory_os.capture.mirror.ledger import Page
from hermes_memory_os.capture.mirror.meaning import NoteEdit
from hermes_memory_os.graph import erasing, searching, versions
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.storage.erasure import Erasure


def follow_graph(core: Core, namespace: str) -> None:
    """Rewrite or remove the entries whose facts have changed. It writes nothing to the store, and never raises."""
    attempt("updating the notes", partial(_with_each_page, core, namespace, lambda *_: False))


def follow_notes(core: Core, scope: Scope, edit: NoteEdit | None = None) -> None:
    """Bring what has changed in the caller's notes into the graph, and then `follow_graph`. It never raises."""

    def take_in(name: str, page: Page) -> bool:
        return to_graph.follow(core, scope, name, page, edit if edit and edit.file == name else NoteEdit())

    def work() -> None:
        namespace = core.access(scope).namespace
        if _with_each_page(core, namespace, take_in, edit):
            dispatch.graph_changed(core, namespace)

    attempt("reading the notes", work)


def keep_out_of_graph(core: Core, namespace: str, edit: NoteEdit) -> None:
    """For a run that may change these notes but not their facts. Its edit must not pass for one made by hand."""
    if not ledger.has_notes(core.home, namespace):
        return
    with ledger.opened(core.home, namespace) as book:
        page, entries = book.pages.setdefault(edit.file, Page()), notes.entries(core.home, namespace, edit.file)
        present = set(map(ledger.key_of, entries))
        written: dict[int, ledger.Link] = {ledger.key_of(entry): {} for entry in entries if edit.wrote(entry)}
        page.links = written | {key: link for key, link in page.links.items() if key in present}


def _with_each_page(
    core: Core, namespace: str, take_in: Callable[[str, Page], bool], edit: NoteEdit | None = None
) -> bool:
    # The notes in a cron job's folder are those of the chat that created it.
    if namespace == SHARED or holder_of(namespace) != namespace or not ledger.has_notes(core.home, namespace):
        return False
    changed = False
    with ledger.opened(core.home, namespace) as book:
        for name in notes.FILES.values():
            page = book.pages.get(name) or Page()
            if not (edit and edit.file == name):  # what was written just now is news, whatever a fact once said
                to_files.recognise(core, namespace, name, page, first_look=name not in book.pages)
            book.pages[name] = page
            changed |= take_in(name, page)
            to_files.follow(core, namespace, name, page)
    return changed


def rewritten_in(core: Core, namespace: str, name: str, turn: str, words: str) -> str:
    """The entry that held `words` until this turn changed its fact; "" if there is none."""
    links = ledger.read(core.home, namespace).pages.get(name, Page()).links
    named = [node for link in links.values() for node in link]

    def look(connection: Connection) -> str:
        current = versions.current(connection, [namespace], named)
        origins = versions.origins_of(connection, [fact.id for fact in current.values()])
        ours = [node for node, fact in current.items() if origins[fact.id].turn == turn]
        for node, earlier in searching.retired(connection, [namespace], ours).items():
            if any(old.replaced_by == current[node].id and words in old.content for old in earlier):
                return current[node].content
        return ""

    return core.database.read(look, namespace) if named and turn else ""


def erased_by(core: Core, erasure: Erasure) -> Callable[[str], bool]:
    """Tells the entries that go: those that hold the text, and those of a fact that is forgotten by its name."""
    namespace = erasure.namespaces[0]
    uris = [uri for uri in erasure.uris if not erasure.phrases or erasure.matches(erasing.own_name(uri))]
    if not uris or not ledger.has_notes(core.home, namespace):
        return erasure.matches
    going = core.database.read(
        lambda connection: [one for uri in uris for one in versions.ever_at(connection, namespace, Uri.stored(uri))],
        namespace,
    )
    nodes, pages = {one.node_id for one in going}, ledger.read(core.home, namespace).pages.values()
    keys = {key for page in pages for key, link in page.links.items() if nodes & link.keys()}
    keys |= {ledger.key_of(one.content) for one in going}
    return lambda entry: erasure.matches(entry) or ledger.key_of(entry) in keys
