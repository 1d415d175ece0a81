"""How a wrap is declared, and the call that it is given. `installer` puts wraps in."""

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.host import hermes


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # which would evaluate the annotations, and fail on names meant for type checkers
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


class Target:
    """One of Hermes' functions, as this Hermes declares it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.signature = _signature(function)
        self.parameters = self.signature.parameters
        self.positional = [
            name for name, it in self.parameters.items() if it.kind in (it.POSITIONAL_ONLY, it.POSITIONAL_OR_KEYWORD)
        ]


class Call:
    """One call of a target. A wrap knows arguments only by name, so all that Hermes adds or reorders is passed on."""

    def __init__(self, target: Target, arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> None:
        self._target = target
        self._arguments = arguments
        self._keywords = keywords
        self.has_run = False
        self.result: Any = None
        self.error: Exception | None = None  # that the target raised

    @property
    def given(self) -> dict[str, Any]:
        """The arguments that Hermes passed, without defaults."""
        return {**dict(zip(self._target.positional, self._arguments, strict=False)), **self._keywords}

    @property
    def receiver(self) -> Any:
        """The object or class whose method this is."""
        function = self._target.function
        return function.__self__ if inspect.ismethod(function) else self._arguments[0]

    def takes(self, name: str) -> bool:
        return name in self._target.parameters

    def __getitem__(self, name: str) -> Any:
        """An argument, or its default."""
        if name in (given := self.given):
            return given[name]
        if (default := self._target.parameters[name].default) is inspect.Parameter.empty:
            raise KeyError(name)
        return default

    def proceed(self, /, **changes: Any) -> Any:
        """Run Hermes' own function, with these arguments changed."""
        arguments, keywords = self._changed(changes)
        self.has_run, self.error = True, None
        try:
            self.result = self._target.function(*arguments, **keywords)
        except Exception as error:
            self.error = error
            raise
        return self.result

    async def proceed_async(self, /, **changes: Any) -> Any:
        """`proceed`, for a coroutine function."""
        running = self.proceed(**changes)
        try:
            self.result = await running
        except Exception as error:
            self.error = error
            raise
        return self.result

    def _changed(self, changes: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Each argument stays where Hermes put it."""
        arguments, keywords = list(self._arguments), dict(self._keywords)
        by_position = self._target.positional[: len(arguments)]
        for name, value in changes.items():
            if name in by_position:
                arguments[by_position.index(name)] = value
            elif name in keywords or self.takes(name):
                keywords[name] = value
            else:
                raise KeyError(name)
        return arguments, keywords


class Refusal(Exception):
    """Raised by a wrap to have its target raise `error`. Any other exception of ours counts as the wrap's failure."""

    def __init__(self, error: Exception) -> None:
        super().__init__(error)
        self.error = error


@dataclass(frozen=True)
class Guard:
    """What a wrap that keeps people apart does when our part fails. `guards` makes these."""

    lets_through: Callable[[Call], bool]  # whether this caller may have Hermes' function as it is
    withhold: Callable[[MemoryOSError], Any]  # from the reason to what anyone else gets; it may raise
    # For a target that cannot say no to a person. After one failure, our hooks withhold what it guards.
    stays_down: bool = False


# For a wrap that has no caller to check: Hermes goes on, and our hooks withhold what the wrap was to guard.
STAYS_DOWN = Guard(lambda _: True, withhold=lambda _: None, stays_down=True)


def as_text(reason: MemoryOSError) -> str:
    """For a target that says no with a text, which a person reads."""
    return reason.in_language(hermes.language())


def current_profile(_: Call) -> Path | None:
    return hermes.home()


def any_profile(_: Call) -> None:
    """For a call that is made outside every profile, such as on a bare thread."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Wrap:
    name: str  # `memory_os.wraps.<name>: false` turns it off; the parts of one wrap share it
    purpose: str
    module: str
    attribute: str  # "function" or "Class.method"
    parameters: tuple[str, ...]  # that the target must have
    around: Callable[[Call], Any]  # our part; a coroutine function exactly if the target is one
    guard: Guard | None = None
    needed: Callable[[], bool] = lambda: True  # false where Hermes does the job; asked once, and to be kept cheap
    # The home of the profile that a call is for. If that gives None, our part runs and must ask `profiles` itself.
    profile: Callable[[Call], Path | None] = current_profile


# A wrap that sees the messages of each request, just before they go to the model.
wrap_on_each_request = partial(
    Wrap, module="agent.agent_runtime_helpers", attribute="sanitize_api_messages", parameters=("messages",)
)
