"""Keeping the indexes level with the change log."""

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from chatmem.host import patience, progress
from chatmem.host.priority import PRIORITY
from chatmem.host.worker import SHARED_POLL_SECONDS, Worker
from chatmem.index import change_log
from chatmem.index.indexes import POSITION_FILE, Indexes
from chatmem.index.note_texts import NoteText
from chatmem.index.passages import note_passages
from chatmem.index.word_index import Label
from chatmem.records.errors import Stalled, Unavailable
from chatmem.records.times import microseconds
from chatmem.store import changes
from chatmem.store.database import Database
from chatmem.store.sql import value

# A commit of the word index syncs files, so writes that nobody is waiting for share one.
_GATHER_SECONDS = 0.5
_SAVE_SECONDS = 10
_BETWEEN_BATCHES_SECONDS = 5
_BULK_CHANGES = 500


class Indexer:
    def __init__(self, database: Database, directory: Path) -> None:
        self._database = database
        self._directory = directory
        self.indexes = self._opener()()
        # Counters, not a flag: a discard asked for during a reopening needs one of its own.
        self._discards_asked = self._discards_done = 0
        self._advanced = threading.Condition()
        self._wanted = threading.Event()
        self._saved_at = time.monotonic()
        self._behind = True
        self._failures = 0
        self._importing_until = 0.0
        self._standing: tuple[object, change_log.Standing] | None = None
        self.worker = Worker("indexer", self._step)
        self.worker.alarm = SHARED_POLL_SECONDS if database.is_shared else None

    def catch_up(self, timeout: float, change: int | None = None) -> bool:
        """Wait until `change`, by default the latest, is searchable. Returns whether it is."""
        if change is None:
            return self._wait_for(self._database.read(changes.latest), timeout)
        # Only a long import names a change, so more batches are on the way.
        self._importing_until = time.monotonic() + _BETWEEN_BATCHES_SECONDS
        return self._wait_for(change, timeout)

    def finish(self, change: int | None = None) -> bool:
        """As `catch_up`, for as long as the indexer moves."""
        if self.catch_up(0, change):
            return True
        target = self._database.read(changes.latest) if change is None else change
        start = self.indexes.position

        def has_arrived(seconds: float) -> bool:
            progress.current().stage.done = max(self.indexes.position - start, 0)
            return self._wait_for(target, seconds) or self.worker.failure is not None

        with progress.long_work("Indexing", target - start):
            progress.wait_for(has_arrived, self.worker.task)
        return self.catch_up(0, change)

    def standing(self) -> change_log.Standing:
        """Postgres is not asked again if nothing can have changed."""
        last_write = self._database.last_write
        if self._standing and self._standing[0] is last_write:
            return self._standing[1]
        standing = self._database.read(change_log.standing)
        # Other daemons write unseen, and a live turn grows old with no write.
        if not (self._database.is_shared or standing.live_turns):
            self._standing = last_write, standing
        return standing

    def catch_up_for_search(self, timeout: float, latest: int) -> bool:
        """As `catch_up`, but old chats that are arriving in bulk are not waited for."""
        position = self.indexes.position
        if latest - position > _BULK_CHANGES and time.monotonic() < self._importing_until:
            just_said = self._database.read(value, "latest_just_said", after=position)
            self._wait_for(just_said, timeout)
            return False
        return self._wait_for(latest, timeout)

    def _wait_for(self, target: int, timeout: float) -> bool:
        with self._advanced:
            if self.indexes.position < target:
                self._wanted.set()
                self.worker.wake()
            return self._advanced.wait_for(lambda: self.indexes.position >= target, timeout)

    def mend(self) -> bool:
        """Rebuild the indexes if they are damaged. Returns whether they were."""
        is_damaged = bool(self.indexes.damage())
        if is_damaged:
            self.discard()
        return is_damaged

    def discard(self) -> None:
        """Delete the index files. They are then rebuilt from Postgres."""
        with self._advanced:
            self._discards_asked += 1
            asked = self._discards_asked
        self._wanted.set()
        self.worker.wake(even_after_failure=True)

        def is_done(seconds: float) -> bool:
            with self._advanced:
                return self._advanced.wait_for(lambda: self._discards_done >= asked, seconds)

        if not progress.wait_for(is_done, self.worker.task):
            raise Stalled(
                f"the indexer did not delete {self._directory} in {patience.one_wait():.0f} s. "
                "Run `chatmem doctor`, then try again."
            )

    def close(self) -> None:
        self._wanted.set()
        if not self.worker.stopping.is_set() and self.worker.stop(timeout=10):
            if self._failures:
                # The files may be behind what is in memory, so their position is not saved.
                self.indexes.words.close()
            else:
                self.indexes.close()

    def _opener(self) -> Callable[[], Indexes]:
        """Asks Postgres beforehand, since searches wait while the files are opened."""
        epoch, latest = self._database.read(changes.epoch), self._database.read(changes.latest)
        since, dimensions = self._database.read(change_log.vector_space)
        return partial(Indexes, self._directory, epoch, latest, dimensions, since)

    def _step(self) -> bool:
        if not self._behind:
            self._wanted.wait(_GATHER_SECONDS)
        self._wanted.clear()
        if self._discards_asked > self._discards_done or self._failures:
            self._reopen()
        indexes = self.indexes
        batch = self._database.read(change_log.after, indexes.position)
        self._behind = batch is not None and batch.more
        if batch:
            # Read after the batch: if the vector space is unchanged, the batch's vectors are in it.
            space = self._database.read(change_log.vector_space)
            if space != indexes.vector_space:
                self.indexes = indexes.in_vector_space(*space)
                self._behind = True
                return True
            self._apply_or_note_failure(batch)
            with self._advanced:
                indexes.position = batch.last
                self._advanced.notify_all()
            if time.monotonic() - self._saved_at > _SAVE_SECONDS:
                indexes.save_position()
                self._saved_at = time.monotonic()
        self._failures = 0
        return self._behind

    def _reopen(self) -> None:
        asked = self._discards_asked
        open_indexes = self._opener()
        if hasattr(self.indexes, "words"):
            self.indexes.words.close()
        self.indexes.let_go_of_files()
        if asked > self._discards_done or self._failures > 1:
            (self._directory / POSITION_FILE).unlink(missing_ok=True)
        with self._advanced:
            self.indexes, self._discards_done = open_indexes(), asked
            self._advanced.notify_all()

    def _apply_or_note_failure(self, batch: change_log.Changes) -> None:
        """After a failure, such as a full disk, tantivy's writer is useless until reopened."""
        try:
            self._apply(batch)
        except BaseException as error:
            self._failures += 1
            cause = type(error).__name__
            raise Unavailable(f"the index could not be written ({cause}).") from error

    def _apply(self, batch: change_log.Changes) -> None:
        indexes = self.indexes
        for key, conversation, position, role, content, created_at, embedded in batch.messages:
            PRIORITY.give_way()
            progress.advance(0)
            when = microseconds(created_at)
            indexes.put_message(key, conversation, position, role, when, content)
            if not embedded:
                indexes.vectors.remove(key)
        for key, starts, vectors in batch.vectors:
            PRIORITY.give_way()
            indexes.put_vectors(key, starts, vectors)
        for each in batch.conversations:
            indexes.catalog.label(each.key, each.parent_id, each.is_stub)
            indexes.put_labels("title_of", each.key, _title_labels(each))
        for key, notes in batch.notes.items():
            indexes.put_labels("note_of", key, _note_labels(notes))
        for key in batch.removed:
            indexes.remove_message(key)
        if batch.conversations or batch.notes or batch.removed:
            indexes.catalog.put_in_order()
            indexes.words.commit()


def _title_labels(conversation: change_log.ChangedConversation) -> list[Label]:
    key, _, _, title, first_key, first_time = conversation
    if not (title and first_key and first_time):
        return []
    return [Label(first_key, 0, key, microseconds(first_time), title)]


def _note_labels(notes: list[NoteText]) -> list[Label]:
    """Notes that went to both Notion and a file are indexed once."""
    labels = {
        Label(note.message_key, start, note.home_key, microseconds(note.created_at), text)
        for note in notes
        for start, text in note_passages(note.text)
    }
    return sorted(labels)
