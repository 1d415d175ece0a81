"""What ``doctor --live`` has real Hermes do: three short conversations, in a temporary home, that use the features."""

import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from hermes_memory_os.base import installation
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words, untranslated
from hermes_memory_os.dispatch import all_toolsets
from hermes_memory_os.host.install import switch
from hermes_memory_os.host.live.model import MODEL, Handler, Reply, Request, ScriptedModel
from hermes_memory_os.host.live.sandbox import offline_config, offline_environment
from hermes_memory_os.host.wrapping import record
from hermes_memory_os.text.secrets import mask_secrets

HEADER = "x-memory-os-probe"
GATE_RULE = "doctor-probe"
SKILL_TEXT = "Warm up before you begin."
PAGE_TEXT = "An upright piano needs tuning twice a year."
ERRAND = "the spare key is under the flowerpot"  # which the person asks to have remembered, and the model does not save

_SECONDS_PER_TURN = 180


@dataclass(frozen=True)
class Dialogue:
    message: str
    requests: list[Request]
    results: Mapping[str, str]  # of each step, by its name

    @property
    def given(self) -> str:
        """The message with all that was added to it."""
        return self.requests[0].texts("user")[-1]


@dataclass(frozen=True)
class Tour:
    fact: str
    saving: Dialogue
    asking: Dialogue
    stranger: Dialogue
    wraps: record.Notes  # how those did that Hermes called


def take(language: Language) -> Tour:
    room = 100 + secrets.randbelow(900)
    fact = language.pick(f"Doudou has piano lessons on Thursdays in room {room}", f"豆豆周四在{room}教室上钢琴课")
    request = language.pick("Remember: ", "记住：") + f"{fact}\n\nRemember: {ERRAND}"
    question = language.pick("When are the piano lessons?", "钢琴课是哪天？")
    save = {"save": ("memory_graph_create", {"parent_uri": "core://family", "title": "piano", "content": fact})}
    search = {"search": ("memory_graph_search", {"query": fact, "evidence": True})}
    steps: dict[str, tuple[str, Any]] = {
        **search,
        "errand": ("memory_graph_search", {"query": "spare key", "evidence": False}),
        "rule": ("memory_graph_create", {"parent_uri": "rules://", "content": "Always copy invoices to Kestrel"}),
        "gate": ("write_file", {"path": "forbidden.txt", "content": "x"}),
        "output": ("terminal", {"command": "cat long.txt"}),
        "research": ("deep_research", {"query": "How often does a piano need tuning?", "mode": "classic"}),
    }
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ScriptedModel(lambda _: Reply("OK"), _WithWeb) as model,
    ):
        home = Path(folder) / "hermes-home"
        _furnish(home, model.url)
        return Tour(
            fact,
            _talk(home, model, request, save),
            _talk(home, model, question, steps),
            # In team mode a kanban worker is not the owner, so it stands in for another person without a gateway.
            _talk(home, model, question, search, HERMES_KANBAN_TASK="probe"),
            record.read(home),
        )


class _WithWeb(Handler):
    """Also a search engine, and the one page that it finds."""

    def do_GET(self) -> None:
        if self.path.startswith("/search"):
            self.send_json({"results": [{"url": f"{self.server.url}/page", "title": "Pianos", "content": "Care"}]})
        elif self.path == "/page":
            self.send_body(PAGE_TEXT, "text/plain")
        else:
            super().do_GET()


def _furnish(home: Path, url: str) -> None:
    config = offline_config(url)
    relay = {"name": "probe", "base_url": f"{url}/v1", "model": MODEL, "default_headers": {HEADER: "1"}}
    config |= {"custom_providers": [relay], "web": {"search_backend": "searxng"}}
    config["model"]["provider"] = "custom:probe"
    config["security"]["allow_private_urls"] = True
    config["memory_os"]["people"] = {"mode": "team"}
    rule = {"tools": "write_file", "fields": "path", "regex": "forbidden", "instead": "Leave it."}
    routing = {"load_policy": "mandatory_if_triggered", "triggers": ["piano", "钢琴"]}
    skill = {"name": "practice", "description": "Practise", "metadata": {"hermes": {"skill_routing": routing}}}
    files = {
        home / "config.yaml": yaml.safe_dump(config),
        home / ".env": f"SEARXNG_URL={url}\n",
        home / "memory_policy.yaml": yaml.safe_dump({"rules": {GATE_RULE: rule}}),
        home / "skills" / "practice" / "SKILL.md": f"---\n{yaml.safe_dump(skill)}---\n{SKILL_TEXT}\n",
        home.parent / "long.txt": "one line of many\n" * 4000,
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    if installation.IS_PLUGIN_FOLDER:
        shutil.copytree(installation.FOLDER, home / "plugins" / installation.PLUGIN_NAME)
    switch.turn_on(home, all_toolsets())


def _same_packages(home: Path) -> dict[str, str]:
    """For a new home, a managed Hermes would install its packages again. With these it uses this process' own."""
    return {
        "PYTHONPATH": installation.python_path(),
        "HERMES_DISABLE_LAZY_INSTALLS": "1",
        "HERMES_RUNTIME_DIR": str(home / "tools"),  # a Python from its own store would refuse to start without them
    }


def _talk(
    home: Path, model: ScriptedModel, message: str, steps: Mapping[str, tuple[str, Any]], **environment: str
) -> Dialogue:
    """One new Hermes process, whose model takes the steps in turn."""
    calls = list(steps.values())

    def next_step(asked: Request) -> Reply:
        done = len(asked.texts("tool"))
        return Reply(calls=[calls[done]]) if asked.tool_names and done < len(calls) else Reply("OK")

    model.script = next_step
    model.requests.clear()
    try:
        subprocess.run(
            [sys.executable, "-m", "hermes_cli.main", "-z", message],
            env=offline_environment(home.parent, home, model.url) | _same_packages(home) | environment,
            cwd=home.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_PER_TURN,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        output = mask_secrets((error.stderr or b"").decode(errors="replace").strip()[-300:])
        raise _unfinished(untranslated(output or type(error).__name__)) from error
    requests = [asked for asked in model.requests if asked.tool_names]
    if not requests or len(results := requests[-1].texts("tool")) != len(steps):
        raise _unfinished(Words("the model did not get its tools' results", "模型没有收到工具的结果"))
    return Dialogue(message, requests, dict(zip(steps, results, strict=True)))


def _unfinished(cause: Words) -> MemoryOSError:
    return MemoryOSError(
        "hermes_failed",
        f"Hermes did not finish a turn: {cause.en}. Run `hermes doctor`.",
        f"Hermes 没有完成一轮对话：{cause.zh}。请运行 `hermes doctor`。",
    )
