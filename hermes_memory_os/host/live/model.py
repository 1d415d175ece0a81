"""A chat completions server on loopback that answers from a script and records what it is asked."""

import json
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from hermes_memory_os.transcripts.messages import text_of

MODEL = "scripted"
CONTEXT_LENGTH = 256_000


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]  # with lower-case names
    body: Mapping[str, Any]

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body.get("messages", ()))

    @property
    def tool_names(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.body.get("tools") or ()]

    def texts(self, *roles: str) -> list[str]:
        return [text_of(message.get("content")) for message in self.messages if message["role"] in roles]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: Sequence[tuple[str, Any]] = ()  # tool names with their arguments


class ScriptedModel(ThreadingHTTPServer):
    """Use it in a ``with`` block. As a proxy it refuses everything, which keeps Hermes off the network."""

    def __init__(self, script: Callable[[Request], Reply], handler: "type[Handler] | None" = None) -> None:
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.script = script
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel
    endpoints: tuple[str, ...] = ("/chat/completions",)

    def do_GET(self) -> None:
        if self.path == "/v1/models":
            self.send_json({"object": "list", "data": [{"id": MODEL, "context_length": CONTEXT_LENGTH}]})
        else:
            self.send_json({"error": {"message": "not found"}}, 404)

    def do_POST(self) -> None:
        request = self.read_request()
        if not self.path.partition("?")[0].endswith(self.endpoints):
            self.send_json({"error": {"message": "not found"}}, 404)
            return
        self.server.requests.append(request)
        self.send_completion(request, self.server.script(request))

    def read_request(self) -> Request:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        return Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)

    def send_completion(self, request: Request, reply: Reply) -> None:
        message: dict[str, Any] = {"role": "assistant", "content": reply.text or None}
        if reply.calls:
            message["tool_calls"] = [
                {
                    "index": index,
                    "id": f"call_{uuid.uuid4().hex[:16]}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for index, (name, arguments) in enumerate(reply.calls)
            ]
        tokens = len(json.dumps(request.body, ensure_ascii=False)) // 4
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
        head = {"id": "scripted", "created": 0, "model": MODEL, "usage": usage}
        choice = {"index": 0, "finish_reason": "tool_calls" if reply.calls else "stop"}
        if request.body.get("stream"):
            chunk = {**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
            self.send_body(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", "text/event-stream")
        else:
            self.send_json({**head, "object": "chat.completion", "choices": [{**choice, "message": message}]})

    def send_json(self, value: object, status: int = 200, **headers: str) -> None:
        self.send_body(json.dumps(value), "application/json", status, **headers)

    def send_body(self, text: str, content_type: str, status: int = 200, **headers: str) -> None:
        body = text.encode()
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # Hermes stopped waiting, or has exited
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are recorded, not printed."""
