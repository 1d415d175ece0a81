"""``--person`` and ``--room``: whose memory a command is about."""

from argparse import Namespace

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import room_namespace, scope_of_account
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.cli.shell import Shell


def chosen(shell: Shell, arguments: Namespace) -> str:
    """The namespace; "" if neither option is given."""
    # An empty value, as from a variable that is not set, must not come to mean the owner.
    if arguments.room is not None:
        return room(arguments.room)
    return "" if arguments.person is None else person(shell, arguments.person)


def room(text: str) -> str:
    """Also as reports name it, with ``room:`` in front."""
    return room_namespace(scope_of_account(text.strip().removeprefix("room:")).account)


def person(shell: Shell, text: str) -> str:
    """Also as reports name it, with ``user:`` in front."""
    account = scope_of_account(text.strip().removeprefix("user:")).account
    if account.startswith(("room:", "telegram:-")):
        raise MemoryOSError(
            "bad_account",
            f"{account} is a group chat and no person. Nothing was changed; name it as a room.",
            f"{account} 是群聊而不是个人。未做任何更改，请把它指定为群（room）。",
        )
    return roster.refresh(shell.core).person(account)
