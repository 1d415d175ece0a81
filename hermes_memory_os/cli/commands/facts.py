"""``search``, ``show``, ``tree``, ``add``, ``history`` and ``undo``."""

from argparse import Namespace
from dataclasses import asdict
from functools import partial

from hermes_memory_os.base.scope import client_of
from hermes_memory_os.cli.output import Columns
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.graph import browsing, undo
from hermes_memory_os.graph.dates import stamp
from hermes_memory_os.graph.refusals import not_found
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.quoting import clip, one_line


def run_search(shell: Shell, arguments: Namespace) -> Report:
    query = " ".join(arguments.words)
    found = shell.tool(
        "memory_graph_search", query=query, limit=arguments.limit, domain=arguments.domain, evidence=False
    )
    lines = [
        f"{hit['uri']}  ({hit['date']}){_flags(shell, hit.get('shared'), hit.get('expired'), hit.get('room', ''))}\n"
        f"  {one_line(hit['snippet'])}"
        for hit in found["results"]
    ]
    return Report(found, lines or shell.say("No saved fact matches.", "没有找到相关的事实。"))


def run_show(shell: Shell, arguments: Namespace) -> Report:
    fact = shell.tool("memory_graph_read", uri=arguments.uri, as_of=arguments.as_of, shared=arguments.shared)
    details = {
        shell.say("saved", "保存于"): fact.get("created_at"),
        shell.say("priority", "优先级"): fact.get("priority"),
        shell.say("recall when", "回忆时机"): fact.get("disclosure"),
        shell.say("valid until", "有效期至"): fact.get("valid_until"),
        shell.say("also at", "别名"): ", ".join(name for name in fact.get("aliases", ()) if name != fact["uri"]),
    }
    lines = [fact["uri"] + _flags(shell, fact.get("shared"), fact.get("expired"), fact.get("room", ""))]
    lines += [f"  {label}: {value}" for label, value in details.items() if value]
    text = fact["content"] or shell.say("(a folder; see `tree`)", "（这是目录，可用 `tree` 查看）")
    return Report(fact, [*lines, "", text])


def run_tree(shell: Shell, arguments: Namespace) -> Report:
    top = Uri.parse(arguments.uri) if arguments.uri else None
    limit = min(arguments.limit, 2**31)
    found = shell.graph.read(browsing.descendants, top, limit + 1)
    if top and top.segments and not found:
        raise not_found(top)
    lines, data, heading = [], [], None
    for entry in found[:limit]:
        base = top.parent if top else Uri(entry.uri.domain)
        if base != heading:
            heading = base
            lines.append(str(heading))
        fact = entry.version
        if fact is None:
            about = "/"
        elif fact.uri != str(entry.uri):
            about = f" -> {fact.uri}"
        else:
            about = f"  {one_line(fact.content)}"
        indent = "  " * (len(entry.uri.segments) - len(base.segments))
        lines.append(f"{indent}{entry.uri.name}{clip(about, 70)}{_flags(shell, entry.shared, fact and fact.expired)}")
        data.append({"uri": str(entry.uri), "content": fact and fact.content, "shared": entry.shared})
    if len(found) > limit:
        lines.append(
            shell.say("There is more: name a URI, or raise --limit.", "还有更多：请指定 URI，或调大 --limit。")
        )
    text = lines or shell.say("Memory is empty.", "记忆是空的。")
    return Report({"entries": data, "complete": len(found) <= limit}, text)


def run_add(shell: Shell, arguments: Namespace) -> Report:
    parent, title = Uri.parse(arguments.uri), arguments.title
    if not title and not arguments.uri.endswith("/"):
        parent, title = parent.parent, parent.name
    options = {name: getattr(arguments, name) for name in ("priority", "disclosure", "valid_until", "shared")}
    saved = shell.tool("memory_graph_create", parent_uri=str(parent), title=title, content=arguments.text, **options)
    verb = shell.say("Saved", "已保存") if saved["created"] else shell.say("Already saved", "之前已保存")
    similar = [shell.say("Similar: ", "相似：") + uri for uri in saved.get("similar", ())]
    return Report(saved, [f"{verb} {saved['uri']}", *similar])


def run_history(shell: Shell, arguments: Namespace) -> Report:
    if arguments.uri:
        return _versions(shell, arguments)
    namespace = shell.graph.target(arguments.shared)
    found = shell.graph.read(lambda connection, _: undo.recent(connection, namespace, arguments.limit))
    changes = [asdict(change) | {"created_at": stamp(change.created_at, shell.graph.zone)} for change in found]
    rows = []
    for change in changes:
        reason = f"  ({change['reason']})" if change["reason"] else ""
        undone = shell.say("  [undone]", "  [已撤销]") if change["undone_by"] else ""
        what = f"{change['uri']}{_by_client(str(change['author']))}{reason}{undone}"
        rows.append([str(cell) for cell in (change["id"], change["created_at"], change["action"], what)])
    return Report({"changes": changes}, [Columns(rows)] if rows else shell.say("No changes yet.", "还没有任何更改。"))


def _versions(shell: Shell, arguments: Namespace) -> Report:
    fact = shell.tool("memory_graph_read", uri=arguments.uri, history=True, shared=arguments.shared)
    versions = fact.get("history", [])[: arguments.limit]
    lines = [
        f"#{version['memory_id']}  {version['created_at']} .. {version.get('retired_at') or shell.say('now', '现在')}"
        f"{_by_client(version['author'])}\n  {one_line(version['content'])}"
        for version in versions
    ]
    text = lines or shell.say("A folder has no versions.", "目录没有版本。")
    return Report({"uri": fact["uri"], "versions": versions}, text)


def run_undo(shell: Shell, arguments: Namespace) -> Report:
    uri = Uri.parse(arguments.uri) if arguments.uri else None
    undone = shell.graph.change(partial(undo.undo, number=arguments.change, uri=uri), shared=arguments.shared)
    what = f"{undone.id} ({undone.action} {undone.uri})"
    data = {"undone": undone.id, "action": undone.action, "uri": undone.uri}
    return Report(data, shell.say(f"Undid change {what}.", f"已撤销更改 {what}。"))


def _by_client(author: str) -> str:
    return f"  {one_line(author)}" if client_of(author) else ""


def _flags(shell: Shell, shared: object, expired: object, room: str = "") -> str:
    flags = {shell.say("shared", "共享"): shared, shell.say("expired", "已过期"): expired, one_line(room): room}
    return "".join(f" [{label}]" for label, applies in flags.items() if applies)
