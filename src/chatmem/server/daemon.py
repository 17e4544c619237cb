"""The daemon's start and end. The slow imports wait until it holds the lock."""

import ctypes
import gc
import os
import platform
import signal
import sys
import threading
import time
from importlib import import_module

from chatmem.host import versions
from chatmem.host.locks import FileLock
from chatmem.host.paths import Paths
from chatmem.host.private_port import withdraw
from chatmem.server.listening import loopback_listener, private_listener

# Callers test the lock by taking it for an instant.
_LOCK_TRIES = 20
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_M_ARENA_MAX = -8
if sys.platform == "win32":
    _HANG_UP = signal.SIGBREAK
else:
    _HANG_UP = signal.SIGHUP


def run_daemon(paths: Paths, *, on_demand: bool, port: int | None = None) -> None:
    """Serve until stopped, then end the process. Returns only if another daemon is running."""
    paths.prepare()
    # Looking for pydantic's plugins reads every package's metadata, and one could see chats.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    lock = _take_lock(paths)
    if not lock:
        return
    if sys.platform == "win32":
        withdraw(paths)
    # Before Postgres starts, since a signal's default action would leave it running.
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, _HANG_UP):
        signal.signal(number, lambda *_: stopping.set())
    os.umask(0o077)
    os.chdir("/")
    # Overwrite the old process id in place, so that this works on a full disk.
    with open(paths.daemon_lock, "r+") as note:
        note.write(f"{os.getpid()}\n")
        note.truncate()
    versions.note_running(paths)
    # Listening first lets callers queue while the rest loads.
    loopback = loopback_listener(paths, port)
    private, private_port = private_listener(paths)
    listeners = [private, loopback] if loopback else [private]

    # The arrays are small, so more threads only spin; and a request should not wait long
    # for the interpreter while the indexer holds it.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.setswitchinterval(0.001)
    _limit_arenas()
    # Before the imports, where the collector would otherwise take a fifth of the time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

    from chatmem.server.backend import Backend
    from chatmem.server.logs import start_logging

    start_logging(paths.log, also_stderr=not on_demand)
    backend = Backend(paths)
    backend.url = f"http://127.0.0.1:{loopback.getsockname()[1]}" if loopback else None
    backend.private_port = private_port
    backend.stays = not on_demand
    backend.telemetry.start()
    try:
        backend.open_in_background()
        # First, as in the opener: one of the two threads imports it, and the other waits.
        import_module("chatmem.wiring")
        from chatmem.server.serving import serve

        serve(backend, listeners, stopping)
    finally:
        for listener in listeners:
            listener.close()
        backend.close()
    if not (on_demand or stopping.is_set()) and versions.is_outdated(paths):
        # The newer chatmem replaces this process, so the service manager keeps track of it.
        lock.release()
        versions.become_newest(paths)
    # A download or an embedding may still be under way; neither holds anything to save.
    # A service that has lost its socket fails, so that it is started again.
    os._exit(0 if on_demand or os.path.exists(paths.socket) else 1)


def _take_lock(paths: Paths) -> FileLock | None:
    lock = FileLock(paths.daemon_lock)
    for _ in range(_LOCK_TRIES):
        if lock.acquire(wait=False):
            return lock
        time.sleep(0.01)
    return None


def _limit_arenas() -> None:
    """Each commit of the word index starts a thread, and glibc would keep 15 MB for each thread."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
