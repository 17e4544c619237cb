"""Taking backups: when asked, before a migration, and once a week."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from chatmem.host.files import replacing
from chatmem.host.paths import Paths
from chatmem.memory.worker import Worker
from chatmem.records.errors import InvalidInput, Unavailable
from chatmem.records.results import BackedUp
from chatmem.records.text import storable
from chatmem.store import dump
from chatmem.store.database import Database
from chatmem.store.sql import Connection

_HOUR, _DAY = 3600, 86_400
_KEPT = {"weekly": 4, "before-migration": 2}


class Backups:
    def __init__(self, database: Database, paths: Paths) -> None:
        self._database = database
        self._paths = paths
        # Two at once could let an older one outlive a scrub.
        self._taking = threading.Lock()
        self.worker = Worker("backups", self._step)
        self.worker.alarm = _HOUR

    def take(self, path: Path) -> BackedUp:
        try:
            with self._database.snapshot() as connection:
                counts = _write(connection, self._paths, path)
        except OSError as error:
            raise InvalidInput(
                f"cannot write {path}: {error.strerror}. Choose another place."
            ) from None
        return BackedUp(path=storable(str(path)), **counts)

    def replace_all(self) -> None:
        """With one that lacks what has been forgotten."""
        with self._taking:
            if earlier := automatic_backups(self._paths):
                fresh = self._take_weekly()
                for file in set(earlier) - {fresh}:
                    file.unlink()

    def _step(self) -> bool:
        with self._taking:
            age, holds_messages = self._database.read(dump.age)
            weekly = automatic_backups(self._paths, "weekly")
            is_due = time.time() - weekly[-1].stat().st_mtime > 7 * _DAY if weekly else age > _DAY
            if is_due and holds_messages:
                self._take_weekly()
        return False

    def _take_weekly(self) -> Path:
        with self._database.snapshot() as connection:
            return _take_automatic(connection, self._paths, "weekly")


def before_migration(paths: Paths, connection: Connection) -> None:
    _take_automatic(connection, paths, "before-migration")


def automatic_backups(paths: Paths, kind: str = "*") -> list[Path]:
    """Oldest first."""
    found = [file for each in _KEPT for file in Path(paths.backups).glob(f"{each}-2*Z.zip")]
    return sorted(
        (file for file in found if file.match(f"{kind}-*")), key=lambda file: file.stat().st_mtime
    )


def _take_automatic(connection: Connection, paths: Paths, kind: str) -> Path:
    folder = Path(paths.backups)
    path = folder / f"{kind}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.zip"
    try:
        folder.mkdir(0o700, exist_ok=True)
        for unfinished in [file for each in _KEPT for file in folder.glob(f".{each}-*")]:
            unfinished.unlink()
        _write(connection, paths, path)
    except OSError as error:
        raise Unavailable(
            f"the {kind} backup could not be written to {folder}: {error.strerror}. "
            "Nothing was changed. Free some space there, then try again."
        ) from None
    for old in automatic_backups(paths, kind)[: -_KEPT[kind]]:
        old.unlink()
    return path


def _write(connection: Connection, paths: Paths, path: Path) -> dict[str, int]:
    settings = b""
    with suppress(FileNotFoundError):
        settings = Path(paths.config).read_bytes()
    with replacing(path) as file:
        return dump.write(connection, file, settings)
