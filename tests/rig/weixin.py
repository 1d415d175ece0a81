"""Weixin's bot service on loopback, for Hermes' real adapter."""

import json
import queue
import threading
from contextlib import suppress
from http.server import ThreadingHTTPServer
from itertools import count

from tests.rig.script import Exchange
from tests.rig.telegram import PolledHandler


class Weixin(ThreadingHTTPServer):
    """Make it before the gateway starts."""

    def __init__(self, gateway, allowed):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.gateway = gateway
        self.inbox = queue.Queue()
        self.sent = []  # (user, text)
        self._ids = count(1)
        url = f"http://127.0.0.1:{self.server_port}"
        gateway.hermes.configure(platforms={"weixin": {"extra": {"text_batch_delay_seconds": 0.05}}})
        gateway.set_variables(
            WEIXIN_TOKEN="loopback",
            WEIXIN_ACCOUNT_ID="bot",
            WEIXIN_BASE_URL=url,
            WEIXIN_CDN_BASE_URL=url,
            WEIXIN_DM_POLICY="allowlist",
            WEIXIN_ALLOWED_USERS=",".join(allowed),
        )

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def say(self, user, text, *, model_calls=(), until=None):
        """One turn, or with `until` a command whose reply holds that text."""
        number, hermes = next(self._ids), self.gateway.hermes
        end = until or f"Done{number}w"
        hermes.script.on(text, model_calls, then=end)
        requests, sent = len(hermes.model.requests), len(self.sent)
        items = [{"type": 1, "text_item": {"text": text}}]
        self.inbox.put({"from_user_id": user, "message_id": number, "context_token": "t", "item_list": items})

        def reply():
            return next((text for to, text in self.sent[sent:] if to == user and end in text), None)

        answer = self.gateway.wait_for(reply, f"a reply to {text!r} on Weixin")
        self.gateway.settle()
        return Exchange(hermes.model.requests[requests:], answer)


class _Handler(PolledHandler):
    def do_POST(self):
        asked, answer = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), {"ret": 0}
        if self.path.endswith("getupdates"):
            with suppress(queue.Empty):
                answer["msgs"] = [self.server.inbox.get(timeout=1)]
        elif self.path.endswith("sendmessage"):
            self.server.sent.append((asked["msg"]["to_user_id"], asked["msg"]["item_list"][0]["text_item"]["text"]))
        self._send(json.dumps(answer).encode())
