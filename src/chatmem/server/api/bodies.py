"""Reading JSON bodies within their limit, and writing results without their empty fields."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response
from fastapi.routing import APIRoute

from chatmem.records.errors import InvalidInput
from chatmem.records.json_values import with_each_text
from chatmem.records.text import to_utf8
from chatmem.server.exchanges import bounded_body


class _Bounded(Request):
    """A request whose body is limited in size, except through `stream`, which an import reads."""

    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            self._body = await bounded_body(self)
        return self._body

    async def json(self) -> Any:
        try:
            given = json.loads(await self.body())
        except (ValueError, RecursionError):
            raise InvalidInput("the body is not valid JSON, or is nested too deeply.") from None
        # Clients write lone surrogates when they cut text.
        return with_each_text(given, lambda s: s if s.isascii() else to_utf8(s).decode())


class _Route(APIRoute):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        options["response_model_exclude_none"] = True
        super().__init__(*arguments, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def bounded(request: Request) -> Response:
            # If the query were ignored, a forget with `?dry_run=true` would delete.
            if request.scope["query_string"] and request.method == "POST" and self.body_field:
                raise InvalidInput("this route takes no query. Put its arguments in the JSON body.")
            response = await handle(_Bounded(request.scope, request.receive))
            response.headers["Cache-Control"] = "no-store"
            response.headers["X-Content-Type-Options"] = "nosniff"
            return response

        return bounded


def new_router() -> APIRouter:
    return APIRouter(route_class=_Route)
