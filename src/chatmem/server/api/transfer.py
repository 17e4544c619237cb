"""Importing an uploaded file, and exporting."""

import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response
from starlette.requests import ClientDisconnect

from chatmem.history.records import ExportRequest, ImportReport, UploadRequest
from chatmem.history.uploads import UPLOAD_PREFIX, import_upload
from chatmem.host.files import scratch_file
from chatmem.records.errors import InvalidInput, TooLarge
from chatmem.records.limits import MEGABYTE
from chatmem.server.api.bodies import new_router
from chatmem.server.backend import Backend
from chatmem.server.exchanges import EXPORT_TYPES, download

_BYTES: dict[str, Any] = {"schema": {"type": "string", "format": "binary"}}
_EXPORTED = {
    "description": "The conversations.",
    "content": dict.fromkeys(EXPORT_TYPES.values(), _BYTES),
}
# An upload must not take the room that the database needs.
_SPARE_BYTES = 200 * MEGABYTE


def routes(backend: Backend) -> APIRouter:
    router = new_router()
    upload_body = {"required": True, "content": {"application/octet-stream": _BYTES}}

    @router.post("/import", openapi_extra={"requestBody": upload_body})
    async def import_file(
        upload: Request, options: Annotated[UploadRequest, Query()]
    ) -> ImportReport:
        """Import the body, a file of any format and size. A repeat adds nothing."""
        memory = await to_thread.run_sync(backend.memory)
        async with received(backend, upload) as path:
            store = memory.history.import_chats
            return await to_thread.run_sync(import_upload, store, path, options)

    @router.get("/export", response_class=Response, responses={200: _EXPORTED})
    def export(request: Annotated[ExportRequest, Query()]) -> Response:
        """Whole conversations, as the archive or as Markdown."""
        return download(backend, request)

    return router


@asynccontextmanager
async def received(backend: Backend, upload: Request) -> AsyncIterator[Path]:
    """The body, in a file that is removed afterwards."""
    room = shutil.disk_usage(backend.paths.run).free - _SPARE_BYTES
    with scratch_file(UPLOAD_PREFIX, backend.paths.run) as (copy, path):
        try:
            async for piece in upload.stream():
                room -= len(piece)
                if room < 0:
                    raise TooLarge("the disk has no room for this file. Free some space.")
                await to_thread.run_sync(copy.write, piece)
        except ClientDisconnect:
            raise InvalidInput("the upload was cut off. Send it again.") from None
        copy.flush()
        yield path
