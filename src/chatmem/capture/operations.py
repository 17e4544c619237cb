"""Live capture: following the enabled sources, and storing what is new in them."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from chatmem.capture.file_reading import (
    FileCursor,
    is_of_this_version,
    machine_id,
    path_hash,
    stamp_of,
    troubled_file,
)
from chatmem.capture.records import SourceInfo, Sources
from chatmem.capture.refused_projects import RefusedProjects
from chatmem.capture.rounds import HELD, Rounds
from chatmem.capture.watcher import Watcher
from chatmem.clients.registry import readers, watchable_sources
from chatmem.host.failures import explain_failure
from chatmem.host.paths import Paths
from chatmem.host.refusals import access_cure
from chatmem.host.worker import Worker
from chatmem.records.chat import Chat
from chatmem.sources.watching import FileTree
from chatmem.store.database import Database
from chatmem.store.sql import mappings, rows

# Some file systems leave a folder's time alone when a file is added to it.
_RESCAN_SECONDS = 300
# The system sends no event when access to a folder is granted, so refused ones are polled.
_RETRY_SECONDS = 15
# Enough for a daemon that has just started to read what was said while it was down.
_BRIEF_WAIT_SECONDS = 2
_FILES_WORTH_A_WAIT = 100
_REFUSALS_SHOWN = 5
_PROBLEMS_SHOWN = 20


def _is_gone(path: str) -> bool:
    """A path to which access is refused may well be there."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


class Capture:
    def __init__(
        self, database: Database, paths: Paths, store: Callable[[list[Chat]], object]
    ) -> None:
        self._database = database
        self._paths = paths
        self._machine = machine_id(paths)
        self._sources: dict[str, list[str]] = {}
        self._users: Mapping[str, str] = {}
        self._trees: dict[str, FileTree] = {}
        self._watcher: Watcher | None = None
        self._configuring = threading.Lock()
        # Guards the four below, which other threads set.
        self._changed = threading.Condition()
        self._to_look_at: set[str] = set()
        self._rescan_at = 0.0
        self._start_over = False
        self._caught_up = True
        self._retry_at = 0.0
        self._projects = RefusedProjects(database)
        self._stamps: dict[str, str] | None = None
        self.worker = Worker("capture", self._step)
        self._rounds = Rounds(database, self._machine, store, self._projects, self.worker.stopping)
        self._backlog = self._rounds.backlog

    def follow(
        self, sources: Mapping[str, list[str]], users: Mapping[str, str] | None = None
    ) -> None:
        """Watch these roots, by source, in place of any before; and catch up with them.

        `users` says whose chats to read, for a source that holds several people's.
        """
        with self._configuring:
            self._stop_watching()
            self._users = users or {}
            self._sources = {
                name: list(map(os.path.realpath, roots)) for name, roots in sources.items() if roots
            }
            self._trees = {
                name: FileTree(partial(readers().get, name), roots)
                for name, roots in self._sources.items()
                if name in readers().names
            }
            if self._sources:
                self.rescan()
                self._watcher = Watcher(list(self._trees.values()), self._look_at)

    def rescan(self, *, start_over: bool = False) -> None:
        """With `start_over`, every file is read from its start."""
        with self._changed:
            self._start_over |= start_over
            self._caught_up = False
            self._rescan_at = 0.0
        self.worker.wake()

    def wait_until_caught_up(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._caught_up, timeout)

    def wait_briefly(self) -> bool:
        """So that a read sees what was just said. Returns whether capture has caught up."""
        # A long backlog would cost every call the whole wait, to no purpose.
        is_long_backlog = self.files_waiting > _FILES_WORTH_A_WAIT
        return self.wait_until_caught_up(0 if is_long_backlog else _BRIEF_WAIT_SECONDS)

    def read_now(self, path: str, timeout: float) -> bool:
        """Without waiting to be told of a change. A file of no enabled source is not read."""
        path = os.path.realpath(path)
        is_known = any(tree.covers(path) for tree in self._trees.values())
        # A folder that is new can only be found from above.
        paths = [path] if is_known else list(map(str, Path(path).parents))
        with self._changed:
            self._to_look_at.update(paths)
            self._caught_up = False
        self.worker.wake()
        return self.wait_until_caught_up(timeout)

    def progress(self, wait: float) -> dict[str, object]:
        caught_up = self.wait_until_caught_up(wait)
        problem = self._problem()
        if not (caught_up or problem):
            self.worker.raise_if_held_up()
        return {"caught_up": caught_up, "files_waiting": self.files_waiting, "problem": problem}

    @property
    def is_watching(self) -> bool:
        return self._watcher is not None

    @property
    def files_waiting(self) -> int:
        return len(self._backlog)

    def report(self) -> Sources:
        found = self._database.read(mappings, "source_totals", machine=self._machine)
        totals = {row["name"]: row for row in found}
        for name, problems in self._file_problems().items():
            totals.setdefault(name, {"name": name})["problems"] = problems[:_PROBLEMS_SHOWN]
        watchable = watchable_sources()
        for name in [name for name in self._sources if name not in readers()]:
            source = totals.setdefault(name, {"name": name})
            source["problems"] = ["all: its reader is not installed"]
        for name, refused in self._refusals().items():
            source = totals.setdefault(name, {"name": name})
            source["problems"] = [*refused[:_REFUSALS_SHOWN], *source.get("problems", [])]
        return Sources(
            problem=self._problem(),
            sources=[
                SourceInfo(
                    **totals.get(name, {"name": name}),
                    can_be_watched=name in watchable,
                    enabled=name in self._sources,
                    roots=self._sources.get(name, []),
                    missing_roots=list(filter(_is_gone, self._sources.get(name, []))),
                )
                for name in sorted({*watchable, *totals, *self._sources})
            ],
        )

    def close(self) -> None:
        self._stop_watching()
        self.worker.stop(timeout=10)
        self._rounds.close()

    def _problem(self) -> str | None:
        failure = self.worker.failure
        return explain_failure(failure, self._paths) if failure else None

    def _file_problems(self) -> dict[str, list[str]]:
        """For each source, the latest problems of the files that are still there."""
        found: dict[str, list[str]] = {}
        for row in self._database.read(mappings, "file_problems", machine=self._machine):
            problems = found.setdefault(row["source"], [])
            if len(problems) < _PROBLEMS_SHOWN:
                path = troubled_file(FileCursor(**row))
                if not (path and _is_gone(path)):
                    problems += row["last_problem"].split("\n")
        return found

    def _refusals(self) -> dict[str, list[str]]:
        """For each source, the folders that may not be read, each with its cure."""
        found = self._projects.problems()
        for name, tree in self._trees.items():
            if refusals := tree.refusals():
                cure = f"which cannot be read. {access_cure()}"
                own = [f"the chats in {refusal}, {cure}" for refusal in refusals]
                found[name] = own + found.get(name, [])
        return found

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
            self._rounds.abandon()
            self._database.write(rows, "clear_file_cursors", machine=self._machine)
            self._start_over = False
            self._stamps = None
            self._projects.held.clear()
        if self._stamps is None:
            saved = self._database.read(rows, "file_stamps", machine=self._machine)
            self._stamps = dict(saved)
        now = time.monotonic()
        with self._changed:
            paths, self._to_look_at = self._to_look_at, set()
            everything = now >= self._rescan_at
            if everything:
                self._rescan_at = now + _RESCAN_SECONDS
        self._find_due(paths, self._stamps, everything)
        if everything or (self._has_refusals() and now >= self._retry_at):
            self._retry_at = now + _RETRY_SECONDS
            self._retry_refused(self._stamps)
        enabled = {name: self._users.get(name) for name in self._sources}
        self._rounds.read_next(enabled, self._stamps)
        with self._changed:
            wait = self._rescan_at - time.monotonic()
            self.worker.alarm = min(wait, _RETRY_SECONDS) if self._has_refusals() else wait
            more = bool(self._backlog or self._to_look_at or self._start_over or wait <= 0)
            if not more:
                self._caught_up = True
                self._changed.notify_all()
        return more

    def _has_refusals(self) -> bool:
        trees = self._trees.values()
        return self._projects.are_waiting or any(tree.refusals() for tree in trees)

    def _retry_refused(self, stamps: dict[str, str]) -> None:
        for file, held_stamps in self._projects.retry().items():
            # A read that has begun would go on from the cursor, past what was held back.
            self._rounds.abandon()
            self._backlog.add(file).stamps.update(held_stamps)
            stamps.update(dict.fromkeys(held_stamps, HELD))
        refused = {each.path for tree in self._trees.values() for each in tree.refusals()}
        self._find_due(refused, stamps, everything=False)

    def _find_due(self, paths: set[str], stamps: dict[str, str], everything: bool) -> None:
        for name, tree in self._trees.items():
            for path, status in tree.all_files() if everything else tree.files_at(paths):
                key, stamp = path_hash(name, path), stamp_of(status, self._users.get(name))
                if stamps.get(key) != stamp:
                    if not (target := tree.file_to_read(path)):
                        continue
                    if not self._backlog.is_taken((name, target), key, stamp):
                        due = self._backlog.add((name, target))
                        due.modified = max(due.modified, status.st_mtime)
                        due.stamps[key] = stamp
                        if not is_of_this_version(stamps.get(key, "")):
                            due.unread = max(due.unread, status.st_size)
                tree.keep(path, status)
        if paths or everything:
            self._backlog.put_in_order()
