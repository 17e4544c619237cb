"""Getting the model, and embedding stored messages in the background."""

import os
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Literal

from chatmem.host import memory_cap
from chatmem.host.priority import PRIORITY
from chatmem.host.settings import Settings
from chatmem.host.worker import SHARED_POLL_SECONDS, Worker
from chatmem.index import change_log, embeddings
from chatmem.index.indexer import Indexer
from chatmem.index.model import Model
from chatmem.index.model_files import ModelFiles
from chatmem.index.pace import Pace
from chatmem.index.passages import PASSAGE_CHARACTERS, Floats
from chatmem.records.errors import Unavailable
from chatmem.records.text import byte_length
from chatmem.store.database import Database
from chatmem.store.sql import Connection, rows

# A pasted log of megabytes would take many minutes. All of it is still found by its words.
_EMBEDDED_CHARACTERS = 64 * PASSAGE_CHARACTERS
_MESSAGES_PER_THREAD = 48
_ROUND_SECONDS = 2.0
_LOAD_SECONDS = 20.0
_HURRIED_SECONDS = 1.0

State = Literal["loading", "downloading", "ready", "unavailable", "off"]


class Embedder:
    def __init__(
        self, database: Database, models: Path, settings: Settings, indexer: Indexer
    ) -> None:
        self._database = database
        self._models = models
        self._indexer = indexer
        self._threads = settings.embedding_threads
        self._pool = ThreadPoolExecutor(self._threads, "embed", initializer=_lower_priority)
        # A query is embedded while its words are looked up.
        self._queries = ThreadPoolExecutor(thread_name_prefix="query")
        self._model: Model | None = None
        # The model to load next, and whether to embed everything again even if it is the same.
        self._wanted: tuple[str, bool] | None = (settings.embedding_model, False)
        self._choosing = threading.Lock()
        # Daemons that share a database would otherwise keep dropping each other's vectors.
        self._may_replace_model = not database.is_shared
        self._name = settings.embedding_model
        self._space = (0, 0)
        self._settled = threading.Event()
        self._load_seconds = _LOAD_SECONDS
        self.state: State = "loading"
        self.problem = ""
        self._pace = Pace()
        self._early_model: Future[Model | None] | None = None
        if not settings.embedding:
            self.turn_off()
        self.worker = Worker("embedder", self._step)
        self.worker.alarm = SHARED_POLL_SECONDS if database.is_shared else None

    def hurry(self, early_model: Future[Model | None]) -> None:
        """Use a model that is already being loaded, and have searches wait only briefly for it."""
        self._early_model = early_model
        self._load_seconds = _HURRIED_SECONDS

    def embed_query(self, text: str, is_needed: bool = False) -> Future[Floats] | None:
        """None without the model. This waits for it to load from disk, but not to download."""
        self._settled.wait(_LOAD_SECONDS if is_needed else self._load_seconds)
        model = self._model
        if model is None:
            return None
        if self._indexer.indexes.vector_space != self._space:
            self._load_again()
            return None
        return self._queries.submit(model.embed, model.query_prefix + text)

    @property
    def absence(self) -> str:
        """Why there is no model."""
        if self.state == "unavailable":
            return self.problem
        if self.state == "off":
            return "embedding is turned off in config.toml"
        return f"the embedding model is still {self.state}"

    def seconds_for(self, waiting: int) -> float | None:
        """How long a backlog of so many messages will take. None until that can be told."""
        if not waiting:
            return 0
        if self.state != "ready":
            return None
        sample = self._database.read(embeddings.sample_sizes, waiting, _EMBEDDED_CHARACTERS)
        return self._pace.seconds_for(waiting, sample)

    def turn_off(self) -> None:
        """Until `use`. The vectors are kept, and new messages are still queued."""
        with self._choosing:
            self._wanted, self._model, self.state = None, None, "off"
        self._settled.set()

    def use(self, name: str, *, afresh: bool) -> None:
        """Vectors are dropped only once another model has loaded, so a mistake costs nothing."""
        with self._choosing:
            self._name, self._may_replace_model = name, True
            self._wanted, self.state = (name, afresh), "loading"
        self.worker.wake(even_after_failure=True)

    def close(self) -> None:
        self.worker.stop(timeout=0 if self.state == "downloading" else 5)
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._queries.shutdown(wait=False)

    def _load(self, name: str, afresh: bool) -> None:
        try:
            model = self._take_early_model(name) or self._fetch_model(name)
            self._model = None
            self._database.write(self._adopt, model, afresh)
            with self._choosing:
                if self._wanted is None:
                    self._may_replace_model = not self._database.is_shared
            # A query's vector must not meet those of the model before.
            self._space = space = self._database.read(change_log.vector_space)
            while self._indexer.indexes.vector_space != space and not self.worker.stopping.is_set():
                self._indexer.catch_up(1)
            with self._choosing:
                if self.state != "off":
                    self._model = model
                    self.state = "loading" if self._wanted else "ready"
        except Exception as error:
            if self.state == "off":
                return
            unloadable = f"the embedding model {name} could not be loaded ({type(error).__name__})"
            if complaint := memory_cap.complaint():
                unloadable += f". {complaint.removesuffix('.')}"
            self.problem = str(error) if isinstance(error, Unavailable) else unloadable
            self._model, self.state = None, "unavailable"
            raise
        finally:
            self._settled.set()

    def _take_early_model(self, name: str) -> Model | None:
        early, self._early_model = self._early_model, None
        model = early.result() if early else None
        return model if model and model.name == name else None

    def _fetch_model(self, name: str) -> Model:
        files = ModelFiles(self._models, name)
        if not files.are_present():
            if self.state == "loading":
                self.state = "downloading"
            self._settled.set()
            files.download()
        if self.state != "off":
            self._settled.clear()
        return Model(files)

    def _adopt(self, connection: Connection, model: Model, afresh: bool) -> None:
        is_bound = not self._may_replace_model
        if is_bound and rows(connection, "other_model_in_use", model=model.fingerprint):
            raise Unavailable(
                f"the shared database was embedded with another model than {self._name}. Set "
                "embedding_model as on the other machines, and run `chatmem reindex`"
            )
        embeddings.adopt_model(connection, model.fingerprint, model.dimensions, afresh)

    def _load_again(self) -> None:
        """Another daemon has dropped the vectors, and may have changed the model."""
        with self._choosing:
            if self.state != "off":
                self._model, self.state = None, "loading"
                self._wanted = self._wanted or (self._name, False)
        self.worker.wake()

    def _save(self, connection: Connection, done: list[embeddings.Embedded]) -> None:
        if change_log.vector_space(connection) == self._space:
            embeddings.save(connection, done)
        else:
            self._load_again()

    def _load_wanted(self) -> None:
        """Clears `_wanted` before loading, so a model chosen meanwhile is loaded next."""
        with self._choosing:
            wanted, self._wanted = self._wanted, None
        try:
            if wanted:
                self._load(*wanted)
        except Exception:
            with self._choosing:
                self._wanted = self._wanted or wanted
            raise

    def _step(self) -> bool:
        self._load_wanted()
        model = self._model
        if model is None or self.worker.stopping.is_set():
            return False
        if not self._database.is_shared:
            return self._embed_some(model)
        if not self._database.read(change_log.standing).unembedded:
            return False
        with self._database.duty("embedding") as is_ours:
            return is_ours and self._embed_some(model)

    def _embed_some(self, model: Model) -> bool:
        began = time.monotonic()
        limit = _MESSAGES_PER_THREAD * self._threads
        waiting = self._database.read(embeddings.next_waiting, limit, _EMBEDDED_CHARACTERS)
        if not waiting:
            return False
        passages = {message.key: embeddings.passages_of(message) for message in waiting}
        vectors = self._database.read(embeddings.stored_vectors, [*chain(*passages.values())])
        # Of two threads that come to equal passages, the second waits for the first's vector.
        turns = {each.digest: threading.Lock() for each in chain(*passages.values())}
        deadline = time.monotonic() + _ROUND_SECONDS

        def vector_of(passage: embeddings.Passage) -> Floats:
            with turns[passage.digest]:
                if passage.digest not in vectors:
                    vectors[passage.digest] = model.embed(model.passage_prefix + passage.text)
                return vectors[passage.digest]

        def embed(message: embeddings.Waiting) -> embeddings.Embedded | None:
            # Short rounds let a new message overtake a long backlog.
            if time.monotonic() > deadline or self.worker.stopping.is_set():
                return None
            PRIORITY.give_way()
            return message, {each.start: vector_of(each) for each in passages[message.key]}

        if done := list(filter(None, self._pool.map(embed, waiting))):
            self._database.write(self._save, done)
            self._indexer.worker.wake()
            sizes = [byte_length(message.content) for message, _ in done]
            self._pace.note(sizes, time.monotonic() - began)
        return True


def _lower_priority() -> None:
    # Only Linux gives each thread a priority of its own.
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 10)
