"""The routes behind Browse, Activity, Manage and Import."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from chatmem.erasing.returning import Returning, what_would_return
from chatmem.history import days
from chatmem.history.records import ExportRequest, Facets, UploadRequest
from chatmem.server.api.transfer import received
from chatmem.server.backend import Backend
from chatmem.server.exchanges import download


def add_listing(router: APIRouter, backend: Backend) -> None:
    @router.get("/page/choices")
    def choices() -> Facets:
        return backend.memory().database.read(days.choices)

    @router.get("/page/chats")
    def chats(request: Annotated[days.ChatsRequest, Query()]) -> days.Chats:
        history = backend.memory().history
        history.wait_for_capture()
        return history.database.read(days.chats, request, history.outcomes)

    @router.post("/page/calendar")
    def calendar(request: days.CalendarRequest) -> days.Calendar:
        return backend.memory().database.read(days.calendar, request)

    @router.get("/page/export")
    def export(request: Annotated[ExportRequest, Query()]) -> Response:
        narrowed = backend.memory().database.read(days.with_a_message_in_range, request)
        return download(backend, narrowed)

    @router.post("/page/returning")
    async def returning(
        upload: Request, options: Annotated[UploadRequest, Query()]
    ) -> list[Returning]:
        memory = await to_thread.run_sync(backend.memory)
        async with received(backend, upload) as path:
            return await to_thread.run_sync(
                what_would_return, memory.database, memory.history.ingest, path, options
            )
