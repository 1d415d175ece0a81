import subprocess
import sys
from argparse import ArgumentParser
from pkgutil import resolve_name

from hermes_memory_os.cli.main import add_commands


def with_subcommands(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for below in action.choices.values():
                yield from with_subcommands(below)


def all_parsers():
    add_commands(root := ArgumentParser(prog="root", description="The command."))
    return list(with_subcommands(root))


def test_each_subcommand_names_code_that_exists():
    runnable = [parser for parser in all_parsers() if not (parser._subparsers and parser._actions[-1].required)]
    assert {"root search", "root review", "root db init"} <= {parser.prog for parser in runnable}
    for parser in runnable:
        assert callable(resolve_name(parser.get_default("memory_os_run"))), parser.prog


def test_each_subcommand_and_argument_has_a_help_text():
    for parser in all_parsers():
        arguments = [action for action in parser._actions if not isinstance(action.choices, dict)]
        assert parser.description and all(action.help for action in arguments), parser.prog


def loaded_by(*arguments):
    program = (
        "import atexit, sys; from hermes_memory_os.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); sys.exit(main())"
    )
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True)
    return {"sqlalchemy", "numpy", "pydantic", "rich.table"} & set(done.stderr.split())


def test_help_loads_nothing_heavy_and_only_a_table_loads_rich(plain_home):
    assert loaded_by("--help") == set()
    assert "rich.table" not in loaded_by("gate", "rules", "--json")
    assert {"sqlalchemy", "rich.table"} <= loaded_by("gate", "rules")
