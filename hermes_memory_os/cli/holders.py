"""``--person`` and ``--room``: whose memory a command is about."""

from argparse import Namespace, _ActionsContainer

from hermes_memory_os.cli.shell import Shell


def add_options(parser: _ActionsContainer) -> None:
    parser.add_argument("--person", metavar="PLATFORM:ID", help="this person's memory, not the owner's")
    parser.add_argument("--room", metavar="PLATFORM:ID", help="this group chat's memory")


def chosen(shell: Shell, arguments: Namespace) -> str:
    """The namespace; "" if neither option is given."""
    from hermes_memory_os.people import roster
    from hermes_memory_os.people.access import room_namespace, scope_of_account

    if arguments.room:
        return room_namespace(scope_of_account(arguments.room).account)
    if arguments.person:
        return roster.refresh(shell.core).person(scope_of_account(arguments.person).account)
    return ""
