"""Searching, reading, recording and forgetting."""

from typing import Annotated

from fastapi import APIRouter, Header, Query

from chatmem import __version__
from chatmem.records.errors import InvalidInput
from chatmem.records.requests import (
    ActivityRequest,
    ForgetRequest,
    Id,
    ListRequest,
    PageRequest,
    ReadRequest,
    RecordRequest,
    SearchRequest,
)
from chatmem.records.results import (
    Activity,
    ConversationList,
    ConversationPage,
    Facets,
    Forgotten,
    Recorded,
    SearchResult,
    Sources,
    Status,
)
from chatmem.server.api.bodies import new_router
from chatmem.server.backend import Backend, explain_failure

RetryKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=200, description="A repeat stores nothing new."),
]


def routes(backend: Backend) -> APIRouter:
    router, memory = new_router(), backend.memory

    @router.get("/status")
    def status() -> Status:
        """What the memory holds."""
        return Status(version=__version__, model=memory().model_state, **memory().counts())

    @router.post("/search")
    def search_history(request: SearchRequest) -> SearchResult:
        """Search by words and by meaning."""
        return memory().search(request)

    @router.get("/conversations")
    def list_conversations(request: Annotated[ListRequest, Query()]) -> ConversationList:
        """The most recently active first."""
        return memory().list_conversations(request)

    @router.get("/conversations/{conversation_id}")
    def get_conversation(
        conversation_id: Id, page: Annotated[PageRequest, Query()]
    ) -> ConversationPage:
        """A page of messages, each whole unless `token_budget` is given."""
        request = ReadRequest.parse({"conversation_id": conversation_id, **vars(page)})
        return memory().read(request, whole=True)

    @router.post("/messages")
    def record_message(request: RecordRequest, retry_key: RetryKey = None) -> Recorded:
        """Store one message word for word."""
        # As an argument, a key that is reused for another text is refused, not taken for a repeat.
        request.idempotency_key = request.idempotency_key or retry_key
        return memory().record(request)

    @router.post("/forget")
    def forget(request: ForgetRequest) -> Forgotten:
        """Remove the named messages, or whatever the filters select, for good."""
        if request.message_ids and request.selects_conversations:
            raise InvalidInput("give either `message_ids` or filters, not both.")
        return memory().forget(request)

    @router.get("/facets")
    def facets() -> Facets:
        """The projects and clients to browse by."""
        return memory().facets()

    @router.get("/activity")
    def activity(request: Annotated[ActivityRequest, Query()]) -> Activity:
        """For each day, the conversations that were last active on it, and their messages."""
        return memory().activity(request)

    @router.get("/sources")
    def sources() -> Sources:
        """What is captured, and how that is going."""
        return sources_report(backend)

    return router


def sources_report(backend: Backend) -> Sources:
    report = backend.memory().capture.report()
    report.problem = capture_problem(backend)
    return report


def capture_problem(backend: Backend) -> str | None:
    failure = backend.memory().capture.worker.failure
    return explain_failure(failure, backend.paths) if failure else None
