"""On the PYTHONPATH of each process that the rig starts: stops any connection that would leave loopback."""

import atexit
import gc
import os
import sys


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    return host in (None, "", "localhost", "::1") or (host.startswith("127.") and host.replace(".", "").isdigit())


def refuse_outside(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if not is_loopback(host):
        raise OSError(f"tests stay on loopback, and {host!r} is not")


sys.addaudithook(refuse_outside)

# Most of these processes live for one turn, and would spend a fifth of it looking for garbage among Hermes' imports.
if "RIG_WITHOUT_SHORTCUTS" not in os.environ:
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
