"""For tests of what a server's answer does, where a loaded machine must not make that answer late."""

import time

from hermes_memory_os.search import settings


def be_patient(monkeypatch):
    monkeypatch.setattr(settings, "WAIT_SECONDS", 60)


def eventually(condition):
    end = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
