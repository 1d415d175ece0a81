"""What a ``/mem`` command is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.chat.display import Display
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import ChatCommand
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


def command(name: str, usage: str, summary: Words, answer: Callable[[Chat, str], Text]) -> ChatCommand:
    def run(core: Core, scope: Scope, text: str, language: Language) -> str:
        chat = Chat(core, scope, language)
        return chat.say(answer(chat, text))

    return ChatCommand(name, usage, summary, run)
