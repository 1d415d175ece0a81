"""A Hermes that is already installed: in a venv, as a checkout with its venv, or by its own package manager.

It is only ever read. The tests run on a copy of its code and packages, which leaves out its settings and keys.
"""

import hashlib
import json
import shutil
import tomllib
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from packaging.requirements import Requirement

_OURS = ("hermes_memory_os*", "*_hermes_memory_os*")
# What would lead the copy back to the original.
_LINKS = ("__editable__*hermes_agent*", "hermes_agent*.dist-info")
_NOT_CODE = {"apps", "node_modules", "tests", "uv.lock", "venv", "website"}
# As pip writes it, so that the path may be long or hold a space.
_LAUNCHER = """#!/bin/sh
'''exec' "{python}" "$0" "$@"
' '''
import sys

from hermes_cli.main import main

sys.exit(main())
"""


@dataclass(frozen=True)
class Existing:
    venv: Path
    checkout: Path | None  # None if Hermes was installed from a wheel

    @classmethod
    def at(cls, path):
        checkout = next((folder for folder in (path, path / "hermes-agent") if (folder / "hermes_cli").is_dir()), None)
        venvs = [*_generations(checkout), checkout / "venv", checkout / ".venv"] if checkout else [path]
        venv = next((folder for folder in venvs if (folder / "pyvenv.cfg").is_file()), None)
        if venv and (checkout or (_packages(venv) / "hermes_cli").is_dir()):
            return cls(venv, checkout)
        if venv and (checkout := _editable_checkout(venv)):
            return cls(venv, checkout)
        raise ValueError(f"{path} is not a venv with Hermes, a checkout of Hermes with its venv, or a managed home")

    @property
    def python(self):
        return (self.venv / "bin" / "python").resolve()

    @property
    def version(self):
        """A checkout after 0.19 that has no install stamp calls itself 0.0.0."""
        stamp = (self.checkout or _packages(self.venv)) / "install-stamp.json"
        stamped = json.loads(stamp.read_bytes()).get("baseVersion") if stamp.is_file() else None
        stated = stamped or (self._project()["version"] if self.checkout else _hermes_in(self.venv).version)
        return ".".join(stated.split(".")[:3])

    def fingerprint(self):
        """Changes when Hermes or one of its packages is updated."""
        files = [*_packages(self.venv).glob("*.dist-info/RECORD")]
        files += [path for entry in self._code() for path in (entry, *entry.glob("**/*.py")) if path.is_file()]
        return hashlib.sha256(repr(sorted((str(path), path.stat().st_mtime_ns) for path in files)).encode()).hexdigest()

    def requirements(self, extras):
        """What Hermes needs with these extras, so that its pins hold beside our package."""
        python = _packages(self.venv).parent.name.removeprefix("python")
        theirs = {"python_version": python, "python_full_version": f"{python}.0"}
        needed = [line for line in map(Requirement, self._requires()) if not line.name.startswith("hermes-agent")]
        for line in needed:
            if not line.marker or any(line.marker.evaluate(theirs | {"extra": extra}) for extra in extras):
                line.marker = None
                yield str(line)

    def copy_to(self, venv):
        """Fills a new venv. Our own package is left out."""
        packages, unwanted = _packages(venv), (*_OURS, *(_LINKS if self.checkout else ()), ".env")
        shutil.copytree(_packages(self.venv), packages, ignore=shutil.ignore_patterns(*unwanted), dirs_exist_ok=True)
        for entry in self._code():
            if entry.is_dir():
                skipped = shutil.ignore_patterns("node_modules", ".env")
                shutil.copytree(entry, packages / entry.name, ignore=skipped, dirs_exist_ok=True)
            else:
                shutil.copy2(entry, packages)
        if self.checkout:
            (record := packages / f"hermes_agent-{self.version}.dist-info").mkdir()
            lines = ["Metadata-Version: 2.1", "Name: hermes-agent", f"Version: {self.version}"]
            lines += [f"Requires-Dist: {line}" for line in self._requires()]
            (record / "METADATA").write_text("".join(f"{line}\n" for line in lines))
        (launcher := venv / "bin" / "hermes").write_text(_LAUNCHER.format(python=venv / "bin" / "python"))
        launcher.chmod(0o755)

    def code_names(self):
        return [entry.name for entry in self._code()]

    def _code(self):
        entries = self.checkout.iterdir() if self.checkout else ()
        return [entry for entry in entries if entry.name not in _NOT_CODE and not entry.name.startswith(".")]

    def _project(self):
        return tomllib.loads((self.checkout / "pyproject.toml").read_text())["project"]

    def _requires(self):
        """As a wheel's metadata lists them."""
        if not self.checkout:
            return _hermes_in(self.venv).requires
        lines = list(self._project()["dependencies"])
        for extra, optional in self._project().get("optional-dependencies", {}).items():
            for name, _, marker in (line.partition(";") for line in optional):
                lines.append(f'{name}; extra == "{extra}"' + (f" and ({marker})" if marker else ""))
        return lines


def _packages(venv):
    return next(venv.glob("lib/python*/site-packages"))


def _hermes_in(venv):
    return Distribution.at(next(_packages(venv).glob("hermes_agent*.dist-info")))


def _generations(checkout):
    """The venv that Hermes' package manager has selected, from the record in the home that holds the checkout."""
    records = (json.loads(path.read_bytes()) for path in checkout.parent.glob("installs/*/facts.json"))
    return [Path(venv["environment"]) for record in records if (venv := record["packages"].get("venv"))]


def _editable_checkout(venv):
    for record in _packages(venv).glob("hermes_agent*.dist-info/direct_url.json"):
        return Path(url2pathname(urlparse(json.loads(record.read_bytes())["url"]).path))
    return None
