"""Opening the memory behind the daemon, which can take a download, and can fail."""

import gc
import logging
import threading
from functools import partial
from typing import TYPE_CHECKING

from chatmem.host.database_url import database_url
from chatmem.host.paths import Paths
from chatmem.host.postgres import EmbeddedPostgres
from chatmem.host.settings import Settings, load_settings
from chatmem.records.errors import ChatmemError, Unavailable
from chatmem.records.limits import MEGABYTE
from chatmem.server.access import Access
from chatmem.server.listening import PrivatePort
from chatmem.telemetry.reporter import Reporter

if TYPE_CHECKING:
    from chatmem.memory.memory import Memory
    from chatmem.store.database import Database

# Under the 60 seconds after which most clients give up on a call.
_WAIT_SECONDS = 50

_log = logging.getLogger(__name__)


class Backend:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.settings = Settings()
        self.opened: Memory | None = None
        self.problem: str | None = None
        self.stage: tuple[str, int, int] = ("Starting", 0, 0)
        self.database_url = database_url(paths)
        self.access = Access(paths)
        self.url: str | None = None
        self.private_port: PrivatePort | None = None
        self.telemetry = Reporter(paths)
        # Started by `chatmem start`, or not on demand at all.
        self.stays = False
        self.postgres = EmbeddedPostgres(paths, self._note_stage)
        self._database: Database | None = None
        self._guard = threading.Lock()
        self._opener: threading.Thread | None = None

    def open_in_background(self) -> threading.Thread:
        """Begin an attempt, unless one is under way or has succeeded."""
        with self._guard:
            if self._opener is None or not (self._opener.is_alive() or self.opened):
                self.problem = None
                self._opener = threading.Thread(target=self._open, name="opener", daemon=True)
                self._opener.start()
            return self._opener

    def memory(self, wait: float = _WAIT_SECONDS) -> "Memory":
        if self.opened is None:
            self.open_in_background().join(wait)
        if self.opened:
            return self.opened
        doing, done, total = self.stage
        amount = f": {done // MEGABYTE} of {total // MEGABYTE} MB" if total else ""
        raise Unavailable(
            self.problem or f"chatmem is still being set up ({doing}{amount}). Try again shortly."
        )

    @property
    def busy(self) -> bool:
        return self.opened.busy if self.opened else bool(self._opener and self._opener.is_alive())

    def close(self) -> None:
        try:
            if self.opened:
                self.opened.close()
            if self._database:
                self._database.close()
        except Exception:
            _log.exception("could not close cleanly; the next start catches up")
        finally:
            self.postgres.stop()
            self.telemetry.stop()

    def _note_stage(self, doing: str, done: int, total: int) -> None:
        self.stage = (doing, done, total)

    def _new_database(self) -> "Database":
        from chatmem.memory.safekeeping.backups import before_migration
        from chatmem.store.database import Database

        back_up = partial(before_migration, self.paths)
        if self.database_url:
            return Database.at(self.database_url, back_up)
        return Database(self.postgres.ensure_running, back_up)

    def _open(self) -> None:
        try:
            self.settings = load_settings(self.paths.config)
            if not self.database_url:
                # First, so that the download and the slow imports overlap.
                self.postgres.ensure_running()
            from chatmem.memory.memory import Memory
            from chatmem.memory.uploads import remove_leftovers

            remove_leftovers(self.paths.run)
            self._database = self._database or self._new_database()
            self.opened = Memory(self._database, self.paths, self.settings)
            # The collector would otherwise walk every imported module, in the middle of requests.
            gc.freeze()
            _log.info("ready")
        except Exception as error:
            self.problem = explain_failure(error, self.paths)


def explain_failure(error: Exception, paths: Paths) -> str:
    """What to tell the user. Anything unforeseen goes to the log instead."""
    if isinstance(error, ChatmemError):
        return str(error)
    _log.error("unexpected failure", exc_info=error)
    cause = (
        error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    )
    return f"chatmem failed unexpectedly ({cause}). Try again; the details are in {paths.log}."
