"""A loopback proxy in front of a test's daemon. It takes one request on each connection."""

import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class _Handler(StreamRequestHandler):
    def handle(self):
        proxy = self.server
        head = list(iter(lambda: self.rfile.readline().rstrip(b"\r\n").decode("latin-1"), ""))
        if not head:
            return
        with suppress(OSError), socket.create_connection(proxy.daemon_address) as daemon:
            daemon.sendall("\r\n".join([*proxy.rewritten(head), "", ""]).encode("latin-1"))
            sending = threading.Thread(target=self._send_body, args=[daemon], daemon=True)
            sending.start()
            # Once the reply begins, the daemon has done what was asked.
            if (piece := daemon.recv(65536)) and not proxy.loses_reply(head):
                while piece:
                    self.wfile.write(piece)
                    piece = daemon.recv(65536)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)

    def _send_body(self, daemon):
        with suppress(OSError, ValueError):
            while piece := self.rfile.read1(65536):
                daemon.sendall(piece)
            daemon.shutdown(socket.SHUT_RDWR)


class _Proxy(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, daemon_url, token, loses_reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        target, host = urlsplit(daemon_url), f"127.0.0.1:{self.server_address[1]}"
        self.url, self.loses_reply = f"http://{host}", loses_reply
        self.daemon_address = (target.hostname, target.port)
        self._added = ["Connection: close", *([f"Authorization: Bearer {token}"] if token else [])]
        # Any other Host or Origin goes through as it is, for the daemon to judge.
        self._own = {
            f"host: {host}": f"Host: {target.netloc}",
            f"origin: {self.url}": f"Origin: http://{target.netloc}",
        }

    def rewritten(self, head):
        kept = [line for line in head if not line.lower().startswith("connection:")]
        return [self._own.get(line.lower(), line) for line in kept] + self._added


@contextmanager
def proxy_to(daemon_url, *, token=None, loses_reply=lambda head: False):
    """Its URL. `loses_reply` is given the lines of a request's head."""
    with _Proxy(daemon_url, token, loses_reply) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield proxy.url
        finally:
            proxy.shutdown()


def free_port():
    """For a daemon's `port` setting, so that a test leaves the usual one alone."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
