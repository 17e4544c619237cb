"""From what the user names (files, folders, zips, standard input) to the files inside."""

import io
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from chatmem.host.files import scratch_file
from chatmem.records import limits
from chatmem.sources.reader import Skipped
from chatmem.sources.source_file import SourceFile

_NEVER_CHATS = {".git", "node_modules", "__MACOSX", "__pycache__", ".venv"}


@dataclass(frozen=True)
class Unreadable:
    name: str
    problem: Skipped

    @classmethod
    def because(cls, name: object, error: Exception) -> "Unreadable":
        reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        return cls(str(name), Skipped("file", f"cannot be read: {reason or 'it is cut short'}"))


def files_under(path: Path) -> Iterator[SourceFile | Unreadable]:
    """The file itself, or every regular file below a folder, in a stable order."""
    problems: list[OSError] = []
    folders = os.walk(path, onerror=problems.append) if path.is_dir() else [("", [], [str(path)])]
    for folder, subfolders, names in folders:
        subfolders[:] = sorted(set(subfolders) - _NEVER_CHATS)
        for file in (Path(folder, name) for name in sorted(names)):
            try:
                if file.is_file() or not folder:
                    yield SourceFile.on_disk(file)
            except OSError as error:
                yield Unreadable.because(file, error)
    for problem in problems:
        yield Unreadable.because(problem.filename, problem)


@contextmanager
def spooled(stream: IO[bytes], name: str) -> Iterator[SourceFile]:
    """A pipe, copied to a private temporary file: detection and checking read it again."""
    with scratch_file("chatmem-") as (copy, path):
        shutil.copyfileobj(stream, copy)
        copy.flush()
        yield replace(
            SourceFile.on_disk(path),
            name=name,
            path=PurePosixPath("stdin"),
            disk_path=None,
        )


def is_zip(file: SourceFile) -> bool:
    return file.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def zip_members(file: SourceFile, resources: ExitStack) -> Iterator[SourceFile | Unreadable]:
    """Members are streamed, never unpacked. They stay readable until `resources` closes."""
    try:
        archive = zipfile.ZipFile(resources.enter_context(file.open_raw()))
    except zipfile.BadZipFile:
        yield Unreadable(
            file.name, Skipped("file", "this zip is damaged or cut short; get it again")
        )
        return
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    # Members may overlap, so each one can look modest while the whole does not.
    oversized = sum(member.file_size for member in members) > limits.ZIP_EXPANSION * file.size
    for member in members:
        path, name = PurePosixPath(member.filename), f"{file.name}:{member.filename}"
        if member.is_dir() or _NEVER_CHATS & set(path.parts):
            continue
        allowed = max(limits.ZIP_EXPANSION * member.compress_size, limits.MEGABYTE)
        if oversized or member.file_size > allowed:
            reason = f"it expands more than {limits.ZIP_EXPANSION:,}-fold, which is over the limit"
            yield Unreadable(name, Skipped("file", f"{reason}. If you trust it, unzip it first."))
        elif member.flag_bits & 1:
            yield Unreadable(name, Skipped("file", "it has a password; unzip it first"))
        else:
            opener = partial(_open_member, archive, member)
            yield SourceFile(name, path, member.file_size, _modified(member, file), opener)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # ZipFile's own readline is written in Python, and slow.
    return io.BufferedReader(archive.open(member), 64 * 1024)  # type: ignore[type-var]


def _modified(member: zipfile.ZipInfo, container: SourceFile) -> datetime:
    try:
        return datetime(*member.date_time, tzinfo=UTC)
    except ValueError:
        return container.modified
