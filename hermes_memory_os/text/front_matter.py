"""The YAML between two ``---`` lines at the top of a skill or a Markdown note."""

import re
from typing import Any, NamedTuple

from frontmatter.default_handlers import YAMLHandler

from hermes_memory_os.base import yaml_loading
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.yaml_mistakes import Repeat, repeats_in

# The library's own boundary swallows blank lines, which errors count, and does not know YAML's `...` for the end.
_HANDLER = YAMLHandler(lazy_regex(r"(?:^---|(?<=\n)\.\.\.)[ \t]*$", re.MULTILINE))


class FrontMatter(NamedTuple):
    head: str  # if no line closes it, all that follows the opening one
    lines_above: int  # of the head, in its file
    body: str | None  # None if no line closes the head


def split(text: str) -> FrontMatter | None:
    """None if the text does not open with ``---``."""
    stripped = text.lstrip()
    if not _HANDLER.detect(stripped):
        return None
    lines_above = text.removesuffix(stripped).count("\n") + 1
    try:
        head, body = _HANDLER.split(stripped)
    except ValueError:
        return FrontMatter(stripped.partition("\n")[2], lines_above, None)
    return FrontMatter(head.removeprefix("\n"), lines_above, body)


def load(head: str) -> tuple[Any, list[Repeat]]:
    """The head's value, with every scalar as text, and the keys that it gives twice. Raises `yaml.YAMLError`."""
    spaced = re.sub(r"(?m)^\t+", lambda tabs: tabs[0].expandtabs(2), head)  # editors indent lists with tabs
    loader = yaml_loading.loader_for(spaced, all_text=True)
    root = loader.get_single_node()
    return (loader.construct_document(root) if root else {}), repeats_in(root)
