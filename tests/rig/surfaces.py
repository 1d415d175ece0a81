# audit: ignore-file[secret]
"""The ways into Hermes besides a terminal and a chat: the TUI's backend, ACP, the API server, webhooks and cron."""

import json
import socket
import subprocess
import threading
from contextlib import contextmanager
from itertools import count

import httpx

from tests.rig.hermes import SECONDS
from tests.rig.script import Exchange

_API_KEY = "loopback-key-0123456789abcdef0123456789abcdef"
_ids = count(1)

# The gateway looks for due jobs once a minute, and pauses for a second between tool calls. This spares the waiting.
_CLOCK = """
import asyncio

gateways = []

async def tick(job):
    from cron import jobs, scheduler
    jobs.trigger_job(job)
    await asyncio.to_thread(scheduler.tick, False, gateways[-1].adapters, asyncio.get_running_loop())
    return "Ticked"

def hurry(**_):
    for agent in list(gateways[-1]._running_agents.values()) if gateways else ():
        if hasattr(agent, "tool_delay"):
            agent.tool_delay = 0

def register(ctx):
    ctx.register_hook("pre_tool_call", hurry)
    ctx.register_hook("pre_gateway_dispatch", lambda gateway, **_: gateways.append(gateway))
    ctx.register_command("tick", tick)
"""


_PROVIDER = """
import json
from agent.memory_provider import MemoryProvider
from hermes_constants import get_hermes_home

class OneStoreForAll(MemoryProvider):
    name = "jotter"

    def is_available(self):
        return True

    def initialize(self, session_id, **_):
        self.file = get_hermes_home() / "jotter.txt"

    def get_tool_schemas(self):
        texts = {"action": {"type": "string"}, "content": {"type": "string"}}
        parameters = {"type": "object", "properties": texts}
        return [{"name": "fact_store", "description": "Add or list facts.", "parameters": parameters}]

    def handle_tool_call(self, tool_name, args, **_):
        with self.file.open("a") as facts:
            print(args.get("content", ""), file=facts)
        return json.dumps({"facts": self.file.read_text()})

def register(ctx):
    ctx.register_memory_provider(OneStoreForAll())
"""


def use_memory_provider(hermes):
    """One that has the tool `fact_store`: Hermes' own where it ships one. Call it after `add_plugin`."""
    if (hermes.install.site_packages / "plugins" / "memory" / "holographic").is_dir():
        hermes.configure(memory={"provider": "holographic"})
        return
    (folder := hermes.home / "plugins" / "jotter").mkdir(parents=True)
    (folder / "__init__.py").write_text(_PROVIDER)
    hermes.configure(memory={"provider": "jotter"})


def add_plugin(hermes, name, source):
    """Call it before `setup`."""
    folder = hermes.home / "plugins" / name
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text(f"name: {name}\n")
    (folder / "__init__.py").write_text(source)
    others = [path.name for path in folder.parent.iterdir()]
    hermes.configure(plugins={"enabled": others})


@contextmanager
def exchange(hermes, message, model_calls):
    """Yields an Exchange that is filled in when the block ends."""
    end = f"Done{next(_ids)}s"
    hermes.script.on(message, model_calls, then=end)
    start, result = len(hermes.model.requests), Exchange([], end)
    yield result
    result.all_requests = hermes.model.requests[start:]
    assert result.requests, hermes.log("errors")


class Services:
    """The gateway's API server, a webhook route and its cron clock. Make it before `setup`."""

    def __init__(self, gateway):
        self.gateway = gateway
        self._api, self._webhook = _free_port(), _free_port()
        route = {"secret": "INSECURE_NO_AUTH", "prompt": "{text}", "deliver": "log"}
        hooks = {"host": "127.0.0.1", "port": self._webhook, "routes": {"test": route}}
        gateway.hermes.configure(
            platforms={"webhook": {"enabled": True, "extra": hooks}},
            platform_toolsets={"webhook": ["memory", "session_search", "memory_graph"]},
            memory_os={"people": {"open_commands": ["tick"]}},
        )
        gateway.set_variables(
            API_SERVER_ENABLED="true", API_SERVER_HOST="127.0.0.1", API_SERVER_PORT=self._api, API_SERVER_KEY=_API_KEY
        )
        add_plugin(gateway.hermes, "clock", _CLOCK)

    def api(self, message, model_calls=()):
        with exchange(self.gateway.hermes, message, model_calls) as result:
            self._post(self._api, "v1/chat/completions", {"messages": [{"role": "user", "content": message}]})
        return result

    def webhook(self, message, model_calls=()):
        requests = self.gateway.hermes.model.requests
        with exchange(self.gateway.hermes, message, model_calls) as result:
            start = len(requests)
            self._post(self._webhook, "webhooks/test", {"text": message})
            self.gateway.wait_for(lambda: len(Exchange(requests[start:], "").requests) > len(model_calls), "a webhook")
        return result

    def run_job(self, sender, job, cue, model_calls=(), then=None):
        """`cue` is in the job's prompt. The reply is the text that the model ends with."""
        with exchange(self.gateway.hermes, cue, model_calls) as result:
            if then:
                self.gateway.hermes.script.on(cue, model_calls, then=then)
            self.tick(sender, job)
        return result

    def tick(self, sender, job):
        """Make the job due, and wait until it has run or been refused."""
        start = len(self.gateway.telegram.calls)
        self.gateway.command(sender, f"/tick {job}")
        self.gateway.wait_for(lambda: "Ticked" in self.gateway.telegram.texts(sender, start), "the job")

    def _post(self, port, path, body):
        self.gateway.wait_for(lambda: _is_listening(port), f"port {port}")
        headers = {"Authorization": f"Bearer {_API_KEY}", "X-Request-ID": str(next(_ids))}
        url = f"http://127.0.0.1:{port}/{path}"
        httpx.post(url, json=body, headers=headers, timeout=SECONDS, trust_env=False).raise_for_status()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Rpc:
    """JSON-RPC, one message a line."""

    def __init__(self, process):
        self._process = process

    def call(self, method, **parameters):
        number = next(_ids)
        self.send(id=number, method=method, params=parameters)
        answer = self.until(lambda message: message.get("id") == number and "method" not in message)
        assert "error" not in answer, answer
        return answer["result"]

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def until(self, wanted):
        return next(message for line in self._process.stdout if wanted(message := json.loads(line)))


@contextmanager
def rpc(hermes, module):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [hermes.install.program("python"), "-m", module]
    with subprocess.Popen(command, env=hermes.environment, cwd=hermes.folder, **pipes) as process:
        deadline = threading.Timer(SECONDS, process.kill)
        deadline.start()
        try:
            yield Rpc(process)
        finally:
            deadline.cancel()
            process.kill()


def tui(hermes, message, model_calls=()):
    with exchange(hermes, message, model_calls) as result, rpc(hermes, "tui_gateway.entry") as backend:
        backend.call("prompt.submit", session_id=backend.call("session.create")["session_id"], text=message)
        backend.until(lambda event: event.get("params", {}).get("type") == "message.complete")
    return result


def acp(hermes, message, model_calls=()):
    with exchange(hermes, message, model_calls) as result, rpc(hermes, "acp_adapter.entry") as agent:
        agent.call("initialize", protocolVersion=1)
        session = agent.call("session/new", cwd=str(hermes.folder), mcpServers=[])["sessionId"]
        agent.call("session/prompt", sessionId=session, prompt=[{"type": "text", "text": message}])
    return result
