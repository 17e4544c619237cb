"""One person's memory: the database, its indexes and every operation on them."""

from collections.abc import Generator
from pathlib import Path
from uuid import UUID

from chatmem.host.paths import Paths
from chatmem.host.settings import Settings
from chatmem.memory import exporting, listing, paging, searching
from chatmem.memory.embedder import Embedder
from chatmem.memory.indexer import Indexer
from chatmem.memory.ingest import Ingest
from chatmem.records.chat import Chat
from chatmem.records.requests import (
    ListRequest,
    ReadRequest,
    RecordRequest,
    SearchRequest,
    Selection,
)
from chatmem.records.results import (
    ConversationList,
    ConversationPage,
    Imported,
    Recorded,
    SearchResult,
)
from chatmem.store import changes, reading
from chatmem.store.database import Database

# A search waits only briefly for the index, so a write larger than this waits in its stead.
_QUICKLY_INDEXED = 256 * 1024
_INDEX_SECONDS = 120


class Memory:
    def __init__(self, database: Database, paths: Paths, settings: Settings) -> None:
        self._database = database
        self._ingest = Ingest(database, settings)
        self._indexer = Indexer(database, Path(paths.index))
        self._embedder = Embedder(
            database, Path(paths.models), settings.embedding_threads, self._indexer.worker.wake
        )
        self._workers = (self._indexer.worker, self._embedder.worker)
        for worker in self._workers:
            worker.start()

    def record(
        self, request: RecordRequest, retry_key: str | None = None, directory: str | None = None
    ) -> Recorded:
        recorded = self._ingest.record(request, retry_key, directory)
        self._wake_workers()
        if len(request.content) > _QUICKLY_INDEXED:
            self._indexer.catch_up(_INDEX_SECONDS)
        return recorded

    def import_chats(self, chats: list[Chat], *, last: bool = True) -> Imported:
        """Each batch is indexed while the next is written, so the index is never far behind."""
        earlier = self._database.read(changes.latest)
        imported = self._ingest.chats(chats)
        self._wake_workers()
        self._indexer.catch_up(_INDEX_SECONDS, None if last else earlier)
        return imported

    def search(self, request: SearchRequest) -> SearchResult:
        return searching.search(self._database, self._indexer, self._embedder, request)

    def read(self, request: ReadRequest, *, whole: bool = False) -> ConversationPage:
        return self._database.read(
            lambda connection: paging.read_page(connection, request, whole=whole)
        )

    def list_conversations(self, request: ListRequest) -> ConversationList:
        return self._database.read(
            lambda connection: listing.list_conversations(connection, request)
        )

    def resolve_prefix(self, prefix: str) -> UUID:
        return self._database.read(lambda connection: listing.resolve_prefix(connection, prefix))

    def export(self, selection: Selection) -> Generator[bytes, None, None]:
        ids = selection.conversation_ids or []
        self._database.read(lambda connection: reading.require_conversations(connection, ids))
        return exporting.export_archive(self._database, selection)

    def counts(self) -> dict[str, int]:
        return self._database.read(reading.counts)

    @property
    def model_state(self) -> str:
        return self._embedder.state

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self._workers) and self.model_state != "unavailable"

    def close(self) -> None:
        self._embedder.close()
        self._indexer.close()

    def _wake_workers(self) -> None:
        for worker in self._workers:
            worker.wake()
