"""Builds the function that stands in for a target, so that no failure of ours can end the owner's turn."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hermes_memory_os.errors import MemoryOSError
from hermes_memory_os.host import hermes, profiles, wrap_record
from hermes_memory_os.host.boundary import attempt, log, unexpected
from hermes_memory_os.host.wrap import Call, Refusal, Target, Wrap
from hermes_memory_os.profile import file_stamp

_RUN_THE_ORIGINAL = object()


class StandIn:
    """One wrap on one target."""

    def __init__(self, wrap: Wrap, target: Target) -> None:
        self.wrap = wrap
        self.target = target
        self.failure = ""  # of the first call in which our part failed unexpectedly
        # Changes when either file does, which voids what was noted of earlier calls.
        files = (inspect.getfile(inspect.unwrap(function)) for function in (wrap.around, target.function))
        self.code = repr([file_stamp(Path(file)) for file in files])
        self._logged: set[str] = set()

    def as_function(self) -> Callable[..., Any]:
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
        return functools.wraps(original)(run_async if inspect.iscoroutinefunction(original) else run)

    def _acts_for(self, call: Call) -> Path | None:
        """The profile's home; None if the call is left to Hermes."""
        home = self.wrap.profile(call)
        if home is None:
            home = hermes.home()
        elif not profiles.enables_us(home):
            return None
        return None if profiles.turns_off(home, self.wrap.name) else home

    def _behaved(self, home: Path, answer: Any) -> Any:
        if profiles.enables_us(home):
            wrap_record.note(home, self.wrap, self.code, wrap_record.BEHAVED)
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
        what = f"wrap `{self.wrap.name}`"
        reason = error if isinstance(error, MemoryOSError) else unexpected(what, error)
        if reason.code not in self._logged:
            self._logged.add(reason.code)
            if reason is error:
                log.warning("%s on %s failed: %s", what, self.wrap.attribute, error)
            else:
                log.error("%s on %s failed", what, self.wrap.attribute, exc_info=error)
        if reason is not error:
            # Only the type is named, because the text may quote somebody's data.
            self.failure = self.failure or f"our part of {self.wrap.attribute} raised {type(error).__name__}"
            if home and profiles.enables_us(home):
                wrap_record.note(home, self.wrap, self.code, self.failure)
        return reason
