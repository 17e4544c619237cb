"""One HTTP exchange with the daemon, over its private socket.

`http.client` and even `socket` take longer to import than the relay may take to start.
"""

from __future__ import annotations

import _socket
import json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from chatmem.host.paths import Paths

_SILENT_SECONDS = 1.0
_PIECE_BYTES = 65536


class Connection(_socket.socket):
    # On Windows, which has no private socket, the header that holds the daemon's secret.
    admission: tuple[str, ...] = ()


def connect(paths: Paths) -> Connection:
    address: str | tuple[str, int]
    if sys.platform == "win32":
        from chatmem.host import private_port

        port, secret = private_port.look_up(paths)
        address = ("127.0.0.1", port)
        connection = Connection(_socket.AF_INET)
        connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        connection.admission = (f"{private_port.HEADER}: {secret}",)
    else:
        address = paths.socket
        connection = Connection(_socket.AF_UNIX)
    try:
        connection.settimeout(_SILENT_SECONDS)
        connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def json_object(body: bytes) -> dict[str, Any]:
    """Empty for a body that is not a JSON object."""
    return json.loads(body) if body.startswith(b"{") else {}


class Response:
    """Raises OSError if the daemon goes away before the reply is whole.

    `on_silence` is called for each second in which nothing moves, and ends the wait by raising.
    With `keep`, the connection stays open after a success, and is passed to it for another request.
    """

    def __init__(
        self,
        connection: Connection,
        method: str,
        path: str,
        headers: dict[str, str],
        body: bytes,
        on_silence: Callable[[], None],
        keep: Callable[[Connection], None] | None = None,
    ) -> None:
        self._keep = keep
        self._on_silence = on_silence
        self._connection = connection
        self._buffer = b""
        head = [f"{method} {path} HTTP/1.1", "Host: localhost"]
        head += [] if keep else ["Connection: close"]
        head += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
        head += [f"{name}: {value}" for name, value in headers.items()]
        head += connection.admission
        try:
            # In one piece with the start of the body, so that the daemon is woken once.
            self._send("\r\n".join([*head, "", ""]).encode("ascii") + body[:_PIECE_BYTES])
            self._send(memoryview(body)[_PIECE_BYTES:])
            self.status = int(self._line().split()[1])
            fields = (line.lower().partition(b":") for line in iter(self._line, b""))
            self._headers = {name: value.strip() for name, _, value in fields}
        except Exception:
            connection.close()
            raise

    @property
    def is_json(self) -> bool:
        return self._headers.get(b"content-type", b"").startswith(b"application/json")

    def chunks(self) -> Iterator[bytes]:
        try:
            if self._headers.get(b"transfer-encoding") == b"chunked":
                while size := int(self._line(), 16):
                    yield from self._exactly(size)
                    self._line()
            else:
                yield from self._exactly(int(self._headers.get(b"content-length", 0)))
        except BaseException:
            self._connection.close()
            raise
        if self._keep and self.status == 200 and self._headers.get(b"connection") != b"close":
            self._keep(self._connection)
        else:
            self._connection.close()

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def _line(self) -> bytes:
        while b"\r\n" not in self._buffer:
            self._buffer += self._receive()
        line, _, self._buffer = self._buffer.partition(b"\r\n")
        return line

    def _exactly(self, size: int) -> Iterator[bytes]:
        while size:
            available = self._buffer or self._receive()
            piece, self._buffer = available[:size], available[size:]
            size -= len(piece)
            yield piece

    def _send(self, content: bytes | memoryview) -> None:
        rest = memoryview(content)
        while rest:
            try:
                rest = rest[self._connection.send(rest) :]
            except TimeoutError:
                self._on_silence()

    def _receive(self) -> bytes:
        while True:
            try:
                received = self._connection.recv(_PIECE_BYTES)
            except TimeoutError:
                self._on_silence()
                continue
            if not received:
                raise ConnectionResetError("the daemon closed the connection")
            return received
