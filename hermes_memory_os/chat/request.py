"""What a ``/mem`` command is given."""

from collections.abc import Callable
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

    def say(self, en: str, zh: str) -> str:
        return self.language.pick(en, zh)

    def usage(self, example: str, example_zh: str) -> str:
        return self.say(f"Say which, as in `/mem {example}`.", f"请指明对象，如 `/mem {example_zh}`。")

    def number(self, text: str, name: str) -> int:
        """As it is typed, or as a list shows it."""
        digits = text.strip("#[]")
        if not digits.isdecimal() or len(digits) > 18:
            raise MemoryOSError("bad_argument", self.usage(f"{name} 3", f"{name} 3"))
        return int(digits)


def command(name: str, usage: str, summary: str, summary_zh: str, answer: Callable[[Chat, str], str]) -> ChatCommand:
    def run(core: Core, scope: Scope, text: str, language: Language) -> str:
        return answer(Chat(core, scope, language), text)

    return ChatCommand(name, usage, Words(summary, summary_zh), run)
