"""A Telegram Bot API on loopback: it hands out the updates that a test posts, and keeps what the bot sends."""

import base64
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl

TOKEN = "123456:loopback"
BOT = {"id": 123456, "is_bot": True, "first_name": "Hermes", "username": "hermes_test_bot"}
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


@dataclass(frozen=True)
class Person:
    id: int
    name: str

    def as_user(self):
        return {"id": self.id, "is_bot": False, "first_name": self.name}

    def as_chat(self):
        return {"id": self.id, "type": "private", "first_name": self.name}


@dataclass(frozen=True)
class Group:
    id: int
    title: str
    forum: bool = False
    kind: str = "supergroup"

    def as_chat(self):
        return {"id": self.id, "type": self.kind, "title": self.title, "is_forum": self.forum}


class Telegram(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []  # (method, parameters) of all but getUpdates
        self.polled = threading.Event()
        self.members = {}  # how many each group has, the bot included
        self.statuses = {}  # by (group, user); anyone else is a member
        self.upgraded = {}  # the new id of each group that has become a supergroup
        # By method: a function from the parameters to the result. Any other method gets `true`.
        self.answers = {
            "getMe": lambda _: BOT,
            "getUpdates": self._get_updates,
            "getWebhookInfo": lambda _: {"url": "", "has_custom_certificate": False, "pending_update_count": 0},
            "getChatMemberCount": lambda asked: self.members.get(int(asked["chat_id"]), 9),
            "getChatMember": self._member,
            "getFile": lambda asked: {"file_id": asked["file_id"], "file_unique_id": "u", "file_path": "pixel.png"},
            **dict.fromkeys(
                ("sendMessage", "editMessageText", "sendDocument", "sendPhoto", "sendAudio"), self._message
            ),
        }
        self._updates = []
        self._ids = count(1)
        self._changed = threading.Condition()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def post(self, chat, sender, **fields):
        """Deliver a message to the bot, and return it."""
        with self._changed:
            number = next(self._ids)
            # Not whole seconds: Hermes 0.17 sorts a conversation by them, and these turns take less than one.
            message = {"message_id": number, "date": time.time(), "chat": chat.as_chat(), "from": sender.as_user()}
            self._updates.append({"update_id": number, "message": message | fields})
            self._changed.notify_all()
        return message | fields

    def texts(self, chat, start=0):
        """What the bot has written to the chat since `calls[start]`, without Markdown's backslashes."""
        sent = [asked for _, asked in self.calls[start:] if asked.get("chat_id") == str(chat.id) and "text" in asked]
        return [asked["text"].replace("\\", "") for asked in sent]

    def _get_updates(self, asked):
        self.polled.set()
        with self._changed:
            self._updates = [update for update in self._updates if update["update_id"] >= int(asked.get("offset", 0))]
            self._changed.wait_for(lambda: self._updates, timeout=min(float(asked.get("timeout", 0)), 1))
            return list(self._updates)

    def _member(self, asked):
        group, user = int(asked["chat_id"]), int(asked["user_id"])
        return {"status": self.statuses.get((group, user), "member"), "user": Person(user, "Someone").as_user()}

    def _message(self, asked):
        chat = {"id": int(asked["chat_id"]), "type": "private" if int(asked["chat_id"]) > 0 else "supergroup"}
        return {"message_id": next(self._ids), "date": int(time.time()), "chat": chat, "text": asked.get("text", "")}


class PolledHandler(BaseHTTPRequestHandler):
    def _send(self, body, status=200):
        with suppress(ConnectionError):  # the gateway stopped during a poll
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Handler(PolledHandler):
    def do_GET(self):
        self._send(PIXEL)

    def do_POST(self):
        method = self.path.rpartition("/")[2]
        asked = self._parameters(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        if method != "getUpdates":
            self.server.calls.append((method, asked))
        if new := self.server.upgraded.get(asked.get("chat_id")):
            refusal = {"description": "Bad Request: group chat was upgraded", "parameters": {"migrate_to_chat_id": new}}
            return self._send(json.dumps({"ok": False, "error_code": 400, **refusal}).encode(), 400)
        return self._send(
            json.dumps({"ok": True, "result": self.server.answers.get(method, lambda _: True)(asked)}).encode()
        )

    def _parameters(self, body):
        kind = self.headers.get("Content-Type", "")
        if not kind.startswith("multipart/"):
            return dict(parse_qsl(body.decode()))
        parts = BytesParser().parsebytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload()
        return {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True).decode(errors="replace")
            for part in parts
        }
