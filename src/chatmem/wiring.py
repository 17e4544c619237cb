"""Putting the features together, starting their workers, and stopping them.

Nothing else belongs here. A feature is given the parts that it needs, and never the whole.
"""

import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from chatmem.backup import policy_copy
from chatmem.capture.operations import Capture
from chatmem.history.ingest import Ingest
from chatmem.history.operations import History
from chatmem.host.paths import Paths
from chatmem.host.settings import Settings
from chatmem.index.embedder import Embedder
from chatmem.index.indexer import Indexer
from chatmem.index.model import Model
from chatmem.index.operations import Indexing
from chatmem.notes.reminders import Reminders
from chatmem.records.errors import Unavailable
from chatmem.search.operations import Search
from chatmem.store.database import Database
from chatmem.work.briefs.operations import Briefs
from chatmem.work.briefs.outcomes import outcome_lines

if TYPE_CHECKING:
    from chatmem.backup.operations import Backups
    from chatmem.erasing.operations import Erasing
    from chatmem.notes.operations import Notes
    from chatmem.sync.operations import Sync


class _Rest(NamedTuple):
    """The features that no search, digest or new message needs. They are slow to import."""

    notes: "Notes"
    backups: "Backups"
    sync: "Sync"
    erasing: "Erasing"

    @property
    def with_workers(self) -> "tuple[Notes, Backups, Sync]":
        return self.notes, self.backups, self.sync


class Memory:
    """One person's memory: a database, and the features that work on it."""

    def __init__(
        self,
        database: Database,
        paths: Paths,
        settings: Settings,
        early_model: Future[Model | None] | None = None,
    ) -> None:
        """The daemon, whose caller is waiting, passes the model that it has begun to load.

        It is then the daemon that calls `start_the_rest`, when it has time.
        """
        self.database = database
        self.paths = paths
        self._settings = settings
        database.write(policy_copy.seed_new_database, paths)
        self._indexer = indexer = Indexer(database, Path(paths.index))
        self._embedder = embedder = Embedder(database, Path(paths.models), settings, indexer)
        if early_model:
            embedder.hurry(early_model)
        ingest = Ingest(database, settings)
        self._reminders = reminders = Reminders(database, paths)

        self.indexing = Indexing(database, indexer, embedder)
        self.search = Search(database, paths, indexer, embedder, self._wait_for_capture)
        self.history = History(
            database, ingest, self.indexing, reminders, self._wait_for_capture, outcome_lines
        )
        self.capture = Capture(database, paths, partial(self.history.import_chats, last=False))
        self.briefs = Briefs(database, self._wait_for_capture, self.capture.read_now)
        self._rest: _Rest | None = None
        self._starting = threading.Lock()
        self._is_closed = False

        self.capture.follow(settings.sources, settings.source_users)
        for part in (indexer, embedder, self.capture):
            part.worker.start()
        if not early_model:
            self.start_the_rest()

    def start_the_rest(self) -> _Rest:
        with self._starting:
            if self._rest is None:
                rest = self._build_the_rest()
                if self._is_closed:
                    raise Unavailable("chatmem is stopping. Try again in a moment.")
                for part in rest.with_workers:
                    part.worker.start()
                self._rest = rest
            return self._rest

    @property
    def notes(self) -> "Notes":
        return self.start_the_rest().notes

    @property
    def backups(self) -> "Backups":
        return self.start_the_rest().backups

    @property
    def sync(self) -> "Sync":
        return self.start_the_rest().sync

    @property
    def erasing(self) -> "Erasing":
        return self.start_the_rest().erasing

    @property
    def busy(self) -> bool:
        """Whether there is work under way, or sources to keep watching."""
        is_working = self._rest is not None and any(part.busy for part in self._rest.with_workers)
        return is_working or self.indexing.busy or self.capture.is_watching

    def close(self) -> None:
        self._is_closed = True
        self.capture.close()
        for part in self._rest.with_workers if self._rest else ():
            part.worker.stop(timeout=2)
        self._embedder.close()
        self._indexer.close()

    def _build_the_rest(self) -> _Rest:
        from chatmem.backup.operations import Backups
        from chatmem.erasing.operations import Erasing
        from chatmem.notes.operations import Notes
        from chatmem.sync.operations import Sync

        database, paths, seconds = self.database, self.paths, self._settings.sync_seconds
        notes = Notes(database, paths, self._reminders)
        sync = Sync(database, paths.sync, seconds, self.indexing, self._wait_for_capture)
        backups = Backups(database, paths, self._indexer, self.history, notes)
        erasing = Erasing(
            database,
            self.indexing,
            notes,
            self.capture,
            sync,
            backups.replace_all,
            backups.copy_policy,
        )
        return _Rest(notes, backups, sync, erasing)

    def _wait_for_capture(self) -> bool:
        # Capture stores through History, so it does not exist yet when History is given this.
        return self.capture.wait_briefly()
