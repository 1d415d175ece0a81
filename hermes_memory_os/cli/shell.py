"""What a subcommand is given, and what it gives back."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hermes_memory_os import dispatch
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.cli.output import Columns
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.host.install import first_run
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.text.quoting import for_terminal


@dataclass(frozen=True)
class Report:
    data: Any  # printed under --json
    text: str | Sequence[str | Columns]  # a sequence is printed one below the other
    ok: bool = True


@dataclass(frozen=True)
class Shell:
    """One run of the command, which acts as the owner."""

    home: Path
    language: Language

    @cached_property
    def core(self) -> Core:
        return Core(self.home)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.core, Scope.owner())

    def tool(self, name: str, **arguments: Any) -> dict[str, Any]:
        return dispatch.run_tool(self.core, name, arguments, Scope.owner())

    def say(self, en: str, zh: str) -> str:
        return self.language.pick(en, zh)

    def set_up_if_new(self) -> None:
        """This command may be the first use of the plugin. The news goes to stderr, so that --json stays clean."""
        first_run.set_up_if_new(self.core)
        if first_run.has_news(self.home) and (news := first_run.take_news(self.core, self.language)):
            print(for_terminal(news), end="\n\n", file=sys.stderr)

    def close(self) -> None:
        if "core" in vars(self):
            self.core.close()
