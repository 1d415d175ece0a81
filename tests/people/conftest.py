import pytest
import yaml

from hermes_memory_os import MemoryOS
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.dispatch import gather


@pytest.fixture
def core(plain_home):
    """On SQLite alone, for decisions that the database has no part in."""
    with MemoryOS.open(plain_home) as system:
        yield system._core


@pytest.fixture
def configure(plain_home):
    """Replace the keys under memory_os.people."""

    def write(**people):
        path = plain_home / "config.yaml"
        config = yaml.safe_load(path.read_text()) if path.exists() else {}
        config.setdefault("memory_os", {})["people"] = people
        path.write_text(yaml.safe_dump(config))

    return write


@pytest.fixture
def mem(system):
    """Send `/mem <line>`, and return the reply or the code of the refusal."""

    def send(scope, line, language=Language.EN):
        name, _, text = line.partition(" ")
        (command,) = [command for command in gather("chat_commands") if command.name == name]
        try:
            return command.run(system._core, scope, text, language)
        except MemoryOSError as error:
            return error.code

    return send
