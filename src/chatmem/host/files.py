"""Writing files so that a crash leaves the old one or the new one, never a part."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file is its owner's alone; an existing one keeps its mode and any link to it."""
    target = path.resolve()
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name[:100]}.")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        if target.exists():
            os.chmod(draft, target.stat().st_mode & 0o777)
        _replace(draft, target)
        sync_directory(target.parent)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def scratch_file(prefix: str, folder: str | None = None) -> Iterator[tuple[BinaryIO, Path]]:
    """A private file that can be read by its path while it is open, on Windows too."""
    descriptor, name = tempfile.mkstemp(prefix=prefix, dir=folder)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream, Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def _replace(draft: str, target: Path) -> None:
    # Windows refuses while anything, such as a virus scanner, has either file open.
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(0.05)
    return os.replace(draft, target)


def sync_directory(directory: Path) -> None:
    if sys.platform == "win32":
        return  # A directory cannot be opened there.
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
