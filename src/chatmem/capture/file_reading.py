"""Reading what is new in one watched file, and moving its cursor."""

import hashlib
import logging
import os
import time
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from chatmem import __version__
from chatmem.host.files import write_file
from chatmem.host.paths import Paths
from chatmem.records.chat import Chat
from chatmem.records.text import storable
from chatmem.sources import formats
from chatmem.sources.accounts import Undecided, Whose
from chatmem.sources.reader import Reader
from chatmem.sources.reading import Bookmark, Skipped
from chatmem.sources.repeats import Repeats
from chatmem.sources.source_file import SourceFile

_CHECKED_BYTES = 4096
_PROBLEMS_NAMED = 10
# For this many seconds after its last change, a file that ends early is no fault.
_STILL_BEING_WRITTEN = 60

_log = logging.getLogger(__name__)


@dataclass
class FileCursor:
    """How far this machine has read one file, and what could not be read in it."""

    path_hash: str
    source: str
    stamp: str = ""
    progress: dict[str, Any] = field(default_factory=dict)
    skipped: int = 0
    # The latest few problems, one to a line.
    last_problem: str | None = None
    captured_at: datetime | None = None
    unknown: dict[str, int] = field(default_factory=dict)


def path_hash(source: str, path: str) -> str:
    return hashlib.sha256(os.fsencode(f"{source}\0{path}")).hexdigest()[:32]


def stamp_of(status: os.stat_result, user: str | None = None) -> str:
    # With the version: a newer chatmem reads each file again, in case a reader was mended.
    stamp = f"{__version__} {status.st_ino} {status.st_size} {status.st_mtime_ns}"
    # A new choice of whose chats to read makes the file due, though it has not changed.
    return f"{stamp} {user}" if user else stamp


def is_of_this_version(stamp: str) -> bool:
    return stamp.startswith(f"{__version__} ")


def read_news(
    reader: Reader, path: Path, cursor: FileCursor, user: str | None = None
) -> Iterator[Chat]:
    """Updates `cursor`. Raises OSError where trying again later may help."""
    try:
        yield from read_or_raise(reader, path, cursor, user)
    except OSError:
        raise
    except Undecided as undecided:
        note_problem(cursor, path, Skipped("file", str(undecided)))
    except Exception as error:
        # One file must not stop capture. It is read again when it next changes.
        _log.exception("the %s reader failed", reader.name)
        note_problem(cursor, path, Skipped("file", f"the reader failed ({type(error).__name__})"))


def read_or_raise(
    reader: Reader, path: Path, cursor: FileCursor, user: str | None
) -> Iterator[Chat]:
    status = path.stat()
    saved = cursor.progress if cursor.progress.get("version") == __version__ else {}
    bookmark = _resume(path, status, saved)
    goes_on = bookmark.offset > 0
    progress = {"version": __version__, "inode": status.st_ino, "size": status.st_size}
    progress["check"] = _check(path, status.st_size)
    if not goes_on:
        cursor.skipped = 0
        cursor.last_problem = None
    elif saved.get("is_cut_short"):
        _take_back_last_problem(cursor)
    file = SourceFile.on_disk(path)
    file.whose = Whose(user, f"chatmem sources enable {reader.name}")
    repeats = Repeats(saved.get("digests", []))
    for found in _read(reader, file, bookmark):
        if isinstance(found, Chat):
            cursor.captured_at = datetime.now(UTC)
            repeats.remove_from(found)
            yield found
        elif not found.unfinished or time.time() - status.st_mtime > _STILL_BEING_WRITTEN:
            note_problem(cursor, path, found)
            progress["is_cut_short"] = found.unfinished
    earlier = Counter(cursor.unknown if saved else {})
    counts = file.unknown.counts
    # A read from the start meets some or all of the same records again.
    cursor.unknown = earlier + counts if goes_on else earlier | counts
    if not bookmark.offset:
        progress["digests"] = repeats.digests
    cursor.progress = progress | {"bookmark": vars(bookmark)}


def note_problem(cursor: FileCursor, path: Path, problem: Skipped) -> None:
    cursor.skipped += 1
    line = storable(f"{path}, {problem.where}: {problem.reason}").replace("\n", " ")
    earlier = cursor.last_problem.split("\n") if cursor.last_problem else []
    cursor.last_problem = "\n".join(list(dict.fromkeys([*earlier, line]))[-_PROBLEMS_NAMED:])


def troubled_file(cursor: FileCursor) -> str | None:
    """A cursor holds only its path's hash, but each of its problems starts with the path."""
    pieces = (cursor.last_problem or "").split(", ")
    starts = accumulate(pieces, lambda start, piece: f"{start}, {piece}")
    return next((s for s in starts if path_hash(cursor.source, s) == cursor.path_hash), None)


def _take_back_last_problem(cursor: FileCursor) -> None:
    cursor.skipped -= 1
    cursor.last_problem = (cursor.last_problem or "").rpartition("\n")[0] or None


def _read(reader: Reader, file: SourceFile, bookmark: Bookmark) -> Iterator[Chat | Skipped]:
    if bookmark.offset or reader.recognises(file):
        yield from formats.read_file(reader, file, bookmark)
    elif cut := [each for each in file.opening if isinstance(each, Skipped) and each.unfinished]:
        yield cut[0]
    elif file.head.strip(b" \r\n\t[]{}"):
        reason = "not in the format that chatmem knows; the client may have changed it"
        yield Skipped("file", reason)


def _resume(path: Path, status: os.stat_result, saved: dict[str, Any]) -> Bookmark:
    """The saved bookmark, unless what was read before it may have changed."""
    if saved.get("inode") != status.st_ino:
        return Bookmark()
    bookmark = Bookmark(**deepcopy(saved["bookmark"]))
    appended = status.st_size > saved["size"] and _check(path, saved["size"]) == saved["check"]
    return bookmark if appended or not bookmark.offset else Bookmark()


def _check(path: Path, size: int) -> str:
    """A hash of both ends of the file's first `size` bytes."""
    with path.open("rb") as file:
        length = min(size, _CHECKED_BYTES)
        head = file.read(length)
        file.seek(size - length)
        return hashlib.sha256(head + file.read(length)).hexdigest()[:32]


def machine_id(paths: Paths) -> UUID:
    """Whose cursors these are. It is kept outside the database, which machines may share."""
    file = Path(paths.data, "machine_id")
    try:
        return UUID(file.read_text().strip())
    except (FileNotFoundError, ValueError):
        # A new id only means that the sources are read once more.
        fresh = uuid4()
        write_file(file, f"{fresh}\n".encode())
        return fresh
