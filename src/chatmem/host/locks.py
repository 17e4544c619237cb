"""File locks, which the kernel releases however their holder ends."""

import os
import sys

if sys.platform == "win32":
    from chatmem.host.windows import lock as _lock
    from chatmem.host.windows import unlock as _unlock
else:
    import fcntl

    def _lock(descriptor: int, *, wait: bool, shared: bool) -> bool:
        mode = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
        try:
            fcntl.flock(descriptor, mode)
        except BlockingIOError:
            return False
        return True

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class FileLock:
    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor: int | None = None

    def acquire(self, *, wait: bool = True, shared: bool = False) -> bool:
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        if not _lock(descriptor, wait=wait, shared=shared):
            os.close(descriptor)
            return False
        self._descriptor = descriptor
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            _unlock(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


def is_held(path: str, *, by_sharers: bool = False) -> bool:
    """Whether a process holds the lock alone or, with `by_sharers`, in any way."""
    if not os.path.exists(path):
        return False
    probe = FileLock(path)
    free = probe.acquire(wait=False, shared=not by_sharers)
    probe.release()
    return not free
