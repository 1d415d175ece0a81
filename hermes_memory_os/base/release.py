"""This copy's version and requirements. A plugin folder has no package metadata, so they are in a file of our own."""

import json
from pathlib import Path

# Written from pyproject.toml by scripts/generate.py.
_DECLARED = json.loads((Path(__file__).parents[1] / "release.json").read_bytes())

VERSION: str = _DECLARED["version"]
DEPENDENCIES: list[str] = _DECLARED["dependencies"]
EXTRAS: dict[str, list[str]] = _DECLARED["extras"]
RESEARCH_PLATFORMS: str = _DECLARED["research_platforms"]  # an environment marker
