"""The steps of making notes, and what has been written."""

from typing import Annotated

from fastapi import APIRouter, Query

from chatmem.records.note_requests import (
    ExtractionRequest,
    FactsRequest,
    PagesRequest,
    PromptRequest,
    PublishRequest,
)
from chatmem.records.note_results import (
    CoverageReport,
    ExtractionPrompt,
    FactsRecorded,
    NotesOverview,
    PageList,
    Published,
    SynthesisPrompt,
)
from chatmem.records.requests import Id
from chatmem.server.api.bodies import new_router
from chatmem.server.api.history import RetryKey
from chatmem.server.backend import Backend


def routes(backend: Backend) -> APIRouter:
    router, memory = new_router(), backend.memory

    @router.post("/notes/extraction-prompt")
    def get_extraction_prompt(request: ExtractionRequest) -> ExtractionPrompt:
        """The next messages to extract facts from."""
        return memory().notes.extraction_prompt(request)

    @router.post("/notes/facts")
    def record_facts(request: FactsRequest, retry_key: RetryKey = None) -> FactsRecorded:
        """Store facts, all or none."""
        return memory().notes.record_facts(request, retry_key)

    @router.post("/notes/synthesis-prompt")
    def get_synthesis_prompt(request: PromptRequest) -> SynthesisPrompt:
        """The writing rules, the facts and the transcript."""
        return memory().notes.synthesis_prompt(request)

    @router.post("/notes/markdown")
    def synthesize_to_markdown(request: PublishRequest) -> Published:
        """Check a Summary, and write it to the notes folder."""
        return memory().notes.to_markdown(request)

    @router.post("/notes/notion")
    def synthesize_to_notion(request: PublishRequest) -> Published:
        """Check a Summary, and write it to Notion."""
        return memory().notes.to_notion(request)

    @router.get("/notes/notion")
    def list_notion_pages(request: Annotated[PagesRequest, Query()]) -> PageList:
        """The newest first."""
        return memory().notes.notion_pages(PagesRequest(limit=request.limit))

    @router.get("/notes")
    def list_notes(request: Annotated[PagesRequest, Query()]) -> NotesOverview:
        """What is written in either target, and what is due."""
        return memory().notes.overview(request)

    @router.get("/conversations/{conversation_id}/coverage")
    def get_coverage(conversation_id: Id) -> CoverageReport:
        """How much of a conversation has facts, and how much its last notes cited."""
        return memory().notes.coverage(conversation_id)

    return router
