"""Hermes' services from a process that Hermes did not start, as our own command uses them."""

import json
import threading

from hermes_memory_os.host.live.model import Reply

PROGRAM = """
import json, os, sys
from pathlib import Path
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.kernel.ports import ModelRequest, Models

models = Core(Path(os.environ.pop("HERMES_HOME"))).port(Models)
for options in json.loads(sys.argv[1]):
    try:
        print(models.complete(ModelRequest(**{"instructions": "Be brief.", "seconds": 200, **options})).text)
    except MemoryOSError as error:
        print(error.code)
"""


def test_a_model_call_uses_the_profiles_providers_and_keeps_its_deadline(stock, model):
    finished = threading.Event()

    def answer(request):
        if request.texts("user") == ["hang"]:
            finished.wait(60)
        return Reply(f"<think>hm</think>{request.body['model']} read {request.texts('system', 'user')}")

    model.script = answer
    stock.configure(custom_providers=[{"name": "second", "base_url": f"{model.url}/second/v1", "key_env": "SECOND"}])
    (stock.home / ".env").write_text("SECOND=from-the-env-file\n")
    calls = [
        {"text": "one"},
        {"text": "two", "provider": "custom:second", "model": "judge"},
        {"text": "three", "provider": "no-such-provider"},
        {"text": "four", "base_url": f"{model.url}/own/v1", "api_key": "own", "model": "small", "temperature": 0},
        {"text": "hang", "seconds": 1},
    ]
    printed = stock.run("python", "-c", PROGRAM, json.dumps(calls)).stdout.splitlines()
    finished.set()

    assert printed == [
        "scripted read ['Be brief.', 'one']",
        "judge read ['Be brief.', 'two']",
        "model_failed",
        "small read ['Be brief.', 'four']",
        "model_timed_out",
    ]
    assert model.requests[1].path == "/second/v1/chat/completions"
    assert model.requests[1].headers["authorization"] == "Bearer from-the-env-file"
    own = model.requests[2]
    assert (own.path, own.headers["authorization"]) == ("/own/v1/chat/completions", "Bearer own")
    assert own.body["temperature"] == 0
