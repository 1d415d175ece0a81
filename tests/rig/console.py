"""The console as a process or a thread, Hermes' dashboard, and a browser for them."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import httpx
import uvicorn
import yaml
from playwright.sync_api import expect, sync_playwright

from hermes_memory_os.web.app import console
from tests.rig import installs

WITH_PAGES = "0.19.0"  # the fork's wheels lack the dashboard's pages, and borrow those of this release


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
            _wait_for(f"{url}/health", server)
            yield url
        finally:
            server.terminate()


@contextmanager
def serving_in_a_thread(core):
    """Much quicker to start. Yields the address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(console(core), log_config=None, ws="none", timeout_graceful_shutdown=5))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def dashboard(hermes, host="127.0.0.1"):
    """`hermes dashboard`. Yields its address."""
    with socket.create_server((host, 0)) as free:
        port = free.getsockname()[1]
    pages = hermes.install.site_packages / "hermes_cli" / "web_dist"
    if not pages.is_dir():
        pages = installs.install(WITH_PAGES).site_packages / "hermes_cli" / "web_dist"
    command = [hermes.install.program("hermes"), "dashboard", "--no-open", "--host", host, "--port", str(port)]
    environment = hermes.environment | {"HERMES_WEB_DIST": str(pages)}
    with subprocess.Popen(command, env=environment, cwd=hermes.folder, stdin=subprocess.DEVNULL) as server:
        try:
            _wait_for(f"http://{host}:{port}/favicon.ico", server)
            yield f"http://{host}:{port}"
        finally:
            server.terminate()


@contextmanager
def browsing(chromium):
    """A browser that reaches nothing but this machine."""
    expect.set_options(timeout=60_000)
    stay_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[stay_here, "--no-proxy-server", "--disable-gpu"]
        )


def _wait_for(url, server):
    while not _answers(url):
        assert server.poll() is None, "the server stopped"
        time.sleep(0.1)


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False, timeout=120).status_code < 500
    return False
