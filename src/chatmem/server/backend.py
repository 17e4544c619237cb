"""Opening the memory behind the daemon, which can take a download, and can fail."""

import gc
import logging
import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from chatmem.host import patience, progress
from chatmem.host.database_url import database_url
from chatmem.host.failures import explain_failure
from chatmem.host.paths import Paths
from chatmem.host.postgres.embedded import EmbeddedPostgres
from chatmem.host.settings import Settings, load_settings
from chatmem.host.worker import in_background
from chatmem.records.errors import Unavailable
from chatmem.server.access import Access
from chatmem.server.listening import PrivatePort
from chatmem.telemetry.reporter import Reporter

if TYPE_CHECKING:
    from chatmem.index.model import Model
    from chatmem.store.database import Database
    from chatmem.wiring import Memory

_BRIEF_SECONDS = 0.5

_log = logging.getLogger(__name__)


class Backend:
    """What every route shares: the memory, once it is open, and the daemon's own state."""

    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self.settings = Settings()
        self.opened: Memory | None = None
        self.problem: str | None = None
        self.opening = progress.Task("Starting", is_long=True)
        self.database_url = database_url(paths)
        self.access = Access(paths)
        self.url: str | None = None
        self.private_port: PrivatePort | None = None
        self.telemetry = Reporter(paths)
        # Whether the daemon keeps running when idle, as after `chatmem start`.
        self.stays = False
        self.postgres = EmbeddedPostgres(paths, progress.report)
        self._database: Database | None = None
        self._early_model: Future[Model | None] | None = None
        self._guard = threading.Lock()
        self._opener: threading.Thread | None = None

    def open_in_background(self) -> threading.Thread:
        """Begin an attempt, unless one is under way or has succeeded."""
        with self._guard:
            if self._opener is None or not (self._opener.is_alive() or self.opened):
                self.problem = None
                self.opening = progress.Task("Starting", is_long=True)
                self._opener = threading.Thread(target=self._open, name="opener", daemon=True)
                self._opener.start()
            return self._opener

    def wait_briefly(self) -> None:
        """So that a caller who polls learns of the end of an attempt as it comes."""
        if self._opener and not self.opening.stage.is_download:
            self._opener.join(_BRIEF_SECONDS)

    def memory(self) -> "Memory":
        if self.opened is None:
            self.open_in_background().join(patience.for_daemon())
        if self.opened:
            return self.opened
        stage = self.opening.stage
        amount = f": {stage.done / stage.total:.0%}" if stage.total else ""
        not_yet = f"chatmem is still being set up ({stage.doing}{amount}). Try again shortly."
        raise Unavailable(self.problem or not_yet)

    @property
    def busy(self) -> bool:
        return self.opened.busy if self.opened else bool(self._opener and self._opener.is_alive())

    def close(self) -> None:
        """A worker that does not stop in time is abandoned, which is as safe as a crash."""
        closer = threading.Thread(target=self._close_memory, name="closer", daemon=True)
        try:
            closer.start()
            closer.join(patience.one_wait() * 2 / 3)
        finally:
            self.postgres.stop()
            self.telemetry.stop()

    def _close_memory(self) -> None:
        try:
            if self.opened:
                self.opened.close()
            if self._database:
                self._database.close()
        except Exception:
            _log.exception("could not close cleanly; the next start catches up")

    def _new_database(self) -> "Database":
        from chatmem.backup.files import before_migration
        from chatmem.store.database import Database

        back_up = partial(before_migration, self.paths)
        if self.database_url:
            return Database.at(self.database_url, back_up)
        return Database(self.postgres.ensure_running, back_up)

    def _open(self) -> None:
        try:
            with progress.running(self.opening):
                self.opened = self._new_memory()
            # The collector would otherwise walk every imported module, in the middle of requests.
            gc.freeze()
            _log.info("ready")
        except Exception as error:
            self.problem = explain_failure(error, self.paths)

    def _new_memory(self) -> "Memory":
        self.settings = load_settings(self.paths.config)
        # Most of this work needs no interpreter lock, so it overlaps with the imports.
        self._early_model = self._early_model or in_background("model", self._load_model)
        if not self.database_url:
            # First, so that the download and the slow imports overlap.
            self.postgres.ensure_running()
        # The main thread starts here too, so that the two never import a library side by side.
        from chatmem.wiring import Memory

        # isort: split
        from chatmem.history.uploads import remove_leftovers

        remove_leftovers(self.paths.run)
        self._database = self._database or self._new_database()
        memory = Memory(self._database, self.paths, self.settings, self._early_model)
        self._early_model = None
        return memory

    def _load_model(self) -> "Model | None":
        from chatmem.index.model import load_if_present

        if not self.settings.embedding:
            return None
        return load_if_present(Path(self.paths.models), self.settings.embedding_model)
