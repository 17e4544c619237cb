"""Keeping the indexes level with the change log."""

import threading
import time
from pathlib import Path

from chatmem.memory.worker import Worker
from chatmem.records.errors import Unavailable
from chatmem.records.times import microseconds
from chatmem.search.indexes import POSITION_FILE, Indexes
from chatmem.store import changes
from chatmem.store.database import Database

# A commit of the word index syncs files, so writes that nobody is waiting for share one.
_GATHER_SECONDS = 0.5
_SAVE_SECONDS = 10
_DISCARD_SECONDS = 600


class Indexer:
    def __init__(self, database: Database, directory: Path) -> None:
        self._database = database
        self._directory = directory
        self.indexes = self._open()
        self._discarding = False
        self._advanced = threading.Condition()
        self._wanted = threading.Event()
        self._saved_at = time.monotonic()
        self._behind = True
        self.worker = Worker("indexer", self._step)

    def catch_up(self, timeout: float, change: int | None = None) -> bool:
        """Wait until `change`, by default the latest, is searchable. Returns whether it is."""
        target = self._database.read(changes.latest) if change is None else change
        with self._advanced:
            if self.indexes.position < target:
                self._wanted.set()
                self.worker.wake()
            return self._advanced.wait_for(lambda: self.indexes.position >= target, timeout)

    def discard(self) -> None:
        """Delete the index files. They are then rebuilt from Postgres."""
        with self._advanced:
            self._discarding = True
            self._wanted.set()
            self.worker.wake()
            if not self._advanced.wait_for(lambda: not self._discarding, _DISCARD_SECONDS):
                raise Unavailable("the index could not be rebuilt. See the daemon's log.")

    def close(self) -> None:
        self._wanted.set()
        if not self.worker.stopping.is_set() and self.worker.stop(timeout=10):
            self.indexes.save_position()
            self.indexes.words.close()

    def _open(self) -> Indexes:
        epoch, latest = self._database.read(changes.epoch), self._database.read(changes.latest)
        since, dimensions = self._database.read(changes.vector_space)
        return Indexes(self._directory, epoch, latest, dimensions, since)

    def _step(self) -> bool:
        if not self._behind:
            self._wanted.wait(_GATHER_SECONDS)
        self._wanted.clear()
        if self._discarding:
            self.indexes.words.close()
            (self._directory / POSITION_FILE).unlink(missing_ok=True)
            with self._advanced:
                self.indexes, self._discarding = self._open(), False
                self._advanced.notify_all()
        indexes = self.indexes
        batch = self._database.read(lambda connection: changes.after(connection, indexes.position))
        # Looked at after the batch: if it has not moved, the batch's vectors belong to it.
        if batch and (space := self._database.read(changes.vector_space)) != indexes.vector_space:
            self.indexes, self._behind = indexes.in_vector_space(*space), True
            return True
        self._behind = batch is not None and batch.more
        if batch:
            self._apply(batch)
            with self._advanced:
                indexes.position = batch.last
                self._advanced.notify_all()
            if time.monotonic() - self._saved_at > _SAVE_SECONDS:
                indexes.save_position()
                self._saved_at = time.monotonic()
        return self._behind

    def _apply(self, batch: changes.Changes) -> None:
        indexes = self.indexes
        for key, conversation, role, content, created_at, embedded in batch.messages:
            indexes.put_message(key, conversation, role, microseconds(created_at), content)
            if not embedded:
                indexes.vectors.remove(key)
        for key, starts, vectors in batch.vectors:
            indexes.put_vectors(key, starts, vectors)
        for key in batch.removed:
            indexes.remove_message(key)
        if batch.messages or batch.removed:
            indexes.words.commit()
