"""Reaching the daemon of a data directory, starting it when there is none."""

from __future__ import annotations

import _thread
import os
import sys
import time

from chatmem import __version__
from chatmem.host import patience, versions
from chatmem.host.locks import is_held
from chatmem.host.opting_out import telemetry_by_environment
from chatmem.host.paths import Paths
from chatmem.records.errors import Stalled, Unavailable
from chatmem.rpc import transport
from chatmem.rpc.watch import Watch, daemon_pid, no_answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from chatmem.rpc.watch import Show

Headers = dict[str, str]

_ATTEMPTS = 5
# Until a new daemon has taken its lock, it looks like none at all.
_LAUNCH_SECONDS = 3


class Daemon:
    """The daemon as its callers see it. It need not be running."""

    def __init__(self, paths: Paths, *, keeps_connections: bool = False) -> None:
        self.paths = paths
        self._idle: list[transport.Connection] = []
        self._keep = self._idle.append if keeps_connections else None
        self._launching = _thread.allocate_lock()
        self._dismissed: int | None = None
        self._headers = environment_headers()

    def is_running(self) -> bool:
        return is_held(self.paths.daemon_lock)

    def ensure_started(self) -> None:
        self.connect().close()
        if self._headers:
            # Any call will do, to hand these to the daemon.
            self.call_if_running("GET", "/cli/status")

    def post(
        self, path: str, body: bytes, headers: Headers | None = None, show: Show | None = None
    ) -> tuple[int, bytes]:
        """The status and body. If the daemon dies, the request is sent again."""
        for _ in range(_ATTEMPTS):
            try:
                response = self.open(path, body, headers, show)
                reply = response.read()
                # chatmem's failures are JSON. Another 500 is uvicorn's, for a call cut by shutdown.
                if response.status != 500 or response.is_json:
                    return response.status, reply
            except OSError:
                pass
            time.sleep(0.05)
        raise self._keeps_failing()

    def open(
        self, path: str, body: bytes, headers: Headers | None = None, show: Show | None = None
    ) -> transport.Response:
        watch = Watch(self.paths, self._headers, show)
        headers = self._headers | {"Chatmem-Call": watch.name} | (headers or {})
        request = "POST", path, headers, body, watch.on_silence, self._keep
        while True:
            kept = self._kept_connection()
            try:
                response = transport.Response(kept or self.connect(), *request)
            except OSError:
                # The daemon may have closed it long ago, which is no failure of this call.
                if kept:
                    continue
                raise
            watch.heard()
            return response

    def _kept_connection(self) -> transport.Connection | None:
        try:
            connection = self._idle.pop()
        except IndexError:
            return None
        # A daemon whose socket has been removed is about to leave.
        if os.path.exists(self.paths.socket):
            return connection
        connection.close()
        return None

    def call_if_running(self, method: str, path: str, seconds: float | None = None) -> bytes | None:
        """Never starts a daemon, but waits for one that is starting or leaving."""
        deadline = time.monotonic() + (seconds or patience.for_daemon())
        while self.is_running():
            self.paths.prepare()
            try:
                return self._exchange(transport.connect(self.paths), method, path, seconds)
            except OSError:
                self._pause(deadline)
        return None

    def connect(self) -> transport.Connection:
        # Before each connection: a socket is only trusted in a directory that is ours alone.
        self.paths.prepare()
        deadline = time.monotonic() + patience.for_daemon()
        launches = 0
        while True:
            try:
                connection = transport.connect(self.paths)
                if not self._dismiss_if_older(connection):
                    return connection
                self._pause(deadline)
            except OSError:
                if launches >= _ATTEMPTS or (launches > 1 and time.monotonic() > deadline):
                    raise self._keeps_failing() from None
                self._pause(deadline, 0.0)
            with self._launching:
                if not self.is_running():
                    launches += 1
                    self._launch()
            time.sleep(0.01)

    def _dismiss_if_older(self, connection: transport.Connection) -> bool:
        """Asks an older daemon to finish its calls and leave, so that a newer one can start."""
        running = versions.running_version(self.paths)
        if not (running and versions.is_older(running, __version__)):
            return False
        pid = daemon_pid(self.paths)
        # If its successor is older too, chatmem has been downgraded under this process.
        if self._dismissed not in (None, pid):
            return False
        self._dismissed = pid
        versions.note_newest(self.paths)
        self._exchange(connection, "POST", "/cli/stop")
        return True

    def _exchange(
        self, connection: transport.Connection, method: str, path: str, seconds: float | None = None
    ) -> bytes:
        watch = Watch(self.paths, self._headers, seconds=seconds)
        return transport.Response(
            connection, method, path, self._headers, b"", watch.on_silence
        ).read()

    def _keeps_failing(self) -> Unavailable:
        from chatmem.host.memory_cap import with_complaint

        reason = f"the chatmem daemon keeps failing. Its log is {self.paths.log}."
        return Unavailable(with_complaint(reason))

    def _pause(self, deadline: float, seconds: float = 0.02) -> None:
        if time.monotonic() > deadline:
            raise no_answer(self.paths)
        time.sleep(seconds)

    def _launch(self) -> None:
        python = versions.newest_python(self.paths)
        # A newer chatmem that has been uninstalled leaves its interpreter behind.
        if _run_starter(python, self.paths) and python != sys.executable:
            versions.claim_newest(self.paths)
            return
        deadline = time.monotonic() + _LAUNCH_SECONDS
        while not self.is_running() and time.monotonic() < deadline:
            time.sleep(0.01)


def _run_starter(python: str, paths: Paths) -> int:
    """Returns its exit status. The starter detaches the daemon, which thus outlives the caller."""
    command = [python, "-P", "-m", "chatmem.server"]
    environment = {**os.environ, "CHATMEM_HOME": paths.data, "CHATMEM_CACHE": paths.cache}
    if sys.platform == "win32":
        import subprocess

        # Not the log itself, which could not be rotated while it is open here.
        with open(f"{paths.log}.start", "ab") as log:
            starter = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=subprocess.CREATE_NO_WINDOW,
            )
        try:
            return starter.wait(patience.one_wait())
        except subprocess.TimeoutExpired:
            pass
    else:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, paths.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        child = os.posix_spawn(python, command, environment, file_actions=streams)
        deadline = time.monotonic() + patience.one_wait()
        while time.monotonic() < deadline:
            try:
                has_ended, status = os.waitpid(child, os.WNOHANG)
            except ChildProcessError:
                return 0
            if has_ended:
                return status
            time.sleep(0.002)
    raise Stalled(f"{python} does not start. Check the disk that holds it, then try again.")


def environment_headers() -> Headers:
    """Settings in this caller's environment, which the daemon may lack. See caller_headers.py."""
    names = {
        "Chatmem-Database": "CHATMEM_DATABASE_URL",
        "Chatmem-Telemetry-Url": "CHATMEM_TELEMETRY_URL",
    }
    given = {header: os.environ.get(name, "").strip() for header, name in names.items()}
    headers = {header: os.fsencode(value).hex() for header, value in given.items() if value}
    if telemetry_by_environment() is False:
        headers["Chatmem-No-Telemetry"] = "1"
    return headers
