"""Changes the functions that we wrap inside a running gateway, since a new gateway for each would take too long."""

from functools import cached_property
from multiprocessing.connection import Client
from pathlib import Path

from tests.rig.surfaces import _free_port, add_plugin


class Changing:
    """Make it before `setup`. Once the gateway has had a message, `do` runs a function of changing_main.py in it."""

    def __init__(self, hermes):
        self._port = _free_port()
        hermes.environment["CHANGING_PORT"] = str(self._port)
        add_plugin(hermes, "a-later-hermes", Path(__file__).with_name("changing_main.py").read_text())

    @cached_property
    def _connection(self):
        return Client(("127.0.0.1", self._port))

    def do(self, *order):
        self._connection.send(order)
        assert self._connection.poll(120), f"no answer to {order}"
        answer = self._connection.recv()
        assert "crash" not in answer, answer["crash"]
        return answer["result"]
