"""Keeps what messages are told about skills within the conversation's allowance.

Hermes resends every earlier hint, and none is ever taken back, since that would break the provider's prompt cache. So
hints get shorter as the allowance is used, and then stop. A compaction drops old ones, which frees their share.
"""

import math
import re
from collections.abc import Collection, Iterable, Sequence

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.skills import prompt_text
from hermes_memory_os.skills.skill import Skill

_OPENING, _CLOSING = "<memory-os-skills>\n", "\n</memory-os-skills>"
_BLOCK = lazy_regex(f"{_OPENING}.*?{_CLOSING}", re.DOTALL)
_GAP = len("\n\n")  # between a message and its hints
_DESCRIBED = "Skills that may fit this message; open those that do with skill_view:"
_NAMED = "May fit: "

# Shares of the allowance. Past the last, the rest is kept for news and for what routing keys ask for.
_DESCRIBE_UNTIL = 0.12
_NAME_ALL_UNTIL = 0.6
_NAME_THE_BEST_UNTIL = 0.9


class Hints:
    """One message's block. What does not fit is left out, so add the most important first."""

    def __init__(self, allowance: int | None, earlier_messages: Iterable[str]) -> None:
        """With no allowance, everything fits."""
        self._allowance = math.inf if allowance is None else allowance
        self._earlier = [block for message in earlier_messages for block in _BLOCK.findall(message)]
        self._spent = sum(len(block) + _GAP for block in self._earlier)
        self._lines: list[str] = []

    def __str__(self) -> str:
        return _block(self._lines)

    def add(self, heading: str, lines: Sequence[str]) -> None:
        """As many of the lines as fit."""
        for count in range(len(lines), 0, -1):
            if self._add_within(1, [heading, *lines[:count]]):
                return

    def suggest(self, skills: Sequence[Skill], routed: Collection[Skill]) -> None:
        """`skills` are best first. The `routed` ones were asked for by their routing keys."""
        if not skills or self._describe(skills):
            return
        asked_for = [skill for skill in skills if skill in routed]
        for share, named in (
            (_NAME_ALL_UNTIL, skills),
            (_NAME_THE_BEST_UNTIL, asked_for or skills[:1]),
            (1, asked_for),
            (1, asked_for[:1]),
        ):
            if named and self._add_within(share, [_NAMED + ", ".join(map(prompt_text.listed_as, named))]):
                return

    def _describe(self, skills: Sequence[Skill]) -> bool:
        """Describes as many as it may, and names the others. False if not even the best can be described."""
        names = [f"- {prompt_text.listed_as(skill)}" for skill in skills]
        in_full = [
            name if any(line in block for block in self._earlier) else line
            for name, line in zip(names, map(prompt_text.described, skills), strict=True)
        ]
        for count in range(len(skills), 0, -1):
            if self._add_within(_DESCRIBE_UNTIL, [_DESCRIBED, *in_full[:count], *names[count:]]):
                return True
        # Many conversations have one message, so the first hint has a description also where the allowance is small.
        return not self._earlier and self._add_within(1, [_DESCRIBED, in_full[0], *names[1:]])

    def _add_within(self, share: float, lines: Sequence[str]) -> bool:
        fits = self._spent + _GAP + len(_block([*self._lines, *lines])) <= share * self._allowance
        if fits:
            self._lines += lines
        return fits


def _block(lines: Sequence[str]) -> str:
    return _OPENING + "\n".join(lines) + _CLOSING if lines else ""
