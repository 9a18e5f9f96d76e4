import json
import socket
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

    def do_GET(self):
        self.server.sockets.add(self.connection)
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, body, *more = self.server.fake.respond(self.path, self.headers, json.loads(content or "null"))
        payload = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response_only(status)
        for name, value in {"Content-Length": len(payload), **(more[0] if more else {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_POST = do_GET


class Server(ThreadingHTTPServer):
    request_queue_size, block_on_close = 256, False

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


class Fake:
    """A real HTTP server on loopback. `respond` gives (status, body) or (status, body, headers)."""

    def __init__(self):
        self.lock = Lock()
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.fake, self.server.sockets = self, set()
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def kill(self):
        """Drops its connections too, as a dead process would."""
        self.server.shutdown()
        self.server.server_close()
        for connection in list(self.server.sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
