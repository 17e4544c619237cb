"""What all routes share, with no need of FastAPI: bodies of limited size, failures, downloads."""

from collections.abc import Generator
from contextlib import closing

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from chatmem.history.records import ExportRequest
from chatmem.notes.records import Published, Refused
from chatmem.records import limits
from chatmem.records.errors import ChatmemError, TooLarge
from chatmem.records.results import Result
from chatmem.records.text import storable
from chatmem.server.backend import Backend

EXPORT_TYPES = {"archive": "application/x-ndjson", "markdown": "text/markdown"}


class Failure(Result):
    # The cause and the cure.
    error: str
    # Only for a Summary that did not pass.
    refusal: Published | None = None


def error_response(error: ChatmemError) -> Response:
    refusal = error.result if isinstance(error, Refused) else None
    challenge = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
    failure = Failure(error=storable(str(error)), refusal=refusal)
    return JSONResponse(failure.as_json(), error.status, challenge)


async def bounded_body(request: Request) -> bytes:
    # Signing in needs no token, so it must not let anyone fill the daemon's memory.
    most = 1024 if request.scope["path"] == "/page/session" else limits.REQUEST_BYTES
    refusal = TooLarge(f"the request is over the limit of {most:,} bytes. Send less at once.")
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most:
            raise refusal
    return bytes(body)


class Download(StreamingResponse):
    """Closes its source when the reader leaves early, which frees the snapshot behind it."""

    def __init__(self, pieces: Generator[bytes, None, None], media_type: str) -> None:
        super().__init__(pieces, media_type=media_type)
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(self._pieces):
            await super().__call__(scope, receive, send)


def download(backend: Backend, request: ExportRequest) -> Response:
    pieces = backend.memory().history.export(request, as_markdown=request.format == "markdown")
    return Download(pieces, EXPORT_TYPES[request.format])
