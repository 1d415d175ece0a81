"""One Hermes profile in a temporary home, driven from the command line."""

import json
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pexpect
import yaml

from hermes_memory_os import MemoryOS
from hermes_memory_os.host.live.sandbox import offline_config, offline_environment
from tests.rig.installs import one_root
from tests.rig.script import Exchange

SECONDS = 300


def merged(base, changes):
    both = {key: merged(base[key], value) for key, value in changes.items() if _maps(base.get(key), value)}
    return {**base, **changes, **both}


def _maps(*values):
    return all(isinstance(value, dict) for value in values)


class Hermes:
    """`model` is a running ScriptedModel whose script is a Script. Until `setup`, this is stock Hermes."""

    def __init__(self, install, user_home, model, profile=None):
        self.install = install
        self.model = model
        self.script = model.script
        self.folder = user_home
        root = user_home / "hermes-home"  # under pytest, Hermes refuses a state.db in ~/.hermes
        self.home = root / "profiles" / profile if profile else root
        self.home.mkdir(parents=True, exist_ok=True)
        self.environment = offline_environment(user_home, self.home, model.url) | {
            "PYTHONPATH": str(Path(__file__).parent / "offline"),
            "PATH": f"{install.venv / 'bin'}:/usr/bin:/bin",
            "TERM": "dumb",
            "SSL_CERT_FILE": one_root(),
        }
        self.session_id = None
        # Background reviews would add requests at times that no test controls.
        self.configure(**offline_config(model.url), memory={"nudge_interval": 0}, skills={"creation_nudge_interval": 0})

    def configure(self, **changes):
        """Merge keys into config.yaml."""
        path = self.home / "config.yaml"
        current = yaml.safe_load(path.read_text()) if path.exists() else {}
        path.write_text(yaml.safe_dump(merged(current, changes), allow_unicode=True))

    def setup(self):
        self.command("setup", "--yes")
        return self

    def open(self):
        """The profile's store, from this process."""
        return MemoryOS.open(self.home)

    def run(self, program, *arguments, check=True, stdin=""):
        done = subprocess.run(
            [self.install.program(program), *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
        output = f"{done.stdout}\n{done.stderr}\n{self.log('errors')}"
        assert not check or done.returncode == 0, f"{program} exited with {done.returncode}.\n{output}"
        return done

    def command(self, *arguments, check=True):
        """Run hermes-memory-os, and return what it prints under --json."""
        return json.loads(self.run("hermes-memory-os", *arguments, "--json", check=check).stdout)

    def once(self, message, *flags, model_calls=(), then="OK"):
        """One turn through `hermes -z`."""
        return self._turn(message, model_calls, then, "-z", message, *flags)

    def chat(self, message, *flags, model_calls=(), then="OK", resume=False):
        """One turn through `hermes chat`, in a new process. `resume` goes on with the previous conversation."""
        flags = (*flags, "--resume", self.session_id) if resume else flags
        return self._turn(message, model_calls, then, "chat", "--quiet", "--query", message, *flags)

    @contextmanager
    def terminal(self, *flags):
        """Interactive `hermes`. Yields a function that types a line and waits for some text."""
        program = str(self.install.program("hermes"))
        options = {"encoding": "utf-8", "timeout": 90, "dimensions": (50, 200)}
        with pexpect.spawn(program, ["chat", *flags], env=self.environment, cwd=self.folder, **options) as screen:
            screen.ptyproc.delayafterterminate = 2  # a busy machine needs longer to end it

            def type_line(line, until):
                screen.send(line)
                screen.expect_exact(line[-1])
                time.sleep(0.3)  # an Enter that follows at once counts as part of a paste
                screen.send("\r")
                screen.expect_exact(until)
                return screen.before + until

            if screen.expect_exact(["❯", "Choice [default"]):  # at its first start, Hermes asks about usage metrics
                screen.sendline()  # the default is no
                screen.expect_exact("❯")
            yield type_line

    def log(self, name):
        return self.whole_log(name)[-4000:]

    def whole_log(self, name):
        path = self.home / "logs" / f"{name}.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def _turn(self, message, model_calls, then, *arguments):
        self.script.on(message, model_calls, then)
        start, answered = len(self.model.requests), len(self.script.answers)
        done = self.run("hermes", *arguments)
        if found := re.search(r"session_id: (\S+)", done.stderr + done.stdout):
            self.session_id = found[1]
        exchange = Exchange(self.model.requests[start:], done.stdout)
        # Some versions exit with 0 after a turn that crashed.
        replied = any(answer and answer in done.stdout for answer in self.script.answers[answered:])
        assert replied, f"The turn gave no reply.\n{done.stdout}\n{done.stderr}\n{self.log('errors')}"
        return exchange
