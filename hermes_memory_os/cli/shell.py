"""What a subcommand is given, and what it gives back."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hermes_memory_os import dispatch
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Scope

if TYPE_CHECKING:
    from hermes_memory_os.graph.graph import Graph
    from hermes_memory_os.kernel.core import Core


@dataclass(frozen=True)
class Report:
    data: Any  # printed under --json
    text: str
    ok: bool = True


@dataclass(frozen=True)
class Shell:
    """One run of the command, which acts as the owner."""

    home: Path
    language: Language

    @cached_property
    def core(self) -> Core:
        from hermes_memory_os.kernel.core import Core

        return Core(self.home)

    @cached_property
    def graph(self) -> Graph:
        from hermes_memory_os.graph.graph import Graph

        return Graph(self.core, Scope.owner())

    def tool(self, name: str, **arguments: Any) -> dict[str, Any]:
        return dispatch.run_tool(self.core, name, arguments, Scope.owner())

    def say(self, en: str, zh: str) -> str:
        return self.language.pick(en, zh)

    def close(self) -> None:
        if "core" in vars(self):
            self.core.close()


class Commands:
    """A set of subcommands."""

    def __init__(self, parser: ArgumentParser, *, required: bool = True) -> None:
        self._subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=required)

    def add(self, name: str, summary: str, run: Callable[[Shell, Namespace], Report]) -> ArgumentParser:
        parser = self._parser(name, summary)
        parser.set_defaults(memory_os_run=run)
        return parser

    def group(self, name: str, summary: str, default: Callable[[Shell, Namespace], Report] | None = None) -> Commands:
        """A command that has subcommands of its own. `default` runs when none is named."""
        if default:
            return Commands(self.add(name, summary, default), required=False)
        return Commands(self._parser(name, summary))

    def _parser(self, name: str, summary: str) -> ArgumentParser:
        parser: ArgumentParser = self._subparsers.add_parser(name, help=summary, description=summary)
        add_common_options(parser)
        return parser


def add_common_options(parser: ArgumentParser) -> None:
    """They have no default, so that one given before the subcommand is not reset after it."""
    parser.add_argument("-p", "--profile", default=SUPPRESS, help="the Hermes profile to use")
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")
    parser.add_argument("-y", "--yes", action="store_true", default=SUPPRESS, help="ask nothing")


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**63:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)
