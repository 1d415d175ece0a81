"""Which part of a long list a page shows."""

import math
from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

PageNumber = Annotated[int, Query(ge=1, lt=2**24)]


@dataclass(frozen=True)
class Paging:
    wanted: int
    total: int
    size: int = 50
    parameter: str = "page"  # of the address

    @property
    def last(self) -> int:
        return max(math.ceil(self.total / self.size), 1)

    @property
    def number(self) -> int:
        """The last page, if the list has shrunk."""
        return min(self.wanted, self.last)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)
