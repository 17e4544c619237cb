"""What other features ask of the indexes: to take up what was written, or to start afresh."""

import math

from chatmem.host import patience, progress
from chatmem.index import embeddings
from chatmem.index.embedder import Embedder
from chatmem.index.indexer import Indexer
from chatmem.records.errors import InvalidInput
from chatmem.store import changes
from chatmem.store.database import Database


class Indexing:
    def __init__(self, database: Database, indexer: Indexer, embedder: Embedder) -> None:
        self._database = database
        self._indexer = indexer
        self._embedder = embedder
        self._last_batch = 0

    def wake(self) -> None:
        self._indexer.worker.wake()
        self._embedder.worker.wake()

    def wait_briefly(self) -> None:
        self._indexer.catch_up(patience.one_wait())

    def finish(self, change: int | None = None) -> None:
        """Wait until `change`, by default the latest, is searchable."""
        self.wake()
        self._indexer.finish(change)

    def stay_one_batch_behind(self) -> None:
        """Called after each batch of a long write, so it is indexed while the next is written."""
        earlier, self._last_batch = self._last_batch, self._database.read(changes.latest)
        self.finish(earlier)

    def discard(self) -> None:
        self._indexer.discard()

    def rebuild(self, model: str | None, *, embed_afresh: bool) -> None:
        """Rebuild the indexes from Postgres. With no `model`, embedding is turned off."""
        if model is None and embed_afresh:
            raise InvalidInput(
                "embedding is turned off. Set `embedding = true` in config.toml, or leave out "
                "--embeddings."
            )
        with progress.long_work("Indexing"):
            self._indexer.discard()
            self._database.write(embeddings.queue_unembedded)
        if model is None:
            self._embedder.turn_off()
        else:
            self._embedder.use(model, afresh=embed_afresh)

    def seconds_to_embed(self, waiting: int) -> int | None:
        seconds = self._embedder.seconds_for(waiting)
        return None if seconds is None else math.ceil(seconds)

    def progress(self, wait: float) -> tuple[int, int]:
        """The change that the indexes have reached, and the latest."""
        latest = self._database.read(changes.latest)
        if not self._indexer.catch_up(wait, latest):
            self._indexer.worker.raise_if_held_up()
        return self._indexer.indexes.position, latest

    def health(self) -> dict[str, object]:
        problem = self._indexer.worker.problem
        return {"index_is_current": self._indexer.catch_up(1), "index_problem": problem}

    @property
    def model_state(self) -> str:
        return self._embedder.state

    @property
    def model_problem(self) -> str | None:
        return self._embedder.problem if self.model_state == "unavailable" else None

    @property
    def busy(self) -> bool:
        is_embedding = self._embedder.worker.busy and self.model_state != "unavailable"
        return is_embedding or self._indexer.worker.busy
