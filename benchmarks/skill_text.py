"""The characters that real Hermes sends about skills over one conversation, alone and with the plugin.

Run it from the project's root as `python -m benchmarks.skill_text DATA`, with the data of `benchmarks/skills.py`.
"""

import argparse
import random
import re
import tempfile
from itertools import cycle, islice, pairwise
from pathlib import Path

from benchmarks.skills import descriptions_in, rows, write_skills
from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig import installs
from tests.rig.gateway import LIN, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Exchange, Script, call
from tests.rig.skills import skills_text

SEARCHES = 10

Subject = tuple[str, str]  # a skill, and a message that needs it


def subjects_in(data: Path, skills: dict[str, str], count: int) -> list[Subject]:
    """Each is on another skill until all have had one, which is the worst case: no hint can be spared."""
    chance = random.Random(0)
    messages: dict[str, list[str]] = {}
    for row in rows(data / "queries.jsonl"):
        if len(row["relevant"]) == 1 and row["relevant"][0] in skills:
            messages.setdefault(row["relevant"][0], []).append(row["text"].strip())
    order = chance.sample(sorted(messages), len(messages))
    return [(skill, chance.choice(messages[skill])) for skill in islice(cycle(order), count)]


def converse(
    version: str, skills: dict[str, str], subjects: list[Subject], searched: list[Subject], with_plugin: bool
) -> list[Exchange]:
    """A turn on each subject, and then one in which the model searches the skills for each of `searched`."""
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(Script()) as model:
        hermes = Hermes(installs.install(version), Path(folder), model)
        write_skills(hermes.home, skills)
        gateway = Gateway(hermes, allowed=[LIN])
        if with_plugin:
            hermes.setup()
        with gateway:
            turns = [gateway.direct(LIN, message) for _, message in subjects]
            searches = [call("skills_list", category=message) for _, message in searched]
            return [*turns, gateway.direct(LIN, "Look these up", model_calls=searches)]


def compare(version: str, skills: dict[str, str], subjects: list[Subject], searched: list[Subject]) -> None:
    *stock_turns, _ = converse(version, skills, subjects, [], with_plugin=False)
    *turns, search = converse(version, skills, subjects, searched, with_plugin=True)
    stock, ours = ([len(skills_text(turn.requests[0])) for turn in each] for each in (stock_turns, turns))
    print(f"Hermes {version}, {len(skills)} skills, {len(turns)} turns")
    for name, measure in (("first request", lambda sizes: sizes[0]), ("largest request", max), ("all requests", sum)):
        alone, now = measure(stock), measure(ours)
        print(f"  {name}: {alone:,} alone, {now:,} with the plugin ({now / alone - 1:+.0%})")
    print(f"  requests with more than alone: {sum(now > alone for alone, now in zip(stock, ours, strict=True))}")
    sent = [turn.requests[0].texts("system", "user", "assistant") for turn in turns]
    print(f"  requests that changed an earlier message: {sum(new[: len(old)] != old for old, new in pairwise(sent))}")

    hinted = [is_hinted(skill, turn) for (skill, _), turn in zip(subjects, turns, strict=True)]
    shares = (f"{sum(hinted[start : start + 50])}" for start in range(0, len(hinted), 50))
    print(f"  turns whose hint had the right skill, of each 50: {', '.join(shares)}")
    names = [[found["name"] for found in result["skills"]] for result in search.tool_results]
    found = sum(skill in some for (skill, _), some in zip(searched, names, strict=True))
    print(f"  searches after the last turn that found it: {found} of {len(searched)}", flush=True)


def is_hinted(skill: str, turn: Exchange) -> bool:
    hints = turn.user_text.partition("<memory-os-skills>")[2]
    return re.search(rf"(?:- |: |, ){re.escape(skill)}[:,\n]", hints) is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--hermes", default="0.22.2", help="versions, with commas")
    parser.add_argument("--skills", type=int, default=200, choices=range(2, 201), metavar="2..200")
    parser.add_argument("--turns", type=int, default=50)
    given = parser.parse_args()
    if given.turns < 1:
        parser.error("--turns must be at least 1")
    everything = descriptions_in(given.data) | {"house-style": "Write the way that this household likes."}
    skills = dict(islice(everything.items(), given.skills))
    subjects = subjects_in(given.data, skills, given.turns + SEARCHES)
    for version in given.hermes.split(","):
        compare(version, skills, subjects[: given.turns], subjects[given.turns :])


if __name__ == "__main__":
    main()
