"""Reaching the daemon of a data directory, starting it when there is none."""

from __future__ import annotations

import _thread
import os
import sys
import time

from chatmem.client import transport
from chatmem.host.locks import is_held
from chatmem.host.paths import Paths
from chatmem.records.errors import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _socket

_START_SECONDS = 60
_ATTEMPTS = 5
# Until a new daemon has taken its lock, it looks like none at all.
_LAUNCH_SECONDS = 3


class Link:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._launching = _thread.allocate_lock()

    def is_running(self) -> bool:
        return is_held(self.paths.daemon_lock)

    def daemon_pid(self) -> int | None:
        """Of the daemon that runs, or ran last."""
        with open(self.paths.daemon_lock) as file:
            noted = file.read().strip()
        return int(noted) if noted.isdigit() else None

    def ensure_started(self) -> None:
        self._connect().close()

    def call(
        self, method: str, path: str, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        """The status and body. If the daemon dies, the request is sent again."""
        for _ in range(_ATTEMPTS):
            try:
                response = self.open(method, path, body, headers)
                return response.status, response.read()
            except OSError:
                time.sleep(0.05)
        raise Unavailable(f"the chatmem daemon keeps failing. Its log is {self.paths.log}.")

    def open(
        self, method: str, path: str, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> transport.Response:
        return transport.Response(self._connect(), method, path, headers or {}, body)

    def call_if_running(self, method: str, path: str) -> bytes | None:
        """Never starts a daemon, but waits for one that is starting or leaving."""
        deadline = time.monotonic() + _START_SECONDS
        while self.is_running():
            self.paths.prepare()
            try:
                connection = transport.connect(self.paths.socket)
                connection.settimeout(_START_SECONDS)
                return transport.Response(connection, method, path, {}, b"").read()
            except OSError:
                self._pause(deadline)
        return None

    def _connect(self) -> _socket.socket:
        # Before each connection: a socket is only trusted in a directory that is ours alone.
        self.paths.prepare()
        deadline = time.monotonic() + _START_SECONDS
        launches = 0
        while True:
            try:
                return transport.connect(self.paths.socket)
            except OSError:
                self._pause(deadline if launches < _ATTEMPTS else 0, 0.0)
            with self._launching:
                if not self.is_running():
                    launches += 1
                    self._launch()
            time.sleep(0.01)

    def _pause(self, deadline: float, seconds: float = 0.02) -> None:
        if time.monotonic() > deadline:
            raise Unavailable(f"the chatmem daemon does not answer. Its log is {self.paths.log}.")
        time.sleep(seconds)

    def _launch(self) -> None:
        paths = self.paths
        appending = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        # The child forks the daemon and exits, so a client that kills its own tree misses it.
        child = os.posix_spawn(
            sys.executable,
            [sys.executable, "-P", "-m", "chatmem.server"],
            {**os.environ, "CHATMEM_HOME": paths.data, "CHATMEM_CACHE": paths.cache},
            file_actions=[
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_OPEN, 1, paths.log, appending, 0o600),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ],
        )
        try:  # noqa: SIM105 - contextlib is slow to import
            os.waitpid(child, 0)
        except ChildProcessError:
            pass
        deadline = time.monotonic() + _LAUNCH_SECONDS
        while not self.is_running() and time.monotonic() < deadline:
            time.sleep(0.01)
