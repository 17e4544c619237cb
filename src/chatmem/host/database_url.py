"""The address of a shared Postgres, where one is used in place of the embedded one."""

import os
from pathlib import Path

from chatmem.host.paths import Paths
from chatmem.records.decoding import to_text


def database_url(paths: Paths) -> str | None:
    return os.environ.get("CHATMEM_DATABASE_URL", "").strip() or saved_database_url(paths)


def saved_database_url(paths: Paths) -> str | None:
    if not os.path.isfile(paths.database_url):
        return None
    return to_text(Path(paths.database_url).read_bytes()).strip() or None


def save_database_url(paths: Paths) -> None:
    """For the service, and for clients that start chatmem with a bare environment."""
    from chatmem.host.files import write_file

    url = database_url(paths)
    if url and url != saved_database_url(paths):
        write_file(Path(paths.database_url), f"{url}\n".encode())
