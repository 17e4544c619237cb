"""Live capture: following the enabled sources, and storing what is new in them."""

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from uuid import UUID

from chatmem.memory.file_reading import note_problem, path_hash, read_news, stamp_of
from chatmem.memory.priority import PRIORITY
from chatmem.memory.watcher import Watcher
from chatmem.memory.worker import Worker
from chatmem.records.chat import Batch, Chat
from chatmem.records.results import SourceInfo, Sources
from chatmem.sources.reader import Reader, Skipped
from chatmem.sources.registry import readers
from chatmem.sources.watching import files_below, is_within
from chatmem.store import cursors
from chatmem.store.cursors import FileCursor
from chatmem.store.database import Database

# After this many files, a live chat gets its turn ahead of a long catch-up.
_FILES_IN_A_ROUND = 100


@dataclass
class _Due:
    """A file to read, and the stamps of the files whose change made it so."""

    modified: float = 0.0
    stamps: dict[str, str] = field(default_factory=dict)


class Capture:
    def __init__(
        self, database: Database, machine: UUID, store: Callable[[list[Chat]], object]
    ) -> None:
        self._database = database
        self._machine = machine
        self._store = store
        self._sources: dict[str, list[str]] = {}
        self._watcher: Watcher | None = None
        self._configuring = threading.Lock()
        # Guards the three below, which other threads set.
        self._changed = threading.Condition()
        self._to_look_at: set[str] = set()
        self._start_over = False
        self._caught_up = True
        self._stamps: dict[str, str] | None = None
        # The most recently modified come last.
        self._due: dict[tuple[str, Path], _Due] = {}
        self.worker = Worker("capture", self._step)

    def follow(self, sources: Mapping[str, list[str]]) -> None:
        """Watch these roots, by source, in place of any before; and catch up with them."""
        with self._configuring:
            self._stop_watching()
            self._sources = {
                name: list(map(os.path.realpath, roots)) for name, roots in sources.items() if roots
            }
            if roots := sorted({root for roots in self._sources.values() for root in roots}):
                self.rescan()
                self._watcher = Watcher(roots, self._look_at)

    def rescan(self, *, start_over: bool = False) -> None:
        """With `start_over`, every file is read from its start."""
        with self._changed:
            self._start_over |= start_over
            self._caught_up = False
            self._look_at([root for roots in self._sources.values() for root in roots])

    def wait_until_caught_up(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._caught_up, timeout)

    @property
    def is_watching(self) -> bool:
        return self._watcher is not None

    @property
    def files_waiting(self) -> int:
        return len(self._due)

    def report(self) -> Sources:
        totals = self._database.read(partial(cursors.source_totals, machine=self._machine))
        watchable = [name for name, reader in readers().items() if reader.can_be_watched]
        for name in self._sources.keys() - readers().keys():
            totals.setdefault(name, {"name": name})["problems"] = [
                "all: its reader is not installed"
            ]
        return Sources(
            sources=[
                SourceInfo(
                    **totals.get(name, {"name": name}),
                    can_be_watched=name in watchable,
                    enabled=name in self._sources,
                    roots=self._sources.get(name, []),
                )
                for name in sorted({*watchable, *totals, *self._sources})
            ]
        )

    def close(self) -> None:
        self._stop_watching()
        self.worker.stop(timeout=10)

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self._watcher = None

    def _look_at(self, paths: list[str]) -> None:
        with self._changed:
            self._to_look_at.update(paths)
        self.worker.wake()

    def _step(self) -> bool:
        if self._start_over:
            self._database.write(partial(cursors.clear, machine=self._machine))
            self._start_over, self._stamps = False, None
        if self._to_look_at and self._stamps is None:
            self._stamps = self._database.read(partial(cursors.stamps, machine=self._machine))
        if self._stamps is not None:
            with self._changed:
                paths, self._to_look_at = self._to_look_at, set()
            self._find_due(paths, self._stamps)
            self._read_round(self._stamps)
        with self._changed:
            if not (more := bool(self._due or self._to_look_at or self._start_over)):
                self._caught_up = True
                self._changed.notify_all()
        return more

    def _find_due(self, paths: set[str], stamps: dict[str, str]) -> None:
        for name, roots in self._sources.items():
            if reader := readers().get(name):
                for start in (path for path in paths if is_within(reader, roots, path)):
                    self._find_due_below(reader, start, stamps)
        if paths:
            self._due = dict(sorted(self._due.items(), key=lambda item: item[1].modified))

    def _find_due_below(self, reader: Reader, start: str, stamps: dict[str, str]) -> None:
        for path, status in files_below(reader, start):
            key, stamp = path_hash(reader.name, path), stamp_of(status)
            if stamps.get(key) != stamp and (target := reader.file_to_read(Path(path))):
                due = self._due.setdefault((reader.name, target), _Due())
                due.modified, due.stamps[key] = max(due.modified, status.st_mtime), stamp

    def _read_round(self, stamps: dict[str, str]) -> None:
        newest = list(islice(reversed(self._due), _FILES_IN_A_ROUND))
        batch, done = Batch(), []
        moved: dict[str, FileCursor] = {}
        stored_some = False
        for name, path in newest:
            if stored_some or self.worker.stopping.is_set():
                break
            if name in self._sources:
                stored_some = self._read_file(readers()[name], path, batch, moved, stamps)
            done.append((name, path))
        if batch.chats:
            self._store(batch.take())
        # Only after their messages: a crash between the two reads some again, and loses none.
        if moved:
            self._database.write(
                partial(cursors.save, machine=self._machine, cursors=[*moved.values()])
            )
        stamps.update((key, cursor.stamp) for key, cursor in moved.items())
        for file in done:
            del self._due[file]

    def _read_file(
        self,
        reader: Reader,
        path: Path,
        batch: Batch,
        moved: dict[str, FileCursor],
        stamps: dict[str, str],
    ) -> bool:
        """Returns whether the batch filled up, and was stored."""
        key, stored_some = path_hash(reader.name, str(path)), False
        load = partial(cursors.load, machine=self._machine, path_hash=key)
        cursor = (self._database.read(load) if key in stamps else None) or FileCursor(
            key, reader.name
        )
        moved[key] = cursor
        try:
            for chat in read_news(reader, path, cursor):
                PRIORITY.give_way()
                if batch.add(chat):
                    self._store(batch.take())
                    stored_some = True
        except FileNotFoundError:
            pass  # The client deleted it. What was captured stays.
        except OSError as error:
            # Its stamp stays as it was, so the next rescan tries again.
            cursor.skipped = 0
            note_problem(
                cursor, path, Skipped("file", f"cannot be read: {error.strerror or error}")
            )
            return stored_some
        for changed, stamp in self._due[reader.name, path].stamps.items():
            moved.setdefault(changed, FileCursor(changed, reader.name)).stamp = stamp
        return stored_some
