"""`hermes-memory-os serve` as a process of its own."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import yaml


@contextmanager
def serving(home, python=sys.executable):
    """Gives the profile a free port, and yields the console's address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    path = home / "config.yaml"
    config = yaml.safe_load(path.read_text()) if path.exists() else {}
    config.setdefault("memory_os", {}).setdefault("console", {})["port"] = port
    path.write_text(yaml.safe_dump(config))
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([python, "-I", "-m", "hermes_memory_os", "serve"], env={"HERMES_HOME": str(home)}) as server:
        try:
            while not _answers(url):
                assert server.poll() is None, "the console stopped"
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False, timeout=120).is_success
    return False
