"""One HTTP exchange with the daemon, over its private socket.

`http.client` and even `socket` take longer to import than the relay may take to start.
"""

from __future__ import annotations

import _socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def connect(path: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


class Response:
    """Raises OSError if the daemon goes away before the reply is whole."""

    def __init__(
        self,
        connection: _socket.socket,
        method: str,
        path: str,
        headers: dict[str, str],
        body: bytes,
    ) -> None:
        self._connection = connection
        self._buffer = b""
        head = [f"{method} {path} HTTP/1.1", "Host: localhost", "Connection: close"]
        head += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
        head += [f"{name}: {value}" for name, value in headers.items()]
        try:
            connection.sendall("\r\n".join([*head, "", ""]).encode("ascii"))
            if body:
                connection.sendall(body)
            self.status = int(self._line().split()[1])
            fields = (line.lower().partition(b":") for line in iter(self._line, b""))
            self._headers = {name: value.strip() for name, _, value in fields}
        except OSError:
            connection.close()
            raise

    def chunks(self) -> Iterator[bytes]:
        try:
            if self._headers.get(b"transfer-encoding") == b"chunked":
                while size := int(self._line(), 16):
                    yield from self._exactly(size)
                    self._line()
            else:
                yield from self._exactly(int(self._headers.get(b"content-length", 0)))
        finally:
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

    def _receive(self) -> bytes:
        if received := self._connection.recv(65536):
            return received
        raise ConnectionResetError("the daemon closed the connection")
