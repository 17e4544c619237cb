"""Finding the files below a source's roots, and telling when one has changed."""

import os
import stat
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from chatmem.sources.reader import Reader


def files_below(reader: Reader, path: str) -> Iterator[tuple[str, os.stat_result]]:
    """Every regular file at or below `path`, in the folders that the reader enters."""
    try:
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            yield path, status
            return
        with os.scandir(path) as listing:
            entries = list(listing)
    except OSError:
        return  # Gone or closed to us: what was captured from it stays.
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        if reader.enters(Path(entry.path)) if is_folder else not os.path.isdir(entry):
            yield from files_below(reader, entry.path)


def is_within(reader: Reader, roots: list[str], path: str) -> bool:
    """Whether a walk from one of the roots would come to this path."""
    for root in roots:
        if path == root:
            return True
        if path.startswith(root + os.sep):
            folders = [Path(path)] if os.path.isdir(path) else []
            folders += takewhile(Path(root).__ne__, Path(path).parents)
            if all(map(reader.enters, folders)):
                return True
    return False


def history_found(reader: Reader, roots: list[Path]) -> tuple[int, int]:
    """How many files would be read, and their bytes."""
    targets, size = set(), 0
    for root in roots:
        for path, status in files_below(reader, str(root)):
            if target := reader.file_to_read(Path(path)):
                targets.add(target)
                size += status.st_size
    return len(targets), size
