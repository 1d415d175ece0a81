"""Answers one ``/mem`` line."""

from functools import partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.dispatch import gather
from hermes_memory_os.evidence import store
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.text.normalise import unstorable


def answer(core: Core, scope: Scope, line: str) -> str:
    """`line` is what follows ``/mem``. A command that does not exist gets the list of those that do."""
    # The commands are English words whatever a person speaks, so their last message shows their language too.
    if (language := core.config.language(line)) is Language.EN:
        language = core.config.language(_last_words(core, scope))
    name, rest = (*line.split(maxsplit=1), "", "")[:2]
    commands = {command.name: command for command in gather("chat_commands")}
    if name.lower() not in commands:
        usages = {f"/mem {command.name} {command.usage}".strip(): command.summary for command in commands.values()}
        return "\n".join(f"`{usage}` {summary.in_language(language)}" for usage, summary in sorted(usages.items()))
    if flaw := unstorable(rest):
        return language.pick(f"The text holds {flaw}. Nothing was changed.", "文本含有无法保存的字符，未做任何更改。")
    try:
        return str(commands[name.lower()].run(core, scope, rest.strip(), language))
    except MemoryOSError as error:
        return error.in_language(language)


def _last_words(core: Core, scope: Scope) -> str:
    try:
        access = core.access(scope)
        latest = partial(store.latest, namespace=access.namespace, limit=1, author=access.author)
        rows = core.database.read(latest, access.namespace)
    except MemoryOSError:
        return ""  # some commands work while the store is down
    return rows[0].text if rows else ""
