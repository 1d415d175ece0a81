"""``history`` and ``undo``."""

from argparse import Namespace
from dataclasses import asdict

from hermes_memory_os.cli.shell import Commands, Report, Shell, positive
from hermes_memory_os.text.quoting import one_line


def register(commands: Commands) -> None:
    history = commands.add("history", "list the latest changes, or the versions of one fact", _history)
    history.add_argument("uri", nargs="?")
    history.add_argument("--limit", type=positive, default=20)

    undo = commands.add("undo", "take back the latest change; repeat it to go further back", _undo)
    undo.add_argument("uri", nargs="?", help="the latest change at this URI")
    undo.add_argument("--change", type=positive, metavar="NUMBER", help="the change with this number in `history`")

    for parser in (history, undo):
        parser.add_argument("--shared", action="store_true", help="in shared memory")


def _history(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.graph import undo
    from hermes_memory_os.graph.dates import stamp

    if arguments.uri:
        return _versions(shell, arguments)
    namespace = shell.graph.target(arguments.shared)
    found = shell.graph.read(lambda connection, _: undo.recent(connection, namespace, arguments.limit))
    changes = [asdict(change) | {"created_at": stamp(change.created_at, shell.graph.zone)} for change in found]
    lines = [
        f"{change['id']:>5}  {change['created_at']}  {change['action']:8} {change['uri']}"
        + (f"  ({change['reason']})" if change["reason"] else "")
        + (shell.say("  [undone]", "  [已撤销]") if change["undone_by"] else "")
        for change in changes
    ]
    return Report({"changes": changes}, "\n".join(lines) or shell.say("No changes yet.", "还没有任何更改。"))


def _versions(shell: Shell, arguments: Namespace) -> Report:
    fact = shell.tool("memory_graph_read", uri=arguments.uri, history=True, shared=arguments.shared)
    versions = fact.get("history", [])[: arguments.limit]
    lines = [
        f"#{version['memory_id']}  {version['created_at']} .. {version.get('retired_at') or shell.say('now', '现在')}\n"
        f"  {one_line(version['content'])}"
        for version in versions
    ]
    text = "\n".join(lines) or shell.say("A folder has no versions.", "目录没有版本。")
    return Report({"uri": fact["uri"], "versions": versions}, text)


def _undo(shell: Shell, arguments: Namespace) -> Report:
    from hermes_memory_os.graph import undo
    from hermes_memory_os.kernel.uri import Uri

    uri = Uri.parse(arguments.uri) if arguments.uri else None
    undone = shell.graph.change(
        lambda change: undo.undo(change, number=arguments.change, uri=uri), shared=arguments.shared
    )
    what = f"{undone.id} ({undone.action} {undone.uri})"
    data = {"undone": undone.id, "action": undone.action, "uri": undone.uri}
    return Report(data, shell.say(f"Undid change {what}.", f"已撤销更改 {what}。"))
