"""A Hermes as its own installer leaves it: a checkout, a bare Python, and packages that its package manager keeps.

Hermes' code makes all of it. Only the downloads are replaced, by this machine's Python and uv. Paths are part of
what the package manager records, so the install stays in one place under .cache/, and one test run has it at a time.
"""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from importlib.metadata import Distribution
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from tests.rig import installs
from tests.rig.hermes import SECONDS, Hermes

VERSION = "0.22.2"
FOLDER = installs.CACHE / "managed" / VERSION
ROOT = FOLDER / "hermes-home"
CHECKOUT = ROOT / "hermes-agent"
_PYTHON = ROOT / "tools" / "python-local"
_FRESH_INSTALLS = FOLDER / "fresh-installs"  # a copy of `installs`, from before any plugin
_GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")

_INSTALLER = """
import sys
from pathlib import Path

sys.path.insert(0, sys.argv[1])
import pm
from hermes_cli._launchers import ensure_install_launchers
from pm import install, paths, store

lock, target, tools = install._lockfile(), store.current_target(), paths.store_root()
for name in ("python", "uv"):
    artifacts = [artifact["sha256"] for artifact in lock.artifacts(name, target)]
    digest = store.tree_digest(tools / f"{name}-local")
    install._facts().record(name, lock.version(name), f"{name}-local", {}, tools, target, artifacts, digest)
pm.sync_venv(["telegram"], explicit=True)
ensure_install_launchers(Path(sys.argv[1]), Path(sys.argv[2]))
"""


class ManagedHermes(Hermes):
    """A profile of the managed install. As on a person's machine, `hermes` is all that it has on PATH."""

    def __init__(self, model, profile=None):
        super().__init__(installs.Install(VERSION, FOLDER), FOLDER, model, profile)
        self.folder = FOLDER / "work"
        self.folder.mkdir(exist_ok=True)

    def command(self, *arguments, check=True):
        return json.loads(self.run("hermes", "memory-os", *arguments, "--json", check=check).stdout)

    @property
    def with_registry(self):
        """The environment for a command that installs packages. uv reaches the registry; Hermes stays on loopback."""
        return _online_environment() | {"HERMES_HOME": str(self.home), "TERM": "dumb", "COLUMNS": "200"}

    def shell(self, command):
        """Run a line as it was printed, with no profile chosen beforehand."""
        environment = self.with_registry | {"HERMES_HOME": str(ROOT)}
        options = {"capture_output": True, "text": True, "timeout": 3 * SECONDS, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, shell=True, env=environment, cwd=self.folder, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@contextmanager
def fresh_install():
    """Within this, the install has no plugin, profile or settings."""
    FOLDER.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(FOLDER.parent / f"{VERSION}.lock"):
        stamp, recipe = FOLDER / "installed", f"{FOLDER}\n{Path(__file__).read_text()}"
        if not (stamp.exists() and stamp.read_text() == recipe and (_PYTHON / "lib/python3.14/os.py").exists()):
            _stand_up()
            stamp.write_text(recipe)
        for entry in ROOT.iterdir():
            if entry.name not in ("hermes-agent", "tools", "cache"):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(_FRESH_INSTALLS, ROOT / "installs", symlinks=True)
        yield


def copy_plugin(home):
    """What `hermes plugins install` leaves in a profile, without its packages."""
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(installs.ROOT / "hermes_memory_os", home / "plugins" / "memory-os", ignore=unwanted)


def generation():
    """The folder of the packages that Hermes starts with."""
    [facts] = ROOT.glob("installs/*/facts.json")
    return Path(json.loads(facts.read_text())["packages"]["venv"]["environment"])


def publish(repository):
    """Commit the working tree, with what is not yet committed here, to a repository of its own. Returns its URL."""
    repository.mkdir(exist_ok=True)
    subprocess.run([*_GIT, "init", "--quiet"], cwd=repository, check=True)
    git = (*_GIT, "--git-dir", repository / ".git", "--work-tree", installs.ROOT)
    subprocess.run([*git, "add", "--all"], cwd=installs.ROOT, check=True)
    subprocess.run([*git, "commit", "--quiet", "--message", "The working tree"], cwd=installs.ROOT, check=True)
    return repository.as_uri()


def _online_environment():
    names = ("SSL_CERT_FILE", "SSL_CERT_DIR", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    kept = {name: value for name, value in os.environ.items() if name.upper() in names or name.startswith("UV_")}
    return kept | {"HOME": str(FOLDER), "HERMES_HOME": str(ROOT), "PATH": f"{FOLDER / 'bin'}:/usr/bin:/bin"}


def _stand_up():
    shutil.rmtree(FOLDER, ignore_errors=True)
    _make_bare_python()
    (ROOT / "tools" / "uv-local").mkdir()
    shutil.copy2(find_uv_bin(), ROOT / "tools" / "uv-local" / "uv")
    _make_checkout()
    installer = [_PYTHON / "bin" / "python3", "-I", "-c", _INSTALLER, CHECKOUT, FOLDER / "bin"]
    subprocess.run(installer, env=_online_environment(), cwd=FOLDER, check=True)
    shutil.copytree(ROOT / "installs", _FRESH_INSTALLS, symlinks=True)


def _make_bare_python():
    """Not a venv, which Hermes treats differently: a copy of the program, with links to its standard library."""
    ask = "import os, sys; print(os.path.realpath(sys.executable)); print(os.path.dirname(os.__file__))"
    answer = subprocess.check_output([installs.install(VERSION).program("python"), "-c", ask], text=True)
    program, library = map(Path, answer.splitlines())
    (_PYTHON / "bin").mkdir(parents=True)
    shutil.copy2(program, _PYTHON / "bin" / "python3")
    (own_library := _PYTHON / "lib" / library.name).mkdir(parents=True)
    for shared in library.parent.glob("*.so*"):
        (_PYTHON / "lib" / shared.name).symlink_to(shared)
    for entry in library.iterdir():
        if entry.name not in ("site-packages", "__pycache__", "sitecustomize.py"):
            (own_library / entry.name).symlink_to(entry)
    # The launcher ignores PYTHONPATH, which is how other installs get the guard that keeps them on loopback.
    shutil.copy2(Path(__file__).parent / "offline" / "sitecustomize.py", own_library)


def _make_checkout():
    """From the files of the wheel that the other tests use, whose hash was checked."""
    wheel = Distribution.at(next(installs.install(VERSION).site_packages.glob("hermes_agent*.dist-info")))
    for file in wheel.files:
        if file.parts[0] != ".." and not file.parts[0].endswith(".dist-info") and file.suffix != ".pyc":
            (CHECKOUT / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file.locate(), CHECKOUT / file)
    required = [line for line in wheel.requires if "extra ==" not in line]
    telegram = [line.partition(";")[0] for line in wheel.requires if 'extra == "telegram"' in line]
    (CHECKOUT / "pyproject.toml").write_text(
        f'[project]\nname = "hermes-agent"\nversion = "{VERSION}"\nrequires-python = ">=3.14,<3.15"\n'
        f"dependencies = {json.dumps(required)}\noptional-dependencies.telegram = {json.dumps(telegram)}\n"
        "[tool.uv]\npackage = false\n"
    )
    installs.uv("lock", "--project", CHECKOUT, "--python", _PYTHON / "bin" / "python3")
    # With these two, each start checks that the packages are those of the enabled plugins.
    subprocess.run([*_GIT, "init", "--quiet"], cwd=CHECKOUT, check=True)
    stamp = {"updateMechanism": "self", "baseVersion": VERSION, "commit": "1" * 40}
    (CHECKOUT / "install-stamp.json").write_text(json.dumps(stamp))
