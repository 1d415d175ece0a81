from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from hermes_memory_os import Scope, Turn


@pytest.fixture
def system(plain):
    return plain


@pytest.fixture
def memory(system):
    return system.memory(Scope.owner())


@pytest.fixture
def say(memory):
    """Record something as said some days ago, in a conversation of its own."""
    numbers = count()

    def record(text, days_ago=30):
        name = str(next(numbers))
        memory.record([Turn(name, name, "", text, datetime.now(UTC) - timedelta(days=days_ago))])

    return record
