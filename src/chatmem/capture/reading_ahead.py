"""Reading on a second core. Whatever goes wrong there, the daemon reads the file itself."""

import logging
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from chatmem.capture.file_reading import FileCursor, read_news
from chatmem.capture.reader_process import Request
from chatmem.records.chat import Chat
from chatmem.sources.reader import Reader

_log = logging.getLogger(__name__)
_PROGRAM = "from chatmem.capture.reader_process import main; main()"


class ReadingAhead:
    """Files are to be read in the order in which they were asked for."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._has_failed = False

    def ask(self, reader: Reader, path: Path, cursor: FileCursor, user: str | None) -> None:
        if self._has_failed:
            return
        try:
            self._child = self._child or subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # A traceback could quote a chat.
                stderr=subprocess.DEVNULL,
            )
            assert self._child.stdin
            self._child.stdin.write(pickle.dumps(Request(reader.name, path, cursor, user)))
            self._child.stdin.flush()
        except OSError:
            self._give_up()

    def read_news(
        self, reader: Reader, path: Path, cursor: FileCursor, user: str | None
    ) -> Iterator[Chat]:
        """As `file_reading.read_news`. Chats that come twice are still stored once."""
        while isinstance(reply := self._receive(), Chat):
            yield reply
        if reply:
            vars(cursor).update(vars(reply))
        else:
            yield from read_news(reader, path, cursor, user)

    def stop(self) -> None:
        """Drops what was asked for."""
        child, self._child, self._has_failed = self._child, None, False
        if child:
            with suppress(OSError), child:
                child.kill()

    def _receive(self) -> Chat | FileCursor | None:
        if not (self._child and self._child.stdout):
            return None
        try:
            reply: Chat | FileCursor | None = pickle.load(self._child.stdout)
        except (EOFError, pickle.UnpicklingError):
            self._give_up()
            return None
        return reply

    def _give_up(self) -> None:
        _log.warning("the process that reads ahead has ended, so the daemon reads by itself")
        self.stop()
        self._has_failed = True
