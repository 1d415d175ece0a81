"""Builds the function that stands in for a target, so that no failure of ours can end the owner's turn."""

import functools
import inspect
from dataclasses import replace
from pathlib import Path
from typing import Any

from hermes_memory_os.base.boundary import attempt, log, unexpected
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.host import hermes
from hermes_memory_os.host.wrapping import profiles, record
from hermes_memory_os.host.wrapping.wrap import Call, Refusal, Target, Wrap

_RUN_THE_ORIGINAL = object()


def checked_target(wrap: Wrap, original: Any, where: Words) -> Target:
    """Raises unless our part can stand in for this function."""
    if original is None:
        raise MemoryOSError("wrap_failed", f"this Hermes has no {where.en}", f"此 Hermes 没有 {where.zh}")
    is_plain = inspect.isfunction(original) or inspect.ismethod(original)
    is_generator = inspect.isgeneratorfunction(original) or inspect.isasyncgenfunction(original)
    waits_alike = inspect.iscoroutinefunction(original) == inspect.iscoroutinefunction(wrap.around)
    if not is_plain or is_generator or not waits_alike:
        raise MemoryOSError(
            "wrap_failed", f"{where.en} has become another kind of function", f"{where.zh} 已变成另一类函数"
        )
    target = Target(original)
    if missing := ", ".join(name for name in wrap.parameters if name not in target.parameters):
        raise MemoryOSError("wrap_failed", f"{where.en} no longer takes {missing}", f"{where.zh} 不再接受 {missing}")
    return target


class StandIn:
    """One wrap on one target."""

    def __init__(self, wrap: Wrap, target: Target) -> None:
        self.wrap = wrap
        self.target = target
        self.code = record.code_of(wrap, target)
        self.failures: set[str] = set()  # as `record` notes them
        self._logged: set[str] = set()

    def extend(self, instance: Any, method: str, **changes: Any) -> None:
        """Wrap a method of one object just as safely, as a part of this wrap. `changes` are fields of `Wrap`."""
        wrap = replace(self.wrap, **changes)
        where = Words(f"{method} in its adapter", f"adapter.{method}")
        part = StandIn(wrap, checked_target(wrap, getattr(instance, method, None), where))
        part.code, part.failures = self.code, self.failures
        setattr(instance, method, part.as_function())

    def as_function(self) -> Any:
        def run(*arguments: Any, **keywords: Any) -> Any:
            call, home = Call(self.target, arguments, keywords), None
            try:
                if home := self._acts_for(call):
                    return self._behaved(home, self.wrap.around(call))
            except Exception as error:  # noqa: BLE001 - this is the boundary to Hermes
                if (answer := self._recover(call, home, error)) is not _RUN_THE_ORIGINAL:
                    return answer
            return self.target.function(*arguments, **keywords)

        async def run_async(*arguments: Any, **keywords: Any) -> Any:
            call, home = Call(self.target, arguments, keywords), None
            try:
                if home := self._acts_for(call):
                    return self._behaved(home, await self.wrap.around(call))
            except Exception as error:  # noqa: BLE001 - this is the boundary to Hermes
                if (answer := self._recover(call, home, error)) is not _RUN_THE_ORIGINAL:
                    return answer
            return await self.target.function(*arguments, **keywords)

        original = self.target.function
        replacement: Any = functools.wraps(original)(run_async if inspect.iscoroutinefunction(original) else run)
        replacement.__signature__ = self.target.signature  # also if the original is bound to an object
        return replacement

    def _acts_for(self, call: Call) -> Path | None:
        """The profile's home; None if the call is left to Hermes."""
        if (home := self.wrap.profile(call)) is None:
            return hermes.home()
        return home if profiles.wants(home, self.wrap.name) else None

    def _behaved(self, home: Path, answer: Any) -> Any:
        if profiles.enables_us(home):
            record.note(home, self.wrap, self.code, record.BEHAVED)
        return answer

    def _recover(self, call: Call, home: Path | None, error: Exception) -> Any:
        """What Hermes gets after an exception. Its own function is never run a second time."""
        if isinstance(error, Refusal):
            raise error.error from None
        if error is call.error:
            raise error
        reason = self._report(home, error)
        guard = self.wrap.guard
        if guard and attempt("identity", lambda: guard.lets_through(call)) is not True:
            return guard.withhold(reason)
        if call.error:
            raise call.error
        return call.result if call.has_run else _RUN_THE_ORIGINAL

    def _report(self, home: Path | None, error: Exception) -> MemoryOSError:
        """A `MemoryOSError`, such as that of a store that is down, is no fault of the wrap's."""
        what, function = f"wrap `{self.wrap.name}`", self.target.function.__name__
        if isinstance(error, MemoryOSError):
            if error.code not in self._logged:
                log.warning("%s on %s failed: %s", what, function, error)
            self._logged.add(error.code)
            return error
        reason = unexpected(what, error)
        if reason.code not in self._logged:
            log.error("%s on %s failed", what, function, exc_info=error)
        self._logged.add(reason.code)
        failure = record.failure(function, error)
        self.failures.add(failure)
        if profiles.enables_us(home := home or hermes.home()):
            record.note(home, self.wrap, self.code, failure)
        return reason
