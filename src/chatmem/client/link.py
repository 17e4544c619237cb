"""Reaching the daemon of a data directory, starting it when there is none."""

from __future__ import annotations

import _thread
import os
import sys
import time

from chatmem import __version__
from chatmem.client import transport
from chatmem.client.launching import run_starter
from chatmem.host import versions
from chatmem.host.locks import is_held
from chatmem.host.opting_out import telemetry_by_environment
from chatmem.host.paths import Paths
from chatmem.records.errors import Unavailable

_START_SECONDS = 60
_ATTEMPTS = 5
# Until a new daemon has taken its lock, it looks like none at all.
_LAUNCH_SECONDS = 3


class Link:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._launching = _thread.allocate_lock()
        self._dismissed: int | None = None
        self._headers = wishes_from_environment()

    def is_running(self) -> bool:
        return is_held(self.paths.daemon_lock)

    def daemon_pid(self) -> int | None:
        """Of the daemon that runs, or ran last."""
        with open(self.paths.daemon_lock) as file:
            noted = file.read().strip()
        return int(noted) if noted.isdigit() else None

    def ensure_started(self) -> None:
        self.connect().close()
        if self._headers:
            self.call("GET", "/cli/status")

    def call(
        self, method: str, path: str, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        """The status and body. If the daemon dies, the request is sent again."""
        for _ in range(_ATTEMPTS):
            try:
                response = self.open(method, path, body, headers)
                status, reply = response.status, response.read()
                # The server's own words for a call that its shutdown cut short.
                if reply != b"Internal Server Error":
                    return status, reply
            except OSError:
                pass
            time.sleep(0.05)
        raise Unavailable(f"the chatmem daemon keeps failing. Its log is {self.paths.log}.")

    def open(
        self, method: str, path: str, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> transport.Response:
        return transport.Response(
            self.connect(), method, path, self._headers | (headers or {}), body
        )

    def call_if_running(self, method: str, path: str) -> bytes | None:
        """Never starts a daemon, but waits for one that is starting or leaving."""
        deadline = time.monotonic() + _START_SECONDS
        while self.is_running():
            self.paths.prepare()
            try:
                connection = transport.connect(self.paths)
                connection.settimeout(_START_SECONDS)
                return transport.Response(connection, method, path, self._headers, b"").read()
            except OSError:
                self._pause(deadline)
        return None

    def connect(self) -> transport.Connection:
        # Before each connection: a socket is only trusted in a directory that is ours alone.
        self.paths.prepare()
        deadline = time.monotonic() + _START_SECONDS
        launches = 0
        while True:
            try:
                connection = transport.connect(self.paths)
                if not self._dismiss_if_older(connection):
                    return connection
                self._pause(deadline)
            except OSError:
                self._pause(deadline if launches < _ATTEMPTS else 0, 0.0)
            with self._launching:
                if not self.is_running():
                    launches += 1
                    self._launch()
            time.sleep(0.01)

    def _dismiss_if_older(self, connection: transport.Connection) -> bool:
        """It finishes the calls under way. All clients then start the newest chatmem."""
        running = versions.running_version(self.paths)
        if not (running and versions.is_older(running, __version__)):
            return False
        # If its successor is older too, chatmem has been downgraded under this process.
        if self._dismissed not in (None, pid := self.daemon_pid()):
            return False
        self._dismissed = pid
        versions.note_newest(self.paths)
        transport.Response(connection, "POST", "/cli/stop", {}, b"").read()
        return True

    def _pause(self, deadline: float, seconds: float = 0.02) -> None:
        if time.monotonic() > deadline:
            raise Unavailable(f"the chatmem daemon does not answer. Its log is {self.paths.log}.")
        time.sleep(seconds)

    def _launch(self) -> None:
        python = versions.newest_python(self.paths)
        # A newer chatmem that has been uninstalled leaves its interpreter behind.
        if run_starter(python, self.paths) and python != sys.executable:
            versions.claim_newest(self.paths)
            return
        deadline = time.monotonic() + _LAUNCH_SECONDS
        while not self.is_running() and time.monotonic() < deadline:
            time.sleep(0.01)


def wishes_from_environment() -> dict[str, str]:
    """What a daemon that another client started could not know. See server/client_wishes.py."""
    names = {
        "Chatmem-Database": "CHATMEM_DATABASE_URL",
        "Chatmem-Telemetry-Url": "CHATMEM_TELEMETRY_URL",
    }
    given = {header: os.environ.get(name, "").strip() for header, name in names.items()}
    headers = {header: os.fsencode(value).hex() for header, value in given.items() if value}
    return headers | ({"Chatmem-No-Telemetry": "1"} if telemetry_by_environment() is False else {})
