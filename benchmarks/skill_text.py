"""The characters that real Hermes sends about skills over one conversation, alone and with the plugin.

Run it from the project's root as `python -m benchmarks.skill_text DATA`, with the data of `benchmarks/skills.py`.
"""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks.skills import descriptions_in, rows, write_skills
from hermes_memory_os.host.live.model import ScriptedModel
from tests.rig import installs
from tests.rig.gateway import LIN, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script
from tests.rig.skills import skills_text

TURNS = 20


def conversation(version: str, data: Path, with_plugin: bool) -> list[int]:
    """Each message is on a new subject, which is the worst case: no description can be spared as already given."""
    messages = [row["text"] for row in random.Random(0).sample(rows(data / "queries.jsonl"), TURNS)]
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(Script()) as model:
        hermes = Hermes(installs.install(version), Path(folder), model)
        write_skills(hermes.home, descriptions_in(data) | {"house-style": "Write the way that this household likes."})
        gateway = Gateway(hermes, allowed=[LIN])
        if with_plugin:
            hermes.setup()
        with gateway:
            return [len(skills_text(gateway.direct(LIN, message.strip()).requests[0])) for message in messages]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--hermes", default="0.16.0,0.19.0")
    given = parser.parse_args()
    for version in given.hermes.split(","):
        stock, ours = (conversation(version, given.data, with_plugin) for with_plugin in (False, True))
        parts = {"first request": (stock[0], ours[0]), "last request": (stock[-1], ours[-1])}
        for name, (alone, now) in (parts | {f"all {TURNS} turns": (sum(stock), sum(ours))}).items():
            print(
                f"Hermes {version}, {name}: {alone:,} alone, {now:,} with the plugin ({now / alone - 1:+.0%})",
                flush=True,
            )


if __name__ == "__main__":
    main()
