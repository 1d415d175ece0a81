from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.tools import ChatCommand


@hookimpl
def chat_commands() -> list[ChatCommand]:
    from hermes_memory_os.chat import commands, overview_commands

    return [*overview_commands.COMMANDS, *commands.COMMANDS]
