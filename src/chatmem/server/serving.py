"""Running the HTTP server until it is told to stop, or is no longer wanted."""

import asyncio
import gc
import logging
import math
import os
import socket
import threading
import time
from importlib import import_module

import uvicorn
from starlette.types import Receive, Scope, Send

from chatmem.host import patience
from chatmem.host.locks import is_held
from chatmem.host.private_port import withdraw
from chatmem.server.app import App
from chatmem.server.backend import Backend
from chatmem.server.calls import Calls

_TICKS_BETWEEN_CHECKS = 10  # uvicorn ticks ten times a second.
_TICKS_BETWEEN_TRIMS = 600
# A relay keeps its connection from one call to the next.
_KEEP_ALIVE_SECONDS = 600
# Imports hold up the calls that started the daemon, so those that can wait do so for a pause.
_QUIET_SECONDS = 1
_LATEST_LOAD_SECONDS = 10
_IMPORTED_ON_USE = ("privacy.finding", "work.briefs.briefing", "work.briefs.recall")

_log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def __init__(self, backend: Backend, stopping: threading.Event) -> None:
        self._backend = backend
        self._stopping = stopping
        self._calls = Calls()
        self._app = App(backend, self._stop, self._calls)
        self._requests = 0
        self._wanted_at = self._asked_at = self._started_at = time.monotonic()
        self._loader: threading.Thread | None = None
        self._socket_inode = os.stat(backend.paths.socket).st_ino
        config = uvicorn.Config(
            self._handle,
            interface="asgi3",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=math.ceil(patience.one_wait() / 3),
        )
        super().__init__(config)

    async def on_tick(self, counter: int) -> bool:
        due = counter % _TICKS_BETWEEN_CHECKS == 0
        if self._stopping.is_set() or (due and (self._is_cut_off() or self._is_idle())):
            self._stop()
        if due:
            await self._calls.give_up_on_stalled()
        if not self._loader and self._backend.opened and self._has_time_to_spare():
            self._loader = threading.Thread(target=self._load_the_rest, name="loader", daemon=True)
            self._loader.start()
        if counter % _TICKS_BETWEEN_TRIMS == 0:
            self._backend.postgres.trim_log()
        return await super().on_tick(counter)

    async def _handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Looking at the status must not keep the daemon alive.
        if scope["type"] != "http" or scope["path"] in ("/cli/status", "/cli/pulse"):
            await self._app(scope, receive, send)
            return
        self._requests += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._requests -= 1
            self._wanted_at = self._asked_at = time.monotonic()

    def _has_time_to_spare(self) -> bool:
        now = time.monotonic()
        is_quiet = not self._requests and now - self._asked_at > _QUIET_SECONDS
        return not self.should_exit and (is_quiet or now - self._started_at > _LATEST_LOAD_SECONDS)

    def _load_the_rest(self) -> None:
        """Not the MCP SDK, which is large, and which most daemons never need."""
        try:
            self._backend.memory().start_the_rest()
            for module in _IMPORTED_ON_USE:
                import_module(f"chatmem.{module}")
            self._app.web.load()
        except Exception:
            _log.exception("could not load all features; each is tried again when it is used")
        gc.freeze()

    def _stop(self) -> None:
        if self._backend.private_port:
            withdraw(self._backend.paths)
        if not self.should_exit:
            self._backend.postgres.thaw()
        self.should_exit = True

    def _is_cut_off(self) -> bool:
        """With its socket or its whole data directory gone, nobody can reach this daemon."""
        paths = self._backend.paths
        try:
            inode = os.stat(paths.socket).st_ino
        except OSError:
            return True
        return inode != self._socket_inode or not os.path.isdir(paths.run)

    def _is_idle(self) -> bool:
        backend = self._backend
        # Even a daemon that soon leaves has to see whether a backup or a sync is due.
        is_loading = self._loader.is_alive() if self._loader else bool(backend.opened)
        is_working = self._requests or is_loading or backend.busy
        if is_working or is_held(backend.paths.relays_lock, by_sharers=True):
            self._wanted_at = time.monotonic()
        idle_minutes = (time.monotonic() - self._wanted_at) / 60
        return not backend.stays and idle_minutes > backend.settings.idle_minutes


def serve(backend: Backend, listeners: list[socket.socket], stopping: threading.Event) -> None:
    # The default loop on Windows closes a listener when a caller gives up while it is queued.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(_Server(backend, stopping).serve(listeners))
