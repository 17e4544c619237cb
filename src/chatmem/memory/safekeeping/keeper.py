"""Every operation that keeps the memory safe."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from chatmem.host.paths import Paths
from chatmem.memory.indexer import Indexer
from chatmem.memory.safekeeping import moving, policy_copy, restoring, verifying
from chatmem.memory.safekeeping.backups import Backups
from chatmem.records.results import Moved, Restored, Verified
from chatmem.store import dump
from chatmem.store.database import Database

_INDEX_SECONDS = 120


class Keeper:
    def __init__(
        self, database: Database, paths: Paths, indexer: Indexer, store: restoring.Store
    ) -> None:
        self._database = database
        self._paths = paths
        self._indexer = indexer
        self._store = store
        self.backups = Backups(database, paths)

    def restore(self, path: Path) -> Restored:
        restored = restoring.restore(self._database, path, self._store)
        self._database.read(partial(policy_copy.save, self._paths))
        self._indexer.catch_up(_INDEX_SECONDS)
        return restored

    def move_from_0_3(self) -> Moved:
        moved = moving.move(self._database, self._paths, self._store)
        self._indexer.catch_up(_INDEX_SECONDS)
        return moved

    def verify(self) -> Verified:
        found = verifying.verify(self._database, self._indexer)
        found.damaged_backups = [f.name for f in self.backups.own() if not dump.is_whole(f)]
        return found

    def last_backup(self) -> datetime | None:
        files = self.backups.own()
        return datetime.fromtimestamp(files[-1].stat().st_mtime, UTC) if files else None
