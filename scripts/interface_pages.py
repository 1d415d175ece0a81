"""The reference pages for ``/mem``, the command and the Python interface. Each is returned as its paragraphs.

They are built without argparse's help and `inspect.signature`, whose text varies with the Python and the terminal.
"""

import ast
import dataclasses
import inspect
import re
from argparse import SUPPRESS, ArgumentParser, _AppendAction

import hermes_memory_os
from hermes_memory_os import system
from hermes_memory_os.cli.main import add_commands
from hermes_memory_os.dispatch import gather
from hermes_memory_os.skills.selector import Choice

CHAT_INTRO = """\
# `/mem`

These work in Hermes' terminal and in any chat, on that chat's own memory. `/mem help` lists them. By default the
reply is in the language of your last message. `<…>` is required, and `[…]` is optional."""

COMMAND_INTRO = """\
# The command

Unless you installed with pip, type `hermes memory-os` in place of `hermes-memory-os`. It acts as the owner, follows
`HERMES_HOME`, and exits non-zero on [failure](../errors.md). `--help` works at every level. The options below go
before or after a subcommand, except `--version`."""

PYTHON_INTRO = """\
# The Python interface

Import these from `hermes_memory_os`: {names}.
The other classes here are what their methods return, and every submodule is internal.
[The README](../../README.md#from-python) has an example. `hookimpl` marks the hooks of
[an extension](../extending.md)."""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def chat_page():
    rows = []
    for command in sorted(gather("chat_commands"), key=lambda command: command.name):
        usage = f"/mem {command.name} {command.usage}".strip()
        rows.append([f"`{usage}`", command.summary.en, command.summary.zh])
    return CHAT_INTRO, table(["Command", "Does", "说明"], rows)


def command_page():
    root = ArgumentParser(prog="hermes-memory-os", add_help=False)
    add_commands(root)
    common_flags = {"--help", *root._option_string_actions}
    parts = [COMMAND_INTRO, explain_arguments([action for action in root._actions if action.option_strings])]
    for name, parser in sorted(subcommands_of(root).items()):
        parts += describe_command([name], parser, common_flags)
    return parts


def subcommands_of(parser):
    return next((action.choices for action in parser._actions if isinstance(action.choices, dict)), {})


def describe_command(words, parser, common_flags):
    """A section for the subcommand that these words name, and one below it for each of its own."""
    name = " ".join(words)
    parts = [f"{'#' * (len(words) + 1)} {name}", f"{parser.description[0].upper()}{parser.description[1:]}."]
    if subcommands := subcommands_of(parser):
        for word, subcommand in subcommands.items():
            parts += describe_command([*words, word], subcommand, common_flags)
        return parts
    arguments = [action for action in parser._actions if common_flags.isdisjoint(action.option_strings)]
    usage = " ".join(["hermes-memory-os", name, *map(in_usage, arguments)])
    parts.append(f"`{usage}`")
    if explanations := explain_arguments(arguments):
        parts.append(explanations)
    for group in parser._mutually_exclusive_groups:
        flags = ", ".join(f"`{action.option_strings[-1]}`" for action in group._group_actions)
        parts.append(f"Give {'exactly' if group.required else 'at most'} one of {flags}.")
    return parts


def spelling(action):
    """Such as ``URI``, ``--live`` or ``--as-of DATE``."""
    value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    flags = ", ".join(action.option_strings)
    if action.nargs == 0:
        return flags
    return f"{flags} {value}".strip()


def in_usage(action):
    text = spelling(action)
    if action.nargs in ("*", "+"):
        text += " ..."
    # Python versions disagree on `required` for a positional argument that may be left out.
    is_optional = action.nargs in ("?", "*") or not action.required
    return f"[{text}]" if is_optional else text


def explain_arguments(actions):
    lines = []
    for action in actions:
        notes = [action.help] if action.help else []
        has_default = action.default and action.default != SUPPRESS
        if has_default and "default" not in (action.help or ""):
            notes.append(f"default: {action.default}")
        if isinstance(action, _AppendAction):
            notes.append("may be repeated")
        if notes:
            lines.append(f"- `{spelling(action)}`: {'; '.join(notes)}")
    return "\n".join(lines)


def python_page():
    names = ", ".join(f"`{name}`" for name in hermes_memory_os.__all__)
    with_methods = [system.MemoryOS, hermes_memory_os.Scope, system.Memory, system.Gate, system.Skills]
    exported = [getattr(hermes_memory_os, name) for name in hermes_memory_os.__all__]
    others = [value for value in exported if inspect.isclass(value) and value not in with_methods]
    parts = [PYTHON_INTRO.format(names=names)]
    for cls in (*with_methods, system.Fact, system.Quotation, Choice, *others):
        [definition] = ast.parse(inspect.getsource(cls)).body
        parts += [f"## {cls.__name__}", docstring_of(definition)]
        if cls in with_methods:
            parts += describe_methods(definition)
        elif dataclasses.is_dataclass(cls):
            fields = [node for node in definition.body if isinstance(node, ast.AnnAssign)]
            parts.append("\n".join(f"- `{source_of(field)}`" for field in fields))
    return [part for part in parts if part]


def describe_methods(definition):
    parts = []
    for method in definition.body:
        if not isinstance(method, ast.FunctionDef) or method.name.startswith("_"):
            continue
        decorators = [ast.unparse(decorator) for decorator in method.decorator_list]
        if "property" in decorators:
            continue
        del method.args.args[0]  # self or cls
        name = f"{definition.name}.{method.name}" if "classmethod" in decorators else method.name
        returns = source_of(method.returns).strip("'")
        signature = f"{name}({source_of(method.args).replace('=', ' = ')}) -> {returns}"
        parts += [f"### `{signature}`", docstring_of(method)]
    return parts


def source_of(node):
    """Classes are shown by their names alone, since the modules that hold them are internal."""
    return re.sub(r"\b[a-z_]+\.(?=[A-Z])", "", ast.unparse(node))


def docstring_of(node):
    return (ast.get_docstring(node) or "").replace("``", "`")
