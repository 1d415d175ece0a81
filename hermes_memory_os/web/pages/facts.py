"""One fact with its history, and adding, correcting and restoring one."""

from fastapi import APIRouter, Response

from hermes_memory_os import dispatch
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.capture.review import approvals, provenance
from hermes_memory_os.chat.wording import for_person
from hermes_memory_os.graph import catalog, restoring
from hermes_memory_os.graph.catalog import FactFilter
from hermes_memory_os.graph.dates import day
from hermes_memory_os.graph.versions import Version
from hermes_memory_os.kernel.tools import Result
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.normalise import tidy
from hermes_memory_os.web.filing import topic_for
from hermes_memory_os.web.lookups import changeable_facts, changed_meanwhile, no_such_fact, texts_shown
from hermes_memory_os.web.paging import PageNumber, Paging
from hermes_memory_os.web.visits import Feedback, Form, SignedIn, Visit, address

_VERSIONS = 20

router = APIRouter()


@router.get("/fact")
def fact(visit: SignedIn, id: str = "", uri: str = "", shared: bool = False, page: PageNumber = 1) -> Response:
    graph = visit.graph
    if uri:
        entry = graph.find(Uri.parse(uri), shared=shared)
        if not Uri.parse(uri).segments or (entry and not entry.version):
            return visit.go_to(address("/graph", uri=uri))
        id = (entry.version if entry and entry.version else graph.history(Uri.parse(uri), shared=shared)[0]).node_id
    history = graph.read(catalog.of_node, id)
    if history and history[0].namespace not in graph.writable:  # only the owner sees what a shared fact once said
        history = [version for version in history if not version.retired_at]
    if not history:
        raise no_such_fact()
    latest, paging = history[0], Paging(page, len(history), _VERSIONS)
    return visit.page(
        "fact",
        fact=latest,
        labels=provenance.describe_labels(latest, visit.language),
        valid_until=day(latest.valid_until, graph.zone) if latest.valid_until else "",
        below=graph.read(catalog.count, FactFilter(topic=Uri.stored(latest.uri))),
        history=_with_sources(visit, history[paging.start : paging.end], history[paging.start + 1 :]),
        paging=paging,
    )


def _with_sources(visit: Visit, shown: list[Version], earlier: list[Version]) -> list[dict[str, object]]:
    """Each version with what it changed, and where it came from."""
    graph = visit.graph
    return [
        {
            "version": item.version,
            "quote": item.origin.quote,
            "via": item.origin.via,
            "diff": approvals.diff(before.content, item.version.content),
            "source": provenance.describe(
                item.origin, item.version.author, item.version.created_at, graph.zone, visit.language
            ),
            "is_restorable": restoring.is_restorable(graph, item.version),
        }
        for item, before in zip(provenance.of_versions(graph, shown), [*earlier, shown[-1]], strict=False)
    ]


@router.post("/fact/add")
def add(visit: SignedIn, form: Form) -> Response:
    topic = topic_for(visit.graph, visit.say, form["topic"])
    arguments = {"parent_uri": str(topic), "content": form["text"]}
    result = dispatch.run_tool(visit.core, "memory_graph_create", arguments, visit.scope)
    name = visit.say.topic(topic)
    return _saved(visit, result, visit.language.pick(f"Saved under “{name}”.", f"已保存到“{name}”。"))


@router.post("/fact/edit")
def edit(visit: SignedIn, form: Form) -> Response:
    (fact,) = changeable_facts(visit.graph, [form["id"]])
    arguments = {"uri": fact.uri, "content": form["text"], "shared": fact.shared}
    # Only what was touched is sent on. So an end keeps its hour, though the form shows only the day.
    options = ("priority", "disclosure", "valid_until")
    arguments |= {name: form[name] for name in options if name in form and form[name] != form[f"shown_{name}"]}
    # A second tap on Save finds its own text there.
    if fact.content not in (*texts_shown(visit.graph, fact, form.numbers("version")), tidy(form["text"])):
        raise MemoryOSError(
            "stale",
            "The fact has changed since you opened it, so your text was not saved. Check it, and save again.",
            "这条事实在你打开之后已有更改，因此没有保存你的内容。请核对后再次保存。",
        )
    result = dispatch.run_tool(visit.core, "memory_graph_update", arguments, visit.scope)
    return _saved(visit, result, visit.language.pick("Saved.", "已保存。"))


@router.post("/fact/restore")
def restore(visit: SignedIn, form: Form) -> Response:
    if "id" in form:  # Take back, which is about the text that the page showed
        (fact,) = changeable_facts(visit.graph, [form["id"]])
        # A second tap finds the restored text there.
        if fact.content not in texts_shown(visit.graph, fact, [form.number("version"), form.number("restore")]):
            raise changed_meanwhile()
    restoring.restore(visit.graph, form.number("restore"))
    return visit.done(Feedback(visit.language.pick("Restored.", "已恢复。")))


def _saved(visit: Visit, result: Result, text: str) -> Response:
    note = for_person(result, visit.language)
    if "node_uuid" not in result:  # it waits for review
        return visit.done(Feedback(note))
    return visit.done(Feedback(text, [note] if note else []))
