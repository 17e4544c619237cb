"""Spoiling a repository's files for a while, to see that they are refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def hidden(*files: Path) -> Iterator[None]:
    moved = [file.rename(f"{file}.hidden") for file in files]
    yield
    for file, original in zip(moved, files, strict=True):
        file.rename(original)


@contextmanager
def altered(file: Path, at: bytes = b"") -> Iterator[None]:
    """One bit differs: just after the text `at`, or else in the middle."""
    whole = file.read_bytes()
    place = whole.index(at) + len(at) if at else len(whole) // 2
    with hidden(file):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        yield
