"""The tree, one fact with its history, search, and the list of changes."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from hermes_memory_os import dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.capture.review import approvals, provenance
from hermes_memory_os.evidence import searching
from hermes_memory_os.graph import browsing, undo
from hermes_memory_os.graph.dates import day
from hermes_memory_os.graph.refusals import UriTaken, not_found
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, RULES, Uri
from hermes_memory_os.web.visits import Form, SignedIn, Visit, go_to

PAGE = 100
Number = Annotated[int, Query(ge=0, lt=2**31)]

router = APIRouter()


@router.get("/")
def overview(visit: SignedIn) -> Response:
    folders = visit.graph.read(browsing.top_level)
    return visit.page(
        "overview",
        folders=sorted(folders.items()),
        latest=visit.graph.read(browsing.latest, 12),
        waiting=approvals.count_pending(visit.core, visit.scope),
        parent=str(Uri(DEFAULT_DOMAIN)),
    )


@router.get("/fact")
def fact(visit: SignedIn, uri: str, shared: bool = False, start: Number = 0, saved: bool = False) -> Response:
    name = Uri.parse(uri)
    entry = visit.graph.find(name, shared=shared)
    name, version = (entry.uri, entry.version) if entry else (name, None)
    children, total = visit.graph.read(browsing.children, name, PAGE, start)
    history = _history(visit, name, shared)
    if not (entry or total or history or name in (Uri(DEFAULT_DOMAIN), Uri(RULES))):
        raise not_found(name)
    return visit.page(
        "fact",
        uri=name,
        trail=[Uri(name.domain, name.segments[:depth]) for depth in range(len(name.segments))],
        version=version,
        valid_until=day(version.valid_until, visit.graph.zone) if version and version.valid_until else "",
        editable=bool(version and version.namespace in visit.graph.writable),
        history=history,
        # A folder that is both the caller's and shared is one page, and is listed once.
        children=list({(child.uri, child.version): child for child in children}.values()),
        later=start + PAGE if start + PAGE < total else 0,
        parent=str(name),
        saved=saved,
    )


def _history(visit: Visit, uri: Uri, shared: bool) -> list[dict[str, object]]:
    """Each version, newest first, with what it changed and where it came from."""
    try:
        found = provenance.why(visit.core, visit.scope, str(uri), shared=shared)[: PAGE + 1]
    except MemoryOSError as error:
        if error.code != "not_found":
            raise
        return []
    history: list[dict[str, object]] = []
    for item, earlier in zip(found[:PAGE], [*found[1:], found[-1]], strict=False):
        version = item.version
        diff = approvals.diff(earlier.version.content, version.content)
        source = provenance.describe(item.origin, version.author, version.created_at, visit.graph.zone, visit.language)
        source += provenance.describe_labels(version, visit.language)
        history.append({"version": version, "diff": diff, "source": source})
    return history


@router.post("/fact/add")
def add(visit: SignedIn, form: Form) -> Response:
    arguments = {"parent_uri": form["parent"], "title": form["title"], "content": form["text"]}
    try:
        result = dispatch.run_tool(visit.core, "memory_graph_create", arguments, visit.scope)
    except UriTaken as taken:  # whose own advice is for a model
        raise MemoryOSError(
            taken.code,
            f"{taken.uri} already exists, so nothing was saved. Edit that fact, or choose another name.",
            f"{taken.uri} 已存在，因此没有保存。请编辑那条事实，或换一个名字。",
        ) from taken
    return go_to("/fact", uri=result["uri"], saved=True)


@router.post("/fact/edit")
def edit(visit: SignedIn, form: Form) -> Response:
    shared = bool(form["shared"])
    entry = visit.graph.find(Uri.parse(form["uri"]), shared=shared)
    if entry and entry.version and str(entry.version.id) != form["version"]:
        raise MemoryOSError(
            "stale",
            "The fact has changed since you opened it, so nothing was saved. Open it again.",
            "这条事实在你打开之后已有更改，因此没有保存。请重新打开。",
        )
    arguments = {"uri": form["uri"], "content": form["text"], "shared": shared}
    arguments |= {name: form[name] for name in ("priority", "disclosure")}
    # The form shows only the day, so an end that was not touched keeps its hour.
    if form["valid_until"] != form["shown_until"]:
        arguments["valid_until"] = form["valid_until"]
    dispatch.run_tool(visit.core, "memory_graph_update", arguments, visit.scope)
    return go_to("/fact", uri=form["uri"], shared=shared, saved=True)


@router.post("/fact/delete")
def delete(visit: SignedIn, form: Form) -> Response:
    arguments = {"uri": form["uri"], "shared": bool(form["shared"])}
    dispatch.run_tool(visit.core, "memory_graph_delete", arguments, visit.scope)
    return go_to("/changes")


@router.get("/search")
def search(visit: SignedIn, q: str = "") -> Response:
    hits = [hit.version for hit in visit.graph.search(q, 30)]
    return visit.page("search", query=q, hits=hits, quotations=searching.find(visit.core, visit.scope, q, 10))


@router.get("/changes")
def changes(visit: SignedIn) -> Response:
    def read(namespace: str) -> list[tuple[bool, undo.Changeset]]:
        found = visit.graph.read(lambda connection, _: undo.recent(connection, namespace, PAGE))
        return [(namespace != visit.graph.access.namespace, change) for change in found]

    found = [row for namespace in visit.graph.writable for row in read(namespace)]
    return visit.page("changes", changes=sorted(found, key=lambda row: -row[1].id)[:PAGE])


@router.post("/changes/undo")
def take_back(visit: SignedIn, number: Number, shared: bool = False) -> Response:
    visit.graph.change(lambda change: undo.undo(change, number=number), shared=shared)
    return go_to("/changes")
