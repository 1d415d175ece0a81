"""Stands in for Supabase's pooler, in front of a throwaway server: a login must be ``role.project``."""

import select
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

_ASKS_FOR_TLS = struct.pack("!I", 80877103)


def _first_message(client):
    (length,) = struct.unpack("!I", client.recv(4, socket.MSG_WAITALL))
    return client.recv(length - 4, socket.MSG_WAITALL)


@contextmanager
def tenant_proxy(server, suffix):
    """Yields its port."""

    class Handler(BaseRequestHandler):
        def handle(self):
            client = self.request
            while (start := _first_message(client)) == _ASKS_FOR_TLS:
                client.sendall(b"N")
            if (tenant := suffix.encode() + b"\0") not in start:
                return
            start = start.replace(tenant, b"\0")
            with socket.create_connection(("127.0.0.1", server.port)) as upstream, suppress(ConnectionError):
                for end in (client, upstream):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                upstream.sendall(struct.pack("!I", len(start) + 4) + start)
                while data := (source := select.select([client, upstream], [], [])[0][0]).recv(2**16):
                    (upstream if source is client else client).sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()
