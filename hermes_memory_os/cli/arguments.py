"""Every subcommand and its arguments. Hermes builds this parser as it starts, so it imports nothing heavy."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, _ActionsContainer
from pathlib import Path

from hermes_memory_os.base.release import VERSION
from hermes_memory_os.base.scope import OWNER

ADMIN_VARIABLE = "MEMORY_OS_ADMIN_URL"


class Subcommands:
    """`run` names the code of a subcommand as ``module:function``, in ``cli/commands``."""

    def __init__(self, parser: ArgumentParser, *, required: bool = True) -> None:
        self._subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=required)

    def add(self, name: str, summary: str, run: str) -> ArgumentParser:
        parser: ArgumentParser = self._subparsers.add_parser(name, help=summary, description=summary)
        _add_common_options(parser)
        if run:
            parser.set_defaults(memory_os_run=f"hermes_memory_os.cli.commands.{run}")
        return parser

    def group(self, name: str, summary: str, run: str = "") -> "Subcommands":
        """A command that has subcommands of its own. With `run`, it can also be used without one."""
        return Subcommands(self.add(name, summary, run), required=not run)


def add_commands(parser: ArgumentParser) -> None:
    parser.add_argument("--version", action="version", version=f"hermes-memory-os {VERSION}")
    _add_common_options(parser)
    commands = Subcommands(parser)
    _setup(commands)
    _facts(commands)
    _history(commands)
    _review(commands)
    _recall(commands)
    _people(commands)
    _gate(commands)
    _skills(commands)
    _research(commands)
    _console(commands)
    _mcp(commands)
    _import(commands)
    _export(commands)
    _database(commands)
    _providers_and_audit(commands)


def _setup(commands: Subcommands) -> None:
    setup = commands.add("setup", "turn the plugin on for a profile and create its store", "setup:run_setup")
    setup.add_argument("--restricted", action="store_true", help="set people.default_role back to restricted")
    uninstall = commands.add("uninstall", "turn the plugin off for a profile and keep its data", "setup:run_uninstall")
    for parser in (setup, uninstall):
        parser.set_defaults(changes_setup=True)

    doctor = commands.add("doctor", "exercise each capability and say how to fix what fails", "doctor:run_doctor")
    doctor.add_argument("--live", action="store_true", help="also use each feature through real Hermes")


def _facts(commands: Subcommands) -> None:
    search = commands.add("search", "find facts by their words", "facts:run_search")
    search.add_argument("words", nargs="+", help="what to look for")
    _add_limit(search, 10, "facts")
    search.add_argument("--domain", default="", help="only this domain, such as rules")

    show = commands.add("show", "print a fact or a system:// view", "facts:run_show")
    show.add_argument("uri", help="such as core://family/piano")
    show.add_argument("--as-of", metavar="DATE", help="the text at that time")
    show.add_argument("--shared", action="store_true", help="the shared fact, where you have your own at this URI")

    tree = commands.add("tree", "print the graph, or the part below a URI", "facts:run_tree")
    tree.add_argument("uri", nargs="?", default="", help="where to start")
    _add_limit(tree, 500, "entries")

    add = commands.add("add", "save a fact", "facts:run_add")
    add.add_argument("uri", nargs="?", default="", help="where: core://family/piano, or core://family/ for any name")
    add.add_argument("text", help="the fact, in quotes")
    add.add_argument("--title", default="", help="the fact's name below URI")
    add.add_argument("--priority", type=int, help="0 normal, 1 important, 2 critical")
    add.add_argument("--disclosure", help="when to recall it")
    add.add_argument("--valid-until", metavar="DATE", help="when it stops being true")
    add.add_argument("--shared", action="store_true", help="save it where every user reads it")


def _history(commands: Subcommands) -> None:
    history = commands.add("history", "list the latest changes, or the versions of one fact", "facts:run_history")
    history.add_argument("uri", nargs="?", help="the fact whose versions to list")
    _add_limit(history, 20, "changes or versions")

    undo = commands.add("undo", "take back the latest change; repeat it to go further back", "facts:run_undo")
    undo.add_argument("uri", nargs="?", help="the latest change at this URI")
    undo.add_argument("--change", type=_positive, metavar="NUMBER", help="the change with this number in `history`")

    why = commands.add("why", "print where each version of a fact came from", "review:run_why")
    why.add_argument("uri", help="such as core://family/piano")
    for parser in (history, undo, why):
        parser.add_argument("--shared", action="store_true", help="in shared memory")

    summary = "erase a text, or the fact at a URI, from everything that is kept"
    forget = commands.add("forget", summary, "review:run_forget")
    forget.add_argument("words", nargs="+", help="the text, or a URI")
    forget.add_argument("--dry-run", action="store_true", help="only show what would go")


def _review(commands: Subcommands) -> None:
    review = commands.group("review", "list and decide the changes that wait for you", "review:run_list")
    listing = review.add("list", "list the proposals that wait", "review:run_list")
    listing.add_argument("--all", action="store_true", help="also those that are decided")
    steps = {
        "show": review.add("show", "print a proposal with its evidence", "review:run_show"),
        "ok": review.add("ok", "approve a proposal, and read it back", "review:run_decide"),
        "no": review.add("no", "reject a proposal", "review:run_decide"),
        "edit": review.add("edit", "reword a proposal", "review:run_decide"),
        "rollback": review.add("rollback", "take back an approved proposal", "review:run_decide"),
    }
    for step, parser in steps.items():
        parser.add_argument("number", type=_positive, help="the proposal's number in `review list`")
        parser.set_defaults(step=step)
    steps["ok"].add_argument("--both", action="store_true", help="also keep the fact that it would replace")
    steps["edit"].add_argument("text", help="the new wording, in quotes")

    shadow = commands.add("shadow", "sum up what the write pipeline found and decided", "review:run_shadow")
    _add_limit(shadow, 20, "of the latest entries")

    summary = "have a model read the recorded turns that are still unread, and label facts; run it again to resume"
    learn = commands.add("learn", summary, "learn:run_learn")
    learn.add_argument("--dry-run", action="store_true", help="only show what it would cost")
    whose = learn.add_mutually_exclusive_group()
    whose.add_argument("--person", metavar="PLATFORM:ID", help="only this person's memory, not everybody's")
    whose.add_argument("--room", metavar="PLATFORM:ID", help="only this group chat's memory")


def _recall(commands: Subcommands) -> None:
    explain = commands.add("explain", "show what a turn with this message would get, and why", "recall:run_explain")
    explain.add_argument("message", help="as a person would send it, in quotes")
    explain.add_argument("--after", default="", metavar="MESSAGE", help="the message before it, for a follow-up")
    explain.add_argument("--first-turn", action="store_true", help="as a conversation's first, with profile and agenda")
    explain.add_argument("--project", default="", metavar="NAME", help="the repository or folder that it is sent in")

    summary = "bring search terms and vectors up to date; run it again to resume"
    reindex = commands.add("reindex", summary, "recall:run_reindex")
    reindex.add_argument("--all", action="store_true", help="first discard the terms and vectors that exist")
    reindex.add_argument("--hindsight", action="store_true", help="also send every recorded turn to Hindsight")


def _people(commands: Subcommands) -> None:
    summary = "list people, link accounts, trust rooms, set roles, or erase somebody"
    people = commands.group("people", summary, "people:run_list")
    people.add("list", "show the mode, each person's accounts and role, and the trusted rooms", "people:run_list")

    summary = "give two accounts one memory; without an account, print a code for /mem link"
    link = people.add("link", summary, "people:run_link")
    link.add_argument("account", nargs="?", help="such as telegram:41001")
    link.add_argument("--to", default=OWNER, metavar="ACCOUNT", help="whom it joins (default: the owner)")
    unlink = people.add("unlink", "take an account out of its person's memory", "people:run_unlink")
    unlink.add_argument("account", help="such as telegram:41001")

    for name, summary in (("trust", "let a room recall shared facts"), ("untrust", "take that back")):
        parser = people.add(name, summary, "people:run_trust")
        parser.add_argument("room", help="such as telegram:-100123")
        parser.set_defaults(trusted=name == "trust")

    role = people.add("role", "set the role of an account", "people:run_role")
    role.add_argument("account", help="such as telegram:41001")
    role.add_argument("role", help="restricted, member, or one under memory_os.people.roles")
    erase = people.add("erase", "erase all that is stored for one person or room", "people:run_erase")
    _add_person_and_room(erase.add_mutually_exclusive_group(required=True))


def _gate(commands: Subcommands) -> None:
    gate = commands.group("gate", "the rules that are checked before each tool call")
    summary = "judge a call without running it; fails if it would be blocked or asked about"
    check = gate.add("check", summary, "gate:run_check")
    check.add_argument("call", metavar="COMMAND|TOOL", help="a shell command in quotes, or a tool's name")
    check.add_argument("given", nargs="?", metavar="ARGUMENTS", help="the tool's arguments, as a JSON object")
    gate.add("test", "check the policy file, and try each rule on its examples", "gate:run_test")
    gate.add("rules", "list the rules; with --json, in full", "gate:run_rules")
    log = gate.add("log", "list the latest decisions other than allow", "gate:run_log")
    _add_limit(log, 20, "decisions")
    gate.add("schema", "print the JSON Schema of the policy file", "gate:run_schema")


def _skills(commands: Subcommands) -> None:
    skills = commands.group("skills", "see which skills a message gets, and check them")
    explain = skills.add("explain", "show the skills that a message would get, and why", "skills:run_explain")
    explain.add_argument("message", nargs="+", help="as a person would send it")
    explain.add_argument("--limit", type=_positive, help="how many; by default as many as a turn gets")
    skills.add("lint", "report mistakes in SKILL.md files", "skills:run_lint")


def _research(commands: Subcommands) -> None:
    parser = commands.add("research", "research a question on the web and save the evidence", "research:run_research")
    parser.add_argument("question", help="what to find out, in quotes")
    parser.add_argument("--mode", choices=("auto", "classic", "code_plan"), help="how to search; default: auto")
    parser.add_argument("--budget", choices=("fast", "quick", "standard", "deep"), help="how much; default: standard")
    parser.add_argument("--plan", type=Path, metavar="FILE", help="a Python file that defines `async def plan(sdk)`")
    parser.add_argument("--browser-url", action="append", metavar="URL", help="also read this page in the browser")
    parser.add_argument("--review", action="store_true", help="have the reviewer model judge the evidence")
    parser.add_argument("--claim", action="append", metavar="TEXT", help="a statement for the reviewer to judge")
    parser.add_argument("--timeout", type=_positive, metavar="SECONDS", help="30 to 600; default: 180")


def _console(commands: Subcommands) -> None:
    commands.add("serve", "run the console on 127.0.0.1", "console:run_serve")
    signin = commands.add("signin", "print a single-use link to the console", "console:run_signin")
    signin.add_argument("--end-all", action="store_true", help="instead, sign everyone out")
    service = commands.group("service", "keep the console running with systemd")
    service.add("install", "write the user unit", "console:run_install")
    service.add("uninstall", "remove the user unit", "console:run_uninstall")


def _mcp(commands: Subcommands) -> None:
    parser = commands.add("mcp", "offer the owner's memory to another agent, over stdio", "mcp:run_mcp")
    parser.add_argument("--project", metavar="NAME", help="the project; by default the repository that it starts in")


def _import(commands: Subcommands) -> None:
    summary = "bring in notes, conversations, an export, or another plugin's memory"
    parser = commands.add("import", summary, "importing:run_import")
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="overlay, holographic, conversations, a Markdown folder or file, JSON Lines, a list of memories, or an "
        "export: ours, ChatGPT's, Claude's, Telegram's, mem0's or the MCP memory server's; "
        "by default Hermes' MEMORY.md and USER.md",
    )
    parser.add_argument("--dry-run", action="store_true", help="show what would be saved, and save nothing")
    parser.add_argument("--also-forgotten", action="store_true", help="also what was erased after an earlier import")
    _add_person_and_room(parser.add_mutually_exclusive_group())
    parser.add_argument("--speaker", default="", metavar="NAME", help="Telegram: the person's name or id there")
    parser.add_argument("--assume-direct", action="store_true", help="conversations: a chat of unknown kind is direct")
    parser.add_argument("--url", default="", help="overlay: its database, if its settings do not name it; or none")
    parser.add_argument("--hindsight", default="", metavar="URL", help="overlay: the same for Hindsight")
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="NAME=WHOSE",
        help="overlay: give a namespace, folder or bank to owner, shared, review, PLATFORM:ID or room:PLATFORM:ID",
    )


def _export(commands: Subcommands) -> None:
    export = commands.add("export", "write a person's memory, or everybody's, to a file", "exporting:run_export")
    export.add_argument("path", nargs="?", type=Path, help="the zip file, or the folder for --markdown")
    whose = export.add_mutually_exclusive_group()
    whose.add_argument("--all", action="store_true", help="everybody's memory, not only the owner's")
    _add_person_and_room(whose)
    export.add_argument("--markdown", action="store_true", help="current facts and conversations, to be read")

    backup = commands.add("backup", "copy the whole store, also while Hermes is running", "exporting:run_backup")
    backup.add_argument("path", nargs="?", type=Path, help="the zip file; by default in memory-os/backups")

    summary = "put a backup in the place of what is stored; without one, list them"
    restore = commands.add("restore", summary, "exporting:run_restore")
    restore.add_argument("path", nargs="?", type=Path, help="a backup or an export")


def _database(commands: Subcommands) -> None:
    summary = "move the store between SQLite and PostgreSQL, and verify the copy"
    move = commands.add("migrate", summary, "database:run_migrate")
    move.add_argument("--to", required=True, metavar="URL", help="a postgresql:// URL, or sqlite")
    move.add_argument("--replace", action="store_true", help="write over a target that has memories, after a backup")

    database = commands.group("db", "look after the database")
    summary = "create or upgrade a PostgreSQL store and its role, and move this profile there"
    init = database.add("init", summary, "database:run_init")
    init.add_argument("--admin-url", metavar="URL", help=f"of a role that may create roles; or set {ADMIN_VARIABLE}")
    init.add_argument("--role", help="the role for gateways; by default the schema's name and _app")
    init.add_argument("--new-password", action="store_true", help="also if the role exists; other gateways need it")
    init.add_argument("--new", action="store_true", help="start with an empty store if this profile's is gone")
    database.add("new", "start with an empty store, in a profile whose store is gone", "database:run_new")
    summary = "drop expired undo records and renew the daily backup, as a turn does once a day"
    database.add("upkeep", summary, "database:run_upkeep")

    jobs = commands.add("jobs", "show the work that is waiting or has failed", "database:run_jobs")
    jobs.add_argument("--run", action="store_true", help="run it all now, also what failed")


def _providers_and_audit(commands: Subcommands) -> None:
    providers = commands.group("providers", "custom model providers")
    summary = "make one small call to a provider, and show the header names and the answer"
    check = providers.add("check", summary, "providers:run_check")
    check.add_argument("name", help="the provider's name in config.yaml, with or without `custom:`")
    check.add_argument("--model", default="", help="the model to ask; by default the provider's own")

    summary = "look for swallowed errors, home paths, chat ids and secrets in code"
    audit = commands.add("audit", summary, "audit:run_audit")
    audit.add_argument("path", nargs="?", type=Path, default=Path(), help="a folder or file; by default this folder")


def _add_common_options(parser: ArgumentParser) -> None:
    """They have no default, so that one given before the subcommand is not reset after it."""
    parser.add_argument("-p", "--profile", default=SUPPRESS, help="the Hermes profile to use")
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")
    parser.add_argument("-y", "--yes", action="store_true", default=SUPPRESS, help="ask nothing")


def _add_person_and_room(group: _ActionsContainer) -> None:
    group.add_argument("--person", metavar="PLATFORM:ID", help="this person's memory, not the owner's")
    group.add_argument("--room", metavar="PLATFORM:ID", help="this group chat's memory")


def _add_limit(parser: ArgumentParser, default: int, what: str) -> None:
    parser.add_argument("--limit", type=_positive, default=default, help=f"how many {what} to print")


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**63:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)
