"""Every failure in one shape."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from chatmem.host.failures import explain_failure
from chatmem.host.paths import Paths
from chatmem.records.errors import ChatmemError, InvalidInput
from chatmem.records.requests import explain_problems
from chatmem.server.exchanges import Failure, error_response

RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning}
    for status, meaning in {
        400: "Bad input. Nothing was changed.",
        401: "The token is missing or wrong.",
        403: "The Host or the Origin is foreign.",
        404: "There is no such conversation.",
        413: "The body is too large.",
        500: "chatmem failed unexpectedly.",
        503: "The memory, or Notion, cannot serve this now.",
    }.items()
}
# The HTTP parser answers before any route does, as it does for a URL of 64 KB or more.
RESPONSES[400] |= {
    "description": "Bad input. Nothing was changed. Plain text if the HTTP itself is refused.",
    "content": {"text/plain": {"schema": {"type": "string"}}},
}


def handle_in(api: FastAPI, paths: Paths) -> None:
    def answer(_: Request, error: Exception) -> Response:
        if isinstance(error, RequestValidationError):
            # Without the first step, which says "body" or "query".
            problems = [each | {"loc": each["loc"][1:]} for each in error.errors()]
            error = InvalidInput(explain_problems(problems))
        elif isinstance(error, HTTPException) and isinstance(error.__cause__, ChatmemError):
            error = error.__cause__
        elif isinstance(error, HTTPException):
            said = f"{error.detail}. /openapi.json lists the routes."
            return JSONResponse({"error": said}, error.status_code, error.headers)
        if not isinstance(error, ChatmemError):
            error = ChatmemError(explain_failure(error, paths))
        return error_response(error)

    for kind in (ChatmemError, RequestValidationError, HTTPException, Exception):
        api.add_exception_handler(kind, answer)
