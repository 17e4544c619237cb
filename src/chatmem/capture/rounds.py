"""Reading and storing the backlog, a round of files at a time."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from uuid import UUID

from chatmem.capture.backlog import Backlog, File, Round
from chatmem.capture.file_reading import FileCursor, note_problem, path_hash, read_news
from chatmem.capture.reading_ahead import ReadingAhead
from chatmem.capture.refused_projects import RefusedProjects
from chatmem.clients.registry import readers
from chatmem.history.exclusions import Unidentified
from chatmem.host.priority import PRIORITY
from chatmem.host.refusals import access_cure
from chatmem.records.chat import Batch, Chat
from chatmem.records.limits import MEGABYTE
from chatmem.sources.reader import Reader
from chatmem.sources.reading import Skipped
from chatmem.store.database import Database
from chatmem.store.sql import QUERIES, mappings

# Saved in place of a file's stamp while a chat in it waits for access to a project's folder.
HELD = "held"
# After a round, capture looks again, so a live chat overtakes a long catch-up.
_FIRST_ROUND_BYTES, _ROUND_BYTES = MEGABYTE, 4 * MEGABYTE
_ROUNDS_AHEAD = 1
_WORTH_A_PROCESS_BYTES = 2 * MEGABYTE

_Read = Callable[[Reader, Path, FileCursor, str | None], Iterator[Chat]]
# The enabled sources, each with whose chats to read, if it holds several people's.
Enabled = Mapping[str, str | None]


@dataclass
class _Begun:
    files: Round
    # Of those files whose source is enabled.
    cursors: dict[File, FileCursor]
    read: _Read


class Rounds:
    def __init__(
        self,
        database: Database,
        machine: UUID,
        store: Callable[[list[Chat]], object],
        projects: RefusedProjects,
        stopping: Event,
    ) -> None:
        self.backlog = Backlog()
        self._database = database
        self._machine = machine
        self._store = store
        self._projects = projects
        self._stopping = stopping
        self._enabled: Enabled = {}
        self._ahead = ReadingAhead()
        self._begun: deque[_Begun] = deque()
        # The files that each conversation of this round came from.
        self._read_from: dict[UUID, set[File]] = {}

    def read_next(self, enabled: Enabled, stamps: dict[str, str]) -> None:
        """Adds the stamps of what it has stored to `stamps`."""
        if enabled != self._enabled:
            self.abandon()
            self._enabled = enabled
        try:
            self._begin(stamps)
            self._finish(self._begun.popleft(), stamps)
        except BaseException:
            self.abandon()
            raise
        if not self._begun:
            self._ahead.stop()

    def abandon(self) -> None:
        """Drop what was read and not yet stored. Those files wait again."""
        self._ahead.stop()
        self._begun.clear()
        self.backlog.put_back()

    def close(self) -> None:
        self._ahead.stop()

    def _begin(self, stamps: dict[str, str]) -> None:
        if not self._begun:
            # The daemon reads the first round itself, while the other process starts.
            files = self.backlog.take_round(_FIRST_ROUND_BYTES)
            self._begun.append(_Begun(files, self._cursors(files, stamps), read_news))
            if not self.backlog.has_more_than(_WORTH_A_PROCESS_BYTES):
                return
        while len(self._begun) <= _ROUNDS_AHEAD and (
            files := self.backlog.take_round(_ROUND_BYTES)
        ):
            cursors = self._cursors(files, stamps)
            for (name, path), cursor in cursors.items():
                self._ahead.ask(readers()[name], path, cursor, self._enabled[name])
            self._begun.append(_Begun(files, cursors, self._ahead.read_news))

    def _cursors(self, files: Round, stamps: dict[str, str]) -> dict[File, FileCursor]:
        keys = {
            file: path_hash(file[0], str(file[1])) for file in files if file[0] in self._enabled
        }
        saved = {}
        if known := [key for key in keys.values() if key in stamps]:
            place = {"machine": self._machine, "path_hashes": known}
            found = self._database.read(mappings, "file_cursors", **place)
            saved = {row["path_hash"]: FileCursor(**row) for row in found}
        cursors = {file: saved.get(key) or FileCursor(key, file[0]) for file, key in keys.items()}
        for file, cursor in cursors.items():
            if cursor.stamp == HELD and file not in self._projects.held:
                cursor.stamp, cursor.progress = "", {}
        return cursors

    def _finish(self, begun: _Begun, stamps: dict[str, str]) -> None:
        batch = Batch()
        moved: dict[str, FileCursor] = {}
        self._read_from.clear()
        for file in begun.cursors:
            if self._stopping.is_set():
                break
            for chat in self._chats_in(begun, file, moved):
                PRIORITY.give_way()
                self._read_from.setdefault(chat.conversation.id, set()).add(file)
                if batch.add(chat):
                    self._store_batch(batch)
        if batch.chats:
            self._store_batch(batch)
        read = {key: cursor.stamp for key, cursor in moved.items()}
        for (name, path), due in begun.files.items():
            if held := self._projects.held.get((name, path)):
                held.stamps.update(due.stamps)
                # So that the next daemon reads it again too.
                for key in moved.keys() & {path_hash(name, str(path)), *held.stamps}:
                    moved[key].stamp = HELD
        # Only after their messages: a crash between the two reads some again, and loses none.
        if moved:
            self._save_cursors(list(moved.values()))
        stamps.update(read)
        self.backlog.finish(begun.files)

    def _chats_in(self, begun: _Begun, file: File, moved: dict[str, FileCursor]) -> Iterator[Chat]:
        """Adds the cursors that have moved to `moved`."""
        (name, path), cursor = file, begun.cursors[file]
        moved[cursor.path_hash] = cursor
        try:
            yield from begun.read(readers()[name], path, cursor, self._enabled[name])
        except FileNotFoundError:
            pass  # The client deleted it. What was captured stays.
        except OSError as error:
            # Its stamp stays as it was, so the next rescan tries again.
            cursor.skipped = 0
            cure = f". {access_cure()}" if isinstance(error, PermissionError) else ""
            reason = f"cannot be read: {error.strerror or error}{cure}"
            note_problem(cursor, path, Skipped("file", reason))
            return
        for changed, stamp in begun.files[file].stamps.items():
            moved.setdefault(changed, FileCursor(changed, name)).stamp = stamp

    def _store_batch(self, batch: Batch) -> None:
        chats = batch.take()
        while chats:
            try:
                self._store(chats)
                return
            except Unidentified as error:
                for conversation, refusals in error.refusals.items():
                    for file in self._read_from[conversation]:
                        self._projects.hold(file, refusals)
                chats = [chat for chat in chats if chat.conversation.id not in error.refusals]

    def _save_cursors(self, cursors: list[FileCursor]) -> None:
        records = []
        for each in cursors:
            as_json = {"progress": json.dumps(each.progress), "unknown": json.dumps(each.unknown)}
            records.append(vars(each) | as_json | {"machine": self._machine})
        query = QUERIES["save_file_cursor"]
        self._database.write(lambda db: db.cursor().executemany(query, records))
