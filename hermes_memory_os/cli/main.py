"""Parses the command line, runs one subcommand, and prints its report or its error."""

import codecs
import json
import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from pkgutil import resolve_name

from hermes_memory_os.base.decoding import noting_encodings
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.profile import config_or_empty, find_home, reply_language
from hermes_memory_os.cli.arguments import add_commands as add_commands
from hermes_memory_os.cli.output import render
from hermes_memory_os.text.normalise import unstorable
from hermes_memory_os.text.quoting import for_quoted_string, for_terminal

_FILES_NAMED = 10


def main(argv: Sequence[str] | None = None) -> int:
    # Expected failures are printed as errors; without this, logging would print them a second time.
    if logging.lastResort:
        logging.lastResort.setLevel(logging.ERROR)
    parser = ArgumentParser(prog="hermes-memory-os", description="Long-term memory for Hermes Agent.")
    add_commands(parser)
    return run(parser.parse_args(argv))


def run(arguments: Namespace, *, through_hermes: bool = False) -> int:
    """Returns the exit code."""
    from hermes_memory_os.cli.shell import Shell  # with the product, which --help does not need

    for option, default in (("profile", None), ("json", False), ("yes", False), ("changes_setup", False)):
        vars(arguments).setdefault(option, default)
    code_name = vars(arguments).pop("memory_os_run")
    given = (value if isinstance(value, list) else [value] for value in vars(arguments).values())
    typed = " ".join(word for words in given for word in words if isinstance(word, str))
    language = reply_language({}, typed)
    try:
        home = find_home(arguments.profile).absolute()
        language = reply_language(config_or_empty(home), typed)
        if flaw := unstorable(typed):
            raise MemoryOSError(
                "bad_argument",
                f"An argument is not valid UTF-8 ({flaw}). Nothing was changed.",
                "参数不是有效的 UTF-8。未做任何更改。",
            )
        os.environ["HERMES_HOME"] = str(home)  # for the commands that load Hermes
        with closing(Shell(home, language)) as shell, noting_encodings() as encodings:
            if through_hermes and not arguments.changes_setup:
                shell.set_up_if_new()
            report = resolve_name(code_name)(shell, arguments)
    except MemoryOSError as error:
        return _fail(error, language, as_json=arguments.json)
    except OSError as error:
        cause = f"{error.filename or ''}: {error.strerror or error}"
        failure = MemoryOSError("file_error", f"A file could not be used ({cause}).", f"无法使用文件（{cause}）。")
        return _fail(failure, language, as_json=arguments.json)
    if arguments.json:
        printed = _json(_with_encodings(report.data, encodings))
    else:
        printed = _printable("\n".join([render(report.text), *_encoding_lines(encodings, language)]))
    with suppress(BrokenPipeError):
        print(printed, flush=True)
    return 0 if report.ok else 1


def _with_encodings(data: object, encodings: Mapping[Path, str]) -> object:
    if not encodings or not isinstance(data, dict):
        return data
    return data | {"encodings": {str(file): encoding for file, encoding in encodings.items()}}


def _encoding_lines(encodings: Mapping[Path, str], language: Language) -> Iterator[str]:
    for encoding, number in Counter(encodings.values()).items():
        files = [str(file) for file in encodings if encodings[file] == encoding][:_FILES_NAMED]
        names = ", ".join(files) + (f", … ({number})" if number > len(files) else "")
        yield language.pick(
            f"Read as {encoding}: {names}. If the text came out wrong, save it as UTF-8 and repeat this.",
            f"已按 {encoding} 编码读取：{names}。如果出现乱码，请另存为 UTF-8 后重试。",
        )


def _fail(error: MemoryOSError, language: Language, *, as_json: bool) -> int:
    if as_json:
        print(_json(error.as_result()))
    else:
        print(for_terminal(error.in_language(language)), file=sys.stderr)
    return 1


def _printable(text: str) -> str:
    """The work is done by now, so a terminal that lacks a character must not turn it into a failure."""
    encoding = sys.stdout.encoding or "utf-8"
    return for_terminal(text).encode(encoding, "backslashreplace").decode(encoding)


def _json(value: object) -> str:
    is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    return for_quoted_string(json.dumps(value, ensure_ascii=not is_utf8, indent=2, default=str))
