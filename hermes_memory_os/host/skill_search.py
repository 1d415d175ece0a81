"""Hermes' ``skills_list`` takes only a category. Given other words, it finds nothing, and we search by them."""

import json
from collections.abc import Mapping
from typing import Any

from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.json_text import leading_object
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.host import hermes


def answer(scope: Scope, tool: str, arguments: Any, result: Any) -> str | None:
    """The result to give in place of Hermes' own, if any."""
    keywords = arguments.get("category") if tool == "skills_list" and isinstance(arguments, Mapping) else None
    if not isinstance(keywords, str) or not keywords.strip() or leading_object(result).get("skills") != []:
        return None

    def search() -> str | None:
        core = hermes.core()
        from hermes_memory_os.skills import searching

        found = searching.search(core, scope, keywords.strip())
        return None if found is None else json.dumps(found, ensure_ascii=False)

    text = attempt("searching skills", search)
    return text if isinstance(text, str) else None
