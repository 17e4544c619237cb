"""The child process that reads a backlog of files, while the daemon stores the ones before.

It is sent a `Request` for each file. It answers with the file's chats, then its moved cursor, or
None if the read failed. All of these are pickled.
"""

import gc
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import BinaryIO, NamedTuple

from chatmem.capture.file_reading import FileCursor, read_or_raise
from chatmem.clients.registry import readers
from chatmem.privacy.policy import marked_if_clean

# Enough to fill the daemon's next batch.
_CHATS_AHEAD = 64
_NICENESS = 10


class Request(NamedTuple):
    source: str
    path: Path
    cursor: FileCursor
    user: str | None


def main() -> None:
    # Reading files must not take the processor from searches.
    if sys.platform != "win32":
        os.nice(_NICENESS)
    # Reading makes many objects and few cycles.
    gc.set_threshold(50_000)
    # A reader from another package may print.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests: Queue[Request] = Queue()
    replies: Queue[bytes] = Queue(_CHATS_AHEAD)
    Thread(target=_receive, args=(requests,), daemon=True).start()
    Thread(target=_send, args=(replies, output), daemon=True).start()
    while True:
        _answer(requests.get(), replies)


def _answer(request: Request, replies: Queue[bytes]) -> None:
    source, path, cursor, user = request
    try:
        for chat in read_or_raise(readers()[source], path, cursor, user):
            for message in chat.messages:
                message.content = marked_if_clean(message.content)
            replies.put(pickle.dumps(chat))
    except Exception:
        replies.put(pickle.dumps(None))
    else:
        replies.put(pickle.dumps(cursor))


def _receive(requests: Queue[Request]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        # The daemon has ended. This ends a read that hangs, too.
        os._exit(0)


def _send(replies: Queue[bytes], output: BinaryIO) -> None:
    with suppress(OSError):
        while True:
            output.write(replies.get())
            output.flush()
