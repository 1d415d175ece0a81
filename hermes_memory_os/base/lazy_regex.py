"""Patterns that are compiled at their first use. There are hundreds, and a process needs about half of them."""

import re
from typing import Any, cast


class LazyRegex:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Called once for each method, which is then found on the instance."""
        if name.startswith("_"):  # `copy` and `inspect` look for such names
            raise AttributeError(name)
        if "_compiled" not in vars(self):
            self._compiled = re.compile(self.pattern, self._flags)
        found = getattr(self._compiled, name)
        setattr(self, name, found)
        return found


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """In place of `re.compile`, for a constant.

    Call the result's own methods, since the functions of `re` do not take it. A match's `.re` is another object.
    """
    return cast(re.Pattern[str], LazyRegex(pattern, flags))
