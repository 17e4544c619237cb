"""Getting the model, and embedding stored messages in the background."""

import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

from chatmem.memory.worker import Worker
from chatmem.search.model import Model, ModelFiles
from chatmem.search.passages import PASSAGE_CHARACTERS, Floats, passage_spans
from chatmem.store import embeddings
from chatmem.store.database import Database

# A pasted log of megabytes would take many minutes. All of it is still found by its words.
_EMBEDDED_CHARACTERS = 64 * PASSAGE_CHARACTERS
_MESSAGES_PER_THREAD = 48
_ROUND_SECONDS = 2.0
_LOAD_SECONDS = 20

State = Literal["loading", "downloading", "ready", "unavailable"]


class Embedder:
    def __init__(
        self, database: Database, models: Path, threads: int, on_saved: Callable[[], None]
    ) -> None:
        self._database = database
        self._files = ModelFiles(models)
        self._threads = threads
        self._on_saved = on_saved
        self._pool = ThreadPoolExecutor(threads, "embed", initializer=_lower_priority)
        self._model: Model | None = None
        self._settled = threading.Event()
        self.state: State = "loading"
        self.worker = Worker("embedder", self._step)

    def embed_query(self, text: str) -> Floats | None:
        """None without the model. This waits for it to load from disk, but not to download."""
        self._settled.wait(_LOAD_SECONDS)
        return self._model.embed(text) if self._model else None

    def close(self) -> None:
        self.worker.stop(timeout=0 if self._model is None else 5)
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _load(self) -> Model:
        try:
            if not self._files.are_present():
                if self.state == "loading":
                    self.state = "downloading"
                self._settled.set()
                self._files.download()
                self._settled.clear()
            self._model = Model(self._files)
            self.state = "ready"
            return self._model
        except Exception:
            self.state = "unavailable"
            raise
        finally:
            self._settled.set()

    def _step(self) -> bool:
        model = self._model or self._load()
        if self.worker.stopping.is_set():
            return False
        limit = _MESSAGES_PER_THREAD * self._threads
        waiting = self._database.read(
            lambda connection: embeddings.next_waiting(connection, limit, _EMBEDDED_CHARACTERS)
        )
        deadline = time.monotonic() + _ROUND_SECONDS

        def embed(message: embeddings.Waiting) -> embeddings.Embedded | None:
            # Short rounds let a new message overtake a long backlog.
            if time.monotonic() > deadline or self.worker.stopping.is_set():
                return None
            text = message.content
            return message, {
                start: model.embed(text[start:end]) for start, end in passage_spans(text)
            }

        if done := list(filter(None, self._pool.map(embed, waiting))):
            self._database.write(lambda connection: embeddings.save(connection, done))
            self._on_saved()
        return bool(waiting)


def _lower_priority() -> None:
    # Only Linux gives each thread a priority of its own.
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
