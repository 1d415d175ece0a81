"""One Hermes process that stays up and does what it is told, since starting one costs more than most tests."""

import json
import select
import subprocess
from pathlib import Path

import yaml

from tests.rig.hermes import SECONDS, merged


class Resident:
    """In the `with` block, `do` runs a function of resident_main.py in Hermes' Python."""

    def __init__(self, hermes):
        self.hermes = hermes
        self._base = yaml.safe_load((hermes.home / "config.yaml").read_text())

    def __enter__(self):
        with (self.hermes.folder / "resident.out").open("w") as output:
            self._process = subprocess.Popen(
                [self.hermes.install.program("python"), "-P", Path(__file__).with_name("resident_main.py")],
                env=self.hermes.environment,
                cwd=self.hermes.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                text=True,
            )
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def reconfigure(self, home=None, *, model, pools=None, **changes):
        """Go back to the first config.yaml, with these changes and these extra keys for each provider's pool."""
        home = home or self.hermes.home
        home.mkdir(parents=True, exist_ok=True)
        model = {key: self._base["model"][key] for key in ("default", "context_length")} | model
        (home / "config.yaml").write_text(yaml.safe_dump(merged(self._base, changes) | {"model": model}))
        write_pools(home, pools or {})

    def begin(self, *providers, model=None, **changes):
        """A new conversation, by default with the first of these custom providers."""
        model = {"provider": f"custom:{providers[0]['name']}"} if model is None else model
        self.reconfigure(model=model, custom_providers=list(providers), **changes)
        self.do("start")

    def add_profile(self, name, *providers, **changes):
        """A named profile on the first of these custom providers. Returns its home."""
        home, model = self.hermes.home / "profiles" / name, {"provider": f"custom:{providers[0]['name']}"}
        self.reconfigure(home, model=model, custom_providers=list(providers), **changes)
        return home

    def say(self):
        return self.do("say")

    def command(self, text):
        return self.do("command", text=text)

    def logs(self):
        """All that Hermes wrote about its work, request dumps included."""
        home = self.hermes.home
        files = [self.hermes.folder / "resident.out", *home.glob("logs/*.log"), *home.glob("sessions/*.json")]
        return "\n".join(path.read_text() for path in files)

    def do(self, action, **arguments):
        print(json.dumps([action, arguments]), file=self._process.stdin, flush=True)
        ready = select.select([self._process.stdout], [], [], SECONDS)[0]
        line = self._process.stdout.readline() if ready else ""
        assert line, (self.hermes.folder / "resident.out").read_text()[-4000:]
        answer = json.loads(line)
        assert "crash" not in answer, answer["crash"]
        return answer["result"]


def write_pools(home, pools):
    """As `hermes auth add` leaves them."""
    common = {"label": "added", "auth_type": "api_key", "source": "manual"}
    stored = {
        f"custom:{name}": [common | {"id": key, "priority": n, "access_token": key} for n, key in enumerate(keys)]
        for name, keys in pools.items()
    }
    (home / "auth.json").write_text(json.dumps({"version": 1, "providers": {}, "credential_pool": stored}))
