"""Edits ``config.yaml`` with its comments, quoting, indentation and line ends kept."""

import codecs
import io
import os
import re
import shutil
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from hermes_memory_os.base.files import replacing
from hermes_memory_os.base.language import untranslated
from hermes_memory_os.base.profile import (
    bad_config,
    check_no_key_is_repeated,
    config_backups,
    make_data_folder,
    read_config,
)


def edit(home: Path, change: Callable[[Any], None]) -> Path | None:
    """Apply `change` to the file's top-level map. Returns the backup, if there was a file to back up."""
    read_config(home)  # its errors name the line, and it keeps from ruamel what is over the limits of YAML
    check_no_key_is_repeated(home)
    path = home / "config.yaml"
    original = path.read_bytes() if path.exists() else b""
    text = original.decode("utf-8-sig").replace("\r\n", "\n")
    editor = _editor_like(text)
    output = io.StringIO()
    try:
        document = editor.load(text)
    except YAMLError as error:
        problem = str(getattr(error, "problem", "")).partition(" with value")[0]  # the value may be a key
        raise bad_config(path, untranslated(problem)) from None
    if document is None:  # ruamel would drop the comments of a file that has nothing else
        document = CommentedMap()
        output.write("".join(f"{line}\n" for line in text.splitlines() if line.lstrip().startswith("#")))
    change(document)
    editor.dump(document, output)

    edited = output.getvalue().replace("\n", "\r\n" if b"\r\n" in original else "\n").encode()
    backup = back_up(home) if path.exists() else None
    replace(path, (codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b"") + edited)
    return backup


def back_up(home: Path) -> Path:
    """The copy goes into our private folder, because the file may hold keys."""
    make_data_folder(home)
    folder = config_backups(home)
    folder.mkdir(exist_ok=True)
    names = (folder / f"config-{time.strftime('%Y%m%d-%H%M%S')}-{number}.yaml" for number in count(1))
    return Path(shutil.copy2(home / "config.yaml", next(name for name in names if not name.exists())))


def replace(path: Path, content: bytes) -> None:
    """Write all or nothing, through a symbolic link, and keep the file's mode and owner."""
    path = path.resolve()
    with replacing(path) as draft:
        draft.write(content)
        if path.exists():
            shutil.copymode(path, draft.name)
            if hasattr(os, "geteuid") and os.geteuid() == 0:
                os.chown(draft.name, path.stat().st_uid, path.stat().st_gid)


def _editor_like(text: str) -> YAML:
    """An editor that indents as the text's first nested map and first block list do."""
    gap = r":[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*"
    nested_map = re.search(rf"^\w[^\n:]*{gap}( +)[^\s#-]", text, re.MULTILINE)
    block_list = re.search(rf"^( *)\w[^\n:]*{gap}\1( *)- ", text, re.MULTILINE)
    dash = len(block_list[2]) if block_list else 2
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 2**20
    editor.indent(mapping=len(nested_map[1]) if nested_map else 2, sequence=dash + 2, offset=dash)
    if re.search(r": null$", text, re.MULTILINE):
        editor.representer.add_representer(type(None), _spell_null)
    return editor


def _spell_null(representer: Any, _: None) -> Any:
    return representer.represent_scalar("tag:yaml.org,2002:null", "null")
