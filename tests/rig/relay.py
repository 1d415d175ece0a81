"""A scripted model behind a relay that has rules of its own, and that records every request, refused or not."""

from dataclasses import dataclass, field

from hermes_memory_os.host.live.model import CONTEXT_LENGTH, MODEL, Request, ScriptedModel
from tests.rig.api_modes import AnyMode, base_url
from tests.rig.script import Script

HEADER, SECRET = "X-Relay-Token", "open-sesame-7731"


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str = ""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Hit:
    request: Request
    status: int

    @property
    def token(self):
        return self.request.headers.get(HEADER.lower())

    @property
    def key(self):
        headers = self.request.headers
        return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")

    @property
    def is_model_call(self):
        return self.request.path.partition("?")[0].endswith(AnyMode.endpoints)

    @property
    def limit(self):
        fields = ("max_tokens", "max_completion_tokens", "max_output_tokens")
        return next((self.request.body[name] for name in fields if name in self.request.body), None)


def entry(name, server, api_mode="chat_completions", **fields):
    """An item of `custom_providers`."""
    url = base_url(server.url, api_mode)
    return {"name": name, "base_url": url, "api_key": f"key-of-{name}", "api_mode": api_mode, "model": MODEL} | fields


def with_token(name, server, api_mode="chat_completions", **fields):
    return entry(name, server, api_mode, default_headers={HEADER: "${RELAY_TOKEN}"}, **fields)


def needs_token(hit):
    return None if hit.token == SECRET else Refusal(403, "this relay does not know you")


def lets_all_in(_):
    return None


def redirects_to(url):
    return lambda hit: Refusal(307, headers={"Location": url + hit.request.path})


class Relay(ScriptedModel):
    """`rule` gets each Hit, and returns a Refusal or None."""

    def __init__(self, rule=needs_token):
        super().__init__(Script(), _Handler)
        self.rule = rule
        self.hits = []
        self.header_names = set()  # of all hits, taken or not

    def take(self):
        """The hits since the last call."""
        taken, self.hits = self.hits, []
        return taken

    def take_calls(self):
        return [hit for hit in self.take() if hit.is_model_call]


class _Handler(AnyMode):
    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        request = self.read_request()
        self.server.header_names.update(request.headers)
        refusal = self.server.rule(Hit(request, 0))
        self.server.hits.append(hit := Hit(request, refusal.status if refusal else 200))
        if refusal:
            self.send_json({"error": {"message": refusal.message}}, refusal.status, **refusal.headers)
        elif hit.is_model_call:
            self.server.requests.append(request)
            self.send_completion(request, self.server.script(request))
        elif request.path.endswith("/models") and "/api/" not in request.path:
            models = [{"id": name, "context_length": CONTEXT_LENGTH} for name in ("listed-first", MODEL, "other")]
            self.send_json({"object": "list", "data": models})
        else:
            self.send_json({"error": {"message": "not found"}}, 404)
