"""Reading everything in one input, and accounting for whatever could not be read."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass

from chatmem.records.chat import Chat
from chatmem.sources import formats
from chatmem.sources.inputs import Unreadable, is_zip, zip_members
from chatmem.sources.plain import Plain
from chatmem.sources.reader import Bookmark, Skipped
from chatmem.sources.source_file import SourceFile
from chatmem.sources.strict import Refusal


@dataclass(frozen=True)
class Problem:
    path: str
    where: str
    reason: str
    # Nothing of the file could be read, as opposed to one record of it.
    fatal: bool


class Scan:
    def __init__(self, plain: Plain, on_progress: Callable[[float], None] = lambda _: None) -> None:
        """`on_progress` gets each further amount read, in bytes of the files on disk."""
        self._plain = plain
        self._on_progress = on_progress
        self.formats: set[str] = set()

    def read(self, name: str, files: list[SourceFile | Unreadable]) -> Iterator[Chat | Problem]:
        """`files` are those of one input, which the user called `name`."""
        settled = False
        for file in files:
            # A copy, so that what detection keeps of a file goes when the file is done.
            for found in self._open(copy(file), 1.0, named=file.name == name, in_zip=False):
                settled = settled or isinstance(found, Chat) or found.fatal
                yield found
        if not settled:
            yield Problem(name, "file", "no chats that chatmem can read were found here", True)

    def _open(
        self, file: SourceFile | Unreadable, scale: float, *, named: bool, in_zip: bool
    ) -> Iterator[Chat | Problem]:
        if isinstance(file, Unreadable):
            yield Problem(file.name, file.problem.where, file.problem.reason, True)
            return
        try:
            if is_zip(file) and not in_zip:
                with ExitStack() as resources:
                    members = list(zip_members(file, resources))
                    size = sum(each.size for each in members if isinstance(each, SourceFile))
                    for member in members:
                        yield from self._open(
                            copy(member), file.size / (size or 1), named=False, in_zip=True
                        )
            else:
                yield from self._read(file, scale, named)
        except Refusal as refusal:
            yield Problem(file.name, refusal.skipped.where, refusal.skipped.reason, True)
        except formats.READ_ERRORS as error:
            yield from self._open(
                Unreadable.because(file.name, error), 0, named=False, in_zip=False
            )

    def _read(self, file: SourceFile, scale: float, named: bool) -> Iterator[Chat | Problem]:
        shown = 0
        if reader := formats.reader_for(file, self._plain):
            self.formats.add(reader.name)
            for found in formats.read_file(reader, file, Bookmark()):
                self._on_progress((file.consumed - shown) * scale)
                shown = file.consumed
                yield (
                    Problem(file.name, found.where, found.reason, False)
                    if isinstance(found, Skipped)
                    else found
                )
        elif named or _is_damaged_json(file):
            reason = formats.explain_unrecognised(file, self._plain)
            yield Problem(file.name, reason.where, reason.reason, named)
        self._on_progress((file.size - shown) * scale)


def _is_damaged_json(file: SourceFile) -> bool:
    """Among other files, one that may have been a chat is worth a word; an image is not."""
    damaged = any(isinstance(record, Skipped) for record in file.opening)
    return damaged and file.path.suffix.lower() in (".json", ".jsonl")
