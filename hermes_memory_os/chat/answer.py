"""Answers one ``/mem`` line: finds its command, and gives that a `Chat`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import stale_shares
from hermes_memory_os.chat.display import Display
from hermes_memory_os.dispatch import gather
from hermes_memory_os.evidence import store
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.text.quoting import for_chat

Text = str | Words  # a `str` is in the reader's language already, or in none


@dataclass(frozen=True)
class Chat:
    core: Core
    scope: Scope
    language: Language

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.core, self.scope)

    @cached_property
    def display(self) -> Display:
        return Display(self.language, self.core.config.timezone, for_chat)

    def say(self, text: Text) -> str:
        return text.in_language(self.language) if isinstance(text, Words) else text

    def join(self, between: str, parts: Iterable[Text]) -> str:
        """Without the empty parts."""
        return between.join(self.say(part) for part in parts if part)

    def number(self, text: str, name: str) -> int:
        """As it is typed, or as a list shows it."""
        digits = text.strip("#[]")
        if not digits.isdecimal() or len(digits) > 18:
            raise say_which(Words(f"{name} 3", f"{name} 3"))
        return int(digits)


def say_which(example: Words) -> MemoryOSError:
    return MemoryOSError(
        "bad_argument", f"Say which, as in `/mem {example.en}`.", f"请指明对象，如 `/mem {example.zh}`。"
    )


def command(name: str, usage: str, summary: Words, reply: Callable[[Chat, str], Text]) -> ChatCommand:
    def run(core: Core, scope: Scope, text: str, language: Language) -> str:
        chat = Chat(core, scope, language)
        return chat.say(reply(chat, text))

    return ChatCommand(name, usage, summary, run)


def answer(core: Core, scope: Scope, line: str) -> str:
    """`line` is what follows ``/mem``. A command that does not exist gets the list of those that do."""
    # The commands are English words whatever a person speaks, so their last message shows their language too.
    if (language := core.config.language(line)) is Language.EN:
        language = core.config.language(_last_words(core, scope))
    name, rest = (*(line.split(maxsplit=1) or ["status"]), "")[:2]
    commands = {command.name: command for command in gather("chat_commands")}
    if name.lower() not in commands:
        usages = {f"/mem {command.name} {command.usage}".strip(): command.summary for command in commands.values()}
        return "\n".join(f"`{usage}` {summary.in_language(language)}" for usage, summary in sorted(usages.items()))
    if flaw := unstorable(rest):
        return language.pick(f"The text holds {flaw}. Nothing was changed.", "文本含有无法保存的字符，未做任何更改。")
    try:
        reply = str(commands[name.lower()].run(core, scope, rest.strip(), language))
    except MemoryOSError as error:
        return error.in_language(language)
    return "\n\n".join([reply, *stale_shares.hints(core, scope, language)])


def _last_words(core: Core, scope: Scope) -> str:
    try:
        access = core.access(scope)
        latest = partial(store.latest, namespace=access.namespace, limit=1, author=access.author)
        rows = core.database.read(latest, access.namespace)
    except MemoryOSError:
        return ""  # some commands work while the store is down
    return rows[0].text if rows else ""
