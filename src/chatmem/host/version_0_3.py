"""The files of chatmem 0.3, which share our data directory and are never changed."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from chatmem.host.database_url import database_url
from chatmem.host.paths import Paths
from chatmem.records.errors import Unavailable


def has_data(paths: Paths) -> bool:
    return Path(paths.data, "pgdata/PG_VERSION").is_file()


def awaits_move(paths: Paths) -> bool:
    """Whether 0.3 has chats that were never copied, or has run again since the last copy."""
    if not has_data(paths):
        return False
    marker = _marker(paths)
    return not marker.is_file() or marker.read_text() != _stamp(paths)


def note_moved(paths: Paths) -> None:
    _marker(paths).write_text(_stamp(paths))


def refuse_if_running(paths: Paths) -> None:
    import psutil

    original = Path(paths.data, "pgdata")
    with suppress(OSError, ValueError, psutil.Error):
        server = psutil.Process(int((original / "postmaster.pid").read_text().split("\n")[0]))
        # A server works in its data directory, which tells it from a reused process id.
        if os.path.samefile(server.cwd(), original):
            raise Unavailable(
                f"chatmem 0.3 is still running (its database is process {server.pid}), so no chat "
                "was copied. Stop its service, close the clients that use it, and run "
                "`chatmem init` again."
            )


def _marker(paths: Paths) -> Path:
    """It lies beside the database, so that a database made afresh gets the old chats again."""
    return Path(paths.data if database_url(paths) else paths.postgres, "moved-from-0.3")


def _stamp(paths: Paths) -> str:
    control = Path(paths.data, "pgdata/global/pg_control")
    return sha256(control.read_bytes()).hexdigest() if control.is_file() else ""
