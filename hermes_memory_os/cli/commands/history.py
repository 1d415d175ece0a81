"""``history`` and ``undo``."""

from argparse import Namespace
from dataclasses import asdict

from hermes_memory_os.cli.output import Columns
from hermes_memory_os.cli.shell import Report, Shell
from hermes_memory_os.graph import undo
from hermes_memory_os.graph.dates import stamp
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.text.quoting import one_line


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
        what = f"{change['uri']}{reason}{undone}"
        rows.append([str(cell) for cell in (change["id"], change["created_at"], change["action"], what)])
    return Report({"changes": changes}, [Columns(rows)] if rows else shell.say("No changes yet.", "还没有任何更改。"))


def _versions(shell: Shell, arguments: Namespace) -> Report:
    fact = shell.tool("memory_graph_read", uri=arguments.uri, history=True, shared=arguments.shared)
    versions = fact.get("history", [])[: arguments.limit]
    lines = [
        f"#{version['memory_id']}  {version['created_at']} .. {version.get('retired_at') or shell.say('now', '现在')}\n"
        f"  {one_line(version['content'])}"
        for version in versions
    ]
    text = lines or shell.say("A folder has no versions.", "目录没有版本。")
    return Report({"uri": fact["uri"], "versions": versions}, text)


def run_undo(shell: Shell, arguments: Namespace) -> Report:
    uri = Uri.parse(arguments.uri) if arguments.uri else None
    undone = shell.graph.change(
        lambda change: undo.undo(change, number=arguments.change, uri=uri), shared=arguments.shared
    )
    what = f"{undone.id} ({undone.action} {undone.uri})"
    data = {"undone": undone.id, "action": undone.action, "uri": undone.uri}
    return Report(data, shell.say(f"Undid change {what}.", f"已撤销更改 {what}。"))
