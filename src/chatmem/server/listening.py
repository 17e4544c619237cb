"""The daemon's two sockets: a private one, and one on loopback."""

import os
import socket
from contextlib import suppress
from pathlib import Path

from chatmem.host.paths import Paths
from chatmem.host.settings import Settings, load_settings
from chatmem.records.errors import InvalidInput, Unavailable

_BACKLOG = 1024


def private_listener(paths: Paths) -> socket.socket:
    Path(paths.socket).unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(paths.socket)
    listener.listen(_BACKLOG)
    return listener


def loopback_listener(paths: Paths, demanded: int | None) -> socket.socket | None:
    """On the usual port, else the one of last time, so that bookmarks last; else a free one."""
    note = Path(paths.run, "port")
    for port in [demanded] if demanded else [*_preferred(paths, note), 0]:
        with suppress(OSError, OverflowError):
            listener = socket.create_server(("127.0.0.1", port), backlog=_BACKLOG)
            # Sockets that it accepts inherit this. asyncio sets it only where it made the listener.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with suppress(OSError):
                note.write_text(str(listener.getsockname()[1]))
            return listener
    if demanded:
        raise Unavailable(f"port {demanded} cannot be used. Choose another, or leave out --port.")
    return None


def _preferred(paths: Paths, note: Path) -> list[int]:
    usual = Settings.port
    # A bad setting is reported by every call.
    with suppress(InvalidInput):
        usual = load_settings(paths.config).port
    given = [
        os.environ.get("CHATMEM_PORT", ""),
        str(usual),
        note.read_text() if note.exists() else "",
    ]
    return [int(port) for port in given if port.isdecimal()]
