"""Messages from platforms that have no server here. Each gets a bare adapter of Hermes' own base class."""

import json
from itertools import count

from tests.rig.gateway import LIN
from tests.rig.script import Exchange
from tests.rig.surfaces import add_plugin

_numbers = count(1)

_ADAPTERS = """
import asyncio, contextvars, json
from hermes_constants import get_hermes_home

gateways = []
folder = get_hermes_home()

class Homeserver:
    async def get_joined_members(self, room):
        return dict.fromkeys(range(json.loads((folder / "members.json").read_text())[room]))

def adapter_for(name):
    from gateway.config import Platform, PlatformConfig
    from gateway.platforms.base import BasePlatformAdapter, SendResult

    class Bare(BasePlatformAdapter):
        _client = Homeserver()
        async def connect(self, **_): return True
        async def disconnect(self): pass
        async def get_chat_info(self, chat_id): return {}
        async def send(self, chat_id, content, reply_to=None, metadata=None):
            with (folder / "sent.txt").open("a") as sent:
                print(content, file=sent)
            return SendResult(success=True, message_id="1")

    gateway, platform = gateways[-1], Platform(name)
    if platform not in gateway.adapters:
        gateway.adapters[platform] = Bare(PlatformConfig(enabled=True), platform)
        gateway.adapters[platform].set_message_handler(gateway._handle_message)
    return gateway.adapters[platform]

async def arrive(_):
    from gateway.platforms.base import MessageEvent

    message = json.loads((folder / "message.json").read_text())
    adapter, text = adapter_for(message.pop("platform")), message.pop("text")
    handling = adapter.handle_message(MessageEvent(text=text, source=adapter.build_source(**message)))
    await contextvars.Context().run(asyncio.create_task, handling)
    return "Arrived"

def register(ctx):
    ctx.register_hook("pre_gateway_dispatch", lambda gateway, **_: gateways.append(gateway))
    ctx.register_command("arrive", arrive)
"""


class OtherPlatforms:
    """Make it before `setup`. It needs Lin to be the owner."""

    def __init__(self, gateway):
        self.gateway, self._home = gateway, gateway.hermes.home
        gateway.set_variables(**{f"{name}_ALLOW_ALL_USERS": "true" for name in ("MATRIX", "SIGNAL", "NTFY")})
        gateway.set_variables(WHATSAPP_ALLOWED_USERS="15550001")
        add_plugin(gateway.hermes, "platforms", _ADAPTERS)
        (self._home / "sent.txt").touch()

    def set_members(self, counts):
        """Of each Matrix room, the bot included. The homeserver fails for any other."""
        (self._home / "members.json").write_text(json.dumps(counts))

    def say(self, platform, user, text, *, chat=None, model_calls=(), **source):
        """One turn in what Hermes calls a direct chat."""
        end, requests = f"Done{next(_numbers)}p", self.gateway.hermes.model.requests
        self.gateway.hermes.script.on(text, model_calls, then=end)
        start = len(requests)
        message = {"platform": platform, "text": text, "chat_type": "dm", "user_id": user, "chat_id": chat or user}
        (self._home / "message.json").write_text(json.dumps(message | source))
        assert self.gateway.command(LIN, "/arrive") == "Arrived"
        self.gateway.wait_for(lambda: end in (self._home / "sent.txt").read_text(), f"a reply to {text!r}")
        self.gateway.settle()
        return Exchange(requests[start:], end)
