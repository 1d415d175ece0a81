import json

import pytest

from hermes_memory_os.cli.main import main


@pytest.fixture
def cli(plain_home, capsys):
    """Runs the command in this process and returns what it printed, parsed under --json."""

    def run(*arguments, code=0):
        assert main([str(argument) for argument in arguments]) == code
        printed = "".join(capsys.readouterr())
        return json.loads(printed) if "--json" in arguments else printed

    return run
