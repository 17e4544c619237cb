"""The files that are due, and which of them to read next."""

from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

# A source's name, and one of its files.
File = tuple[str, Path]

_FILES_IN_A_ROUND = 100


@dataclass
class Due:
    """A file to read, and the stamps of the files whose change made it so."""

    modified: float = 0.0
    stamps: dict[str, str] = field(default_factory=dict)
    # Its size, if all of it has to be read. One that has only grown counts as nothing.
    unread: int = 0


Round = dict[File, Due]


class Backlog:
    def __init__(self) -> None:
        # The most recently modified come last.
        self._waiting: Round = {}
        # Those that were taken, and are not finished.
        self._taken: Round = {}

    def __len__(self) -> int:
        return len(self._waiting) + len(self._taken)

    def has_more_than(self, size: int) -> bool:
        return any(total > size for total in accumulate(d.unread for d in self._waiting.values()))

    def add(self, file: File) -> Due:
        """A file that changes after it was taken waits anew, since the read may miss the change."""
        return self._waiting.setdefault(file, Due())

    def is_taken(self, file: File, key: str, stamp: str) -> bool:
        return file in self._taken and self._taken[file].stamps.get(key) == stamp

    def put_in_order(self) -> None:
        self._waiting = dict(sorted(self._waiting.items(), key=lambda item: item[1].modified))

    def take_round(self, most_bytes: int) -> Round:
        """The newest files. One that is still being read waits until its cursor has moved."""
        files: Round = {}
        size = 0
        for file, due in reversed(self._waiting.items()):
            if len(files) == _FILES_IN_A_ROUND or size >= most_bytes:
                break
            if file not in self._taken:
                files[file] = due
                size += due.unread
        for file in files:
            self._taken[file] = self._waiting.pop(file)
        return files

    def finish(self, files: Round) -> None:
        for file in files:
            del self._taken[file]

    def put_back(self) -> None:
        """Let all that was taken wait again."""
        for file, due in self._taken.items():
            if later := self._waiting.get(file):
                later.stamps = due.stamps | later.stamps
            else:
                self._waiting[file] = due
        self._taken = {}
        self.put_in_order()
