import json
from contextlib import ExitStack
from itertools import count

import pytest
import yaml
from sqlalchemy import select

from hermes_memory_os import MemoryOS
from hermes_memory_os.cli.main import main
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.storage.database import EVERYONE


class Profile:
    """A Hermes home, its command and its open store."""

    def __init__(self, home, capsys, stack):
        self.home, self._capsys, self._stack, self._system = home, capsys, stack, None
        self.data = home / "memory-os"

    def __call__(self, *arguments, code=0):
        """What the command prints under --json."""
        return json.loads(self.text(*arguments, "--json", code=code))

    def text(self, *arguments, code=0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HERMES_HOME", str(self.home))
            returned = main([str(argument) for argument in arguments])
        printed = self._capsys.readouterr()
        assert returned == code, printed
        return printed.out or printed.err

    @property
    def system(self):
        return self._system or self.restart()

    def restart(self):
        self._system = self._stack.enter_context(MemoryOS.open(self.home))
        return self._system

    def tool(self, name, scope, **arguments):
        return self.system.call_tool(f"memory_graph_{name}", arguments, scope)

    def configure(self, **settings):
        path = self.home / "config.yaml"
        path.write_text(yaml.safe_dump((yaml.safe_load(path.read_text()) if path.exists() else {}) | settings))

    def turns(self):
        """Everybody's, in the order in which they were recorded."""
        query = select(turns).order_by(turns.c.id)
        return self.system._core.database.read(lambda connection: connection.execute(query).all(), EVERYONE)

    def said(self):
        return [turn.text for turn in self.turns()]

    def facts(self):
        """The owner's, by URI."""
        return {entry["uri"]: entry["content"] for entry in self("tree")["entries"] if entry["content"]}


@pytest.fixture
def new_profile(tmp_path, capsys, request):
    """Takes "sqlite" or "postgres"."""
    numbers = count()
    with ExitStack() as stack:

        def make(kind="sqlite"):
            (home := tmp_path / f"home{next(numbers)}").mkdir()
            if kind == "postgres":
                url = request.getfixturevalue("postgres_server").url
                (home / ".env").write_text(f"MEMORY_OS_DATABASE_URL={url}\n")
            return Profile(home, capsys, stack)

        yield make


@pytest.fixture(params=["sqlite", "postgres"])
def either(request, new_profile):
    return new_profile(request.param)


@pytest.fixture
def profile(new_profile):
    return new_profile()


@pytest.fixture
def saved(tmp_path):
    """Writes a text, or anything else as JSON, and returns the file."""

    def save(content, name="conversations.json"):
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=1), encoding="utf-8")
        return file

    return save
