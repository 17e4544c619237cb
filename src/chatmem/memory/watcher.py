"""Hearing from the operating system which files have changed."""

import logging
import os
import threading
import time
from collections.abc import Callable

import watchfiles

# Events can be lost, and some file systems send none.
_RESCAN_SECONDS = 300
_POLL_SECONDS = 5

_log = logging.getLogger(__name__)


class Watcher:
    def __init__(self, roots: list[str], on_change: Callable[[list[str]], None]) -> None:
        """`on_change` gets files or folders to look at again; at times, the roots themselves."""
        self._roots = roots
        self._on_change = on_change
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        warned = False
        while not self._stopping.is_set():
            try:
                if present := self._present():
                    self._watch(present)
                else:
                    self._stopping.wait(1)
            except (OSError, RuntimeError) as error:
                if not warned:
                    _log.warning("cannot watch files (%s); polling", type(error).__name__)
                warned = True
                self._on_change(self._roots)
                self._stopping.wait(_POLL_SECONDS)

    def _present(self) -> dict[str, int]:
        """By inode, since a root that was made anew needs a new watch."""
        return {root: os.stat(root).st_ino for root in self._roots if os.path.exists(root)}

    def _watch(self, present: dict[str, int]) -> None:
        # The first rescan covers what changed before the watch was in place.
        rescan_at = 0.0
        for changes in watchfiles.watch(
            *present,
            watch_filter=None,
            debounce=400,
            step=100,
            stop_event=self._stopping,
            rust_timeout=500,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if time.monotonic() > rescan_at:
                rescan_at = time.monotonic() + _RESCAN_SECONDS
                self._on_change(self._roots)
            elif changes:
                self._on_change([path for _, path in changes])
            if self._present() != present:
                return
