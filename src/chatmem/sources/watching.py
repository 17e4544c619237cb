"""Finding the files below a source's roots, and telling when one has changed."""

import os
import stat
from collections.abc import Iterator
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


def history_found(reader: Reader, roots: list[Path]) -> tuple[int, int]:
    """How many files would be read, and their bytes."""
    targets, size = set(), 0
    for root in roots:
        for path, status in files_below(reader, str(root)):
            if target := reader.file_to_read(Path(path)):
                targets.add(target)
                size += status.st_size
    return len(targets), size
