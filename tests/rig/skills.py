"""Writes skills into a Hermes home, and finds what a request says about them."""

import re
from itertools import islice, product

import yaml

_THINGS = ["kiln", "aviary", "vineyard", "glacier", "harbour", "orchard", "quarry", "lighthouse", "apiary", "foundry"]
_THINGS += ["tannery", "brewery", "observatory", "sawmill", "dairy", "canal", "windmill", "fishery", "nursery", "depot"]
_TASKS = ["survey", "budget", "rota", "permit", "inventory", "forecast", "audit", "signage", "insurance", "upkeep"]


def write_skill(
    home, name, description="", body="Follow these steps.", *, folder=None, top=None, hermes=None, **routing
):
    """`routing` are the keys of `metadata.hermes.skill_routing`."""
    keys = {"name": name, "description": description or f"About {name}", **(top or {})}
    if routing or hermes:
        keys["metadata"] = {"hermes": {**(hermes or {}), "skill_routing": routing}}
    return write_raw(home, folder or name, f"---\n{yaml.safe_dump(keys, allow_unicode=True)}---\n{body}\n")


def write_raw(home, folder, content):
    path = home / "skills" / folder / "SKILL.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def fill(home, count):
    """Up to 200 skills in categories, such as `kiln-survey`."""
    for thing, task in islice(product(_THINGS, _TASKS), count):
        description = f"Prepare the {task} of a {thing}, check it against last season's, and file it with the office."
        write_skill(home, f"{thing}-{task}", description, folder=f"{task}/{thing}-{task}")


def skills_text(request):
    """All that a request says about skills, in Hermes' form or ours."""
    listed = re.search(r"## Skills.*?</available_skills>", request.texts("system")[0], re.DOTALL)[0]
    added = (re.search("<memory-os-skill.*</memory-os-skills?>", text, re.DOTALL) for text in request.texts("user"))
    return listed + "".join(found[0] for found in added if found)
